//! Admission from and into frames.

use polars::prelude::{DataFrame, IntoSeries, StringChunked};

use super::{export_frame, import_table};
use crate::api::Admission;
use crate::storage::{Counts, Manifest};
use crate::util::parallel::run_in_pool;
use crate::{Rejection, Result};

impl Admission<'_> {
    /// Adds a frame's rows. `name` is their `source_file`. Columns are matched by name, and judged by their values.
    pub fn frame(self, name: impl Into<String>, frame: &DataFrame) -> Self {
        match export_frame(frame) {
            Ok(table) => self.table(name, table),
            Err(error) => self.defer_error(error),
        }
    }

    /// Adds a column whose strings are each one record's JSON. Their line numbers follow `lines_before`.
    pub fn json_column(self, name: impl Into<String>, column: &StringChunked, lines_before: u64) -> Self {
        match export_frame(&column.clone().with_name("json".into()).into_series().into_frame()) {
            Ok(table) => self.json_table(name, table, lines_before),
            Err(error) => self.defer_error(error),
        }
    }

    /// Admits the records into frames.
    pub fn collect(self) -> Result<Batch> {
        let layouts = self.contract.tables();
        let threads = self.options.read.threads;
        let admitted = self.collect_arrow()?;
        let frames =
            run_in_pool(threads, || admitted.tables.iter().map(import_table).collect::<Result<Vec<_>>>())??;
        let tables = layouts.iter().map(|layout| layout.name.clone()).zip(frames).collect();
        Ok(Batch { tables, rejected: admitted.rejections, manifest: admitted.manifest })
    }

    /// Passes `callback` the tables and rejections of one chunk of input after another, so that memory stays bounded.
    pub fn stream(
        self,
        mut callback: impl FnMut(Vec<DataFrame>, Vec<Rejection>) -> Result<()> + Send,
    ) -> Result<Manifest> {
        self.stream_arrow(|batches, rejections| {
            let frames = batches.into_iter().map(|batch| import_table(&batch.into()));
            callback(frames.collect::<Result<_>>()?, rejections)
        })
    }
}

/// The tables and rejections of a run.
#[derive(Debug, Clone)]
pub struct Batch {
    tables: Vec<(String, DataFrame)>,
    rejected: Vec<Rejection>,
    manifest: Manifest,
}

impl Batch {
    /// The main table, with a row for each accepted record.
    pub fn main(&self) -> &DataFrame {
        &self.tables[0].1
    }

    /// The table of this name, if the contract has one.
    pub fn table(&self, name: &str) -> Option<&DataFrame> {
        self.tables().find(|(table_name, _)| *table_name == name).map(|(_, table)| table)
    }

    /// Every table with its name, the main one first.
    pub fn tables(&self) -> impl Iterator<Item = (&str, &DataFrame)> {
        self.tables.iter().map(|(name, table)| (name.as_str(), table))
    }

    /// The rejected records, in input order.
    pub fn rejected(&self) -> &[Rejection] {
        &self.rejected
    }

    /// The numbers of accepted and rejected records.
    pub fn counts(&self) -> Counts {
        self.manifest.counts
    }

    /// The manifest that publishing would write, without its list of files.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }
}
