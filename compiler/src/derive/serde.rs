//! Parses serde's attributes. Those for names and defaults apply to the contract too, and those that
//! would give serde another serialized form are rejected.

use indenture_runtime::typed::DefaultSource;
use proc_macro2::TokenStream;
use quote::quote;
use syn::meta::ParseNestedMeta;
use syn::{Attribute, LitStr, Token, token};

use super::context::Context;
use super::entries::Entries;
use crate::Diagnostic;
use crate::node::Node;

/// These change nothing that a contract describes.
const IGNORED_KEYS: &[&str] = &["deny_unknown_fields", "bound", "crate", "expecting", "borrow"];
const RENAME_RULES: &[&str] = &[
    "lowercase",
    "UPPERCASE",
    "PascalCase",
    "camelCase",
    "snake_case",
    "SCREAMING_SNAKE_CASE",
    "kebab-case",
    "SCREAMING-KEBAB-CASE",
];

#[derive(Default)]
pub struct SerdeAttributes {
    pub rename: Option<String>,
    pub rename_all: Option<String>,
    pub default: Option<SerdeDefault>,
    pub denies_unknown: bool,
    pub tag: Option<String>,
    pub is_flattened: bool,
    pub skip_serializing_if: Option<proc_macro2::Span>,
}

#[derive(Clone)]
pub enum SerdeDefault {
    Trait,
    Function(syn::Path),
}

impl SerdeDefault {
    pub fn get_source(&self, is_library_type: bool) -> DefaultSource {
        match self {
            Self::Trait if is_library_type => DefaultSource::LibraryTrait,
            Self::Trait => DefaultSource::UserTrait,
            Self::Function(_) => DefaultSource::Function,
        }
    }

    pub fn emit_call(&self, ty: impl quote::ToTokens) -> TokenStream {
        match self {
            Self::Trait => quote!(<#ty as ::core::default::Default>::default()),
            Self::Function(function) => quote!(#function()),
        }
    }
}

impl SerdeAttributes {
    pub fn parse(attrs: &[Attribute], context: &mut Context) -> Self {
        Self::parse_allowing(attrs, &[], context)
    }

    /// [`Self::parse`] where `union_keys`, out of `tag` and `flatten`, describe a union.
    pub fn parse_allowing(attrs: &[Attribute], union_keys: &[&str], context: &mut Context) -> Self {
        let mut serde = Self::default();
        for attr in attrs.iter().filter(|attr| attr.path().is_ident("serde")) {
            context.report_if_error(attr.parse_nested_meta(|meta| serde.parse_argument(&meta, union_keys)));
        }
        serde
    }

    fn parse_argument(&mut self, meta: &ParseNestedMeta<'_>, union_keys: &[&str]) -> syn::Result<()> {
        let key = meta.path.get_ident().map(ToString::to_string).unwrap_or_default();
        let has_value = meta.input.peek(Token![=]);
        match key.as_str() {
            "rename" if has_value => self.rename = Some(meta.value()?.parse::<LitStr>()?.value()),
            "rename_all" if has_value => self.rename_all = Some(meta.value()?.parse::<LitStr>()?.value()),
            "rename" | "rename_all" => {
                return Err(meta.error("a contract has one name for both directions; write `= \"..\"`"));
            }
            "default" if has_value => {
                self.default = Some(SerdeDefault::Function(meta.value()?.parse::<LitStr>()?.parse()?))
            }
            "default" => self.default = Some(SerdeDefault::Trait),
            "skip_serializing_if" => self.skip_serializing_if = Some(meta.value()?.parse::<LitStr>()?.span()),
            "tag" if union_keys.contains(&"tag") => self.tag = Some(meta.value()?.parse::<LitStr>()?.value()),
            "flatten" if union_keys.contains(&"flatten") => self.is_flattened = true,
            key if IGNORED_KEYS.contains(&key) => {
                self.denies_unknown |= key == "deny_unknown_fields";
                if has_value {
                    meta.value()?.parse::<LitStr>()?;
                } else if meta.input.peek(token::Paren) {
                    meta.input.parse::<proc_macro2::Group>()?;
                }
            }
            _ => {
                return Err(meta.error(format!(
                    "with `#[serde({key})]`, serde and the contract would disagree about the serialized form"
                )));
            }
        }
        Ok(())
    }
}

/// Takes `rename_all` from `options`, or else from `serde`.
pub fn take_rename_rule(
    options: &mut Entries,
    serde: &SerdeAttributes,
    context: &mut Context,
) -> Option<String> {
    let contract_rule = options.take("rename_all");
    let span = contract_rule.as_ref().map(|rule| rule.span).unwrap_or_default();
    let rule = reconcile_name(contract_rule, serde.rename_all.as_deref(), context)?;
    if !RENAME_RULES.contains(&rule.as_str()) {
        let diagnostic = Diagnostic::new(span, format!("`rename_all` can't be `{rule}`"));
        context.report(diagnostic.hint("it takes serde's rules, such as `camelCase`"));
    }
    Some(rule)
}

/// The name from either attribute. If both give one, the two must be equal.
pub fn reconcile_name(
    contract_name: Option<Node>,
    serde_name: Option<&str>,
    context: &mut Context,
) -> Option<String> {
    if let Some(name) = &contract_name
        && serde_name.is_some()
        && name.text() != serde_name
    {
        let message = "serde is given another name, so the two would disagree about the serialized form";
        context.report(Diagnostic::new(name.span, message));
    }
    contract_name.as_ref().and_then(Node::text).or(serde_name).map(str::to_owned)
}

/// A field's name under `rename_all`. serde splits words only at `_`, unlike `heck`.
pub fn rename_field(name: &str, rule: Option<&str>) -> String {
    let to_pascal_case =
        || name.split('_').map(|word| convert_first_char(word, char::to_ascii_uppercase)).collect::<String>();
    match rule {
        Some("UPPERCASE" | "SCREAMING_SNAKE_CASE") => name.to_ascii_uppercase(),
        Some("PascalCase") => to_pascal_case(),
        Some("camelCase") => convert_first_char(&to_pascal_case(), char::to_ascii_lowercase),
        Some("kebab-case") => name.replace('_', "-"),
        Some("SCREAMING-KEBAB-CASE") => name.replace('_', "-").to_ascii_uppercase(),
        _ => name.to_owned(),
    }
}

/// A variant's name under `rename_all`. serde starts a word at every capital.
pub fn rename_variant(name: &str, rule: Option<&str>) -> String {
    match rule {
        None | Some("PascalCase") => name.to_owned(),
        Some("lowercase") => name.to_ascii_lowercase(),
        Some("UPPERCASE") => name.to_ascii_uppercase(),
        Some("camelCase") => convert_first_char(name, char::to_ascii_lowercase),
        _ => {
            let mut snake_case = String::new();
            for (offset, letter) in name.char_indices() {
                if offset > 0 && letter.is_uppercase() {
                    snake_case.push('_');
                }
                snake_case.push(letter.to_ascii_lowercase());
            }
            rename_field(&snake_case, rule)
        }
    }
}

fn convert_first_char(word: &str, convert: fn(&char) -> char) -> String {
    let mut characters = word.chars();
    let Some(first) = characters.next() else { return String::new() };
    format!("{}{}", convert(&first), characters.as_str())
}
