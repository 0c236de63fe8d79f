//! The `csv` block of a contract, which a run's options of the same names override.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::json::Document;

/// How a CSV row whose cells are all empty is read, where it would be a valid record.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum EmptyRows {
    /// The row is a record of nulls and defaults.
    Keep,
    /// The row is counted as blank.
    Skip,
}

/// What separates a number's fraction in CSV.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
pub enum DecimalMark {
    /// `1.5`
    #[strum(serialize = ".", serialize = "point")]
    Point,
    /// `1,5`
    #[strum(serialize = ",", serialize = "comma")]
    Comma,
}

impl DecimalMark {
    /// The character that it is written as.
    pub fn to_char(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }
}

/// The character that has some role in a CSV file, such as quoting cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CsvSymbol {
    /// An ASCII character.
    Char(char),
    /// No character has the role.
    None,
}

impl CsvSymbol {
    /// The character, if there is one.
    pub fn to_char(self) -> Option<char> {
        if let Self::Char(character) = self { Some(character) } else { None }
    }
}

impl fmt::Display for CsvSymbol {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Char(character) => character.fmt(formatter),
            Self::None => formatter.write_str("none"),
        }
    }
}

/// A character encoding of the WHATWG Encoding Standard.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TextEncoding(pub(crate) &'static encoding_rs::Encoding);

impl TextEncoding {
    /// The encoding that has this `label`, such as `windows-1252` or `shift_jis`, in any letter case.
    pub fn from_label(label: &str) -> Option<Self> {
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).map(Self)
    }
}

impl fmt::Display for TextEncoding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.name().to_ascii_lowercase())
    }
}

/// The options for reading CSV. Start from [`CsvOptions::default`] and set the fields that differ.
///
/// Where one is `None` in both the run and its contract, input that depends on it is rejected as ambiguous.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct CsvOptions {
    /// The character between cells. By default it is whichever of `,`, `;`, `|` and a tab the header has.
    pub delimiter: Option<char>,
    /// Whether a row names the columns. If not, they are the contract's fields in order.
    pub header: Option<bool>,
    /// How a row of empty cells is read, where it would be a valid record.
    pub empty_rows: Option<EmptyRows>,
    /// The character that encloses a cell. The default is `"`.
    pub quote: Option<CsvSymbol>,
    /// The character that starts an escape sequence. By default there is none, and quotes are doubled.
    pub escape: Option<CsvSymbol>,
    /// The character that starts a line which is not a row. By default there is none.
    pub comment: Option<CsvSymbol>,
    /// The number of lines at the end of each file that are not rows, without counting blank ones.
    pub skip_footer: Option<usize>,
    /// The encoding of the text. By default a byte-order mark decides, and without one it is UTF-8.
    pub encoding: Option<TextEncoding>,
    /// The decimal mark of numbers. By default it is a comma where `;` separates, and otherwise a point.
    pub decimal_mark: Option<DecimalMark>,
    /// The character between groups of three digits. By default there is none.
    pub thousands_separator: Option<CsvSymbol>,
}

const DELIMITER_VALUES: &str = "`tab`, or one ASCII character other than a letter, a digit or a line ending";
const SYMBOL_VALUES: &str = "`none`, or one ASCII punctuation character";
const THOUSANDS_SEPARATOR_VALUES: &str = "`none`, a space, or one of , . ' _";

impl CsvOptions {
    /// The names of the options.
    pub const KEYS: [&str; 10] = [
        "delimiter",
        "header",
        "empty_rows",
        "quote",
        "escape",
        "comment",
        "skip_footer",
        "encoding",
        "decimal_mark",
        "thousands_separator",
    ];

    /// Sets the option `key` to `value`, which is written as in a contract. The error says what was expected.
    pub fn set_option(&mut self, key: &str, value: &str) -> Result<(), String> {
        fn assign<T>(option: &mut Option<T>, value: Option<T>, expected: &str) -> Result<(), String> {
            *option = Some(value.ok_or_else(|| format!("expected {expected}"))?);
            Ok(())
        }
        let character = if matches!(value, "tab" | "\\t") { Some('\t') } else { value.parse().ok() };
        let parse_symbol = |is_allowed: fn(&char) -> bool| match value {
            "none" => Some(CsvSymbol::None),
            _ => character.filter(is_allowed).map(CsvSymbol::Char),
        };
        let symbol = parse_symbol(char::is_ascii_punctuation);
        match key {
            "delimiter" => {
                assign(&mut self.delimiter, character.filter(Self::is_delimiter), DELIMITER_VALUES)
            }
            "header" => assign(&mut self.header, value.parse().ok(), "`true` or `false`"),
            "empty_rows" => assign(&mut self.empty_rows, value.parse().ok(), "`keep` or `skip`"),
            "quote" => assign(&mut self.quote, symbol, SYMBOL_VALUES),
            "escape" => assign(&mut self.escape, symbol, SYMBOL_VALUES),
            "comment" => assign(&mut self.comment, symbol, SYMBOL_VALUES),
            "skip_footer" => assign(&mut self.skip_footer, value.parse().ok(), "a number of lines"),
            "encoding" => assign(
                &mut self.encoding,
                TextEncoding::from_label(value),
                "the name of an encoding, such as `utf-8`, `utf-16le`, `windows-1252` or `shift_jis`",
            ),
            "decimal_mark" => assign(&mut self.decimal_mark, value.parse().ok(), "`point` or `comma`"),
            "thousands_separator" => assign(
                &mut self.thousands_separator,
                parse_symbol(|character| ",.'_ ".contains(*character)),
                THOUSANDS_SEPARATOR_VALUES,
            ),
            _ => Err(format!("expected one of the options {}", Self::KEYS.join(", "))),
        }
    }

    pub(crate) fn is_delimiter(character: &char) -> bool {
        character.is_ascii() && !character.is_ascii_alphanumeric() && !matches!(character, '\0' | '\r' | '\n')
    }

    /// The options that are set, as a contract writes them.
    pub fn to_document(self) -> Document {
        fn to_text(value: Option<impl ToString>) -> Option<Document> {
            value.map(|value| Document::String(value.to_string()))
        }
        let values = [
            to_text(self.delimiter),
            self.header.map(Document::Bool),
            to_text(self.empty_rows.map(<&str>::from)),
            to_text(self.quote),
            to_text(self.escape),
            to_text(self.comment),
            self.skip_footer.map(Document::from),
            to_text(self.encoding),
            to_text(self.decimal_mark.map(DecimalMark::to_char)),
            to_text(self.thousands_separator),
        ];
        let entries = Self::KEYS.into_iter().zip(values);
        Document::from_entries(entries.filter_map(|(key, value)| Some((key, value?))))
    }

    fn from_document(document: &Document) -> Result<Self, String> {
        let mut options = Self::default();
        for (key, value) in document.entries() {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            options
                .set_option(key, &text)
                .map_err(|problem| format!("`{key}` can't be {value}: {problem}"))?;
        }
        Ok(options)
    }

    /// These options, with those of `fallback` where they are not set.
    pub fn with_fallback(self, fallback: Self) -> Self {
        Self {
            delimiter: self.delimiter.or(fallback.delimiter),
            header: self.header.or(fallback.header),
            empty_rows: self.empty_rows.or(fallback.empty_rows),
            quote: self.quote.or(fallback.quote),
            escape: self.escape.or(fallback.escape),
            comment: self.comment.or(fallback.comment),
            skip_footer: self.skip_footer.or(fallback.skip_footer),
            encoding: self.encoding.or(fallback.encoding),
            decimal_mark: self.decimal_mark.or(fallback.decimal_mark),
            thousands_separator: self.thousands_separator.or(fallback.thousands_separator),
        }
    }

    /// Fails if an option has a value that no contract could give it, or if one character has two roles.
    pub fn check_options(self) -> Result<(), String> {
        Self::from_document(&self.to_document())?;
        let syntax_roles = [
            ("delimiter", self.delimiter),
            ("quote", self.get_quote()),
            ("escape", self.get_escape()),
            ("comment", self.get_comment()),
        ];
        let number_roles = [
            ("decimal_mark", self.decimal_mark.map(DecimalMark::to_char)),
            ("thousands_separator", self.get_thousands_separator()),
        ];
        for roles in [&syntax_roles[..], &number_roles] {
            for (index, &(key, character)) in roles.iter().enumerate() {
                if let Some(shared) = character
                    && let Some((other_key, _)) = roles[..index].iter().find(|(_, other)| *other == character)
                {
                    return Err(format!("`{other_key}` and `{key}` can't both be `{shared}`"));
                }
            }
        }
        Ok(())
    }

    /// Whether no option is set.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether a row names the columns.
    pub fn has_header(self) -> bool {
        self.header != Some(false)
    }

    /// The character that opens a quoted cell.
    pub fn get_quote(self) -> Option<char> {
        self.quote.map_or(Some('"'), CsvSymbol::to_char)
    }

    /// The character that starts an escape sequence. A quote that escapes itself is only doubled.
    pub fn get_escape(self) -> Option<char> {
        self.escape?.to_char().filter(|&escape| Some(escape) != self.get_quote())
    }

    /// The character that starts a comment line.
    pub fn get_comment(self) -> Option<char> {
        self.comment?.to_char()
    }

    /// The character between groups of three digits.
    pub fn get_thousands_separator(self) -> Option<char> {
        self.thousands_separator?.to_char()
    }

    /// The decimal mark that is given, or that the thousands separator leaves.
    pub fn get_decimal_mark(self) -> Option<DecimalMark> {
        self.decimal_mark.or(match self.get_thousands_separator() {
            Some('.') => Some(DecimalMark::Comma),
            Some(',') => Some(DecimalMark::Point),
            _ => None,
        })
    }
}

impl Serialize for CsvOptions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_document().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for CsvOptions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_document(&Document::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
