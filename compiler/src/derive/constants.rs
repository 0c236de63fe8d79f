//! Emits a constant for each column name.

use std::collections::HashSet;

use indenture_runtime::model::StructSchema;
use indenture_runtime::model::layout::{SOURCE_FILE, SOURCE_LINE};
use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use super::members::Member;
use super::rust_type::RustType;
use super::structs::ParsedStruct;
use crate::node::Node;
use crate::rust::names;

/// The columns that can be determined from one struct, each as its Rust name and its column name.
pub fn list_struct_columns(parsed: &ParsedStruct<'_>) -> Vec<(String, String)> {
    let mut columns: Vec<_> = parsed
        .members
        .iter()
        .map(|member| (member.get_rust_name(), get_column_name(member).to_owned()))
        .collect();
    for member in &parsed.members {
        let rust_name = member.get_rust_name();
        let stem = rust_name.trim_end_matches('_');
        let column = get_column_name(member);
        if member.options.contains_key("table") {
            columns.push((format!("{stem}_count"), format!("{column}_count")));
        }
        if matches!(member.ty, RustType::Presence(_)) {
            columns.push((format!("{stem}_present"), format!("{column}_present")));
        }
    }
    if let Some(extra) = &parsed.extra {
        columns.push((extra.get_rust_name(), StructSchema::EXTRA.to_owned()));
    }
    if parsed.header.is_some() {
        columns.extend(list_source_columns());
    }
    columns
}

/// The columns of every main table, as for [`list_struct_columns`].
pub fn list_source_columns() -> [(String, String); 2] {
    [SOURCE_FILE, SOURCE_LINE].map(|name| (name.to_owned(), name.to_owned()))
}

fn get_column_name<'a>(member: &'a Member<'_>) -> &'a str {
    member.options.get("column").and_then(Node::text).unwrap_or(&member.name)
}

/// An impl with a constant for each of `columns`. If two would share a name, only the first is emitted.
pub fn emit_column_constants(
    input: &DeriveInput,
    columns: impl IntoIterator<Item = (String, String)>,
) -> TokenStream {
    let DeriveInput { ident, vis: visibility, .. } = input;
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    let mut used_names = HashSet::new();
    let mut constants = TokenStream::new();
    for (rust_name, column) in columns {
        if let Some(name) = names::to_constant_name(&rust_name)
            && used_names.insert(name.clone())
        {
            let name = names::to_ident(&name);
            constants.extend(quote! {
                #[doc = "A column's name."]
                #visibility const #name: &'static ::core::primitive::str = #column;
            });
        }
    }
    quote! {
        #[allow(dead_code)]
        impl #generics #ident #arguments #bounds { #constants }
    }
}
