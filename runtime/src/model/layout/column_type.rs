//! The types of output columns, and their names.

use std::fmt;
use std::sync::Arc;

use super::ColumnLayout;
use crate::constraints::{IntWidth, TemporalKind};

/// A column's type. It displays in data frame notation, such as `List(UInt32)`.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs, reason = "each variant is the contract type of the same name")]
pub enum ColumnType {
    Bool,
    Int(IntWidth),
    Float { is_float32: bool },
    Decimal { precision: u32, scale: u32 },
    String,
    Binary,
    Enum(Arc<[String]>),
    Temporal(TemporalKind),
    Struct(Vec<ColumnLayout>),
    List(Box<ColumnType>),
}

impl ColumnType {
    /// The type's name, without a struct's fields, a list's element or an enum's values.
    pub fn short_name(&self) -> String {
        match self {
            Self::Struct(_) => "Struct".to_owned(),
            Self::List(_) => "List".to_owned(),
            Self::Enum(_) => "Enum".to_owned(),
            Self::Bool
            | Self::Int(_)
            | Self::Float { .. }
            | Self::Decimal { .. }
            | Self::String
            | Self::Binary
            | Self::Temporal(_) => self.to_string(),
        }
    }
}

impl fmt::Display for ColumnType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => formatter.write_str("Boolean"),
            Self::Int(width) => write!(formatter, "{}Int{}", if width.signed { "" } else { "U" }, width.bits),
            Self::Float { is_float32: true } => formatter.write_str("Float32"),
            Self::Float { is_float32: false } => formatter.write_str("Float64"),
            Self::Decimal { precision, scale } => write!(formatter, "Decimal({precision}, {scale})"),
            Self::String => formatter.write_str("String"),
            Self::Binary => formatter.write_str("Binary"),
            Self::Enum(values) => write!(formatter, "Enum({values:?})"),
            Self::Temporal(TemporalKind::Date) => formatter.write_str("Date"),
            Self::Temporal(TemporalKind::Time) => formatter.write_str("Time"),
            Self::Temporal(TemporalKind::Datetime { unit, utc }) => {
                write!(formatter, "Datetime({unit}{})", if *utc { ", UTC" } else { "" })
            }
            Self::Temporal(TemporalKind::Duration { unit }) => write!(formatter, "Duration({unit})"),
            Self::Struct(fields) => {
                let fields: Vec<_> =
                    fields.iter().map(|field| format!("{}: {}", field.name, field.ty)).collect();
                write!(formatter, "Struct({})", fields.join(", "))
            }
            Self::List(element) => write!(formatter, "List({element})"),
        }
    }
}
