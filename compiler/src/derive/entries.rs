//! A mapping of nodes, from which the derives build the equivalent of a YAML contract.

use indenture_runtime::json::Document;

use crate::node::{Node, Span, Value};

/// Keys and values in source order. A key may repeat, which lowering reports.
#[derive(Debug, Clone, Default)]
pub struct Entries(pub Vec<(Node, Node)>);

impl Entries {
    /// The entries of a JSON object. Any other text has none.
    pub fn from_json(json: &str) -> Self {
        match Document::parse(json) {
            Ok(document) => Self::from_node(Node::from_document(&document, Span::default())),
            Err(_) => Self::default(),
        }
    }

    /// The entries of a mapping. Any other node has none.
    pub fn from_node(node: Node) -> Self {
        Self(if let Value::Map(entries) = node.value { entries } else { Vec::new() })
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        Some(&self.0[self.find_index(key)?].1)
    }

    pub fn get_key_span(&self, key: &str) -> Option<Span> {
        Some(self.0[self.find_index(key)?].0.span)
    }

    pub fn contains_key(&self, key: &str) -> bool {
        self.find_index(key).is_some()
    }

    /// Removes the first entry for `key`, and returns its value.
    pub fn take(&mut self, key: &str) -> Option<Node> {
        let index = self.find_index(key)?;
        Some(self.0.remove(index).1)
    }

    /// Removes a key that takes no value, and returns its span.
    pub fn take_flag(&mut self, key: &str) -> Option<Span> {
        self.take(key).map(|value| value.span)
    }

    /// Removes and returns every entry for any of `keys`.
    pub fn take_all(&mut self, keys: &[&str]) -> Self {
        Self(self.0.extract_if(.., |(key, _)| key.text().is_some_and(|key| keys.contains(&key))).collect())
    }

    /// Appends an entry whose key has the span of `value`.
    pub fn push(&mut self, key: &str, value: Node) {
        self.0.push((Node::quoted(key, value.span), value));
    }

    /// Appends a string that has no source location.
    pub fn push_text(&mut self, key: &str, text: &str) {
        self.push(key, Node::quoted(text, Span::default()));
    }

    /// Appends a mapping that has no source location.
    pub fn push_mapping(&mut self, key: &str, mapping: Self) {
        self.push(key, mapping.into_node(Span::default()));
    }

    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn into_node(self, span: Span) -> Node {
        Node { value: Value::Map(self.0), span }
    }

    pub fn to_json(&self) -> String {
        self.clone().into_node(Span::default()).to_document().to_string()
    }

    /// A contract with a placeholder header and these fields, for lowering a type that is not a record.
    pub fn into_wrapper_contract(self) -> Node {
        let mut contract = Self::from_json(r#"{"contract":"record","version":"0.0.0"}"#);
        contract.push_mapping("fields", self);
        contract.into_node(Span::default())
    }

    fn find_index(&self, key: &str) -> Option<usize> {
        self.0.iter().position(|(name, _)| name.text() == Some(key))
    }
}
