//! The macros of Indenture. Use them through the `indenture` crate, which documents them.

use indenture_compiler::{derive, rust};
use proc_macro::TokenStream;
use syn::parse_macro_input;

/// The contract's path is relative to the crate's manifest. Cargo builds again when the file
/// changes, or one that it includes.
#[proc_macro]
pub fn contract(input: TokenStream) -> TokenStream {
    rust::expand_contract_macro(&parse_macro_input!(input)).into()
}

/// A struct with a `name` and a `version` is the record type of a contract.
#[proc_macro_derive(Contract, attributes(contract, serde))]
pub fn derive_contract(input: TokenStream) -> TokenStream {
    derive::expand_contract(&parse_macro_input!(input)).into()
}

/// The fields marked `index` identify a row of the wide table, and the others are its metrics.
#[proc_macro_derive(Pivot, attributes(contract, serde))]
pub fn derive_pivot(input: TokenStream) -> TokenStream {
    derive::expand_pivot(&parse_macro_input!(input)).into()
}
