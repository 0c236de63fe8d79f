//! A packed directory, and the metadata that links its two files to their contract and to each other.

use std::io;
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use super::index::IndexColumn;
use super::matrix::Metric;
use super::{Matrix, Reshape};
use crate::columnar::{ColumnTable, hash_words};
use crate::formats::table::{OpenedTable, write_parquet};
use crate::model::layout::TableLayout;
use crate::storage::{
    Counts, FileAccess, FileEntry, LocalStorage, Manifest, Published, Storage, Transaction,
};
use crate::{Compression, Contract, Error, PublishedDataset, Refusal, RefusalCode, Result, util::parallel};

const FINGERPRINT_KEY: &str = "indenture.fingerprint";
const PAIR_KEY: &str = "indenture.pair";

impl<'a> Reshape<'a> {
    /// Reads the matrices of a packed directory. Both are of one run, even if it is replaced meanwhile.
    pub fn read_packed(&self, directory: &PublishedDataset) -> Result<Matrix<'a>> {
        let values = OpenedTable::Typed(directory.snapshot.open_table("values")?.into());
        let present = OpenedTable::Typed(directory.snapshot.open_table("present")?.into());
        let mut matrix = parallel::run_in_pool(self.threads, || self.read_wide(&values, Some(&present)))??;
        for file in &directory.manifest().files {
            matrix.inputs.add_input(directory.snapshot.path.join(&file.name));
        }
        directory.protect_sources(&mut matrix.inputs);
        Ok(matrix)
    }
}

impl Matrix<'_> {
    /// Records the files of `tables`, so that no output of this matrix replaces them.
    pub(super) fn protect_inputs(mut self, tables: &[Option<&OpenedTable>]) -> Self {
        for table in tables.iter().flatten() {
            self.inputs.add_input(table.name());
        }
        self
    }

    /// Records a file that was read as a stream, so that no output of this matrix replaces it.
    #[doc(hidden)]
    pub fn protect_input(&mut self, path: &Path) {
        self.inputs.add_input(path);
    }

    /// Atomically publishes `values.parquet`, `present.parquet` and the manifest as `directory`.
    /// It replaces a previous run only with `overwrite`.
    pub fn publish(
        &self,
        directory: impl AsRef<Path>,
        overwrite: bool,
        compression: Compression,
    ) -> Result<Published> {
        let directory = directory.as_ref();
        let transaction = LocalStorage.begin_transaction(directory, overwrite, self.inputs.clone())?;
        let files = parallel::run_in_pool(self.threads, || self.write_matrices(&*transaction, compression))?;
        let cells = self.cells();
        let manifest = Manifest {
            counts: Counts { accepted: cells.given(), ..Counts::default() },
            cells: Some(cells),
            sources: self.sources.clone(),
            dropped_paths: self.dropped_columns.clone(),
            files: files.map_err(Error::map_write_error(directory))?,
            ..Manifest::new(self.contract)
        };
        transaction.commit(manifest, self.row_count > 0)
    }

    fn write_matrices(
        &self,
        transaction: &dyn Transaction,
        compression: Compression,
    ) -> io::Result<Vec<FileEntry>> {
        let metadata = [(FINGERPRINT_KEY, self.contract.fingerprint()), (PAIR_KEY, self.compute_pair_id())];
        let row_groups = self.list_row_groups();
        let write_matrix = |layout: &TableLayout, build_rows: fn(&Self, Range<usize>) -> ColumnTable| {
            let name = Manifest::format_table_file_name(&layout.name);
            let mut file = transaction.create_file(&name, FileAccess::Default)?;
            let build_part = |index: usize| build_rows(self, row_groups[index].clone());
            write_parquet(
                &mut file,
                &layout.columns,
                compression,
                &metadata,
                (row_groups.len(), &build_part),
            )?;
            file.finish(self.row_count as u64)
        };
        let layouts = self.contract.tables();
        let (values, present) = rayon::join(
            || write_matrix(&layouts[0], Self::slice_values),
            || write_matrix(&layouts[1], Self::slice_presence),
        );
        Ok(vec![values?, present?])
    }

    /// A hash of the content. It detects mismatched files, not forgery, so it need not be cryptographic.
    fn compute_pair_id(&self) -> String {
        let metric_hashes: Vec<_> = self.metrics.par_iter().map(hash_metric).collect();
        let mut hasher = Xxh3::new();
        for metric_hash in metric_hashes {
            hasher.update(&metric_hash.to_le_bytes());
        }
        for column in &self.index {
            match column {
                IndexColumn::Text(strings) => strings.as_slices().update_hash(&mut hasher),
                IndexColumn::Other(data) => data.update_hash(&mut hasher),
            }
        }
        format!("{:032x}", hasher.digest128())
    }
}

fn hash_metric(metric: &Metric) -> u128 {
    let mut hasher = Xxh3::new();
    hash_words(metric.present.iter_words(), &mut hasher);
    for column in metric.values.iter().chain(&metric.order) {
        column.update_hash(&mut hasher);
    }
    hasher.digest128()
}

/// Fails if a file was packed with another contract, and returns the refusal for files that were not packed
/// together. A table that another tool has rewritten lacks the metadata, so only its content is checked.
pub(super) fn check_pair(
    contract: &Contract,
    wide: &OpenedTable,
    mask: Option<&OpenedTable>,
) -> Result<Option<Refusal>, Refusal> {
    let mut fingerprints =
        [Some(wide), mask].into_iter().flatten().filter_map(|table| table.get_metadata(FINGERPRINT_KEY));
    if fingerprints.any(|fingerprint| fingerprint != contract.fingerprint()) {
        let message = "the file was packed with another contract, or another version of this one; unpack its directory to use that one";
        return Err(Refusal::for_table(RefusalCode::Schema, message));
    }
    let message = match (wide.get_metadata(PAIR_KEY), mask.map(|mask| mask.get_metadata(PAIR_KEY))) {
        (Some(_), None) => {
            "the value matrix was packed with a presence matrix, and without it an absent cell would be read as a null"
        }
        (Some(wide_id), Some(Some(mask_id))) if wide_id != mask_id => {
            "the value matrix was packed with another presence matrix"
        }
        _ => return Ok(None),
    };
    Ok(Some(Refusal::for_table(RefusalCode::MaskIds, message)))
}
