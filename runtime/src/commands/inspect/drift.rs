//! Reports how the records of the inputs deviate from a contract.

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::drift_detector::DriftDetector;
use super::infer::profile_chunk;
use crate::formats::input::Input;
use crate::formats::{Chunk, ReadOptions};
use crate::profile::{Change, ChangeKind, Drift, SuggestedFix, ValueProfile};
use crate::scan::{InputScan, TypedRows, visit_records};
use crate::{Contract, Error, Result};

/// Deviations beyond this many are counted under the path `*`.
const MAX_CHANGES: usize = 1000;

/// Reports how the records of `inputs` deviate from `contract`. Duplicate primary keys are not detected.
pub(crate) fn detect_drift(
    inputs: Vec<Input<'_>>,
    options: &ReadOptions,
    contract: &Contract,
) -> Result<Drift> {
    if contract.pivot().is_some() {
        let name = contract.name();
        return Err(Error::Usage(format!(
            "{name} is a pivot contract; `roundtrip` says how a table departs from it"
        )));
    }
    let inspect = |chunk: &Chunk, source_names: &[String]| detect_chunk_drift(chunk, source_names, contract);
    let mut changes = ChangeSet::default();
    InputScan::inspect_chunks(inputs, options, Some(contract), inspect, |chunk_changes| {
        changes.merge(chunk_changes);
        Ok(())
    })?;
    Ok(changes.into_drift())
}

fn detect_chunk_drift(chunk: &Chunk, source_names: &[String], contract: &Contract) -> Result<ChangeSet> {
    let contract = chunk.partition.apply_to(contract);
    let mut detector = DriftDetector::new(&contract);
    let typed_rows = visit_records(chunk, Some(contract.record()), |record| {
        detector.inspect_record(&record, &source_names[record.source_index as usize]);
    })?;
    let mut changes = detector.into_changes();
    // A column's type can be refused even though each of its values would pass.
    if let (Some(TypedRows { refusal: Some(refusal), .. }), Some(slice)) = (typed_rows, &chunk.slice)
        && changes.iter_mut().all(|change| matches!(change.suggested_fix, SuggestedFix::Unneeded))
    {
        let change = Change {
            kind: ChangeKind::ChangedType,
            path: String::new(),
            count: slice.rows.end - slice.rows.start,
            share: 0.0,
            source: source_names[slice.source_index as usize].clone(),
            line: slice.rows.start + 1,
            message: refusal.to_string(),
            suggested_fix: SuggestedFix::Manual,
        };
        changes.add_change(change, None);
    }
    profile_new_columns(&mut changes, chunk, source_names)?;
    Ok(changes)
}

/// Profiles each new column from its cells and its type, which are more precise than its JSON.
fn profile_new_columns(changes: &mut ChangeSet, chunk: &Chunk, source_names: &[String]) -> Result<()> {
    let has_columns = chunk.slice.is_some()
        || chunk.sheet_rows.is_some()
        || chunk.segments.iter().any(|segment| segment.syntax.csv_header().is_some());
    if !has_columns || !changes.iter_mut().any(|change| change.kind == ChangeKind::NewKey) {
        return Ok(());
    }
    let records = profile_chunk(chunk, source_names, None)?.records;
    for change in changes.iter_mut() {
        if let SuggestedFix::Field { values, .. } = &mut change.suggested_fix
            && let Some(column) = records.find_descendant("", &change.path)
        {
            **values = column.clone();
        }
    }
    Ok(())
}

/// The deviations of some records, by kind and path.
#[derive(Default)]
pub(super) struct ChangeSet {
    pub record_count: u64,
    changes: IndexMap<(ChangeKind, String), CountedChange>,
}

struct CountedChange {
    change: Change,
    /// The number of the last record that was counted for it.
    last_record: Option<u64>,
}

impl ChangeSet {
    /// Adds `change`. Given a `record_number`, that record counts once for each kind and path.
    pub fn add_change(&mut self, mut change: Change, record_number: Option<u64>) {
        if self.changes.len() >= MAX_CHANGES
            && !self.changes.contains_key(&(change.kind, change.path.clone()))
        {
            change.path = "*".to_owned();
            change.suggested_fix = SuggestedFix::Manual;
        }
        match self.changes.entry((change.kind, change.path.clone())) {
            Entry::Vacant(entry) => {
                entry.insert(CountedChange { change, last_record: record_number });
            }
            Entry::Occupied(entry) => {
                let existing = entry.into_mut();
                if record_number.is_none() || existing.last_record != record_number {
                    existing.change.count += change.count;
                }
                existing.last_record = record_number;
                existing.change.suggested_fix.merge(change.suggested_fix);
            }
        }
    }

    fn iter_mut(&mut self) -> impl Iterator<Item = &mut Change> {
        self.changes.values_mut().map(|counted| &mut counted.change)
    }

    fn merge(&mut self, later: Self) {
        self.record_count += later.record_count;
        for counted in later.changes.into_values() {
            self.add_change(counted.change, None);
        }
    }

    fn into_drift(mut self) -> Drift {
        let record_count = self.record_count;
        for change in self.iter_mut() {
            change.share = change.count as f64 / record_count as f64;
            if let SuggestedFix::Field { values, .. } = &mut change.suggested_fix {
                values.detect_maps();
            } else if let SuggestedFix::Variants { variants, .. } = &mut change.suggested_fix {
                let objects = variants.values_mut().filter_map(|values| values.object.as_deref_mut());
                objects.flat_map(|object| object.fields.values_mut()).for_each(ValueProfile::detect_maps);
            }
        }
        Drift {
            records: record_count,
            changes: self.changes.into_values().map(|counted| counted.change).collect(),
        }
    }
}
