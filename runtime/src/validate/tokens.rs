//! Tokens, which the constraints take wherever no fast path applies.

use super::{DecodeError, DecodeResult, ValueDecoder};
use crate::constraints::{CheckResult, Token};
use crate::json::{Cursor, SyntaxError};
use crate::model::{Type, Value, ValueSchema};
use crate::violation::Violation;

impl ValueDecoder<'_> {
    /// Consumes the next value as a token, and collects any violation that `check` returns for it.
    #[inline(never)]
    pub(super) fn check_token<T>(
        &mut self,
        check: impl FnOnce(Token<'_>) -> CheckResult<T>,
    ) -> DecodeResult<T> {
        let context = &mut *self.context;
        let token = match self.value {
            None => read_token(&mut self.cursor, &mut context.unescaped)?,
            Some(Value::String(text)) => Token::String(text),
            Some(value) => make_token(*value, &mut context.value_json, &mut context.unescaped)
                .map_err(|violation| context.collector.add(violation))?,
        };
        check(token).map_err(|violation| context.collector.add(violation))
    }

    /// Consumes the next value, and collects the violation that `make_violation` returns for it.
    pub(super) fn reject_token(
        &mut self,
        make_violation: impl FnOnce(Token<'_>) -> Violation,
    ) -> DecodeError {
        let Err(error) = self.check_token::<std::convert::Infallible>(|token| Err(make_violation(token)));
        error
    }

    /// Consumes a value whose JSON type is not the one that `schema` expects.
    #[cold]
    pub(super) fn reject_type(&mut self, schema: &ValueSchema) -> DecodeError {
        let expected = match schema.ty {
            Type::Struct(_) | Type::Map(_) => "an object",
            Type::List(_) => "an array",
            Type::Bool { .. }
            | Type::Int(_)
            | Type::Float(_)
            | Type::Decimal(_)
            | Type::String(_)
            | Type::Binary(_)
            | Type::Enum(_)
            | Type::Temporal(_)
            | Type::Json(_) => schema.ty.name(),
        };
        self.reject_token(|token| token.make_type_violation(expected))
    }
}

/// Consumes the next value. A string with escapes is unescaped into `buffer`.
#[inline(always)]
pub(super) fn read_token<'a: 'b, 'b>(
    cursor: &mut Cursor<'a>,
    buffer: &'b mut String,
) -> Result<Token<'b>, SyntaxError> {
    Ok(match cursor.peek() {
        b'"' => Token::String(cursor.read_string(buffer)?),
        b'-' | b'0'..=b'9' => Token::Number(cursor.read_number()?),
        first_byte => match (first_byte, cursor.skip_value(buffer)?) {
            (b'[', text) => Token::Array(text),
            (b'{', text) => Token::Object(text),
            (b'n', _) => Token::Null,
            _ => Token::Bool(first_byte == b't'),
        },
    })
}

/// [`read_token`] for a value that may hold bare non-finite numbers. Each stands for its string.
#[inline]
pub(crate) fn read_lenient_token<'a: 'b, 'b>(
    cursor: &mut Cursor<'a>,
    buffer: &'b mut String,
) -> Result<Token<'b>, SyntaxError> {
    match cursor.peek() {
        b'[' => cursor.skip_lenient_value(buffer).map(Token::Array),
        b'{' => cursor.skip_lenient_value(buffer).map(Token::Object),
        _ if let Some(literal) = cursor.read_non_finite() => Ok(Token::String(literal)),
        _ => read_token(cursor, buffer),
    }
}

/// The token of `json`, which must be exactly one value.
pub(crate) fn parse_single_token<'a>(
    json: &'a str,
    buffer: &'a mut String,
) -> Result<Token<'a>, SyntaxError> {
    let mut cursor = Cursor::new(json);
    let token = read_token(&mut cursor, buffer)?;
    cursor.expect_end().map(|()| token)
}

/// The token of a typed `value`, for a coercion, a comparison with `null_values` or a violation's message.
/// It borrows from the two buffers.
#[inline(never)]
pub(super) fn make_token<'b>(
    value: Value<'_>,
    json: &'b mut String,
    unescaped: &'b mut String,
) -> CheckResult<Token<'b>> {
    json.clear();
    value.write_json(json)?;
    Ok(match json.as_bytes().first() {
        Some(b'[') => Token::Array(json),
        Some(b'{') => Token::Object(json),
        _ => parse_single_token(json, unescaped).expect("a scalar is written as valid JSON"),
    })
}

/// `text` without surrounding white space, if it is one JSON value. Anything else could be mistaken for
/// other fields once it is inside a record.
#[cfg(feature = "io")]
pub(crate) fn check_single_value(text: &str) -> CheckResult<&str> {
    let mut cursor = Cursor::new(text);
    let value =
        cursor.skip_lenient_value(&mut String::new()).and_then(|value| cursor.expect_end().map(|()| value));
    value.map_err(|error| Violation::new(crate::violation::Code::JsonSyntax, cursor.describe_error(error)))
}
