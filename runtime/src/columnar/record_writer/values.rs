//! Writes the values of a column of any type.

use std::ops::Range;

use super::{RecordForm, StructWriter, take_row};
use crate::columnar::column::get_range;
use crate::columnar::{Column, ColumnData, ColumnValues, StringBuffer};
use crate::constraints::{FloatConstraints, TemporalConstraints};
use crate::json::{JsonWriter, join_lines_from};
use crate::model::{Type, ValueSchema};
use crate::util::simd::find_plain_text_end;

/// The assumed length of a temporal value.
const TYPICAL_TEMPORAL_BYTES: usize = 30;
/// The assumed length of any other scalar that is not a string.
const TYPICAL_SCALAR_BYTES: usize = 16;

/// Writes the values of one column in order.
pub(super) struct ValueWriter<'a> {
    values: Values<'a>,
    /// The rows from the next value on that have a value. `None` if all do.
    pub valid_rows: Option<&'a [u32]>,
    /// The index of the next value among the non-null values.
    next_index: usize,
    is_encoded: bool,
    pub estimated_size: usize,
}

/// The non-null values of a column, by the routine that writes them.
#[repr(u8)]
enum Values<'a> {
    Integers(&'a [i64]),
    Floats(&'a [f64], &'a FloatConstraints),
    /// Counts of a unit, with the nanoseconds in that unit.
    Temporal(&'a [i64], i64, &'a TemporalConstraints),
    /// Strings that have no character to escape.
    PlainStrings(&'a StringBuffer),
    /// Indices into such strings.
    PlainCodes(&'a [u32], &'a StringBuffer),
    /// JSON text whose line breaks become spaces.
    MultilineJson(&'a StringBuffer),
    /// Any other scalars, or JSON text.
    Scalars(Box<ColumnValues<'a>>),
    Struct(Box<StructWriter<'a>>),
    /// The end of each list's items, and the keys if it is a map.
    List {
        ends: &'a [usize],
        keys: Option<&'a StringBuffer>,
        items: Box<ValueWriter<'a>>,
    },
}

impl<'a> ValueWriter<'a> {
    pub fn new(column: &'a Column, schema: &'a ValueSchema, mut form: RecordForm, reserved: &[&str]) -> Self {
        let is_encoded = schema.encoded && form != RecordForm::Annotated;
        if is_encoded {
            form = RecordForm::EncodedInput;
        }
        let values = Values::new(column, schema, form, reserved);
        let value_count = column.data.len();
        let estimated_size = match (&values, &column.data) {
            (Values::Struct(members), _) => members.estimated_size,
            (Values::List { keys, items, .. }, _) => {
                2 * value_count + items.estimated_size + keys.map_or(0, estimate_string_size)
            }
            (_, ColumnData::String(strings)) => estimate_string_size(strings),
            (Values::Temporal(..), _) => TYPICAL_TEMPORAL_BYTES * value_count,
            _ => TYPICAL_SCALAR_BYTES * value_count,
        };
        let valid_rows = column.valid_indices.as_deref();
        Self { values, valid_rows, next_index: 0, is_encoded, estimated_size }
    }

    /// Whether `row` has a value. If so, the caller must write it with [`Self::write_next`].
    #[inline(always)]
    pub fn advance_to(&mut self, row: usize) -> bool {
        self.valid_rows.as_mut().is_none_or(|rows| take_row(rows, row))
    }

    #[inline(always)]
    pub fn write_next(&mut self, writer: &mut JsonWriter<'_>) {
        let index = self.next_index;
        self.next_index += 1;
        if self.is_encoded {
            self.values.write_encoded(index, writer);
        } else {
            self.values.write_value(index, writer);
        }
    }

    /// Writes the members of the next value, a struct or a JSON object, as members of `object`.
    #[inline(never)]
    pub fn write_next_members(&mut self, object: &mut JsonWriter<'_>) {
        if let Values::Struct(members) = &mut self.values {
            members.write_members(self.next_index, object);
            self.next_index += 1;
            return;
        }
        let mut json = String::new();
        self.write_next(&mut JsonWriter::new(&mut json));
        object.write_members_of(&json);
    }

    /// Writes the items in `rows` of a list, or of a map that has `keys`.
    #[inline(never)]
    fn write_items(&mut self, rows: Range<usize>, keys: Option<&StringBuffer>, writer: &mut JsonWriter<'_>) {
        for row in rows {
            if let Some(keys) = keys {
                writer.write_key(keys.get(row));
            }
            if self.advance_to(row) {
                self.write_next(writer);
            } else {
                writer.write_null();
            }
        }
    }
}

impl<'a> Values<'a> {
    fn new(column: &'a Column, schema: &'a ValueSchema, form: RecordForm, reserved: &[&str]) -> Self {
        match (&column.data, &schema.ty) {
            (ColumnData::Int64(values), Type::Int(integer)) if integer.width.signed => Self::Integers(values),
            (ColumnData::Float(values), Type::Float(constraints)) => Self::Floats(values, constraints),
            (ColumnData::Int64(values), Type::Temporal(constraints)) => {
                Self::Temporal(values, constraints.kind.unit_nanos() as i64, constraints)
            }
            (ColumnData::String(strings), Type::String(_)) if is_plain_text(strings) => {
                Self::PlainStrings(strings)
            }
            (ColumnData::String(strings), Type::Json(_))
                if form != RecordForm::EncodedInput && strings.text.contains('\n') =>
            {
                Self::MultilineJson(strings)
            }
            (ColumnData::Dictionary { codes, values }, _) if is_plain_text(values) => {
                Self::PlainCodes(codes, values)
            }
            (ColumnData::Struct { .. }, Type::Struct(structure)) => {
                Self::Struct(Box::new(StructWriter::new(column, structure, form, reserved)))
            }
            (ColumnData::List { ends, items }, Type::List(list)) => Self::List {
                ends,
                keys: None,
                items: Box::new(ValueWriter::new(items, &list.element, form, &[])),
            },
            (ColumnData::List { ends, items }, Type::Map(map))
                if let [Column { data: ColumnData::String(keys), .. }, values] = items.members() =>
            {
                let items = Box::new(ValueWriter::new(values, &map.value, form, &[]));
                Self::List { ends, keys: Some(keys), items }
            }
            (ColumnData::Struct { .. } | ColumnData::List { .. }, _) => {
                unreachable!("a column matches its schema")
            }
            (
                ColumnData::Bool(_)
                | ColumnData::Int64(_)
                | ColumnData::Int128(_)
                | ColumnData::Float(_)
                | ColumnData::String(_)
                | ColumnData::Binary(_)
                | ColumnData::Dictionary { .. },
                _,
            ) => Self::Scalars(Box::new(ColumnValues::new(column, schema))),
        }
    }

    #[inline(always)]
    fn write_value(&mut self, index: usize, writer: &mut JsonWriter<'_>) {
        match self {
            Self::Integers(values) => writer.write_integer(values[index]),
            Self::Floats(values, constraints) => constraints.write_json(values[index], writer.begin_value()),
            Self::Temporal(values, unit_nanos, constraints) => {
                constraints
                    .write_json(i128::from(values[index]) * i128::from(*unit_nanos), writer.begin_value());
            }
            Self::PlainStrings(StringBuffer { text, ends }) => {
                writer.write_plain_string(text, get_range(ends, index))
            }
            Self::PlainCodes(codes, StringBuffer { text, ends }) => {
                writer.write_plain_string(text, get_range(ends, codes[index] as usize));
            }
            Self::MultilineJson(strings) => {
                let output = writer.begin_value();
                let start = output.len();
                output.push_str(strings.get(index));
                join_lines_from(start, output);
            }
            Self::Scalars(values) => write_scalar(values, index, writer.begin_value()),
            Self::Struct(members) => writer.write_object(|object| members.write_members(index, object)),
            Self::List { ends, keys, items } => {
                let rows = get_range(ends, index);
                match keys {
                    Some(keys) => writer.write_object(|object| items.write_items(rows, Some(keys), object)),
                    None => writer.write_array(|array| items.write_items(rows, None, array)),
                }
            }
        }
    }

    #[inline(never)]
    fn write_encoded(&mut self, index: usize, writer: &mut JsonWriter<'_>) {
        writer.write_encoded(|writer| self.write_value(index, writer));
    }
}

#[inline(never)]
fn write_scalar(values: &ColumnValues<'_>, index: usize, output: &mut String) {
    values.get_stored(index).write_valid(&mut JsonWriter::new(output));
}

fn is_plain_text(strings: &StringBuffer) -> bool {
    find_plain_text_end(strings.text.as_bytes(), 0) == strings.text.len()
}

fn estimate_string_size(strings: &StringBuffer) -> usize {
    strings.text.len() + "\"\",".len() * strings.ends.len()
}
