//! The constraints of a `json` value, and those on a struct's unknown fields.

use indenture_runtime::constraints::Pattern;
use indenture_runtime::json::Document;
use indenture_runtime::model::{JsonConstraints, JsonDefinitions, StructSchema, Type, ValueSchema};

use super::{Keywords, SchemaBuilder};
use crate::ecma;

impl SchemaBuilder {
    pub(super) fn convert_json(&mut self, constraints: &JsonConstraints, path: &str) -> Keywords {
        let JsonConstraints {
            constants,
            all_of,
            any_of,
            one_of,
            none_of,
            prefix_items,
            key_patterns,
            rest,
            reference,
            definitions,
        } = constraints;
        let mut keywords = Vec::new();
        if let Some(definitions) = definitions {
            self.add_definitions(definitions, path);
        }
        if let Some(reference) = reference {
            keywords.push((
                "$ref",
                Document::String(format!("#/$defs/d{}", self.first_definition + reference.index)),
            ));
            if self.are_definitions_lossy {
                self.add_loss(path, "definitions");
            }
        }
        let mut conjuncts = self.convert_schemas(all_of, path);
        if !constants.is_empty() {
            keywords.push(("enum", Document::Array(constants.clone())));
        }
        if !prefix_items.is_empty() {
            let mut array = vec![("type", "array".into())];
            array.push(("prefixItems", Document::Array(self.convert_schemas(prefix_items, path))));
            array.extend(rest.as_ref().map(|rest| ("items", self.convert_schema(rest, path))));
            conjuncts.push(Document::from_entries(array));
        }
        if !key_patterns.is_empty() {
            let mut object = vec![("type", "object".into())];
            object.extend(self.convert_key_patterns(key_patterns, rest.as_ref(), path));
            conjuncts.push(Document::from_entries(object));
        }
        if !any_of.is_empty() {
            keywords.push(("anyOf", Document::Array(self.convert_schemas(any_of, path))));
        }
        // An alternative with a loss accepts more, so that `oneOf` and `not` would reject valid values.
        if !one_of.is_empty() {
            let loss_count = self.losses.len();
            let alternatives = Document::Array(self.convert_schemas(one_of, path));
            let keyword = if self.losses.len() == loss_count { "oneOf" } else { "anyOf" };
            conjuncts.push(Document::from_entries([(keyword, alternatives)]));
            if keyword != "oneOf" {
                self.add_loss(path, "that only one alternative of `one_of` matches");
            }
        }
        for schema in none_of {
            let loss_count = self.losses.len();
            let negated = self.convert_schema(schema, path);
            if self.losses.len() == loss_count {
                conjuncts.push(Document::from_entries([("not", negated)]));
            } else {
                self.losses.truncate(loss_count);
                self.add_loss(path, "none_of");
            }
        }
        if !conjuncts.is_empty() {
            keywords.push(("allOf", Document::Array(conjuncts)));
        }
        keywords
    }

    /// Appends `definitions` to `$defs`. If any has a loss, they are converted again with each reference as a
    /// loss, so that no negation relies on one.
    fn add_definitions(&mut self, definitions: &JsonDefinitions, path: &str) {
        let loss_count = self.losses.len();
        self.first_definition = self.definitions.len();
        for are_lossy in [false, true] {
            self.are_definitions_lossy = are_lossy;
            self.definitions.truncate(self.first_definition);
            self.losses.truncate(loss_count);
            for (_, schema) in definitions {
                let converted = self.convert_schema(schema, path);
                self.definitions.push((format!("d{}", self.definitions.len()), converted));
            }
            if self.losses.len() == loss_count {
                return;
            }
        }
    }

    /// JSON Schema applies its other keywords to the declared fields too, so only a plain map converts exactly.
    pub(super) fn convert_unknown_fields(&mut self, structure: &StructSchema, path: &str) -> Keywords {
        let Some(schema) = structure.unknown_fields() else { return Vec::new() };
        if structure.fields().is_empty() {
            return vec![("allOf", Document::Array(vec![self.convert_schema(schema, path)]))];
        }
        let Type::Map(map) = &schema.ty else {
            self.add_loss(path, "unknown_fields");
            return Vec::new();
        };
        if !map.keys.is_unconstrained() || map.lengths != Default::default() {
            self.add_loss(path, "the keys and the number of `unknown_fields`");
        }
        vec![("additionalProperties", self.convert_schema(&map.value, path))]
    }

    fn convert_key_patterns(
        &mut self,
        key_patterns: &[(Pattern, ValueSchema)],
        rest: Option<&ValueSchema>,
        path: &str,
    ) -> Keywords {
        let mut properties = Vec::new();
        for (pattern, schema) in key_patterns {
            let converted = ecma::convert_to_ecma(pattern.as_str());
            let Some(pattern) =
                converted.filter(|pattern| properties.iter().all(|(other, _)| other != pattern))
            else {
                self.add_loss(path, "key_patterns");
                return Vec::new();
            };
            properties.push((pattern, self.convert_schema(schema, path)));
        }
        let mut keywords = vec![("patternProperties", Document::Object(properties))];
        keywords.extend(rest.map(|rest| ("additionalProperties", self.convert_schema(rest, path))));
        keywords
    }

    fn convert_schemas(&mut self, schemas: &[ValueSchema], path: &str) -> Vec<Document> {
        schemas.iter().map(|schema| self.convert_schema(schema, path)).collect()
    }

    fn convert_schema(&mut self, schema: &ValueSchema, path: &str) -> Document {
        Document::from_entries(self.convert_value(schema, path))
    }
}
