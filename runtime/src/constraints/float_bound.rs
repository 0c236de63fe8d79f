//! `min`, `max` and their exclusive forms, for floats.

use std::cmp::Ordering;

use super::FloatConstraints;
use super::float::compare_with_integer;
use crate::{Code, Violation};

/// The lower or upper bound of a float field.
#[derive(Debug, Clone, PartialEq)]
pub struct FloatBound {
    /// The bound, rounded as the field's values are.
    pub value: f64,
    /// Whether `value` itself is outside the range.
    pub exclusive: bool,
    /// The bound as declared, if it is an integer literal so large that `value` may differ from it.
    pub integer: Option<IntegerBound>,
}

/// A float's bound that is declared as an integer literal, and so is compared exactly.
#[derive(Debug, Clone, PartialEq)]
pub struct IntegerBound {
    /// The literal.
    pub digits: String,
    /// Whether it is declared with `exclusive_min` or `exclusive_max`.
    pub exclusive: bool,
}

impl FloatBound {
    /// Whether it is declared with `exclusive_min` or `exclusive_max`.
    pub fn is_declared_exclusive(&self) -> bool {
        self.integer.as_ref().map_or(self.exclusive, |integer| integer.exclusive)
    }

    /// Whether `value` satisfies this bound as a minimum. NaN does not.
    #[inline(always)]
    pub(super) fn accepts_as_min(&self, value: f64) -> bool {
        value > self.value || value == self.value && !self.exclusive
    }

    /// Whether `value` satisfies this bound as a maximum. NaN does not.
    #[inline(always)]
    pub(super) fn accepts_as_max(&self, value: f64) -> bool {
        value < self.value || value == self.value && !self.exclusive
    }
}

impl FloatConstraints {
    /// The bound for the JSON number `number`, unless it is outside the type's range. `excluded_side` is
    /// how values outside the range compare with it: `Less` for a minimum, `Greater` for a maximum.
    pub fn parse_bound(&self, number: &str, exclusive: bool, excluded_side: Ordering) -> Option<FloatBound> {
        // Adding zero turns -0 into 0, which is the same bound.
        let value = self.round_number(number) + 0.0;
        if !value.is_finite() {
            return None;
        }
        if !self.is_large_integer(number, value) {
            return Some(FloatBound { value, exclusive, integer: None });
        }
        // No float lies between the integer and `value`, so only the verdict on `value` can differ.
        let order = compare_with_integer(value, number);
        Some(FloatBound {
            value,
            exclusive: if order.is_eq() { exclusive } else { order == excluded_side },
            integer: Some(IntegerBound { digits: number.to_owned(), exclusive }),
        })
    }

    /// Appends `bound` as a JSON number that [`Self::parse_bound`] maps to the same bound.
    pub fn write_bound(&self, bound: &FloatBound, output: &mut String) {
        match &bound.integer {
            Some(integer) => output.push_str(&integer.digits),
            None => self.write_json(bound.value, output),
        }
    }

    /// The smallest and largest finite values that the bounds allow.
    pub fn get_finite_range(&self) -> (f64, f64) {
        let largest = if self.is_float32 { f32::MAX.into() } else { f64::MAX };
        let get_successor =
            |value: f64| if self.is_float32 { (value as f32).next_up().into() } else { value.next_up() };
        let min = match &self.min {
            Some(bound) if bound.exclusive => get_successor(bound.value),
            Some(bound) => bound.value,
            None => -largest,
        };
        let max = match &self.max {
            Some(bound) if bound.exclusive => -get_successor(-bound.value),
            Some(bound) => bound.value,
            None => largest,
        };
        (min, max)
    }

    /// The violation of the first bound that `value` breaks, if there is one.
    pub(super) fn find_bound_violation(&self, value: f64) -> Option<Violation> {
        let (bound, [inclusive, exclusive]) = match (&self.min, &self.max) {
            (Some(min), _) if !min.accepts_as_min(value) => (min, ["at least", "more than"]),
            (_, Some(max)) if !max.accepts_as_max(value) => (max, ["at most", "less than"]),
            _ => return None,
        };
        let mut message =
            format!("must be {} ", if bound.is_declared_exclusive() { exclusive } else { inclusive });
        self.write_bound(bound, &mut message);
        Some(Violation::new(Code::Range, message))
    }
}
