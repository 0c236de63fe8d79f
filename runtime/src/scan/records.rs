//! The records of a chunk as text, for the commands that inspect them without admitting them.

use arrow_buffer::BooleanBuffer;
use arrow_schema::SchemaRef;

use crate::columnar::{ArrowRecords, is_ignored_column};
use crate::formats::Chunk;
use crate::formats::csv::{CellDecoder, CsvHeader};
use crate::formats::table::TableSlice;
use crate::formats::workbook::{SheetHeader, SheetRecord, SheetRows};
use crate::model::StructSchema;
use crate::validate::make_too_long_violation;
use crate::{Error, Result, Violation, Violations};

/// One record, or a malformed line.
#[derive(Clone)]
pub(crate) struct TextRecord<'a> {
    pub source_index: u32,
    pub line: u64,
    pub offset: Option<u64>,
    /// Its bytes, with any line ending. A typed row has its JSON.
    pub bytes: &'a [u8],
    /// A CSV row if there is a `header`, and otherwise JSON.
    pub text: Result<&'a str, Violations>,
    pub header: Option<&'a CsvHeader>,
    /// The violations of a workbook's cells, which the JSON of their row doesn't show.
    pub cell_violations: &'a [Violation],
}

impl<'a> TextRecord<'a> {
    /// Its JSON. A CSV row's is written to `buffer`, with each cell read as its field of `schema`.
    pub fn to_json<'json>(
        &self,
        schema: &StructSchema,
        cells: &mut CellDecoder,
        buffer: &'json mut String,
    ) -> Result<&'json str, Violations>
    where
        'a: 'json,
    {
        self.cell_violations.clone_into(&mut cells.cell_violations);
        let text = self.text.clone()?;
        let Some(header) = self.header else { return Ok(text) };
        cells.write_json(text, header, schema, buffer)?;
        Ok(buffer)
    }
}

/// A chunk's rows from a typed table.
pub(crate) struct TypedRows {
    pub schema: SchemaRef,
    /// Why its columns don't match the schema, if they don't.
    pub refusal: Option<Error>,
}

/// Calls `visit` with each record of `chunk`, and returns its typed rows, if it has any. Those are
/// written in the input form of `schema` if they match it, and otherwise by their own types. The rows
/// of a workbook are visited only if there is a `schema`.
pub(crate) fn visit_records(
    chunk: &Chunk,
    schema: Option<&StructSchema>,
    visit: impl FnMut(TextRecord<'_>),
) -> Result<Option<TypedRows>> {
    visit_records_with(chunk, schema, RecordView::default(), visit)
}

/// How a chunk's records are visited, where that is not as they were read.
#[derive(Default)]
pub(crate) struct RecordView<'a> {
    /// It replaces the header that a workbook was opened with.
    pub sheet_header: Option<&'a SheetHeader>,
    /// The typed rows whose bit is set are not visited.
    pub skipped_rows: Option<&'a BooleanBuffer>,
}

/// [`visit_records`] with another view.
pub(crate) fn visit_records_with(
    chunk: &Chunk,
    schema: Option<&StructSchema>,
    RecordView { sheet_header, skipped_rows }: RecordView<'_>,
    mut visit: impl FnMut(TextRecord<'_>),
) -> Result<Option<TypedRows>> {
    for segment in &chunk.segments {
        let segment_text = chunk.get_segment_text(segment);
        for span in chunk.iter_spans(segment) {
            let text = chunk.get_record_text(segment, segment_text, &span);
            if text.as_ref().is_ok_and(|text| segment.syntax.is_blank(text)) {
                continue;
            }
            visit(TextRecord {
                source_index: span.source_index,
                line: span.line,
                offset: span.offset,
                bytes: chunk.get_bytes(span.range),
                text,
                header: segment.syntax.csv_header(),
                cell_violations: &[],
            });
        }
    }
    if let Some(oversize) = &chunk.oversize {
        visit(TextRecord {
            source_index: oversize.span.source_index,
            line: oversize.span.line,
            offset: oversize.span.offset,
            bytes: &[],
            text: Err(make_too_long_violation(chunk.max_record_bytes)),
            header: None,
            cell_violations: &[],
        });
    }
    if let (Some(sheet), Some(schema)) = (&chunk.sheet_rows, schema) {
        visit_sheet_rows(sheet, sheet_header.unwrap_or(&sheet.header), schema, &mut visit);
    }
    chunk.slice.as_ref().map(|slice| visit_typed_rows(slice, schema, skipped_rows, visit)).transpose()
}

fn visit_sheet_rows(
    sheet: &SheetRows,
    header: &SheetHeader,
    schema: &StructSchema,
    mut visit: impl FnMut(TextRecord<'_>),
) {
    let mut json = String::new();
    for row in sheet.rows.iter().filter(|row| !header.skips_row(row)) {
        json.clear();
        let cell_violations = SheetRecord { row, header, schema }.write_json(&mut json);
        let text = header.check_row(row).map(|()| json.as_str());
        visit(TextRecord {
            source_index: sheet.source_index,
            line: row.number,
            offset: None,
            bytes: json.as_bytes(),
            cell_violations: if text.is_ok() { &cell_violations } else { &[] },
            text,
            header: None,
        });
    }
}

fn visit_typed_rows(
    slice: &TableSlice,
    schema: Option<&StructSchema>,
    skipped_rows: Option<&BooleanBuffer>,
    mut visit: impl FnMut(TextRecord<'_>),
) -> Result<TypedRows> {
    let mut batch = slice.read_rows(schema)?;
    for index in (0..batch.num_columns()).rev() {
        if schema.is_some_and(|schema| is_ignored_column(batch.schema_ref().field(index), schema)) {
            batch.remove_column(index);
        }
    }
    let (matched_records, refusal) = match schema.map(|schema| ArrowRecords::new(&batch, schema)).transpose()
    {
        Ok(records) => (records, None),
        Err(refusal) => (None, Some(refusal)),
    };
    let records = matched_records
        .map_or_else(|| ArrowRecords::without_contract(&batch), Ok)
        .map_err(|error| error.with_input_name(&slice.table.name))?;
    let mut json = String::new();
    for (row, line) in (slice.rows.start + 1..=slice.rows.end).enumerate() {
        if skipped_rows.is_some_and(|skipped_rows| skipped_rows.value(row)) {
            continue;
        }
        json.clear();
        let text = records.get(row).write_json(&mut json).map_err(Violations::from).map(|()| json.as_str());
        let bytes = json.as_bytes();
        visit(TextRecord {
            source_index: slice.source_index,
            line,
            offset: None,
            bytes,
            text,
            header: None,
            cell_violations: &[],
        });
    }
    Ok(TypedRows { schema: batch.schema(), refusal })
}
