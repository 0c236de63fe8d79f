//! Checks and computed columns: a subset of Rust's syntax, type-checked against a struct's fields.

mod operators;
mod paths;
mod syntax;
mod term;
mod typing;

use indenture_runtime::model::{Check, Formula, StructSchema};
use indenture_runtime::violation::path::PathSegment;

use super::Lowering;
use super::context::LoweringContext;
use super::mapping::{Entry, Mapping};
use crate::Diagnostic;
use term::{ExprType, Term, TypeError};
use typing::Scope;

/// An estimate of the memory that a lowered expression takes.
const EXPRESSION_BYTES_PER_SOURCE_BYTE: usize = 64;

impl<'a> Lowering<'a> {
    /// Adds a struct's computed columns, and then its checks.
    pub(super) fn lower_formulas(
        &mut self,
        structure: &mut StructSchema,
        mapping: &Mapping<'a>,
        context: &LoweringContext,
    ) {
        let [computed, checks] = ["computed", "checks"]
            .map(|key| mapping.get(key).and_then(|entry| self.read_entries(entry)).unwrap_or_default());
        let mut unresolved_columns = Vec::new();
        for entry in computed {
            let path = PathSegment::Key(entry.key).append_to(&context.path);
            if structure.find_field_index(entry.key).is_some() {
                let diagnostic = Diagnostic::new(entry.span, format!("`{}` is already a field", entry.key));
                self.report(
                    diagnostic
                        .related(self.source_map.get_field_span(&path), "here")
                        .hint("give the computed column another name"),
                );
                continue;
            }
            self.check_column_name(entry.key, entry.span, "remove the NUL character");
            self.source_map.fields.insert(path, entry.span);
            match self.lower_formula(entry, structure, context, &unresolved_columns, Term::into_column) {
                Some((schema, formula)) => structure.add_computed(entry.key, schema, formula),
                None => unresolved_columns.push(entry.key),
            }
        }
        for entry in checks {
            let condition = |term: Term| Ok(((), term.require_kind(&ExprType::Bool, "a check")?.expr));
            if let Some(((), formula)) =
                self.lower_formula(entry, structure, context, &unresolved_columns, condition)
            {
                structure.add_check(Check { name: entry.key.to_owned(), formula });
            }
        }
    }

    /// Parses and type-checks the expression in `entry`, then applies `finish` to it.
    /// `unresolved_columns` names the earlier computed columns whose types are unknown.
    fn lower_formula<T>(
        &mut self,
        entry: Entry<'a>,
        structure: &StructSchema,
        context: &LoweringContext,
        unresolved_columns: &[&str],
        finish: impl FnOnce(Term) -> term::TypeResult<(T, indenture_runtime::model::Expr)>,
    ) -> Option<(T, Formula)> {
        let text = self.read_text(entry)?;
        self.charge_expansion(EXPRESSION_BYTES_PER_SOURCE_BYTE * text.len(), entry.span)?;
        let scope = Scope {
            structure,
            path: &context.path,
            placeholders: &self.source_map.placeholders,
            unresolved_columns,
        };
        let typed = syntax::parse_expression(text).and_then(|syntax| {
            Ok((finish(scope.check_expression(&syntax)?)?, syntax::format_expression(&syntax)))
        });
        match typed {
            Ok(((result, expr), source)) => Some((result, Formula { source, expr })),
            Err(TypeError::Unresolved) => {
                self.failure_count += 1;
                None
            }
            Err(TypeError::Invalid { message, hint }) => {
                self.fail(Diagnostic { hint, ..Diagnostic::new(entry.value.span, message) })
            }
        }
    }
}
