//! Bare `NaN`, `Infinity` and `-Infinity`, which are not JSON but which Python writes by default.

use super::{Cursor, SyntaxError};

impl<'a> Cursor<'a> {
    /// Consumes a bare `NaN`, `Infinity` or `-Infinity` if one is next, and returns its text.
    pub(crate) fn read_non_finite(&mut self) -> Option<&'static str> {
        let literal = match self.peek() {
            b'N' => "NaN",
            b'I' => "Infinity",
            b'-' => "-Infinity",
            _ => return None,
        };
        self.expect_literal(literal).ok().map(|()| literal)
    }

    /// [`Self::skip_value`] for a value that may hold bare non-finite numbers. Only a field's type can
    /// tell whether one is valid.
    pub(crate) fn skip_lenient_value(&mut self, buffer: &mut String) -> Result<&'a str, SyntaxError> {
        self.skip_any_value::<true>(buffer)
    }

    /// Whether `error`, which this cursor met, is due to a bare non-finite number.
    pub(super) fn is_at_non_finite(&self, error: SyntaxError) -> bool {
        // In `-Infinity`, the sign has been consumed as the start of a number.
        matches!(error, SyntaxError::Value | SyntaxError::Number) && self.clone().read_non_finite().is_some()
    }
}
