//! The resolved definition of each value, for the exporters that work with contract keys.

use indenture_runtime::Contract;
use indenture_runtime::constraints::{
    BinaryConstraints, DecimalConstraints, FloatConstraints, IntConstraints, StringConstraints,
    TemporalConstraints,
};
use indenture_runtime::json::Document;
use indenture_runtime::model::{MapSchema, StructSchema, Type, ValueSchema};
use indenture_runtime::violation::path::PathSegment;

use super::Loss;

/// The record, a field or a collection element, as the resolved contract writes it.
pub(super) struct Definition<'a> {
    /// The field path. Empty for the record.
    pub path: String,
    /// An object with the contract keys, such as `type` and `max`.
    pub document: Document,
    pub schema: &'a ValueSchema,
}

impl<'a> Definition<'a> {
    /// Returns the definition of the record, or of a row of a pivot's long table.
    pub fn from_contract(contract: &'a Contract) -> Self {
        Self { path: String::new(), document: build_record_document(contract), schema: contract.root() }
    }

    /// Returns the name and the definition of each field, if this is a struct.
    pub fn list_fields(&self) -> Vec<(&'a str, Self)> {
        let Some(structure) = self.schema.ty.as_struct() else { return Vec::new() };
        let documents = self.document.get("fields").map_or(&[][..], Document::entries);
        let mut fields = Vec::new();
        for (field, (_, document)) in structure.fields().iter().zip(documents) {
            fields.push((
                field.name.as_str(),
                self.create_child(PathSegment::Key(&field.name), document, &field.schema),
            ));
        }
        fields
    }

    /// Returns the definition of each variant, if this is a union. Its `type` is `variant`.
    pub fn list_variants(&self) -> Vec<Self> {
        let Some(union) = self.schema.ty.as_struct().and_then(StructSchema::as_union) else {
            return Vec::new();
        };
        let documents = self.document.get("variants").map_or(&[][..], Document::entries);
        let mut variants = Vec::new();
        for (variant, (_, document)) in union.variants.iter().zip(documents) {
            let entries = [&[("type".to_owned(), "variant".into())], document.entries()].concat();
            variants.push(self.create_child(
                PathSegment::Key(&variant.name),
                &Document::Object(entries),
                &variant.schema,
            ));
        }
        variants
    }

    /// Returns the definition under `of`, if this is a list or a map.
    pub fn get_element(&self) -> Option<Self> {
        let schema = match &self.schema.ty {
            Type::List(list) => &list.element,
            Type::Map(map) => &map.value,
            Type::Bool { .. }
            | Type::Int(_)
            | Type::Float(_)
            | Type::Decimal(_)
            | Type::String(_)
            | Type::Binary(_)
            | Type::Enum(_)
            | Type::Temporal(_)
            | Type::Struct(_)
            | Type::Json(_) => return None,
        };
        Some(self.create_child(PathSegment::AnyIndex, self.document.get("of")?, schema))
    }

    /// Whether the contract key `key` restricts values beyond their type and nullability.
    ///
    /// The patterns name every field, so that a new constraint is a compile error here. Listing its key
    /// makes the Polars, Spark, Byzer and ODCS exporters report it as a loss.
    pub fn is_constraint_key(&self, key: &str) -> bool {
        let is_bound = matches!(key, "min" | "max" | "exclusive_min" | "exclusive_max");
        let is_length = matches!(key, "min_length" | "max_length");
        match &self.schema.ty {
            Type::Bool { coerce: _ } | Type::Enum(_) => false,
            Type::Json(constraints) => constraints.to_document().get(key).is_some(),
            Type::Int(IntConstraints {
                width: _,
                bounds: _,
                multiple_of: _,
                coerce: _,
                coerce_numbers: _,
            })
            | Type::Float(FloatConstraints {
                is_float32: _,
                min: _,
                max: _,
                multiple_of: _,
                coerce: _,
                non_finite: _,
            })
            | Type::Decimal(DecimalConstraints {
                precision: _,
                scale: _,
                bounds: _,
                multiple_of: _,
                coerce: _,
            }) => is_bound || key == "multiple_of",
            Type::Temporal(TemporalConstraints { kind: _, format: _, bounds: _, zone, coerce: _ }) => {
                is_bound || key == "format" || key == "zone" && zone.is_some()
            }
            Type::Binary(BinaryConstraints { lengths: _ }) => is_length,
            Type::String(StringConstraints {
                non_blank: _,
                lengths: _,
                pattern: _,
                format: _,
                normalize: _,
                coerce: _,
            }) => is_length || matches!(key, "non_blank" | "pattern" | "format"),
            Type::Struct(_) => matches!(key, "key" | "checks" | "unknown_fields" | "variants"),
            Type::List(_) => is_length || key == "unique",
            Type::Map(map) => {
                let MapSchema { keys: _, value: _, lengths: _ } = **map;
                is_length || key == "keys"
            }
        }
    }

    fn create_child(&self, segment: PathSegment<'_>, document: &Document, schema: &'a ValueSchema) -> Self {
        Self { path: segment.append_to(&self.path), document: expand_shorthand(document), schema }
    }
}

/// Returns every definition of `contract`, in preorder.
pub(super) fn list_definitions(contract: &Contract) -> Vec<Definition<'_>> {
    let mut definitions = Vec::new();
    let mut pending = vec![Definition::from_contract(contract)];
    while let Some(definition) = pending.pop() {
        pending.extend(definition.get_element());
        pending.extend(definition.list_variants().into_iter().rev());
        pending.extend(definition.list_fields().into_iter().rev().map(|(_, field)| field));
        definitions.push(definition);
    }
    definitions
}

/// Returns every constraint of `contract` as a loss, for a target that has only types.
pub(super) fn list_constraint_losses(contract: &Contract) -> Vec<Loss> {
    let mut losses = Vec::new();
    for definition in list_definitions(contract) {
        for (key, _) in definition.document.entries() {
            if definition.is_constraint_key(key) {
                losses.push(Loss::new(&definition.path, key));
            }
        }
    }
    losses
}

/// Expands the shorthand `T` to `{ type: T }`.
pub(super) fn expand_shorthand(definition: &Document) -> Document {
    match definition {
        Document::Object(_) => definition.clone(),
        _ => Document::from_entries([("type", definition.clone())]),
    }
}

/// Returns the resolved contract. For a pivot, `key` and `fields` describe the long table, and `pivot`
/// keeps only the options.
fn build_record_document(contract: &Contract) -> Document {
    let document = contract.to_document();
    let (Some(pivot_document), Some(pivot)) = (document.get("pivot"), contract.pivot()) else {
        return document;
    };
    let get_section = |key| pivot_document.get(key).map_or(&[][..], Document::entries);
    let metrics = Document::from_entries([
        ("type", "enum".into()),
        ("values", pivot_document.get("metrics").cloned().unwrap_or(Document::Null)),
    ]);
    let key_fields = [get_section("index"), &[(pivot.names.name.clone(), metrics)]].concat();
    let options = pivot_document.entries().iter().filter(|(_, value)| *value == Document::Bool(true));
    let long_table = Document::from_entries([
        ("key", key_fields.iter().map(|(name, _)| name.as_str()).collect()),
        ("fields", Document::Object([&key_fields, get_section("values")].concat())),
        ("pivot", Document::Object(options.cloned().collect())),
    ]);
    let header = document.entries().iter().filter(|(key, _)| key != "pivot");
    Document::Object(header.chain(long_table.entries()).cloned().collect())
}
