//! `multiple_of`, computed on decimal digits and never by dividing floats.

use crate::json::{Document, Number};
use crate::{Code, Violation};

/// The positive number `units` / 10^`scale`, of which a value must be an integer multiple.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MultipleOf {
    units: i128,
    scale: u32,
}

impl MultipleOf {
    /// Distinguishes its violation from that of a bound, which has the same code.
    pub(crate) const MESSAGE_PREFIX: &str = "must be a multiple of";

    /// The JSON number `number` with `scale` decimal places, if it is positive and has no further digits.
    /// An integer or decimal field must pass its own scale.
    pub fn parse(number: &str, scale: u32) -> Option<Self> {
        let (units, is_exact) = Number::split(number).scaled(scale);
        (is_exact && 0 < units && units < i128::MAX).then_some(Self { units, scale })
    }

    /// The divisor, in units of its scale.
    pub fn units(self) -> i128 {
        self.units
    }

    /// The number of decimal places of the divisor.
    pub fn scale(self) -> u32 {
        self.scale
    }

    /// The divisor as a JSON number.
    pub fn to_document(self) -> Document {
        Document::scaled(self.units, self.scale)
    }

    /// Whether `other`, and so each of its multiples, is known to be a multiple of this divisor.
    pub fn divides(self, other: Self) -> bool {
        let rescaled = Self::parse(&other.to_document().to_string(), self.scale);
        rescaled.is_some_and(|other| self.accepts_units(other.units))
    }

    /// Whether `units`, which have the scale of the divisor, are a multiple of it.
    #[inline(never)]
    pub(super) fn accepts_units(self, units: i128) -> bool {
        units % self.units == 0
    }

    /// Whether the shortest decimal that identifies the float `value` is a multiple of the divisor.
    #[inline(never)]
    pub(super) fn accepts_float(self, value: f64, is_float32: bool) -> bool {
        if !value.is_finite() {
            return false;
        }
        let mut buffer = zmij::Buffer::new();
        let text = if is_float32 { buffer.format_finite(value as f32) } else { buffer.format_finite(value) };
        let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
        let fraction_length = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len() as u32);
        let (significand, _) = Number::split(mantissa).scaled(fraction_length);
        // The value is `significand` * 10^`shift` units.
        let shift = exponent.parse().unwrap_or(0) + i64::from(self.scale) - i64::from(fraction_length);
        if shift < 0 {
            let divisor = 10_i128.saturating_pow(shift.unsigned_abs() as u32).saturating_mul(self.units);
            return significand % divisor == 0;
        }
        // The product could overflow, so the factors of its power of ten are cancelled from the divisor.
        let mut divisor = self.units;
        for factor in [2, 5] {
            let mut remaining_count = shift;
            while remaining_count > 0 && divisor % factor == 0 {
                divisor /= factor;
                remaining_count -= 1;
            }
        }
        significand % divisor == 0
    }

    #[cold]
    pub(super) fn make_violation(self) -> Violation {
        Violation::new(Code::Range, format!("{} {}", Self::MESSAGE_PREFIX, self.to_document()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn float_is_tested_by_its_decimal_digits() {
        for (value, divisor, scale, expected) in [
            (0.07, "0.01", 2, true),
            (0.075, "0.01", 2, false),
            (-4.5, "1.5", 1, true),
            (35.0, "1.5", 1, false),
            (0.0, "7", 0, true),
            (1e308, "0.5", 1, true),
            (1e308, "0.123456789", 9, false),
            (12391239123.0, "1e-8", 8, true),
            (5e-324, "1e-30", 30, false),
            (f64::NAN, "1", 0, false),
        ] {
            let multiple_of = MultipleOf::parse(divisor, scale).unwrap();
            assert_eq!(multiple_of.accepts_float(value, false), expected, "{value} by {divisor}");
        }
        assert!(MultipleOf::parse("0.1", 1).unwrap().accepts_float(0.3_f32.into(), true));
    }
}
