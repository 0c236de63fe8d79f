//! Decodes a block of rows a column at a time. It produces no violation: it stops before the first row
//! that may have one, and the record validator reads that row.

use std::ops::Range;

use super::cells::{CellContent, classify_cell};
use super::{Cell, CellBlock, CsvHeader, DecimalMark, HeaderColumn};
use crate::columnar::{Column, ColumnData};
use crate::constraints::{TemporalFormat, Token, parse_bool_cell};
use crate::model::{Field, PartitionValue, StructSchema, Type, UnknownPolicy, Value};
use crate::validate::{
    DecodeResult, ValidationContext, ValueDecoder, parse_plain_decimal, parse_short_integer,
    parse_small_float,
};

/// The decoder of the blocks of one file.
pub(crate) struct ColumnDecoder {
    /// The index of each field's column, if the file has one.
    column_indices: Vec<Option<usize>>,
    /// The columns that have no name, and so must have no text.
    unnamed_indices: Vec<usize>,
    buffers: TextBuffers,
}

#[derive(Default)]
struct TextBuffers {
    unescaped: String,
    converted: String,
}

impl ColumnDecoder {
    /// Returns `None` if every row needs the record validator, because a rule spans its cells.
    pub fn new(header: &CsvHeader, record: &StructSchema) -> Option<Self> {
        let mut column_indices = vec![None; record.fields().len()];
        let mut unnamed_indices = Vec::new();
        for (column_index, column) in header.columns.iter().enumerate() {
            match column {
                HeaderColumn::Field(field_index) => column_indices[*field_index] = Some(column_index),
                HeaderColumn::Unnamed => unnamed_indices.push(column_index),
                HeaderColumn::Unknown(_) if record.unknown() == UnknownPolicy::Drop => {}
                HeaderColumn::Unknown(_) => return None,
            }
        }
        let repeats_partition =
            record.partition_fields.iter().any(|field| column_indices[field.index].is_some());
        let decoder = Self { column_indices, unnamed_indices, buffers: TextBuffers::default() };
        (!repeats_partition && !record.has_formulas && !record.is_union() && !record.requires_extra)
            .then_some(decoder)
    }

    /// Appends the leading `rows` of `block` that are valid to `records`, and returns their number.
    pub fn decode_rows(
        &mut self,
        block: &CellBlock<'_>,
        mut rows: Range<usize>,
        record: &StructSchema,
        records: &mut Column,
        context: &mut ValidationContext,
    ) -> usize {
        let ColumnData::Struct { len, members } = &mut records.data else { return 0 };
        let first_row = *len;
        let requested_count = rows.len();
        for &column_index in &self.unnamed_indices {
            let cells = block.iter_bounds(column_index, rows.clone()).map(|bounds| block.get_cell(bounds));
            rows.end = rows.start + cells.take_while(|cell| cell.range.is_empty()).count();
        }
        for (field_index, (field, column)) in record.fields().iter().zip(members).enumerate() {
            let mut decoder = FieldDecoder { field, column, context, block, first_row };
            let valid_count = match self.column_indices[field_index] {
                Some(column_index) => decoder.decode_column(column_index, rows.clone(), &mut self.buffers),
                None => {
                    let partition_field =
                        record.partition_fields.iter().find(|field| field.index == field_index);
                    decoder.supply_column(partition_field.map(|field| &field.value), rows.len())
                }
            };
            rows.end = rows.start + valid_count;
            if rows.is_empty() {
                break;
            }
        }
        *len += rows.len();
        if rows.len() < requested_count {
            records.truncate(first_row + rows.len());
        }
        rows.len()
    }
}

/// Appends to the column of one field. After a method fails, that column must be truncated.
struct FieldDecoder<'a> {
    field: &'a Field,
    column: &'a mut Column,
    context: &'a mut ValidationContext,
    block: &'a CellBlock<'a>,
    /// The row of `column` that the first value is for.
    first_row: usize,
}

/// Matches `$data` with one variant and appends `$value` to it, if that is `Some`.
macro_rules! push_value {
    ($data:expr, $variant:pat => $values:ident, $value:expr) => {
        if let ($variant, Some(value)) = ($data, $value) {
            $values.push(value);
            true
        } else {
            false
        }
    };
}

impl FieldDecoder<'_> {
    /// Appends the leading cells of a column that are valid, and returns their number. The common notation
    /// of each type has a loop of its own, with the parser and the constraints that the record validator uses.
    fn decode_column(&mut self, column_index: usize, rows: Range<usize>, buffers: &mut TextBuffers) -> usize {
        let schema = &self.field.schema;
        let cells = self.block.iter_bounds(column_index, rows);
        let accepts_point = self.block.header.decimal_mark == DecimalMark::Point;
        let is_plain =
            |text: &str, length: usize| length == text.len() && (accepts_point || !text.contains('.'));
        match &schema.ty {
            _ if schema.encoded || !schema.null_values.is_empty() => self.decode_cells(cells, buffers, |_, _, _| false),
            Type::Int(constraints) => self.decode_cells(cells, buffers, |data, text, rest| {
                let parsed = parse_short_integer(rest)
                    .filter(|&(value, length)| length == text.len() && constraints.accepts(value.into()));
                push_value!(data, ColumnData::Int64(values) => values, parsed.map(|(value, _)| value))
            }),
            Type::Float(constraints) => self.decode_cells(cells, buffers, |data, text, rest| {
                let parsed = parse_small_float(rest, constraints).filter(|&(_, length)| is_plain(text, length));
                push_value!(data, ColumnData::Float(values) => values, parsed.map(|(value, _)| value))
            }),
            Type::Decimal(constraints) => self.decode_cells(cells, buffers, |data, text, rest| {
                let parsed = parse_plain_decimal(rest, constraints).filter(|&(_, length)| is_plain(text, length));
                let units = parsed.map(|(units, _)| units);
                push_value!(&mut *data, ColumnData::Int64(values) => values, units.map(|units| units as i64))
                    || push_value!(data, ColumnData::Int128(values) => values, units)
            }),
            Type::Temporal(constraints) => self.decode_cells(cells, buffers, |data, text, _| {
                let is_iso = matches!(constraints.format, TemporalFormat::Iso);
                let units = constraints.read_fast(text).or_else(|| is_iso.then(|| constraints.read_cell(text).ok())?);
                push_value!(data, ColumnData::Int64(values) => values, units.map(|units| units as i64))
            }),
            Type::Bool { .. } => self.decode_cells(cells, buffers, |data, text, _| {
                push_value!(data, ColumnData::Bool(values) => values, parse_bool_cell(text).map(|(value, _)| value))
            }),
            Type::Enum(enum_values) => self.decode_cells(cells, buffers, |data, text, _| {
                let index = enum_values.find_index(text);
                push_value!(data, ColumnData::Dictionary { codes, .. } => codes, index.map(|index| index as u32))
            }),
            Type::String(constraints) => {
                let mut normalized = String::new();
                self.decode_cells(cells, buffers, |data, text, _| {
                    let stored = constraints.read(Token::String(text), &mut normalized).ok();
                    push_value!(data, ColumnData::String(strings) => strings, stored)
                })
            }
            Type::Binary(_) | Type::Struct(_) | Type::List(_) | Type::Map(_) | Type::Json(_) => {
                self.decode_cells(cells, buffers, |_, _, _| false)
            }
        }
    }

    /// `push_plain` appends a cell's text if that is a valid value in the common notation. It also receives
    /// the bytes from the cell on, so that digits can be read a word at a time.
    #[inline(never)]
    fn decode_cells(
        &mut self,
        cells: impl Iterator<Item = Range<usize>>,
        buffers: &mut TextBuffers,
        mut push_plain: impl FnMut(&mut ColumnData, &str, &[u8]) -> bool,
    ) -> usize {
        let CellBlock { text: segment, header, .. } = *self.block;
        let is_verbatim = matches!(self.field.schema.ty, Type::String(_));
        let null_values = if is_verbatim { &[][..] } else { &header.null_values };
        let mut row = self.first_row;
        let dialect = header.dialect;
        for bounds in cells {
            // No call takes a reference to it, so that it stays in registers.
            let cell = Cell::from_bounds(segment.as_bytes(), bounds.clone(), dialect);
            let text = cell.read_text(segment, &mut buffers.unescaped);
            let rest =
                if cell.has_escapes() { text.as_bytes() } else { &segment.as_bytes()[cell.range.start..] };
            if text.is_empty() && !cell.is_explicit {
                if !self.push_empty(row) {
                    break;
                }
            } else if !null_values.iter().any(|null| null == text)
                && push_plain(&mut self.column.data, text, rest)
            {
                if let Some(valid_rows) = &mut self.column.valid_indices {
                    valid_rows.push(row as u32);
                }
            } else if !self.decode_cell(text, bounds, row, &mut buffers.converted) {
                break;
            }
            row += 1;
        }
        row - self.first_row
    }

    #[inline(always)]
    fn push_empty(&mut self, row: usize) -> bool {
        if !self.field.schema.nullable {
            return self.supply_default(row);
        }
        if let Some(null_rows) = &mut self.column.explicit_null_indices {
            null_rows.push(row as u32);
        }
        true
    }

    /// Decodes a cell in any notation, as the record validator does.
    #[inline(never)]
    fn decode_cell(&mut self, text: &str, bounds: Range<usize>, row: usize, buffer: &mut String) -> bool {
        let cell = &self.block.get_cell(bounds);
        let schema = &self.field.schema;
        match classify_cell(text, cell, schema, self.block.header, buffer) {
            Ok(CellContent::Absent) => self.supply_default(row),
            Ok(CellContent::Scalar(json) | CellContent::Nested(json)) => {
                self.decode_input(Value::Json(json), row)
            }
            Ok(CellContent::Text(text)) => self.decode_input(Value::String(text), row),
            Ok(CellContent::Temporal(nanos, constraints)) => {
                self.decode_input(Value::Temporal(nanos, constraints), row)
            }
            Err(_) => false,
        }
    }

    /// Fills a column that the file lacks, with the value of its directory or else its default.
    fn supply_column(&mut self, partition_value: Option<&PartitionValue>, row_count: usize) -> usize {
        let mut rows = self.first_row..self.first_row + row_count;
        let first_invalid = match partition_value {
            Some(PartitionValue::String(text)) => {
                rows.position(|row| !self.decode_input(Value::String(text), row))
            }
            Some(PartitionValue::Json(json)) => {
                rows.position(|row| !self.decode_input(Value::Json(json), row))
            }
            Some(PartitionValue::Invalid(_)) => Some(0),
            Some(PartitionValue::Absent) | None if self.is_absence_stored_as_null() => None,
            Some(PartitionValue::Absent) | None => rows.position(|row| !self.supply_default(row)),
        };
        first_invalid.unwrap_or(row_count)
    }

    #[inline(always)]
    fn is_absence_stored_as_null(&self) -> bool {
        self.field.optional && self.field.default_function.is_none()
    }

    /// A default function is left to the record validator, so that it is called once for a row.
    #[inline]
    fn supply_default(&mut self, row: usize) -> bool {
        let field = self.field;
        match &field.default {
            Some(default) if field.default_function.is_none() => self
                .run_validator(default.into(), |column, decoder| {
                    column.decode_value(decoder, &field.schema, row)
                }),
            _ => self.is_absence_stored_as_null(),
        }
    }

    /// Decodes a value in its input form, which may be `encoded`.
    fn decode_input(&mut self, value: Value<'_>, row: usize) -> bool {
        let schema = &self.field.schema;
        self.run_validator(value, |column, decoder| {
            if schema.encoded {
                decoder.decode_encoded(schema, &mut |inner| column.decode_value(inner, schema, row))
            } else {
                column.decode_value(decoder, schema, row)
            }
        })
    }

    /// A value that loses keys to `unknown: drop` fails too, since those are counted for each row.
    #[inline(always)]
    fn run_validator(
        &mut self,
        value: Value<'_>,
        decode: impl FnOnce(&mut Column, &mut ValueDecoder<'_>) -> DecodeResult<()>,
    ) -> bool {
        self.context.validate_input(value, |decoder| decode(self.column, decoder)).is_ok()
            && self.context.dropped_key_count() == 0
    }
}
