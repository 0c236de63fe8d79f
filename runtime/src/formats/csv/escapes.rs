//! Doubled quotes, and the escape sequences that databases and Spark write.

/// After the escape character, and as an entire unquoted cell, it means null.
const NULL_LETTER: u8 = b'N';

/// The characters that a cell's text is escaped with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Escaping {
    pub quote: Option<u8>,
    pub escape: Option<u8>,
}

impl Escaping {
    /// Appends what the content of a cell, `text`, stands for. A sequence that is not known appends nothing.
    #[inline(never)]
    pub fn unescape_text(self, text: &str, output: &mut String) {
        let is_special = |byte| Some(byte) == self.quote || Some(byte) == self.escape;
        let mut rest = text;
        while let Some(index) = rest.bytes().position(is_special) {
            output.push_str(&rest[..index]);
            let mut following = rest[index + 1..].chars();
            output.extend(following.next().and_then(decode_sequence));
            rest = following.as_str();
        }
        output.push_str(rest);
    }
}

/// The character that `character` stands for after the escape character.
pub(super) fn decode_sequence(character: char) -> Option<char> {
    match character {
        '0' => Some('\0'),
        'b' => Some('\u{8}'),
        'f' => Some('\u{c}'),
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        'v' => Some('\u{b}'),
        'Z' => Some('\u{1a}'),
        // Programs disagree on these: `\x41` is `A` to PostgreSQL, and `x41` to MySQL.
        _ if character.is_alphanumeric() => None,
        _ => Some(character),
    }
}

/// The character after each `escape` in `text`. It is `None` if the text ends there.
pub(super) fn iter_sequences(text: &str, escape: u8) -> impl Iterator<Item = Option<char>> {
    let mut characters = text.chars();
    std::iter::from_fn(move || {
        characters.find(|&character| character == escape.into()).map(|_| characters.next())
    })
}

#[inline(always)]
pub(super) fn is_null_marker(cell: &[u8], escape: u8) -> bool {
    cell == [escape, NULL_LETTER]
}

pub(super) fn format_null_marker(escape: u8) -> String {
    [escape, NULL_LETTER].into_iter().map(char::from).collect()
}
