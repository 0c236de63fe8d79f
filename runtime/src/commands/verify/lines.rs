//! Replays a directory whose records are in `accepted.ndjson`.

use std::io::{self, BufRead};

use super::replay::{ReplayOutput, ReplayedChunk, SourceIndices, end_line};
use super::unchecked::write_input_form;
use super::{PublishedDataset, VerificationError};
use crate::columnar::{Column, DecodedRows, RecordWriter};
use crate::json::Cursor;
use crate::storage::Manifest;
use crate::validate::ValidationContext;
use crate::{Error, Result};

const CHUNK_LINES: usize = 1024;

/// Consecutive lines of `accepted.ndjson`.
struct LineChunk {
    lines: Vec<String>,
    /// The record number of the first.
    first_number: u64,
}

/// The parts of a line of `accepted.ndjson`.
struct StoredLine {
    source_file: String,
    source_line: i64,
    /// The JSON of the other fields.
    record: String,
}

impl PublishedDataset {
    pub(super) fn replay_lines(&self, output: ReplayOutput<'_>) -> Result<()> {
        let name = Manifest::ACCEPTED;
        let mut reader = self.snapshot.read_file(name).map_err(Error::map_read_error(name))?.lines();
        let mut next_number = 1;
        let mut read_chunk = || {
            let lines: io::Result<Vec<_>> = reader.by_ref().take(CHUNK_LINES).collect();
            let chunk =
                LineChunk { lines: lines.map_err(Error::map_read_error(name))?, first_number: next_number };
            next_number += chunk.lines.len() as u64;
            Ok((!chunk.lines.is_empty()).then_some(chunk))
        };
        let source_indices = SourceIndices::new(self);
        let chunks = std::iter::from_fn(|| read_chunk().transpose());
        let line_count =
            self.replay_chunks(chunks, |chunk| self.decode_lines(&chunk, &source_indices), output)?;
        if line_count != self.manifest().counts.accepted
            || self.get_listed_row_count(name) != Some(line_count)
        {
            let message = format!("{name} has {line_count} lines, and the manifest counts otherwise");
            return Err(VerificationError::new("count", message).into());
        }
        Ok(())
    }

    fn decode_lines(&self, chunk: &LineChunk, source_indices: &SourceIndices<'_>) -> Result<ReplayedChunk> {
        let root = self.contract.root();
        let mut context = ValidationContext::default();
        context.is_annotated = true;
        let mut rows =
            DecodedRows { records: Column::new(root), source_indices: Vec::new(), lines: Vec::new() };
        let mut replayed = ReplayedChunk::new(chunk.first_number);
        for (line, record_number) in chunk.lines.iter().zip(chunk.first_number..) {
            let stored = parse_line(line).ok_or_else(|| {
                let message = format!("record {record_number} doesn't start with its file and line");
                VerificationError::new("source", message)
            })?;
            let source_index = source_indices.find_index(Some(&stored.source_file), record_number)?;
            replayed.add_locations(source_index, &[stored.source_line]);
            let row = rows.len();
            match context
                .validate_record(&stored.record, |decoder| rows.records.decode_value(decoder, root, row))
            {
                Ok(()) => {
                    rows.source_indices.push(source_index);
                    rows.lines.push(stored.source_line);
                }
                Err(violations) => {
                    rows.records.truncate(row);
                    replayed.add_invalid_record(record_number, &violations);
                }
            }
        }
        replayed.keys = rows.encode_keys(&self.contract);
        self.reproduce_lines(chunk, &rows, &mut replayed)?;
        Ok(replayed)
    }

    /// Checks that each valid record in `rows` reproduces its line, and writes every record's input form.
    fn reproduce_lines(
        &self,
        chunk: &LineChunk,
        rows: &DecodedRows,
        replayed: &mut ReplayedChunk,
    ) -> Result<()> {
        let root = self.contract.root();
        let mut stored_writer = RecordWriter::annotated(&rows.records, root);
        let mut input_writer = RecordWriter::new(&rows.records, root);
        let mut expected_line = String::new();
        let mut valid_locations = rows.source_indices.iter().zip(&rows.lines);
        for (line, record_number) in chunk.lines.iter().zip(chunk.first_number..) {
            let start = replayed.json.len();
            if replayed.is_valid(record_number)
                && let Some((&source_index, &source_line)) = valid_locations.next()
            {
                let source_file = &self.manifest().sources[source_index as usize].name;
                expected_line.clear();
                stored_writer.write_line(source_file, source_line, &mut expected_line);
                input_writer.write_next(&mut replayed.json);
                if expected_line.trim_end() == line {
                    end_line(start, &mut replayed.json);
                    continue;
                }
                let message = format!("record {record_number} is not as admitting it would write it");
                replayed.value_errors.push(VerificationError::new("stored", message));
                replayed.json.truncate(start);
            }
            parse_line(line)
                .and_then(|stored| write_input_form(&stored.record, root, &mut replayed.json).ok())
                .ok_or_else(|| {
                    VerificationError::new("json_syntax", format!("record {record_number} is not valid JSON"))
                })?;
            end_line(start, &mut replayed.json);
        }
        Ok(())
    }
}

fn parse_line(line: &str) -> Option<StoredLine> {
    let mut cursor = Cursor::new(line);
    let mut buffer = String::new();
    if cursor.peek() != b'{' || !cursor.open_container(b'}').ok()? {
        return None;
    }
    cursor.read_key(&mut buffer).ok()?;
    if cursor.peek() != b'"' {
        return None;
    }
    let source_file = cursor.read_string(&mut buffer).ok()?.to_owned();
    if !cursor.has_next_member(b'}').ok()? {
        return None;
    }
    cursor.read_key(&mut buffer).ok()?;
    let source_line = cursor.read_number().ok()?.parse().ok()?;
    let rest = &line[cursor.offset()..];
    let record = ["{", rest.strip_prefix(',').unwrap_or(rest)].concat();
    Some(StoredLine { source_file, source_line, record })
}
