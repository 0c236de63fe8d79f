//! `#[derive(Contract)]` on an enum with data or a `tag`, which is a union.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{DataEnum, DeriveInput, Fields, Ident};

use super::attributes::Attributes;
use super::constants::{emit_column_constants, list_source_columns};
use super::context::Context;
use super::entries::Entries;
use super::enums::parse_attributes;
use super::members::parse_fields;
use super::rust_type::RustType;
use super::serde::{self, SerdeAttributes};
use super::serde_conflicts::SerdeConflicts;
use super::structs::{
    EmitOptions, ParsedStruct, STRUCT_KEYS, parse_struct_body, require_reject_policy, take_header,
};
use super::{check, emit};
use crate::node::{Node, Span, Value};
use crate::rust::names;

/// The keys that say how a variant is stored and documented, as opposed to those of its struct.
const VARIANT_KEYS: &[&str] = &["table", "parent_key", "column", "flatten", "prefix", "description"];

/// An enum with its attributes parsed.
struct ParsedUnion<'a> {
    input: &'a DeriveInput,
    header: Option<Entries>,
    keys: Entries,
    serde_tag: Option<String>,
    variants: Vec<Variant<'a>>,
    emit_options: EmitOptions,
}

struct Variant<'a> {
    ident: &'a Ident,
    /// Its name in the contract.
    name: String,
    serde_name: String,
    span: Span,
    options: Entries,
    is_unit: bool,
    data: VariantData<'a>,
}

enum VariantData<'a> {
    /// `Card(Card)`, whose type is a derived struct.
    Newtype(&'a syn::Type),
    /// `Card { last4: String }`, or `Cash`.
    Fields(Box<ParsedStruct<'a>>),
}

/// Whether the enum is a union, as opposed to a list of strings.
pub fn is_union(input: &DeriveInput, data: &DataEnum) -> bool {
    // The attributes are parsed again for either kind of enum, which reports their errors.
    let context = &mut Context::new(input);
    data.variants.iter().any(|variant| !matches!(variant.fields, Fields::Unit))
        || Attributes::parse(&input.attrs, context).options.contains_key("tag")
        || SerdeAttributes::parse_allowing(&input.attrs, &["tag"], context).tag.is_some()
}

pub fn expand_union(input: &DeriveInput, data: &DataEnum, context: &mut Context) -> TokenStream {
    let parsed = parse_union(input, data, context);
    check_union(&parsed, context);
    let is_record = parsed.header.is_some();
    let record = is_record.then(|| emit::emit_record_impl(input, parsed.emit_options, context));
    let constants = is_record.then(|| emit_column_constants(input, list_source_columns()));
    let serde = parsed.emit_options.serde.then(|| emit::emit_serde_impls(input, is_record, context));
    if context.has_failed() {
        let stub = emit::emit_stub(input, context);
        let union_stub = emit_union_stub(input, context);
        return quote!(#stub #union_stub #record #constants #serde);
    }
    let codec = emit_codec_impl(&parsed, context);
    let union_codec = emit_union_codec_impl(&parsed, context);
    let assertions = parsed.variants.iter().map(|variant| emit_variant_assertions(variant, context));
    let serde = serde.unwrap_or_else(|| emit_serde_assertions(&parsed, context));
    quote!(#codec #union_codec #record #constants #serde #(#assertions)*)
}

fn parse_union<'a>(input: &'a DeriveInput, data: &'a DataEnum, context: &mut Context) -> ParsedUnion<'a> {
    let mut keys = parse_attributes(&input.attrs, context);
    let serde = SerdeAttributes::parse_allowing(&input.attrs, &["tag"], context);
    let emit_options = EmitOptions::take_from(&mut keys);
    let rule = serde::take_rename_rule(&mut keys, &serde, context);
    if let Some(tag) = serde::reconcile_name(keys.take("tag"), serde.tag.as_deref(), context) {
        keys.push_text("tag", &tag);
    }
    if serde.denies_unknown {
        require_reject_policy(&mut keys, context);
    }
    let header = take_header(input, &mut keys, &[], context);
    let consumed_keys = ["name", "version", "key", "rename_all", "serde"];
    context.reject_unknown_keys(&mut keys, &["tag", "unknown", "checks"], &consumed_keys);
    let rules = [rule.as_deref(), serde.rename_all.as_deref()];
    let variants =
        data.variants.iter().map(|variant| parse_variant(input, variant, rules, context)).collect();
    ParsedUnion { input, header, keys, serde_tag: serde.tag, variants, emit_options }
}

/// `rules` are the enum's `rename_all` for the contract and for serde.
fn parse_variant<'a>(
    input: &'a DeriveInput,
    variant: &'a syn::Variant,
    [contract_rule, serde_rule]: [Option<&str>; 2],
    context: &mut Context,
) -> Variant<'a> {
    let mut keys = parse_attributes(&variant.attrs, context);
    let serde = SerdeAttributes::parse(&variant.attrs, context);
    let rust_name = variant.ident.unraw().to_string();
    let name = serde::reconcile_name(keys.take("rename"), serde.rename.as_deref(), context)
        .unwrap_or_else(|| serde::rename_variant(&rust_name, contract_rule));
    let span = context.register_span(variant.ident.span());
    let mut options = keys.take_all(VARIANT_KEYS);
    if names::to_type_name(&name).as_ref() != Some(&rust_name) {
        options.push("rust", Node::quoted(&rust_name, span));
    }
    let consumed_keys = [VARIANT_KEYS, &["rename"]].concat();
    let data = if let Fields::Unnamed(fields) = &variant.fields
        && let Some(field) = fields.unnamed.first()
    {
        if fields.unnamed.len() > 1 || !matches!(RustType::from_syntax(&field.ty), RustType::Opaque) {
            context.report_at(fields, NOT_A_STRUCT);
        }
        let mut field_keys = parse_attributes(&field.attrs, context);
        field_keys.take("description");
        keys.append(field_keys);
        SerdeAttributes::parse(&field.attrs, context);
        context.reject_unknown_keys(&mut keys, &[], &consumed_keys);
        VariantData::Newtype(&field.ty)
    } else {
        let members = parse_fields(&variant.fields, &input.ident, &mut keys, &serde, context);
        let mut parsed = parse_struct_body(input, members, keys, context);
        if let Some(member) = &parsed.variants {
            context.report_at(member.ident, "a variant can't be a union; remove `flatten` to nest the union");
        }
        context.reject_unknown_keys(&mut parsed.keys, STRUCT_KEYS, &consumed_keys);
        VariantData::Fields(Box::new(parsed))
    };
    let serde_name = serde.rename.unwrap_or_else(|| serde::rename_variant(&rust_name, serde_rule));
    let is_unit = matches!(variant.fields, Fields::Unit);
    Variant { ident: &variant.ident, name, serde_name, span, options, is_unit, data }
}

const NOT_A_STRUCT: &str = "a variant has named fields, or holds one struct that derives `Contract`";

/// Lowers each variant, and then the union. Tables depend on the record, so they are checked at run time.
fn check_union(parsed: &ParsedUnion<'_>, context: &mut Context) {
    let mut variants = Entries::default();
    for variant in &parsed.variants {
        let mut definition = variant.options.clone();
        match &variant.data {
            VariantData::Newtype(_) => {
                definition.push("type", Node { value: Value::Opaque, span: variant.span })
            }
            VariantData::Fields(fields) => {
                if !fields.members.is_empty() {
                    check::check_struct(fields, context);
                }
                if !context.has_failed() {
                    definition.append(check::build_struct_definition(fields, context));
                }
            }
        }
        let mut definition = definition.into_node(variant.span);
        check::mask_table_keys(&mut definition);
        variants
            .0
            .push((Node::quoted(&variant.name, variant.span), definition.with_default_span(variant.span)));
    }
    let mut definition = parsed.keys.clone();
    definition.push_mapping("variants", variants);
    check::check_type("union", definition, context);
}

/// The fields of `parsed` in the order of its members, and a variable for each.
fn list_bindings<'a>(parsed: &'a ParsedStruct<'_>) -> (Vec<&'a Ident>, Vec<Ident>) {
    let members = parsed.list_members().enumerate();
    members.map(|(index, member)| (member.ident, format_ident!("__field_{index}"))).unzip()
}

/// An expression for `variant` with placeholders for its data.
fn emit_placeholder(variant: &Variant<'_>, context: &Context) -> TokenStream {
    let ident = variant.ident;
    match &variant.data {
        VariantData::Newtype(ty) => {
            let codec = emit::emit_codec_path(ty, context);
            quote!(Self::#ident(#codec::placeholder()))
        }
        VariantData::Fields(parsed) => {
            let fields = emit::emit_placeholders(parsed, context);
            quote!(Self::#ident { #fields })
        }
    }
}

fn emit_codec_impl(parsed: &ParsedUnion<'_>, context: &Context) -> TokenStream {
    let ident = &parsed.input.ident;
    let private = emit::emit_private_path(context);
    let header = parsed.header.clone().unwrap_or_default().to_json();
    let keys = parsed.keys.to_json();
    let declarations = parsed.variants.iter().map(|variant| {
        let name = &variant.name;
        let keys = variant.options.to_json();
        let ty = match &variant.data {
            VariantData::Newtype(ty) => {
                let codec = emit::emit_codec_path(ty, context);
                quote!(#codec::DECLARATION)
            }
            VariantData::Fields(parsed) => emit::emit_struct_declaration(parsed, context),
        };
        quote!(#private::VariantDeclaration { name: #name, keys: #keys, ty: #ty })
    });
    let placeholder = emit_placeholder(&parsed.variants[0], context);
    quote! {
        #[automatically_derived]
        impl #private::FieldCodec for #ident {
            const DECLARATION: &'static #private::Declaration = &#private::Declaration::Union(&#private::UnionDeclaration {
                header: #header,
                keys: #keys,
                variants: &[#(#declarations),*],
            });

            fn placeholder() -> Self {
                #placeholder
            }

            fn read_value(&mut self, __decoder: &mut #private::ValueDecoder<'_>, __schema: &#private::ValueSchema) -> #private::DecodeResult<()> {
                __decoder.decode_object(__schema, |__decoder, __index, __schema| {
                    #private::UnionCodec::read_member(self, __decoder, __index, __schema)
                })
            }

            fn visit_value(&self, __schema: &#private::ValueSchema, __visit: &mut #private::ValueVisitor<'_>) {
                #private::visit_struct(__schema, __visit, &|__members| #private::UnionCodec::visit_variant(self, __members));
            }
        }
    }
}

fn emit_union_codec_impl(parsed: &ParsedUnion<'_>, context: &Context) -> TokenStream {
    let ident = &parsed.input.ident;
    let private = emit::emit_private_path(context);
    let member_count = Literal::usize_unsuffixed(1 + parsed.variants.len());
    let mut read_arms = TokenStream::new();
    let mut visit_arms = TokenStream::new();
    for (index, variant) in parsed.variants.iter().enumerate() {
        let VariantCode { pattern, read, visit } = emit_variant_code(variant, context);
        let offset = Literal::usize_unsuffixed(1 + index);
        let placeholder = emit_placeholder(variant, context);
        read_arms.extend(quote! {
            #offset => {
                *self = #placeholder;
                let #pattern = self else { ::core::unreachable!() };
                #read
            }
        });
        visit_arms.extend(quote!(#pattern => __members.visit_variant(#index, &|__schema, __visit| #visit),));
    }
    quote! {
        #[automatically_derived]
        #[allow(irrefutable_let_patterns)]
        impl #private::UnionCodec for #ident {
            const MEMBER_COUNT: usize = #member_count;

            fn read_member(&mut self, __decoder: &mut #private::ValueDecoder<'_>, __offset: usize, __schema: &#private::ValueSchema) -> #private::DecodeResult<()> {
                match __offset {
                    #read_arms
                    _ => __decoder.validate_value(__schema),
                }
            }

            fn visit_variant(&self, __members: &mut #private::MemberVisitor<'_, '_>) {
                match self { #visit_arms }
            }
        }
    }
}

/// The code for one variant. `read` and `visit` use the references that `pattern` binds.
struct VariantCode {
    pattern: TokenStream,
    read: TokenStream,
    visit: TokenStream,
}

fn emit_variant_code(variant: &Variant<'_>, context: &Context) -> VariantCode {
    let ident = variant.ident;
    match &variant.data {
        VariantData::Newtype(ty) => {
            let codec = emit::emit_codec_path(ty, context);
            VariantCode {
                pattern: quote!(Self::#ident(__value)),
                read: quote!(#codec::read_field(__value, __decoder, __schema)),
                visit: quote!(#codec::visit_value(__value, __schema, __visit)),
            }
        }
        VariantData::Fields(parsed) => {
            let (fields, bindings) = list_bindings(parsed);
            let places: Vec<_> = bindings.iter().map(|binding| quote!(*#binding)).collect();
            let read = emit::emit_read_members(parsed, &places, context);
            VariantCode {
                pattern: quote!(Self::#ident { #(#fields: #bindings),* }),
                read: quote!(__decoder.decode_null(__schema)?; #read),
                visit: emit::emit_visit_members(parsed, &places, context),
            }
        }
    }
}

fn emit_variant_assertions(variant: &Variant<'_>, context: &Context) -> TokenStream {
    match &variant.data {
        VariantData::Newtype(ty) => {
            let codec = emit::emit_codec_path(ty, context);
            quote_spanned!(ty.span()=> const _: () = ::core::assert!(#codec::DECLARATION.can_be_variant(), #NOT_A_STRUCT);)
        }
        VariantData::Fields(parsed) => check::emit_assertions(parsed, context),
    }
}

fn emit_serde_assertions(parsed: &ParsedUnion<'_>, context: &Context) -> TokenStream {
    let mut conflicts = SerdeConflicts::new(parsed.input, context);
    let tag = parsed.keys.get("tag");
    if let Some(tag) = tag.filter(|_| parsed.serde_tag.is_none()) {
        conflicts.add_contract_tag(tag.span);
    }
    for variant in &parsed.variants {
        conflicts.check_name(&variant.name, &variant.serde_name, variant.span);
        if variant.is_unit && tag.is_none() {
            conflicts.add_unit_variant(variant.span);
        }
        if let VariantData::Fields(fields) = &variant.data {
            conflicts.check_struct(fields);
        }
    }
    conflicts.into_assertions()
}

/// A placeholder implementation after an error, so that flattening the type gives no more.
fn emit_union_stub(input: &DeriveInput, context: &Context) -> TokenStream {
    let ident = &input.ident;
    let private = emit::emit_private_path(context);
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #generics #private::UnionCodec for #ident #arguments #bounds {
            const MEMBER_COUNT: usize = 0;
            fn read_member(&mut self, _: &mut #private::ValueDecoder<'_>, _: usize, _: &#private::ValueSchema) -> #private::DecodeResult<()> { ::core::unreachable!() }
            fn visit_variant(&self, _: &mut #private::MemberVisitor<'_, '_>) { ::core::unreachable!() }
        }
    }
}
