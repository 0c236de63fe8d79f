//! Writes a document as YAML: short values in flow style, and long ones in block style.

use std::fmt::Write;

use super::{Document, write_string};

const MAX_LINE_WIDTH: usize = 100;

impl Document {
    /// This document as YAML.
    pub fn to_yaml(&self) -> String {
        let mut output = String::new();
        self.write_block(0, &mut output);
        output
    }

    /// This document as YAML on one line.
    pub fn to_inline_yaml(&self) -> String {
        match self {
            Self::String(text) => format_scalar(text),
            Self::Array(items) => format!("[{}]", join_with_commas(items.iter().map(Self::to_inline_yaml))),
            Self::Object(entries) if !entries.is_empty() => {
                let entry = |(key, value): &(String, Self)| {
                    format!("{}: {}", format_scalar(key), value.to_inline_yaml())
                };
                format!("{{ {} }}", join_with_commas(entries.iter().map(entry)))
            }
            other => other.to_string(),
        }
    }

    fn write_block(&self, indent: usize, output: &mut String) {
        match self {
            Self::Object(entries) => {
                for (key, value) in entries {
                    // One field to a line, so that a change to one is a one-line diff.
                    let is_field_list = matches!(key.as_str(), "fields" | "index" | "computed" | "checks");
                    value.write_member(&format!("{}:", format_scalar(key)), is_field_list, indent, output);
                }
            }
            Self::Array(items) => {
                for item in items {
                    item.write_member("-", false, indent, output);
                }
            }
            _ => _ = writeln!(output, "{}", self.to_inline_yaml()),
        }
    }

    fn write_member(&self, prefix: &str, is_field_list: bool, indent: usize, output: &mut String) {
        let (has_children, needs_block) = match self {
            Self::Object(entries) => (!entries.is_empty(), is_field_list || self.contains_fields()),
            Self::Array(items) => (!items.is_empty(), false),
            _ => (false, false),
        };
        let inline = (!has_children || !needs_block).then(|| self.to_inline_yaml());
        match inline.filter(|inline| !has_children || indent + prefix.len() + inline.len() < MAX_LINE_WIDTH) {
            Some(inline) => _ = writeln!(output, "{:indent$}{prefix} {inline}", ""),
            None => {
                let start = output.len();
                self.write_block(indent + 2, output);
                // A list's item starts beside its dash.
                match prefix {
                    "-" => output.replace_range(start + indent..=start + indent, prefix),
                    _ => output.insert_str(start, &format!("{:indent$}{prefix}\n", "")),
                }
            }
        }
    }

    fn contains_fields(&self) -> bool {
        matches!(self, Self::Object(entries) if entries.iter().any(|(key, value)| key == "fields" || value.contains_fields()))
    }
}

fn join_with_commas(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

/// Text is left unquoted only where every YAML reader, old or new, would take it as that text.
fn format_scalar(text: &str) -> String {
    const RESERVED_WORDS: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];
    let is_plain = text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && text.chars().all(|character| character.is_alphanumeric() || "_-./ ()".contains(character))
        && !text.ends_with(' ')
        && !RESERVED_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    let is_version = text.split('.').count() == 3 && text.split('.').all(|part| part.parse::<u32>().is_ok());
    if is_plain || is_version {
        return text.to_owned();
    }
    let mut json = String::new();
    write_string(text, &mut json);
    crate::util::escape::escape_control_chars_in_json(&json)
}
