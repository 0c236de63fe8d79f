//! The decimal type and its constraints.

use super::{Bounds, CheckResult, MultipleOf, Token};
use crate::json::{Number, write_scaled};
use crate::{Code, Violation};

/// The constraints of a decimal field, whose values are counts of the unit 10^-`scale`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DecimalConstraints {
    /// The total number of digits, from 1 to 38.
    pub precision: u32,
    /// The number of digits after the decimal point.
    pub scale: u32,
    /// The valid range, which is within the range of the type.
    pub bounds: Bounds,
    /// The divisor of every valid value.
    pub multiple_of: Option<MultipleOf>,
    /// Whether a string that contains a number is accepted.
    pub coerce: bool,
}

impl DecimalConstraints {
    /// The largest `precision`.
    pub const MAX_PRECISION: u32 = 38;

    /// Accepts every value of the type.
    pub fn new(precision: u32, scale: u32) -> Self {
        let max = 10_i128.pow(precision) - 1;
        Self { precision, scale, bounds: Bounds { min: -max, max }, multiple_of: None, coerce: false }
    }

    /// Whether `units` is valid.
    #[inline(always)]
    pub fn accepts(&self, units: i128) -> bool {
        let Self { bounds, multiple_of, precision: _, scale: _, coerce: _ } = self;
        bounds.contains(units) && multiple_of.is_none_or(|divisor| divisor.accepts_units(units))
    }

    /// Whether all `values` are valid.
    #[inline]
    pub fn accepts_all<T: Copy + Ord + Into<i128>>(&self, values: &[T]) -> bool {
        let Self { bounds, multiple_of, precision: _, scale: _, coerce: _ } = self;
        bounds.contains_all(values)
            && multiple_of
                .is_none_or(|divisor| values.iter().all(|&value| divisor.accepts_units(value.into())))
    }

    /// Returns `units` if it is valid.
    #[inline]
    pub fn check(&self, units: i128) -> CheckResult<i128> {
        if self.accepts(units) {
            return Ok(units);
        }
        if let Some(divisor) = self.multiple_of.filter(|_| self.bounds.contains(units)) {
            return Err(divisor.make_violation());
        }
        Err(self.bounds.make_violation(units, &|bound, output| write_scaled(bound, self.scale, output)))
    }

    /// Converts `token` to units, and checks them.
    #[inline]
    pub fn read(&self, token: Token<'_>) -> CheckResult<i128> {
        match Number::split(token.to_number_text(self.coerce, "a number")?).scaled(self.scale) {
            (units, true) => self.check(units),
            (_, false) => {
                Err(Violation::new(Code::Precision, format!("has more than {} decimal places", self.scale)))
            }
        }
    }
}
