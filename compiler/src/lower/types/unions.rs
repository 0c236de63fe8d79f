//! Tagged unions, and a record that is one.

use indenture_runtime::json::Document;
use indenture_runtime::model::layout::{SOURCE_FILE, SOURCE_LINE};
use indenture_runtime::model::{Field, FieldRole, StructSchema, Type, UnionFields, ValueSchema};
use indenture_runtime::violation::path::PathSegment;

use crate::Diagnostic;
use crate::lower::context::LoweringContext;
use crate::lower::definition::Definition;
use crate::lower::mapping::{Entry, Mapping};
use crate::lower::{Lowering, keywords};
use crate::node::Value;

impl<'a> Lowering<'a> {
    /// Lowers a union or the record. `subject` names it in diagnostics.
    pub(in crate::lower) fn lower_union(
        &mut self,
        mapping: &Mapping<'a>,
        subject: &str,
        context: &LoweringContext,
    ) -> Option<StructSchema> {
        let context = self.apply_unknown_policy(mapping, context);
        if let Some(entry) = mapping.get("unknown_fields") {
            let diagnostic = Diagnostic::new(entry.span, "`unknown_fields` doesn't apply to a union");
            self.report(diagnostic.hint("unknown fields belong to a variant, so put it there"));
        }
        let shared = self.lower_optional_fields(mapping, &context);
        let tag = self.lower_tag(mapping, shared.as_deref().unwrap_or_default(), &context);
        let entry =
            self.require_key(mapping, subject, "variants", "{ card: { fields: { last4: string } } }")?;
        let entry = self.require_non_empty(
            entry,
            "a union needs at least one variant",
            "every value would be rejected",
        )?;
        let mut variants = Vec::new();
        for entry in self.read_entries(entry)? {
            self.ensure_not_stopped()?;
            variants.push(self.lower_variant(entry, &context));
        }
        let mut union = StructSchema::new_union(shared?, tag?, variants, context.unknown.0);
        self.lower_flattening(&mut union, mapping);
        self.lower_formulas(&mut union, mapping, &context);
        self.check_variant_keys(&union, &context)?;
        Some(union)
    }

    fn lower_optional_fields(
        &mut self,
        mapping: &Mapping<'a>,
        context: &LoweringContext,
    ) -> Option<Vec<Field>> {
        mapping.get("fields").map_or(Some(Vec::new()), |entry| self.lower_fields(entry, context))
    }

    /// Returns the name of the tag, which an externally tagged union doesn't have, unless it is invalid.
    fn lower_tag(
        &mut self,
        mapping: &Mapping<'a>,
        shared: &[Field],
        context: &LoweringContext,
    ) -> Option<Option<&'a str>> {
        let Some(entry) = mapping.get("tag") else {
            if let Some(fields) = mapping.get("fields").filter(|_| !shared.is_empty()) {
                let diagnostic = Diagnostic::new(fields.span, "a union with shared `fields` needs `tag`");
                return self
                    .fail(diagnostic.hint("without `tag`, the variant's name is the object's only key"));
            }
            let path = PathSegment::Key(UnionFields::EXTERNAL_TAG).append_to(&context.path);
            self.source_map.fields.insert(path, mapping.span);
            return Some(None);
        };
        let name = self.read_text(entry)?;
        let path = PathSegment::Key(name).append_to(&context.path);
        if shared.iter().any(|field| field.name == name) {
            let diagnostic = Diagnostic::new(entry.value.span, format!("the tag `{name}` is also a field"))
                .related(self.source_map.get_field_span(&path), "here");
            return self.fail(diagnostic.hint("remove the field; `tag` declares it"));
        }
        self.check_column_name(name, entry.value.span, "remove the NUL character");
        self.source_map.fields.insert(path, entry.value.span);
        Some(Some(name))
    }

    fn lower_variant(&mut self, entry: Entry<'a>, parent: &LoweringContext) -> Field {
        let stack_depth = self.types.expansion_stack.len();
        let context = parent.enter(PathSegment::Key(entry.key), entry.span);
        let Definition { built_in, mapping, type_name } = self.resolve_variant(entry);
        let structure = built_in.and_then(|_| self.lower_variant_struct(&mapping, &context));
        self.types.expansion_stack.truncate(stack_depth);
        let structure = structure.unwrap_or_else(|| {
            self.create_placeholder(&context);
            StructSchema::new(Vec::new(), Default::default())
        });
        let mut schema = ValueSchema::new(Type::Struct(Box::new(structure)));
        schema.description = self.read_optional_text(&mapping, "description");
        schema.type_name = type_name;
        let table = self.lower_variant_table(&mapping, &context);
        Field {
            column: self.lower_column_name(entry, &mapping),
            rust: self.read_optional_text(&mapping, "rust"),
            ..Field::new_variant(entry.key, schema, table)
        }
    }

    /// Resolves a variant, which has the keys of a struct or refers to a named struct.
    fn resolve_variant(&mut self, entry: Entry<'a>) -> Definition<'a> {
        let create_mapping = |entries| Mapping { span: entry.span, entries };
        let mapping = match entry.value.value {
            Value::Map(_) | Value::List(_) => self.read_mapping(entry, keywords::VARIANT),
            Value::Plain(_) if entry.value.to_document() == Document::Null => {
                Some(create_mapping(Vec::new()))
            }
            Value::Plain(_) | Value::Quoted(_) | Value::Opaque => {
                Some(create_mapping(vec![Entry { key: "type", ..entry }]))
            }
        };
        let Some(mut mapping) = mapping else {
            return Definition { built_in: None, mapping: create_mapping(Vec::new()), type_name: None };
        };
        let Some(type_entry) = mapping.get("type").filter(|ty| ty.value.text() != Some("struct")) else {
            return Definition { built_in: Some("struct"), mapping, type_name: None };
        };
        let Definition { built_in, mapping: mut named, type_name } = self.resolve_definition(type_entry);
        if let Some(name) = built_in.filter(|name| *name != "struct") {
            let diagnostic = Diagnostic::new(
                type_entry.value.span,
                format!("a variant is a struct, and can't be `{name}`"),
            );
            self.report(diagnostic.hint("give the variant `fields`, one of which has this type"));
            return Definition { built_in: None, mapping, type_name };
        }
        let struct_keys = ["fields", "unknown", "unknown_fields", "checks", "computed"];
        for own in mapping.entries.extract_if(.., |own| struct_keys.contains(&own.key)) {
            let diagnostic =
                Diagnostic::new(own.span, format!("a use of a named type can't add `{}`", own.key));
            self.report(diagnostic.hint("put it in the definition, or define another type"));
        }
        self.retain_allowed_keys(&mut named, keywords::VARIANT, |key| {
            let diagnostic = Diagnostic::new(key.span, format!("`{}` doesn't apply to a variant", key.key));
            Some(diagnostic.related(entry.span, "this is the variant"))
        });
        mapping.entries.extend(named.entries);
        Definition { built_in, mapping, type_name }
    }

    fn lower_variant_struct(
        &mut self,
        mapping: &Mapping<'a>,
        context: &LoweringContext,
    ) -> Option<StructSchema> {
        self.register_field(context)?;
        let context = self.apply_unknown_policy(mapping, context);
        let fields = self.lower_optional_fields(mapping, &context)?;
        Some(self.build_struct(fields, mapping, &context))
    }

    /// Checks that no key would have two meanings in one object, as input or in `accepted.ndjson`.
    fn check_variant_keys(&mut self, structure: &StructSchema, context: &LoweringContext) -> Option<()> {
        let union = structure.as_union()?;
        let previous_failure_count = self.failure_count;
        let is_computed = |name: &str| structure.computed().any(|(_, field, _)| field.name == name);
        let is_reserved = |name: &str| context.depth == 0 && [SOURCE_FILE, SOURCE_LINE].contains(&name);
        for (variant, fields) in union.iter_variants() {
            let variant_path = PathSegment::Key(&variant.name).append_to(&context.path);
            if union.is_external() {
                if is_computed(&variant.name) || is_reserved(&variant.name) {
                    let message = format!("the variant `{}` has the name of another column", variant.name);
                    self.report(Diagnostic::new(self.source_map.get_field_span(&variant_path), message));
                }
                continue;
            }
            for field in fields.members().iter().filter(|field| !matches!(field.role, FieldRole::Extra)) {
                let name = &field.name;
                let stored_name = if is_reserved(name) { field.column_name() } else { name };
                let is_declared = |name| structure.find_field_index(name).is_some();
                let (problem, hint) = if *name == union.tag.name {
                    ("is the union's tag", "remove it; the variant's name is its value")
                } else if is_declared(name) || is_declared(stored_name) {
                    ("is also a shared field of the union", "declare it for the union or for its variants")
                } else if is_computed(stored_name) {
                    ("is also a computed column of the union", "give the computed column another name")
                } else if is_reserved(stored_name) {
                    ("is a column of every main table", "rename the field's column with `column`")
                } else {
                    continue;
                };
                let span = self.source_map.get_field_span(&PathSegment::Key(name).append_to(&variant_path));
                self.report(Diagnostic::new(span, format!("`{name}` {problem}")).hint(hint));
            }
        }
        (self.failure_count == previous_failure_count).then_some(())
    }
}
