//! `min`, `max` and their exclusive forms, for the types that are stored as an integer count of units.

use crate::{Code, Violation};

/// An inclusive range of units. The compiler converts exclusive bounds to inclusive ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bounds {
    /// The smallest valid value.
    pub min: i128,
    /// The largest valid value.
    pub max: i128,
}

impl Bounds {
    /// Whether `units` is in the range.
    #[inline(always)]
    pub fn contains(&self, units: i128) -> bool {
        self.min <= units && units <= self.max
    }

    /// Whether all `values` are in the range.
    #[inline]
    pub(super) fn contains_all<T: Copy + Ord + Into<i128>>(&self, values: &[T]) -> bool {
        // Baseline x86-64 has no vector comparison of 64-bit integers, so theirs is done with sign bits.
        if size_of::<T>() >= size_of::<i64>()
            && let (Ok(min), Ok(max)) = (i64::try_from(self.min), i64::try_from(self.max))
            && let Some(width @ 0..) = max.checked_sub(min)
        {
            let mut sign_bits = 0;
            let mut excess_bits = 0;
            for &value in values {
                let value: i128 = value.into();
                let offset = (value as i64).wrapping_sub(min);
                sign_bits |= offset | width.wrapping_sub(offset);
                excess_bits |= (value >> 64) as i64 ^ (value as i64 >> 63);
            }
            return sign_bits >= 0 && excess_bits == 0;
        }
        let Some(&first) = values.first() else { return true };
        let (min, max) =
            values.iter().fold((first, first), |(min, max), &value| (min.min(value), max.max(value)));
        self.contains(min.into()) && self.contains(max.into())
    }

    /// The violation by `units`, which is outside the range. `write_bound` appends a bound to the message.
    #[cold]
    pub(super) fn make_violation(&self, units: i128, write_bound: &dyn Fn(i128, &mut String)) -> Violation {
        let (relation, bound) = if units < self.min { ("least", self.min) } else { ("most", self.max) };
        let mut message = ["must be at ", relation, " "].concat();
        write_bound(bound, &mut message);
        Violation::new(Code::Range, message)
    }
}
