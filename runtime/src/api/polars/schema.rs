//! A contract's Polars schemas.

use polars::prelude::Schema;

use super::ffi::import_schema;
use crate::Contract;
use crate::columnar::build_schema;
use crate::model::layout::build_flat_layout;
use crate::model::{Field, PivotFields};

impl Contract {
    /// The Polars schema of its records, nested as they are declared. For a pivot it is the long table's.
    pub fn schema(&self) -> Schema {
        import_schema(&self.arrow_schema())
    }

    /// The Polars schema of the table with this name, if the contract has one.
    pub fn table_schema(&self, name: &str) -> Option<Schema> {
        self.arrow_table_schema(name).map(|schema| import_schema(&schema))
    }
}

pub(super) fn build_pivot_schema<'a>(
    contract: &'a Contract,
    list_fields: fn(&PivotFields<'a>) -> Vec<Field>,
) -> Schema {
    let fields = contract.pivot().as_ref().map(list_fields).unwrap_or_default();
    import_schema(&build_schema(&build_flat_layout(fields)))
}
