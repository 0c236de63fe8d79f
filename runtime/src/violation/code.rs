//! The codes that classify violations.

use serde::{Deserialize, Serialize};

/// The rule that a record broke. The names are stable, and appear in published directories.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    /// Not RFC 8259 JSON in UTF-8.
    JsonSyntax,
    /// A CSV row with the wrong number of cells, or text after a closing quote.
    CsvSyntax,
    /// The record is not an object.
    ObjectRequired,
    /// A struct or map has the same name twice.
    RepeatedKey,
    /// A field that the contract doesn't declare.
    ExtraKey,
    /// A required field is absent.
    Missing,
    /// Null in a field that is not nullable.
    Null,
    /// The wrong type of value.
    Type,
    /// A malformed or impossible date, time or formatted string.
    Format,
    /// Storing the value would lose digits.
    Precision,
    /// Outside the bounds, or too large for the type.
    Range,
    /// Only white space.
    Blank,
    /// Too short or too long.
    Length,
    /// The string doesn't match the pattern.
    Pattern,
    /// Not one of the listed values.
    Enum,
    /// A list holds the same element twice.
    Unique,
    /// A check across fields is false.
    Check,
    /// A check or computed column overflowed.
    Overflow,
    /// An earlier accepted record of the batch has this primary key.
    DuplicateKey,
    /// The record has more bytes than the limit.
    TooLong,
    /// The record is nested too deeply.
    TooDeep,
    /// A partition directory's value is invalid, or differs from the record's own.
    Partition,
}

impl Code {
    /// Every code.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// The name of the code in files and messages.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
