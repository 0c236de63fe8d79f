//! A small JSON value that keeps the order of its keys and the digits of its numbers.

use std::fmt;

use serde_json::value::RawValue;

use super::{Cursor, JsonWriter, MAX_DEPTH, Number, SyntaxError};

/// A stored contract spends two levels on each level of its types, and holds defaults and examples
/// that are themselves as deep as a record.
const MAX_STORED_DEPTH: usize = 3 * MAX_DEPTH;

/// A resolved contract, a default or an example. It displays as compact JSON.
#[derive(Debug, Clone, PartialEq, Eq)]
#[allow(missing_docs, reason = "JSON's own kinds")]
pub enum Document {
    Null,
    Bool(bool),
    /// A number, as it was written.
    Number(String),
    String(String),
    Array(Vec<Document>),
    Object(Vec<(String, Document)>),
}

impl Document {
    /// Reads JSON text.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        Self::parse_with_depth(text, MAX_DEPTH)
    }

    /// Reads a resolved contract, which may be deeper than a record.
    pub fn parse_stored(text: &str) -> Result<Self, SyntaxError> {
        Self::parse_with_depth(text, MAX_STORED_DEPTH)
    }

    fn parse_with_depth(text: &str, max_depth: usize) -> Result<Self, SyntaxError> {
        let mut cursor = Cursor::new(text);
        cursor.remaining_depth = max_depth;
        let document = Self::read(&mut cursor, &mut String::new())?;
        cursor.expect_end().map(|()| document)
    }

    fn read(cursor: &mut Cursor<'_>, buffer: &mut String) -> Result<Self, SyntaxError> {
        Ok(match cursor.peek() {
            b'"' => Self::String(cursor.read_string(buffer)?.to_owned()),
            b'[' => {
                let mut items = Vec::new();
                let mut has_next = cursor.open_container(b']')?;
                while has_next {
                    items.push(Self::read(cursor, buffer)?);
                    has_next = cursor.has_next_member(b']')?;
                }
                Self::Array(items)
            }
            b'{' => {
                let mut entries = Vec::new();
                let mut has_next = cursor.open_container(b'}')?;
                while has_next {
                    entries.push((cursor.read_key(buffer)?.to_owned(), Self::read(cursor, buffer)?));
                    has_next = cursor.has_next_member(b'}')?;
                }
                Self::Object(entries)
            }
            _ => match cursor.skip_value(buffer)? {
                "null" => Self::Null,
                word @ ("true" | "false") => Self::Bool(word == "true"),
                number => Self::Number(number.to_owned()),
            },
        })
    }

    /// The value under `key`, if this is an object that has it.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// The number `units` / 10^`scale`.
    pub fn scaled(units: i128, scale: u32) -> Self {
        let mut digits = String::new();
        super::write_scaled(units, scale, &mut digits);
        Self::Number(digits)
    }

    /// Its text, if it is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// An object of these entries.
    pub fn from_entries<'a>(entries: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Object(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    /// Its entries, of which anything but an object has none.
    pub fn entries(&self) -> &[(String, Self)] {
        if let Self::Object(entries) = self { entries } else { &[] }
    }

    /// Its items, of which anything but an array has none.
    pub fn items(&self) -> &[Self] {
        if let Self::Array(items) = self { items } else { &[] }
    }

    /// The items under `key`.
    pub fn get_items(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::items)
    }

    /// Whether `key` is true.
    pub fn is_set(&self, key: &str) -> bool {
        self.get(key) == Some(&Self::Bool(true))
    }

    /// The document as indented JSON, with a trailing newline.
    pub fn to_pretty_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every number is valid") + "\n"
    }

    /// One representation for all equivalent documents: keys sorted, numbers reduced.
    pub fn canonical(self) -> Self {
        match self {
            Self::Number(text) => Self::Number(Number::split(&text).canonical()),
            Self::Array(items) => Self::Array(items.into_iter().map(Self::canonical).collect()),
            Self::Object(entries) => {
                let mut entries: Vec<_> =
                    entries.into_iter().map(|(key, value)| (key, value.canonical())).collect();
                entries.sort_by(|(left, _), (right, _)| left.cmp(right));
                Self::Object(entries)
            }
            scalar => scalar,
        }
    }

    fn write(&self, writer: &mut JsonWriter<'_>) {
        match self {
            Self::Null => writer.write_null(),
            Self::Bool(value) => writer.write_bool(*value),
            Self::Number(digits) => writer.write_raw(digits),
            Self::String(text) => writer.write_string(text),
            Self::Array(items) => writer.write_array(|array| {
                for item in items {
                    item.write(array);
                }
            }),
            Self::Object(entries) => writer.write_object(|object| {
                for (key, value) in entries {
                    value.write(object.write_key(key));
                }
            }),
        }
    }
}

impl fmt::Display for Document {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut json = String::new();
        self.write(&mut JsonWriter::new(&mut json));
        formatter.write_str(&json)
    }
}

impl From<&str> for Document {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

impl From<usize> for Document {
    fn from(number: usize) -> Self {
        Self::Number(number.to_string())
    }
}

impl<T: Into<Document>> FromIterator<T> for Document {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }
}

impl<'de> serde::Deserialize<'de> for Document {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse_stored(Box::<RawValue>::deserialize(deserializer)?.get())
            .map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_document_may_be_deeper_than_record() {
        let nested = |levels| "[".repeat(levels) + &"]".repeat(levels);
        let stored = |levels| serde_json::from_str::<Document>(&nested(levels));
        assert!(Document::parse(&nested(MAX_DEPTH)).is_ok());
        assert_eq!(Document::parse(&nested(MAX_DEPTH + 1)), Err(SyntaxError::TooDeep));
        assert_eq!(stored(MAX_STORED_DEPTH).unwrap().to_string(), nested(MAX_STORED_DEPTH));
        assert!(stored(MAX_STORED_DEPTH + 1).is_err());
    }
}
