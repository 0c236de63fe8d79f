//! Exporters to other schema languages. Each also lists the constraints that its target can't express.

mod avro;
mod definition;
mod json_schema;
mod markdown;
mod odcs;
mod polars;
mod pydantic;
mod python;
mod sql;

pub use avro::to_avro;
use indenture_runtime::Contract;
use indenture_runtime::model::layout::{self, ColumnLayout};
pub use json_schema::to_json_schema;
pub use markdown::to_markdown;
pub use odcs::to_odcs;
pub use polars::to_polars;
pub use pydantic::to_pydantic;
pub use sql::{to_byzer, to_spark};

/// The JSON Schema of contract files, for editors.
pub const CONTRACT_SCHEMA: &str = include_str!("../../contract.schema.json");

/// A contract in another schema language.
#[derive(Debug, Clone)]
pub struct Exported {
    /// The generated source text.
    pub text: String,
    /// The constraints that the contract enforces and `text` doesn't.
    pub losses: Vec<Loss>,
}

/// A constraint that a target can't express.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loss {
    /// The field path, such as `items[].qty`. Empty for the record.
    pub path: String,
    /// The contract key of the constraint, or else a description of it.
    pub rule: String,
}

impl Loss {
    fn new(path: &str, rule: &str) -> Self {
        Self { path: path.to_owned(), rule: rule.to_owned() }
    }

    fn for_nullability() -> Self {
        Self::new("", "which columns can't be null")
    }
}

/// Returns the name and the columns of each table that consumers read.
fn list_tables(contract: &Contract) -> Vec<(&str, Vec<ColumnLayout>)> {
    let mut tables = Vec::new();
    if let Some(pivot) = contract.pivot() {
        tables.push(("long", layout::build_flat_layout(pivot.build_long_fields())));
    }
    tables.extend(contract.tables().iter().map(|table| (table.name.as_str(), table.columns.clone())));
    tables
}

fn format_generated_notice(contract: &Contract) -> String {
    format!(
        "Generated from the contract {} {}. Change that, and not this.",
        contract.name(),
        contract.header().version
    )
}
