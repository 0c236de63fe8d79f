//! An offset in JSON text, and the grammar of everything but strings.

use super::write_string;

/// The deepest nesting that a record may have.
pub const MAX_DEPTH: usize = 128;

/// Why text is not JSON. The cursor is left at the error.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SyntaxError {
    #[error("expected a value")]
    Value,
    #[error("expected a key in double quotes")]
    Key,
    #[error("expected `:`")]
    Colon,
    #[error("expected a comma or a closing bracket")]
    Separator,
    #[error("malformed number")]
    Number,
    #[error("a string is not closed")]
    OpenString,
    #[error("a control character in a string")]
    Control,
    #[error("malformed escape")]
    Escape,
    #[error("half of a surrogate pair")]
    Surrogate,
    #[error("text after the value")]
    Trailing,
    #[error("nested deeper than {MAX_DEPTH}")]
    TooDeep,
}

/// A key as producers usually write it (`"qty":`), ready to be compared a machine word at a time.
#[derive(Debug, Clone)]
pub struct KeyToken {
    head: u128,
    mask: u128,
    text: Box<str>,
}

impl KeyToken {
    /// The token for a key.
    pub fn new(key: &str) -> Self {
        Self::with_affixes("", key, ":")
    }

    /// The tokens for a key with the comma before it: without spaces, and with one after the comma and the colon.
    pub fn after_comma(key: &str) -> [Self; 2] {
        [Self::with_affixes(",", key, ":"), Self::with_affixes(", ", key, ": ")]
    }

    fn with_affixes(prefix: &str, key: &str, suffix: &str) -> Self {
        let mut text = prefix.to_owned();
        write_string(key, &mut text);
        text.push_str(suffix);
        let mut head = [0; 16];
        let mut mask = [0; 16];
        for (index, byte) in text.bytes().take(16).enumerate() {
            head[index] = byte;
            mask[index] = 0xff;
        }
        Self { head: u128::from_le_bytes(head), mask: u128::from_le_bytes(mask), text: text.into() }
    }

    /// The key in quotes, with its colon.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    #[inline(always)]
    fn is_prefix_of(&self, rest: &[u8]) -> bool {
        let text = self.text.as_bytes();
        let Some(head) = rest.first_chunk() else {
            return rest.first() == text.first() && rest.starts_with(text);
        };
        u128::from_le_bytes(*head) & self.mask == self.head
            && match text.len() {
                ..=16 => true,
                len @ ..=32 => rest.get(..len).and_then(<[u8]>::last_chunk::<16>) == text.last_chunk(),
                _ => rest.starts_with(text),
            }
    }
}

/// Reads JSON text from left to right.
#[derive(Debug, Clone)]
pub struct Cursor<'a> {
    pub(super) text: &'a str,
    pub(super) offset: usize,
    /// How many more arrays and objects may be opened.
    pub(super) remaining_depth: usize,
}

impl<'a> Cursor<'a> {
    /// A cursor at the start of `text`.
    #[inline(always)]
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, remaining_depth: MAX_DEPTH }
    }

    /// How many bytes have been read.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// How many more arrays and objects may be opened.
    #[inline(always)]
    pub(crate) fn remaining_depth(&self) -> usize {
        self.remaining_depth
    }

    #[inline(always)]
    pub(crate) fn set_remaining_depth(&mut self, depth: usize) {
        self.remaining_depth = depth;
    }

    /// Checks that the valid `json` would not be nested too deeply at the cursor.
    pub(crate) fn check_depth(&self, json: &str) -> Result<(), SyntaxError> {
        if json.bytes().filter(|byte| matches!(byte, b'[' | b'{')).count() > self.remaining_depth {
            let mut cursor = Cursor::new(json);
            cursor.remaining_depth = self.remaining_depth;
            cursor.skip_value(&mut String::new())?;
        }
        Ok(())
    }

    /// The text read since `offset`.
    #[inline(always)]
    pub fn text_since(&self, offset: usize) -> &'a str {
        // Indexing by a range of two ends is a call.
        self.text.split_at(self.offset).0.split_at(offset).1
    }

    /// The bytes not yet read.
    #[inline(always)]
    pub(crate) fn remaining(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.offset..]
    }

    /// Consumes complete characters that the caller has read from [`Self::remaining`].
    #[inline(always)]
    pub(crate) fn advance(&mut self, bytes: usize) {
        self.offset += bytes;
    }

    /// The next byte, or 0 at the end, which is a syntax error like a real NUL.
    #[inline(always)]
    pub(super) fn current_byte(&self) -> u8 {
        self.text.as_bytes().get(self.offset).copied().unwrap_or(0)
    }

    /// Consumes white space, and returns the next byte without consuming it.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        loop {
            let byte = self.current_byte();
            if byte > b' ' || !matches!(byte, b' ' | b'\t' | b'\r' | b'\n') {
                return byte;
            }
            self.offset += 1;
        }
    }

    /// Consumes the next byte if it is `byte`.
    #[inline(always)]
    pub(super) fn consume_byte(&mut self, byte: u8) -> bool {
        let is_match = self.peek() == byte;
        self.offset += usize::from(is_match);
        is_match
    }

    /// Consumes the opening bracket at the cursor, and returns whether a member follows.
    #[inline(always)]
    pub fn open_container(&mut self, close: u8) -> Result<bool, SyntaxError> {
        if self.remaining_depth == 0 {
            return Err(SyntaxError::TooDeep);
        }
        self.offset += 1;
        let empty = self.consume_byte(close);
        self.remaining_depth -= usize::from(!empty);
        Ok(!empty)
    }

    /// Consumes what follows a member, and returns whether another comes.
    #[inline(always)]
    pub fn has_next_member(&mut self, close: u8) -> Result<bool, SyntaxError> {
        let byte = self.peek();
        if byte == b',' {
            self.offset += 1;
            Ok(true)
        } else if byte == close {
            self.offset += 1;
            self.remaining_depth += 1;
            Ok(false)
        } else {
            Err(SyntaxError::Separator)
        }
    }

    /// Consumes a key and its colon if they are written exactly as `token`.
    #[inline(always)]
    pub fn consume_key(&mut self, token: &KeyToken) -> bool {
        self.peek();
        let is_match = token.is_prefix_of(self.remaining());
        if is_match {
            self.offset += token.text.len();
        }
        is_match
    }

    /// Consumes a comma, a key and its colon if they are written as one of `tokens`.
    #[inline(always)]
    pub fn consume_next_key(&mut self, tokens: &[KeyToken; 2]) -> bool {
        let rest = self.remaining();
        let token = &tokens[usize::from(rest.get(1) == Some(&b' '))];
        let is_match = token.is_prefix_of(rest);
        if is_match {
            self.offset += token.text.len();
        }
        is_match
    }

    /// Consumes `null`, `true` or `false`.
    #[inline(always)]
    pub fn expect_literal(&mut self, literal: &'static str) -> Result<(), SyntaxError> {
        if !self.remaining().starts_with(literal.as_bytes()) {
            return Err(SyntaxError::Value);
        }
        self.offset += literal.len();
        Ok(())
    }

    /// Consumes the number at the cursor, and returns its text.
    #[inline]
    pub fn read_number(&mut self) -> Result<&'a str, SyntaxError> {
        let start = self.offset;
        self.offset += usize::from(self.current_byte() == b'-');
        let has_leading_zero = self.current_byte() == b'0';
        if self.consume_digits()? > 1 && has_leading_zero {
            return Err(SyntaxError::Number);
        }
        if self.current_byte() == b'.' {
            self.offset += 1;
            self.consume_digits()?;
        }
        if self.current_byte() | 0x20 == b'e' {
            self.offset += 1;
            self.offset += usize::from(matches!(self.current_byte(), b'+' | b'-'));
            self.consume_digits()?;
        }
        Ok(self.text_since(start))
    }

    #[inline(always)]
    fn consume_digits(&mut self) -> Result<usize, SyntaxError> {
        let count = self.remaining().iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.offset += count;
        if count == 0 { Err(SyntaxError::Number) } else { Ok(count) }
    }

    /// Consumes any value, checking its syntax, and returns its text. Escapes are undone in `buffer`.
    #[inline]
    pub fn skip_value(&mut self, buffer: &mut String) -> Result<&'a str, SyntaxError> {
        self.skip_any_value::<false>(buffer)
    }

    pub(super) fn skip_any_value<const ALLOWS_NON_FINITE: bool>(
        &mut self,
        buffer: &mut String,
    ) -> Result<&'a str, SyntaxError> {
        let first = self.peek();
        let start = self.offset;
        match first {
            _ if ALLOWS_NON_FINITE && self.read_non_finite().is_some() => {}
            b'"' => drop(self.read_string(buffer)?),
            b'-' | b'0'..=b'9' => drop(self.read_number()?),
            b't' => self.expect_literal("true")?,
            b'f' => self.expect_literal("false")?,
            b'n' => self.expect_literal("null")?,
            b'[' | b'{' => {
                let close = if first == b'[' { b']' } else { b'}' };
                let mut has_next = self.open_container(close)?;
                while has_next {
                    if first == b'{' {
                        self.read_key(buffer)?;
                    }
                    self.skip_any_value::<ALLOWS_NON_FINITE>(buffer)?;
                    has_next = self.has_next_member(close)?;
                }
            }
            _ => return Err(SyntaxError::Value),
        }
        Ok(self.text_since(start))
    }

    /// Checks that only white space is left.
    #[inline]
    pub fn expect_end(&mut self) -> Result<(), SyntaxError> {
        self.peek();
        if self.offset == self.text.len() { Ok(()) } else { Err(SyntaxError::Trailing) }
    }

    /// A message for `error`, with the offset where this cursor met it.
    pub fn describe_error(&self, error: SyntaxError) -> String {
        if self.offset >= self.text.len() {
            format!("{error}, but the text ends")
        } else if self.is_at_non_finite(error) {
            let position = self.offset + 1;
            format!(
                "{error} at byte {position}; a bare NaN or Infinity needs a float field with `non_finite`"
            )
        } else {
            format!("{error} at byte {}", self.offset + 1)
        }
    }
}
