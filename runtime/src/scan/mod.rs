//! The one pipeline that reads records: split, decode in parallel, reorder, check, write.
//!
//! [`run_pipeline`] schedules the stages. [`InputScan`] feeds it chunks of the caller's inputs, and
//! [`ValidationScan`] adds the stages that validate them against a contract.

mod csv_blocks;
mod decoded_chunk;
mod decoder;
mod formulas;
mod input_scan;
mod pipeline;
mod records;
mod sheet_decoder;
mod statistics;
mod typed_decoder;
mod validation;

pub(crate) use input_scan::InputScan;
pub(crate) use pipeline::run_pipeline;
pub(crate) use records::{RecordView, TextRecord, TypedRows, visit_records, visit_records_with};
use statistics::RunStatistics;
pub(crate) use validation::ValidationScan;
