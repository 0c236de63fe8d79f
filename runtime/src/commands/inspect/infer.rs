//! Profiles every record of the inputs.

use arrow_schema::DataType;

use super::infer_sheet::observe_sheet_rows;
use crate::columnar::declare_column_type;
use crate::constraints::FloatConstraints;
use crate::formats::csv::CellDecoder;
use crate::formats::csv::{
    CsvHeader, HeaderColumn, detect_options, is_non_finite, is_rounded_by_spreadsheet, read_number,
};
use crate::formats::input::{Input, ResolvedInputs};
use crate::formats::{Chunk, ReadOptions};
use crate::json::Cursor;
use crate::model::Type;
use crate::profile::{CsvProfile, InputProfile, ObserveError, TypeCandidates, ValueProfile, VariantProfiles};
use crate::scan::{InputScan, TextRecord, visit_records};
use crate::{Error, Refusal, RefusalCode, Result};

/// Profiles `inputs`. All distinct values of the top-level field `listed_field` are kept.
pub(crate) fn infer_profile(
    inputs: Vec<Input<'_>>,
    options: &ReadOptions,
    listed_field: Option<&str>,
) -> Result<InputProfile> {
    // A pivot's caller names the index columns, and its metric names may be numbers or dates.
    let may_lack_header = listed_field.is_none();
    let mut inputs = ResolvedInputs::resolve(inputs, options.format)?.inputs;
    let detected = detect_options(&mut inputs, options, may_lack_header)?;
    let options = &ReadOptions { csv: options.csv.with_fallback(detected), ..options.clone() };
    let inspect = |chunk: &Chunk, source_names: &[String]| {
        if may_lack_header {
            require_headers(chunk, source_names)?;
        }
        let mut profile = profile_chunk(chunk, source_names, listed_field)?;
        for tag in profile.records.list_likely_tags() {
            profile.tags.insert(tag.to_owned(), profile_variants(chunk, tag, profile.malformed_count > 0)?);
        }
        Ok(profile)
    };
    let csv = CsvProfile { options: options.csv, detected, ..CsvProfile::default() };
    let mut profile = InputProfile { csv, ..InputProfile::default() };
    InputScan::inspect_chunks(inputs, options, None, inspect, |chunk_profile| {
        profile.merge(chunk_profile);
        Ok(())
    })?;
    if let Some(record) = &mut profile.records.object {
        record.fields.retain(|name, cells| !is_padding_column(name, cells));
    }
    if let Some(path) = profile.records.find_out_of_range_year("") {
        return Err(Error::Usage(format!(
            "no contract fits: `{path}` has a value outside the years 0000 to 9999, which is the range of \
            `date` and `datetime`; cast the column to a string or an integer, or remove those rows"
        )));
    }
    profile.records.detect_maps();
    profile.tags.values_mut().flat_map(VariantProfiles::values_mut).for_each(ValueProfile::detect_maps);
    Ok(profile)
}

/// Spreadsheets save columns with no name and only blank cells beside a table.
fn is_padding_column(name: &str, cells: &ValueProfile) -> bool {
    let is_blank =
        cells.strings.as_ref().is_some_and(|strings| strings.keys().all(|text| text.trim().is_empty()));
    name.is_empty() && cells.is_from_cells && is_blank
}

/// Refuses a CSV file or a sheet whose first row may be a record.
fn require_headers(chunk: &Chunk, source_names: &[String]) -> Result<()> {
    let csv_headers =
        chunk.segments.iter().map(|segment| (segment.source_index, segment.syntax.csv_header()));
    let sheet_header = chunk.sheet_rows.iter().map(|sheet| (sheet.source_index, Some(&sheet.header.csv)));
    for (source_index, header) in csv_headers.chain(sheet_header) {
        if header.is_some_and(|header| header.may_be_record) {
            let message = format!(
                "{}: {}",
                source_names[source_index as usize],
                CsvHeader::describe_ambiguous_header()
            );
            return Err(Refusal::for_table(RefusalCode::Schema, message).into());
        }
    }
    Ok(())
}

/// A malformed record leaves some of its values in a profile, so a chunk that has one is read a
/// second time, with each record checked before it is added.
pub(super) fn profile_chunk(
    chunk: &Chunk,
    source_names: &[String],
    listed_field: Option<&str>,
) -> Result<InputProfile> {
    let profile = observe_chunk(chunk, source_names, listed_field, false)?;
    if profile.malformed_count == 0 {
        Ok(profile)
    } else {
        observe_chunk(chunk, source_names, listed_field, true)
    }
}

fn observe_chunk(
    chunk: &Chunk,
    source_names: &[String],
    listed_field: Option<&str>,
    prechecks_records: bool,
) -> Result<InputProfile> {
    let mut profile = InputProfile::new(listed_field);
    let mut scratch_profile = ValueProfile::default();
    let mut observer = RecordObserver::default();
    let typed_rows = visit_records(chunk, None, |record| {
        if let (Some(header), Ok(row)) = (record.header, &record.text)
            && header.is_empty_row(row)
        {
            let has_whitespace = row.len() >= header.columns.len() || header.dialect.is_dump();
            profile.csv.has_whitespace_row |= has_whitespace;
            profile.csv.has_empty_row |= !has_whitespace;
            return;
        }
        let precheck =
            if prechecks_records { observer.observe_record(&record, &mut scratch_profile) } else { Ok(()) };
        if let Err(message) = precheck.and_then(|()| observer.observe_record(&record, &mut profile.records)) {
            let source_name = &source_names[record.source_index as usize];
            profile.malformed_count += 1;
            profile
                .first_malformed
                .get_or_insert_with(|| format!("{source_name}:{}: {message}", record.line));
        }
    })?;
    if let Some(sheet) = &chunk.sheet_rows {
        observe_sheet_rows(sheet, &source_names[sheet.source_index as usize], &mut profile);
    }
    let headers = chunk.segments.iter().filter_map(|segment| segment.syntax.csv_header());
    profile.csv.delimiters.extend(headers.map(|header| char::from(header.dialect.separator)));
    profile.csv.has_unread_null_marker = observer.has_unread_null_marker;
    if let Some(typed_rows) = typed_rows {
        declare_column_type(&mut profile.records, &DataType::Struct(typed_rows.schema.fields().clone()));
    }
    profile.records.observe_partition(chunk.partition.entries());
    Ok(profile)
}

/// Profiles the JSON records of `chunk` by the string under `tag`. Each is checked first if the chunk
/// `has_malformed_records`.
fn profile_variants(chunk: &Chunk, tag: &str, has_malformed_records: bool) -> Result<VariantProfiles> {
    let mut variants = VariantProfiles::new();
    let mut scratch_profile = ValueProfile::default();
    let mut observer = RecordObserver::default();
    let mut buffer = String::new();
    visit_records(chunk, None, |record| {
        if has_malformed_records && observer.observe_record(&record, &mut scratch_profile).is_err() {
            return;
        }
        let name =
            record.text.as_ref().ok().and_then(|json| Cursor::new(json).find_string_member(tag, &mut buffer));
        let Some(name) = name else { return };
        let index = variants.get_index_of(name);
        let index =
            index.unwrap_or_else(|| variants.insert_full(name.to_owned(), InputProfile::new(None).records).0);
        // The record is well-formed.
        _ = observer.observe_record(&record, &mut variants[index]);
    })?;
    for records in variants.values_mut() {
        records.observe_partition(chunk.partition.entries());
    }
    Ok(variants)
}

/// Adds records to a profile, with buffers that are reused.
#[derive(Default)]
struct RecordObserver {
    cells: CellDecoder,
    buffer: String,
    has_unread_null_marker: bool,
}

impl RecordObserver {
    fn observe_record(&mut self, record: &TextRecord<'_>, profile: &mut ValueProfile) -> Result<(), String> {
        let text = record.text.as_ref().map_err(|violations| violations.first().message.to_string())?;
        match record.header {
            Some(header) => self.observe_csv_row(text, header, profile),
            None => self.observe_json(text, profile),
        }
    }

    fn observe_json(&mut self, json: &str, profile: &mut ValueProfile) -> Result<(), String> {
        let mut cursor = Cursor::new(json);
        let is_object = cursor.peek() == b'{';
        let result = if is_object {
            profile.observe_value(&mut cursor, &mut self.buffer, 0)
        } else {
            cursor.skip_value(&mut self.buffer).map(drop).map_err(ObserveError::from)
        };
        match result.and_then(|()| Ok(cursor.expect_end()?)) {
            Ok(()) if is_object => Ok(()),
            Ok(()) => Err("it is not an object".to_owned()),
            Err(ObserveError::Syntax(error)) => Err(cursor.describe_error(error)),
            Err(ObserveError::RepeatedField) => Err("an object has a field twice".to_owned()),
        }
    }

    fn observe_csv_row(
        &mut self,
        row: &str,
        header: &CsvHeader,
        profile: &mut ValueProfile,
    ) -> Result<(), String> {
        self.cells.split(row, header).map_err(|violation| violation.message.into_owned())?;
        // Only the first column with no name can be a field: an index, as pandas saves one.
        let mut unnamed_count = 0;
        let mut has_unassigned_value = false;
        self.cells.visit_cells(row, header, |column, text, _| {
            if *column == HeaderColumn::Unnamed {
                unnamed_count += 1;
                has_unassigned_value |= unnamed_count > 1 && !text.trim().is_empty();
            }
        });
        if has_unassigned_value {
            return Err("of several columns that the header doesn't name, a later one has a value".to_owned());
        }
        profile.add_value(TypeCandidates::OBJECT);
        let object = profile.object.get_or_insert_default();
        object.count += 1;
        let mut is_first_unnamed = true;
        self.cells.visit_cells(row, header, |column, text, is_explicit| {
            let name = match column {
                HeaderColumn::Unknown(name) => name,
                HeaderColumn::Unnamed
                    if std::mem::take(&mut is_first_unnamed) && (is_explicit || !text.is_empty()) =>
                {
                    ""
                }
                HeaderColumn::Unnamed | HeaderColumn::Field(_) => return,
            };
            self.has_unread_null_marker |= text == "\\N" && !is_explicit;
            let index = object.insert_field(name);
            observe_cell(&mut object.fields[index], text, is_explicit, header, &mut self.buffer);
        });
        Ok(())
    }
}

/// Adds a CSV cell to `profile`. Any cell can be a string, whatever else it could be read as.
fn observe_cell(
    profile: &mut ValueProfile,
    text: &str,
    is_explicit: bool,
    header: &CsvHeader,
    buffer: &mut String,
) {
    profile.is_from_cells = true;
    if text.is_empty() && !is_explicit {
        profile.null_count += 1;
        return;
    }
    profile.add_distinct_string(text);
    let trimmed = text.trim();
    let float_type = Type::Float(FloatConstraints::default());
    let candidates = if trimmed == "NA" {
        profile.has_na = true;
        TypeCandidates::ANY
    } else if trimmed.is_empty() {
        profile.has_blank = true;
        TypeCandidates::ANY
    } else if let Some(candidates) = TypeCandidates::from_bool_cell(trimmed) {
        candidates
    } else if trimmed.starts_with('+') {
        // As a number, a telephone number would lose its sign.
        TypeCandidates::STRING
    } else if is_non_finite(trimmed) {
        profile.has_non_finite_cell = true;
        TypeCandidates::FLOAT64
    } else if let Ok(Some(number)) = read_number(trimmed, &float_type, header, buffer) {
        let candidates = profile.observe_number(number);
        if is_rounded_by_spreadsheet(number) { candidates & TypeCandidates::FLOAT64 } else { candidates }
    } else {
        profile.observe_text_cell(text)
    };
    profile.add_value(candidates | TypeCandidates::STRING);
}
