//! Suggests the edit to a contract that would admit one value.

use super::ChangeKind::{BrokenBound, BrokenRule, ChangedStructure, ChangedType, NewEnumValue};
use super::{ChangeKind, SuggestedBound, SuggestedFix};
use crate::constraints::{
    BinaryConstraints, DecimalConstraints, FloatConstraints, IntConstraints, LengthBounds, MultipleOf,
    TemporalConstraints, Token,
};
use crate::json::write_scaled;
use crate::model::Type;
use crate::{Code, Violation};

/// The kind of deviation that a scalar's `violation` is, and the fix for it.
pub(crate) fn classify_violation(
    violation: &Violation,
    token: Token<'_>,
    ty: &Type,
) -> (ChangeKind, SuggestedFix) {
    match (violation.code, token, ty) {
        // The violation is that of a definition inside the constraints, which no fix can address.
        (.., Type::Json(_)) => (BrokenRule, SuggestedFix::Manual),
        (Code::Range, ..) if violation.message.starts_with(MultipleOf::MESSAGE_PREFIX) => {
            (BrokenRule, SuggestedFix::Manual)
        }
        (Code::Type, Token::Array(_) | Token::Object(_), _) => (ChangedStructure, SuggestedFix::Manual),
        (Code::Type, ..) => {
            (if ty.is_scalar() { ChangedType } else { ChangedStructure }, SuggestedFix::Manual)
        }
        (Code::Enum, Token::String(value), _) => (NewEnumValue, SuggestedFix::Values(vec![value.to_owned()])),
        (Code::Length, Token::String(text), Type::String(constraints)) => (
            BrokenBound,
            suggest_length_bound(
                constraints.apply_normalizers(text, &mut String::new()).chars().count(),
                constraints.lengths,
            ),
        ),
        (Code::Length, _, Type::Binary(constraints))
            if let Ok(length) =
                BinaryConstraints::default().read(token, &mut Vec::new()).map(<[u8]>::len) =>
        {
            (BrokenBound, suggest_length_bound(length, constraints.lengths))
        }
        (Code::Range, ..) => (
            BrokenBound,
            suggest_value_bound(token, ty)
                .map_or(SuggestedFix::Manual, |bound| SuggestedFix::Bounds(vec![bound])),
        ),
        _ => (BrokenRule, SuggestedFix::Manual),
    }
}

pub(crate) fn suggest_length_bound(length: usize, lengths: LengthBounds) -> SuggestedFix {
    let key = if length < lengths.min { "min_length" } else { "max_length" };
    SuggestedFix::Bounds(vec![SuggestedBound { key, text: length.to_string(), order: (length as i128, 0.0) }])
}

/// The tightest bound that admits `token`, unless its type can't hold it at all.
fn suggest_value_bound(token: Token<'_>, ty: &Type) -> Option<SuggestedBound> {
    let mut text = String::new();
    let (units, min_units) = match ty {
        Type::Float(constraints) => {
            let unbounded = FloatConstraints { min: None, max: None, ..constraints.clone() };
            let value = unbounded.read(token).ok().filter(|value| value.is_finite())?;
            constraints.write_json(value, &mut text);
            let key = if value < constraints.get_finite_range().0 { "min" } else { "max" };
            return Some(SuggestedBound { key, text, order: (0, value) });
        }
        Type::Int(constraints) => {
            let unbounded = IntConstraints { bounds: constraints.width.limits(), ..constraints.clone() };
            let units = unbounded.read(token).ok()?;
            write_scaled(units, 0, &mut text);
            (units, constraints.bounds.min)
        }
        Type::Decimal(constraints) => {
            let unbounded = DecimalConstraints::new(constraints.precision, constraints.scale);
            let units =
                DecimalConstraints { coerce: true, multiple_of: constraints.multiple_of, ..unbounded }
                    .read(token)
                    .ok()?;
            write_scaled(units, constraints.scale, &mut text);
            (units, constraints.bounds.min)
        }
        Type::Temporal(constraints) => {
            let unbounded = TemporalConstraints { bounds: constraints.kind.limits(), ..constraints.clone() };
            let units = unbounded.read(token).ok()?;
            text = format!("\"{}\"", constraints.kind.format_value(units));
            (units, constraints.bounds.min)
        }
        Type::Bool { .. }
        | Type::String(_)
        | Type::Binary(_)
        | Type::Enum(_)
        | Type::Json(_)
        | Type::Struct(_)
        | Type::List(_)
        | Type::Map(_) => return None,
    };
    Some(SuggestedBound { key: if units < min_units { "min" } else { "max" }, text, order: (units, 0.0) })
}
