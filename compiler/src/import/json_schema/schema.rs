//! One schema: its keywords under the rules of its dialect, and the resolution of its references.

use std::rc::Rc;

use indenture_runtime::json::Document;

use super::dialect::{Dialect, is_well_formed};
use super::files::{SchemaFile, SchemaFiles, resolve_uri};
use super::json_type::JsonType;
use crate::import::importer::join_pointer;

/// The maximum number of schemas that one value may have to satisfy, and the maximum depth of their nesting.
pub(super) const MAX_SCHEMAS: usize = 256;

/// A schema with its location.
#[derive(Clone)]
pub(super) struct Schema<'a> {
    pub document: &'a Document,
    pub pointer: String,
    pub dialect: Dialect,
    /// The URI against which its references are resolved.
    base: Rc<str>,
    files: &'a SchemaFiles,
}

/// Identifies a schema by the address of its document.
pub(super) type SchemaId = usize;

impl<'a> Schema<'a> {
    /// The root of `file`, which is one of `files`.
    pub fn new_root(files: &'a SchemaFiles, file: &'a SchemaFile) -> Self {
        let pointer = format!("{}#", file.label);
        Self { document: &file.root, pointer, dialect: file.dialect, base: file.uri.as_str().into(), files }
    }

    pub fn id(&self) -> SchemaId {
        std::ptr::from_ref(self.document).addr()
    }

    /// The value of `keyword`. Up to draft 7, the siblings of `$ref` are ignored.
    pub fn get(&self, keyword: &str) -> Option<&'a Document> {
        let value = self.document.get(keyword)?;
        let is_ignored_sibling = self.dialect.version <= 7
            && self.document.get("$ref").is_some()
            && !matches!(keyword, "$ref" | "description" | "title");
        (self.dialect.has_keyword(keyword) && !is_ignored_sibling).then_some(value)
    }

    pub fn get_subschema(&self, keyword: &str) -> Option<Self> {
        Some(self.create_child(keyword, self.get(keyword)?))
    }

    /// The schema for `document`, which is the value under `key`.
    pub fn create_child(&self, key: impl ToString, document: &'a Document) -> Self {
        let own_uri = self.dialect.get_id(document).and_then(|id| resolve_uri(id, &self.base));
        let base = own_uri.map_or_else(|| self.base.clone(), Rc::from);
        Self { document, pointer: join_pointer(&self.pointer, key), base, ..*self }
    }

    /// The schemas in the array under `keyword`.
    pub fn list_branches(&self, keyword: &str) -> Vec<Self> {
        let Some(list) = self.get_subschema(keyword) else { return Vec::new() };
        list.document.items().iter().enumerate().map(|(index, item)| list.create_child(index, item)).collect()
    }

    /// The names and the schemas in the object under `keyword`.
    pub fn list_named_schemas(&self, keyword: &str) -> Vec<(&'a str, Self)> {
        let Some(map) = self.get_subschema(keyword) else { return Vec::new() };
        map.document
            .entries()
            .iter()
            .map(|(name, value)| (name.as_str(), map.create_child(name, value)))
            .collect()
    }

    pub fn get_property(&self, name: &str) -> Option<Self> {
        let property = self.get("properties")?.get(name)?;
        Some(self.get_subschema("properties")?.create_child(name, property))
    }

    /// The target of `reference`, if it is in a local file.
    pub fn resolve_reference(&self, reference: &str) -> Option<Self> {
        let (file, pointer) = self.files.locate(reference, &self.base)?;
        let mut schema = Self::new_root(self.files, file);
        for segment in pointer.split('/').skip(1) {
            let key = segment.replace("~1", "/").replace("~0", "~");
            let child = match schema.document {
                Document::Array(items) => items.get(key.parse::<usize>().ok()?)?,
                object => object.get(&key)?,
            };
            schema = schema.create_child(key, child);
        }
        Some(schema)
    }

    /// The target of `$ref`.
    pub fn get_target(&self) -> Option<Self> {
        self.resolve_reference(self.get("$ref")?.as_str()?)
    }

    /// The target of `$ref` if this schema has no other constraint, and otherwise this schema.
    pub fn skip_reference(&self) -> Self {
        let is_inert = |keyword: &str| {
            matches!(keyword, "$ref" | "$comment" | "description" | "title" | "default")
                || self.get(keyword).is_none()
        };
        let is_bare = self.document.entries().iter().all(|(keyword, _)| is_inert(keyword));
        self.get_target().filter(|_| is_bare).unwrap_or_else(|| self.clone())
    }

    /// The last segment of its pointer, or else the name of its file.
    pub fn get_name(&self) -> &str {
        let name = self.pointer.rsplit('/').next().unwrap_or_default();
        name.strip_suffix('#').map_or(name, |file_name| file_name.split('.').next().unwrap_or_default())
    }

    pub fn check_well_formed(&self) -> Result<(), String> {
        if !matches!(self.document, Document::Object(_) | Document::Bool(_)) {
            return Err(format!("{} is not a schema", self.pointer));
        }
        let is_malformed = |(keyword, value): &&(String, Document)| {
            !is_well_formed(keyword, value) && self.get(keyword).is_some()
        };
        match self.document.entries().iter().find(is_malformed) {
            Some((keyword, _)) => {
                Err(format!("{} is not valid JSON Schema", join_pointer(&self.pointer, keyword)))
            }
            None => Ok(()),
        }
    }

    /// Whether this is the schema `false`, which allows nothing.
    pub fn is_false(&self) -> bool {
        *self.document == Document::Bool(false)
    }

    fn allows_type_name(&self, type_name: &str) -> bool {
        // In YAML, an unquoted `null` is parsed as null.
        let is_match = |name: &Document| name.as_str().unwrap_or("null") == type_name;
        match self.get("type") {
            Some(Document::Array(names)) => names.iter().any(is_match),
            Some(name) => is_match(name),
            None => !self.is_false(),
        }
    }

    /// Whether `type` allows some values of `json_type`.
    pub fn allows_type(&self, json_type: JsonType) -> bool {
        self.allows_type_name(json_type.name()) || json_type == JsonType::Number && self.requires_integer()
    }

    /// Whether `type` allows integers and no other numbers.
    pub fn requires_integer(&self) -> bool {
        self.allows_type_name("integer") && !self.allows_type_name("number")
    }

    /// The values of `json_type` in `enum` and in `const`, each list with its pointer.
    pub fn list_value_lists(&self, json_type: JsonType) -> Vec<(String, Vec<&'a Document>)> {
        let lists = [
            ("enum", self.get("enum").map(Document::items)),
            ("const", self.get("const").map(std::slice::from_ref)),
        ];
        let filter_list = |(keyword, values): (&str, Option<&'a [Document]>)| {
            let values = values?.iter().filter(|value| JsonType::from_value(value) == json_type);
            Some((join_pointer(&self.pointer, keyword), values.collect()))
        };
        lists.into_iter().filter_map(filter_list).collect()
    }

    pub fn iter_required_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.get("required").map_or(&[][..], Document::items).iter().filter_map(Document::as_str)
    }
}
