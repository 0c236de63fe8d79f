//! Reads JSON strings.

use super::{Cursor, KeyToken, SyntaxError};
use crate::util::simd::find_plain_text_end;

impl<'a> Cursor<'a> {
    /// Consumes the string whose quote is at the cursor. Only one with escapes is copied, to `buffer`.
    #[inline(always)]
    pub fn read_string<'b>(&mut self, buffer: &'b mut String) -> Result<&'b str, SyntaxError>
    where
        'a: 'b,
    {
        let start = self.offset + 1;
        self.offset = find_plain_text_end(self.text.as_bytes(), start);
        let plain = self.text_since(start);
        if self.current_byte() == b'"' {
            self.offset += 1;
            return Ok(plain);
        }
        self.unescape(plain, buffer)?;
        Ok(buffer)
    }

    /// The string at the cursor and its length in quotes, if one without escapes is there.
    #[inline(always)]
    pub(crate) fn peek_plain_string(&self) -> Option<(&'a str, usize)> {
        if self.current_byte() != b'"' {
            return None;
        }
        let end = find_plain_text_end(self.text.as_bytes(), self.offset + 1);
        if self.text.as_bytes().get(end) != Some(&b'"') {
            return None;
        }
        Some((self.text.split_at(end).0.split_at(self.offset + 1).1, end + 1 - self.offset))
    }

    /// The value of the last member of the object that ends the text, if its comma and key are written as one
    /// of `tokens` and it is a string without escapes. The result is meaningful only if the text is valid.
    #[inline]
    pub(crate) fn peek_last_member(&self, tokens: &[KeyToken; 2]) -> Option<&'a str> {
        let text = self.text.trim_ascii_end().strip_suffix("\"}")?;
        let quote_offset = text.bytes().rposition(|byte| matches!(byte, b'"' | b'\\'))?;
        let (before, string) = text.split_at(quote_offset);
        // A key token ends with a colon or a space, so the quote after it is not escaped.
        let has_key = tokens.iter().any(|token| before.ends_with(token.as_str()));
        string.strip_prefix('"').filter(|_| has_key)
    }

    /// Consumes members, from the key at the cursor to the colon after `key`, and returns whether there is one.
    pub(crate) fn skip_to_member(&mut self, key: &str, buffer: &mut String) -> Result<bool, SyntaxError> {
        while self.read_key(buffer)? != key {
            self.skip_lenient_value(buffer)?;
            if !self.has_next_member(b'}')? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The string under `key` in the object at the cursor, if it has one before any syntax error.
    pub(crate) fn find_string_member<'b>(mut self, key: &str, buffer: &'b mut String) -> Option<&'b str>
    where
        'a: 'b,
    {
        let has_key = self.peek() == b'{'
            && self.open_container(b'}').ok()?
            && self.skip_to_member(key, buffer).ok()?;
        if has_key { self.read_if_string(buffer) } else { None }
    }

    /// Consumes the next value, if it is a valid string.
    #[inline]
    pub(crate) fn read_if_string<'b>(&mut self, buffer: &'b mut String) -> Option<&'b str>
    where
        'a: 'b,
    {
        if self.peek() == b'"' { self.read_string(buffer).ok() } else { None }
    }

    /// Consumes a key and its colon.
    #[inline(always)]
    pub fn read_key<'b>(&mut self, buffer: &'b mut String) -> Result<&'b str, SyntaxError>
    where
        'a: 'b,
    {
        if self.peek() != b'"' {
            return Err(SyntaxError::Key);
        }
        let key = self.read_string(buffer)?;
        if self.consume_byte(b':') { Ok(key) } else { Err(SyntaxError::Colon) }
    }

    #[inline(never)]
    fn unescape(&mut self, plain: &str, buffer: &mut String) -> Result<(), SyntaxError> {
        buffer.clear();
        buffer.push_str(plain);
        loop {
            match self.current_byte() {
                b'"' => break self.offset += 1,
                b'\\' => buffer.push(self.read_escape()?),
                _ if self.offset == self.text.len() => return Err(SyntaxError::OpenString),
                ..0x20 => return Err(SyntaxError::Control),
                _ => {
                    let start = self.offset;
                    self.offset = find_plain_text_end(self.text.as_bytes(), start);
                    buffer.push_str(self.text_since(start));
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn read_escape(&mut self) -> Result<char, SyntaxError> {
        let character = match self.remaining().get(1) {
            Some(&byte @ (b'"' | b'\\' | b'/')) => char::from(byte),
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            _ => return self.read_code_point(),
        };
        self.offset += 2;
        Ok(character)
    }

    #[inline(always)]
    fn read_code_point(&mut self) -> Result<char, SyntaxError> {
        let mut code = self.read_code_unit().ok_or(SyntaxError::Escape)?;
        if (0xd800..0xdc00).contains(&code) {
            let low = self.read_code_unit().filter(|low| (0xdc00..0xe000).contains(low));
            code = 0x10000 + ((code - 0xd800) << 10) + (low.ok_or(SyntaxError::Surrogate)? - 0xdc00);
        }
        char::from_u32(code).ok_or(SyntaxError::Surrogate)
    }

    #[inline(always)]
    fn read_code_unit(&mut self) -> Option<u32> {
        let [b'\\', b'u', digits @ ..] = self.remaining().first_chunk::<6>()? else { return None };
        let unit = digits.iter().fold(0, |unit, &digit| unit << 4 | HEX_DIGIT_VALUES[usize::from(digit)]);
        (unit <= 0xffff).then(|| {
            self.offset += 6;
            unit
        })
    }
}

/// Each byte's value as a hex digit. Any other byte puts the code unit out of range.
const HEX_DIGIT_VALUES: [u32; 256] = {
    let mut table = [0x10000; 256];
    let mut byte = 0;
    while byte < 256 {
        if let Some(value) = (byte as u8 as char).to_digit(16) {
            table[byte] = value;
        }
        byte += 1;
    }
    table
};
