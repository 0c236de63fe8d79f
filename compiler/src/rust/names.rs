//! Converts contract names to Rust identifiers. Each conversion returns `None` if no valid identifier results.

use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;
use syn::parse::Parser;

/// [`to_field_name`] or [`to_type_name`].
pub type NameConverter = fn(&str) -> Option<String>;

/// The keywords that can't be raw identifiers.
const PATH_KEYWORDS: &[&str] = &["self", "Self", "super", "crate"];

/// The names that generated code uses for other items, or that a glob import would shadow.
pub const RESERVED_TYPE_NAMES: &[&str] = &[
    "String",
    "Vec",
    "Option",
    "Box",
    "Result",
    "Some",
    "None",
    "Ok",
    "Err",
    "NaiveDate",
    "NaiveTime",
    "NaiveDateTime",
];

/// The name of a field or a module.
pub fn to_field_name(name: &str) -> Option<String> {
    sanitize_name(name.to_snake_case())
}

/// The name of a type or a variant.
pub fn to_type_name(name: &str) -> Option<String> {
    sanitize_name(name.to_upper_camel_case())
}

/// The name of a constant.
pub fn to_constant_name(name: &str) -> Option<String> {
    sanitize_name(name.to_shouty_snake_case())
}

/// `name` itself, if it is valid without any change.
pub fn to_verbatim_name(name: &str) -> Option<String> {
    sanitize_name(name.to_owned()).filter(|sanitized| sanitized == name)
}

fn sanitize_name(mut name: String) -> Option<String> {
    if name.starts_with(char::is_numeric) {
        name.insert(0, '_');
    } else if PATH_KEYWORDS.contains(&name.as_str()) {
        name.push('_');
    }
    let is_ident = Ident::parse_any.parse_str(&name).is_ok_and(|ident| ident == name);
    (is_ident && name != "_" && !name.starts_with("r#")).then_some(name)
}

/// The identifier for a name that this module returned. It is raw if `name` is a keyword.
pub fn to_ident(name: &str) -> Ident {
    match syn::parse_str(name) {
        // syn accepts `gen`, which is reserved only since the 2024 edition.
        Ok(ident) if name != "gen" => ident,
        _ => Ident::new_raw(name, Span::call_site()),
    }
}
