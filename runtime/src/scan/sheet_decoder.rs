//! Decodes the rows of a workbook.

use super::decoded_chunk::DecodedChunk;
use super::decoder::ChunkDecoder;
use crate::formats::workbook::{SheetRecord, SheetRows};
use crate::formats::{Chunk, RecordSpan};

impl ChunkDecoder<'_> {
    /// A row has no text of its own, so its JSON is saved if it is rejected.
    pub(super) fn decode_sheet_rows(
        &mut self,
        chunk: &mut Chunk,
        sheet: &SheetRows,
        decoded: &mut DecodedChunk,
    ) {
        let SheetRows { source_index, header, rows } = sheet;
        self.context.has_columns = true;
        let schema = self.root.ty.as_struct().expect("the root is built as a struct");
        let mut json = String::new();
        chunk.buffer.truncate(chunk.byte_count);
        for row in rows {
            if header.skips_row(row) {
                decoded.blank_count += 1;
                continue;
            }
            let record = SheetRecord { row, header, schema };
            let row_index = decoded.rows.len();
            let verdict = header.check_row(row).and_then(|()| {
                self.context.validate_input(record.as_value(), |decoder| {
                    decoded.rows.records.decode_value(decoder, &self.root, row_index)
                })
            });
            let start = chunk.buffer.len();
            if self.settings.keeps_raw_records && (verdict.is_err() || self.settings.keeps_spans) {
                json.clear();
                record.write_json(&mut json);
                chunk.buffer.extend_from_slice(json.as_bytes());
            }
            let range = start..chunk.buffer.len();
            let span = RecordSpan { source_index: *source_index, line: row.number, offset: None, range };
            self.commit_row(verdict, chunk, span, decoded);
        }
    }
}
