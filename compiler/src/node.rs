//! The syntax tree of a contract, with the span of every key and value.
//!
//! YAML text, a derive's attributes and a stored [`Document`] all become nodes, so there is one
//! lowering and one set of checks.

use indenture_runtime::json::{Document, Number};

/// The source location of a node.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Default)]
pub struct Span {
    /// The index of a YAML file among those read, or of an attribute among a derive's.
    pub source: usize,
    /// The first byte in a YAML file.
    pub start: usize,
    /// The byte after the last.
    pub end: usize,
}

/// A value with its span.
#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    /// The value.
    pub value: Value,
    /// The source location.
    pub span: Span,
}

/// What a node holds.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// A scalar without quotes, which the reader takes as text, a number, a boolean or null.
    Plain(String),
    /// A scalar that can only be text.
    Quoted(String),
    /// A sequence.
    List(Vec<Node>),
    /// A mapping, in order and with any repeated keys.
    Map(Vec<(Node, Node)>),
    /// A `type` that a derive can't inspect. Lowering checks the surrounding keys, and reports no
    /// diagnostic that depends on it.
    Opaque,
}

impl Node {
    /// Converts `document` to nodes that all have `span`.
    pub fn from_document(document: &Document, span: Span) -> Self {
        let value = match document {
            Document::String(text) => Value::Quoted(text.clone()),
            Document::Array(items) => {
                Value::List(items.iter().map(|item| Self::from_document(item, span)).collect())
            }
            Document::Object(entries) => {
                let key = |key: &String| Self { value: Value::Quoted(key.clone()), span };
                Value::Map(
                    entries
                        .iter()
                        .map(|(name, value)| (key(name), Self::from_document(value, span)))
                        .collect(),
                )
            }
            scalar => Value::Plain(scalar.to_string()),
        };
        Self { value, span }
    }

    /// A scalar that can only be text.
    pub fn quoted(text: &str, span: Span) -> Self {
        Self { value: Value::Quoted(text.to_owned()), span }
    }

    /// Assigns `span` to this node and its descendants, except where they already have a span.
    pub(crate) fn with_default_span(self, span: Span) -> Self {
        let span = if self.span == Span::default() { span } else { self.span };
        let value = match self.value {
            Value::List(items) => {
                Value::List(items.into_iter().map(|item| item.with_default_span(span)).collect())
            }
            Value::Map(entries) => Value::Map(
                entries
                    .into_iter()
                    .map(|(key, value)| (key.with_default_span(span), value.with_default_span(span)))
                    .collect(),
            ),
            scalar => scalar,
        };
        Self { value, span }
    }

    /// The source text of a scalar.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Plain(text) | Value::Quoted(text) => Some(text),
            _ => None,
        }
    }

    /// The first value under `key`, if this is a mapping that has it.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Value::Map(entries) = &self.value else { return None };
        entries.iter().find(|(name, _)| name.text() == Some(key)).map(|(_, value)| value)
    }

    /// Converts the node to JSON without a schema.
    ///
    /// Only JSON number syntax gives a number, so `007` and `0x10` are strings.
    pub(crate) fn to_document(&self) -> Document {
        match &self.value {
            Value::Plain(text) => match text.as_str() {
                "" | "~" | "null" | "Null" | "NULL" => Document::Null,
                "true" | "True" | "TRUE" => Document::Bool(true),
                "false" | "False" | "FALSE" => Document::Bool(false),
                _ if Number::is_valid(text) => Document::Number(text.clone()),
                _ => Document::String(text.clone()),
            },
            Value::Quoted(text) => Document::String(text.clone()),
            Value::List(items) => items.iter().map(Self::to_document).collect(),
            Value::Map(entries) => {
                let entry = |(key, value): &(Self, Self)| {
                    (key.text().unwrap_or_default().to_owned(), value.to_document())
                };
                Document::Object(entries.iter().map(entry).collect())
            }
            Value::Opaque => Document::Null,
        }
    }

    /// Whether the value is omitted, as after `key:`.
    pub(crate) fn is_blank(&self) -> bool {
        matches!(&self.value, Value::Plain(text) if text.is_empty())
    }

    /// The approximate size of a deep copy, in bytes.
    pub(crate) fn memory_size(&self) -> usize {
        size_of::<Self>()
            + self.text().map_or(0, str::len)
            + self.children().map(Self::memory_size).sum::<usize>()
    }

    /// The height of the tree: 0 for a node without children.
    pub(crate) fn depth(&self) -> usize {
        self.children().map(|child| child.depth() + 1).max().unwrap_or(0)
    }

    fn children(&self) -> impl Iterator<Item = &Self> {
        let (items, entries): (&[Self], &[(Self, Self)]) = match &self.value {
            Value::List(items) => (items, &[]),
            Value::Map(entries) => (&[], entries),
            _ => (&[], &[]),
        };
        items.iter().chain(entries.iter().flat_map(|(key, value)| [key, value]))
    }
}
