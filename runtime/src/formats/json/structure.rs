//! Checks the structure of a JSON record that is too long to decode.
//!
//! Records are delimited by counting brackets. Without this check, a missing bracket or quote in an
//! oversize record would merge the following records into its `too_long` reject.

use crate::json::SyntaxError;

/// The deepest nesting that is tracked, which bounds memory.
const MAX_TRACKED_DEPTH: usize = 1 << 24;

/// The token that must come next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
enum Expected {
    #[default]
    Value,
    Key,
    Colon,
    Separator,
}

/// The token that the last byte belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
enum Token {
    #[default]
    Other,
    OpeningBracket,
    String,
    Escape,
    Literal,
}

/// An incremental check of one value's brackets, strings and separators. Literals and escapes are
/// not checked, since they don't affect where the value ends.
#[derive(Debug, Default)]
pub(in crate::formats) struct StructureValidator {
    closing_brackets: Vec<u8>,
    expected: Expected,
    token: Token,
    byte_count: u64,
    error: Option<SyntaxError>,
}

impl StructureValidator {
    /// Checks the next `bytes` of the value, unless an error has been found.
    pub fn check_bytes(&mut self, bytes: &[u8]) {
        let mut rest = bytes;
        while self.error.is_none() {
            if self.token == Token::String {
                let is_special = |byte: &u8| matches!(byte, b'"' | b'\\' | ..b' ');
                let plain_length = rest.iter().position(is_special).unwrap_or(rest.len());
                self.byte_count += plain_length as u64;
                rest = &rest[plain_length..];
            }
            let Some(&byte) = rest.split_off_first() else { return };
            self.byte_count += 1;
            self.error = self.read_byte(byte).err();
        }
    }

    /// Describes the first error. A value that is still open is left to the check at the end of the input.
    pub fn describe_error(&self) -> Option<String> {
        self.error.map(|error| format!("{error} at byte {}", self.byte_count))
    }

    fn read_byte(&mut self, byte: u8) -> Result<(), SyntaxError> {
        match (self.token, byte) {
            (Token::Escape, _) => self.token = Token::String,
            (Token::String, b'\\') => self.token = Token::Escape,
            (Token::String, b'"') => self.token = Token::Other,
            (Token::String, _) => return Err(SyntaxError::Control),
            (Token::Literal, _) if is_literal_byte(byte) => {}
            (Token::OpeningBracket, b' ' | b'\t' | b'\r' | b'\n') => {}
            (_, b' ' | b'\t' | b'\r' | b'\n') => self.token = Token::Other,
            _ => (self.token, self.expected) = self.start_token(byte)?,
        }
        Ok(())
    }

    /// Returns the token that `byte` starts, and what must follow that token.
    fn start_token(&mut self, byte: u8) -> Result<(Token, Expected), SyntaxError> {
        let closing_bracket = self.closing_brackets.last().copied();
        let may_close = self.expected == Expected::Separator || self.token == Token::OpeningBracket;
        if may_close && closing_bracket == Some(byte) {
            self.closing_brackets.pop();
            return Ok((Token::Other, Expected::Separator));
        }
        match (self.expected, byte) {
            (Expected::Value, b'[' | b'{') if self.closing_brackets.len() == MAX_TRACKED_DEPTH => {
                Err(SyntaxError::TooDeep)
            }
            (Expected::Value, b'[') => {
                self.closing_brackets.push(b']');
                Ok((Token::OpeningBracket, Expected::Value))
            }
            (Expected::Value, b'{') => {
                self.closing_brackets.push(b'}');
                Ok((Token::OpeningBracket, Expected::Key))
            }
            (Expected::Value, b'"') => Ok((Token::String, Expected::Separator)),
            (Expected::Value, _) if is_literal_byte(byte) => Ok((Token::Literal, Expected::Separator)),
            (Expected::Value, _) => Err(SyntaxError::Value),
            (Expected::Key, b'"') => Ok((Token::String, Expected::Colon)),
            (Expected::Key, _) => Err(SyntaxError::Key),
            (Expected::Colon, b':') => Ok((Token::Other, Expected::Value)),
            (Expected::Colon, _) => Err(SyntaxError::Colon),
            (Expected::Separator, _) => match (closing_bracket, byte) {
                (Some(b'}'), b',') => Ok((Token::Other, Expected::Key)),
                (Some(_), b',') => Ok((Token::Other, Expected::Value)),
                (Some(_), _) => Err(SyntaxError::Separator),
                (None, _) => Err(SyntaxError::Trailing),
            },
        }
    }
}

fn is_literal_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.')
}
