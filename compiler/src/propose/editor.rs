//! Small edits to YAML text that preserve its comments and style.

use std::ops::Range;

use indenture_runtime::json::Document;

use crate::draft::Draft;
use crate::node::{Node, Value};

/// Edits the text that nodes were parsed from. Each edit returns the complete new text.
#[derive(Clone, Copy)]
pub(super) struct YamlEditor<'a> {
    text: &'a str,
}

impl<'a> YamlEditor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text }
    }

    pub fn is_alias(self, node: &Node) -> bool {
        self.text[node.span.start..].starts_with('*')
    }

    /// Sets the first of `keys` to `value` in `definition`, replacing an entry for any of `keys`.
    pub fn set_entry(self, definition: &Node, keys: &[&str], value: &str) -> Option<String> {
        if self.is_alias(definition) {
            return None;
        }
        let entry = format!("{}: {value}", keys[0]);
        let Value::Map(entries) = &definition.value else {
            let range = definition.span.start..definition.span.end;
            let type_name = &self.text[range.clone()];
            return Some(self.replace_range(range, &format!("{{ type: {type_name}, {entry} }}")));
        };
        if entries.is_empty() {
            let range = definition.span.start..self.find_end_offset(definition);
            return Some(self.replace_range(range, &format!("{{ {entry} }}")));
        }
        let is_one_of = |key: &Node, keys: &[&str]| key.text().is_some_and(|key| keys.contains(&key));
        if let Some((key, old_value)) = entries.iter().find(|(key, _)| is_one_of(key, keys)) {
            return Some(self.replace_range(key.span.start..old_value.span.end, &entry));
        }
        // The entry goes above `fields`, `variants` or `of`, which may be long.
        let (previous_key, previous_value) = entries
            .iter()
            .take_while(|(key, _)| !is_one_of(key, &["fields", "variants", "of"]))
            .last()
            .or(entries.last())?;
        Some(if self.is_flow_style(definition) {
            self.insert_flow_item(previous_value, &entry)
        } else {
            self.insert_lines(previous_value, previous_key.span.start, &entry)
        })
    }

    /// Appends the fields of `draft` to the mapping `fields`.
    pub fn append_fields(self, fields: &Node, draft: &Draft) -> Option<String> {
        let mapping = draft.to_document().to_inline_yaml();
        let entries = mapping.strip_prefix("{ ")?.strip_suffix(" }")?;
        self.append_item(fields, entries, &draft.to_yaml())
    }

    /// Appends `value` to `values`, which is a list or a mapping to metadata, unless it is already there.
    pub fn append_enum_value(self, values: &Node, value: &str) -> Option<String> {
        let is_present = match &values.value {
            Value::List(items) => items.iter().any(|item| item.text() == Some(value)),
            _ => values.get(value).is_some(),
        };
        if is_present {
            return Some(self.text.to_owned());
        }
        let scalar = Document::from(value).to_inline_yaml();
        if matches!(values.value, Value::List(_)) {
            self.append_item(values, &scalar, &format!("- {scalar}"))
        } else {
            let entry = format!("{scalar}: {{}}");
            self.append_item(values, &entry, &entry)
        }
    }

    /// Appends `flow_text` or `block_text`, whichever matches the style of `collection`.
    fn append_item(self, collection: &Node, flow_text: &str, block_text: &str) -> Option<String> {
        if self.is_alias(collection) {
            return None;
        }
        let (first, last) = get_first_and_last_child(collection)?;
        if self.is_flow_style(collection) {
            return Some(self.insert_flow_item(last, flow_text));
        }
        let is_list = matches!(collection.value, Value::List(_));
        let indent_offset = if is_list { self.find_item_dash(first)? } else { first.span.start };
        Some(self.insert_lines(last, indent_offset, block_text))
    }

    /// The offset of the dash before `item`. It starts a line, which a dash in a comment does not.
    fn find_item_dash(self, item: &Node) -> Option<usize> {
        let starts_line = |offset: &usize| self.text[..*offset].trim_end_matches(' ').ends_with('\n');
        self.text[..item.span.start].rmatch_indices('-').map(|(offset, _)| offset).find(starts_line)
    }

    fn insert_flow_item(self, previous: &Node, item: &str) -> String {
        let offset = self.find_end_offset(previous);
        self.replace_range(offset..offset, &format!(", {item}"))
    }

    /// Inserts `lines` below `previous` and its trailing comment, indented to the column of `indent_offset`.
    fn insert_lines(self, previous: &Node, indent_offset: usize, lines: &str) -> String {
        let line_start = self.text[..indent_offset].rfind('\n').map_or(0, |offset| offset + 1);
        let indent = indent_offset - line_start;
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let lines: String = lines.lines().map(|line| format!("{newline}{:indent$}{line}", "")).collect();
        let node_end = self.find_end_offset(previous);
        let line_end =
            self.text[node_end..].find(['\r', '\n']).map_or(self.text.len(), |length| node_end + length);
        self.replace_range(line_end..line_end, &lines)
    }

    /// The offset after `node`. Unlike its span, this includes any closing bracket.
    fn find_end_offset(self, node: &Node) -> usize {
        if self.is_alias(node) {
            let alias = self.text[node.span.start..].split([' ', '\t', '\r', '\n', ',', ']', '}']).next();
            return node.span.start + alias.map_or(0, str::len);
        }
        if node.text().is_some() {
            return self.text[..node.span.end].trim_end().len();
        }
        let mut offset =
            get_first_and_last_child(node).map_or(node.span.start, |(_, last)| self.find_end_offset(last));
        while self.is_flow_style(node)
            && let Some(distance) = self.text[offset..].find(['#', ']', '}'])
        {
            offset += distance;
            let rest = &self.text[offset..];
            if !rest.starts_with('#') {
                return offset + 1;
            }
            offset += rest.find('\n').unwrap_or(rest.len());
        }
        offset
    }

    fn is_flow_style(self, node: &Node) -> bool {
        self.text[node.span.start..].starts_with(['{', '['])
    }

    fn replace_range(self, range: Range<usize>, replacement: &str) -> String {
        [&self.text[..range.start], replacement, &self.text[range.end..]].concat()
    }
}

/// For a mapping, these are its first key and its last value.
fn get_first_and_last_child(node: &Node) -> Option<(&Node, &Node)> {
    match &node.value {
        Value::List(items) => items.first().zip(items.last()),
        Value::Map(entries) => Some((&entries.first()?.0, &entries.last()?.1)),
        Value::Plain(_) | Value::Quoted(_) | Value::Opaque => None,
    }
}
