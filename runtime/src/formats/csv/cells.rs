//! Decodes a CSV row. Each cell is read as its field's type, by the same rules as JSON.

use super::escapes::decode_sequence;
use super::split::{has_line_break, has_unquoted_line_break};
use super::unions::UnionRow;
use super::{Cell, CsvHeader, DecimalMark, HeaderColumn, QUOTE_HINT, read_number, split_cells};
use crate::columnar::{Column, ColumnData};
use crate::constraints::{CheckResult, TemporalConstraints, TemporalFormat, parse_bool_cell};
use crate::json::{JsonWriter, Number, write_string};
use crate::model::{StructSchema, Type, Value, ValueSchema};
use crate::validate::{
    DecodeMember, DecodeResult, ObjectDecoder, PlainNumber, ValueDecoder, check_single_value,
};
use crate::violation::path::PathSegment;
use crate::violation::{Code, Violation};

/// Buffers that are reused from one row to the next.
#[derive(Debug, Default)]
pub(crate) struct CellDecoder {
    cells: Vec<Cell>,
    unquoted: String,
    converted: String,
    /// The violations of the cells that [`Self::write_json`] last wrote as strings, which a field may take.
    pub cell_violations: Vec<Violation>,
}

/// What a cell is to its field.
pub(super) enum CellContent<'a> {
    Absent,
    /// Text that is known to start with a valid JSON scalar.
    Scalar(&'a str),
    /// Text that should be JSON.
    Nested(&'a str),
    Text(&'a str),
    /// The nanoseconds of a date or time in a notation that JSON doesn't have.
    Temporal(i128, &'a TemporalConstraints),
}

impl CellContent<'_> {
    pub fn check_syntax(self) -> CheckResult<Self> {
        if let Self::Nested(json) = self { check_single_value(json).map(Self::Nested) } else { Ok(self) }
    }
}

impl Column {
    /// Reads a CSV row as the next record.
    pub fn decode_csv_row(
        &mut self,
        decoder: &mut ValueDecoder<'_>,
        schema: &ValueSchema,
        cells: &mut CellDecoder,
        header: &CsvHeader,
        line: &str,
    ) -> DecodeResult<()> {
        let ColumnData::Struct { len, members } = &mut self.data else { return Ok(()) };
        let row = *len;
        *len += 1;
        cells.read_row(
            line,
            header,
            decoder,
            schema,
            #[inline(always)]
            |decoder, index, member| members[index].decode_value(decoder, member, row),
        )
    }
}

impl CellDecoder {
    /// Reads a row as a record. `decode_member` is as for [`ValueDecoder::decode_object`].
    #[inline(always)]
    pub fn read_row(
        &mut self,
        row: &str,
        header: &CsvHeader,
        decoder: &mut ValueDecoder<'_>,
        schema: &ValueSchema,
        decode_member: impl FnMut(&mut ValueDecoder<'_>, usize, &ValueSchema) -> DecodeResult<()>,
    ) -> DecodeResult<()> {
        self.split(row, header).map_err(|violation| decoder.reject(violation))?;
        self.read_split_row(row, header, decoder, schema, decode_member)
    }

    /// [`Self::read_row`] for the row that was just split.
    #[inline(always)]
    pub fn read_split_row(
        &mut self,
        row: &str,
        header: &CsvHeader,
        decoder: &mut ValueDecoder<'_>,
        schema: &ValueSchema,
        mut decode_member: impl FnMut(&mut ValueDecoder<'_>, usize, &ValueSchema) -> DecodeResult<()>,
    ) -> DecodeResult<()> {
        let Some(record) = schema.ty.as_struct() else { return Ok(()) };
        if record.is_union() {
            let union_row = UnionRow { text: row, cells: &self.cells, header, record };
            let value = Value::Object(&union_row, 0);
            return decoder.with_value(&value).decode_object_value(schema, &mut decode_member);
        }
        let mut object = ObjectDecoder::new(record, decoder);
        for (cell, column) in self.cells.iter().zip(&header.columns) {
            let text = cell.read_text(row, &mut self.unquoted);
            let index = match column {
                HeaderColumn::Field(index) => *index,
                HeaderColumn::Unnamed if text.trim().is_empty() => continue,
                other => {
                    let name = if let HeaderColumn::Unknown(name) = other { name } else { "" };
                    object.add_unknown(
                        name,
                        format_untyped_cell(text, cell, &mut self.converted),
                        decoder,
                    )?;
                    continue;
                }
            };
            let schema = &record.fields()[index].schema;
            let content = match find_plain_number(row, cell, schema, header) {
                Some(rest) => Ok(CellContent::Scalar(rest)),
                None => classify_cell(text, cell, schema, header, &mut self.converted),
            };
            let value;
            let mut inner = match content {
                Ok(CellContent::Absent) => continue,
                Ok(CellContent::Scalar(json)) => decoder.with_json(json),
                Ok(CellContent::Text(text)) => {
                    value = Value::String(text);
                    decoder.with_value(&value)
                }
                Ok(CellContent::Temporal(nanos, constraints)) => {
                    value = Value::Temporal(nanos, constraints);
                    decoder.with_value(&value)
                }
                other => {
                    // These cases call `decode_member` dynamically, so that it is inlined only once.
                    let decode_member: &mut DecodeMember<'_> = &mut decode_member;
                    object.decode_field(
                        index,
                        decoder,
                        &mut |decoder: &mut ValueDecoder<'_>, index, schema: &ValueSchema| match &other {
                            Ok(CellContent::Nested(json)) => {
                                decoder.decode_embedded(json, |inner| decode_member(inner, index, schema))
                            }
                            Err(violation) => Err(decoder.reject(violation.clone())),
                            Ok(
                                CellContent::Absent
                                | CellContent::Scalar(_)
                                | CellContent::Text(_)
                                | CellContent::Temporal(..),
                            ) => Ok(()),
                        },
                    )?;
                    continue;
                }
            };
            object.decode_field(index, &mut inner, &mut decode_member)?;
        }
        object.finish(schema, decoder, &mut decode_member)
    }

    /// Calls `visit` with the column, text and [`Cell::is_explicit`] of each cell of the row that was just split.
    pub fn visit_cells(
        &mut self,
        row: &str,
        header: &CsvHeader,
        mut visit: impl FnMut(&HeaderColumn, &str, bool),
    ) {
        for (cell, column) in self.cells.iter().zip(&header.columns) {
            visit(column, cell.read_text(row, &mut self.unquoted), cell.is_explicit);
        }
    }

    /// Appends the JSON record that a row stands for. A cell that can't be read as its field's type is a string.
    pub fn write_json(
        &mut self,
        row: &str,
        header: &CsvHeader,
        record: &StructSchema,
        output: &mut String,
    ) -> CheckResult<()> {
        self.split(row, header)?;
        JsonWriter::new(output).write_object(|members| self.write_members(row, header, record, members));
        Ok(())
    }

    fn write_members(
        &mut self,
        row: &str,
        header: &CsvHeader,
        record: &StructSchema,
        writer: &mut JsonWriter<'_>,
    ) {
        let variant_index = UnionRow { text: row, cells: &self.cells, header, record }.select_variant();
        for (column_index, (cell, column)) in self.cells.iter().zip(&header.columns).enumerate() {
            let text = cell.read_text(row, &mut self.unquoted);
            let field = header.find_field(record, column_index, variant_index);
            let (name, content) = match column {
                _ if header.is_unselected_column(column_index, field) && header.is_null_cell(text, cell) => {
                    continue;
                }
                _ if let Some(field) = field => {
                    let read = classify_cell(text, cell, &field.schema, header, &mut self.converted);
                    let content = read.and_then(CellContent::check_syntax).unwrap_or_else(|violation| {
                        self.cell_violations.push(violation.within(PathSegment::Key(&field.name)));
                        CellContent::Text(text)
                    });
                    (field.name.as_str(), content)
                }
                HeaderColumn::Unnamed if text.trim().is_empty() => continue,
                // Its type is a guess, and one that only a plain number supports.
                HeaderColumn::Unknown(name)
                    if Number::is_valid(text)
                        && !(text.contains('.') && header.decimal_mark == DecimalMark::Comma) =>
                {
                    (name.as_str(), CellContent::Scalar(text))
                }
                other => (
                    if let HeaderColumn::Unknown(name) = other { name } else { "" },
                    CellContent::Scalar(format_untyped_cell(text, cell, &mut self.converted)),
                ),
            };
            match content {
                CellContent::Absent => {}
                CellContent::Scalar(json) | CellContent::Nested(json) => {
                    writer.write_key(name).write_raw(json)
                }
                CellContent::Text(text) => writer.write_key(name).write_string(text),
                CellContent::Temporal(nanos, constraints) => {
                    constraints.write_json(nanos, writer.write_key(name).begin_value())
                }
            }
        }
    }

    /// Splits `row` into the header's cells, unless it is malformed or ambiguous.
    #[inline]
    pub fn split(&mut self, row: &str, header: &CsvHeader) -> CheckResult<()> {
        header.check_ambiguity(row)?;
        self.split_syntax(row, header)
    }

    /// [`Self::split`] without [`CsvHeader::check_ambiguity`].
    #[inline]
    pub fn split_syntax(&mut self, row: &str, header: &CsvHeader) -> CheckResult<()> {
        let is_multiline = has_line_break(row);
        if is_multiline {
            header.check_merged_lines(row)?;
        }
        if !split_cells(row.as_bytes(), header.dialect, &mut self.cells) {
            return Err(Violation::new(
                Code::CsvSyntax,
                format!("cell {} has text after its closing quote; {QUOTE_HINT}", self.cells.len()),
            ));
        }
        if is_multiline && has_unquoted_line_break(row, &self.cells) {
            return Err(Violation::new(
                Code::CsvSyntax,
                "it has a CR or an LF outside quotes; the file mixes line endings",
            ));
        }
        if header.dialect.escape.is_some() {
            check_sequences(row, &self.cells)?;
        }
        let found = self.cells.len();
        let expected = header.columns.len();
        if found != expected {
            let cells = if expected == 1 { "cell" } else { "cells" };
            let subject = if header.options.has_header() { "the header has" } else { "the fields need" };
            let message = format!("{subject} {expected} {cells}, and this row has {found}");
            return Err(Violation::new(Code::CsvSyntax, message));
        }
        Ok(())
    }

    /// The cells of the row that was just split.
    pub(super) fn get_cells(&self) -> &[Cell] {
        &self.cells
    }
}

/// Rejects a row with an escape sequence that has no agreed meaning.
fn check_sequences(row: &str, cells: &[Cell]) -> CheckResult<()> {
    let is_invalid =
        |cell: &Cell| cell.iter_sequences(row).any(|sequence| sequence.and_then(decode_sequence).is_none());
    let Some(index) = cells.iter().position(is_invalid) else { return Ok(()) };
    let message = format!(
        "cell {} has an unknown escape sequence; if the `escape` character is ordinary text, remove that option",
        index + 1
    );
    Err(Violation::new(Code::CsvSyntax, message))
}

/// The row from a cell on, if the cell is a number as JSON writes it. With the rest of the row behind
/// them, its digits are read a word at a time.
#[inline(always)]
fn find_plain_number<'a>(
    row: &'a str,
    cell: &Cell,
    schema: &ValueSchema,
    header: &CsvHeader,
) -> Option<&'a str> {
    let accepts_point = match schema.ty {
        Type::Int(_) => false,
        Type::Float(_) | Type::Decimal(_) => header.decimal_mark == DecimalMark::Point,
        Type::Bool { .. }
        | Type::String(_)
        | Type::Binary(_)
        | Type::Enum(_)
        | Type::Temporal(_)
        | Type::Struct(_)
        | Type::List(_)
        | Type::Map(_)
        | Type::Json(_) => return None,
    };
    let rest = row.get(cell.range.start..)?;
    let number = PlainNumber::parse(rest.as_bytes()).filter(|number| number.length == cell.range.len())?;
    let is_plain = !schema.encoded
        && schema.null_values.is_empty()
        && !header.null_values.iter().any(|null| *null == rest[..number.length]);
    (is_plain && (accepts_point || number.scale == 0)).then_some(rest)
}

#[inline(always)]
pub(super) fn classify_cell<'a>(
    text: &'a str,
    cell: &Cell,
    schema: &'a ValueSchema,
    header: &CsvHeader,
    buffer: &'a mut String,
) -> CheckResult<CellContent<'a>> {
    let null_content = if schema.nullable { CellContent::Scalar("null") } else { CellContent::Absent };
    let is_padding = |byte: Option<&u8>| byte.is_some_and(|byte| !byte.is_ascii_graphic());
    // A string keeps its padding, and the header's null values don't apply: `NA` may be a country code.
    if matches!(schema.ty, Type::String(_)) && !schema.encoded {
        let is_null = text.is_empty() && !cell.is_explicit
            || !schema.null_values.is_empty() && schema.cell_means_null(text);
        return Ok(if is_null { null_content } else { CellContent::Text(text) });
    }
    if let Type::Enum(values) = &schema.ty
        && (cell.is_explicit || !text.is_empty())
        && values.find_index(text).is_some()
    {
        return Ok(CellContent::Text(text));
    }
    let is_padded = is_padding(text.as_bytes().first()) || is_padding(text.as_bytes().last());
    let trimmed = if is_padded { text.trim() } else { text };
    // Like a string, a binary value may be empty.
    let is_empty = trimmed.is_empty()
        && (!cell.is_explicit || header.has_explicit_empty_cells() && !matches!(schema.ty, Type::Binary(_)));
    if is_empty || header.null_values.iter().any(|null| null == trimmed) {
        return Ok(null_content);
    }
    if !schema.null_values.is_empty() && schema.cell_means_null(trimmed) {
        return Ok(null_content);
    }
    Ok(match &schema.ty {
        _ if schema.encoded => CellContent::Text(trimmed),
        Type::Bool { .. } if let Some((value, _)) = parse_bool_cell(trimmed) => {
            CellContent::Scalar(if value { "true" } else { "false" })
        }
        Type::Int(_) | Type::Float(_) | Type::Decimal(_) => CellContent::Scalar(
            read_number(trimmed, &schema.ty, header, buffer)?
                .ok_or_else(|| make_non_numeric_violation(trimmed))?,
        ),
        Type::Temporal(TemporalConstraints { format: TemporalFormat::Epoch { .. }, .. }) => {
            read_number(trimmed, &schema.ty, header, buffer)?
                .map_or(CellContent::Text(trimmed), CellContent::Scalar)
        }
        Type::Temporal(constraints) if let Some(units) = constraints.read_lenient_cell(trimmed) => {
            CellContent::Temporal(units? * constraints.kind.unit_nanos(), constraints)
        }
        Type::Struct(_) | Type::List(_) | Type::Map(_) | Type::Json(_) => CellContent::Nested(trimmed),
        Type::Bool { .. } | Type::String(_) | Type::Binary(_) | Type::Enum(_) | Type::Temporal(_) => {
            CellContent::Text(trimmed)
        }
    })
}

#[cold]
fn make_non_numeric_violation(text: &str) -> Violation {
    let message = match text.as_bytes() {
        [] => "expected a number, found an empty string in quotes; `null_values: [\"\"]` reads that as null",
        [b'0', rest @ ..] if rest.iter().all(u8::is_ascii_digit) => {
            "expected a number, found digits with a leading zero; a `string` field keeps those"
        }
        _ => "expected a number, found other text; if it means null, list it under `null_values`",
    };
    Violation::new(Code::Type, message)
}

/// The JSON of a cell in a column that the contract gives no type.
pub(super) fn format_untyped_cell<'a>(text: &str, cell: &Cell, buffer: &'a mut String) -> &'a str {
    if text.is_empty() && !cell.is_explicit {
        return "null";
    }
    buffer.clear();
    write_string(text, buffer);
    buffer
}
