//! A contract's Arrow schemas.

use arrow_schema::SchemaRef;

use crate::Contract;
use crate::columnar::build_schema;
use crate::model::layout::{build_flat_layout, build_nested_layout};

impl Contract {
    /// The Arrow schema of its records, nested as they are declared. For a pivot it is the long table's.
    pub fn arrow_schema(&self) -> SchemaRef {
        build_schema(&match self.pivot() {
            Some(pivot) => build_flat_layout(pivot.build_long_fields()),
            None => build_nested_layout(self.record()),
        })
    }

    /// The Arrow schema of the table with this name, if the contract has one.
    pub fn arrow_table_schema(&self, name: &str) -> Option<SchemaRef> {
        self.tables().iter().find(|table| table.name == name).map(|table| build_schema(&table.columns))
    }
}
