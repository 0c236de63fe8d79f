//! Typed records as frames, nested as they are declared.

use polars::prelude::{DataFrame, Schema};

use super::{export_frame, import_table};
use crate::api::{Admission, Tables};
use crate::typed::Record;
use crate::{Contract, Rejection, Result};

/// Frames and admission, for every [`Record`]. It is a blanket trait so that generated code never names Polars.
pub trait Frames: Record {
    /// The Polars schema of its records, nested as they are declared.
    fn schema() -> Schema {
        Self::contract().schema()
    }

    /// Starts configuring a run. See [`Admission`].
    fn admit<'a>() -> Admission<'a> {
        Self::contract().admit()
    }

    /// A frame with a row for each record, and the schema of [`Self::schema`].
    ///
    /// Each record is validated on its own, and the first that breaks a rule is [`Error::Rejected`](crate::Error::Rejected).
    fn to_frame(records: &[Self]) -> Result<DataFrame>
    where
        Self: Sync,
    {
        import_table(&Self::to_table(records)?)
    }

    /// A record for each row of `frame`. Columns are matched by name, and judged by their values.
    ///
    /// Each row is validated on its own, and the first that breaks a rule is [`Error::Rejected`](crate::Error::Rejected).
    fn from_frame(frame: &DataFrame) -> Result<Vec<Self>> {
        Self::from_table(&export_frame(frame)?)
    }

    /// Splits a frame's rows into those that the contract accepts and those that it rejects.
    fn split(frame: &DataFrame) -> Result<Split> {
        Self::contract().split(frame)
    }
}

impl<T: Record> Frames for T {}

/// A frame's rows, split by their verdicts.
#[derive(Debug, Clone)]
pub struct Split {
    /// The rows that passed, as the contract stores them: with its types, defaults and normalizers.
    pub accepted: DataFrame,
    /// The other rows. Each one's `line` is its row in the frame, from 1.
    pub rejected: Vec<Rejection>,
}

impl Contract {
    /// Splits a frame's rows into those that this accepts and those that it rejects. Columns are
    /// matched by name, and judged by their values.
    pub fn split(&self, frame: &DataFrame) -> Result<Split> {
        let (accepted, rejected) = self.split_table(export_frame(frame)?)?;
        Ok(Split { accepted: import_table(&accepted)?, rejected })
    }
}
