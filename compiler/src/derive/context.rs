//! The state of one derive: its source locations and its errors.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::DeriveInput;

use super::entries::Entries;
use crate::Diagnostic;
use crate::lower::find_nearest;
use crate::node::Span;

pub struct Context {
    /// The path of the `indenture` crate.
    pub krate: TokenStream,
    /// Indexed by [`Span::source`]. The first is the span of the type's name.
    token_spans: Vec<proc_macro2::Span>,
    errors: Vec<syn::Error>,
}

impl Context {
    pub fn new(input: &DeriveInput) -> Self {
        let mut context = Self {
            krate: crate::rust::emit_crate_path(),
            token_spans: vec![input.ident.span()],
            errors: Vec::new(),
        };
        if !input.generics.params.is_empty() {
            context.report_at(&input.generics, "a contract's types are fixed, so it can't be generic");
        }
        context
    }

    /// Returns a node span that [`Self::get_token_span`] maps back to `span`.
    pub fn register_span(&mut self, span: proc_macro2::Span) -> Span {
        self.token_spans.push(span);
        Span { source: self.token_spans.len() - 1, ..Span::default() }
    }

    pub fn get_token_span(&self, span: Span) -> proc_macro2::Span {
        self.token_spans[span.source]
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        let hint = diagnostic.hint.map(|hint| format!("\nhelp: {hint}")).unwrap_or_default();
        self.errors.push(syn::Error::new(self.get_token_span(diagnostic.span), diagnostic.message + &hint));
    }

    pub fn report_all(&mut self, diagnostics: Vec<Diagnostic>) {
        for diagnostic in diagnostics {
            self.report(diagnostic);
        }
    }

    pub fn report_at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.errors.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn report_if_error(&mut self, result: syn::Result<()>) {
        if let Err(error) = result {
            self.errors.push(error);
        }
    }

    /// Reports and removes every key but `retained_keys`. The caller has already taken `consumed_keys`.
    pub fn reject_unknown_keys(
        &mut self,
        entries: &mut Entries,
        retained_keys: &[&str],
        consumed_keys: &[&str],
    ) {
        let retained = entries.take_all(retained_keys);
        let unknown = std::mem::replace(entries, retained);
        for (key, _) in unknown.0 {
            let name = key.text().unwrap_or_default();
            let unknown_key = Diagnostic::new(key.span, format!("unknown key `{name}`"));
            self.report(match find_nearest(name, retained_keys.iter().chain(consumed_keys).copied()) {
                Some(nearest) if nearest == name => {
                    Diagnostic::new(key.span, format!("`{name}` is given twice")).hint("keep one")
                }
                Some(nearest) => unknown_key.hint(format!("did you mean `{nearest}`?")),
                None => unknown_key
                    .hint(format!("this takes `{}`", [consumed_keys, retained_keys].concat().join("`, `"))),
            });
        }
    }

    pub fn has_failed(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Prepends a `compile_error!` for each error to `expansion`.
    pub fn finish(self, expansion: TokenStream) -> TokenStream {
        let errors = self.errors.iter().map(syn::Error::to_compile_error);
        quote!(#(#errors)* #expansion)
    }
}
