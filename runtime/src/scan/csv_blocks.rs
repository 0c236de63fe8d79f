//! Decodes the rows of a CSV segment in blocks, a column at a time. The record validator reads each row
//! that may be invalid, at its position among the others.

use super::decoded_chunk::DecodedChunk;
use super::decoder::ChunkDecoder;
use crate::Result;
use crate::formats::csv::{CellBlock, ColumnDecoder, CsvHeader, HeaderColumn};
use crate::formats::{Chunk, RecordSpan, Segment};
use crate::model::StructSchema;

/// The text and the offsets of this many rows stay in the core's first or second cache.
const MAX_BLOCK_ROWS: usize = 256;

/// A CSV segment that is valid UTF-8, while it is decoded.
pub(super) struct CsvSegment<'a> {
    chunk: &'a Chunk,
    segment: &'a Segment,
    text: &'a str,
    header: &'a CsvHeader,
    columns: ColumnDecoder,
    block: CellBlock<'a>,
    /// The location of each row of `block`.
    spans: Vec<RecordSpan>,
    /// The number of rows to decode at once. The earlier columns of the rows after an invalid one are decoded
    /// again, so it shrinks where many are invalid.
    run_length: usize,
}

impl<'a> CsvSegment<'a> {
    /// Returns `None` if its rows can't be decoded a column at a time.
    pub fn new(
        chunk: &'a Chunk,
        segment: &'a Segment,
        text: &'a str,
        header: &'a CsvHeader,
        record: &StructSchema,
    ) -> Option<Self> {
        let columns = ColumnDecoder::new(header, record)?;
        let block = CellBlock::new(text, header);
        Some(Self {
            chunk,
            segment,
            text,
            header,
            columns,
            block,
            spans: Vec::new(),
            run_length: MAX_BLOCK_ROWS,
        })
    }
}

impl ChunkDecoder<'_> {
    pub(super) fn decode_csv_blocks(
        &mut self,
        mut csv: CsvSegment<'_>,
        decoded: &mut DecodedChunk,
    ) -> Result<()> {
        let CsvSegment { chunk, segment, .. } = csv;
        for span in chunk.iter_spans(segment) {
            let is_in_block = chunk.find_record_body(&span).is_some_and(|body| {
                let offset = segment.range.start;
                csv.block.push_row(body.start - offset..body.end - offset, &mut self.cells)
            });
            if !is_in_block {
                self.decode_block(&mut csv, decoded)?;
                self.decode_suspect_row(&csv, span, decoded)?;
                continue;
            }
            csv.spans.push(span);
            if csv.spans.len() == MAX_BLOCK_ROWS {
                self.decode_block(&mut csv, decoded)?;
            }
        }
        self.decode_block(&mut csv, decoded)
    }

    /// Decodes the rows of the current block, and empties it.
    fn decode_block(&mut self, csv: &mut CsvSegment<'_>, decoded: &mut DecodedChunk) -> Result<()> {
        let mut start = 0;
        while start < csv.spans.len() {
            let end = csv.spans.len().min(start + csv.run_length);
            let (record, context) = self.borrow_record_and_context();
            let records = &mut decoded.rows.records;
            let valid_end = start + csv.columns.decode_rows(&csv.block, start..end, record, records, context);
            self.commit_valid_rows(&csv.spans[start..valid_end], csv.header, decoded);
            if valid_end == end {
                csv.run_length = MAX_BLOCK_ROWS.min(csv.run_length * 2);
                start = end;
            } else {
                self.decode_suspect_row(csv, csv.spans[valid_end].clone(), decoded)?;
                csv.run_length = csv.run_length.div_ceil(2);
                start = valid_end + 1;
            }
        }
        csv.spans.clear();
        csv.block.clear();
        Ok(())
    }

    #[inline(never)]
    fn decode_suspect_row(
        &mut self,
        csv: &CsvSegment<'_>,
        span: RecordSpan,
        decoded: &mut DecodedChunk,
    ) -> Result<()> {
        self.decode_span(csv.chunk, csv.segment, Some(csv.text), span, decoded)
    }

    /// Keeps the rows at `spans`, which were just decoded. They have lost the unknown columns of `header`.
    fn commit_valid_rows(&mut self, spans: &[RecordSpan], header: &CsvHeader, decoded: &mut DecodedChunk) {
        if spans.is_empty() {
            return;
        }
        let mut dropped_count = 0;
        for column in &header.columns {
            if let HeaderColumn::Unknown(name) = column {
                self.context.dropped_names[0].insert(name.as_bytes());
                dropped_count += 1;
            }
        }
        if dropped_count > 0 {
            let rows = (decoded.rows.len() as u32..).take(spans.len());
            decoded.dropped_field_counts.extend(rows.map(|row| (row, dropped_count)));
        }
        decoded.rows.source_indices.extend(spans.iter().map(|span| span.source_index));
        decoded.rows.lines.extend(spans.iter().map(|span| span.line as i64));
        if self.keeps_spans() {
            decoded.spans.extend_from_slice(spans);
        }
    }
}
