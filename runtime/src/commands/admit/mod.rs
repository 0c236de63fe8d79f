//! Admission: sorting records into tables and rejections, on every core, in bounded memory.

mod options;
pub mod partitions;
mod run;

pub(crate) use options::AdmitOptions;
pub use options::Progress;
pub(crate) use run::AdmitRun;
