//! The operators of expressions, which the scalar evaluator and the column kernels both call.

use std::cmp::Ordering;
use std::ops::{BitAnd, BitOr};

use crate::model::{Aggregate, Comparison, Operator};

impl Operator {
    /// The result for integers or decimals, unless it overflows `i64`. They are never divided.
    #[inline(always)]
    pub(crate) fn apply_to_int64(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => None,
        }
    }

    /// [`Self::apply_to_int64`] with the range of `i128`.
    #[inline(always)]
    pub(super) fn apply_to_int128(self, left: i128, right: i128) -> Option<i128> {
        // Checking a 128-bit product is slow.
        if let (Ok(left), Ok(right)) = (i64::try_from(left), i64::try_from(right))
            && let Some(result) = self.apply_to_int64(left, right)
        {
            return Some(result.into());
        }
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => None,
        }
    }

    /// The result for floats, which may not be finite.
    #[inline(always)]
    pub(crate) fn apply_to_floats(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
        }
    }
}

impl Comparison {
    /// Whether `left` has this relation to `right`. Only `!=` holds for NaN.
    #[inline(always)]
    pub(crate) fn holds_for<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::Less => left < right,
            Self::LessOrEqual => left <= right,
            Self::Greater => left > right,
            Self::GreaterOrEqual => left >= right,
        }
    }
}

impl Aggregate {
    /// One step of `min` or `max`, which keeps `current` if the two are equal. NaN gives `None`.
    #[inline(always)]
    pub(crate) fn select_extreme<T: PartialOrd>(self, current: T, candidate: T) -> Option<T> {
        let preferred_order = if self == Self::Min { Ordering::Less } else { Ordering::Greater };
        Some(if candidate.partial_cmp(&current)? == preferred_order { candidate } else { current })
    }
}

/// A value of three-valued logic, which is null where it is neither true nor false. `B` is a `bool`, or a
/// bit for each of several rows.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ternary<B> {
    pub is_true: B,
    pub is_false: B,
}

impl<B: BitAnd<Output = B> + BitOr<Output = B>> Ternary<B> {
    #[inline(always)]
    pub fn negate(self) -> Self {
        Self { is_true: self.is_false, is_false: self.is_true }
    }

    /// `||` if the `deciding` value is true, and `&&` if it is false.
    #[inline(always)]
    pub fn combine(self, deciding: bool, other: Self) -> Self {
        if deciding {
            Self { is_true: self.is_true | other.is_true, is_false: self.is_false & other.is_false }
        } else {
            Self { is_true: self.is_true & other.is_true, is_false: self.is_false | other.is_false }
        }
    }
}

/// `len` of a string, in code points.
#[inline]
pub(crate) fn count_characters(text: &str) -> i64 {
    text.chars().count() as i64
}
