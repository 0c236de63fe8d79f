//! Escapes the characters of untrusted text that a terminal or an editor would interpret.

use std::fmt::Write;

/// Whether a character moves the cursor, reorders text or can't be seen.
pub fn is_unsafe_char(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` with those characters as `\u` escapes.
pub fn escape_control_chars(text: &str) -> String {
    escape_matching_chars(text, is_unsafe_char)
}

/// Like [`escape_control_chars`] for JSON or YAML. ASCII white space is layout and is kept; any other
/// unsafe character can only be in a quoted string, where an escape is valid.
pub fn escape_control_chars_in_json(json: &str) -> String {
    escape_matching_chars(json, |character| character > '~' && is_unsafe_char(character))
}

fn escape_matching_chars(text: &str, needs_escape: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if needs_escape(character) {
            _ = write!(escaped, "\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
