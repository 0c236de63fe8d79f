//! Byzer schema strings.

use indenture_runtime::Contract;
use indenture_runtime::constraints::TemporalKind;
use indenture_runtime::model::layout::{ColumnLayout, ColumnType};

use super::{Limitations, export_tables, find_signed_type};
use crate::export::{Exported, Loss};

/// Generates a `SET` statement with each table's schema string. With `table`, generates only that table's string.
pub fn to_byzer(contract: &Contract, table: Option<&str>) -> Result<Exported, String> {
    let mut exported = export_tables(contract, table, "Byzer", |name, columns, limitations| {
        let schema = format_struct(columns, limitations);
        if table.is_some() { schema } else { format!("SET {name}_schema = \"{schema}\";") }
    })?;
    exported.losses.insert(0, Loss::for_nullability());
    Ok(exported)
}

fn format_struct(columns: &[ColumnLayout], limitations: &mut Limitations) -> String {
    let mut fields = Vec::new();
    for column in columns {
        let name = &column.name;
        if name.is_empty() || !name.chars().all(|character| character.is_alphanumeric() || character == '_') {
            limitations.reject_column(column, "whose name would need quotes; give it a `column`");
        }
        fields.push(format!("field({name},{})", format_type(&column.ty, column, limitations)));
    }
    format!("st({})", fields.join(","))
}

fn format_type(ty: &ColumnType, column: &ColumnLayout, limitations: &mut Limitations) -> String {
    limitations.add_type_losses(ty, column);
    match ty {
        ColumnType::Bool => "boolean".to_owned(),
        ColumnType::Int(width) => match find_signed_type(*width, ["byte", "short", "integer", "long"]) {
            Some(name) => name.to_owned(),
            None => limitations.reject_type(column, ty),
        },
        ColumnType::Float { is_float32: true } => "float".to_owned(),
        ColumnType::Float { is_float32: false } => "double".to_owned(),
        ColumnType::String | ColumnType::Enum(_) => "string".to_owned(),
        ColumnType::Binary => "binary".to_owned(),
        ColumnType::Temporal(TemporalKind::Date) => "date".to_owned(),
        ColumnType::List(element) => format!("array({})", format_type(element, column, limitations)),
        ColumnType::Struct(fields) => format_struct(fields, limitations),
        // Byzer's `decimal` is a double.
        ColumnType::Decimal { .. }
        | ColumnType::Temporal(
            TemporalKind::Time | TemporalKind::Datetime { .. } | TemporalKind::Duration { .. },
        ) => limitations.reject_type(column, ty),
    }
}
