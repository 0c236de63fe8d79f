//! The contract model, its rules, and everything that runs them: decoding, admission and tables.
//!
//! Depend on the `indenture` crate, which re-exports what users need from here.

pub mod constraints;
pub mod json;
pub mod model;
#[cfg_attr(not(feature = "io"), expect(dead_code, reason = "only reading inputs fills a profile"))]
pub mod profile;
pub mod typed;
pub mod util;
pub mod validate;
pub mod violation;

#[cfg(feature = "io")]
mod api;
#[cfg(feature = "io")]
mod checks;
#[cfg(feature = "io")]
pub mod columnar;
#[cfg(feature = "io")]
pub mod commands;
#[cfg(feature = "io")]
mod error;
#[cfg(feature = "io")]
mod formats;
#[cfg(feature = "io")]
mod scan;
#[cfg(feature = "io")]
mod sink;
#[cfg(feature = "io")]
pub mod storage;

#[cfg(feature = "polars")]
pub use {
    api::polars::{Batch, Frames, Reshapes, Split},
    polars,
};
#[cfg(feature = "io")]
pub use {
    api::{Admission, InputScanner, Tables, pivot},
    arrow_array, arrow_schema,
    checks::MaxRejects,
    columnar::ArrowTable,
    commands::admit::{Progress, partitions},
    commands::verify::{
        ColumnStatistics, HeatMap, PublishedDataset, Quarantined, Reject, StandaloneFormat, StandaloneRecord,
    },
    error::{Error, Refusal, RefusalCode, Result, VerificationError},
    formats::input::GuardedReader,
    formats::parquet::Compression,
    formats::table::{TableSource, is_reading_table},
    formats::{Format, ReadOptions},
    sink::{AdmittedTables, Output},
};

pub use {chrono, indexmap::IndexMap, serde};

pub use model::{Contract, CsvOptions, CsvSymbol, DecimalMark, EmptyRows, TextEncoding};
pub use typed::Record;
pub use violation::Rejection;
pub use violation::{Code, Violation, Violations};
