//! The parts of an Avro schema with their namespaces, and the resolution of type names.

use std::collections::BTreeMap;

use indenture_runtime::json::Document;

use super::is_record;
use crate::import::importer::join_pointer;

const PRIMITIVE_TYPES: &[&str] = &["null", "boolean", "int", "long", "float", "double", "bytes", "string"];
const NAMED_TYPES: &[&str] = &["record", "error", "enum", "fixed"];

/// A part of a schema with its location.
#[derive(Clone)]
pub(super) struct Node<'a> {
    pub document: &'a Document,
    pub pointer: String,
    /// The namespace of the nearest named type, which may be this one.
    namespace: &'a str,
}

impl<'a> Node<'a> {
    pub fn new_root(document: &'a Document) -> Self {
        Self::new(document, "#".to_owned(), "")
    }

    fn new(document: &'a Document, pointer: String, namespace: &'a str) -> Self {
        let mut node = Self { document, pointer, namespace };
        if NAMED_TYPES.contains(&node.get_type_name()) {
            let qualifier = node.get_text("name").and_then(|name| Some(name.rsplit_once('.')?.0));
            node.namespace = qualifier.or(node.get_text("namespace")).unwrap_or(namespace);
        }
        node
    }

    pub fn get_text(&self, key: &str) -> Option<&'a str> {
        self.document.get(key)?.as_str()
    }

    /// The name that it is, or that its `type` is. A union has none.
    pub fn get_type_name(&self) -> &'a str {
        match self.document.get("type").unwrap_or(self.document) {
            // In YAML, an unquoted `null` is parsed as null.
            Document::Null => "null",
            name => name.as_str().unwrap_or_default(),
        }
    }

    pub fn get_simple_name(&self) -> &'a str {
        self.get_text("name").and_then(|name| name.rsplit('.').next()).unwrap_or_default()
    }

    pub fn get_full_name(&self) -> String {
        self.qualify_name(self.get_simple_name())
    }

    fn qualify_name(&self, name: &str) -> String {
        if self.namespace.is_empty() { name.to_owned() } else { format!("{}.{name}", self.namespace) }
    }

    pub fn get_child(&self, key: &str) -> Option<Self> {
        Some(Self::new(self.document.get(key)?, join_pointer(&self.pointer, key), self.namespace))
    }

    pub fn require_child(&self, key: &str) -> Result<Self, String> {
        self.get_child(key).ok_or_else(|| format!("{} needs `{key}`", self.pointer))
    }

    pub fn list_items(&self) -> Vec<Self> {
        let items = self.document.items().iter().enumerate();
        items
            .map(|(index, item)| Self::new(item, join_pointer(&self.pointer, index), self.namespace))
            .collect()
    }
}

/// The records, enums and fixed types of a schema, by full name.
pub(super) struct NamedTypes<'a>(BTreeMap<String, Node<'a>>);

impl<'a> NamedTypes<'a> {
    pub fn collect(root: &Node<'a>) -> Result<Self, String> {
        let mut types = BTreeMap::new();
        let mut pending = vec![root.clone()];
        while let Some(node) = pending.pop() {
            pending.extend(node.list_items());
            pending.extend(["type", "items", "values"].into_iter().filter_map(|key| node.get_child(key)));
            if let Some(fields) = node.get_child("fields") {
                if !matches!(fields.document, Document::Array(_)) {
                    return Err(format!("{} must be a list", fields.pointer));
                }
                pending.extend(fields.list_items().iter().filter_map(|field| field.get_child("type")));
            }
            if NAMED_TYPES.contains(&node.get_type_name()) && node.document.as_str().is_none() {
                node.require_child("name")?;
                if let Some(other) = types.insert(node.get_full_name(), node) {
                    return Err(format!("it defines the type `{}` twice", other.get_full_name()));
                }
            }
        }
        Ok(Self(types))
    }

    /// The record whose full or simple name is `name`.
    pub fn find_record(&self, name: &str) -> Result<&Node<'a>, String> {
        let records = self.0.values().filter(|node| is_record(node.document));
        records
            .clone()
            .find(|record| record.get_full_name() == name || record.get_simple_name() == name)
            .ok_or_else(|| {
                let names: Vec<_> = records.map(Node::get_full_name).collect();
                format!("it has no record `{name}`, only: {}", names.join(", "))
            })
    }

    /// The definition of the type that `node` names, or else `node` itself.
    pub fn resolve(&self, node: &Node<'a>) -> Result<Node<'a>, String> {
        if let Some(inner) = node
            .get_child("type")
            .filter(|inner| matches!(inner.document, Document::Array(_) | Document::Object(_)))
        {
            return self.resolve(&inner);
        }
        let name = node.get_type_name();
        let is_complex = node.document.as_str().is_none()
            && (NAMED_TYPES.contains(&name) || matches!(name, "array" | "map"));
        if is_complex || PRIMITIVE_TYPES.contains(&name) || matches!(node.document, Document::Array(_)) {
            return Ok(node.clone());
        }
        let definition = self.0.get(&node.qualify_name(name)).or_else(|| self.0.get(name));
        definition
            .cloned()
            .ok_or_else(|| format!("{} names the type `{name}`, which the file doesn't define", node.pointer))
    }
}
