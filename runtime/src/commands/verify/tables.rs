//! Replays a directory of Parquet tables, in chunks of the main table's rows with their detail rows.

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, RecordBatch};

use super::dataset::fail_on_errors;
use super::parents::{ParentLink, check_parents};
use super::replay::{ReplayOutput, ReplayedChunk, SourceIndices};
use super::values::ValueChecker;
use super::{PublishedDataset, VerificationError};
use crate::Result;
use crate::columnar::{build_schema, list_schema_differences};
use crate::formats::table::{TableCursor, TableRows, TypedTable};
use crate::model::layout::TableLayout;

/// A chunk has a fixed cost for each column, which this many rows make negligible.
const MIN_CHUNK_ROWS: usize = 1 << 10;
/// A row group that admission wrote is one chunk, so that threads seldom wait for the same batch.
const MAX_CHUNK_ROWS: usize = 1 << 17;
/// A small table is divided into this many chunks, so that several threads have work.
const MIN_CHUNK_COUNT: usize = 8;
/// About how many values of required fields a chunk has if it is written as JSON.
const JSON_CHUNK_VALUES: usize = 1 << 16;

/// A chunk's rows of one table.
pub(super) struct StoredRows {
    pub batch: RecordBatch,
    /// The number of the table's rows that precede them.
    pub rows_before: u64,
}

impl StoredRows {
    /// The number, from 1, that the batch's `row` has in the table.
    pub fn get_row_number(&self, row: usize) -> u64 {
        self.rows_before + row as u64 + 1
    }

    pub fn describe_row(&self, row: usize, layout: &TableLayout) -> String {
        format!("row {} of {}.parquet", self.get_row_number(row), layout.name)
    }
}

impl PublishedDataset {
    pub(super) fn replay_tables(&self, output: ReplayOutput<'_>) -> Result<()> {
        let open_table = |layout| self.open_checked_table(layout);
        let tables = self.contract.tables().iter().map(open_table).collect::<Result<Vec<_>>>()?;
        let mut cursors: Vec<_> = tables.iter().map(TableCursor::new).collect();
        let links = ParentLink::list_links(&self.contract);
        let writes_json = output.write_records.is_some();
        let max_rows = self.choose_chunk_rows(writes_json);
        let source_indices = SourceIndices::new(self);
        let value_checker = ValueChecker::new(&self.contract, writes_json);
        let replay_chunk = |chunk: Vec<TableRows<'_>>| {
            let read_rows = |rows: TableRows<'_>| {
                Ok(StoredRows { batch: rows.read_batch()?, rows_before: rows.rows_before })
            };
            let tables = chunk.into_iter().map(read_rows).collect::<Result<Vec<_>>>()?;
            let mut replayed = ReplayedChunk::new(tables[0].get_row_number(0));
            add_locations(&tables[0], &source_indices, &mut replayed)?;
            let invalid_key_rows = value_checker.check_values(&tables, &mut replayed)?;
            check_parents(&links, &tables, &invalid_key_rows)?;
            Ok(replayed)
        };
        let chunks = std::iter::from_fn(|| take_chunk(&mut cursors, &links, max_rows).transpose());
        self.replay_chunks(chunks, replay_chunk, output)?;
        let tables_with_orphans = cursors.iter().filter(|cursor| cursor.count_remaining_rows() > 0);
        fail_on_errors(tables_with_orphans.map(|cursor| {
            let message = format!(
                "{} has {} rows, and their parents count only {}",
                cursor.table.name,
                cursor.table.row_count(),
                cursor.taken_row_count
            );
            VerificationError::new("parent", message)
        }))
    }

    /// Opens the table with this `layout`, and checks its schema and its row count.
    pub(super) fn open_checked_table(&self, layout: &TableLayout) -> Result<TypedTable> {
        let table = self.snapshot.open_table(&layout.name)?;
        let name = &table.name;
        let differences = list_schema_differences(&build_schema(&layout.columns), &table.schema);
        fail_on_errors(
            differences
                .iter()
                .map(|difference| VerificationError::new("schema", format!("{name}: {difference}"))),
        )?;
        let row_count = table.row_count();
        let is_main_table = layout.parent.is_none();
        if self.get_listed_row_count(name) != Some(row_count)
            || is_main_table && self.manifest().counts.accepted != row_count
        {
            let message = format!("{name} has {row_count} rows, and the manifest counts otherwise");
            return Err(VerificationError::new("count", message).into());
        }
        Ok(table)
    }

    /// The most rows of the main table in a chunk. It does not depend on the threads, so neither do the errors.
    fn choose_chunk_rows(&self, writes_json: bool) -> usize {
        let mut max_rows = self.manifest().counts.accepted as usize / MIN_CHUNK_COUNT;
        if writes_json {
            let required_fields = self.contract.record().fields().iter().filter(|field| !field.optional);
            let value_count: usize = required_fields.map(|field| field.schema.count_nodes()).sum();
            max_rows = max_rows.min(JSON_CHUNK_VALUES / value_count.max(8));
        }
        max_rows.clamp(MIN_CHUNK_ROWS, MAX_CHUNK_ROWS)
    }
}

/// Takes at most `max_rows` next rows of the main table, and the rows of each detail table that they count.
fn take_chunk<'a>(
    cursors: &mut [TableCursor<'a>],
    links: &[ParentLink<'_>],
    max_rows: usize,
) -> Result<Option<Vec<TableRows<'a>>>> {
    // Ending with the main table's row group avoids copying rows, since detail tables end there too.
    let slice_rows = cursors[0].count_slice_rows();
    if slice_rows == 0 {
        return Ok(None);
    }
    let row_count = slice_rows.div_ceil(slice_rows.div_ceil(max_rows));
    let mut chunk = vec![cursors[0].take_rows(row_count)];
    for (cursor, link) in cursors[1..].iter_mut().zip(links) {
        let row_count = link.count_detail_rows(&chunk[link.parent_index])?;
        if row_count > cursor.count_remaining_rows() {
            let table = cursor.table;
            let message =
                format!("{} has {} rows, and their parents count more", table.name, table.row_count());
            return Err(VerificationError::new("count", message).into());
        }
        chunk.push(cursor.take_rows(row_count as usize));
    }
    Ok(Some(chunk))
}

/// Adds the input and line of each of the main table's `rows` to `replayed`.
fn add_locations(
    rows: &StoredRows,
    source_indices: &SourceIndices<'_>,
    replayed: &mut ReplayedChunk,
) -> Result<()> {
    // The schema has been checked, and starts with `source_file` and `source_line`.
    let files = rows.batch.column(0).as_string_view();
    let lines = rows.batch.column(1).as_primitive::<Int64Type>();
    let find_null_row = |array: &dyn Array| {
        array.nulls().filter(|nulls| nulls.null_count() > 0)?.iter().position(|is_valid| !is_valid)
    };
    if let Some(row) = find_null_row(files) {
        source_indices.find_index(None, rows.get_row_number(row))?;
    }
    if let Some(row) = find_null_row(lines) {
        let message = format!("record {} has no `source_line`", rows.get_row_number(row));
        return Err(VerificationError::new("source", message).into());
    }
    let mut start = 0;
    // Equal views are the same string, so its name is looked up once.
    for run in files.views().chunk_by(u128::eq) {
        let source_index = source_indices.find_index(Some(files.value(start)), rows.get_row_number(start))?;
        replayed.add_locations(source_index, &lines.values()[start..][..run.len()]);
        start += run.len();
    }
    Ok(())
}
