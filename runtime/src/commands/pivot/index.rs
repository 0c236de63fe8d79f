//! Finds each row's rank among the sorted, distinct index values.
//!
//! Each thread assigns ids to the keys that it reads, and only those keys are sorted at the end.

use std::sync::Arc;

use rayon::prelude::*;

use super::read::TableChunk;
use super::sort::sort_keys;
use crate::RefusalCode;
use crate::columnar::{Column, ColumnData, StringBuffer};
use crate::model::{Field, Type};
use crate::util::encoded_keys::EncodedKeys;
use crate::util::interner::Interner;
use crate::util::name_table::ByteKey;
use crate::util::parallel::PerThread;

/// In place of an id or a rank, marks a row that is skipped, such as one whose index has a null.
pub(super) const NO_ROW: u32 = u32::MAX;

/// The number of index values that one task copies.
const TASK_ROWS: usize = 1 << 15;

/// The key id of each row of a chunk. Ids are local to the thread that read the chunk.
#[derive(Clone)]
pub(super) struct KeyIds {
    pub thread_index: usize,
    pub ids: Vec<u32>,
}

pub(super) struct IndexBuilder<'a> {
    fields: &'a [Field],
    threads: PerThread<ThreadKeys>,
}

/// The keys that one thread has read.
#[derive(Default)]
struct ThreadKeys {
    interner: Interner,
    max_key: MaxKey,
    /// The index columns, with a row for each id.
    columns: Vec<ColumnData>,
}

/// The id of the greatest key so far, and its first eight bytes.
#[derive(Default)]
struct MaxKey(Option<(u32, u64)>);

impl MaxKey {
    /// Returns an id for `key`, and whether that id is new. A key may get two ids.
    #[inline(always)]
    fn intern_key(&mut self, interner: &mut Interner, key: &[u8], hash: u32) -> (u32, bool) {
        let prefix = match key.first_chunk() {
            Some(prefix) => u64::from_be_bytes(*prefix),
            None => (ByteKey(key).to_sort_prefix() >> 64) as u64,
        };
        if let Some((max_id, max_prefix)) = self.0
            && (prefix < max_prefix || prefix == max_prefix && key <= interner.get(max_id))
        {
            return interner.intern(key, hash);
        }
        // In sorted input every key is the greatest so far, and is known to be new without a lookup.
        let id = interner.append(key);
        self.0 = Some((id, prefix));
        (id, true)
    }
}

impl<'a> IndexBuilder<'a> {
    pub fn new(fields: &'a [Field]) -> Self {
        Self { fields, threads: PerThread::new() }
    }

    pub fn column_count(&self) -> usize {
        self.fields.len()
    }

    /// Removes the index columns from the front of `chunk`, and returns each row's key id.
    pub fn assign_ids(&self, chunk: &mut TableChunk) -> KeyIds {
        let columns: Vec<_> = chunk.columns.drain(..self.fields.len()).collect();
        if columns.iter().all(|column| column.data.len() == chunk.row_count) {
            return self.intern_on_current_thread(columns);
        }
        let valid_rows = self.record_null_keys(&columns, chunk);
        let valid_ids =
            self.intern_on_current_thread(columns.iter().map(|column| column.take(&valid_rows)).collect());
        let mut ids = vec![NO_ROW; chunk.row_count];
        for (&row, id) in valid_rows.iter().zip(valid_ids.ids) {
            ids[row as usize] = id;
        }
        KeyIds { thread_index: valid_ids.thread_index, ids }
    }

    /// Records a refusal for each row whose index has a null, and returns the other rows.
    fn record_null_keys(&self, columns: &[Column], chunk: &mut TableChunk) -> Vec<u32> {
        let mut first_null_fields = vec![None; chunk.row_count];
        for (column, field) in columns.iter().zip(self.fields) {
            for row in column.iter_null_rows(chunk.row_count) {
                first_null_fields[row as usize].get_or_insert(field);
            }
        }
        let mut valid_rows = Vec::new();
        for (row, null_field) in (0..).zip(first_null_fields) {
            match null_field {
                Some(field) => {
                    chunk.refusals.record(RefusalCode::NullKey, chunk.row_numbers.get(row), || {
                        format!("the index column `{}` is null", field.name)
                    })
                }
                None => valid_rows.push(row),
            }
        }
        valid_rows
    }

    fn intern_on_current_thread(&self, columns: Vec<Column>) -> KeyIds {
        self.threads.with_value(ThreadKeys::default, |thread_index, keys| KeyIds {
            thread_index,
            ids: self.intern_rows(columns, keys),
        })
    }

    /// Returns the key id of each row of `columns`, which have no nulls.
    fn intern_rows(&self, columns: Vec<Column>, keys: &mut ThreadKeys) -> Vec<u32> {
        let row_count = columns.first().map_or(0, |column| column.data.len());
        let mut repeat_flags = vec![true; row_count];
        for column in &columns {
            column.data.clear_changed_flags(&mut repeat_flags);
        }
        // Only the first row of each run of equal keys is looked up.
        let run_starts: Vec<_> =
            (0..).zip(&repeat_flags).filter_map(|(row, is_repeat)| (!is_repeat).then_some(row)).collect();
        let take_run_starts = |(column, field): (Column, &Field)| match column.data {
            ColumnData::Dictionary { codes, values } if matches!(field.schema.ty, Type::String(_)) => {
                ColumnData::String(
                    run_starts.iter().map(|&row| values.get(codes[row as usize] as usize)).collect(),
                )
            }
            data if run_starts.len() == row_count => data,
            data => data.take(&run_starts),
        };
        let columns: Vec<_> = columns.into_iter().zip(self.fields).map(take_run_starts).collect();
        let key_columns: Vec<_> =
            columns.iter().zip(self.fields).map(|(data, field)| (data, !is_unsigned(field))).collect();

        let mut new_runs = Vec::new();
        let mut run_ids = Vec::with_capacity(run_starts.len());
        let encoded_keys = EncodedKeys::new(&key_columns, run_starts.len());
        encoded_keys.visit_with_prefetch(&mut keys.interner, true, |interner, key, hash| {
            let (id, is_new) = keys.max_key.intern_key(interner, key, hash);
            if is_new {
                new_runs.push(run_ids.len() as u32);
            }
            run_ids.push(id);
        });
        keys.columns.resize_with(columns.len(), ColumnData::default);
        for (known_values, data) in keys.columns.iter_mut().zip(&columns) {
            let new_values = data.take(&new_runs);
            if known_values.len() == 0 {
                *known_values = new_values;
            } else {
                known_values.append(&new_values, 0..new_runs.len());
            }
        }
        let mut run_count = 0;
        let get_row_id = |is_repeat: &bool| {
            run_count += usize::from(!is_repeat);
            run_ids[run_count - 1]
        };
        repeat_flags.iter().map(get_row_id).collect()
    }

    /// Sorts and deduplicates the keys of all threads.
    pub fn build(self) -> Index {
        // Each step frees its input, since the index is most of a narrow table's memory.
        let threads = self.threads.into_values().map(Option::unwrap_or_default);
        let (thread_keys, thread_columns): (Vec<_>, Vec<_>) =
            threads.map(|keys| (keys.interner.into_strings(), keys.columns)).unzip();
        let (entries, duplicate_flags) = sort_keys(&thread_keys);
        let mut ranks: Vec<_> = thread_keys.into_iter().map(|keys| vec![0; keys.ends.len()]).collect();
        let mut distinct_keys = Vec::new();
        for (entry, is_duplicate) in entries.into_iter().zip(duplicate_flags) {
            if !is_duplicate {
                distinct_keys.push((entry.thread_index, entry.id));
            }
            ranks[entry.thread_index as usize][entry.id as usize] = distinct_keys.len() as u32 - 1;
        }
        let build_column = |(column_index, field): (usize, &Field)| {
            let empty = Column::new(&field.schema).data;
            let sources: Vec<_> =
                thread_columns.iter().map(|columns| columns.get(column_index).unwrap_or(&empty)).collect();
            let chunks: Vec<_> = distinct_keys
                .par_chunks(TASK_ROWS)
                .map(|keys| empty.interleave(&sources, keys.iter().copied()))
                .collect();
            let mut data = empty.clone();
            for chunk in chunks {
                data.append(&chunk, 0..chunk.len());
            }
            IndexColumn::new(data)
        };
        let columns = self.fields.par_iter().enumerate().map(build_column).collect();
        Index { row_count: distinct_keys.len(), columns, ranks }
    }
}

fn is_unsigned(field: &Field) -> bool {
    matches!(&field.schema.ty, Type::Int(constraints) if !constraints.width.signed)
}

/// The distinct index values, in ascending order.
pub(super) struct Index {
    pub row_count: usize,
    pub columns: Vec<IndexColumn>,
    /// For each thread, the wide row of each of its key ids.
    pub ranks: Vec<Vec<u32>>,
}

#[derive(Debug)]
pub(super) enum IndexColumn {
    /// Shared, so that the long table can repeat a string without copying it.
    Text(Arc<StringBuffer>),
    Other(ColumnData),
}

impl IndexColumn {
    fn new(data: ColumnData) -> Self {
        if let ColumnData::String(strings) = data { Self::Text(Arc::new(strings)) } else { Self::Other(data) }
    }

    pub fn take_rows(&self, rows: &[u32]) -> Column {
        let data = match self {
            Self::Text(strings) if is_mostly_repeats(rows) => {
                ColumnData::Dictionary { codes: rows.to_vec(), values: strings.clone() }
            }
            Self::Text(strings) => {
                ColumnData::String(rows.iter().map(|&row| strings.get(row as usize)).collect())
            }
            Self::Other(data) => data.take(rows),
        };
        data.into()
    }
}

/// Whether `rows` is sorted, and has about two entries or more for each row in its range.
fn is_mostly_repeats(rows: &[u32]) -> bool {
    let (Some(first), Some(last)) = (rows.first(), rows.last()) else { return false };
    rows.is_sorted() && ((last - first) as usize) < rows.len() / 2
}
