//! Fast paths for numbers. Each returns `None` unless the number is valid for its constraints, which
//! leaves every violation to the token path.

use crate::constraints::{DecimalConstraints, FloatConstraints};
use crate::json::{POWERS_OF_TEN, parse_digits};
use crate::model::{Type, Value};

/// An integer literal of up to nineteen digits that fits `i64`, and its length.
#[inline(always)]
pub(crate) fn parse_short_integer(bytes: &[u8]) -> Option<(i64, usize)> {
    let sign_length = usize::from(bytes.first() == Some(&b'-'));
    let (magnitude, digit_count) = parse_digits(0, &bytes[sign_length..]);
    let length = sign_length + digit_count;
    let is_well_formed = (digit_count == 1 || (2..=19).contains(&digit_count) && bytes[sign_length] != b'0')
        && !matches!(bytes.get(length), Some(b'.' | b'e' | b'E'));
    let magnitude = i64::try_from(magnitude).ok().filter(|_| is_well_formed)?;
    Some((if sign_length == 1 { -magnitude } else { magnitude }, length))
}

/// A valid float that is too small to be a rounded integer, and its length.
#[inline(always)]
pub(crate) fn parse_small_float(bytes: &[u8], constraints: &FloatConstraints) -> Option<(f64, usize)> {
    let number = PlainNumber::parse(bytes)?;
    let quotient = constraints.divide_units(number.units, number.scale);
    let (value, length) = match quotient.filter(|_| number.has_all_digits && !number.has_exponent) {
        Some(magnitude) => (if number.is_negative { -magnitude } else { magnitude }, number.length),
        None => constraints.round_prefix(bytes),
    };
    (constraints.is_in_exact_integer_range(value) && constraints.accepts(value)).then_some((value, length))
}

/// The units of a valid decimal that has no exponent and no more digits than its scale, and its length.
#[inline(always)]
pub(crate) fn parse_plain_decimal(bytes: &[u8], constraints: &DecimalConstraints) -> Option<(i128, usize)> {
    let number = PlainNumber::parse(bytes).filter(|number| number.has_all_digits && !number.has_exponent)?;
    let factor = POWERS_OF_TEN[..19].get((constraints.scale as usize).checked_sub(number.scale)?)?;
    let magnitude = i128::from(number.units) * i128::from(*factor);
    let units = if number.is_negative { -magnitude } else { magnitude };
    constraints.accepts(units).then_some((units, number.length))
}

/// The stored units of a valid `value` that needs no coercion to be a `field_type`.
pub(super) fn convert_to_units(value: &Value<'_>, field_type: &Type) -> Option<i128> {
    match (value, field_type) {
        (&Value::Scaled { units, scale: 0 }, Type::Int(constraints)) => constraints.check(units).ok(),
        (&Value::Scaled { units, scale }, Type::Decimal(constraints)) => {
            let factor = 10_i128.pow(constraints.scale.checked_sub(scale)?);
            constraints.check(units.checked_mul(factor)?).ok()
        }
        (&Value::Temporal(nanos, _), Type::Temporal(constraints)) => {
            let unit_nanos = constraints.kind.unit_nanos();
            let units = nanos / unit_nanos;
            constraints.check_typed(units).ok().filter(|_| units * unit_nanos == nanos)
        }
        _ => None,
    }
}

/// A valid `value` that needs no coercion or rounding to be a float with these `constraints`.
pub(super) fn convert_to_float(value: &Value<'_>, constraints: &FloatConstraints) -> Option<f64> {
    let float = match *value {
        // JSON has only one NaN, so the sign and payload are not stored from any input.
        Value::Float(float, _) if float.is_nan() => f64::NAN,
        Value::Float(float, _) if !constraints.is_float32 || f64::from(float as f32) == float => float,
        Value::Scaled { units, scale: 0 } if constraints.is_in_exact_integer_range(units as f64) => {
            units as f64
        }
        _ => return None,
    };
    constraints.check(float).ok()
}

/// A JSON number up to any exponent: `units` / 10^`scale`.
pub(crate) struct PlainNumber {
    is_negative: bool,
    units: u64,
    pub scale: usize,
    /// Whether `units` holds all of its digits.
    has_all_digits: bool,
    has_exponent: bool,
    pub length: usize,
}

impl PlainNumber {
    /// The number that `bytes` starts with, if it is well-formed.
    #[inline(always)]
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let is_negative = bytes.first() == Some(&b'-');
        let start = usize::from(is_negative);
        let (integer, digit_count) = parse_digits(0, &bytes[start..]);
        let has_point = bytes.get(start + digit_count) == Some(&b'.');
        let (units, scale) =
            if has_point { parse_digits(integer, &bytes[start + digit_count + 1..]) } else { (integer, 0) };
        let length = start + digit_count + usize::from(has_point) + scale;
        let is_well_formed =
            (digit_count == 1 || digit_count > 1 && bytes[start] != b'0') && (scale > 0 || !has_point);
        let has_exponent = bytes.get(length).is_some_and(|byte| byte | 0x20 == b'e');
        let has_all_digits = digit_count + scale <= 19;
        is_well_formed.then_some(Self { is_negative, units, scale, has_all_digits, has_exponent, length })
    }
}
