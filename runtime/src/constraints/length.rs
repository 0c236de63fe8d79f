//! `min_length` and `max_length`.

use super::CheckResult;
use crate::{Code, Violation};

/// The inclusive range of the length of a string, list or map.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LengthBounds {
    /// The smallest valid length.
    pub min: usize,
    /// The largest valid length.
    pub max: usize,
}

impl Default for LengthBounds {
    fn default() -> Self {
        Self { min: 0, max: usize::MAX }
    }
}

impl LengthBounds {
    /// Whether `length` is valid.
    #[inline(always)]
    pub fn accepts(&self, length: usize) -> bool {
        self.min <= length && length <= self.max
    }

    /// Whether the number of code points in `text` is valid.
    #[inline(always)]
    pub(super) fn accepts_text(&self, text: &str) -> bool {
        // A code point has one to four bytes, so the byte length decides most cases without counting.
        text.len() <= self.max && text.len().div_ceil(4) >= self.min || self.accepts(text.chars().count())
    }

    /// Checks `length`. `unit_name` is the plural of what it counts, for the message.
    #[inline(always)]
    pub fn check(&self, length: usize, unit_name: &str) -> CheckResult<()> {
        if self.accepts(length) { Ok(()) } else { Err(self.make_violation(length, unit_name)) }
    }

    #[cold]
    pub(super) fn make_violation(&self, length: usize, unit_name: &str) -> Violation {
        let (relation, bound) = if length < self.min { ("least", self.min) } else { ("most", self.max) };
        Violation::new(Code::Length, format!("the number of {unit_name} must be at {relation} {bound}"))
    }
}
