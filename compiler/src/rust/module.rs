//! Builds the items of a contract's module, and allocates their names.

use std::collections::HashMap;

use indenture_runtime::model::UnknownPolicy;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::attributes::emit_argument;
use super::columns::emit_column_constants;
use super::names::{self, NameConverter, RESERVED_TYPE_NAMES};
use super::structs::emit_struct_arguments;
use crate::{Compiled, Diagnostic, Span};

pub struct Module {
    pub name: Ident,
    pub items: Vec<TokenStream>,
    pub allocated_names: Vec<AllocatedName>,
}

/// The name of a type or an `extra` field, which depends on the names that the rest of the contract uses.
pub struct AllocatedName {
    pub path: String,
    /// The name of the type in the contract.
    pub declared_name: Option<String>,
    pub name: String,
}

/// The Rust names in one struct or enum, each with its source location.
pub type MemberNames = HashMap<String, Span>;

/// The position of a value in the contract.
#[derive(Clone, Copy)]
pub struct TypeContext<'a> {
    pub path: &'a str,
    /// The name of its type, unless the contract declares one.
    pub default_name: &'a str,
    /// The policy of the enclosing struct for unknown fields.
    pub unknown: UnknownPolicy,
}

pub fn build_module(compiled: &Compiled, krate: &Ident) -> Result<Module, Vec<Diagnostic>> {
    let contract = &compiled.contract;
    let header = contract.header();
    let mut builder = ModuleBuilder::new(compiled, krate);
    let document = contract.to_document();
    let contract_name = &header.name;
    let mut arguments = vec![quote!(name = #contract_name)];
    let header_keys = ["version", "key", "null_values", "csv"];
    arguments.extend(header_keys.into_iter().filter_map(|key| emit_argument(key, document.get(key)?)));

    let record_item = if let Some(fields) = contract.pivot() {
        builder.emit_pivot_struct(fields, &document, arguments)
    } else {
        let fields = builder.emit_body(contract.record(), &document, "", "");
        let ident = names::to_ident(&builder.record_name);
        if let Some(constants) = emit_column_constants(contract, contract.record(), "") {
            builder.items.insert(0, quote!(impl #ident { #constants }));
        }
        arguments.extend(emit_struct_arguments(contract.record(), &document, UnknownPolicy::Reject));
        builder.emit_item(contract.record(), header.description.as_deref(), arguments, &ident, &fields)
    };
    builder.items.insert(0, record_item);
    if !builder.diagnostics.is_empty() {
        return Err(builder.diagnostics);
    }
    let name = names::to_verbatim_name(contract_name).unwrap_or_else(|| format!("{contract_name}_"));
    Ok(Module {
        name: names::to_ident(&name),
        items: builder.items,
        allocated_names: builder.allocated_names,
    })
}

pub struct ModuleBuilder<'a> {
    pub compiled: &'a Compiled,
    /// The name of the `indenture` crate.
    pub krate: &'a Ident,
    pub record_name: String,
    pub items: Vec<TokenStream>,
    /// The source of each type, by name. Uses of a named type share a definition if their source is equal.
    pub type_sources: HashMap<String, String>,
    pub allocated_names: Vec<AllocatedName>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> ModuleBuilder<'a> {
    /// Creates a builder in which only the record's name is allocated.
    fn new(compiled: &'a Compiled, krate: &'a Ident) -> Self {
        let mut builder = Self {
            compiled,
            krate,
            record_name: String::new(),
            items: Vec::new(),
            type_sources: HashMap::new(),
            allocated_names: Vec::new(),
            diagnostics: Vec::new(),
        };
        let header = compiled.contract.header();
        let span = compiled.get_field_span("");
        let mut name =
            builder.resolve_name(header.record.as_deref(), &header.name, names::to_type_name, span, "record");
        if RESERVED_TYPE_NAMES.contains(&name.as_str()) {
            name.push_str("Record");
        }
        builder.type_sources.insert(name.clone(), String::new());
        builder.record_name = name;
        builder
    }

    /// Returns `explicit_name`, or else the conversion of `contract_name`. If that is not valid, reports a
    /// diagnostic that suggests the key `override_key`, and returns a placeholder.
    pub fn resolve_name(
        &mut self,
        explicit_name: Option<&str>,
        contract_name: &str,
        convert: NameConverter,
        span: Span,
        override_key: &str,
    ) -> String {
        let result = match explicit_name {
            Some(name) => {
                names::to_verbatim_name(name).ok_or_else(|| format!("`{name}` can't be a name in Rust"))
            }
            None => convert(contract_name)
                .ok_or_else(|| format!("`{contract_name}` can't be converted to a Rust name")),
        };
        result.unwrap_or_else(|message| {
            self.diagnostics
                .push(Diagnostic::new(span, message).hint(format!("give it a name with `{override_key}`")));
            format!("unnamed{}", self.diagnostics.len())
        })
    }

    /// Adds `name` to `used_names`, and reports a diagnostic if it is already there.
    pub fn reserve_name(&mut self, name: &str, span: Span, used_names: &mut MemberNames) {
        if let Some(first) = used_names.insert(name.to_owned(), span) {
            let diagnostic = Diagnostic::new(span, format!("two names would both be `{name}` in Rust"));
            self.diagnostics
                .push(diagnostic.related(first, "the other").hint("give one of them another with `rust`"));
        }
    }

    /// Inserts the items of a type at `item_index`, and returns its name. That is the first available of
    /// `declared_name`, the default name, and the default name prefixed with the record's.
    pub fn define_type(
        &mut self,
        declared_name: Option<&str>,
        context: TypeContext<'_>,
        item_index: usize,
        emit_items: impl Fn(&Self, &Ident) -> Vec<TokenStream>,
    ) -> TokenStream {
        let convert_declared = |name: &str| {
            names::to_verbatim_name(name)
                .filter(|name| name.starts_with(char::is_uppercase))
                .or_else(|| names::to_type_name(name))
        };
        let convert_default =
            |name: &str| names::to_verbatim_name(name).or_else(|| names::to_type_name(name));
        let candidates = [
            declared_name.and_then(convert_declared),
            convert_default(context.default_name),
            convert_default(&format!("{}{}", self.record_name, context.default_name)),
        ];
        for name in candidates.into_iter().flatten() {
            if RESERVED_TYPE_NAMES.contains(&name.as_str()) {
                continue;
            }
            let ident = names::to_ident(&name);
            let items = emit_items(self, &ident);
            let source = quote!(#(#items)*).to_string();
            match self.type_sources.get(&name) {
                Some(existing) if *existing != source => continue,
                Some(_) => {}
                None => {
                    self.type_sources.insert(name.clone(), source);
                    self.items.splice(item_index..item_index, items);
                }
            }
            let declared_name = declared_name.map(str::to_owned);
            self.allocated_names.push(AllocatedName { path: context.path.to_owned(), declared_name, name });
            return ident.into_token_stream();
        }
        let message = format!("two types would both be `{}` in Rust", context.default_name);
        let diagnostic = Diagnostic::new(self.compiled.get_field_span(context.path), message);
        self.diagnostics.push(diagnostic.hint("give this field another name with `rust`"));
        quote!(())
    }
}
