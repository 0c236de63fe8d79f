//! The types of typed input columns, and which of them each field type accepts.

use super::Type;
use crate::constraints::{DecimalConstraints, IntWidth, TemporalConstraints, TemporalKind, TimeUnit};

/// The type of a scalar column in Parquet, Arrow or frame input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InputType {
    /// A Boolean column.
    Bool,
    /// An integer column of up to 64 bits.
    Int(IntWidth),
    /// A 128-bit integer column, which is wider than every integer field.
    Int128,
    /// A 32-bit float column.
    Float32,
    /// A 64-bit float column.
    Float64,
    /// A decimal column.
    Decimal {
        /// The total number of digits.
        precision: u32,
        /// The number of digits after the decimal point.
        scale: u32,
    },
    /// A String, Enum or Categorical column.
    String,
    /// A Binary column, of any or a fixed length.
    Binary,
    /// A date, time, datetime or duration column.
    Temporal(TemporalKind),
}

impl InputType {
    /// Returns every input type, with the most common types first.
    pub fn list_all() -> Vec<Self> {
        let mut input_types = vec![Self::String, Self::Bool, Self::Float64, Self::Float32, Self::Binary];
        for signed in [true, false] {
            input_types.extend([64, 32, 16, 8].map(|bits| Self::Int(IntWidth { bits, signed })));
        }
        input_types.extend([TemporalKind::Date, TemporalKind::Time].map(Self::Temporal));
        for &unit in <TimeUnit as strum::VariantArray>::VARIANTS {
            input_types.extend([true, false].map(|utc| Self::Temporal(TemporalKind::Datetime { unit, utc })));
            input_types.push(Self::Temporal(TemporalKind::Duration { unit }));
        }
        for precision in 1..=DecimalConstraints::MAX_PRECISION {
            input_types.extend((0..=precision).map(|scale| Self::Decimal { precision, scale }));
        }
        input_types.push(Self::Int128);
        input_types
    }

    /// Whether a column of this type can fill a field of the scalar `field_type`. Each of its values must
    /// then fit the field, whose type may be narrower.
    pub fn can_fill(self, field_type: &Type) -> bool {
        let is_integer = matches!(self, Self::Int(_) | Self::Int128 | Self::Decimal { scale: 0, .. });
        let is_number = match self {
            Self::Int(_) | Self::Int128 | Self::Float32 | Self::Float64 | Self::Decimal { .. } => true,
            Self::Bool | Self::String | Self::Binary | Self::Temporal(_) => false,
        };
        let is_coerced = field_type.coerces() && (is_number || self == Self::String);
        match field_type {
            Type::Bool { coerce } => {
                self == Self::Bool || *coerce && matches!(self, Self::String | Self::Decimal { .. })
            }
            Type::String(_) | Type::Enum(_) => is_coerced || self == Self::String,
            Type::Binary(_) => self == Self::Binary,
            Type::Int(constraints) => is_coerced || is_integer || constraints.coerce_numbers && is_number,
            Type::Float(_) => is_coerced || is_integer || matches!(self, Self::Float32 | Self::Float64),
            Type::Decimal(_) => is_coerced || is_integer || matches!(self, Self::Decimal { .. }),
            Type::Temporal(constraints) => self.can_fill_temporal(constraints),
            Type::Struct(_) | Type::List(_) | Type::Map(_) | Type::Json(_) => false,
        }
    }

    fn can_fill_temporal(self, constraints: &TemporalConstraints) -> bool {
        let TemporalConstraints { kind: field_kind, format, zone, coerce, bounds: _ } = constraints;
        let Self::Temporal(kind) = self else {
            return matches!(self, Self::Int(_)) && format.has_epoch()
                || self == Self::String && (format.has_pattern() || *coerce);
        };
        match *field_kind {
            TemporalKind::Date | TemporalKind::Time => kind == *field_kind,
            TemporalKind::Datetime { utc: field_utc, .. } => {
                matches!(kind, TemporalKind::Datetime { utc, .. } if utc == field_utc || zone.is_some())
            }
            TemporalKind::Duration { .. } => matches!(kind, TemporalKind::Duration { .. }),
        }
    }
}

impl std::fmt::Display for InputType {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        use crate::model::layout::ColumnType;
        match *self {
            Self::Int(width) => ColumnType::Int(width).fmt(formatter),
            Self::Decimal { precision, scale } => ColumnType::Decimal { precision, scale }.fmt(formatter),
            Self::Temporal(kind) => ColumnType::Temporal(kind).fmt(formatter),
            Self::Bool => ColumnType::Bool.fmt(formatter),
            Self::Int128 | Self::Float32 | Self::Float64 | Self::String | Self::Binary => {
                write!(formatter, "{self:?}")
            }
        }
    }
}
