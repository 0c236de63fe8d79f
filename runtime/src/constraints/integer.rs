//! The integer types and their constraints.

use super::{Bounds, CheckResult, MultipleOf, Token};
use crate::json::{Number, write_scaled};
use crate::{Code, Violation};

/// The size and signedness of an integer type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct IntWidth {
    /// 8, 16, 32 or 64.
    pub bits: u32,
    /// Whether the type has negative values.
    pub signed: bool,
}

impl IntWidth {
    /// `int64`.
    pub const I64: Self = Self { bits: 64, signed: true };
    /// `uint32`.
    pub const U32: Self = Self { bits: 32, signed: false };

    /// Parses a type name such as `uint16`.
    pub fn from_name(name: &str) -> Option<Self> {
        [8, 16, 32, 64]
            .into_iter()
            .flat_map(|bits| [true, false].map(|signed| Self { bits, signed }))
            .find(|width| width.name() == name)
    }

    /// The type's name in a contract.
    pub fn name(self) -> &'static str {
        let names = if self.signed {
            ["int8", "int16", "int32", "int64"]
        } else {
            ["uint8", "uint16", "uint32", "uint64"]
        };
        names[self.bits.ilog2() as usize - 3]
    }

    /// The range of the type.
    pub fn limits(self) -> Bounds {
        let min = if self.signed { -(1 << (self.bits - 1)) } else { 0 };
        Bounds { min, max: min + (1 << self.bits) - 1 }
    }
}

/// The constraints of an integer field.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IntConstraints {
    /// The type.
    pub width: IntWidth,
    /// The valid range, which is within the range of the type.
    pub bounds: Bounds,
    /// The divisor of every valid value.
    pub multiple_of: Option<MultipleOf>,
    /// Whether `"2"`, `2.0` and `1e3` are accepted.
    pub coerce: bool,
    /// Whether `2.0` and `1e3` are accepted, under `coerce: numbers`.
    pub coerce_numbers: bool,
}

impl IntConstraints {
    /// Accepts every value of the type.
    pub fn new(width: IntWidth) -> Self {
        Self { width, bounds: width.limits(), multiple_of: None, coerce: false, coerce_numbers: false }
    }

    /// Whether an integer may be written with a fraction or an exponent.
    pub fn accepts_any_notation(&self) -> bool {
        self.coerce || self.coerce_numbers
    }

    /// Whether every value of the type is valid, so that a column of that type needs no test.
    pub fn is_unconstrained(&self) -> bool {
        let Self { width, bounds, multiple_of, coerce: _, coerce_numbers: _ } = self;
        *bounds == width.limits() && multiple_of.is_none()
    }

    /// Whether `value` is valid.
    #[inline(always)]
    pub fn accepts(&self, value: i128) -> bool {
        let Self { bounds, multiple_of, width: _, coerce: _, coerce_numbers: _ } = self;
        bounds.contains(value) && multiple_of.is_none_or(|divisor| divisor.accepts_units(value))
    }

    /// Whether all `values` are valid.
    #[inline]
    pub fn accepts_all<T: Copy + Ord + Into<i128>>(&self, values: &[T]) -> bool {
        let Self { bounds, multiple_of, width: _, coerce: _, coerce_numbers: _ } = self;
        bounds.contains_all(values)
            && multiple_of
                .is_none_or(|divisor| values.iter().all(|&value| divisor.accepts_units(value.into())))
    }

    /// Returns `value` if it is valid.
    #[inline]
    pub fn check(&self, value: i128) -> CheckResult<i128> {
        if self.accepts(value) {
            return Ok(value);
        }
        if let Some(divisor) = self.multiple_of.filter(|_| self.bounds.contains(value)) {
            return Err(divisor.make_violation());
        }
        Err(self.bounds.make_violation(value, &|bound, output| write_scaled(bound, 0, output)))
    }

    /// Converts `token` to an integer, and checks it.
    pub fn read(&self, token: Token<'_>) -> CheckResult<i128> {
        let number = Number::split(token.to_number_text(self.coerce, "an integer")?);
        if !self.accepts_any_notation() && !number.is_integer_literal() {
            return Err(Violation::new(
                Code::Type,
                "expected an integer, found a number with a fraction or exponent",
            ));
        }
        match number.scaled(0) {
            (value, true) => self.check(value),
            (_, false) => Err(Violation::new(Code::Precision, "an integer can't hold the fraction")),
        }
    }
}
