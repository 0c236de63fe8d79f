//! Fields and collection elements: presence, nullability and column names.

use indenture_runtime::constraints::Token;
use indenture_runtime::json::Document;
use indenture_runtime::model::{Field, Type, UnknownPolicy, ValueSchema};
use indenture_runtime::violation::path::PathSegment;

use super::Lowering;
use super::context::LoweringContext;
use super::definition::Definition;
use super::keywords::FIELD_ONLY_KEYS;
use super::mapping::{Entry, Mapping};
use crate::Diagnostic;
use crate::limits::{MAX_FIELDS, MAX_TYPE_DEPTH};

impl<'a> Lowering<'a> {
    pub(super) fn lower_field(&mut self, entry: Entry<'a>, parent: &LoweringContext) -> Field {
        let previous_failure_count = self.failure_count;
        let stack_depth = self.types.expansion_stack.len();
        let mut context = parent.enter(PathSegment::Key(entry.key), entry.span);
        let definition = self.resolve_definition(entry);
        let mapping = &definition.mapping;
        let column = self.lower_column_name(entry, mapping);
        context.name_bytes += column.as_ref().map_or(0, String::len);
        let schema = self.lower_schema(&definition, &context, previous_failure_count);
        self.types.expansion_stack.truncate(stack_depth);

        let default = mapping.get("default").filter(|_| self.failure_count == previous_failure_count);
        let default = default.and_then(|entry| self.lower_default(entry, &schema));
        let field = Field {
            optional: self.read_flag(mapping, "optional") && default.is_none(),
            track_presence: self.read_flag(mapping, "track_presence"),
            rust: self.read_optional_text(mapping, "rust"),
            default,
            column,
            ..Field::new(entry.key, schema)
        };
        self.check_presence(&field, mapping);
        field
    }

    /// The `of` of a list or map.
    pub(super) fn lower_element(&mut self, entry: Entry<'a>, parent: &LoweringContext) -> ValueSchema {
        let previous_failure_count = self.failure_count;
        let stack_depth = self.types.expansion_stack.len();
        let mut definition = self.resolve_definition(entry);
        for disallowed in
            definition.mapping.entries.extract_if(.., |entry| FIELD_ONLY_KEYS.contains(&entry.key))
        {
            let diagnostic =
                Diagnostic::new(disallowed.span, format!("`{}` doesn't apply to an element", disallowed.key));
            let hint = match disallowed.key {
                "optional" | "default" | "track_presence" => {
                    "an element is never absent, though it can be `nullable`"
                }
                _ => "an element has no column of its own; `table` on the list gives its fields columns",
            };
            self.report(diagnostic.related(entry.span, "this is the element").hint(hint));
        }
        definition.type_name = self.read_optional_text(&definition.mapping, "rust").or(definition.type_name);
        let schema = self.lower_schema(
            &definition,
            &parent.enter(PathSegment::AnyIndex, entry.span),
            previous_failure_count,
        );
        self.types.expansion_stack.truncate(stack_depth);
        schema
    }

    /// `previous_failure_count` is the failure count from before `definition` was resolved.
    fn lower_schema(
        &mut self,
        definition: &Definition<'a>,
        context: &LoweringContext,
        previous_failure_count: usize,
    ) -> ValueSchema {
        let mapping = &definition.mapping;
        let nullable = self.read_flag(mapping, "nullable");
        if let Some(entry) =
            mapping.get("null_values").filter(|_| !nullable && self.failure_count == previous_failure_count)
        {
            self.report(
                Diagnostic::new(entry.span, "`null_values` needs a value that can be null")
                    .hint("add `nullable: true`"),
            );
        }
        let ty = self.register_field(context).and_then(|()| self.lower_type(definition, context));
        let mut schema = ValueSchema::new(ty.unwrap_or_else(|| self.create_placeholder(context)));
        schema.nullable = nullable;
        schema.encoded =
            mapping.get("encoded").and_then(|entry| self.read_keyword(entry, &[("json", ())])).is_some();
        schema.null_values =
            mapping.get("null_values").and_then(|entry| self.lower_null_values(entry)).unwrap_or_default();
        self.check_empty_object_null(&schema, mapping.get("null_values"));
        schema.description = self.read_optional_text(mapping, "description");
        schema.type_name.clone_from(&definition.type_name);
        schema
    }

    pub(super) fn register_field(&mut self, context: &LoweringContext) -> Option<()> {
        self.field_count += 1;
        if context.depth > MAX_TYPE_DEPTH {
            return self.stop_at_limit(
                context.span,
                format!("types are nested deeper than {MAX_TYPE_DEPTH} levels"),
            );
        }
        if self.field_count > MAX_FIELDS {
            return self.stop_at_limit(
                context.span,
                format!("with named types expanded, the contract has more than {MAX_FIELDS} fields"),
            );
        }
        self.charge_expansion(context.name_bytes, context.span)?;
        self.source_map.fields.insert(context.path.clone(), context.span);
        Some(())
    }

    pub(super) fn create_placeholder(&mut self, context: &LoweringContext) -> Type {
        self.failure_count += 1;
        self.source_map.placeholders.insert(context.path.clone());
        Type::Json(Box::default())
    }

    pub(super) fn lower_column_name(&mut self, field: Entry<'a>, mapping: &Mapping<'a>) -> Option<String> {
        let Some(entry) = mapping.get("column") else {
            self.check_column_name(field.key, field.span, "name the column with `column`");
            return None;
        };
        let name = self.read_text(entry);
        self.tables.is_unresolved |= name.is_none();
        self.check_column_name(name?, entry.value.span, "remove the NUL character");
        name.map(str::to_owned)
    }

    fn lower_null_values(&mut self, entry: Entry<'a>) -> Option<Vec<Document>> {
        let items = self.read_items(entry)?.into_iter();
        let values = items.filter_map(|item| match item.value.to_document() {
            Document::Null => self.fail(
                Diagnostic::new(item.span, "YAML reads this as null itself")
                    .hint("put quotes around it if you mean the text"),
            ),
            _ if item.value.depth() > 0 => self.report_mismatch(item, "a scalar, `[]` or `{}`"),
            value => Some(value),
        });
        Some(values.collect())
    }

    /// Rejects `{}` in `null_values` if dropping unknown fields can leave the struct empty. Such a struct
    /// would be stored as a value and restored as `{}`, which would then mean null.
    fn check_empty_object_null(&mut self, schema: &ValueSchema, null_values: Option<Entry<'a>>) {
        let (Some(entry), Some(structure)) = (null_values, schema.ty.as_struct()) else { return };
        let can_be_omitted =
            |field: &Field| field.optional && (!field.schema.nullable || field.track_presence);
        if structure.unknown() == UnknownPolicy::Drop
            && !structure.is_union()
            && structure.fields().iter().all(can_be_omitted)
            && schema.means_null(Token::Object("{}"))
        {
            let diagnostic = Diagnostic::new(
                entry.span,
                "`{}` can't mean null where dropping unknown fields can leave a struct empty",
            );
            self.report(
                diagnostic.hint("give it `unknown: keep` or `reject`, or make one of its fields nullable"),
            );
        }
    }

    fn check_presence(&mut self, field: &Field, mapping: &Mapping<'a>) {
        let Some(entry) = mapping.get("track_presence").filter(|_| field.track_presence) else { return };
        // An invalid flag has already been reported, and may have been intended as true.
        let is_unset =
            |key| mapping.get(key).is_none_or(|flag| flag.value.to_document() == Document::Bool(false));
        if let Some(default) = mapping.get("default") {
            let diagnostic = Diagnostic::new(entry.span, "`track_presence` can't go with `default`");
            self.report(diagnostic.related(default.span, "this replaces an absent field").hint("keep one"));
        } else if is_unset("optional") || is_unset("nullable") {
            let diagnostic = Diagnostic::new(
                entry.span,
                "`track_presence` needs a field that can be both absent and null",
            );
            self.report(diagnostic.hint("give it `optional: true` and `nullable: true`"));
        }
    }
}
