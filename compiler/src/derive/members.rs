//! Parses the fields of a struct, with their `contract` and `serde` attributes.

use indenture_runtime::json::Document;
use indenture_runtime::typed::DefaultSource;
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Data, DataStruct, DeriveInput, Fields, Ident, Path};

use super::attributes::Attributes;
use super::context::Context;
use super::entries::Entries;
use super::rust_type::RustType;
use super::serde::{self, SerdeAttributes, SerdeDefault};
use crate::Diagnostic;
use crate::node::Span;

/// A field with its attributes parsed.
pub struct Member<'a> {
    pub field: &'a syn::Field,
    pub ident: &'a Ident,
    /// Its name in the contract.
    pub name: String,
    pub span: Span,
    pub ty: RustType,
    pub options: Entries,
    pub hooks: Vec<Path>,
    /// The Rust expression that gives its default.
    pub default: Option<(DefaultSource, TokenStream)>,
    /// Whether that expression is the `Default` of the field's type.
    pub uses_type_default: bool,
    pub serde: SerdeField,
}

/// How serde's own derive would treat a field.
pub struct SerdeField {
    /// Its serialized name.
    pub name: String,
    /// Whether an absent field gives another result than under `#[contract(default)]`.
    pub has_other_default: bool,
    pub skip_serializing_if: Option<Span>,
    pub is_flattened: bool,
}

impl Member<'_> {
    pub fn is_computed(&self) -> bool {
        self.options.contains_key("computed")
    }

    pub fn get_rust_name(&self) -> String {
        self.ident.unraw().to_string()
    }
}

/// Parses the fields of `input`, and takes `rename_all` from its `options`.
pub fn parse_members<'a>(
    input: &'a DeriveInput,
    options: &mut Entries,
    container: &SerdeAttributes,
    context: &mut Context,
) -> Vec<Member<'a>> {
    let Data::Struct(DataStruct { fields: fields @ Fields::Named(_), .. }) = &input.data else {
        serde::take_rename_rule(options, container, context);
        context.report_at(&input.ident, "expected a struct with named fields");
        return Vec::new();
    };
    parse_fields(fields, &input.ident, options, container, context)
}

/// [`parse_members`] for the named `fields` of the type `type_ident`, or of one of its variants.
pub fn parse_fields<'a>(
    fields: &'a Fields,
    type_ident: &Ident,
    options: &mut Entries,
    container: &SerdeAttributes,
    context: &mut Context,
) -> Vec<Member<'a>> {
    let rule = serde::take_rename_rule(options, container, context);
    fields
        .iter()
        .filter_map(|field| parse_member(field, type_ident, container, rule.as_deref(), context))
        .collect()
}

fn parse_member<'a>(
    field: &'a syn::Field,
    struct_ident: &Ident,
    container: &SerdeAttributes,
    rename_rule: Option<&str>,
    context: &mut Context,
) -> Option<Member<'a>> {
    let ident = field.ident.as_ref()?;
    let rust_name = ident.unraw().to_string();
    let ty = RustType::from_syntax(&field.ty);
    let union_keys: &[&str] = if matches!(ty, RustType::Opaque) { &["flatten"] } else { &[] };
    let serde = SerdeAttributes::parse_allowing(&field.attrs, union_keys, context);
    let Attributes { mut options, hooks } = Attributes::parse(&field.attrs, context);
    let name = serde::reconcile_name(options.take("rename"), serde.rename.as_deref(), context)
        .unwrap_or_else(|| serde::rename_field(&rust_name, rename_rule));
    let has_bare_default =
        options.0.extract_if(.., |(key, value)| key.text() == Some("default") && value.is_blank()).count()
            > 0;
    let serde_field = SerdeField {
        name: serde
            .rename
            .unwrap_or_else(|| serde::rename_field(&rust_name, container.rename_all.as_deref())),
        has_other_default: serde.default.is_none()
            && has_other_serde_default(&ty, &options, has_bare_default, container.default.is_some()),
        skip_serializing_if: serde.skip_serializing_if.map(|span| context.register_span(span)),
        is_flattened: serde.is_flattened,
    };
    let field_default = serde.default.or(has_bare_default.then_some(SerdeDefault::Trait));
    let default = match (&field_default, &container.default) {
        (Some(default), _) => {
            Some((default.get_source(!matches!(ty, RustType::Opaque)), default.emit_call(&field.ty)))
        }
        (None, Some(default)) => {
            let value = default.emit_call(struct_ident);
            Some((default.get_source(false), quote!(#value.#ident)))
        }
        (None, None) => None,
    };
    // With a default function, `default = ..` declares the constant that the function returns.
    if let Some(span) = options.get_key_span("default")
        && default.as_ref().is_some_and(|(source, _)| *source != DefaultSource::Function)
    {
        let diagnostic = Diagnostic::new(span, "this field has another default, and the two could disagree");
        context.report(diagnostic.hint("keep one; the contract follows `#[serde(default)]`"));
    }
    if refers_to_type(&field.ty, struct_ident) {
        let message = "a type can't contain itself, since a column's type has a fixed depth; use `Json` for the part that nests";
        context.report_at(&field.ty, message);
    }
    Some(Member {
        field,
        ident,
        name,
        span: context.register_span(ident.span()),
        ty,
        options,
        hooks,
        default,
        uses_type_default: matches!(field_default, Some(SerdeDefault::Trait)),
        serde: serde_field,
    })
}

/// Whether serde ignores the `#[contract(default)]` of a field that has no `#[serde(default)]` of its own.
fn has_other_serde_default(
    ty: &RustType,
    options: &Entries,
    is_bare: bool,
    has_container_default: bool,
) -> bool {
    if has_container_default {
        return is_bare;
    }
    let default = options.get("default");
    if matches!(ty, RustType::Option(_)) {
        // serde reads an absent `Option` as `None`.
        return default.is_some_and(|default| default.to_document() != Document::Null);
    }
    is_bare || default.is_some()
}

/// Whether `ty` contains `Self` or `name`, other than after `::`.
fn refers_to_type(ty: &syn::Type, name: &Ident) -> bool {
    let mut follows_colon = false;
    for token in ty.to_token_stream() {
        if !follows_colon && matches!(&token, TokenTree::Ident(ident) if ident == name || ident == "Self") {
            return true;
        }
        follows_colon = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ':');
    }
    false
}
