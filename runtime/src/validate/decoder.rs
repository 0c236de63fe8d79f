//! The decoder, and how it moves to other inputs: values, their children, and embedded JSON.

use super::tokens::read_lenient_token;
use super::{DecodeError, DecodeResult, ValidationContext};
use crate::constraints::Token;
use crate::json::{Cursor, SyntaxError};
use crate::model::{ChildKey, Container, Value, ValueSchema};
use crate::violation::path::PathSegment;
use crate::violation::{Code, Violation};

/// Decodes and checks the values of one record.
#[derive(Debug)]
pub struct ValueDecoder<'a> {
    pub(super) cursor: Cursor<'a>,
    /// The input, if it is not JSON text. The cursor is then empty, so every fast path for text fails.
    pub(super) value: Option<&'a Value<'a>>,
    pub(super) context: &'a mut ValidationContext,
}

impl<'a> ValueDecoder<'a> {
    #[inline(always)]
    pub(super) fn from_value(value: &'a Value<'a>, context: &'a mut ValidationContext) -> Self {
        // Null and the Booleans are constant text, so that reading JSON needs no test for them as values.
        let (text, value) = match *value {
            Value::Null => ("null", None),
            Value::Bool(true) => ("true", None),
            Value::Bool(false) => ("false", None),
            Value::Json(text) => (text, None),
            _ => ("", Some(value)),
        };
        Self { cursor: Cursor::new(text), value, context }
    }

    /// Collects a violation by the value that was just read.
    pub fn reject(&mut self, violation: Violation) -> DecodeError {
        self.context.collector.add(violation)
    }

    /// Collects the `result` of the user's check function `name`.
    pub fn report_check(
        &mut self,
        name: &str,
        result: Result<(), impl std::fmt::Display>,
    ) -> DecodeResult<()> {
        result.map_err(|message| {
            let path = PathSegment::Key(name).append_to("");
            self.reject(Violation::new(Code::Check, message.to_string()).at(path))
        })
    }

    /// A decoder of other JSON text in the same record.
    #[inline(always)]
    pub(crate) fn with_json<'b>(&'b mut self, json: &'b str) -> ValueDecoder<'b> {
        ValueDecoder { cursor: Cursor::new(json), value: None, context: self.context }
    }

    /// A decoder of another value in the same record, such as a default or a CSV cell.
    #[inline(always)]
    pub(crate) fn with_value<'b>(&'b mut self, value: &'b Value<'b>) -> ValueDecoder<'b> {
        ValueDecoder::from_value(value, self.context)
    }

    /// Calls `decode` with a decoder of each child of `container` at `row`, until it returns an error.
    pub(super) fn decode_children(
        &mut self,
        container: &dyn Container,
        row: usize,
        mut decode: impl FnMut(&mut ValueDecoder<'_>, ChildKey<'_>) -> DecodeResult<()>,
    ) -> DecodeResult<()> {
        let remaining_depth = self.cursor.remaining_depth().checked_sub(1).ok_or(SyntaxError::TooDeep)?;
        let mut result = Ok(());
        container.visit_children(row, &mut |key, value| {
            if result.is_ok() {
                let mut child = self.with_value(&value);
                child.cursor.set_remaining_depth(remaining_depth);
                result = decode(&mut child, key);
            }
        });
        result
    }

    /// Calls `decode` with a decoder of the content of an `encoded` field or element.
    #[inline(never)]
    pub(crate) fn decode_encoded(
        &mut self,
        schema: &ValueSchema,
        decode: &mut dyn FnMut(&mut ValueDecoder<'_>) -> DecodeResult<()>,
    ) -> DecodeResult<()> {
        let mut buffer = String::new();
        let mut lookahead = self.cursor.clone();
        let token = match self.value {
            Some(Value::Decoded(inner)) => return decode(&mut self.with_value(inner)),
            Some(Value::String(text)) => Some(Token::String(text)),
            Some(value) if schema.is_null_value(*value, &mut String::new()) => return decode(self),
            Some(_) => None,
            None => read_lenient_token(&mut lookahead, &mut buffer).ok(),
        };
        match token {
            Some(token) if self.context.is_annotated || token == Token::Null || schema.means_null(token) => {
                decode(self)
            }
            Some(Token::String(json)) => {
                self.cursor = lookahead;
                self.decode_embedded(json, decode)
            }
            _ => Err(self.reject_token(|token| token.make_type_violation("a string that holds JSON"))),
        }
    }

    /// Decodes JSON that is embedded in the record. A syntax error in it invalidates only that value.
    pub(crate) fn decode_embedded<T>(
        &mut self,
        json: &str,
        decode: impl FnOnce(&mut ValueDecoder<'_>) -> DecodeResult<T>,
    ) -> DecodeResult<T> {
        let violation_count = self.context.collector.total_count();
        let pending_count = self.context.arena.pending_count();
        let mut inner = self.with_json(json);
        let result = decode(&mut inner);
        match (result, inner.cursor.expect_end()) {
            (Err(DecodeError::Syntax(error)), _) | (_, Err(error)) => {
                let violation = inner.make_syntax_violation(error, violation_count);
                self.context.arena.truncate_pending(pending_count);
                Err(self.reject(violation))
            }
            (result, Ok(())) => result,
        }
    }

    /// Text that is not JSON has that violation and no other, so all after the first `kept_count` are discarded.
    #[cold]
    pub(super) fn make_syntax_violation(&mut self, error: SyntaxError, kept_count: usize) -> Violation {
        self.context.collector.truncate(kept_count);
        let code = if error == SyntaxError::TooDeep { Code::TooDeep } else { Code::JsonSyntax };
        Violation::new(code, self.cursor.describe_error(error))
    }
}
