//! Values that a contract says mean null.

use super::tokens::{make_token, parse_single_token};
use crate::constraints::{FloatConstraints, Token};
use crate::json::{Document, Number};
use crate::model::{ChildKey, Container, Type, Value, ValueSchema};

impl ValueSchema {
    /// Whether `token` is one of this field's `null_values`.
    ///
    /// So is whatever the field would read as the same value, so that a null value is never stored as data.
    pub fn means_null(&self, token: Token<'_>) -> bool {
        self.matches_null_value(token, self.ty.coerces())
    }

    /// [`Self::means_null`] for a typed `value`. Its JSON is written to `buffer` if the comparison needs it.
    pub(crate) fn is_null_value(&self, value: Value<'_>, buffer: &mut String) -> bool {
        match value {
            Value::String(text) => self.means_null(Token::String(text)),
            // Only an `encoded` field can list a struct or a list that is not empty.
            Value::Array(container, row) | Value::Object(container, row)
                if !self.encoded && has_children(container, row) =>
            {
                false
            }
            _ => make_token(value, buffer, &mut String::new()).is_ok_and(|token| self.means_null(token)),
        }
    }

    /// [`Self::means_null`] for a CSV cell, where nothing tells `-999` from `"-999"`.
    #[cfg(feature = "io")]
    pub(crate) fn cell_means_null(&self, text: &str) -> bool {
        self.matches_null_value(Token::String(text), true)
    }

    /// Whether a table's `value` is NaN or an infinity that `null_values` lists, with or without `non_finite`.
    #[cfg(feature = "io")]
    pub(crate) fn is_non_finite_null(&self, value: f64) -> bool {
        !value.is_finite() && self.means_null(Token::String(crate::constraints::get_non_finite_name(value)))
    }

    fn matches_null_value(&self, token: Token<'_>, coerce: bool) -> bool {
        let mut token_buffer = String::new();
        let mut null_buffer = String::new();
        let mut unescaped = String::new();
        let token = self.convert_token(token, coerce, &mut token_buffer);
        let mut is_match =
            |null: Token<'_>| self.is_same_value(self.convert_token(null, coerce, &mut null_buffer), token);
        self.null_values.iter().any(|null| match null {
            Document::String(text) => {
                is_match(Token::String(text))
                    || self.encoded && parse_single_token(text, &mut unescaped).is_ok_and(&mut is_match)
            }
            Document::Number(digits) => is_match(Token::Number(digits)),
            Document::Bool(value) => is_match(Token::Bool(*value)),
            Document::Array(_) => is_match(Token::Array("[]")),
            Document::Object(_) => is_match(Token::Object("{}")),
            Document::Null => false,
        })
    }

    /// A value once it has been coerced and normalized.
    fn convert_token<'a>(&self, token: Token<'a>, coerce: bool, buffer: &'a mut String) -> Token<'a> {
        match (&self.ty, token) {
            (Type::String(constraints), Token::String(text)) => {
                Token::String(constraints.apply_normalizers(text, buffer))
            }
            _ if !coerce => token,
            (Type::String(constraints), Token::Number(text)) => {
                Token::String(constraints.apply_normalizers(text, buffer))
            }
            (Type::Bool { .. }, _) if let Ok(value) = token.to_bool(true) => Token::Bool(value),
            (Type::Binary(_) | Type::Enum(_) | Type::Json(_), _) => token,
            (_, Token::String(text)) if Number::is_valid(text) => Token::Number(text),
            _ => token,
        }
    }

    fn is_same_value(&self, null: Token<'_>, token: Token<'_>) -> bool {
        let is_empty = |brackets: &str| brackets[1..brackets.len() - 1].trim_ascii().is_empty();
        match (&self.ty, null, token) {
            _ if null == token => true,
            (Type::Temporal(constraints), ..) if let Ok(null) = constraints.parse_units(null) => {
                constraints.parse_units(token) == Ok(null)
            }
            (Type::Float(constraints), Token::Number(null), Token::Number(digits))
                if constraints.round_number(null).is_finite() =>
            {
                is_same_float(constraints, null, digits)
            }
            (_, Token::Number(null), Token::Number(digits)) => is_same_number(null, digits),
            (_, Token::Array(null), Token::Array(text)) | (_, Token::Object(null), Token::Object(text)) => {
                is_empty(null) && is_empty(text)
            }
            _ => false,
        }
    }
}

/// Whether `container` has a child at `row` other than `_extra`, which may be empty.
fn has_children(container: &dyn Container, row: usize) -> bool {
    let mut has_children = false;
    container.visit_children(row, &mut |key, _| has_children |= !matches!(key, ChildKey::Extra));
    has_children
}

fn is_same_number(left: &str, right: &str) -> bool {
    let left = Number::split(left);
    let right = Number::split(right);
    // Most numbers differ in their integer part, which is found without allocating.
    left.scaled(0) == right.scaled(0) && left.canonical() == right.canonical()
}

/// Whether the number `digits` is the null value `null` of a float field. An integer literal is never rounded.
fn is_same_float(constraints: &FloatConstraints, null: &str, digits: &str) -> bool {
    let value = constraints.round_number(null);
    if value != constraints.round_number(digits) {
        return false;
    }
    if constraints.is_inexact_integer(digits, value) {
        return is_same_number(null, digits);
    }
    if !constraints.is_inexact_integer(null, value) {
        return true;
    }
    // If `value` is written as the number `null`, storing it would restore it as null.
    let mut written = String::new();
    constraints.write_json(value, &mut written);
    is_same_number(null, digits) || is_same_number(null, &written)
}
