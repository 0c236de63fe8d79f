//! Generation of scalars: typical values, and values at the boundaries of their constraints.

use indenture_runtime::constraints::{
    BinaryConstraints, Bounds, CheckResult, DecimalConstraints, FloatConstraints, IntConstraints, MultipleOf,
    TemporalConstraints, TemporalKind,
};
use indenture_runtime::json::{Document, write_scaled};
use indenture_runtime::model::Type;
use indenture_runtime::{Code, Violation};

use super::ValueGenerator;

const NANOS_PER_SECOND: i128 = 1_000_000_000;
/// The resolutions that a temporal format can have, in nanoseconds.
const GRANULARITIES: [i128; 7] = [
    1,
    1_000,
    1_000_000,
    NANOS_PER_SECOND,
    60 * NANOS_PER_SECOND,
    3600 * NANOS_PER_SECOND,
    86_400 * NANOS_PER_SECOND,
];
/// The start of 2030. Typical dates lie within that year.
const TYPICAL_EPOCH_SECOND: i128 = 1_893_456_000;

impl ValueGenerator {
    /// Generates a value that is likely to be valid for `ty`.
    ///
    /// Each constraint struct is destructured without `..`, so that a new constraint is a compile error here.
    pub(super) fn generate_scalar(&mut self, ty: &Type) -> CheckResult<Document> {
        if !self.is_minimal
            && self.rng.u8(..16) == 0
            && let Some(boundary_value) = self.choose_one(list_boundary_values(ty))
        {
            return Ok(boundary_value);
        }
        let generated = match ty {
            Type::Bool { coerce: _ } => Some(Document::Bool(self.rng.bool())),
            Type::Int(IntConstraints { width: _, bounds, multiple_of, coerce: _, coerce_numbers: _ }) => {
                units_to_json(ty, self.generate_multiple(*bounds, *multiple_of, 1000))
            }
            Type::Decimal(DecimalConstraints { precision: _, scale, bounds, multiple_of, coerce: _ }) => {
                let span = 10_i128.pow(DecimalConstraints::MAX_PRECISION.min(scale + 3));
                units_to_json(ty, self.generate_multiple(*bounds, *multiple_of, span))
            }
            Type::Float(constraints) => float_to_json(constraints, self.generate_float(constraints)),
            Type::String(constraints) => Some(Document::String(self.generate_string(constraints, None)?)),
            Type::Binary(BinaryConstraints { lengths }) => {
                let length = self.choose_string_length(*lengths);
                Some(self.generate_binary(length)?)
            }
            Type::Enum(enum_values) => {
                Some(enum_values[self.choose_index(enum_values.len())].value.as_str().into())
            }
            Type::Temporal(constraints) => units_to_json(ty, self.generate_temporal_units(constraints)),
            Type::Json(constraints) => Some(self.generate_json(constraints)?),
            Type::Struct(_) | Type::List(_) | Type::Map(_) => None,
        };
        generated
            .ok_or(Violation::new(Code::Format, "the field's format can't represent the generated value"))
    }

    fn generate_temporal_units(&mut self, constraints: &TemporalConstraints) -> i128 {
        let TemporalConstraints { kind, format: _, bounds, zone: _, coerce: _ } = constraints;
        let unit_nanos = kind.unit_nanos();
        let (start_second, span_seconds) = match kind {
            TemporalKind::Time | TemporalKind::Duration { .. } => (0, 86_400),
            TemporalKind::Date | TemporalKind::Datetime { .. } => (TYPICAL_EPOCH_SECOND, 365 * 86_400),
        };
        let to_units = |seconds| seconds * NANOS_PER_SECOND / unit_nanos;
        let units = self.generate_units(*bounds, to_units(start_second), to_units(span_seconds));
        let granularity_index = self.rng.u8(if self.uses_full_range { 0..7 } else { 3..6 });
        let granularity = (GRANULARITIES[usize::from(granularity_index)] / unit_nanos).max(1);
        units - units.rem_euclid(granularity)
    }

    /// Returns a random index below `length`. It samples a `u32`, so that the result is the same on every platform.
    pub(super) fn choose_index(&mut self, length: usize) -> usize {
        self.rng.u32(..length as u32) as usize
    }

    pub(super) fn choose_one<T>(&mut self, mut candidates: Vec<T>) -> Option<T> {
        if candidates.is_empty() {
            return None;
        }
        Some(candidates.swap_remove(self.choose_index(candidates.len())))
    }

    /// Generates units within `bounds`, preferring the range from `start` to `start + span`.
    fn generate_units(&mut self, bounds: Bounds, start: i128, span: i128) -> i128 {
        if self.uses_full_range {
            let units = self.rng.i128(bounds.min..=bounds.max);
            // Half of the values are shifted, so that small magnitudes occur too.
            let shift = self.rng.u8(..2) * self.rng.u8(..64);
            return units >> shift;
        }
        if self.is_minimal {
            return start.clamp(bounds.min, bounds.max);
        }
        let low = start.min(bounds.max.saturating_sub(span)).max(bounds.min);
        self.rng.i128(low..=low.saturating_add(span).min(bounds.max))
    }

    /// [`Self::generate_units`] from zero, for the multiples of `divisor` only.
    fn generate_multiple(&mut self, bounds: Bounds, divisor: Option<MultipleOf>, span: i128) -> i128 {
        let step = divisor.map_or(1, MultipleOf::units);
        let factors = Bounds { min: -(-bounds.min).div_euclid(step), max: bounds.max.div_euclid(step) };
        self.generate_units(factors, 0, (span / step).max(10)).saturating_mul(step)
    }

    fn generate_float(&mut self, constraints: &FloatConstraints) -> f64 {
        // `extremes` accounts for the width and the bounds.
        let FloatConstraints { is_float32: _, min: _, max: _, multiple_of, coerce: _, non_finite: _ } =
            constraints;
        let (min, max) = constraints.get_finite_range();
        let fraction = if self.is_minimal { 0.0 } else { self.rng.f64() };
        let low = (max - 1000.0).min(0.0).max(min);
        let value = low + fraction * (max.min(low + 1000.0_f64.max(low.abs() / 2.0)) - low);
        if let Some(divisor) = multiple_of {
            let step = divisor.units() as f64 / 10_f64.powi(divisor.scale() as i32);
            let units = ((value / step).round() as i128).saturating_mul(divisor.units());
            return constraints.round_number(&Document::scaled(units, divisor.scale()).to_string());
        }
        if self.uses_full_range { value } else { (value * 100.0).round() / 100.0 }
    }
}

/// Converts the stored `units` of an integer, a decimal or a temporal value to JSON.
pub(super) fn units_to_json(ty: &Type, units: i128) -> Option<Document> {
    let mut json = String::new();
    match ty {
        Type::Int(_) => write_scaled(units, 0, &mut json),
        Type::Decimal(constraints) => write_scaled(units, constraints.scale, &mut json),
        Type::Temporal(constraints) => {
            constraints.write_json(units.checked_mul(constraints.kind.unit_nanos())?, &mut json)
        }
        Type::Bool { .. }
        | Type::Float(_)
        | Type::String(_)
        | Type::Binary(_)
        | Type::Enum(_)
        | Type::Struct(_)
        | Type::List(_)
        | Type::Map(_)
        | Type::Json(_) => return None,
    }
    Document::parse(&json).ok()
}

pub(crate) fn float_to_json(constraints: &FloatConstraints, value: f64) -> Option<Document> {
    let mut json = String::new();
    constraints.write_json(value, &mut json);
    Document::parse(&json).ok()
}

/// Returns the values on both sides of each bound of a numeric or temporal type, or the values of an enum.
pub(crate) fn list_boundary_values(ty: &Type) -> Vec<Document> {
    let list_neighbors = |bounds: Bounds, granularity: i128| {
        let [below, last] =
            [bounds.min - 1, bounds.max].map(|units| units.saturating_sub(units.rem_euclid(granularity)));
        [last.saturating_add(granularity), below, last, below + granularity]
            .into_iter()
            .filter_map(|units| units_to_json(ty, units))
    };
    match ty {
        Type::Int(IntConstraints { bounds, multiple_of, .. })
        | Type::Decimal(DecimalConstraints { bounds, multiple_of, .. }) => {
            list_neighbors(*bounds, multiple_of.map_or(1, MultipleOf::units)).collect()
        }
        Type::Json(constraints) => {
            let mut values = constraints.constants.clone();
            values
                .extend(constraints.iter_alternatives().flat_map(|schema| list_boundary_values(&schema.ty)));
            values
        }
        Type::Temporal(constraints) => {
            let unit = constraints.kind.unit_nanos();
            GRANULARITIES
                .iter()
                .filter(|&&granularity| granularity >= unit)
                .flat_map(|granularity| list_neighbors(constraints.bounds, granularity / unit))
                .collect()
        }
        Type::Float(constraints) => {
            let next_up = |value: f64| {
                if constraints.is_float32 { (value as f32).next_up().into() } else { value.next_up() }
            };
            let (min, max) = constraints.get_finite_range();
            let values = [
                max + 1.0,
                min - 1.0,
                next_up(max),
                -next_up(-min),
                max,
                min,
                f64::NAN,
                f64::INFINITY,
                f64::NEG_INFINITY,
            ];
            values.into_iter().filter_map(|value| float_to_json(constraints, value)).collect()
        }
        Type::Enum(enum_values) => enum_values.values().iter().map(|value| value.as_str().into()).collect(),
        Type::Bool { .. }
        | Type::String(_)
        | Type::Binary(_)
        | Type::Struct(_)
        | Type::List(_)
        | Type::Map(_) => Vec::new(),
    }
}
