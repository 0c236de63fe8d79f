//! Decodes chunks into columns and rejections. Each thread has one decoder.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::csv_blocks::CsvSegment;
use super::decoded_chunk::DecodedChunk;
use super::formulas::DeferredFormulas;
use super::typed_decoder::SliceDecoder;
use crate::checks::RowViolations;
use crate::columnar::{AcceptedRows, Column, ColumnValues, DecodedRows, StringStorage};
use crate::formats::csv::CellDecoder;
use crate::formats::table::TableSlice;
use crate::formats::{Chunk, FatalError, OversizeRecord, RecordSpan, RecordSyntax, Segment};
use crate::model::{RecordValidatorFn, StructSchema, Value, ValueSchema};
use crate::sink::{RawRecord, RejectedRecord};
use crate::util::key_index::BatchKeyIndex;
use crate::validate::{ValidationContext, make_too_long_violation};
use crate::violation::path::PathSegment;
use crate::{Code, Contract, Rejection, Result, Violation, Violations};

/// What the decoders of a scan share.
pub(super) struct DecodeSettings<'a> {
    pub contract: &'a Contract,
    pub source_names: Vec<Arc<str>>,
    pub keeps_raw_records: bool,
    pub decodes_csv_by_row: bool,
    /// If set, a record with invalid values also gets a row, provided that this many leading fields
    /// are valid. A pivot needs that, since it reports a duplicate key before an invalid value.
    pub required_field_count: Option<usize>,
    /// Prepares each row's primary key, if a batch check needs it.
    pub key_index: Option<Arc<BatchKeyIndex>>,
    /// Whether a row may be rejected after its chunk has been decoded.
    pub keeps_spans: bool,
}

impl DecodeSettings<'_> {
    /// Rejects the record at `span` in `chunk`.
    pub fn reject_record(&self, chunk: &Chunk, span: &RecordSpan, violations: Violations) -> RejectedRecord {
        let bytes = chunk.get_bytes(span.range.clone());
        let raw = self.keeps_raw_records.then(|| {
            let segment = chunk.segments.iter().find(|segment| segment.source_index == span.source_index);
            let syntax = segment.map_or(&RecordSyntax::Strings, |segment| &segment.syntax);
            RawRecord::Bytes(syntax.to_raw_record(bytes).into())
        });
        let sha256 = span.offset.map(|_| Sha256::digest(bytes).into());
        self.build_rejected_record(span, sha256, violations, raw)
    }

    /// Rejects `record`, which is at `row` in `slice`. It has no hash, and is saved as its JSON.
    pub fn reject_typed_row(
        &self,
        slice: &TableSlice,
        row: usize,
        record: Value<'_>,
        violations: Violations,
    ) -> RejectedRecord {
        let raw = self.keeps_raw_records.then(|| {
            let mut json = String::new();
            // A value that has no JSON is in `violations` already.
            _ = record.write_json(&mut json);
            RawRecord::Bytes(RecordSyntax::Strings.to_raw_record(json.as_bytes()).into())
        });
        let line = slice.rows.start + row as u64 + 1;
        let span = RecordSpan { source_index: slice.source_index, line, offset: None, range: 0..0 };
        self.build_rejected_record(&span, None, violations, raw)
    }

    fn reject_oversize_record(&self, record: OversizeRecord, max_record_bytes: usize) -> RejectedRecord {
        let violations = make_too_long_violation(max_record_bytes);
        let raw = record.saved_copy.map(RawRecord::File);
        self.build_rejected_record(&record.span, Some(record.sha256), violations, raw)
    }

    fn build_rejected_record(
        &self,
        span: &RecordSpan,
        sha256: Option<[u8; 32]>,
        violations: Violations,
        raw: Option<RawRecord>,
    ) -> RejectedRecord {
        let source = Arc::clone(&self.source_names[span.source_index as usize]);
        let rejection = Rejection { source, line: span.line, offset: span.offset, sha256, violations };
        RejectedRecord { source_index: span.source_index, rejection, raw }
    }

    /// Whether a record with these `violations` still gets a row.
    fn keeps_invalid_row(&self, violations: &Violations) -> bool {
        let Some(field_count) = self.required_field_count else { return false };
        let required_fields = &self.contract.record().fields()[..field_count];
        violations.iter().all(|Violation { code, path, .. }| {
            !path.is_empty()
                && *code != Code::Missing
                && !required_fields.iter().any(|field| PathSegment::Key(&field.name).append_to("") == *path)
        })
    }
}

pub(super) struct ChunkDecoder<'a> {
    pub settings: &'a DecodeSettings<'a>,
    /// A copy of the contract's, because threads that share a pattern contend for its search state.
    pub root: ValueSchema,
    deferred_formulas: Option<DeferredFormulas>,
    pub context: ValidationContext,
    pub cells: CellDecoder,
    /// Empty columns with the capacity that the previous chunk needed.
    next_records: Option<Column>,
}

impl<'a> ChunkDecoder<'a> {
    pub fn new(settings: &'a DecodeSettings<'a>) -> Self {
        let root = settings.contract.root().clone();
        let mut context = ValidationContext::default();
        context.dropped_names.resize_with(settings.contract.struct_paths().len(), Default::default);
        let deferred_formulas = DeferredFormulas::new(&root);
        Self { settings, root, deferred_formulas, context, cells: CellDecoder::default(), next_records: None }
    }

    pub fn decode_chunk(&mut self, chunk: &mut Chunk) -> Result<DecodedChunk<AcceptedRows>> {
        let settings = self.settings;
        let contract = settings.contract;
        self.root.set_partition_fields(chunk.partition.resolve_fields(contract.record()));
        let mut decoded = match &chunk.slice {
            Some(slice) => SliceDecoder { settings, slice, root: &self.root, context: &mut self.context }
                .decode_slice()?,
            None => self.decode_text(chunk)?.map_rows(AcceptedRows::Sparse),
        };
        decoded.blank_count += chunk.blank_count;
        self.context.drain_dropped_paths(contract.struct_paths(), &mut decoded.dropped_paths);
        if let Some(validate) = contract.record_validator() {
            let sparse = decoded.map_rows(|rows| rows.into_sparse(contract, StringStorage::Copied));
            let failed_rows = self.run_check_functions(&sparse.rows, validate);
            decoded = sparse.map_rows(AcceptedRows::Sparse);
            decoded.reject_rows(failed_rows, chunk, settings);
        }
        if let Some(index) = &settings.key_index {
            decoded.keys = index.prepare_keys(decoded.rows.encode_keys(contract));
        }
        Ok(decoded)
    }

    fn decode_text(&mut self, chunk: &mut Chunk) -> Result<DecodedChunk> {
        let mut decoded = self.create_output(chunk);
        self.decode_segments(chunk, &mut decoded)?;
        if let Some(error) = &chunk.fatal_error {
            return Err(error.to_error(&self.settings.source_names));
        }
        if let Some(record) = chunk.oversize.take() {
            decoded.rejected.push(self.settings.reject_oversize_record(record, chunk.max_record_bytes));
        }
        if let Some(sheet) = chunk.sheet_rows.take() {
            self.decode_sheet_rows(chunk, &sheet, &mut decoded);
        }
        self.next_records = Some(decoded.rows.records.clone_empty());
        Ok(decoded)
    }

    fn create_output(&mut self, chunk: &Chunk) -> DecodedChunk {
        let record_count = chunk.record_ends.len();
        let rows = DecodedRows {
            records: self.next_records.take().unwrap_or_else(|| Column::new(&self.root)),
            source_indices: Vec::with_capacity(record_count),
            lines: Vec::with_capacity(record_count),
        };
        let keeps_spans = self.keeps_spans();
        let spans = Vec::with_capacity(if keeps_spans { record_count } else { 0 });
        DecodedChunk { spans, ..DecodedChunk::new(rows) }
    }

    fn decode_segments(&mut self, chunk: &Chunk, decoded: &mut DecodedChunk) -> Result<()> {
        if let Some(formulas) = &mut self.deferred_formulas {
            formulas
                .root
                .set_partition_fields(chunk.partition.resolve_fields(self.settings.contract.record()));
        }
        for segment in &chunk.segments {
            self.decode_segment(chunk, segment, decoded)?;
        }
        if self.defers_formulas() {
            self.apply_formulas(chunk, decoded);
        }
        if let Some(formulas) = &mut self.deferred_formulas {
            formulas.adapt_to_chunk(decoded.rows.len(), decoded.rejected.len());
        }
        Ok(())
    }

    /// Whether the current chunk's text is decoded without evaluating formulas.
    fn defers_formulas(&self) -> bool {
        self.deferred_formulas.as_ref().is_some_and(|formulas| formulas.is_enabled)
    }

    /// Fills the computed columns of the decoded text, and rejects the records that a formula rejects.
    fn apply_formulas(&mut self, chunk: &Chunk, decoded: &mut DecodedChunk) {
        let row_count = decoded.rows.len();
        let records = &mut decoded.rows.records;
        let mut failed_rows = Vec::new();
        for row in records.apply_formulas(self.settings.contract.root()) {
            let span = &decoded.spans[row as usize];
            let segment_index =
                chunk.segments.partition_point(|segment| segment.range.end <= span.range.start);
            let segment = &chunk.segments[segment_index];
            let text = chunk.get_record_text(segment, None, span).expect("the record has been decoded");
            let violations = self.find_all_violations(segment, text, records, row_count);
            failed_rows.push(RowViolations { row, violations });
        }
        decoded.reject_rows(failed_rows, chunk, self.settings);
    }

    /// Validates a rejected record again, with its formulas. `records` is left with its first `row_count` rows.
    #[inline(never)]
    fn find_all_violations(
        &mut self,
        segment: &Segment,
        text: &str,
        records: &mut Column,
        row_count: usize,
    ) -> Violations {
        records.truncate(row_count);
        let verdict = self.decode_record(segment, text, false, records, row_count);
        records.truncate(row_count);
        verdict.expect_err("a record's verdict does not depend on when its formulas are evaluated")
    }

    /// Appends the record `text` to `records` as `row`. After a failure, they must be truncated.
    #[inline(always)]
    fn decode_record(
        &mut self,
        segment: &Segment,
        text: &str,
        defers_formulas: bool,
        records: &mut Column,
        row: usize,
    ) -> Result<(), Violations> {
        let root = match &self.deferred_formulas {
            Some(formulas) if defers_formulas => &formulas.root,
            _ => &self.root,
        };
        let csv_header = segment.syntax.csv_header();
        self.context.has_columns = csv_header.is_some();
        if let Some(header) = csv_header {
            return self.context.validate_value("", |reader| {
                records.decode_csv_row(reader, root, &mut self.cells, header, text)
            });
        }
        let verdict = self.context.validate_record(text, |reader| records.decode_value(reader, root, row));
        verdict.map_err(|violations| {
            // A check function reads the text alone, without the values that directories supply.
            let has_partition_fields =
                root.ty.as_struct().is_some_and(|record| !record.partition_fields.is_empty());
            let record_validator =
                self.settings.contract.record_validator().filter(|_| !has_partition_fields);
            record_validator.and_then(|validate| validate(Value::Json(text)).err()).unwrap_or(violations)
        })
    }

    fn decode_segment(&mut self, chunk: &Chunk, segment: &Segment, decoded: &mut DecodedChunk) -> Result<()> {
        let segment_text = chunk.get_segment_text(segment);
        if let (Some(header), Some(text)) = (segment.syntax.csv_header(), segment_text)
            && !self.settings.decodes_csv_by_row
            && let Some(csv) =
                CsvSegment::new(chunk, segment, text, header, self.borrow_record_and_context().0)
        {
            return self.decode_csv_blocks(csv, decoded);
        }
        for span in chunk.iter_spans(segment) {
            self.decode_span(chunk, segment, segment_text, span, decoded)?;
        }
        Ok(())
    }

    /// The schema that the current chunk's text is decoded with, and the context for that.
    pub(super) fn borrow_record_and_context(&mut self) -> (&StructSchema, &mut ValidationContext) {
        let deferred_formulas = self.deferred_formulas.as_ref().filter(|formulas| formulas.is_enabled);
        let root = deferred_formulas.map_or(&self.root, |formulas| &formulas.root);
        (root.ty.as_struct().expect("the root is built as a struct"), &mut self.context)
    }

    /// Whether a row may be rejected after it has been decoded.
    pub(super) fn keeps_spans(&self) -> bool {
        self.settings.keeps_spans || self.deferred_formulas.is_some()
    }

    /// Skips, keeps or rejects the record at `span`.
    #[inline(always)]
    pub(super) fn decode_span(
        &mut self,
        chunk: &Chunk,
        segment: &Segment,
        segment_text: Option<&str>,
        span: RecordSpan,
        decoded: &mut DecodedChunk,
    ) -> Result<()> {
        let text = chunk.get_record_text(segment, segment_text, &span);
        if text.as_ref().is_ok_and(|text| segment.syntax.is_skipped(text)) {
            decoded.blank_count += 1;
            return Ok(());
        }
        let defers_formulas = self.defers_formulas();
        let row = decoded.rows.len();
        let records = &mut decoded.rows.records;
        let verdict =
            text.and_then(|text| match self.decode_record(segment, text, defers_formulas, records, row) {
                Err(_)
                    if defers_formulas
                        && self
                            .deferred_formulas
                            .as_ref()
                            .is_some_and(|formulas| formulas.has_nested_formulas) =>
                {
                    Err(self.find_all_violations(segment, text, records, row))
                }
                verdict => verdict,
            });
        if let Err(violations) = &verdict
            && segment.syntax.is_bracket_delimited()
            && let Violation { code: Code::JsonSyntax, path, message } = violations.first()
            && path.is_empty()
        {
            return Err(FatalError::from_json_syntax(&span, message).to_error(&self.settings.source_names));
        }
        self.commit_row(verdict, chunk, span, decoded);
        Ok(())
    }

    /// Returns the rows that a Rust check function rejects. It sees each record as it would be stored.
    fn run_check_functions(&self, rows: &DecodedRows, validate: RecordValidatorFn) -> Vec<RowViolations> {
        let mut failed_rows = Vec::new();
        let records = ColumnValues::new(&rows.records, &self.root);
        for row in 0..rows.len() as u32 {
            if let Err(violations) = validate(records.get(row as usize)) {
                failed_rows.push(RowViolations { row, violations });
            }
        }
        failed_rows
    }

    /// Keeps the record that was just decoded into the columns, or removes and rejects it.
    #[inline(always)]
    pub(super) fn commit_row(
        &self,
        verdict: Result<(), Violations>,
        chunk: &Chunk,
        span: RecordSpan,
        decoded: &mut DecodedChunk,
    ) {
        let row = decoded.rows.len();
        if let Err(violations) = verdict {
            let keeps_row = self.settings.keeps_invalid_row(&violations);
            decoded.rejected.push(self.settings.reject_record(chunk, &span, violations));
            if !(keeps_row && decoded.rows.records.keep_partial_row(row)) {
                decoded.rows.records.truncate(row);
                return;
            }
        }
        if self.context.dropped_key_count() > 0 {
            decoded.dropped_field_counts.push((row as u32, self.context.dropped_key_count()));
        }
        decoded.rows.source_indices.push(span.source_index);
        decoded.rows.lines.push(span.line as i64);
        if self.keeps_spans() {
            decoded.spans.push(span);
        }
    }
}
