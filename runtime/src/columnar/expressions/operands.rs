//! Reads the operands of expressions from columns, a block or a row at a time.

use std::borrow::Cow;
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Float32Type, Float64Type};
use arrow_array::{Array, StringViewArray, downcast_integer_array, downcast_temporal_array};
use arrow_buffer::{ArrowNativeType, BooleanBuffer};
use arrow_schema::DataType;

use super::mask::Mask;
use crate::columnar::from_array::get_duration_units;
use crate::columnar::{DenseColumn, DenseData};
use crate::model::Access;
use crate::validate::{ExprValue, OperandSource};

/// Replaces each integer that does not fit in `i64`.
pub(super) const OUT_OF_RANGE: i64 = i64::MAX;

/// The slots of a column, by what an expression can do with them.
#[derive(Clone, Copy)]
pub(super) enum Slots<'a> {
    /// An expression can only test whether they are null.
    Opaque,
    Bool(&'a BooleanBuffer),
    Scaled(ScaledSlots<'a>),
    Float(FloatSlots<'a>),
    String(&'a StringViewArray),
    /// The offsets of lists or maps.
    List(&'a [i64]),
}

impl<'a> Slots<'a> {
    pub fn new(column: &'a DenseColumn) -> Self {
        match &column.data {
            DenseData::Null | DenseData::Struct(_) => Self::Opaque,
            DenseData::List { offsets, .. } => Self::List(offsets),
            DenseData::Scalars(array) => Self::from_array(array.as_ref()),
        }
    }

    fn from_array(array: &'a dyn Array) -> Self {
        match array.data_type() {
            DataType::Boolean => Self::Bool(array.as_boolean().values()),
            DataType::Utf8View => Self::String(array.as_string_view()),
            DataType::Float32 => Self::Float(FloatSlots::F32(array.as_primitive::<Float32Type>().values())),
            DataType::Float64 => Self::Float(FloatSlots::F64(array.as_primitive::<Float64Type>().values())),
            DataType::Decimal128(..) => {
                Self::Scaled(ScaledSlots::I128(array.as_primitive::<Decimal128Type>().values()))
            }
            DataType::Dictionary(..) => Self::from_array(array.as_any_dictionary().keys()),
            _ => ScaledSlots::from_array(array).map_or(Self::Opaque, Self::Scaled),
        }
    }
}

/// Defines [`ScaledSlots`] with a variant for each native type.
macro_rules! define_scaled_slots {
    ($($variant:ident: $native:ty),*) => {
        /// Integers, the units of decimals or temporal values, or enum indices.
        #[derive(Clone, Copy)]
        pub(super) enum ScaledSlots<'a> {
            $($variant(&'a [$native])),*
        }

        $(impl<'a> From<&'a [$native]> for ScaledSlots<'a> {
            fn from(values: &'a [$native]) -> Self {
                Self::$variant(values)
            }
        })*

        impl ScaledSlots<'_> {
            fn get(self, row: usize) -> i128 {
                match self {
                    $(Self::$variant(values) => values[row].into()),*
                }
            }

            fn convert_rows(self, rows: Range<usize>) -> Vec<i64> {
                match self {
                    $(Self::$variant(values) => convert_to_int64(&values[rows])),*
                }
            }
        }
    };
}

define_scaled_slots!(I8: i8, I16: i16, I32: i32, I64: i64, I128: i128, U8: u8, U16: u16, U32: u32, U64: u64);

fn convert_to_int64<T: Copy + TryInto<i64>>(values: &[T]) -> Vec<i64> {
    values.iter().map(|&value| value.try_into().unwrap_or(OUT_OF_RANGE)).collect()
}

impl<'a> ScaledSlots<'a> {
    fn from_array(array: &'a dyn Array) -> Option<Self> {
        downcast_integer_array!(
            array => Some(Self::from(&array.values()[..])),
            _ => downcast_temporal_array!(
                array => Some(Self::from(&array.values()[..])),
                _ => get_duration_units(array).map(Self::from),
            ),
        )
    }

    /// Whether [`Self::load_rows`] can give [`OUT_OF_RANGE`] in place of a value.
    pub fn can_exceed_int64(self) -> bool {
        matches!(self, Self::U64(_) | Self::I128(_))
    }

    pub fn load_rows(self, rows: Range<usize>) -> Cow<'a, [i64]> {
        if let Self::I64(values) = self { values[rows].into() } else { self.convert_rows(rows).into() }
    }
}

#[derive(Clone, Copy)]
pub(super) enum FloatSlots<'a> {
    F32(&'a [f32]),
    F64(&'a [f64]),
}

impl<'a> FloatSlots<'a> {
    pub fn get(self, row: usize) -> f64 {
        match self {
            Self::F32(values) => values[row].into(),
            Self::F64(values) => values[row],
        }
    }

    pub fn load_rows(self, rows: Range<usize>) -> Cow<'a, [f64]> {
        match self {
            Self::F32(values) => values[rows].iter().map(|&value| value.into()).collect(),
            Self::F64(values) => values[rows].into(),
        }
    }
}

impl DenseColumn {
    /// The rows of a block that are not null.
    pub(super) fn get_validity_mask(&self, rows: Range<usize>) -> Mask {
        match &self.nulls {
            Some(nulls) => Mask::from_bits(nulls.inner(), rows),
            None => Mask::from_row_count(rows.len()),
        }
    }

    /// The column at `path`, or the ancestor of that column which is [`DenseData::Null`].
    pub(super) fn get_descendant(&self, path: &[Access]) -> &Self {
        path.iter().fold(self, |column, access| match (&column.data, access) {
            (DenseData::Struct(members), Access::Member(index)) => &members[*index],
            (DenseData::List { items, .. }, Access::Element(_)) => items,
            _ => column,
        })
    }
}

/// The range of the items of the list in `row`.
#[inline(always)]
pub(super) fn get_item_range(offsets: &[i64], row: usize) -> Range<usize> {
    offsets[row].as_usize()..offsets[row + 1].as_usize()
}

/// One row of a column.
#[derive(Clone, Copy)]
pub(super) struct ColumnRow<'a> {
    pub column: &'a DenseColumn,
    pub row: usize,
}

impl<'a> ColumnRow<'a> {
    /// The value at `path`, unless it is null.
    #[inline]
    pub fn follow_path(self, path: &[Access]) -> Option<Self> {
        let target =
            path.iter().try_fold(self, |Self { column, row }, access| match (&column.data, access) {
                (DenseData::Struct(members), Access::Member(index)) => {
                    Some(Self { column: &members[*index], row })
                }
                (DenseData::List { offsets, items }, Access::Element(index)) => {
                    Some(Self { column: items, row: get_item_range(offsets, row).nth(*index)? })
                }
                _ => None,
            })?;
        target.column.nulls.as_ref().is_none_or(|nulls| nulls.is_valid(target.row)).then_some(target)
    }
}

impl<'a> OperandSource<'a> for ColumnRow<'a> {
    fn read_value(self, path: &[Access]) -> ExprValue<'a> {
        let Some(Self { column, row }) = self.follow_path(path) else { return ExprValue::Null };
        match Slots::new(column) {
            Slots::Opaque => ExprValue::Nested(0),
            Slots::Bool(values) => ExprValue::Bool(values.value(row)),
            Slots::Scaled(values) => ExprValue::Scaled(values.get(row)),
            Slots::Float(values) => ExprValue::Float(values.get(row)),
            Slots::String(strings) => ExprValue::String(strings.value(row)),
            Slots::List(offsets) => ExprValue::Nested(get_item_range(offsets, row).len()),
        }
    }

    fn is_present(self, path: &[Access]) -> bool {
        let Some((field_access, parent_path)) = path.split_last() else { return false };
        self.follow_path(parent_path).is_some_and(|Self { column, row }| {
            let field = column.get_descendant(std::slice::from_ref(field_access));
            field.presence.as_ref().is_some_and(|presence| presence.value(row))
        })
    }

    fn read_elements(
        self,
        list_path: &[Access],
        element_path: &[Access],
    ) -> Option<impl Iterator<Item = ExprValue<'a>>> {
        let list = self.follow_path(list_path)?;
        let DenseData::List { offsets, items } = &list.column.data else { return None };
        Some(
            get_item_range(offsets, list.row).map(|row| Self { column: items, row }.read_value(element_path)),
        )
    }
}

/// Where the values at a path are, for a block of rows.
pub(super) struct Selection<'a> {
    pub column: &'a DenseColumn,
    /// The rows of the block whose value is not null.
    pub validity: Mask,
    /// The rows of `column` that hold the values.
    pub range: Range<usize>,
    /// Each value's index in `range`, if the path passes through a list.
    indices: Option<Vec<usize>>,
}

impl<'a> Selection<'a> {
    /// The values at `path` in `rows` of the struct `root`. `None` if all of them are null.
    pub fn new(root: &'a DenseColumn, rows: Range<usize>, path: &[Access]) -> Option<Self> {
        let column = root.get_descendant(path);
        if path.iter().all(|access| matches!(access, Access::Member(_))) {
            let validity = column.get_validity_mask(rows.clone());
            return (validity != Mask::NONE).then_some(Self { column, validity, range: rows, indices: None });
        }
        let find_row = |row| Some(ColumnRow { column: root, row }.follow_path(path)?.row);
        let target_rows: Vec<_> = rows.map(find_row).collect();
        let first_row = *target_rows.iter().flatten().next()?;
        let last_row = *target_rows.iter().flatten().next_back()?;
        Some(Self {
            column,
            validity: Mask::from_flags(target_rows.iter().map(Option::is_some)),
            range: first_row..last_row + 1,
            indices: Some(target_rows.iter().map(|row| row.map_or(0, |row| row - first_row)).collect()),
        })
    }

    /// The value of each row of the block, given the `values` of [`Self::range`].
    pub fn select_values<T: Copy>(&self, values: Cow<'a, [T]>) -> Cow<'a, [T]> {
        match &self.indices {
            Some(indices) => indices.iter().map(|&index| values[index]).collect(),
            None => values,
        }
    }

    /// The value of each row of the block, given all the `bits` of [`Self::column`].
    pub fn select_bits(&self, bits: &BooleanBuffer) -> Mask {
        match self.indices {
            Some(_) => Mask::from_flags(self.iter_rows().map(|row| bits.value(row))),
            None => Mask::from_bits(bits, self.range.clone()),
        }
    }

    /// The row of [`Self::column`] for each row of the block.
    #[inline(always)]
    pub fn iter_rows(&self) -> impl Iterator<Item = usize> {
        let indices = self.indices.as_deref();
        let row_count = indices.map_or(self.range.len(), <[_]>::len);
        (0..row_count).map(move |index| self.range.start + indices.map_or(index, |indices| indices[index]))
    }
}
