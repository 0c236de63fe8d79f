//! The tables and rejections that a run returns to Python.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use indenture::bindings::compile_str;
use indenture::{Admission, ArrowTable, Contract, Error, Rejection};
use pyo3::prelude::*;

use crate::arrow::Frame;
use crate::task::{Task, run_task};

/// The lines of `rejected.ndjson` are records, so admitting them with this contract makes their table.
static REJECTIONS_CONTRACT: LazyLock<Contract> = LazyLock::new(|| {
    compile_str(include_str!("rejections.yaml"), "").expect("rejections.yaml is a valid contract").contract
});

/// A main table starts with `source_file` and `source_line`.
const SOURCE_COLUMN_COUNT: usize = 2;

/// Some or all of a run's tables and rejections. The last chunk of a run has its manifest.
#[pyclass(frozen)]
pub struct AdmittedChunk {
    pub tables: Vec<ArrowTable>,
    pub rejections: Arc<[Rejection]>,
    #[pyo3(get)]
    pub manifest: Option<String>,
}

#[pymethods]
impl AdmittedChunk {
    fn tables(&self) -> Vec<Frame> {
        self.tables.iter().cloned().map(Frame).collect()
    }

    fn has_rejected(&self) -> bool {
        !self.rejections.is_empty()
    }

    fn rejected(&self, py: Python<'_>) -> PyResult<Frame> {
        let rejections = self.rejections.clone();
        run_task(py, move || {
            let mut lines = String::new();
            for rejection in rejections.iter() {
                rejection.write_json(&mut lines);
                lines.push('\n');
            }
            collect_rejections(REJECTIONS_CONTRACT.admit().reader("-", lines.as_bytes()))
        })
    }
}

/// The chunks of a streaming run.
#[pyclass(frozen)]
pub struct ChunkIterator(pub Task<AdmittedChunk>);

#[pymethods]
impl ChunkIterator {
    fn __iter__(iterator: PyRef<'_, Self>) -> PyRef<'_, Self> {
        iterator
    }

    fn __next__(&self, py: Python<'_>) -> PyResult<Option<AdmittedChunk>> {
        let chunk = self.0.receive_result(py)?;
        Ok(chunk.manifest.is_none().then_some(chunk))
    }
}

/// A published `rejected.ndjson` as a table.
#[pyfunction]
pub fn read_rejections(py: Python<'_>, path: PathBuf) -> PyResult<Frame> {
    run_task(py, || collect_rejections(REJECTIONS_CONTRACT.admit().file(path)))
}

fn collect_rejections(admission: Admission<'_>) -> indenture::Result<Frame> {
    let admitted = admission.collect_arrow()?;
    if let Some(invalid_line) = admitted.rejections.into_iter().next() {
        return Err(Error::Rejected(invalid_line.into()));
    }
    let ArrowTable { schema, batches } = &admitted.tables[0];
    let column_indices: Vec<_> = (SOURCE_COLUMN_COUNT..schema.fields().len()).collect();
    let batches =
        batches.iter().map(|batch| batch.project(&column_indices)).collect::<Result<Vec<_>, _>>()?;
    Ok(Frame(ArrowTable::new(schema.project(&column_indices)?.into(), batches)))
}
