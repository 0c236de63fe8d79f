//! Reshaping of frames.

use polars::prelude::{DataFrame, Schema};

use super::schema::build_pivot_schema;
use super::{export_frame, import_table};
use crate::columnar::{ArrowTable, compare_tables};
use crate::commands::pivot::{Matrix, Reshape, RoundTrip};
use crate::error::Differences;
use crate::model::PivotFields;
use crate::typed::Pivot;
use crate::util::parallel::run_in_pool;
use crate::{Contract, Result, TableSource};

/// The two wide tables. They have the same rows, sorted by index.
#[derive(Debug, Clone)]
pub struct Packed {
    /// The index, then each metric's values. A cell that was not given is null.
    pub values: DataFrame,
    /// The index, then for each metric whether its cell was given.
    pub present: DataFrame,
}

/// Compares two frames exactly: column names, order and types, and then the cells of each row.
///
/// Floats are compared by their bits, so `0.0` is not `-0.0`, and a NaN equals only itself.
///
/// ```
/// # use indenture_runtime::{pivot::compare, polars::prelude::*};
/// let differences = compare(&df!("x" => [1.0, 0.0])?, &df!("x" => [1.0, -0.0])?).unwrap_err();
/// assert_eq!(differences.first, ["row 2 of `x` is -0.0, not 0.0"]);
/// # Ok::<(), PolarsError>(())
/// ```
pub fn compare(expected: &DataFrame, found: &DataFrame) -> Result<(), Differences> {
    let export = |frame| {
        export_frame(frame).map_err(|error| Differences {
            count: 1,
            first: vec![error.to_string()],
            first_row: None,
        })
    };
    compare_tables(&export(expected)?, &export(found)?)
}

impl From<&DataFrame> for TableSource<'_> {
    fn from(frame: &DataFrame) -> Self {
        Self::from_table("the frame", export_frame(frame))
    }
}

impl Contract {
    /// A long table's value and presence matrices.
    pub fn pack(&self, long: &DataFrame) -> Result<Packed> {
        self.reshape()?.long(long)?.to_packed()
    }

    /// The cells that were given, as a long table. [`Reshape::wide`] also returns a roster.
    pub fn unpack(&self, packed: &Packed) -> Result<DataFrame> {
        self.reshape()?.wide(&packed.values, Some((&packed.present).into()))?.to_long()
    }

    /// Reshapes a long or wide table to its other form and back, and compares the two exactly.
    pub fn check_round_trip(&self, table: &DataFrame) -> Result<RoundTrip> {
        self.reshape()?.round_trip(table, None)
    }
}

impl Reshape<'_> {
    /// Compares two long tables or two wide ones, such as a table and the result of your own
    /// reshaping. Row order counts only for long tables under `keep_order`.
    pub fn compare(&self, expected: &DataFrame, found: &DataFrame) -> Result<()> {
        self.compare_tables(&export_frame(expected)?, &export_frame(found)?)
    }
}

impl Matrix<'_> {
    /// The value and presence matrices.
    pub fn to_packed(&self) -> Result<Packed> {
        let values = self.import_table(&self.to_value_table()?)?;
        let present = self.import_table(&self.to_presence_table()?)?;
        Ok(Packed { values, present })
    }

    /// The long table.
    pub fn to_long(&self) -> Result<DataFrame> {
        self.import_table(&self.to_long_table()?)
    }

    /// The index values that have no cells, which the long table can't hold.
    pub fn roster(&self) -> Result<DataFrame> {
        self.import_table(&self.to_roster_table()?)
    }

    /// Converts `table` within the matrix's limit on threads.
    fn import_table(&self, table: &ArrowTable) -> Result<DataFrame> {
        run_in_pool(self.threads, || import_table(table))?
    }
}

/// Schemas and reshaping, for every [`Pivot`]. It is a blanket trait so that generated code never names Polars.
pub trait Reshapes: Pivot {
    /// The long table's schema: the index, the metric's name, then the values.
    fn long_schema() -> Schema {
        build_pivot_schema(Self::contract(), PivotFields::build_long_fields)
    }

    /// The value matrix's schema: the index, then each metric's values.
    fn wide_schema() -> Schema {
        build_pivot_schema(Self::contract(), PivotFields::build_wide_fields)
    }

    /// The presence matrix's schema: the index, then a Boolean for each metric.
    fn mask_schema() -> Schema {
        build_pivot_schema(Self::contract(), PivotFields::build_presence_fields)
    }

    /// A long table's value and presence matrices.
    fn pack(long: &DataFrame) -> Result<Packed> {
        Self::contract().pack(long)
    }

    /// The cells that were given, as a long table.
    fn unpack(packed: &Packed) -> Result<DataFrame> {
        Self::contract().unpack(packed)
    }

    /// Reshapes a long or wide table to its other form and back, and compares the two exactly.
    fn check_round_trip(table: &DataFrame) -> Result<RoundTrip> {
        Self::contract().check_round_trip(table)
    }

    /// The other calls: files, rosters, limits, and comparing the result of your own reshaping.
    fn reshape() -> Reshape<'static> {
        Self::contract().reshape().expect("a pivot type has a pivot contract")
    }
}

impl<T: Pivot> Reshapes for T {}
