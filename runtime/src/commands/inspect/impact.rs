//! Measures the effect of a contract change on real records.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_buffer::BooleanBuffer;

use super::unaffected::UnaffectedRows;
use crate::columnar::DenseRows;
use crate::formats::csv::{CellDecoder, CsvHeader};
use crate::formats::input::Input;
use crate::formats::{Chunk, ReadOptions};
use crate::profile::Impact;
use crate::scan::{InputScan, RecordView, TextRecord, visit_records_with};
use crate::util::keys::DuplicateKeyIndex;
use crate::validate::{StoredRecord, ValidationContext};
use crate::{Contract, CsvOptions, Error, Result};

/// The index of a record's input, and its line.
type Location = (u32, u64);

/// A record that one contract accepts, unless its primary key turns out to be a duplicate.
struct ValidRecord {
    stored: StoredRecord,
    key: Option<Vec<u8>>,
}

/// One record under both contracts.
struct Comparison {
    source_name: Arc<str>,
    line: u64,
    old: Verdict,
    new: Verdict,
    has_changed_value: bool,
}

/// What one contract makes of a record, before the primary key check.
enum Verdict {
    Invalid,
    /// With the encoded primary key, if the contract has one.
    Valid(Option<Vec<u8>>),
}

impl Verdict {
    fn new(record: Option<ValidRecord>) -> Self {
        record.map_or(Self::Invalid, |record| Self::Valid(record.key))
    }

    /// Whether the record is accepted. Its primary key is added to `index`.
    fn check_key(&self, index: &mut DuplicateKeyIndex) -> bool {
        match self {
            Self::Invalid => false,
            Self::Valid(key) => key.as_ref().is_none_or(|key| index.insert_key(key)),
        }
    }
}

/// Validates every record of `inputs` against both contracts, including their primary keys.
pub(crate) fn measure_impact(
    inputs: Vec<Input<'_>>,
    options: &ReadOptions,
    old: &Contract,
    new: &Contract,
) -> Result<Impact> {
    // Rows are split with quoting if either contract has it. The other one then reads their lines.
    let framing_contract =
        if new.header().csv.get_quote().is_some() && !old.header().csv.get_quote().is_some() {
            new
        } else {
            old
        };
    let inspect =
        |chunk: &Chunk, source_names: &[String]| compare_chunk(chunk, source_names, options.csv, old, new);
    let mut impact = Impact::default();
    let mut old_keys = DuplicateKeyIndex::default();
    let mut new_keys = DuplicateKeyIndex::default();
    InputScan::inspect_chunks(inputs, options, Some(framing_contract), inspect, |comparisons| {
        for comparison in comparisons {
            impact.records += 1;
            let affected =
                match (comparison.old.check_key(&mut old_keys), comparison.new.check_key(&mut new_keys)) {
                    (true, false) => &mut impact.newly_rejected,
                    (false, true) => &mut impact.newly_accepted,
                    (true, true) if comparison.has_changed_value => &mut impact.changed_values,
                    (true, true) | (false, false) => continue,
                };
            affected.count += 1;
            affected.first.get_or_insert_with(|| format!("{}:{}", comparison.source_name, comparison.line));
        }
        Ok(())
    })?;
    Ok(impact)
}

/// Pairs the records of both contracts by location. A contract that has no record at a location does
/// not accept one there.
fn compare_chunk(
    chunk: &Chunk,
    source_names: &[String],
    csv_overrides: CsvOptions,
    old: &Contract,
    new: &Contract,
) -> Result<Vec<Comparison>> {
    let unaffected = UnaffectedRows::find(chunk, [old, new])?;
    let skipped_rows = unaffected.as_ref().map(|unaffected| &unaffected.mask);
    let mut old_records = validate_chunk(chunk, old, csv_overrides, skipped_rows)?.into_iter().peekable();
    let mut new_records = validate_chunk(chunk, new, csv_overrides, skipped_rows)?.into_iter().peekable();
    let mut current_source: Option<(u32, Arc<str>)> = None;
    let mut comparisons = Vec::new();
    while let Some(location) =
        [old_records.peek(), new_records.peek()].into_iter().flatten().map(|(location, _)| *location).min()
    {
        let [old_record, new_record] = [&mut old_records, &mut new_records]
            .map(|records| records.next_if(|(other, _)| *other == location).and_then(|(_, record)| record));
        let (source_index, line) = location;
        current_source.take_if(|(index, _)| *index != source_index);
        let (_, source_name) = current_source
            .get_or_insert_with(|| (source_index, source_names[source_index as usize].as_str().into()));
        let has_changed_value = matches!((&old_record, &new_record), (Some(old), Some(new)) if !old.stored.agrees_with(&new.stored));
        comparisons.push(Comparison {
            source_name: Arc::clone(source_name),
            line,
            old: Verdict::new(old_record),
            new: Verdict::new(new_record),
            has_changed_value,
        });
    }
    if let Some(UnaffectedRows { rows, .. }) = &unaffected {
        add_unaffected_rows(rows, [old, new], source_names, &mut comparisons);
    }
    Ok(comparisons)
}

/// Adds the `rows` that both `contracts` accept to the `comparisons` of the other rows of their slice.
fn add_unaffected_rows(
    rows: &[DenseRows; 2],
    contracts: [&Contract; 2],
    source_names: &[String],
    comparisons: &mut Vec<Comparison>,
) {
    let source_name: Arc<str> = source_names[rows[0].source_index as usize].as_str().into();
    let keys = [0, 1].map(|index| rows[index].encode_keys(contracts[index]));
    // A contract without a primary key has no keys.
    let [mut old_keys, mut new_keys] = keys.each_ref().map(|keys| keys.iter().map(<[u8]>::to_vec));
    for line in rows[0].list_lines() {
        comparisons.push(Comparison {
            source_name: Arc::clone(&source_name),
            line: line.cast_unsigned(),
            old: Verdict::Valid(old_keys.next()),
            new: Verdict::Valid(new_keys.next()),
            has_changed_value: false,
        });
    }
    comparisons.sort_by_key(|comparison| comparison.line);
}

/// The records of `chunk` under `contract`, in order, apart from `skipped_rows`. An invalid one is `None`.
fn validate_chunk(
    chunk: &Chunk,
    contract: &Contract,
    csv_overrides: CsvOptions,
    skipped_rows: Option<&BooleanBuffer>,
) -> Result<Vec<(Location, Option<ValidRecord>)>> {
    let contract = &*chunk.partition.apply_to(contract);
    let root = contract.clone_root_capturing_key();
    let mut context = ValidationContext::default();
    let mut cells = CellDecoder::default();
    let mut records = Vec::new();
    let mut validate_record = |record: TextRecord<'_>| {
        let mut buffer = String::new();
        let json = record.to_json(contract.record(), &mut cells, &mut buffer);
        let stored = json.and_then(|json| context.decode_stored_record(contract, &root, json)).ok();
        let valid_record = stored.filter(|_| cells.cell_violations.is_empty()).map(|stored| ValidRecord {
            key: (!contract.key().is_empty()).then(|| context.key(contract).to_vec()),
            stored,
        });
        records.push(((record.source_index, record.line), valid_record));
    };
    let options = csv_overrides.with_fallback(contract.header().csv);
    let headers = match_headers(chunk, contract, options)?;
    let sheet_header = chunk.sheet_rows.as_ref().map(|sheet| sheet.header.match_contract(contract, options));
    let sheet_header = sheet_header.transpose().map_err(create_option_error)?;
    let view = RecordView { sheet_header: sheet_header.as_ref(), skipped_rows };
    let typed_rows = visit_records_with(chunk, Some(contract.record()), view, |record| {
        let (Some(header), Ok(text)) = (headers.get(&record.source_index), record.text.clone()) else {
            return validate_record(record);
        };
        let max_rows =
            if header.dialect.quote.is_none() && !header.dialect.is_dump() { usize::MAX } else { 1 };
        let rows = text.splitn(max_rows, char::from(header.dialect.newline));
        for (row, line) in rows.map(|row| row.trim_end_matches('\r')).zip(record.line..) {
            if !header.skips_row(row) {
                validate_record(TextRecord { line, text: Ok(row), header: Some(header), ..record.clone() });
            }
        }
    })?;
    // A table's rows come last, and none is accepted if a column's type is refused.
    if let Some(slice) = &chunk.slice
        && typed_rows.is_some_and(|rows| rows.refusal.is_some())
    {
        for (_, record) in records.iter_mut().rev().take((slice.rows.end - slice.rows.start) as usize) {
            *record = None;
        }
    }
    Ok(records)
}

/// The header of each CSV input of `chunk` under `contract`, by the input's index.
fn match_headers(chunk: &Chunk, contract: &Contract, options: CsvOptions) -> Result<HashMap<u32, CsvHeader>> {
    let mut headers = HashMap::new();
    for segment in &chunk.segments {
        let Some(header) = segment.syntax.csv_header() else { continue };
        let header = header.match_contract(contract, options).map_err(create_option_error)?;
        headers.insert(segment.source_index, header);
    }
    Ok(headers)
}

fn create_option_error(key: &str) -> Error {
    Error::Usage(format!(
        "the contracts differ in `csv.{key}`, so they divide the input differently and its records can't be \
        paired; pass the option `{key}` to read the input one way for both"
    ))
}
