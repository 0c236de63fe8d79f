//! The JSON writer, which produces all brackets, commas, keys and string escapes.

use std::fmt::Write;
use std::ops::Range;

use super::KeyToken;
use crate::util::simd::find_plain_text_end;

/// Text of up to this many bytes is copied as a block of this size.
const BLOCK_BYTES: usize = 32;

/// A key that is written many times. It is escaped once, and is copied with its comma and colon in one step.
#[cfg(feature = "io")]
pub(crate) struct PreparedKey {
    /// The comma, the key and the colon, and then a block of padding.
    text: String,
    length: usize,
}

#[cfg(feature = "io")]
impl PreparedKey {
    pub fn new(key: &str) -> Self {
        let mut text = String::with_capacity(key.len() + 2 * BLOCK_BYTES);
        text.push(',');
        JsonWriter::new(&mut text).write_key(key);
        let length = text.len();
        text.extend([' '; BLOCK_BYTES]);
        Self { text, length }
    }
}

/// Appends one compact JSON value to a string. The caller balances the brackets and pairs keys with values.
#[derive(Debug)]
pub struct JsonWriter<'a> {
    output: &'a mut String,
    needs_comma: bool,
}

impl<'a> JsonWriter<'a> {
    /// A writer that appends to `output`.
    #[inline]
    pub fn new(output: &'a mut String) -> Self {
        Self { output, needs_comma: false }
    }

    /// Starts a value, and returns the output so that the caller can append its JSON.
    #[inline(always)]
    pub fn begin_value(&mut self) -> &mut String {
        if self.needs_comma {
            self.output.push(',');
        }
        self.needs_comma = true;
        self.output
    }

    /// Writes an object. `write_members` writes its keys and values.
    #[inline(always)]
    pub fn write_object<T>(&mut self, write_members: impl FnOnce(&mut JsonWriter<'_>) -> T) -> T {
        self.write_container('{', '}', write_members)
    }

    /// Writes an array. `write_elements` writes its values.
    #[inline(always)]
    pub fn write_array<T>(&mut self, write_elements: impl FnOnce(&mut JsonWriter<'_>) -> T) -> T {
        self.write_container('[', ']', write_elements)
    }

    #[inline(always)]
    fn write_container<T>(
        &mut self,
        open: char,
        close: char,
        write_children: impl FnOnce(&mut JsonWriter<'_>) -> T,
    ) -> T {
        self.begin_value().push(open);
        let result = write_children(&mut JsonWriter::new(self.output));
        self.output.push(close);
        result
    }

    /// Writes the value from `write_value` as a string that holds its JSON, as an `encoded` field has
    /// it. Null stays null.
    pub fn write_encoded<T>(&mut self, write_value: impl FnOnce(&mut JsonWriter<'_>) -> T) -> T {
        let output = self.begin_value();
        let start = output.len();
        let result = write_value(&mut JsonWriter::new(output));
        if &output[start..] != "null" {
            let json = output.split_off(start);
            write_string(&json, output);
        }
        result
    }

    /// Writes `key` and its colon. The next value belongs to it.
    #[inline]
    pub fn write_key(&mut self, key: &str) -> &mut Self {
        self.write_string(key);
        self.end_key()
    }

    /// [`Self::write_key`] for a constant that has no character to escape.
    #[inline(always)]
    pub fn write_plain_key(&mut self, key: &'static str) -> &mut Self {
        self.write_plain_string(key, 0..key.len());
        self.end_key()
    }

    /// [`Self::write_key`] for a key that is already escaped.
    #[inline(always)]
    pub fn write_key_token(&mut self, token: &KeyToken) -> &mut Self {
        self.write_raw(token.as_str());
        self.needs_comma = false;
        self
    }

    /// [`Self::write_key`] for a key that is written many times.
    #[cfg(feature = "io")]
    #[inline(always)]
    pub(crate) fn write_prepared_key(&mut self, key: &PreparedKey) -> &mut Self {
        push_range(&key.text, usize::from(!self.needs_comma)..key.length, self.output);
        self.needs_comma = false;
        self
    }

    /// Makes the value that was just written the key of the next one.
    #[inline]
    pub fn end_key(&mut self) -> &mut Self {
        self.output.push(':');
        self.needs_comma = false;
        self
    }

    /// Writes the members of the JSON text `object` as members of the current object.
    pub fn write_members_of(&mut self, object: &str) {
        let members = object.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
        let members = members.unwrap_or_default().trim_ascii();
        if !members.is_empty() {
            self.write_raw(members);
        }
    }

    /// Writes text that is already JSON.
    #[inline(always)]
    pub fn write_raw(&mut self, json: &str) {
        self.begin_value().push_str(json);
    }

    /// Writes `null`.
    #[inline]
    pub fn write_null(&mut self) {
        self.write_raw("null");
    }

    /// Writes `true` or `false`.
    #[inline]
    pub fn write_bool(&mut self, value: bool) {
        self.write_raw(if value { "true" } else { "false" });
    }

    /// Writes an integer.
    #[inline]
    pub fn write_integer(&mut self, value: impl itoa::Integer) {
        self.write_raw(itoa::Buffer::new().format(value));
    }

    /// Writes a string.
    #[inline]
    pub fn write_string(&mut self, text: &str) {
        write_string(text, self.begin_value());
    }

    /// [`Self::write_string`] for the string at `range` in `text`, which has no character to escape.
    #[inline(always)]
    pub(crate) fn write_plain_string(&mut self, text: &str, range: Range<usize>) {
        debug_assert_eq!(find_plain_text_end(text[range.clone()].as_bytes(), 0), range.len());
        let output = self.begin_value();
        output.push('"');
        push_range(text, range, output);
        output.push('"');
    }
}

/// Appends `text[range]`. Copying a whole block and truncating it has no call, and no branch on the length.
#[inline(always)]
fn push_range(text: &str, range: Range<usize>, output: &mut String) {
    let end = output.len() + range.len();
    match text.get(range.start..range.start + BLOCK_BYTES) {
        Some(block) if range.len() <= BLOCK_BYTES => {
            output.push_str(block);
            output.truncate(end);
        }
        _ => output.push_str(&text[range]),
    }
}

/// Appends `text` as a JSON string.
pub fn write_string(text: &str, output: &mut String) {
    output.push('"');
    let mut start = 0;
    loop {
        let end = find_plain_text_end(text.as_bytes(), start);
        output.push_str(&text[start..end]);
        match text.as_bytes().get(end) {
            None => return output.push('"'),
            Some(b'"') => output.push_str("\\\""),
            Some(b'\\') => output.push_str("\\\\"),
            Some(b'\n') => output.push_str("\\n"),
            Some(b'\r') => output.push_str("\\r"),
            Some(b'\t') => output.push_str("\\t"),
            Some(control) => _ = write!(output, "\\u{control:04x}"),
        }
        start = end + 1;
    }
}

/// Replaces each line feed in `output[start..]` with a space. JSON has them only between tokens.
pub(crate) fn join_lines_from(start: usize, output: &mut String) {
    if output[start..].contains('\n') {
        let json = output.split_off(start);
        output.push_str(&json.replace('\n', " "));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn push_range_appends_every_substring() {
        let text = "aé€😀".repeat(8);
        let boundaries: Vec<_> = (0..=text.len()).filter(|&index| text.is_char_boundary(index)).collect();
        for (index, &start) in boundaries.iter().enumerate() {
            for &end in &boundaries[index..] {
                let mut output = "é".to_owned();
                push_range(&text, start..end, &mut output);
                assert_eq!(output, format!("é{}", &text[start..end]));
            }
        }
    }

    #[test]
    fn commas_separate_only_the_members_that_are_written() {
        let mut output = "[".to_owned();
        JsonWriter::new(&mut output).write_object(|object| {
            object.write_members_of("{ }");
            object.write_key("a\n").write_array(|array| {
                array.write_object(|_| {});
                array.write_integer(-1);
                array.write_encoded(|inner| inner.write_string("x"));
                array.write_encoded(|inner| inner.write_null());
            });
            object.write_members_of(r#"{ "b":1 }"#);
            object.write_key_token(&KeyToken::new("c")).write_bool(true);
        });
        assert_eq!(output, r#"[{"a\n":[{},-1,"\"x\"",null],"b":1,"c":true}"#);
    }
}
