//! Paths to values: `items[0].qty`, `reactions["+1"]`, and `items[].qty` for any element.

use crate::json::write_string;

/// One segment of a path.
#[derive(Debug, Clone, Copy)]
pub enum PathSegment<'a> {
    /// A struct's field.
    Key(&'a str),
    /// A list's element or a map's entry.
    Index(usize),
    /// Every element or entry.
    AnyIndex,
    /// An unknown field whose name may be data.
    Redacted,
}

/// The maximum number of characters of an unknown name that a path shows.
const MAX_KEY_LENGTH: usize = 64;

/// An unknown name with more digits than this may be an account number, a token or an id.
const MAX_KEY_DIGITS: usize = 6;

impl<'a> PathSegment<'a> {
    /// The segment for an undeclared field. It is named only if it looks like an identifier,
    /// because a name can be data, such as an e-mail address.
    pub(crate) fn from_unknown_name(key: &'a str) -> Self {
        let name = key.strip_prefix(['$', '@']).unwrap_or(key);
        let is_identifier_like = name.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && name.chars().all(|character| character.is_alphanumeric() || matches!(character, '_' | '-'))
            && name.chars().count() <= MAX_KEY_LENGTH
            && name.chars().filter(|character| character.is_numeric()).count() <= MAX_KEY_DIGITS;
        if is_identifier_like { Self::Key(key) } else { Self::Redacted }
    }

    /// The segment for a name of any length, such as the name of an unknown column.
    pub(crate) fn from_truncated_name(key: &'a str) -> Self {
        Self::Key(key.char_indices().nth(MAX_KEY_LENGTH).map_or(key, |(end, _)| &key[..end]))
    }

    /// Returns the path `parent` followed by this segment.
    pub fn append_to(self, parent: &str) -> String {
        let mut path = String::with_capacity(parent.len() + 24);
        path.push_str(parent);
        match self {
            PathSegment::Key(key) if is_identifier(key) => {
                if !path.is_empty() {
                    path.push('.');
                }
                path.push_str(key);
            }
            PathSegment::Key(key) => {
                path.push('[');
                write_string(key, &mut path);
                path.push(']');
            }
            PathSegment::Index(index) => {
                path.push('[');
                path.push_str(itoa::Buffer::new().format(index));
                path.push(']');
            }
            PathSegment::AnyIndex => path.push_str("[]"),
            PathSegment::Redacted => path.push_str("[?]"),
        }
        path
    }

    /// Returns this segment followed by the path `rest`.
    pub fn prepend_to(self, rest: &str) -> String {
        let mut path = self.append_to("");
        if !rest.is_empty() && !rest.starts_with('[') {
            path.push('.');
        }
        path + rest
    }
}

/// Whether a key is an ASCII identifier, which needs no brackets in a path.
pub fn is_identifier(key: &str) -> bool {
    key.bytes().next().is_some_and(|first| !first.is_ascii_digit())
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Appends `path` without its indices, so that `items[0].qty` and `items[7].qty` count as one.
pub fn write_without_indices(path: &str, output: &mut String) {
    let mut is_quoted = false;
    let mut is_escaped = false;
    let mut is_in_index = false;
    for character in path.chars() {
        is_in_index &= character.is_ascii_digit();
        if !is_in_index {
            output.push(character);
        }
        is_in_index |= character == '[' && !is_quoted;
        is_quoted ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn non_identifier_keys_are_bracketed() {
        let inner = PathSegment::Index(0).prepend_to(&PathSegment::Key("+1").prepend_to("a"));
        assert_eq!(PathSegment::Key("items").prepend_to(&inner), r#"items[0]["+1"].a"#);
        assert_eq!(PathSegment::Key("").append_to("a"), r#"a[""]"#);
    }

    #[test]
    fn unknown_key_is_named_only_if_identifier_like() {
        for key in ["discount", "_id", "$ref", "@timestamp", "Content-Type", "größe", "week_2031_01"] {
            assert_eq!(
                PathSegment::from_unknown_name(key).append_to(""),
                PathSegment::Key(key).append_to("")
            );
        }
        let long_key = "k".repeat(65);
        let uuid = "f47ac10b-58cc-4372-a567-0e02b2c3d479";
        for key in
            ["a@example.com", "Ann Lee", "4111111111111111", "10.0.0.1", "u12345678", uuid, &long_key, ""]
        {
            assert_eq!(PathSegment::from_unknown_name(key).append_to("user"), "user[?]");
        }
    }

    #[test]
    fn only_list_indices_are_removed() {
        let mut generic_path = String::new();
        write_without_indices(r#"a1[12]["x\"[3]"][4].b2"#, &mut generic_path);
        assert_eq!(generic_path, r#"a1[]["x\"[3]"][].b2"#);
    }
}
