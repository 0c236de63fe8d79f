//! Python literals, for the exporters that write a module.

/// Formats `text` as a Python string literal.
pub(super) fn format_string(text: &str) -> String {
    let escape_char = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        _ if character.is_alphanumeric() || (' '..='~').contains(&character) => character.to_string(),
        _ => format!("\\U{:08x}", u32::from(character)),
    };
    format!("\"{}\"", text.chars().map(escape_char).collect::<String>())
}

pub(super) fn format_string_list<'a>(strings: impl IntoIterator<Item = &'a String>) -> String {
    let literals: Vec<_> = strings.into_iter().map(|string| format_string(string)).collect();
    format!("[{}]", literals.join(", "))
}
