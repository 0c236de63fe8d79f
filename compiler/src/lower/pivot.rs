//! Pivot contracts.

use std::collections::HashMap;

use indenture_runtime::Contract;
use indenture_runtime::model::{
    ContractHeader, Field, PivotOptions, StructSchema, Type, UnknownPolicy, ValueSchema,
};
use indenture_runtime::violation::path::PathSegment;

use super::context::LoweringContext;
use super::mapping::{Entry, Mapping};
use super::{Lowering, keywords};
use crate::Diagnostic;
use crate::limits::MAX_FIELDS;
use crate::node::Span;

const SUBJECT: &str = "a pivot";

impl<'a> Lowering<'a> {
    pub(super) fn lower_pivot(
        &mut self,
        header: ContractHeader,
        top_level: &Mapping<'a>,
        entry: Entry<'a>,
    ) -> Option<Contract> {
        let unknown = self.lower_pivot_top_level(top_level, entry);
        let mapping = self.read_mapping(entry, keywords::PIVOT)?;
        let index = self.lower_pivot_fields(&mapping, "index", "{ id: string }");
        let names = self.lower_metrics(&mapping);
        let values = self.lower_pivot_fields(&mapping, "values", "{ value: float64 }");
        let [sparse, keep_order, roster, allow_empty] =
            ["sparse", "keep_order", "roster", "allow_empty"].map(|key| self.read_flag(&mapping, key));
        let index = index?;
        let names = names?;
        let values = values?;
        let pivot = PivotOptions { index_field_count: index.len(), sparse, keep_order, roster, allow_empty };
        if matches!(&names.0.schema.ty, Type::Enum(metrics) if metrics.len() * values.len() > MAX_FIELDS) {
            return self.stop_at_limit(
                entry.span,
                format!("the wide table would have more than {MAX_FIELDS} columns"),
            );
        }
        let (fields, spans): (Vec<_>, Vec<_>) = [index, vec![names], values].concat().into_iter().unzip();
        let contract = Contract::new_pivot(header, StructSchema::new(fields, unknown), pivot);
        self.check_pivot_columns(&contract, &spans);
        Some(contract)
    }

    /// Reports the top-level keys that apply only to records, and returns the policy for unknown columns.
    fn lower_pivot_top_level(&mut self, top_level: &Mapping<'a>, pivot: Entry<'a>) -> UnknownPolicy {
        for entry in ["fields", "tag", "variants", "key", "checks", "computed", "unknown_fields"]
            .into_iter()
            .filter_map(|key| top_level.get(key))
        {
            let diagnostic = Diagnostic::new(entry.span, format!("`{}` can't go with `pivot`", entry.key));
            self.report(
                diagnostic
                    .related(pivot.span, "this makes it a pivot contract")
                    .hint("a contract describes records or a pivot, not both"),
            );
        }
        let Some(entry) = top_level.get("unknown") else { return UnknownPolicy::Reject };
        match self.parse_variant::<UnknownPolicy>(entry) {
            Some(UnknownPolicy::Keep) => {
                let diagnostic = Diagnostic::new(entry.value.span, "a pivot can't keep unknown columns");
                self.fail(diagnostic.hint("list them under `index` or `values`, or use `unknown: drop`"))
            }
            policy => policy,
        }
        .unwrap_or_default()
    }

    fn lower_pivot_fields(
        &mut self,
        mapping: &Mapping<'a>,
        key: &str,
        example: &str,
    ) -> Option<Vec<(Field, Span)>> {
        let entry = self.require_key(mapping, SUBJECT, key, example)?;
        let entry = self.require_non_empty(
            entry,
            &format!("`{key}` needs at least one column"),
            &format!("write it like `{example}`"),
        )?;
        let entries = self.read_entries(entry)?;
        let mut fields = Vec::new();
        for entry in entries {
            let previous_failure_count = self.failure_count;
            let field = self.lower_field(entry, &LoweringContext::default());
            if let Some((reason, hint)) = find_pivot_restriction(&field, key == "index")
                .filter(|_| self.failure_count == previous_failure_count)
            {
                self.report(
                    Diagnostic::new(entry.span, format!("a column under `{key}` can't {reason}")).hint(hint),
                );
            }
            fields.push((field, entry.span));
        }
        Some(fields)
    }

    /// The long table's column of names, as an enum of the metrics.
    fn lower_metrics(&mut self, mapping: &Mapping<'a>) -> Option<(Field, Span)> {
        let (name, span) = mapping
            .get("names")
            .and_then(|entry| Some((self.read_text(entry)?, entry.value.span)))
            .unwrap_or((PivotOptions::DEFAULT_NAMES_COLUMN, mapping.span));
        self.check_column_name(name, span, "remove the NUL character");
        let entry = self.require_key(mapping, SUBJECT, "metrics", "[height, weight]")?;
        let entry = self.require_non_empty(
            entry,
            "a pivot needs at least one metric",
            "list the names that become columns",
        )?;
        let metrics =
            self.lower_enum_values(entry, &LoweringContext::default().enter(PathSegment::Key(name), span))?;
        Some((Field::new(name, ValueSchema::new(Type::Enum(metrics))), span))
    }

    /// `spans` are those of the long table's columns.
    fn check_pivot_columns(&mut self, contract: &Contract, spans: &[Span]) {
        let Some(pivot) = contract.pivot() else { return };
        let index = &spans[..pivot.index.len()];
        let metrics = self
            .source_map
            .enum_values
            .get(&PathSegment::Key(&pivot.names.name).append_to(""))
            .cloned()
            .unwrap_or_default();
        for (metric, span) in pivot.metrics.iter().zip(&metrics) {
            self.check_column_name(&metric.value, *span, "remove the NUL character");
        }
        let cells = metrics.iter().flat_map(|span| std::iter::repeat_n(*span, pivot.values.len()));
        let tables = [
            (
                "long table",
                pivot.build_long_fields(),
                spans.to_vec(),
                "; `names` renames the column of metric names",
            ),
            ("wide table", pivot.build_wide_fields(), index.iter().copied().chain(cells).collect(), ""),
            ("presence matrix", pivot.build_presence_fields(), [index, &metrics, &metrics].concat(), ""),
        ];
        let mut reported_spans = Vec::new();
        for (table, fields, spans, hint_suffix) in tables {
            let mut first_by_name = HashMap::new();
            for (field, span) in fields.into_iter().zip(spans) {
                if let Some(first) =
                    first_by_name.insert(field.name.clone(), span).filter(|_| !reported_spans.contains(&span))
                {
                    reported_spans.push(span);
                    let diagnostic = Diagnostic::new(
                        span,
                        format!("two columns of the {table} would be named `{}`", field.name),
                    );
                    self.report(
                        diagnostic
                            .related(first, "the other")
                            .hint(format!("rename one of them{hint_suffix}")),
                    );
                }
            }
        }
    }
}

/// Returns the property of `field` that a lossless pivot can't support, and a hint.
fn find_pivot_restriction(field: &Field, is_index: bool) -> Option<(String, &'static str)> {
    const LOSSLESS_HINT: &str = "a pivot never changes values; admit the table with a record contract first";
    let ty = &field.schema.ty;
    if !ty.is_scalar() {
        return Some((format!("be of type `{}`", ty.name()), "a cell holds scalar values"));
    }
    let (reason, hint) = if is_index && matches!(ty, Type::Float(_)) {
        ("be a float", "floats are rounded; use an integer, a decimal or a string")
    } else if is_index && field.can_be_null() {
        ("be null", "every index column needs a value")
    } else if field.optional {
        ("be `optional`", "a cell that is not given is simply absent; `nullable` allows an unknown value")
    } else if field.default.is_some() {
        ("have a `default`", LOSSLESS_HINT)
    } else if matches!(ty, Type::String(constraints) if !constraints.normalize.is_empty()) {
        ("have `normalize`", LOSSLESS_HINT)
    } else if field.schema.encoded {
        ("be `encoded`", LOSSLESS_HINT)
    } else if field.column.is_some() {
        ("have `column`", "its name is its column's name in both forms")
    } else {
        return None;
    };
    Some((reason.to_owned(), hint))
}
