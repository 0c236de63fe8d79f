//! `#[derive(Contract)]` on an enum of unit variants, which are the strings that a field may hold.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{DataEnum, DeriveInput, Ident};

use super::attributes::Attributes;
use super::context::Context;
use super::entries::Entries;
use super::serde::{self, SerdeAttributes};
use super::serde_conflicts::SerdeConflicts;
use super::structs::EmitOptions;
use super::{check, emit};
use crate::node::Node;
use crate::rust::names;

pub fn expand_enum(input: &DeriveInput, data: &DataEnum, context: &mut Context) -> TokenStream {
    let mut options = parse_attributes(&input.attrs, context);
    let serde = SerdeAttributes::parse(&input.attrs, context);
    let emit_options = EmitOptions::take_from(&mut options);
    let rule = serde::take_rename_rule(&mut options, &serde, context);
    context.reject_unknown_keys(&mut options, &["description"], &["rename_all", "serde"]);

    let mut values = Entries::default();
    let mut serde_names = Vec::new();
    for variant in &data.variants {
        let renamed = SerdeAttributes::parse(&variant.attrs, context).rename;
        let (name, metadata) = parse_variant(variant, renamed.as_deref(), rule.as_deref(), context);
        let serde_name = renamed.unwrap_or_else(|| {
            serde::rename_variant(&variant.ident.unraw().to_string(), serde.rename_all.as_deref())
        });
        serde_names.push((serde_name, name.span));
        values.0.push((name, metadata));
    }
    let names: Vec<_> = values.0.iter().filter_map(|(name, _)| name.text().map(str::to_owned)).collect();
    let mut keys = Entries::default();
    keys.push_mapping("values", values);
    check::check_type("enum", keys.clone(), context);
    let serde = emit_options.serde.then(|| emit::emit_serde_impls(input, false, context));
    if context.has_failed() {
        let stub = emit::emit_stub(input, context);
        let variants_impl = emit_variants_stub(input, context);
        return quote!(#stub #variants_impl #serde);
    }
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let codec = emit_codec_impl(&input.ident, &keys, &variants, context);
    let variants_impl = emit_variants_impl(&input.ident, &variants, &names, context);
    let serde = serde.unwrap_or_else(|| {
        let mut conflicts = SerdeConflicts::new(input, context);
        for (name, (serde_name, span)) in names.iter().zip(&serde_names) {
            conflicts.check_name(name, serde_name, *span);
        }
        conflicts.into_assertions()
    });
    quote!(#codec #variants_impl #serde)
}

pub fn parse_attributes(attrs: &[syn::Attribute], context: &mut Context) -> Entries {
    let Attributes { options, hooks } = Attributes::parse(attrs, context);
    for hook in &hooks {
        context.report_at(hook, "a `check` function goes on a struct or a field");
    }
    options
}

/// A variant's string, and its metadata.
fn parse_variant(
    variant: &syn::Variant,
    serde_rename: Option<&str>,
    rule: Option<&str>,
    context: &mut Context,
) -> (Node, Node) {
    let mut options = parse_attributes(&variant.attrs, context);
    let rust = variant.ident.unraw().to_string();
    let span = context.register_span(variant.ident.span());
    let name = serde::reconcile_name(options.take("rename"), serde_rename, context)
        .unwrap_or_else(|| serde::rename_variant(&rust, rule));
    context.reject_unknown_keys(&mut options, &["description"], &["rename"]);
    if names::to_type_name(&name).as_ref() != Some(&rust) {
        options.push("rust", Node::quoted(&rust, span));
    }
    (Node::quoted(&name, span), options.into_node(span))
}

fn emit_codec_impl(ident: &Ident, keys: &Entries, variants: &[&Ident], context: &Context) -> TokenStream {
    let private = emit::emit_private_path(context);
    let keys = keys.to_json();
    let first = variants[0];
    let indices: Vec<_> = (0..variants.len()).map(proc_macro2::Literal::usize_unsuffixed).collect();
    quote! {
        #[automatically_derived]
        impl #private::FieldCodec for #ident {
            const DECLARATION: &'static #private::Declaration = &#private::Declaration::Leaf { ty: "enum", keys: #keys };

            #[inline]
            fn placeholder() -> Self {
                Self::#first
            }

            #[inline]
            fn read_value(&mut self, __decoder: &mut #private::ValueDecoder<'_>, __schema: &#private::ValueSchema) -> #private::DecodeResult<()> {
                __decoder.decode_scaled(__schema).map(|__index| match __index {
                    #(#indices => *self = Self::#variants,)*
                    _ => {}
                })
            }

            fn visit_value(&self, __schema: &#private::ValueSchema, __visit: &mut #private::ValueVisitor<'_>) {
                #private::visit_enum(match self { #(Self::#variants => #indices),* }, __schema, __visit);
            }
        }
    }
}

fn emit_variants_stub(input: &DeriveInput, context: &Context) -> Option<TokenStream> {
    let ident = &input.ident;
    let private = emit::emit_private_path(context);
    input.generics.params.is_empty().then(|| {
        quote! {
            impl #private::Variants for #ident {
                const ALL: &'static [Self] = &[];
                fn as_str(&self) -> &'static ::core::primitive::str { ::core::unreachable!() }
            }
        }
    })
}

pub fn emit_variants_impl(
    ident: &Ident,
    variants: &[&Ident],
    names: &[String],
    context: &Context,
) -> TokenStream {
    let private = emit::emit_private_path(context);
    quote! {
        #[automatically_derived]
        impl #private::Variants for #ident {
            const ALL: &'static [Self] = &[#(Self::#variants),*];

            fn as_str(&self) -> &'static ::core::primitive::str {
                match self { #(Self::#variants => #names),* }
            }
        }
    }
}
