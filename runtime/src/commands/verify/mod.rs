//! Verifies a published directory from its own files, and restores its records.
//!
//! Both are one pass over chunks of rows. The tables are rejoined and validated as typed input is, and the
//! result must equal them, so every rule is checked by the code that first applied it. The columns that
//! identify a row are compared with its parent's.

mod dataset;
mod files;
mod lines;
mod locate;
mod output;
mod parents;
mod quarantine;
mod replay;
mod standalone;
mod statistics;
mod tables;
mod unchecked;
mod values;

use crate::error::VerificationError;
pub use dataset::PublishedDataset;
pub use quarantine::{Quarantined, Reject};
pub use standalone::{StandaloneFormat, StandaloneRecord};
pub use statistics::{ColumnStatistics, HeatMap};
