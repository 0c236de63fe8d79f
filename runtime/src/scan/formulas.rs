//! Decides whether a chunk's formulas are evaluated with each record, or afterwards on its columns.
//!
//! Both give the same rows and violations. The second is faster for a valid record, but has to decode a
//! rejected one twice.

use crate::model::ValueSchema;

/// Formulas are deferred unless more than one in this many records of the previous chunk was rejected.
const MIN_RECORDS_PER_REJECTION: usize = 8;

pub(super) struct DeferredFormulas {
    /// The record's schema, in which no formula is evaluated and none of their operands is captured.
    pub root: ValueSchema,
    /// Whether a formula can add violations to a record that is rejected without it. Those of the record
    /// itself can't, since they are evaluated only if all its fields are valid.
    pub has_nested_formulas: bool,
    pub is_enabled: bool,
}

impl DeferredFormulas {
    /// `None` if `root` has no formula, or if decoding a record twice would call a default function twice.
    pub fn new(root: &ValueSchema) -> Option<Self> {
        let mut deferred_root = root.clone();
        let mut formula_struct_count = 0;
        let mut has_default_function = false;
        deferred_root.visit_schemas_mut(&mut |schema| {
            if let Some(structure) = schema.ty.as_struct() {
                formula_struct_count += usize::from(structure.has_formulas);
                has_default_function |=
                    structure.fields().iter().any(|field| field.default_function.is_some());
            }
            schema.disable_formulas();
        });
        if formula_struct_count == 0 || has_default_function {
            return None;
        }
        let has_nested_formulas = formula_struct_count > usize::from(root.ty.as_struct()?.has_formulas);
        Some(Self { root: deferred_root, has_nested_formulas, is_enabled: true })
    }

    /// Enables or disables them for the next chunk, given the counts of this one.
    pub fn adapt_to_chunk(&mut self, accepted_count: usize, rejected_count: usize) {
        self.is_enabled = rejected_count * MIN_RECORDS_PER_REJECTION <= accepted_count + rejected_count;
    }
}
