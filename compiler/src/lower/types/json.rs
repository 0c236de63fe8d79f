//! The constraints of a `json` value, and those on a struct's unknown fields.

use indenture_runtime::constraints::Pattern;
use indenture_runtime::json::Document;
use indenture_runtime::model::{JsonConstraints, StructSchema, Type, UnknownPolicy, ValueSchema};
use indenture_runtime::validate::ValidationContext;
use indenture_runtime::violation::path::PathSegment;

use crate::Diagnostic;
use crate::lower::Lowering;
use crate::lower::context::LoweringContext;
use crate::lower::mapping::{Entry, Mapping};

impl<'a> Lowering<'a> {
    pub(super) fn lower_json(&mut self, mapping: &Mapping<'a>, context: &LoweringContext) -> JsonConstraints {
        let Some(entry) = mapping.get("definitions") else {
            return self.lower_json_constraints(mapping, context);
        };
        let enclosing_references = self.json_references.take();
        if enclosing_references.is_some() {
            let diagnostic = Diagnostic::new(entry.span, "`definitions` can't be inside other `definitions`");
            self.report(diagnostic.hint("move these to the outermost `json` value"));
        }
        let definitions = Some(self.lower_definitions(entry, context));
        let constraints = JsonConstraints { definitions, ..self.lower_json_constraints(mapping, context) };
        self.json_references = enclosing_references;
        constraints
    }

    fn lower_json_constraints(
        &mut self,
        mapping: &Mapping<'a>,
        context: &LoweringContext,
    ) -> JsonConstraints {
        self.check_child_keys(mapping);
        JsonConstraints {
            reference: mapping.get("reference").and_then(|entry| self.lower_reference(entry)),
            definitions: None,
            constants: self.lower_constants(mapping),
            all_of: self.lower_alternatives(mapping, "all_of", context),
            any_of: self.lower_alternatives(mapping, "any_of", context),
            one_of: self.lower_alternatives(mapping, "one_of", context),
            none_of: self.lower_alternatives(mapping, "none_of", context),
            prefix_items: self
                .read_non_empty_items(mapping, "prefix_items")
                .into_iter()
                .map(|item| self.lower_inner_schema(item, context))
                .collect(),
            key_patterns: self.lower_key_patterns(mapping, context).unwrap_or_default(),
            rest: mapping.get("rest").map(|entry| self.lower_inner_schema(entry, context)),
        }
    }

    /// Applies `unknown_fields` to `structure`, whose own context is `context`.
    pub(super) fn lower_unknown_fields(
        &mut self,
        structure: &mut StructSchema,
        entry: Entry<'a>,
        context: &LoweringContext,
    ) {
        if structure.unknown() != UnknownPolicy::Keep {
            let diagnostic = Diagnostic::new(entry.span, "`unknown_fields` applies to fields that are kept");
            return self.report(diagnostic.hint("add `unknown: keep`"));
        }
        let schema =
            self.lower_inner_schema(entry, &context.enter(PathSegment::Key(StructSchema::EXTRA), entry.span));
        if schema.ty.is_scalar() || matches!(schema.ty, Type::List(_)) || schema.encoded {
            let diagnostic = Diagnostic::new(entry.span, "`unknown_fields` must describe an object");
            return self.report(diagnostic.hint("write a map, as in `{ type: map, of: string }`"));
        }
        let accepts_empty_object = ValidationContext::default()
            .validate_value("{}", |decoder| decoder.validate_value(&schema))
            .is_ok();
        structure.set_unknown_fields(schema, accepts_empty_object);
    }

    fn check_child_keys(&mut self, mapping: &Mapping<'a>) {
        match (mapping.get("prefix_items"), mapping.get("key_patterns"), mapping.get("rest")) {
            (Some(items), Some(patterns), _) => {
                let diagnostic =
                    Diagnostic::new(patterns.span, "`key_patterns` can't go with `prefix_items`");
                self.report(diagnostic.related(items.span, "this requires an array").hint("use `any_of`"));
            }
            (None, None, Some(rest)) => {
                let diagnostic = Diagnostic::new(rest.span, "`rest` needs `prefix_items` or `key_patterns`");
                self.report(diagnostic.hint("a list or a map has one definition for all its elements"));
            }
            _ => {}
        }
    }

    fn read_non_empty_items(&mut self, mapping: &Mapping<'a>, key: &str) -> Vec<Entry<'a>> {
        mapping
            .get(key)
            .and_then(|entry| self.require_non_empty(entry, &format!("`{key}` is empty"), "remove it"))
            .and_then(|entry| self.read_items(entry))
            .unwrap_or_default()
    }

    fn lower_constants(&mut self, mapping: &Mapping<'a>) -> Vec<Document> {
        let mut constants = Vec::new();
        for item in self.read_non_empty_items(mapping, "constants") {
            match item.value.to_document() {
                Document::Null => self.report(
                    Diagnostic::new(item.span, "`constants` can't list null").hint("add `nullable: true`"),
                ),
                constant => constants.push(constant),
            }
        }
        constants
    }

    fn lower_alternatives(
        &mut self,
        mapping: &Mapping<'a>,
        key: &str,
        context: &LoweringContext,
    ) -> Vec<ValueSchema> {
        let mut alternatives = Vec::new();
        for item in self.read_non_empty_items(mapping, key) {
            let schema = self.lower_inner_schema(item, context);
            if schema.nullable && !self.read_flag(mapping, "nullable") {
                let diagnostic = Diagnostic::new(item.span, format!("null never reaches `{key}`"));
                self.report(diagnostic.hint("put `nullable: true` beside `type: json`"));
            }
            alternatives.push(schema);
        }
        alternatives
    }

    fn lower_key_patterns(
        &mut self,
        mapping: &Mapping<'a>,
        context: &LoweringContext,
    ) -> Option<Vec<(Pattern, ValueSchema)>> {
        let entry =
            self.require_non_empty(mapping.get("key_patterns")?, "`key_patterns` is empty", "remove it")?;
        let mut key_patterns = Vec::new();
        for entry in self.read_entries(entry)? {
            let pattern = self.compile_pattern(entry.key, entry.span);
            let schema = self.lower_inner_schema(entry, context);
            key_patterns.extend(pattern.map(|pattern| (pattern, schema)));
        }
        Some(key_patterns)
    }

    /// Lowers a definition that only validates JSON text, and so has no columns or tables.
    pub(super) fn lower_inner_schema(&mut self, entry: Entry<'a>, context: &LoweringContext) -> ValueSchema {
        let enclosing_collection = Some((context.span, "json"));
        self.lower_element(entry, &LoweringContext { enclosing_collection, ..context.clone() })
    }
}
