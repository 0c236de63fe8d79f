//! Generates Rust source from a contract. The output is plain structs and enums with derive attributes,
//! so that only the derives emit impls.

mod attributes;
mod columns;
mod module;
pub(crate) mod names;
mod pivot;
mod structs;
mod types;
mod unions;

use std::path::Path;

use indenture_runtime::Contract;
use proc_macro_crate::FoundCrate;
use proc_macro2::TokenStream;
use quote::quote;

use self::module::{AllocatedName, build_module};
use crate::{Compiled, Diagnostic, Error, compile_file};

const DEFAULT_CRATE_NAME: &str = "indenture";

/// Returns the formatted source of `pub mod NAME { .. }`, for a crate that depends on `indenture`.
pub fn generate_module(compiled: &Compiled) -> Result<String, Error> {
    generate_module_for_crate(compiled, DEFAULT_CRATE_NAME)
}

/// [`generate_module`] for a crate that has renamed the dependency to `crate_name`.
pub fn generate_module_for_crate(compiled: &Compiled, crate_name: &str) -> Result<String, Error> {
    let Some(krate) = names::to_verbatim_name(&crate_name.replace('-', "_")) else {
        let message = format!("`{crate_name}` can't be a crate's name");
        return Err(compiled.error(vec![Diagnostic::new(compiled.get_field_span(""), message)]));
    };
    let module = build_module(compiled, &names::to_ident(&krate))
        .map_err(|diagnostics| compiled.error(diagnostics))?;
    let header = compiled.contract.header();
    let items = module.items.iter().map(format_item).collect::<Vec<_>>().join("\n\n");
    Ok(format!(
        "/// Generated from the contract `{} {}`. Change that, and not this.\n\
         #[allow(missing_docs, dead_code, clippy::enum_variant_names, clippy::upper_case_acronyms)]\n\
         #[rustfmt::skip]\n\
         pub mod {} {{\n{items}\n}}\n",
        header.name, header.version, module.name
    ))
}

/// Formats one item, indented as in a module. prettyplease would put no blank line between several.
fn format_item(item: &TokenStream) -> String {
    let file = syn::parse2(quote!(mod wrapper { #item })).expect("every name has been validated");
    let text = prettyplease::unparse(&file);
    let lines: Vec<_> = text.lines().collect();
    lines[1..lines.len() - 1].join("\n")
}

/// Reports the diagnostics that [`generate_module`] would.
pub(crate) fn check_names(compiled: &Compiled) -> Result<(), Error> {
    build_module(compiled, &names::to_ident(DEFAULT_CRATE_NAME))
        .map_err(|diagnostics| compiled.error(diagnostics))?;
    Ok(())
}

/// The names that generating `contract` would allocate.
pub(crate) fn list_allocated_names(contract: &Contract) -> Result<Vec<AllocatedName>, Vec<Diagnostic>> {
    let compiled = Compiled::new(contract.clone(), Default::default(), Default::default());
    Ok(build_module(&compiled, &names::to_ident(DEFAULT_CRATE_NAME))?.allocated_names)
}

/// Expands `contract!`. `path` is relative to the calling crate's manifest.
pub fn expand_contract_macro(path: &syn::LitStr) -> TokenStream {
    let manifest_directory = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    expand_file(&Path::new(&manifest_directory).join(path.value())).unwrap_or_else(|error| {
        let report = error.to_string();
        syn::Error::new(path.span(), report.strip_prefix("error: ").unwrap_or(&report)).to_compile_error()
    })
}

fn expand_file(path: &Path) -> Result<TokenStream, Error> {
    let compiled = compile_file(path)?;
    let source =
        generate_module_for_crate(&compiled, &find_crate_name())?.replacen("#[rustfmt::skip]\n", "", 1);
    let module: TokenStream = source.parse().expect("generated code is valid Rust");
    // Including the files makes Cargo rebuild when one changes.
    let files = compiled.files().iter().map(|file| file.to_string_lossy());
    Ok(quote!(#module #(const _: &[::core::primitive::u8] = ::core::include_bytes!(#files);)*))
}

/// The name of the `indenture` dependency in the crate that is being built.
pub(crate) fn find_crate_name() -> String {
    match proc_macro_crate::crate_name(DEFAULT_CRATE_NAME) {
        Ok(FoundCrate::Name(name)) => name,
        Ok(FoundCrate::Itself) | Err(_) => DEFAULT_CRATE_NAME.to_owned(),
    }
}

pub(crate) fn emit_crate_path() -> TokenStream {
    let ident = names::to_ident(&find_crate_name());
    quote!(::#ident)
}
