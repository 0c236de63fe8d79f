//! Whether one type accepts every JSON value of another.

use indenture_runtime::constraints::{Bounds, FloatConstraints, StringConstraints};
use indenture_runtime::json::Document;
use indenture_runtime::model::{Type, ValueSchema};
use indenture_runtime::validate::ValidationContext;

use crate::sample::list_boundary_values;

/// Whether `new` is guaranteed to accept every JSON value that `old` accepts.
pub(super) fn accepts_all_values(old: &Type, new: &Type) -> bool {
    if let Type::Json(constraints) = new {
        return constraints.is_unconstrained();
    }
    is_decided_by_boundaries(old, new)
        && new.get_multiple_of().is_none_or(|new| old.get_multiple_of().is_some_and(|old| new.divides(old)))
        && (!old.coerces() || new.coerces())
        && list_boundary_values(old)
            .iter()
            .all(|value| !accepts_value(old, value) || accepts_value(new, value))
}

/// Whether `new` accepts every value of `old` provided that it accepts the boundary values of `old`.
fn is_decided_by_boundaries(old: &Type, new: &Type) -> bool {
    match (old, new) {
        (Type::Enum(_), _) | (Type::Int(_), Type::Decimal(_)) => true,
        (Type::Int(old), Type::Int(new)) => !old.accepts_any_notation() || new.accepts_any_notation(),
        (Type::Int(old), Type::Float(new)) => fits_mantissa(old.bounds, 0, new),
        (Type::Decimal(old), Type::Float(new)) => fits_mantissa(old.bounds, old.scale, new),
        (Type::Decimal(old), Type::Decimal(new)) => old.scale <= new.scale,
        (Type::Float(old), Type::Float(new)) => {
            old.is_float32 && new.min.is_none() && new.max.is_none() && (!old.non_finite || new.non_finite)
        }
        (Type::Temporal(old), Type::Temporal(new)) => {
            old.format == new.format && old.zone == new.zone && new.kind.unit_nanos() < old.kind.unit_nanos()
        }
        (Type::Temporal(old), Type::String(new)) => {
            !old.format.has_epoch() && *new == StringConstraints::default()
        }
        (Type::Binary(_), Type::String(new)) => *new == StringConstraints::default(),
        (
            Type::Bool { .. }
            | Type::Int(_)
            | Type::Float(_)
            | Type::Decimal(_)
            | Type::String(_)
            | Type::Binary(_)
            | Type::Temporal(_)
            | Type::Struct(_)
            | Type::List(_)
            | Type::Map(_)
            | Type::Json(_),
            _,
        ) => false,
    }
}

/// Whether `float` represents every integer within `bounds` exactly.
fn fits_mantissa(bounds: Bounds, scale: u32, float: &FloatConstraints) -> bool {
    let mantissa_bits = if float.is_float32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
    bounds.max.max(-bounds.min) / 10_i128.pow(scale) <= 1 << mantissa_bits
}

fn accepts_value(ty: &Type, value: &Document) -> bool {
    let schema = ValueSchema::new(ty.clone());
    ValidationContext::default()
        .validate_value(&value.to_string(), |reader| reader.validate_value(&schema))
        .is_ok()
}
