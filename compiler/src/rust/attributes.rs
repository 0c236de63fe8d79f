//! Emits the keys of a resolved contract as attributes, and its descriptions as doc comments.

use indenture_runtime::json::Document;
use indenture_runtime::util::escape::is_unsafe_char;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// The keys that Rust expresses with types, names or the attributes of other items.
const IMPLICIT_KEYS: &[&str] = &[
    "type",
    "fields",
    "tag",
    "variants",
    "values",
    "optional",
    "nullable",
    "track_presence",
    "precision",
    "scale",
    "unknown",
    "unknown_fields",
    "rust",
    "checks",
    "computed",
];

/// The attribute arguments for the keys in the definition of a field or an element.
pub fn emit_arguments(definition: &Document) -> Vec<TokenStream> {
    definition
        .entries()
        .iter()
        .filter(|(key, _)| !IMPLICIT_KEYS.contains(&key.as_str()))
        // `NaiveDateTime` expresses `zone: none`.
        .filter(|(key, value)| !(key == "zone" && value.as_str() == Some("none")))
        .filter_map(|(key, value)| emit_argument(key, value))
        .collect()
}

/// The attribute argument for `key`, or `None` for a nested definition that needs no arguments.
pub fn emit_argument(key: &str, value: &Document) -> Option<TokenStream> {
    let ident = format_ident!("{key}");
    if matches!(key, "of" | "keys" | "csv") {
        let arguments = emit_arguments(value);
        return (!arguments.is_empty()).then(|| quote!(#ident(#(#arguments),*)));
    }
    Some(match value {
        Document::Bool(true) if key != "default" => quote!(#ident),
        Document::Array(items) if key != "default" => {
            let items = items.iter().map(emit_value);
            quote!(#ident(#(#items),*))
        }
        _ => {
            let value = emit_value(value);
            quote!(#ident = #value)
        }
    })
}

/// The `rename` argument, if the name in Rust differs from that in the contract.
pub fn emit_rename(rust_name: &str, contract_name: &str) -> Option<TokenStream> {
    (rust_name != contract_name).then(|| quote!(rename = #contract_name))
}

fn emit_value(document: &Document) -> TokenStream {
    match document {
        Document::String(text) => quote!(#text),
        Document::Array(items) => {
            let items = items.iter().map(emit_value);
            quote!([#(#items),*])
        }
        Document::Object(entries) => {
            let keys = entries.iter().map(|(key, _)| key);
            let values = entries.iter().map(|(_, value)| emit_value(value));
            quote!({ #(#keys: #values),* })
        }
        Document::Null | Document::Bool(_) | Document::Number(_) => {
            document.to_string().parse().expect("JSON numbers and keywords are valid Rust tokens")
        }
    }
}

/// A doc comment, then `derives`, then `#[contract(..)]`.
///
/// Markdown syntax in `description` is escaped in the comment, and the exact text becomes an argument.
pub fn emit_attributes(
    description: Option<&str>,
    derives: Option<TokenStream>,
    arguments: impl IntoIterator<Item = TokenStream>,
) -> TokenStream {
    let mut arguments = Vec::from_iter(arguments);
    let lines: Vec<_> = description.unwrap_or_default().trim().lines().map(escape_markdown).collect();
    if let Some(text) = description
        && (text.is_empty() || text != lines.join("\n"))
    {
        arguments.push(quote!(description = #text));
    }
    let lines = lines.iter().map(|line| if line.is_empty() { String::new() } else { format!(" {line}") });
    let contract = (!arguments.is_empty()).then(|| quote!(#[contract(#(#arguments),*)]));
    quote!(#(#[doc = #lines])* #derives #contract)
}

/// Escapes `line` so that rustdoc finds no code, link, tag, list or heading in it.
fn escape_markdown(line: &str) -> String {
    let line = line.trim();
    let mut escaped = String::new();
    for (offset, character) in line.char_indices() {
        let opens_block =
            line[..offset].bytes().all(|byte| byte.is_ascii_digit()) && "-+#=.)".contains(character);
        let is_in_url = line[offset..].starts_with("://");
        if opens_block || is_in_url || "\\`*[]<>|~&".contains(character) {
            escaped.push('\\');
        }
        escaped.push(if is_unsafe_char(character) { ' ' } else { character });
    }
    escaped
}
