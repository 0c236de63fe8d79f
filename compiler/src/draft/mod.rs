//! A contract under construction, which is written as YAML with comments for a person to edit.

mod editing;
mod names;
mod variants;

use std::fmt::Write;

use indenture_runtime::json::Document;
pub use names::to_contract_name;

use crate::compile_str;
use crate::error::escape_unsafe_chars;
use crate::lower::keywords::MAP_KEYS;

const MAX_LINE_WIDTH: usize = 100;

/// An ordered mapping with comments: a contract, a definition, or the fields of a struct.
#[derive(Debug, Clone, Default)]
pub(crate) struct Draft {
    entries: Vec<(String, Entry)>,
    comments: Vec<String>,
}

#[derive(Debug, Clone)]
enum Entry {
    Value(Document),
    Nested(Draft),
    List(Vec<Draft>),
}

impl Draft {
    /// Creates a contract that has only a name and a version.
    pub fn new_contract(name: &str, version: &str) -> Self {
        Self::default().with("contract", name).with("version", version)
    }

    /// Creates a definition that has only a type.
    pub fn from_type(type_name: &str) -> Self {
        Self::default().with("type", type_name)
    }

    pub fn with(mut self, key: &str, value: impl Into<Document>) -> Self {
        self.set(key, value);
        self
    }

    /// Replaces the value of `key`, or inserts it before the first nested mapping.
    pub fn set(&mut self, key: &str, value: impl Into<Document>) {
        let entry = Entry::Value(value.into());
        if let Some((_, existing)) = self.entries.iter_mut().find(|(name, _)| name == key) {
            *existing = entry;
            return;
        }
        let first_nested = self.entries.iter().position(|(_, entry)| !matches!(entry, Entry::Value(_)));
        self.entries.insert(first_nested.unwrap_or(self.entries.len()), (key.to_owned(), entry));
    }

    /// Sets `key` to true if `condition` holds, and otherwise changes nothing.
    pub fn set_flag_if(&mut self, key: &str, condition: bool) {
        if condition {
            self.set(key, Document::Bool(true));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn remove(&mut self, key: &str) {
        self.entries.retain(|(name, _)| name != key);
    }

    /// Sets a map's `keys` to the constraints of the string definition `keys`, and adopts its comments.
    pub fn set_key_constraints(&mut self, mut keys: Self) {
        keys.entries.retain(|(name, _)| MAP_KEYS.contains(&name.as_str()));
        self.comments.append(&mut keys.comments);
        if !keys.entries.is_empty() {
            self.set("keys", keys.to_document());
        }
    }

    /// Appends `key` after all other keys.
    pub fn push(&mut self, key: &str, value: impl Into<Document>) {
        self.entries.push((key.to_owned(), Entry::Value(value.into())));
    }

    /// Appends the mapping `nested` under `key`.
    pub fn with_nested(mut self, key: &str, nested: Self) -> Self {
        self.entries.push((key.to_owned(), Entry::Nested(nested)));
        self
    }

    pub fn add_comment(&mut self, comment: impl Into<String>) {
        self.comments.push(comment.into());
    }

    pub fn with_comment(mut self, comment: impl Into<String>) -> Self {
        self.add_comment(comment);
        self
    }

    /// The value of `key`, unless it is absent or a nested mapping.
    pub fn get(&self, key: &str) -> Option<&Document> {
        self.entries.iter().find_map(|(name, entry)| match entry {
            Entry::Value(value) if name == key => Some(value),
            Entry::Value(_) | Entry::Nested(_) | Entry::List(_) => None,
        })
    }

    pub fn get_str(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    pub fn has_type(&self, type_name: &str) -> bool {
        self.get_str("type") == Some(type_name)
    }

    pub fn has_any_type(&self, type_names: &[&str]) -> bool {
        self.get_str("type").is_some_and(|type_name| type_names.contains(&type_name))
    }

    fn iter_nested_mut(&mut self) -> impl Iterator<Item = (&str, &mut Self)> {
        self.entries.iter_mut().filter_map(|(key, entry)| match entry {
            Entry::Nested(nested) => Some((key.as_str(), nested)),
            Entry::Value(_) | Entry::List(_) => None,
        })
    }

    fn get_nested_mut(&mut self, key: &str) -> Option<&mut Self> {
        self.iter_nested_mut().find(|(name, _)| *name == key).map(|(_, nested)| nested)
    }

    /// Converts to JSON, without the comments. `{ type: T }` is shortened to `T`.
    pub fn to_document(&self) -> Document {
        if let [(key, Entry::Value(type_name))] = &self.entries[..]
            && key == "type"
        {
            return type_name.clone();
        }
        let entries = self.entries.iter().map(|(key, entry)| match entry {
            Entry::Value(value) => (key.clone(), value.clone()),
            Entry::Nested(nested) => (key.clone(), nested.to_document()),
            Entry::List(items) => (key.clone(), items.iter().map(Self::to_document).collect()),
        });
        Document::Object(entries.collect())
    }

    pub fn to_yaml(&self) -> String {
        let mut output = String::new();
        write_comments(&self.comments, 0, &mut output);
        self.write_entries(0, &mut output);
        output
    }

    /// The YAML of a complete contract, or its first diagnostic if it doesn't compile.
    pub fn to_checked_yaml(&self) -> Result<String, String> {
        let yaml = self.to_yaml();
        match compile_str(&yaml, "") {
            Ok(_) => Ok(yaml),
            Err(error) => Err(format!("no contract fits: {}", error.diagnostics()[0].message)),
        }
    }

    fn write_entries(&self, indent: usize, output: &mut String) {
        for (key, entry) in &self.entries {
            match entry {
                Entry::Nested(nested) => nested.write_under_key(key, indent, output),
                Entry::List(items) => {
                    _ = writeln!(output, "{:indent$}{key}:", "");
                    for item in items {
                        item.write_as_item(indent + 2, output);
                    }
                }
                Entry::Value(value) => {
                    let yaml = Document::Object(vec![(key.clone(), value.clone())]).to_yaml();
                    for line in yaml.lines() {
                        _ = writeln!(output, "{:indent$}{line}", "");
                    }
                }
            }
        }
    }

    fn write_under_key(&self, key: &str, indent: usize, output: &mut String) {
        let key_line = format!("{:indent$}{}:", "", Document::from(key).to_inline_yaml());
        let inline = self
            .can_inline()
            .then(|| format!("{key_line} {}", self.to_document().to_inline_yaml()))
            .filter(|line| line.len() <= MAX_LINE_WIDTH || self.entries.len() <= 1);
        let line = inline.as_ref().unwrap_or(&key_line);
        match &self.comments[..] {
            [comment] if line.len() + "  # ".len() + comment.len() <= MAX_LINE_WIDTH => {
                _ = writeln!(output, "{line}  # {}", escape_comment(comment));
            }
            comments => {
                write_comments(comments, indent, output);
                _ = writeln!(output, "{line}");
            }
        }
        if inline.is_none() {
            self.write_entries(indent + 2, output);
        }
    }

    fn write_as_item(&self, indent: usize, output: &mut String) {
        write_comments(&self.comments, indent, output);
        let inline = self.can_inline().then(|| self.to_document().to_inline_yaml());
        if let Some(inline) = inline
            .filter(|inline| indent + "- ".len() + inline.len() <= MAX_LINE_WIDTH || self.entries.len() <= 1)
        {
            _ = writeln!(output, "{:indent$}- {inline}", "");
            return;
        }
        // The first entry is `type`, so the dash goes on a line that has no comment.
        let dash_offset = output.len() + indent;
        self.write_entries(indent + 2, output);
        output.replace_range(dash_offset..=dash_offset, "-");
    }

    /// Whether this is a definition with no nested fields or comments, which flow style can represent.
    fn can_inline(&self) -> bool {
        let can_inline_entry = |(_, entry): &(String, Entry)| match entry {
            Entry::Nested(nested) => nested.comments.is_empty() && nested.can_inline(),
            Entry::List(items) => items.iter().all(|item| item.comments.is_empty() && item.can_inline()),
            Entry::Value(_) => true,
        };
        self.entries.is_empty() || self.get("type").is_some() && self.entries.iter().all(can_inline_entry)
    }
}

impl<K: AsRef<str>> FromIterator<(K, Draft)> for Draft {
    fn from_iter<I: IntoIterator<Item = (K, Draft)>>(fields: I) -> Self {
        let entries =
            fields.into_iter().map(|(name, field)| (name.as_ref().to_owned(), Entry::Nested(field)));
        Self { entries: entries.collect(), comments: Vec::new() }
    }
}

fn write_comments(comments: &[String], indent: usize, output: &mut String) {
    for comment in comments {
        _ = writeln!(output, "{:indent$}# {}", "", escape_comment(comment));
    }
}

/// An unescaped line break would end the comment, and make the rest of it part of the contract.
fn escape_comment(comment: &str) -> String {
    escape_unsafe_chars(comment)
}
