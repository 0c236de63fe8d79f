//! The statistics of a column chunk. Bounds are recorded only for values that every reader orders in the same way.

use parquet::basic::Type as PhysicalType;
use parquet::file::statistics::Statistics;

use super::strings::StringBounds;
use crate::model::layout::ColumnType;

/// The minimum and the maximum of a chunk's values.
#[derive(Default)]
pub enum ValueBounds {
    #[default]
    Unknown,
    Integers(i64, i64),
    Strings(StringBounds),
}

/// The minimum and the maximum of `values`, if there are any.
pub fn find_range(values: &[i64]) -> Option<(i64, i64)> {
    let &first = values.first()?;
    Some(values.iter().fold((first, first), |(min, max), &value| (min.min(value), max.max(value))))
}

impl ValueBounds {
    /// The bounds of a column of `column_type` whose stored integers have this range.
    pub fn from_integers((min, max): (i64, i64), column_type: &ColumnType) -> Self {
        let is_ordered_as_signed = if let ColumnType::Int(width) = column_type {
            width.signed || min >= 0 && (width.bits != 32 || max <= i32::MAX.into())
        } else {
            matches!(column_type, ColumnType::Temporal(_))
        };
        if is_ordered_as_signed { Self::Integers(min, max) } else { Self::Unknown }
    }

    pub fn from_strings(bounds: Option<StringBounds>) -> Self {
        bounds.map_or(Self::Unknown, Self::Strings)
    }

    pub fn into_statistics(self, physical_type: PhysicalType, null_count: u64) -> Statistics {
        let null_count = Some(null_count);
        let (integers, strings) = match self {
            Self::Unknown => (None, None),
            Self::Integers(min, max) => (Some((min, max)), None),
            Self::Strings(bounds) => (None, Some(bounds)),
        };
        let (min, max) = integers.unzip();
        match physical_type {
            PhysicalType::INT32 => {
                let [min, max] = [min, max].map(|bound| bound.map(|bound| bound as i32));
                Statistics::int32(min, max, None, null_count, false)
            }
            PhysicalType::INT64 => Statistics::int64(min, max, None, null_count, false),
            PhysicalType::BYTE_ARRAY => {
                let (min, max) = strings.unzip();
                Statistics::byte_array(min.map(Into::into), max.map(Into::into), None, null_count, false)
            }
            PhysicalType::BOOLEAN => Statistics::boolean(None, None, None, null_count, false),
            PhysicalType::INT96 => Statistics::int96(None, None, None, null_count, false),
            PhysicalType::FLOAT => Statistics::float(None, None, None, null_count, false),
            PhysicalType::DOUBLE => Statistics::double(None, None, None, null_count, false),
            PhysicalType::FIXED_LEN_BYTE_ARRAY => {
                Statistics::fixed_len_byte_array(None, None, None, null_count, false)
            }
        }
    }
}
