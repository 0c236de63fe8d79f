//! Serializes the model in the contract language.
//!
//! Only values that differ from their default are written, so a new option never changes the fingerprint of a
//! contract that doesn't use it. Structs are destructured without `..`, so that a new option can't be omitted.

mod builder;
mod constraints;
mod json;

pub(super) use builder::Detail;
use builder::MappingBuilder;

use super::{
    Contract, ContractHeader, Examples, Field, Formula, KeyField, ListSchema, MapSchema, PivotFields,
    PivotOptions, StructSchema, Type, UnionFields, UnknownPolicy, ValueSchema, VariantTable,
};
use crate::constraints::{BinaryConstraints, StringConstraints};
use crate::json::Document;

impl Contract {
    pub(super) fn build_document(&self, detail: Detail) -> Document {
        let ContractHeader { name, version, description, record, null_values, csv, examples } = self.header();
        let mut mapping = MappingBuilder::new(detail);
        mapping.insert("contract", name.as_str());
        mapping.insert("version", version.as_str());
        mapping.insert_description(description);
        mapping.insert_rust_name("record", record);
        mapping.insert_list("null_values", null_values.iter().map(String::as_str));
        mapping.insert_optional("csv", (!csv.is_empty()).then(|| csv.to_document()));
        if let Some(pivot) = self.pivot() {
            mapping.write_unknown_policy(self.record(), UnknownPolicy::default());
            mapping.insert("pivot", mapping.build_nested(|nested| nested.write_pivot(pivot)));
        } else {
            let format_key_field = |key: &KeyField| {
                let names: Vec<_> = key.fields(self.record()).map(|field| field.name.as_str()).collect();
                Document::String(names.join("."))
            };
            mapping.insert_list("key", self.key().iter().map(format_key_field));
            mapping.write_struct(self.record(), UnknownPolicy::default());
        }
        if detail == Detail::Full {
            mapping.write_examples(examples);
        }
        mapping.into_document()
    }
}

impl MappingBuilder {
    fn write_unknown_policy(&mut self, structure: &StructSchema, inherited: UnknownPolicy) {
        let unknown = structure.unknown();
        self.insert_optional("unknown", (unknown != inherited).then(|| <&str>::from(unknown)));
    }

    fn write_struct(&mut self, structure: &StructSchema, inherited: UnknownPolicy) {
        self.write_struct_options(structure, inherited);
        match structure.as_union() {
            Some(union) => self.write_union(union, structure.unknown()),
            None => self.write_fields("fields", structure.fields(), structure.unknown()),
        }
        self.write_struct_formulas(structure);
    }

    fn write_union(&mut self, union: UnionFields<'_>, unknown: UnknownPolicy) {
        if !union.shared.is_empty() {
            self.write_fields("fields", union.shared, unknown);
        }
        self.insert_optional("tag", (!union.is_external()).then_some(union.tag.name.as_str()));
        let variants = union.iter_variants().map(|(variant, structure)| {
            (
                variant.name.clone(),
                self.build_nested(|nested| nested.write_variant(variant, structure, unknown)),
            )
        });
        self.insert("variants", Document::Object(variants.collect()));
    }

    fn write_variant(&mut self, variant: &Field, structure: &StructSchema, inherited: UnknownPolicy) {
        self.insert_optional("column", variant.column.as_deref().filter(|column| *column != variant.name));
        self.insert_rust_name("rust", &variant.rust);
        self.insert_description(&variant.schema.description);
        if let Some(VariantTable { name, parent_key }) = variant.variant_table() {
            self.insert("table", name.as_str());
            self.insert_list("parent_key", parent_key.iter().map(String::as_str));
        }
        self.write_struct_options(structure, inherited);
        if !structure.fields().is_empty() {
            self.write_fields("fields", structure.fields(), structure.unknown());
        }
        self.write_struct_formulas(structure);
    }

    fn write_struct_options(&mut self, structure: &StructSchema, inherited: UnknownPolicy) {
        self.write_unknown_policy(structure, inherited);
        if let Some(schema) = structure.unknown_fields() {
            self.insert("unknown_fields", self.build_element(schema, structure.unknown()));
        }
        self.insert_flag("flatten", structure.flatten);
        self.insert_optional("prefix", (!structure.has_prefix).then_some(Document::Bool(false)));
    }

    fn write_struct_formulas(&mut self, structure: &StructSchema) {
        self.write_formulas(
            "computed",
            structure.computed().map(|(_, field, formula)| (&field.name, formula)),
        );
        self.write_formulas("checks", structure.checks().iter().map(|check| (&check.name, &check.formula)));
    }

    fn write_formulas<'a>(&mut self, key: &str, formulas: impl Iterator<Item = (&'a String, &'a Formula)>) {
        let entries: Vec<_> =
            formulas.map(|(name, formula)| (name.clone(), formula.source.as_str().into())).collect();
        if !entries.is_empty() {
            self.insert(key, Document::Object(entries));
        }
    }

    fn write_pivot(&mut self, pivot: PivotFields<'_>) {
        let PivotOptions { index_field_count: _, sparse, keep_order, roster, allow_empty } = pivot.options;
        self.write_fields("index", pivot.index, UnknownPolicy::default());
        self.insert_optional(
            "names",
            Some(&*pivot.names.name).filter(|names| *names != PivotOptions::DEFAULT_NAMES_COLUMN),
        );
        self.write_enum_values("metrics", pivot.metrics);
        self.write_fields("values", pivot.values, UnknownPolicy::default());
        self.insert_flag("sparse", sparse);
        self.insert_flag("keep_order", keep_order);
        self.insert_flag("roster", roster);
        self.insert_flag("allow_empty", allow_empty);
    }

    fn write_fields(&mut self, key: &str, fields: &[Field], unknown: UnknownPolicy) {
        let build_entry = |field: &Field| {
            (
                field.name.clone(),
                abbreviate_definition(self.build_nested(|nested| nested.write_field(field, unknown))),
            )
        };
        self.insert(key, Document::Object(fields.iter().map(build_entry).collect()));
    }

    fn write_field(&mut self, field: &Field, unknown: UnknownPolicy) {
        let Field {
            name,
            schema,
            optional,
            default,
            track_presence,
            column,
            rust,
            role: _,
            default_function: _,
        } = field;
        self.insert("type", schema.ty.name());
        self.insert_optional("column", column.as_deref().filter(|column| column != name));
        self.insert_rust_name("rust", rust);
        self.insert_flag("optional", *optional);
        self.insert_flag("track_presence", *track_presence);
        self.insert_optional("default", default.clone());
        self.write_schema(schema, unknown);
    }

    fn write_element(&mut self, schema: &ValueSchema, unknown: UnknownPolicy) {
        self.insert("of", self.build_element(schema, unknown));
    }

    fn build_element(&self, schema: &ValueSchema, unknown: UnknownPolicy) -> Document {
        let element = self.build_nested(|nested| {
            nested.insert("type", schema.ty.name());
            nested.insert_rust_name("rust", &schema.type_name);
            nested.write_schema(schema, unknown);
        });
        abbreviate_definition(element)
    }

    fn write_schema(&mut self, schema: &ValueSchema, unknown: UnknownPolicy) {
        let ValueSchema { ty, nullable, null_values, encoded, description, type_name: _, is_captured: _ } =
            schema;
        self.insert_flag("nullable", *nullable);
        self.insert_list("null_values", null_values.iter().cloned());
        self.insert_description(description);
        self.insert_optional("encoded", encoded.then_some("json"));
        self.insert_flag("coerce", ty.coerces());
        match ty {
            Type::Bool { coerce: _ } => {}
            Type::Json(constraints) => self.write_json_constraints(constraints, unknown),
            Type::Int(constraints) => self.write_int_constraints(constraints),
            Type::Float(constraints) => self.write_float_constraints(constraints),
            Type::Decimal(constraints) => self.write_decimal_constraints(constraints),
            Type::String(constraints) => self.write_string_constraints(constraints),
            Type::Binary(BinaryConstraints { lengths }) => self.write_length_bounds(*lengths),
            Type::Enum(enum_values) => self.write_enum_values("values", enum_values),
            Type::Temporal(constraints) => self.write_temporal_constraints(constraints),
            Type::Struct(structure) => self.write_struct(structure, unknown),
            Type::List(list) => {
                let ListSchema { element, lengths, table, parent_key, unique } = &**list;
                self.write_length_bounds(*lengths);
                self.insert_flag("unique", *unique);
                self.insert_optional("table", table.as_deref());
                self.insert_list("parent_key", parent_key.iter().map(String::as_str));
                self.write_element(element, unknown);
            }
            Type::Map(map) => {
                let MapSchema { keys, value, lengths } = &**map;
                self.write_length_bounds(*lengths);
                if *keys != StringConstraints::default() {
                    self.insert("keys", self.build_nested(|nested| nested.write_string_constraints(keys)));
                }
                self.write_element(value, unknown);
            }
        }
    }

    fn write_examples(&mut self, examples: &Examples) {
        let written = self.build_nested(|nested| {
            nested.insert_list("accept", examples.accept.iter().cloned());
            let reject = examples.reject.iter().map(|example| {
                self.build_nested(|nested| {
                    nested.insert("record", example.record.clone());
                    nested.insert("code", example.code.as_str());
                    nested.insert_optional("path", example.path.as_deref());
                })
            });
            nested.insert_list("reject", reject);
        });
        self.insert_optional("examples", (*examples != Examples::default()).then_some(written));
    }
}

/// Replaces `{ type: T }` with `T`.
fn abbreviate_definition(mut field: Document) -> Document {
    match &mut field {
        Document::Object(entries) if entries.len() == 1 => entries.remove(0).1,
        _ => field,
    }
}
