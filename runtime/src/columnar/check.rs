//! Checks the constraints that a typed column's type doesn't guarantee.

use super::{Column, ColumnData};
use crate::Violation;
use crate::constraints::CheckResult;
use crate::model::{Type, ValueSchema};

impl Column {
    /// Calls `report` with each row whose value violates a constraint of the scalar `schema`. Nulls are
    /// skipped. Values are checked one by one only if the constraint's block test fails.
    pub fn check(&self, schema: &ValueSchema, mut report: impl FnMut(u32, Violation)) {
        let report = &mut |value_index: usize, violation| {
            let row = self.valid_indices.as_ref().map_or(value_index as u32, |rows| rows[value_index]);
            report(row, violation);
        };
        match (&schema.ty, &self.data) {
            (Type::Int(constraints), ColumnData::Int64(values)) => {
                let is_signed = constraints.width.signed;
                if !(constraints.is_unconstrained() || is_signed && constraints.accepts_all(values)) {
                    let widen =
                        |bits: i64| if is_signed { i128::from(bits) } else { bits.cast_unsigned().into() };
                    report_violations(values.iter().map(|&bits| constraints.check(widen(bits))), report);
                }
            }
            (Type::Decimal(constraints), ColumnData::Int64(values)) => {
                if !constraints.accepts_all(values) {
                    report_violations(values.iter().map(|&units| constraints.check(units.into())), report);
                }
            }
            (Type::Decimal(constraints), ColumnData::Int128(values)) => {
                if !constraints.accepts_all(values) {
                    report_violations(values.iter().map(|&units| constraints.check(units)), report);
                }
            }
            (Type::Temporal(constraints), ColumnData::Int64(values)) => {
                if !constraints.accepts_all(values) {
                    report_violations(
                        values.iter().map(|&units| constraints.check_typed(units.into())),
                        report,
                    );
                }
            }
            (Type::Float(constraints), ColumnData::Float(values)) => {
                if !constraints.accepts_all(values) {
                    report_violations(values.iter().map(|&value| constraints.check(value)), report);
                }
            }
            (Type::String(constraints), ColumnData::Dictionary { codes, values }) => {
                if !constraints.accepts_all(values.iter()) {
                    report_violations(
                        codes.iter().map(|&code| constraints.check(values.get(code as usize))),
                        report,
                    );
                }
            }
            (Type::String(constraints), ColumnData::String(strings)) => {
                if !constraints.is_unconstrained() {
                    report_violations(strings.iter().map(|text| constraints.check(text)), report);
                }
            }
            (Type::Binary(constraints), ColumnData::Binary(values)) => {
                report_violations(values.as_slices().iter().map(|bytes| constraints.check(bytes)), report);
            }
            // These columns can hold only valid values.
            (Type::Bool { .. } | Type::Enum(_), _) => {}
            (
                Type::Int(_)
                | Type::Decimal(_)
                | Type::Temporal(_)
                | Type::Float(_)
                | Type::String(_)
                | Type::Binary(_),
                _,
            ) => {
                unreachable!("a column has the representation of its field's type")
            }
            (Type::Struct(_) | Type::List(_) | Type::Map(_) | Type::Json(_), _) => {
                unreachable!("only scalars are checked")
            }
        }
    }
}

#[inline(always)]
fn report_violations<T>(
    results: impl Iterator<Item = CheckResult<T>>,
    report: &mut dyn FnMut(usize, Violation),
) {
    for (value_index, result) in results.enumerate() {
        if let Err(violation) = result {
            report(value_index, violation);
        }
    }
}
