//! Table schemas for SQL engines, and what their exporters share.

mod byzer;
mod spark;

use std::fmt::Display;

pub use byzer::to_byzer;
use indenture_runtime::Contract;
use indenture_runtime::constraints::{IntWidth, TemporalKind, TimeUnit};
use indenture_runtime::model::layout::{ColumnLayout, ColumnSource, ColumnType};
pub use spark::to_spark;

use super::definition::list_constraint_losses;
use super::{Exported, Loss, format_generated_notice, list_tables};

/// What an engine can't express, collected while its schema is formatted.
struct Limitations {
    /// The columns that the engine can't hold. Any of them fails the export.
    errors: Vec<String>,
    losses: Vec<Loss>,
}

/// Exports the table `table_name`, or every table. `format_table` receives a table's name and columns.
fn export_tables(
    contract: &Contract,
    table_name: Option<&str>,
    engine_name: &str,
    format_table: impl Fn(&str, &[ColumnLayout], &mut Limitations) -> String,
) -> Result<Exported, String> {
    let mut tables = list_tables(contract);
    let mut text = String::new();
    match table_name {
        None => text = format!("-- {}\n", format_generated_notice(contract)),
        Some(table_name) => {
            let names: Vec<_> = tables.iter().map(|(name, _)| *name).collect();
            if !names.contains(&table_name) {
                return Err(format!("the contract's tables are: {}", names.join(", ")));
            }
            tables.retain(|(name, _)| *name == table_name);
        }
    }
    let mut limitations = Limitations { errors: Vec::new(), losses: list_constraint_losses(contract) };
    for (name, columns) in &tables {
        text += &format_table(name, columns, &mut limitations);
        text.push('\n');
    }
    if !limitations.errors.is_empty() {
        return Err(format!("{engine_name} can't hold {}", limitations.errors.join("; ")));
    }
    Ok(Exported { text, losses: limitations.losses })
}

impl Limitations {
    fn reject_column(&mut self, column: &ColumnLayout, reason: impl Display) {
        let name = if column.path.is_empty() { &column.name } else { &column.path };
        let error = format!("`{name}`, {reason}");
        if !self.errors.contains(&error) {
            self.errors.push(error);
        }
    }

    /// Rejects `column` for its type `ty`. Returns a placeholder name, since the export fails.
    fn reject_type(&mut self, column: &ColumnLayout, ty: &ColumnType) -> String {
        self.reject_column(column, format_args!("which is {ty}"));
        String::new()
    }

    fn add_loss(&mut self, path: &str, rule: &str) {
        let loss = Loss::new(path, rule);
        if !self.losses.contains(&loss) {
            self.losses.push(loss);
        }
    }

    /// Records the losses of mapping `ty` to an engine without enums, unsigned integers and time units.
    fn add_type_losses(&mut self, ty: &ColumnType, column: &ColumnLayout) {
        match ty {
            ColumnType::Enum(_) => self.add_loss(&column.path, "values"),
            ColumnType::Int(width) if !width.signed && column.source == ColumnSource::Value => {
                self.add_loss(&column.path, &format!("the range of {ty}"));
            }
            ColumnType::Temporal(TemporalKind::Datetime { unit: TimeUnit::Milliseconds, .. }) => {
                self.add_loss(&column.path, "unit");
            }
            ColumnType::Bool
            | ColumnType::Int(_)
            | ColumnType::Float { .. }
            | ColumnType::Decimal { .. }
            | ColumnType::String
            | ColumnType::Binary
            | ColumnType::Temporal(_)
            | ColumnType::Struct(_)
            | ColumnType::List(_) => {}
        }
    }
}

/// Returns the name of the narrowest signed type that holds `width`, given the names for 8 to 64 bits.
fn find_signed_type(width: IntWidth, type_names: [&str; 4]) -> Option<&str> {
    let index = (width.bits / 8).ilog2() as usize + usize::from(!width.signed);
    type_names.get(index).copied()
}
