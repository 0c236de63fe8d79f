//! The native part of the Python package. It converts arguments and results, and holds no validation logic.

mod admission;
mod arrow;
mod chunk;
mod contract;
mod errors;
mod spark;
mod task;

use pyo3::prelude::*;

// Columns are allocated on one thread and freed on another, which is slow with the system allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::admission::Admission;
    #[pymodule_export]
    use crate::arrow::Frame;
    #[pymodule_export]
    use crate::chunk::{AdmittedChunk, read_rejections};
    #[pymodule_export]
    use crate::contract::Contract;
    #[pymodule_export]
    use crate::spark::{
        count_lines, find_duplicate_rows, is_data_file, is_internal_directory, is_table_subdirectory,
        list_job_files, refuse_table_root,
    };
}
