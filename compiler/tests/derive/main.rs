//! Every message of the derives. `tests/compile-fail` shows where rustc points.

mod serde_conflicts;

use indenture_compiler::derive;
use proc_macro2::TokenStream;

/// Each item of `source`, followed by its only diagnostic.
fn format_diagnostics(source: &str, expand: fn(&syn::DeriveInput) -> TokenStream) -> String {
    let format_item = |item: &str| {
        let input = syn::parse_str(item).unwrap();
        let file: syn::File = syn::parse2(expand(&input)).unwrap();
        let messages: Vec<_> = file.items.iter().filter_map(get_error_message).collect();
        assert_eq!(messages.len(), 1, "{item}\n{messages:#?}");
        format!("{item}\n{}\n", messages[0])
    };
    source.lines().filter(|line| !line.is_empty()).map(format_item).collect::<Vec<_>>().join("\n")
}

fn get_error_message(item: &syn::Item) -> Option<String> {
    let syn::Item::Macro(error) = item else { return None };
    error.mac.parse_body::<syn::LitStr>().ok().map(|text| text.value())
}

#[test]
fn invalid_contract_gives_one_diagnostic() {
    insta::assert_snapshot!(format_diagnostics(include_str!("contract.txt"), derive::expand_contract));
}

#[test]
fn invalid_pivot_gives_one_diagnostic() {
    insta::assert_snapshot!(format_diagnostics(include_str!("pivot.txt"), derive::expand_pivot));
}
