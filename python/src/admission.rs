//! The builder of a run.

use std::io::Cursor;
use std::mem;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indenture::arrow_array::RecordBatch;
use indenture::bindings::partitions::FileVersion;
use indenture::{CsvOptions, Error, Format, MaxRejects, Output, Rejection};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::arrow::import_table;
use crate::chunk::{AdmittedChunk, ChunkIterator};
use crate::contract::Contract;
use crate::errors::{build_usage_error, parse_variant};
use crate::task::{ResultSender, Task};

/// A call on the Rust builder. It is deferred to the run's thread, because that builder borrows the contract.
type BuilderCall = Box<dyn for<'a> FnOnce(indenture::Admission<'a>) -> indenture::Admission<'a> + Send>;

#[pyclass(frozen, module = "indenture._native")]
pub struct Admission {
    contract: Arc<indenture::Contract>,
    calls: Mutex<Vec<BuilderCall>>,
}

impl Admission {
    fn defer_call(
        &self,
        call: impl for<'a> FnOnce(indenture::Admission<'a>) -> indenture::Admission<'a> + Send + 'static,
    ) {
        self.lock_calls().push(Box::new(call));
    }

    fn lock_calls(&self) -> MutexGuard<'_, Vec<BuilderCall>> {
        self.calls.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Applies the deferred calls on a new thread, and passes the builder to `run`.
    fn spawn_run<T: Send + 'static>(
        &self,
        run: impl FnOnce(indenture::Admission<'_>, &ResultSender<T>) -> indenture::Result<T> + Send + 'static,
    ) -> PyResult<Task<T>> {
        let contract = self.contract.clone();
        let calls = mem::take(&mut *self.lock_calls());
        Task::spawn(move |is_cancelled, sender| {
            let mut builder = contract.admit().watch(move |_| {
                if is_cancelled.load(Ordering::Relaxed) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
            for call in calls {
                builder = call(builder);
            }
            run(builder, sender)
        })
    }
}

#[pymethods]
impl Admission {
    #[new]
    #[pyo3(signature = (contract, *, format = None, records = None, sheet = None, csv = Vec::new(), batch = None, max_rejects = "0", max_record_bytes = None, threads = 0))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn new(
        contract: &Contract,
        format: Option<&str>,
        records: Option<String>,
        sheet: Option<String>,
        csv: Vec<(String, String)>,
        batch: Option<String>,
        max_rejects: &str,
        max_record_bytes: Option<usize>,
        threads: usize,
    ) -> PyResult<Self> {
        let format: Option<Format> = format.map(|name| parse_variant("format", name)).transpose()?;
        let mut csv_options = CsvOptions::default();
        for (key, value) in csv {
            csv_options
                .set_option(&key, &value)
                .map_err(|expected| build_usage_error(format!("`{key}` can't be {value:?}: {expected}")))?;
        }
        let max_rejects: MaxRejects =
            max_rejects.parse().map_err(|error| build_usage_error(format!("`max_rejects`: {error}")))?;
        let admission = Self { contract: contract.0.clone(), calls: Mutex::default() };
        admission.defer_call(move |mut builder| {
            if let Some(records) = records {
                builder = builder.records(records);
            }
            if let Some(sheet) = sheet {
                builder = builder.sheet(sheet);
            }
            if let Some(batch) = batch {
                builder = builder.batch(batch);
            }
            if let Some(max_record_bytes) = max_record_bytes {
                builder = builder.max_record_bytes(max_record_bytes);
            }
            builder.format(format).csv(csv_options).max_rejects(max_rejects).threads(threads)
        });
        Ok(admission)
    }

    fn add_path(&self, path: PathBuf) {
        self.defer_call(move |builder| builder.file(path));
    }

    fn add_frame(&self, name: String, frame: &Bound<'_, PyAny>) -> PyResult<()> {
        let table = import_table(frame)?;
        self.defer_call(move |builder| builder.table(name, table));
        Ok(())
    }

    fn add_json_column(&self, name: String, frame: &Bound<'_, PyAny>, lines_before: u64) -> PyResult<()> {
        let table = import_table(frame)?;
        self.defer_call(move |builder| builder.json_table(name, table, lines_before));
        Ok(())
    }

    fn add_bytes(&self, name: String, bytes: PyBackedBytes) {
        self.defer_call(move |builder| builder.reader(name, Cursor::new(bytes)));
    }

    /// `version` is the file's size and modification time. `lines` is a byte range and the number of lines before it.
    fn add_partition(
        &self,
        name: String,
        path: PathBuf,
        version: (u64, i128),
        lines: Option<(u64, u64, u64)>,
    ) {
        let (size, modified) = version;
        let version = FileVersion { size, modified };
        let lines = lines.map(|(start, end, lines_before)| (start..end, lines_before));
        self.defer_call(move |builder| builder.input_partition(name, path, Some(version), lines));
    }

    fn reject_duplicate_rows(&self, duplicate_rows: PyBackedBytes) {
        self.defer_call(move |builder| builder.reject_duplicate_rows(&duplicate_rows));
    }

    fn collect(&self, py: Python<'_>) -> PyResult<AdmittedChunk> {
        let admitted = self.spawn_run(|builder, _| builder.collect_arrow())?.receive_result(py)?;
        Ok(AdmittedChunk {
            tables: admitted.tables,
            rejections: admitted.rejections.into(),
            manifest: Some(admitted.manifest.to_json()),
        })
    }

    /// Returns the output directory, its manifest, and the file of rejected records beside it.
    fn publish(
        &self,
        py: Python<'_>,
        directory: PathBuf,
        overwrite: bool,
        compression: Option<&str>,
        keep_rejected: Option<bool>,
    ) -> PyResult<(PathBuf, String, Option<PathBuf>)> {
        let output =
            compression.map(|name| parse_variant("compression", name)).transpose()?.map(Output::Parquet);
        if let Some(keep_rejected) = keep_rejected {
            self.defer_call(move |builder| builder.keep_rejected(keep_rejected));
        }
        let task =
            self.spawn_run(move |builder, _| builder.output(output).overwrite(overwrite).publish(directory))?;
        let published = task.receive_result(py)?;
        Ok((published.directory, published.manifest.to_json(), published.external_rejects))
    }

    fn stream(&self) -> PyResult<ChunkIterator> {
        let task = self.spawn_run(|builder, sender| {
            let send_chunk = |batches: Vec<RecordBatch>, rejections: Vec<Rejection>| {
                let tables = batches.into_iter().map(Into::into).collect();
                let chunk = AdmittedChunk { tables, rejections: rejections.into(), manifest: None };
                sender.send(Ok(chunk)).or(Err(Error::Interrupted))
            };
            let manifest = builder.stream_arrow(send_chunk)?;
            Ok(AdmittedChunk {
                tables: Vec::new(),
                rejections: [].into(),
                manifest: Some(manifest.to_json()),
            })
        });
        task.map(ChunkIterator)
    }

    fn report(&self, py: Python<'_>) -> PyResult<String> {
        self.spawn_run(|builder, _| Ok(builder.report()?.to_json()))?.receive_result(py)
    }

    fn partition_keys(
        &self,
        py: Python<'_>,
        partition_index: u32,
        bucket_count: usize,
    ) -> PyResult<Vec<Vec<u8>>> {
        self.spawn_run(move |builder, _| builder.partition_keys(partition_index, bucket_count))?
            .receive_result(py)
    }
}
