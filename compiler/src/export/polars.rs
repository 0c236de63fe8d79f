//! A typed Python module with the Polars schemas and the pivot constants.

use std::fmt::Write;

use indenture_runtime::Contract;
use indenture_runtime::constraints::TemporalKind;
use indenture_runtime::model::Field;
use indenture_runtime::model::layout::{self, ColumnLayout, ColumnType};

use super::definition::list_constraint_losses;
use super::python::{format_string, format_string_list};
use super::{Exported, Loss, format_generated_notice, list_tables};

/// Generates `SCHEMA` and `TABLES` for a record contract, or the three schemas and the name lists of a pivot.
pub fn to_polars(contract: &Contract) -> Exported {
    let notice = format_generated_notice(contract);
    let mut text = format!("\"\"\"{notice}\"\"\"\n\nfrom typing import Final\n\nimport polars as pl\n\n");
    let mut define_constant =
        |name: &str, ty: &str, value: String| _ = writeln!(text, "{name}: Final[{ty}] = {value}");
    let header = contract.header();
    let tables = list_tables(contract);
    define_constant("NAME", "str", format_string(&header.name));
    define_constant("VERSION", "str", format_string(&header.version));
    define_constant("FINGERPRINT", "str", format_string(&contract.fingerprint()));
    if let Some(pivot) = contract.pivot() {
        define_constant("INDEX", "list[str]", format_field_names(pivot.index));
        define_constant("NAMES", "str", format_string(&pivot.names.name));
        define_constant("KEYS", "list[str]", format_field_names(pivot.index.iter().chain([pivot.names])));
        define_constant("METRICS", "list[str]", format_string_list(pivot.metrics.values().iter()));
        define_constant("VALUES", "list[str]", format_field_names(pivot.values));
        for (name, (_, columns)) in ["LONG_SCHEMA", "WIDE_SCHEMA", "MASK_SCHEMA"].iter().zip(&tables) {
            define_constant(name, "pl.Schema", format_columns("Schema", columns, 0));
        }
    } else {
        let record_columns = layout::build_nested_layout(contract.record());
        define_constant("KEY", "list[str]", format_string_list(&contract.key_paths()));
        define_constant("SCHEMA", "pl.Schema", format_columns("Schema", &record_columns, 0));
        let mut entries = String::new();
        for (name, columns) in &tables {
            _ = writeln!(entries, "    {}: {},", format_string(name), format_columns("Schema", columns, 4));
        }
        define_constant("TABLES", "dict[str, pl.Schema]", format!("{{\n{entries}}}"));
    }
    let mut losses = vec![Loss::for_nullability()];
    losses.extend(list_constraint_losses(contract));
    Exported { text, losses }
}

/// Formats a call of `pl.{constructor}` with a dictionary of `columns`.
fn format_columns(constructor: &str, columns: &[ColumnLayout], indent: usize) -> String {
    let padding = " ".repeat(indent);
    let mut entries = String::new();
    for column in columns {
        _ = writeln!(
            entries,
            "{padding}    {}: {},",
            format_string(&column.name),
            format_dtype(&column.ty, indent + 4)
        );
    }
    format!("pl.{constructor}({{\n{entries}{padding}}})")
}

fn format_dtype(ty: &ColumnType, indent: usize) -> String {
    match ty {
        ColumnType::Struct(fields) => format_columns("Struct", fields, indent),
        ColumnType::List(element) => format!("pl.List({})", format_dtype(element, indent)),
        ColumnType::Enum(values) => format!("pl.Enum({})", format_string_list(values.iter())),
        ColumnType::Decimal { .. } => format!("pl.{ty}"),
        ColumnType::Temporal(TemporalKind::Datetime { unit, utc }) => {
            let zone = if *utc { ", \"UTC\"" } else { "" };
            format!("pl.Datetime(\"{unit}\"{zone})")
        }
        ColumnType::Temporal(TemporalKind::Duration { unit }) => format!("pl.Duration(\"{unit}\")"),
        ColumnType::Bool
        | ColumnType::Int(_)
        | ColumnType::Float { .. }
        | ColumnType::String
        | ColumnType::Binary
        | ColumnType::Temporal(TemporalKind::Date | TemporalKind::Time) => format!("pl.{ty}()"),
    }
}

fn format_field_names<'a>(fields: impl IntoIterator<Item = &'a Field>) -> String {
    format_string_list(fields.into_iter().map(|field| &field.name))
}
