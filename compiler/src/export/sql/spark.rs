//! Spark DDL.

use std::collections::{HashMap, HashSet};

use indenture_runtime::Contract;
use indenture_runtime::constraints::{TemporalKind, TimeUnit};
use indenture_runtime::model::layout::{ColumnLayout, ColumnSource, ColumnType};
use indenture_runtime::util::escape::is_unsafe_char;

use super::{Limitations, export_tables, find_signed_type};
use crate::export::Exported;
use crate::export::definition::list_definitions;

/// Generates a `CREATE TABLE` statement for each table. With `table`, generates only that table's columns,
/// in the form that `spark.read.schema` takes.
pub fn to_spark(contract: &Contract, table: Option<&str>) -> Result<Exported, String> {
    let mut description_by_path = HashMap::new();
    for definition in list_definitions(contract) {
        if let Some(description) = definition.document.get("description").and_then(|text| text.as_str()) {
            description_by_path.insert(definition.path, description.to_owned());
        }
    }
    export_tables(contract, table, "Spark", |name, columns, limitations| {
        check_case_collisions(columns, limitations);
        let lines: Vec<_> = columns
            .iter()
            .map(|column| format_column(column, description_by_path.get(&column.path), limitations))
            .collect();
        let columns = lines.join(",\n");
        if table.is_some() {
            columns
        } else {
            format!("\nCREATE TABLE `{name}` (\n{columns}\n) USING parquet;")
        }
    })
}

fn format_column(
    column: &ColumnLayout,
    description: Option<&String>,
    limitations: &mut Limitations,
) -> String {
    let mut line =
        format!("  {} {}", format_name(column, limitations), format_type(&column.ty, column, limitations));
    if !column.nullable {
        line += " NOT NULL";
    }
    if let Some(description) = description
        && matches!(column.source, ColumnSource::Value | ColumnSource::Count)
    {
        line += &format!(" COMMENT '{}'", description.chars().map(escape_char).collect::<String>());
    }
    line
}

fn format_name(column: &ColumnLayout, limitations: &mut Limitations) -> String {
    let name = &column.name;
    // Spark substitutes `${...}` anywhere in a statement, and an identifier has no escape for it.
    if name.contains("${") || name.is_empty() || name.replace(['\n', '\t'], "").contains(is_unsafe_char) {
        let reason = "whose name is empty or has `${` or a control character in it; give it a `column`";
        limitations.reject_column(column, reason);
    }
    format!("`{}`", name.replace('`', "``"))
}

fn check_case_collisions(columns: &[ColumnLayout], limitations: &mut Limitations) {
    let mut lowercase_names = HashSet::new();
    for column in columns {
        if !lowercase_names.insert(column.name.to_lowercase()) {
            limitations
                .reject_column(column, "whose name differs from another only in case; give it a `column`");
        }
    }
}

fn format_type(ty: &ColumnType, column: &ColumnLayout, limitations: &mut Limitations) -> String {
    limitations.add_type_losses(ty, column);
    if matches!(ty, ColumnType::List(_) | ColumnType::Struct(_)) {
        limitations.add_loss("", "which nested values can't be null");
    }
    match ty {
        ColumnType::Bool => "BOOLEAN".to_owned(),
        ColumnType::Int(width) => find_signed_type(*width, ["TINYINT", "SMALLINT", "INT", "BIGINT"])
            .unwrap_or("DECIMAL(20, 0)")
            .to_owned(),
        ColumnType::Float { is_float32: true } => "FLOAT".to_owned(),
        ColumnType::Float { is_float32: false } => "DOUBLE".to_owned(),
        ColumnType::Decimal { precision, scale } => format!("DECIMAL({precision}, {scale})"),
        ColumnType::String | ColumnType::Enum(_) => "STRING".to_owned(),
        ColumnType::Temporal(TemporalKind::Date) => "DATE".to_owned(),
        ColumnType::Binary => "BINARY".to_owned(),
        ColumnType::Temporal(TemporalKind::Duration { unit: TimeUnit::Microseconds }) => {
            "INTERVAL DAY TO SECOND".to_owned()
        }
        // Parquet has no unit for a duration, so Spark would read any other as microseconds.
        ColumnType::Temporal(
            TemporalKind::Time
            | TemporalKind::Duration { .. }
            | TemporalKind::Datetime { unit: TimeUnit::Nanoseconds, .. },
        ) => limitations.reject_type(column, ty),
        ColumnType::Temporal(TemporalKind::Datetime { utc: true, .. }) => "TIMESTAMP".to_owned(),
        ColumnType::Temporal(TemporalKind::Datetime { utc: false, .. }) => "TIMESTAMP_NTZ".to_owned(),
        ColumnType::List(element) => format!("ARRAY<{}>", format_type(element, column, limitations)),
        ColumnType::Struct(fields) => {
            check_case_collisions(fields, limitations);
            let fields: Vec<_> = fields
                .iter()
                .map(|field| {
                    format!(
                        "{}: {}",
                        format_name(field, limitations),
                        format_type(&field.ty, field, limitations)
                    )
                })
                .collect();
            format!("STRUCT<{}>", fields.join(", "))
        }
    }
}

/// Escapes a character for a Spark string literal.
fn escape_char(character: char) -> String {
    match character {
        '\'' | '\\' => format!("\\{character}"),
        _ if character == '$' || character == ';' || is_unsafe_char(character) => {
            format!("\\u{:04x}", u32::from(character))
        }
        _ => character.to_string(),
    }
}
