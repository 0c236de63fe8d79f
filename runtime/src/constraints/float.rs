//! The float types and their constraints. Values are correctly rounded, and keep the sign of zero.

use std::cmp::Ordering;

use super::{CheckResult, FloatBound, MultipleOf, Token};
use crate::json::{Number, POWERS_OF_TEN};
use crate::{Code, Violation};

/// The constraints of a float field. A `float32` is represented by the `f64` of the same value.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct FloatConstraints {
    /// Whether the type is `float32`.
    pub is_float32: bool,
    /// The lower bound.
    pub min: Option<FloatBound>,
    /// The upper bound.
    pub max: Option<FloatBound>,
    /// The divisor of every valid value.
    pub multiple_of: Option<MultipleOf>,
    /// Whether a string that contains a number is accepted.
    pub coerce: bool,
    /// Whether NaN and the infinities are valid. In JSON they are strings.
    pub non_finite: bool,
}

impl FloatConstraints {
    /// Whether `value` is valid. NaN satisfies no bound.
    #[inline(always)]
    pub fn accepts(&self, value: f64) -> bool {
        let Self { min, max, multiple_of, non_finite, is_float32, coerce: _ } = self;
        (value.is_finite() || *non_finite)
            && min.as_ref().is_none_or(|min| min.accepts_as_min(value))
            && max.as_ref().is_none_or(|max| max.accepts_as_max(value))
            && multiple_of.is_none_or(|divisor| divisor.accepts_float(value, *is_float32))
    }

    /// Whether all `values` are valid.
    #[inline]
    pub fn accepts_all<T: Copy + Into<f64>>(&self, values: &[T]) -> bool {
        // A finite value within the bounds satisfies every constraint but `multiple_of`.
        let Self { multiple_of, min: _, max: _, non_finite: _, is_float32: _, coerce: _ } = self;
        let (min, max) = self.get_finite_range();
        let values = values.iter().map(|&value| value.into());
        // The first pass has no branches, so that it is vectorized.
        multiple_of.is_none()
            && values.clone().fold(true, |is_in_range, value| is_in_range & (min <= value) & (value <= max))
            || values.into_iter().all(|value| self.accepts(value))
    }

    /// Returns `value` if it is valid.
    #[inline]
    pub fn check(&self, value: f64) -> CheckResult<f64> {
        if self.accepts(value) { Ok(value) } else { Err(self.make_violation(value)) }
    }

    #[cold]
    fn make_violation(&self, value: f64) -> Violation {
        let violation =
            self.find_bound_violation(value).or_else(|| self.multiple_of.map(MultipleOf::make_violation));
        match violation {
            Some(violation) if value.is_finite() || self.non_finite => violation,
            _ => Violation::new(Code::Range, "must be finite, since the field lacks `non_finite`"),
        }
    }

    /// Converts `token` to a float, and checks it.
    pub fn read(&self, token: Token<'_>) -> CheckResult<f64> {
        match token {
            Token::String("NaN") if self.non_finite => return self.check(f64::NAN),
            Token::String("Infinity") if self.non_finite => return self.check(f64::INFINITY),
            Token::String("-Infinity") if self.non_finite => return self.check(f64::NEG_INFINITY),
            _ => {}
        }
        let text = token.to_number_text(self.coerce, "a number")?;
        let value = self.round_number(text);
        if !value.is_finite() {
            return Err(Violation::new(Code::Range, "is not a finite number of this type"));
        }
        if self.is_inexact_integer(text, value) {
            return Err(Violation::new(Code::Precision, "a float can't hold this integer exactly"));
        }
        self.check(value)
    }

    /// Appends JSON that [`Self::read`] converts to `value`, or rejects if [`Self::check`] rejects `value`.
    pub fn write_json(&self, value: f64, output: &mut String) {
        let mut buffer = zmij::Buffer::new();
        if value.is_finite() && self.is_float32 {
            output.push_str(buffer.format_finite(value as f32));
        } else if value.is_finite() {
            output.push_str(buffer.format_finite(value));
        } else if self.non_finite {
            output.extend(["\"", get_non_finite_name(value), "\""]);
        } else {
            output.push_str("1e999");
        }
    }

    /// The value of this type that is nearest to the JSON number `number`.
    #[inline]
    pub fn round_number(&self, number: &str) -> f64 {
        self.round_prefix(number.as_bytes()).0
    }

    /// The value that is nearest to the number at the start of `bytes`, and that number's length.
    #[inline(always)]
    pub(crate) fn round_prefix(&self, bytes: &[u8]) -> (f64, usize) {
        // Rounding to `f64` and then to `f32` would round twice.
        let parsed = if self.is_float32 {
            fast_float2::parse_partial::<f32, _>(bytes).map(|(value, length)| (value.into(), length))
        } else {
            fast_float2::parse_partial(bytes)
        };
        parsed.unwrap_or((f64::NAN, 0))
    }

    /// `units` / 10^`scale`, if this type represents both exactly, since one division then rounds correctly.
    #[inline(always)]
    pub(crate) fn divide_units(&self, units: u64, scale: usize) -> Option<f64> {
        let divisor = *POWERS_OF_TEN[..19].get(scale)? as i64;
        if self.is_float32 {
            (units <= 1 << 24 && scale <= 10).then(|| (units as i64 as f32 / divisor as f32).into())
        } else {
            (units <= 1 << 53).then(|| units as i64 as f64 / divisor as f64)
        }
    }

    /// Whether `value` is so small that every integer which rounds to it is represented exactly.
    #[inline(always)]
    pub fn is_in_exact_integer_range(&self, value: f64) -> bool {
        let mantissa_bits = if self.is_float32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
        value.abs() < (1_u64 << mantissa_bits) as f64
    }

    /// Whether `number`, which rounds to the finite `value`, is an integer literal that differs from it.
    pub(crate) fn is_inexact_integer(&self, number: &str, value: f64) -> bool {
        self.is_large_integer(number, value) && compare_with_integer(value, number).is_ne()
    }

    pub(super) fn is_large_integer(&self, number: &str, value: f64) -> bool {
        !self.is_in_exact_integer_range(value) && Number::split(number).is_integer_literal()
    }
}

/// The content of the JSON string for `value`, which is NaN or an infinity.
pub(crate) fn get_non_finite_name(value: f64) -> &'static str {
    match value {
        f64::INFINITY => "Infinity",
        f64::NEG_INFINITY => "-Infinity",
        _ => "NaN",
    }
}

/// Compares `value` exactly with the non-zero integer literal `digits`, which rounds to it.
pub(super) fn compare_with_integer(value: f64, digits: &str) -> Ordering {
    let value_digits = format!("{value:.0}");
    let magnitude_order = (value_digits.len(), value_digits.as_str()).cmp(&(digits.len(), digits));
    if value < 0.0 { magnitude_order.reverse() } else { magnitude_order }
}
