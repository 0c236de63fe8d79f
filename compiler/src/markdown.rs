//! Escaping of arbitrary text for Markdown.

use crate::error::escape_unsafe_chars;

/// Escapes `text` for a paragraph or a table cell.
pub fn escape_text(text: &str) -> String {
    let text = escape_unsafe_chars(&text.replace(['\n', '\t'], " "));
    let marker_offset = text.len()
        - text.trim_start_matches(|character: char| character == ' ' || character.is_ascii_digit()).len();
    let mut escaped = String::new();
    for (offset, character) in text.char_indices() {
        let starts_list = offset == marker_offset
            && ("+-=".contains(character) || ".)".contains(character) && text[offset + 1..].starts_with(' '));
        match character {
            // The zero-width space prevents an @-mention.
            '@' => escaped.push_str("@\u{200b}"),
            _ if starts_list || "\\`*_[]<>|&~#!$:".contains(character) => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Formats `text` as a code span for a table cell.
pub fn format_code_span(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let max_backtick_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(max_backtick_run + 1);
    let padding = if max_backtick_run > 0 { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", escape_unsafe_chars(text).replace('|', "\\|"))
}
