//! The steps of a Spark job outside admission: listing files, counting lines and finding duplicate keys.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use indenture::bindings::partitions;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::errors;
use crate::task::run_task;

/// A file's name, its size and modification time, and whether it can be split at any line.
type JobFile = (String, (u64, i128), bool);

/// The files that a job reads, and the paths that it skips.
#[pyfunction]
pub fn list_job_files(
    py: Python<'_>,
    paths: Vec<PathBuf>,
    format: Option<&str>,
) -> PyResult<(Vec<JobFile>, Vec<String>)> {
    let format = format.map(|name| errors::parse_variant("format", name)).transpose()?;
    let (files, skipped) = run_task(py, move || partitions::list_job_files(paths, format))?;
    let files = files
        .into_iter()
        .map(|file| (file.name, (file.version.size, file.version.modified), file.is_splittable));
    Ok((files.collect(), skipped))
}

/// Whether a file of this name in an input directory is read.
#[pyfunction]
pub fn is_data_file(name: &str, format: Option<&str>) -> PyResult<bool> {
    let format = format.map(|name| errors::parse_variant("format", name)).transpose()?;
    Ok(partitions::is_data_file(name, format))
}

#[pyfunction]
pub fn is_internal_directory(name: &str) -> bool {
    partitions::is_internal_directory(name)
}

#[pyfunction]
pub fn is_table_subdirectory(name: &str) -> bool {
    partitions::is_table_subdirectory(name)
}

#[pyfunction]
pub fn refuse_table_root(input: &str, root: &str, list_entries: &Bound<'_, PyAny>) -> PyResult<()> {
    let listing_error = Cell::new(None);
    let result = partitions::refuse_table_root(input, root, |subdirectory| {
        let entries = list_entries.call1((subdirectory,)).and_then(|entries| entries.extract());
        entries.unwrap_or_else(|error| {
            listing_error.set(Some(error));
            None
        })
    });
    match listing_error.into_inner() {
        Some(error) => Err(error),
        None => result.map_err(|error| errors::build_usage_error(error.to_string())),
    }
}

#[pyfunction]
pub fn count_lines(py: Python<'_>, path: PathBuf, start: u64, end: u64) -> PyResult<u64> {
    run_task(py, move || partitions::count_lines(&path, &(start..end)))
}

/// From every partition's keys in one bucket, each partition's rows whose key an earlier row has.
#[pyfunction]
pub fn find_duplicate_rows(py: Python<'_>, bucket: Vec<PyBackedBytes>) -> PyResult<BTreeMap<u32, Vec<u8>>> {
    run_task(py, move || Ok(partitions::find_duplicate_rows(bucket.iter().map(|keys| &keys[..]))))
}
