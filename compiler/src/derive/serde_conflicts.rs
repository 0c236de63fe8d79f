//! Attributes under which serde's own derive and the contract would use different serialized forms.
//!
//! A derive macro can't see the other derives on its type. Each conflict therefore becomes a constant
//! assertion that the type does not implement the affected serde trait.

use indenture_runtime::constraints::StringFormat;
use indenture_runtime::json::Document;
use indenture_runtime::typed::DefaultSource;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::DeriveInput;

use super::context::Context;
use super::emit;
use super::entries::Entries;
use super::members::Member;
use super::rust_type::RustType;
use super::structs::ParsedStruct;
use crate::node::{Node, Span};

/// The serde traits that an attribute conflicts with.
#[derive(Clone, Copy)]
enum SerdeTraits {
    Serialize,
    Deserialize,
    Both,
}

/// The fix for a conflict that no serde attribute resolves.
const USE_CONTRACT_SERDE: &str = "replace serde's derives with `#[contract(serde)]`";

/// Collects the assertions for one type.
pub struct SerdeConflicts<'a> {
    input: &'a DeriveInput,
    context: &'a Context,
    assertions: TokenStream,
}

impl<'a> SerdeConflicts<'a> {
    pub fn new(input: &'a DeriveInput, context: &'a Context) -> Self {
        Self { input, context, assertions: TokenStream::new() }
    }

    pub fn into_assertions(self) -> TokenStream {
        self.assertions
    }

    /// Checks that a field or variant has the same name for serde and the contract.
    pub fn check_name(&mut self, contract_name: &str, serde_name: &str, span: Span) {
        if contract_name != serde_name {
            let conflict =
                format!("serde uses the name `{serde_name}`, and the contract uses `{contract_name}`");
            let fix = "write `rename` and `rename_all` in `#[serde(..)]`, which the contract follows";
            self.add_conflict(SerdeTraits::Both, span, &conflict, fix);
        }
    }

    /// Checks an input field or a computed one.
    pub fn check_member(&mut self, member: &Member<'_>) {
        if let Some(span) = member.options.get_key_span("computed") {
            let conflict = "serde reads and writes a `computed` field, which is not in the contract's input";
            return self.add_conflict(SerdeTraits::Both, span, conflict, USE_CONTRACT_SERDE);
        }
        self.check_name(&member.name, &member.serde.name, member.span);
        self.check_default(member);
        self.check_skipping(member);
        self.check_value_options(&member.options);
    }

    /// Checks every field of a struct or a variant.
    pub fn check_struct(&mut self, parsed: &ParsedStruct<'_>) {
        for member in &parsed.members {
            self.check_member(member);
        }
        if let Some(extra) = &parsed.extra {
            self.check_extra(extra);
        }
        if let Some(member) = parsed.variants.as_ref().filter(|member| !member.serde.is_flattened) {
            let fix = "write `#[serde(flatten)]`, which the contract follows";
            self.add_conflict(SerdeTraits::Both, member.span, "serde ignores `variants`", fix);
        }
    }

    /// Adds the conflict of a `tag` that only the contract has.
    pub fn add_contract_tag(&mut self, span: Span) {
        let fix = "write `tag` in `#[serde(..)]`, which the contract follows";
        self.add_conflict(SerdeTraits::Both, span, "serde ignores `#[contract(tag)]`", fix);
    }

    /// Adds the conflict of a unit variant in an externally tagged enum.
    pub fn add_unit_variant(&mut self, span: Span) {
        let conflict = "serde writes this unit variant as a string, and the contract as an object";
        self.add_conflict(
            SerdeTraits::Both,
            span,
            conflict,
            "add `{}` after its name, or give the enum a `tag`",
        );
    }

    /// Checks the field marked `extra`.
    fn check_extra(&mut self, member: &Member<'_>) {
        let conflict = "serde treats an `extra` field as one field, and the contract as all unknown fields";
        self.add_conflict(SerdeTraits::Both, member.span, conflict, USE_CONTRACT_SERDE);
    }

    fn check_default(&mut self, member: &Member<'_>) {
        if member.serde.has_other_default {
            let conflict = "serde ignores `#[contract(default)]`";
            let fix =
                "write `#[serde(default)]` or `#[serde(default = \"function\")]`, which the contract follows";
            self.add_conflict(SerdeTraits::Deserialize, member.span, conflict, fix);
        }
    }

    /// Checks that serde omits the key only where the contract allows that, and wherever it must.
    fn check_skipping(&mut self, member: &Member<'_>) {
        let Some(span) = member.serde.skip_serializing_if else {
            if let Some(span) = member.options.get_key_span("non_null") {
                let conflict = "serde writes `None` as null, which `non_null` rejects";
                let fix = "add `#[serde(skip_serializing_if = \"Option::is_none\")]`";
                self.add_conflict(SerdeTraits::Serialize, span, conflict, fix);
            }
            return;
        };
        let is_required = member.options.contains_key("required");
        // `Default` gives `None`, which leaves a `required` field required.
        if member
            .default
            .as_ref()
            .is_some_and(|(source, _)| !is_required || *source == DefaultSource::Function)
        {
            return;
        }
        let fix = "remove `skip_serializing_if`, or use `#[serde(default)]` without `required`";
        if let Some(default) = member.options.get("default") {
            if default.to_document() != Document::Null {
                let conflict =
                    "the contract reads a field that `skip_serializing_if` omits as its own `default`";
                self.add_conflict(SerdeTraits::Serialize, span, conflict, fix);
            }
            return;
        }
        let ty = &member.field.ty;
        let private = emit::emit_private_path(self.context);
        let is_optional = match member.ty {
            _ if is_required => quote!(false),
            RustType::Option(_) | RustType::Presence(_) => return,
            _ => quote!(<#ty as #private::FieldCodec>::DECLARATION.can_be_absent()),
        };
        let conflict = "`skip_serializing_if` omits a field that the contract requires";
        self.add_conflict_unless(&is_optional, SerdeTraits::Serialize, span, conflict, fix);
    }

    /// Checks the options that change how a value, or an element at any depth, is represented.
    fn check_value_options(&mut self, options: &Entries) {
        for (key, value) in &options.0 {
            let option = key.text().unwrap_or_default();
            let traits = match option {
                "of" => {
                    self.check_value_options(&Entries::from_node(value.clone()));
                    continue;
                }
                "format" if is_string_format(value) => continue,
                "format" | "encoded" | "non_finite" => SerdeTraits::Both,
                "null_values" => SerdeTraits::Deserialize,
                _ => continue,
            };
            self.add_conflict(traits, key.span, &format!("serde ignores `{option}`"), USE_CONTRACT_SERDE);
        }
    }

    fn add_conflict(&mut self, traits: SerdeTraits, span: Span, conflict: &str, fix: &str) {
        self.add_conflict_unless(&quote!(false), traits, span, conflict, fix);
    }

    /// `exemption` is a constant expression that is true if there is no conflict.
    fn add_conflict_unless(
        &mut self,
        exemption: &TokenStream,
        traits: SerdeTraits,
        span: Span,
        conflict: &str,
        fix: &str,
    ) {
        let ident = &self.input.ident;
        let private = emit::emit_private_path(self.context);
        let probe = quote!(#private::SerdeProbe::<#ident>);
        let has_trait = match traits {
            SerdeTraits::Serialize => quote!(#probe::HAS_SERIALIZE),
            SerdeTraits::Deserialize => quote!(#probe::HAS_DESERIALIZE),
            SerdeTraits::Both => quote!(#probe::HAS_SERIALIZE || #probe::HAS_DESERIALIZE),
        };
        let message = format!("{conflict}; {fix}");
        let assertion = quote_spanned!(self.context.get_token_span(span)=> ::core::assert!(__is_compatible, "{}", #message));
        let variable = quote_spanned!(self.context.get_token_span(span)=> __is_compatible);
        self.assertions.extend(quote! {
            #[allow(unused_imports, clippy::nonminimal_bool)]
            const _: () = {
                use #private::SerdeProbeFallback as _;
                let #variable = #exemption || !(#has_trait);
                #assertion;
            };
        });
    }
}

/// A string's `format` is only a rule. That of a date or time is its representation.
fn is_string_format(format: &Node) -> bool {
    format.text().is_some_and(|name| name.parse::<StringFormat>().is_ok())
}
