//! The input of a constraint: a value that has not been converted to its type.

use super::CheckResult;
use crate::json::Number;
use crate::{Code, Violation};

/// One JSON value of the input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token<'a> {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// The text of a JSON number.
    Number(&'a str),
    /// A string, unescaped.
    String(&'a str),
    /// The text of an array.
    Array(&'a str),
    /// The text of an object.
    Object(&'a str),
}

impl<'a> Token<'a> {
    /// The `type` violation by this token. `expected` describes the valid type.
    #[cold]
    pub fn make_type_violation(self, expected: &str) -> Violation {
        let found = match self {
            Token::Null => "null",
            Token::Bool(_) => "a boolean",
            Token::Number(_) => "a number",
            Token::String(_) => "a string",
            Token::Array(_) => "an array",
            Token::Object(_) => "an object",
        };
        Violation::new(Code::Type, ["expected ", expected, ", found ", found].concat())
    }

    /// Returns the text of a number or, with `coerce`, of a string that contains one.
    #[inline]
    pub(super) fn to_number_text(self, coerce: bool, expected: &str) -> CheckResult<&'a str> {
        self.find_number_text(coerce).ok_or_else(|| self.make_type_violation(expected))
    }

    /// [`Self::to_number_text`] without a violation.
    #[inline]
    pub(super) fn find_number_text(self, coerce: bool) -> Option<&'a str> {
        match self {
            Token::Number(text) => Some(text),
            Token::String(text) if coerce && Number::is_valid(text) => Some(text),
            _ => None,
        }
    }

    /// Converts a boolean or, with `coerce`, the string `"true"` or `"false"`.
    #[inline]
    pub fn to_bool(self, coerce: bool) -> CheckResult<bool> {
        match self {
            Token::Bool(value) => Ok(value),
            Token::String(text @ ("true" | "false")) if coerce => Ok(text == "true"),
            other => Err(other.make_type_violation("a boolean")),
        }
    }
}
