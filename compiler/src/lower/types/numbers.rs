//! Integers, decimals and floats.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use indenture_runtime::constraints::{
    Bounds, DecimalConstraints, FloatBound, FloatConstraints, IntConstraints, IntWidth, MultipleOf,
};
use indenture_runtime::json::{Number, write_scaled};

use super::bounds::{ScaledType, diagnose_out_of_range};
use crate::Diagnostic;
use crate::lower::Lowering;
use crate::lower::mapping::{Entry, Mapping};

impl<'a> Lowering<'a> {
    pub(super) fn lower_integer(&mut self, mapping: &Mapping<'a>, width: IntWidth) -> IntConstraints {
        let bounds = self.lower_number_bounds(mapping, width.name(), width.limits(), 0);
        let coerce_numbers = mapping.get("coerce").is_some_and(|entry| entry.value.text() == Some("numbers"));
        IntConstraints {
            width,
            bounds,
            multiple_of: self.lower_scaled_divisor(mapping, width.name(), 0, bounds),
            coerce: !coerce_numbers && self.read_flag(mapping, "coerce"),
            coerce_numbers,
        }
    }

    pub(super) fn lower_decimal(&mut self, mapping: &Mapping<'a>) -> Option<DecimalConstraints> {
        const MAX_PRECISION: u32 = DecimalConstraints::MAX_PRECISION;
        let coerce = self.read_flag(mapping, "coerce");
        if !mapping.contains_key("precision") && !mapping.contains_key("scale") {
            let diagnostic = Diagnostic::new(mapping.span, "a decimal needs `precision` and `scale`");
            return self.fail(diagnostic.hint("`precision: 8, scale: 2` holds up to 999999.99"));
        }
        let precision = self.read_digit_count(mapping, "precision", 1..=MAX_PRECISION);
        let scale = self.read_digit_count(mapping, "scale", 0..=precision.unwrap_or(MAX_PRECISION));
        let (precision, scale) = precision.zip(scale)?;
        let name = format!("decimal({precision}, {scale})");
        let limits = DecimalConstraints::new(precision, scale).bounds;
        let bounds = self.lower_number_bounds(mapping, &name, limits, scale);
        let multiple_of = self.lower_scaled_divisor(mapping, &name, scale, bounds);
        Some(DecimalConstraints { precision, scale, bounds, multiple_of, coerce })
    }

    /// Lowers the `multiple_of` of the type `name`, which has `scale` and must have a multiple in `bounds`.
    fn lower_scaled_divisor(
        &mut self,
        mapping: &Mapping<'a>,
        name: &str,
        scale: u32,
        bounds: Bounds,
    ) -> Option<MultipleOf> {
        let entry = mapping.get("multiple_of")?;
        let divisor = self.read_divisor(entry, name, scale..=scale)?;
        let last_multiple = bounds.max.checked_sub(bounds.max.rem_euclid(divisor.units()));
        if bounds.min <= bounds.max && last_multiple.is_none_or(|multiple| multiple < bounds.min) {
            let diagnostic = Diagnostic::new(entry.value.span, "no multiple of this is within the bounds");
            return self.fail(diagnostic.hint("every value would be rejected"));
        }
        Some(divisor)
    }

    /// Reads `multiple_of` with the first of `scales` that represents it exactly.
    fn read_divisor(
        &mut self,
        entry: Entry<'a>,
        name: &str,
        mut scales: RangeInclusive<u32>,
    ) -> Option<MultipleOf> {
        let number = self.read_number(entry)?;
        let max_scale = *scales.end();
        scales.find_map(|scale| MultipleOf::parse(number, scale)).or_else(|| {
            let diagnostic =
                Diagnostic::new(entry.value.span, format!("`multiple_of` can't be {number} for {name}"));
            self.fail(
                diagnostic.hint(format!(
                    "it must be positive, with at most 38 digits and {max_scale} decimal places"
                )),
            )
        })
    }

    fn read_digit_count(
        &mut self,
        mapping: &Mapping<'a>,
        key: &str,
        allowed: RangeInclusive<u32>,
    ) -> Option<u32> {
        let entry = self.require_key(mapping, "a decimal", key, if key == "scale" { "2" } else { "18" })?;
        let digits = u32::try_from(self.read_count(entry)?).ok();
        digits.filter(|digits| allowed.contains(digits)).or_else(|| {
            let message = format!("`{key}` must be from {} to {}", allowed.start(), allowed.end());
            let hint = "`precision` counts all the digits, and `scale` those of them after the point";
            self.fail(Diagnostic::new(entry.value.span, message).hint(hint))
        })
    }

    fn lower_number_bounds(
        &mut self,
        mapping: &Mapping<'a>,
        name: &str,
        limits: Bounds,
        scale: u32,
    ) -> Bounds {
        let format_units = |units| {
            let mut text = String::new();
            write_scaled(units, scale, &mut text);
            text
        };
        self.lower_bounds(
            mapping,
            &ScaledType { name, limits, format_units: &format_units },
            |lowering, entry| Some(scale_and_floor(lowering.read_number(entry)?, scale)),
        )
    }

    pub(super) fn lower_float(&mut self, mapping: &Mapping<'a>, name: &str) -> FloatConstraints {
        let entries = self.read_bound_entries(mapping);
        let mut constraints = FloatConstraints {
            is_float32: name == "float32",
            coerce: self.read_flag(mapping, "coerce"),
            non_finite: self.read_flag(mapping, "non_finite"),
            min: None,
            max: None,
            multiple_of: mapping
                .get("multiple_of")
                .and_then(|entry| self.read_divisor(entry, name, 0..=DecimalConstraints::MAX_PRECISION)),
        };
        let min =
            entries.min.and_then(|entry| self.lower_float_bound(entry, Ordering::Less, &constraints, name));
        let max = entries
            .max
            .and_then(|entry| self.lower_float_bound(entry, Ordering::Greater, &constraints, name));
        constraints.min = min;
        constraints.max = max;
        let (min_value, max_value) = constraints.get_finite_range();
        if min_value > max_value {
            self.report_empty_range(entries, name);
        }
        constraints
    }

    fn lower_float_bound(
        &mut self,
        entry: Entry<'a>,
        excluded_side: Ordering,
        constraints: &FloatConstraints,
        name: &str,
    ) -> Option<FloatBound> {
        let bound = constraints.parse_bound(self.read_number(entry)?, entry.is_exclusive(), excluded_side);
        bound.or_else(|| self.fail(diagnose_out_of_range(entry, name).hint("leave it out for no bound")))
    }
}

/// A JSON number times 10^`scale`, rounded down, and whether that is exact.
fn scale_and_floor(number: &str, scale: u32) -> (i128, bool) {
    let number = Number::split(number);
    let (units, exact) = number.scaled(scale);
    (units.saturating_sub((!exact && number.is_negative()).into()), exact)
}
