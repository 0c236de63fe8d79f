//! Bounds and lengths.

use indenture_runtime::constraints::{Bounds, LengthBounds};

use crate::Diagnostic;
use crate::lower::Lowering;
use crate::lower::mapping::{Entry, Mapping};

/// The entries for the lower and the upper bound of a range.
#[derive(Clone, Copy)]
pub(super) struct BoundEntries<'a> {
    pub min: Option<Entry<'a>>,
    pub max: Option<Entry<'a>>,
}

/// A type that is stored as an integer number of units.
pub(super) struct ScaledType<'s> {
    pub name: &'s str,
    pub limits: Bounds,
    pub format_units: &'s dyn Fn(i128) -> String,
}

impl Entry<'_> {
    pub(super) fn is_exclusive(&self) -> bool {
        self.key.starts_with("exclusive_")
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn read_bound_entries(&mut self, mapping: &Mapping<'a>) -> BoundEntries<'a> {
        let mut read_bound =
            |inclusive: &str, exclusive: &str| match (mapping.get(inclusive), mapping.get(exclusive)) {
                (Some(first), Some(second)) => {
                    let diagnostic =
                        Diagnostic::new(second.span, format!("`{exclusive}` can't go with `{inclusive}`"));
                    self.fail(diagnostic.related(first.span, "this bounds the same end").hint("keep one"))
                }
                (first, second) => first.or(second),
            };
        BoundEntries { min: read_bound("min", "exclusive_min"), max: read_bound("max", "exclusive_max") }
    }

    /// Returns the inclusive range of units that the bounds allow. `read_units` returns the units of a bound,
    /// rounded down, and whether they are exact.
    pub(super) fn lower_bounds(
        &mut self,
        mapping: &Mapping<'a>,
        scaled_type: &ScaledType<'_>,
        read_units: impl Fn(&mut Self, Entry<'a>) -> Option<(i128, bool)>,
    ) -> Bounds {
        let entries = self.read_bound_entries(mapping);
        let min = entries.min.and_then(|entry| {
            let (floor, exact) = read_units(self, entry)?;
            self.check_bound_in_range(
                entry,
                floor.saturating_add((!exact || entry.is_exclusive()).into()),
                scaled_type,
            )
        });
        let max = entries.max.and_then(|entry| {
            let (floor, exact) = read_units(self, entry)?;
            self.check_bound_in_range(
                entry,
                floor.saturating_sub((exact && entry.is_exclusive()).into()),
                scaled_type,
            )
        });
        let bounds =
            Bounds { min: min.unwrap_or(scaled_type.limits.min), max: max.unwrap_or(scaled_type.limits.max) };
        if bounds.min > bounds.max {
            self.report_empty_range(entries, scaled_type.name);
        }
        bounds
    }

    fn check_bound_in_range(
        &mut self,
        entry: Entry<'a>,
        units: i128,
        scaled_type: &ScaledType<'_>,
    ) -> Option<i128> {
        if scaled_type.limits.contains(units) {
            return Some(units);
        }
        let min = (scaled_type.format_units)(scaled_type.limits.min);
        let max = (scaled_type.format_units)(scaled_type.limits.max);
        self.fail(diagnose_out_of_range(entry, scaled_type.name).hint(format!("it holds {min} to {max}")))
    }

    pub(super) fn report_empty_range(&mut self, entries: BoundEntries<'a>, type_name: &str) {
        let Some(last) = entries.max.or(entries.min) else { return };
        let mut diagnostic =
            Diagnostic::new(last.value.span, format!("no {type_name} is within these bounds"));
        if let (Some(min), Some(_)) = (entries.min, entries.max) {
            diagnostic = diagnostic.related(min.value.span, "the lower bound");
        }
        self.report(diagnostic.hint("every value would be rejected"));
    }

    pub(super) fn lower_length_bounds(&mut self, mapping: &Mapping<'a>) -> LengthBounds {
        let entries = BoundEntries { min: mapping.get("min_length"), max: mapping.get("max_length") };
        let lengths = LengthBounds {
            min: entries.min.and_then(|entry| self.read_count(entry)).unwrap_or(LengthBounds::default().min),
            max: entries.max.and_then(|entry| self.read_count(entry)).unwrap_or(LengthBounds::default().max),
        };
        if lengths.min > lengths.max {
            self.report_empty_range(entries, "length");
        }
        lengths
    }
}

pub(super) fn diagnose_out_of_range(bound: Entry<'_>, ty: &str) -> Diagnostic {
    Diagnostic::new(bound.value.span, format!("`{}` is outside the range of {ty}", bound.key))
}
