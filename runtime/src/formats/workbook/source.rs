//! A workbook as a source of records.

use std::collections::VecDeque;
use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use super::file::Workbook;
use super::selection::select_sheet;
use super::{SheetCell, SheetHeader, SheetRow, SheetRows};
use crate::formats::input::{Input, VersionGuard};
use crate::formats::{Chunk, RecordSource, SourceContext, SourceState};
use crate::{Error, Result};

/// The number of batches that are parsed ahead of the scan.
const MAX_PENDING_BATCHES: usize = 4;

/// Rows for one chunk.
struct RowBatch {
    rows: Vec<SheetRow>,
    /// Only the last batch has this: the number of rows after it, which are the footer.
    footer_row_count: Option<u64>,
}

/// The sheet is parsed on a thread of its own, because its parser borrows from the workbook. That also
/// overlaps parsing, which takes most of the time, with the rest of the scan.
pub(in crate::formats) struct WorkbookSource<'a> {
    context: SourceContext<'a>,
    sheet_name: String,
    header: Arc<SheetHeader>,
    batches: Receiver<io::Result<RowBatch>>,
    guard: VersionGuard,
    file_bytes: u64,
    line_count: u64,
    /// The number of rows above the header, until the first chunk counts them as blank.
    skipped_row_count: u64,
}

impl<'a> WorkbookSource<'a> {
    pub fn open(input: Input<'a>, context: SourceContext<'a>) -> Result<Self> {
        let to_error = Error::map_read_error(context.name.clone());
        let file = input.into_file().map_err(&to_error)?;
        let file_bytes = file.metadata().map_err(&to_error)?.len();
        let guard = VersionGuard::new(&file, None).map_err(&to_error)?;
        let mut workbook = Workbook::open(file).map_err(&to_error)?;
        let (sheet_name, header) = select_sheet(&mut workbook, &context)?;

        let (sender, batches) = sync_channel(MAX_PENDING_BATCHES);
        let batcher = RowBatcher::new(&header, &context, sender);
        let parsed_sheet = sheet_name.clone();
        std::thread::Builder::new()
            .spawn(move || batcher.read_sheet(workbook, &parsed_sheet))
            .map_err(&to_error)?;
        Ok(Self {
            context,
            sheet_name,
            batches,
            guard,
            file_bytes,
            line_count: header.row.number,
            skipped_row_count: header.row.number.saturating_sub(1),
            header: Arc::new(header),
        })
    }
}

impl RecordSource for WorkbookSource<'_> {
    fn fill_chunk(&mut self, chunk: &mut Chunk) -> Result<SourceState> {
        let batch = self.batches.recv().unwrap_or_else(|error| Err(io::Error::other(error)));
        // A concurrent change is reported in preference to the parsing error that it causes.
        let RowBatch { rows, footer_row_count } =
            self.guard.check_unchanged().and(batch).map_err(Error::map_read_error(&self.context.name))?;
        let footer_rows = footer_row_count.unwrap_or(0);
        self.line_count += rows.len() as u64 + footer_rows;
        chunk.blank_count += std::mem::take(&mut self.skipped_row_count) + footer_rows;
        let header = Arc::clone(&self.header);
        chunk.sheet_rows = Some(SheetRows { source_index: self.context.source_index, header, rows });
        if footer_row_count.is_none() {
            return Ok(SourceState::Open);
        }
        self.context.bytes_read().fetch_add(self.file_bytes, Ordering::Relaxed);
        Ok(SourceState::Ended)
    }

    fn line_count(&self) -> u64 {
        self.line_count
    }

    fn sheet_name(&self) -> Option<&str> {
        Some(&self.sheet_name)
    }
}

/// Divides the rows between the header and the footer into batches, with an empty row for each gap.
struct RowBatcher {
    sender: SyncSender<io::Result<RowBatch>>,
    max_row_bytes: usize,
    max_batch_bytes: usize,
    column_count: usize,
    /// The number of rows at the end that are not blank and are skipped.
    footer_length: usize,
    /// The rows that are the footer unless more follow. The first is not blank.
    held_rows: VecDeque<SheetRow>,
    held_non_blank_count: usize,
    rows: Vec<SheetRow>,
    batch_bytes: usize,
    last_row_number: u64,
}

impl RowBatcher {
    fn new(
        header: &SheetHeader,
        context: &SourceContext<'_>,
        sender: SyncSender<io::Result<RowBatch>>,
    ) -> Self {
        Self {
            sender,
            max_row_bytes: context.read.options.max_record_bytes,
            max_batch_bytes: context.read.chunk_bytes(),
            column_count: header.csv.columns.len(),
            footer_length: context.read.resolve_csv_options().skip_footer.unwrap_or(0),
            held_rows: VecDeque::new(),
            held_non_blank_count: 0,
            rows: Vec::new(),
            batch_bytes: 0,
            last_row_number: header.row.number,
        }
    }

    /// It stops early once the source has been dropped.
    fn read_sheet(mut self, mut workbook: Workbook, sheet_name: &str) {
        let result = workbook.visit_rows(sheet_name, self.max_row_bytes, &mut |row| self.add_stored_row(row));
        let footer_row_count = Some(self.held_rows.len() as u64);
        _ = self.sender.send(result.map(|()| RowBatch { rows: self.rows, footer_row_count }));
    }

    fn add_stored_row(&mut self, row: SheetRow) -> ControlFlow<()> {
        if row.number <= self.last_row_number {
            return ControlFlow::Continue(());
        }
        for number in self.last_row_number + 1..row.number {
            self.hold_row(SheetRow { number, ..SheetRow::default() })?;
        }
        self.last_row_number = row.number;
        self.hold_row(row)
    }

    /// Adds `row` to the possible footer, and moves the rows that can no longer be in it to the batch.
    fn hold_row(&mut self, row: SheetRow) -> ControlFlow<()> {
        self.held_non_blank_count += usize::from(!row.is_blank());
        self.held_rows.push_back(row);
        while let Some(row) = self
            .held_rows
            .pop_front_if(|first| self.held_non_blank_count > self.footer_length || first.is_blank())
        {
            self.held_non_blank_count -= usize::from(!row.is_blank());
            self.append_row(row)?;
        }
        ControlFlow::Continue(())
    }

    fn append_row(&mut self, row: SheetRow) -> ControlFlow<()> {
        let cell_count = row.cells.capacity().max(self.column_count);
        self.batch_bytes += cell_count * size_of::<SheetCell>() + row.text_bytes;
        self.rows.push(row);
        if self.batch_bytes < self.max_batch_bytes && self.rows.len() < Chunk::MAX_RECORDS {
            return ControlFlow::Continue(());
        }
        self.batch_bytes = 0;
        let batch = RowBatch { rows: std::mem::take(&mut self.rows), footer_row_count: None };
        if self.sender.send(Ok(batch)).is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}
