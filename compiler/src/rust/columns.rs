//! Constants for the column names that depend on more than one struct.

use std::collections::HashSet;

use indenture_runtime::Contract;
use indenture_runtime::model::StructSchema;
use indenture_runtime::model::layout::{ColumnSource, SOURCE_FILE, SOURCE_LINE, TableLayout};
use indenture_runtime::violation::path::PathSegment;
use proc_macro2::TokenStream;
use quote::quote;

use super::names;

/// If the struct at `path` is the row of a table, returns constants for the columns that its derive
/// can't see: those inherited from parent tables, those of flattened structs, and a union's tag and variants.
pub fn emit_column_constants(contract: &Contract, schema: &StructSchema, path: &str) -> Option<TokenStream> {
    let has_row_at_path = |table: &&TableLayout| match table.parent {
        None => path.is_empty(),
        Some(_) if table.variant.is_some() => table.path == path,
        Some(_) => PathSegment::AnyIndex.append_to(&table.path) == path,
    };
    let table = contract.tables().iter().find(has_row_at_path)?;
    let mut used_names = list_derived_constants(schema, path.is_empty());
    let mut constants = TokenStream::new();
    for column in &table.columns {
        let is_derived = matches!(column.field_indices[..], [index] if is_rust_field(schema, index))
            && !matches!(column.source, ColumnSource::Has | ColumnSource::Key(_) | ColumnSource::Index(_));
        if !is_derived
            && let Some(name) = names::to_constant_name(&column.name)
            && used_names.insert(name.clone())
        {
            let ident = names::to_ident(&name);
            let column_name = &column.name;
            constants.extend(quote!(pub const #ident: &str = #column_name;));
        }
    }
    (!constants.is_empty()).then_some(constants)
}

/// Whether the member at `index` is a field in Rust. A union's tag and variants are an enum instead.
fn is_rust_field(schema: &StructSchema, index: usize) -> bool {
    schema.as_union().is_none_or(|union| {
        !(union.tag_index()..union.get_member_index(union.variants.len())).contains(&index)
    })
}

/// The names of the constants that the derive may define for `schema`.
fn list_derived_constants(schema: &StructSchema, is_record: bool) -> HashSet<String> {
    let mut columns = Vec::new();
    for (_, field) in schema.members().iter().enumerate().filter(|&(index, _)| is_rust_field(schema, index)) {
        let name = field.rust.as_ref().unwrap_or(&field.name);
        columns.extend([name.clone(), format!("{name}_count"), format!("{name}_present")]);
    }
    if is_record {
        columns.extend([SOURCE_FILE, SOURCE_LINE].map(str::to_owned));
    }
    columns.iter().filter_map(|name| names::to_constant_name(name)).collect()
}
