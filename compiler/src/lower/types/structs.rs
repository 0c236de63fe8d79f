//! Structs, and the record itself.

use indenture_runtime::model::{Field, StructSchema, UnknownPolicy};
use indenture_runtime::violation::path::PathSegment;

use crate::Diagnostic;
use crate::lower::Lowering;
use crate::lower::context::LoweringContext;
use crate::lower::mapping::{Entry, Mapping};

impl<'a> Lowering<'a> {
    /// Lowers a struct or the record. `subject` names it in diagnostics.
    pub(in crate::lower) fn lower_struct(
        &mut self,
        mapping: &Mapping<'a>,
        subject: &str,
        context: &LoweringContext,
    ) -> Option<StructSchema> {
        let context = self.apply_unknown_policy(mapping, context);
        let entry = self.require_key(mapping, subject, "fields", "{ id: string }")?;
        // The record has its source columns, and `unknown: keep` adds `_extra`.
        if context.depth > 0 && context.unknown.0 != UnknownPolicy::Keep {
            let hint = "Parquet can't store a struct without fields; `json` or `map` takes any object";
            self.require_non_empty(entry, &format!("{subject} needs at least one field"), hint)?;
        }
        let fields = self.lower_fields(entry, &context)?;
        Some(self.build_struct(fields, mapping, &context))
    }

    /// Returns `context` with the `unknown` policy of `mapping`, if it has one.
    pub(super) fn apply_unknown_policy(
        &mut self,
        mapping: &Mapping<'a>,
        context: &LoweringContext,
    ) -> LoweringContext {
        let declared_policy = mapping
            .get("unknown")
            .and_then(|entry| Some((self.parse_variant::<UnknownPolicy>(entry)?, entry.value.span)));
        LoweringContext { unknown: declared_policy.unwrap_or(context.unknown), ..context.clone() }
    }

    pub(super) fn lower_fields(&mut self, entry: Entry<'a>, context: &LoweringContext) -> Option<Vec<Field>> {
        let mut fields = Vec::new();
        for entry in self.read_entries(entry)? {
            self.ensure_not_stopped()?;
            fields.push(self.lower_field(entry, context));
        }
        Some(fields)
    }

    /// Builds the struct of `fields`, with the other keys of `mapping`.
    pub(super) fn build_struct(
        &mut self,
        fields: Vec<Field>,
        mapping: &Mapping<'a>,
        context: &LoweringContext,
    ) -> StructSchema {
        let (unknown, unknown_span) = context.unknown;
        if unknown == UnknownPolicy::Keep {
            self.source_map
                .extras
                .insert(PathSegment::Key(StructSchema::EXTRA).append_to(&context.path), unknown_span);
        }
        let mut structure = StructSchema::new(fields, unknown);
        self.lower_flattening(&mut structure, mapping);
        if let Some(entry) = mapping.get("unknown_fields") {
            self.lower_unknown_fields(&mut structure, entry, context);
        }
        self.lower_formulas(&mut structure, mapping, context);
        structure
    }

    /// Applies `flatten` and `prefix` to `structure`.
    pub(super) fn lower_flattening(&mut self, structure: &mut StructSchema, mapping: &Mapping<'a>) {
        let previous_failure_count = self.failure_count;
        let flatten = self.read_flag(mapping, "flatten");
        let has_prefix = self.read_prefix(mapping, flatten || self.failure_count != previous_failure_count);
        self.tables.is_unresolved |= self.failure_count != previous_failure_count;
        structure.flatten = flatten;
        structure.has_prefix = has_prefix;
    }

    /// Reads `prefix`, which is valid only on a struct that `may_be_flattened`.
    fn read_prefix(&mut self, mapping: &Mapping<'a>, may_be_flattened: bool) -> bool {
        let Some(entry) = mapping.get("prefix") else { return true };
        if !may_be_flattened {
            let diagnostic = Diagnostic::new(entry.span, "`prefix` needs `flatten: true`");
            self.report(
                diagnostic.hint("it sets whether the columns of a flattened struct start with its name"),
            );
            return true;
        }
        self.read_flag(mapping, "prefix")
    }
}
