//! The rejected records of a published directory, read from `rejected.raw` or from their sources.

use std::io::{self, BufRead};
use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::PublishedDataset;
use crate::formats::csv::CsvHeader;
use crate::formats::input::{Input, Partition};
use crate::formats::{Chunk, ReadOptions};
use crate::scan::{InputScan, TextRecord, visit_records};
use crate::storage::{Manifest, SourceEntry};
use crate::{Code, Contract, CsvOptions, Error, Format, Result, Violation};

/// A line of `rejected.ndjson`.
#[derive(Debug, Clone, Deserialize)]
pub struct Reject {
    /// Its input.
    pub source: String,
    /// Its line.
    pub line: u64,
    /// The byte that it starts at, unless it came from a typed table.
    pub offset: Option<u64>,
    /// The hash of its bytes, unless it came from a typed table.
    pub sha256: Option<String>,
    /// Its first violation.
    #[serde(flatten)]
    pub first: Violation,
    /// The others.
    pub also: Vec<Violation>,
    /// Whether it has more violations than are listed.
    #[serde(default)]
    pub truncated: bool,
}

impl Reject {
    /// All of its violations.
    pub fn violations(&self) -> impl Iterator<Item = &Violation> {
        [&self.first].into_iter().chain(&self.also)
    }
}

/// A rejected record with its bytes.
#[derive(Debug)]
pub struct Quarantined<'a> {
    /// Why it was rejected.
    pub reject: &'a Reject,
    /// Its input's entry in the manifest.
    pub source: &'a SourceEntry,
    /// The record as it was read. One that was too long to hold has none.
    pub bytes: &'a [u8],
    dataset: &'a PublishedDataset,
}

impl Quarantined<'_> {
    /// The record without its line ending or a byte-order mark.
    pub fn body(&self) -> &[u8] {
        &self.bytes[crate::json::find_line_body(self.bytes, self.reject.offset == Some(0))]
    }

    /// The bytes of [`Self::body`] that a violation is about.
    pub fn locate_violation(&self, violation: &Violation) -> Range<usize> {
        let body = self.body();
        let fields = self.dataset.contract.record().fields();
        let locate =
            |header: Option<&CsvHeader>| super::locate::locate_violation(body, header, fields, violation);
        if !self.source.is_csv() {
            return locate(None);
        }
        // Without a header, the row itself shows the separator.
        let first_row = self.source.header.as_ref().map_or(body, String::as_bytes);
        match &self.dataset.find_csv_header(self.source, first_row) {
            Ok(header) => locate(Some(header)),
            Err(_) => 0..body.len(),
        }
    }
}

type QuarantineVisitor<'a> = dyn FnMut(Quarantined<'_>) -> Result<()> + Send + 'a;

/// A rejected line as its source has it now.
struct FetchedRecord<'a> {
    reject: &'a Reject,
    bytes: Vec<u8>,
    is_unchanged: bool,
}

#[doc(hidden)]
impl PublishedDataset {
    /// The lines of `rejected.ndjson`.
    pub fn read_rejects(&self) -> Result<impl Iterator<Item = Result<Reject>> + Send + use<>> {
        let to_error =
            Error::map_read_error(self.snapshot.path.join(Manifest::REJECTED).display().to_string());
        let lines = self.snapshot.read_file(Manifest::REJECTED).map_err(&to_error)?.lines();
        Ok(lines.map(move |line| line.and_then(|line| Ok(serde_json::from_str(&line)?)).map_err(&to_error)))
    }

    /// Calls `visit` with each reject that `is_selected`, and its record: from `rejected.raw` if the run
    /// saved one, and otherwise from the sources. A source that is missing or has changed is skipped,
    /// and the result describes those.
    pub fn visit_quarantined(
        &self,
        is_selected: &(dyn Fn(&Reject) -> bool + Sync),
        visit: &mut QuarantineVisitor<'_>,
    ) -> Result<Vec<String>> {
        if self.get_listed_row_count(Manifest::RAW).is_some() || self.manifest().external_rejects.is_some() {
            let mut damage =
                self.snapshot.find_damage(|name| [Manifest::REJECTED, Manifest::RAW].contains(&name))?;
            damage.extend(self.snapshot.find_external_damage());
            if damage.is_empty() {
                self.visit_saved_records(is_selected, visit)?;
            }
            return Ok(damage);
        }
        let mut rejects = self.read_rejects()?.peekable();
        let mut source_errors = Vec::new();
        for source in &self.manifest().sources {
            let mut selected = Vec::new();
            while let Some(reject) =
                rejects.next_if(|reject| !reject.as_ref().is_ok_and(|reject| reject.source != source.name))
            {
                let reject = reject?;
                if is_selected(&reject) {
                    selected.push(reject);
                }
            }
            if selected.is_empty() {
                continue;
            }
            // The entire source is checked before any of its records is visited.
            let path = Path::new(self.get_source_path(source));
            match self.fetch_records(source, path, &selected, &mut |_| Ok(())) {
                Ok(()) => self.fetch_records(source, path, &selected, visit)?,
                Err(error) => source_errors.push(error.to_string()),
            }
        }
        Ok(source_errors)
    }

    /// The options that the run read CSV with.
    pub fn resolve_csv_options(&self) -> CsvOptions {
        self.manifest().csv.with_fallback(self.contract.header().csv)
    }

    /// How the run read the CSV file `source`, given its header or else one of its rows.
    pub(super) fn find_csv_header(
        &self,
        source: &SourceEntry,
        first_row: &[u8],
    ) -> Result<CsvHeader, String> {
        let contract = Partition::from_path(self.get_source_path(source)).apply_to(&self.contract);
        let options = self.resolve_csv_options();
        options.check_options()?;
        CsvHeader::find_columns(first_row, true, &contract, options).map(|found| found.header)
    }

    /// The path of `source` as the run was given it.
    pub(super) fn get_source_path<'a>(&self, source: &'a SourceEntry) -> &'a str {
        let prefix = self.manifest().batch.as_ref().map(|batch| format!("{batch}/")).unwrap_or_default();
        source.name.strip_prefix(&prefix).unwrap_or(&source.name)
    }

    /// Whether the file at `path` has the line count and the first rejected record of `source`.
    pub(super) fn has_rejects_of(&self, source: &SourceEntry, path: &Path) -> bool {
        let Ok(rejects) = self.read_rejects() else { return false };
        let first_reject = rejects.map_while(Result::ok).find(|reject| reject.source == source.name);
        first_reject
            .is_some_and(|reject| self.fetch_records(source, path, &[reject], &mut |_| Ok(())).is_ok())
    }

    /// Calls `visit` with each of `rejects` and its record in the file at `path`. It fails if that file
    /// is not what the run read as `source`.
    fn fetch_records(
        &self,
        source: &SourceEntry,
        path: &Path,
        rejects: &[Reject],
        visit: &mut QuarantineVisitor<'_>,
    ) -> Result<()> {
        let name = path.display();
        let fail_as_changed =
            |detail: &str| Err(Error::Usage(format!("{name} has changed since the run: {detail}")));
        // A manifest could name anything, and a pipe or a device would never end.
        if !std::fs::metadata(path).map_err(Error::map_read_error(&name))?.is_file() {
            return Err(Error::Usage(format!("{name} was a pipe, and its rejects were not kept")));
        }
        let options = ReadOptions {
            format: source.format.parse::<Format>().ok(),
            records: self.manifest().records.clone(),
            sheet: source.sheet.clone(),
            csv: self.manifest().csv,
            ..ReadOptions::default()
        };
        let find_records = |chunk: &Chunk, _: &[String]| self.find_rejected_records(chunk, rejects);
        let mut fetched_count = 0;
        let visit_fetched = |records: Vec<FetchedRecord<'_>>| {
            for FetchedRecord { reject, bytes, is_unchanged } in records {
                if !is_unchanged {
                    return fail_as_changed(&format!("line {} is different", reject.line));
                }
                fetched_count += 1;
                visit(Quarantined { reject, source, bytes: &bytes, dataset: self })?;
            }
            Ok(())
        };
        let inputs = vec![Input::Path(path.to_owned())];
        let entries =
            InputScan::inspect_chunks(inputs, &options, Some(&self.contract), find_records, visit_fetched)?;
        let line_count = entries.first().map_or(0, |entry| entry.lines);
        if line_count != source.lines {
            return fail_as_changed(&format!("it has {line_count} lines, and had {}", source.lines));
        }
        if fetched_count < rejects.len() {
            return fail_as_changed("a rejected line is gone");
        }
        Ok(())
    }

    fn find_rejected_records<'a>(
        &self,
        chunk: &Chunk,
        rejects: &'a [Reject],
    ) -> Result<Vec<FetchedRecord<'a>>> {
        let contract = chunk.partition.apply_to(&self.contract);
        let mut records = Vec::new();
        visit_records(chunk, Some(contract.record()), |record| {
            if let Ok(index) = rejects.binary_search_by_key(&record.line, |reject| reject.line) {
                let reject = &rejects[index];
                let is_unchanged = matches_reject(&record, reject, chunk, &contract);
                records.push(FetchedRecord { reject, bytes: record.bytes.to_vec(), is_unchanged });
            }
        })?;
        Ok(records)
    }

    fn visit_saved_records(
        &self,
        is_selected: &dyn Fn(&Reject) -> bool,
        visit: &mut QuarantineVisitor<'_>,
    ) -> Result<()> {
        let to_error = Error::map_read_error(Manifest::RAW);
        let mut reader = self.snapshot.read_saved_rejects().map_err(&to_error)?;
        let mut sources = self.manifest().sources.iter().peekable();
        for reject in self.read_rejects()? {
            let reject = reject?;
            while sources.next_if(|source| source.name != reject.source).is_some() {}
            let Some(&source) = sources.peek() else {
                return Err(to_error(io::Error::other("it has a record from an input that is not listed")));
            };
            let csv_hash = reject.sha256.as_deref().filter(|_| source.is_csv());
            let bytes = read_saved_record(&mut reader, csv_hash).map_err(&to_error)?;
            if is_selected(&reject) {
                visit(Quarantined { reject: &reject, source, bytes: &bytes, dataset: self })?;
            }
        }
        Ok(())
    }
}

/// Whether `record` is the one that `reject` describes. A typed row has no hash, so it must be rejected
/// for the same reason.
fn matches_reject(record: &TextRecord<'_>, reject: &Reject, chunk: &Chunk, contract: &Contract) -> bool {
    let Some(expected_hash) = &reject.sha256 else {
        let json_violations = record.text.clone().and_then(|json| contract.check_json(json)).err();
        let violations = [record.cell_violations, json_violations.as_deref().unwrap_or_default()].concat();
        return has_same_cause(&violations, &reject.first);
    };
    let hash = match &chunk.oversize {
        Some(oversize) if oversize.span.line == record.line => oversize.sha256,
        _ => Sha256::digest(record.bytes).into(),
    };
    reject.offset == record.offset && *expected_hash == hex::encode(hash)
}

/// Whether a typed row whose JSON has `violations` could have been rejected with `expected`. Messages are
/// not compared, because the release that published the directory may word them differently.
///
/// The JSON of a date or time that its `format` can't represent is a `format` violation. The row itself
/// has `precision` or `range` there, or none if 0.1.0 read the value as null.
fn has_same_cause(violations: &[Violation], expected: &Violation) -> bool {
    for violation in violations {
        let is_format = violation.code == Code::Format;
        let has_same_code = violation.code == expected.code
            || is_format && matches!(expected.code, Code::Precision | Code::Range);
        // The name of an unknown field may be redacted in JSON, but not that of a sheet's column.
        if has_same_code && (violation.path == expected.path || violation.code == Code::ExtraKey) {
            return true;
        }
        if !is_format {
            return false;
        }
    }
    matches!(expected.code, Code::DuplicateKey | Code::Check)
}

/// Reads the next record of `rejected.raw`. A CSV row can have several lines, and ends where it has
/// `csv_hash`, with or without the line ending that is added to a row that has none.
fn read_saved_record(reader: &mut impl BufRead, csv_hash: Option<&str>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut hasher = Sha256::new();
    loop {
        let start = bytes.len();
        let line_length = reader.read_until(b'\n', &mut bytes)?;
        let Some(expected_hash) = csv_hash.filter(|_| line_length > 0) else { return Ok(bytes) };
        for part in [start..bytes.len() - 1, bytes.len() - 1..bytes.len()] {
            hasher.update(&bytes[part]);
            if hex::encode(hasher.clone().finalize()) == expected_hash {
                return Ok(bytes);
            }
        }
    }
}
