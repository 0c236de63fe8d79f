//! `#[derive(Pivot)]` on a struct that is one row of the wide table.

use std::collections::HashSet;

use indenture_runtime::model::PivotOptions;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::DeriveInput;
use syn::ext::IdentExt;

use super::attributes::Attributes;
use super::constants::emit_column_constants;
use super::context::Context;
use super::entries::Entries;
use super::members::{Member, parse_members};
use super::rust_type::RustType;
use super::serde::SerdeAttributes;
use super::serde_conflicts::SerdeConflicts;
use super::structs::{EmitOptions, take_header};
use super::{check, emit, enums};
use crate::Diagnostic;
use crate::node::{Node, Span, Value};
use crate::rust::names;

const OPTION_KEYS: &[&str] = &["names", "sparse", "keep_order", "roster", "allow_empty"];

/// The sections of a pivot contract.
pub struct PivotSections {
    pub header: Entries,
    /// The keys under `pivot`, other than `index` and `values`.
    pub options: Entries,
    pub index: Entries,
    pub values: Entries,
}

impl PivotSections {
    pub fn into_node(mut self) -> Node {
        // For a value, `Option` means only nullable: `sparse` decides whether a cell may be absent.
        for (_, definition) in &mut self.values.0 {
            if let Value::Map(entries) = &mut definition.value {
                entries.retain(|(key, _)| key.text() != Some("optional"));
            }
        }
        self.options.push_mapping("index", self.index);
        self.options.push_mapping("values", self.values);
        self.header.push_mapping("pivot", self.options);
        self.header.into_node(Span::default())
    }
}

pub fn expand_pivot_struct(input: &DeriveInput, context: &mut Context) -> TokenStream {
    let Attributes { mut options, hooks } = Attributes::parse(&input.attrs, context);
    if let Some(span) = options.get_key_span("serde") {
        context.report(Diagnostic::new(span, "a pivot describes tables, so it has no `serde`"));
    }
    let emit_options = EmitOptions::take_from(&mut options);
    let serde = SerdeAttributes::parse(&input.attrs, context);
    let mut metrics = parse_members(input, &mut options, &serde, context);
    for hook in metrics.iter().flat_map(|member| &member.hooks).chain(&hooks) {
        context.report_at(hook, "a `check` function can't run on a pivot's cells");
    }
    for member in metrics.iter().filter(|member| member.serde.is_flattened) {
        context.report_at(member.ident, "a pivot's fields are its columns, so none can be flattened");
    }
    let index: Vec<_> =
        metrics.extract_if(.., |member| member.options.take_flag("index").is_some()).collect();
    let mut header = take_header(input, &mut options, &index, context).unwrap_or_default();
    header.append(options.take_all(&["unknown"]));
    let value_name = options.take("value");
    let shared_options = options.take("each").map(Entries::from_node).unwrap_or_default();
    context.reject_unknown_keys(
        &mut options,
        OPTION_KEYS,
        &["name", "version", "value", "each", "unknown", "rename_all"],
    );
    options.push_mapping("metrics", Entries(metrics.iter_mut().map(take_metric_entry).collect()));
    if !context.has_failed() {
        check_layout(input, &header, &index, &metrics, context);
    }
    let mut conflicts = SerdeConflicts::new(input, context);
    if !emit_options.generated && !context.has_failed() {
        for member in index.iter().chain(&metrics) {
            conflicts.check_member(member);
        }
    }
    let serde_assertions = conflicts.into_assertions();
    let names_column =
        options.get("names").and_then(Node::text).unwrap_or(PivotOptions::DEFAULT_NAMES_COLUMN);
    let constants = emit_constants(input, &index, &metrics, names_column);
    let metric_enum = emit_metric_enum(input, &metrics, context);

    // All metrics have the same type and options, so the first describes the cell.
    let Some(mut cell) = metrics.into_iter().next() else { return constants };
    cell.name = value_name.as_ref().and_then(Node::text).unwrap_or("value").to_owned();
    cell.options.append(shared_options);
    check_pivot(&header, &options, &index, &cell, context);
    let assemble = emit_assemble_call(&header, &options, &index, &cell, context);
    let pivot = emit::emit_contract_impl(input, &quote!(Pivot), &assemble, emit_options, context);
    quote!(#pivot #constants #metric_enum #serde_assertions)
}

/// The entry of `member` under `metrics`. Its description moves there.
fn take_metric_entry(member: &mut Member<'_>) -> (Node, Node) {
    let mut metadata = member.options.take_all(&["description"]);
    let rust_name = member.get_rust_name();
    if names::to_field_name(&member.name).as_ref() != Some(&rust_name) {
        metadata.push("rust", Node::quoted(&rust_name, member.span));
    }
    (Node::quoted(&member.name, member.span), metadata.into_node(member.span))
}

/// Checks that the struct has a header, an index, and metrics that all have the same type and options.
fn check_layout(
    input: &DeriveInput,
    header: &Entries,
    index: &[Member<'_>],
    metrics: &[Member<'_>],
    context: &mut Context,
) {
    if !header.contains_key("contract") {
        return context
            .report_at(&input.ident, "a pivot needs `#[contract(name = \"..\", version = \"..\")]`");
    }
    if index.is_empty() {
        return context.report_at(&input.ident, "a pivot needs a field marked `#[contract(index)]`");
    }
    let Some(first) = metrics.first() else {
        return context
            .report_at(&input.ident, "a pivot needs a field that is not in the index, for each metric");
    };
    let format_type = |member: &Member<'_>| member.field.ty.to_token_stream().to_string();
    let first_ident = first.ident;
    if let Some(metric) = metrics.iter().find(|metric| format_type(metric) != format_type(first)) {
        context.report_at(
            &metric.field.ty,
            format!("every metric has the same type, and `{first_ident}` has another"),
        );
    } else if let Some(metric) =
        metrics.iter().find(|metric| metric.options.to_json() != first.options.to_json())
    {
        let message = format!(
            "every metric has the same rules, and `{first_ident}` has others; `each(..)` on the struct gives them to all"
        );
        context.report_at(metric.ident, message);
    }
}

fn check_pivot(
    header: &Entries,
    options: &Entries,
    index: &[Member<'_>],
    cell: &Member<'_>,
    context: &mut Context,
) {
    let sections = PivotSections {
        header: header.clone(),
        options: options.clone(),
        index: check::build_definitions(index, context),
        values: check::build_definitions(std::slice::from_ref(cell), context),
    };
    // An opaque cell may be a struct of values. Its own name is then unused, and can't collide.
    let value_type = if let RustType::Option(inner) = &cell.ty { inner } else { &cell.ty };
    if !matches!(value_type, RustType::Opaque) || index.iter().all(|member| member.name != cell.name) {
        check::check_contract(&sections.into_node(), context);
    }
}

fn emit_assemble_call(
    header: &Entries,
    options: &Entries,
    index: &[Member<'_>],
    cell: &Member<'_>,
    context: &Context,
) -> TokenStream {
    if context.has_failed() {
        return quote!(::core::unreachable!());
    }
    let private = emit::emit_private_path(context);
    let header = header.to_json();
    let options = options.to_json();
    let index = index.iter().map(|member| emit::emit_field_declaration(member, context));
    let cell = emit::emit_field_declaration(cell, context);
    quote!(#private::assemble_pivot(#header, #options, &[#(#index),*], &#cell))
}

fn emit_constants(
    input: &DeriveInput,
    index: &[Member<'_>],
    metrics: &[Member<'_>],
    names_column: &str,
) -> TokenStream {
    let DeriveInput { ident, vis: visibility, .. } = input;
    let index_names: Vec<_> = index.iter().map(|member| member.name.as_str()).collect();
    let metric_names = metrics.iter().map(|member| member.name.as_str()).collect();
    let key_names = [&index_names[..], &[names_column]].concat();
    let arrays = [
        ("INDEX", "The index columns.", index_names),
        ("METRICS", "The metrics, in the order of their columns.", metric_names),
        ("KEYS", "The columns that identify a row of the long table.", key_names),
    ];
    let is_available = |(rust_name, _): &(String, String)| {
        names::to_constant_name(rust_name)
            .is_none_or(|name| arrays.iter().all(|(reserved, ..)| *reserved != name))
    };
    let columns = index.iter().chain(metrics).map(|member| (member.get_rust_name(), member.name.clone()));
    let column_constants = emit_column_constants(input, columns.filter(is_available));
    let array_constants = arrays.iter().map(|(name, doc, items)| {
        let name = format_ident!("{name}");
        let length = items.len();
        quote!(#[doc = #doc] #visibility const #name: [&'static ::core::primitive::str; #length] = [#(#items),*];)
    });
    let fields: Vec<_> = index.iter().chain(metrics).map(|member| member.ident).collect();
    // The struct describes a table and need never be constructed. This prevents a dead code warning.
    let usage = (!fields.is_empty() && input.generics.params.is_empty())
        .then(|| quote!(const _: fn(#ident) -> #ident = |row| #ident { #(#fields: row.#fields),* };));
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    quote! {
        #[allow(dead_code)]
        impl #generics #ident #arguments #bounds { #(#array_constants)* }
        #column_constants
        #usage
    }
}

fn emit_metric_enum(
    input: &DeriveInput,
    metrics: &[Member<'_>],
    context: &mut Context,
) -> Option<TokenStream> {
    let ident = format_ident!("{}Metric", input.ident.unraw());
    let mut used_names = HashSet::new();
    let mut variants = Vec::new();
    for member in metrics {
        let Some(name) =
            names::to_type_name(&member.get_rust_name()).filter(|name| used_names.insert(name.clone()))
        else {
            let message = format!(
                "this gives `{ident}` no variant of its own; rename the field, and keep its name with `rename`"
            );
            context.report_at(member.ident, message);
            return None;
        };
        variants.push(names::to_ident(&name));
    }
    let names: Vec<_> = metrics.iter().map(|member| member.name.clone()).collect();
    let variants_impl =
        enums::emit_variants_impl(&ident, &variants.iter().collect::<Vec<_>>(), &names, context);
    let visibility = &input.vis;
    let doc = format!("The metrics of `{}`.", input.ident.unraw());
    Some(quote! {
        #[doc = #doc]
        #[derive(::core::fmt::Debug, ::core::clone::Clone, ::core::marker::Copy, ::core::cmp::PartialEq, ::core::cmp::Eq, ::core::hash::Hash)]
        #[allow(missing_docs, dead_code, non_camel_case_types)]
        #visibility enum #ident { #(#variants),* }
        #variants_impl
    })
}
