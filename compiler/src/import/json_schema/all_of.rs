//! The schemas that one value must satisfy, with references and decided alternatives resolved.

use std::collections::HashSet;

use indenture_runtime::json::Document;

use super::condition::LocatedCondition;
use super::json_type::JsonType;
use super::resolver::Assumption;
use super::schema::Schema;
use crate::import::importer::join_pointer;

/// Everything that a value which fits `assumption` must satisfy.
#[derive(Clone)]
pub(super) struct AllOf<'a> {
    pub assumption: Assumption<'a>,
    pub schemas: Vec<Schema<'a>>,
    /// The conditions that the assumption doesn't decide.
    pub conditions: Vec<LocatedCondition<'a>>,
    /// The schemas whose `discriminator` the assumption doesn't decide.
    pub discriminated: Vec<Schema<'a>>,
}

impl<'a> AllOf<'a> {
    pub fn new(assumption: Assumption<'a>) -> Self {
        Self { assumption, schemas: Vec::new(), conditions: Vec::new(), discriminated: Vec::new() }
    }

    pub fn json_type(&self) -> JsonType {
        self.assumption.json_type()
    }

    pub fn contains(&self, schema: &Schema<'_>) -> bool {
        self.schemas.iter().any(|existing| existing.id() == schema.id())
    }

    /// The pointer of its first schema.
    pub fn get_pointer(&self) -> &str {
        self.schemas.first().map_or("#", |schema| &schema.pointer)
    }

    /// The pointer and value of each use of `keyword`.
    pub fn find_all(&self, keyword: &str) -> Vec<(String, &'a Document)> {
        let find = |schema: &Schema<'a>| {
            schema.get(keyword).map(|value| (join_pointer(&schema.pointer, keyword), value))
        };
        self.schemas.iter().filter_map(find).collect()
    }

    pub fn has_keyword(&self, keyword: &str) -> bool {
        self.iter_values(keyword).next().is_some()
    }

    pub fn iter_values(&self, keyword: &str) -> impl Iterator<Item = &'a Document> {
        self.schemas.iter().filter_map(move |schema| schema.get(keyword))
    }

    pub fn list_subschemas(&self, keyword: &str) -> Vec<Schema<'a>> {
        self.schemas.iter().filter_map(|schema| schema.get_subschema(keyword)).collect()
    }

    /// The first value of `keyword` that is a string.
    pub fn find_string(&self, keyword: &str) -> Option<&'a str> {
        self.iter_values(keyword).find_map(Document::as_str)
    }

    /// The pointer of the first use of `keyword` that is `true`.
    pub fn find_true(&self, keyword: &str) -> Option<String> {
        let (pointer, _) =
            self.find_all(keyword).into_iter().find(|(_, value)| **value == Document::Bool(true))?;
        Some(pointer)
    }

    /// The only values allowed, if any schema lists them.
    pub fn intersect_value_lists(&self) -> Option<Vec<&'a Document>> {
        let mut lists = self.schemas.iter().flat_map(|schema| schema.list_value_lists(self.json_type()));
        let (_, mut values) = lists.next()?;
        let to_canonical = |value: &Document| value.clone().canonical().to_string();
        for (_, others) in lists {
            let others: HashSet<_> = others.into_iter().map(to_canonical).collect();
            values.retain(|value| others.contains(&to_canonical(value)));
        }
        Some(values)
    }

    /// The distinct names under `properties` and `required`, in order, other than that of the assumed tag.
    pub fn list_property_names(&self) -> Vec<&'a str> {
        let described =
            self.iter_values("properties").flat_map(Document::entries).map(|(name, _)| name.as_str());
        let mut seen: HashSet<_> = self.assumption.get_tag_name().into_iter().collect();
        described.chain(self.iter_required_names()).filter(|name| seen.insert(*name)).collect()
    }

    pub fn iter_required_names(&self) -> impl Iterator<Item = &'a str> {
        self.schemas.iter().flat_map(Schema::iter_required_names)
    }

    /// Whether it constrains the names or the values of properties that it doesn't name.
    pub fn constrains_other_properties(&self) -> bool {
        let is_permissive = |value: &Document| *value != Document::Bool(false) && value.entries().is_empty();
        let keywords =
            ["additionalProperties", "unevaluatedProperties", "patternProperties", "propertyNames"];
        !keywords.iter().all(|keyword| self.iter_values(keyword).all(is_permissive))
    }

    /// Whether it rejects every property that it doesn't name.
    pub fn is_closed(&self) -> bool {
        let is_closed = |schema: &Schema<'_>| {
            schema.get("additionalProperties") == Some(&Document::Bool(false))
                && schema.get("patternProperties").is_none()
        };
        self.schemas.iter().any(is_closed)
    }

    pub fn counts_properties(&self) -> bool {
        self.has_keyword("minProperties") || self.has_keyword("maxProperties")
    }
}
