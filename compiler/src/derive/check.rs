//! The compile-time checks of one type. It is lowered, and the field types that the derive can't inspect
//! are checked by constant assertions about their declarations.

use indenture_runtime::Contract;
use indenture_runtime::json::Document;
use indenture_runtime::model::StructSchema;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::context::Context;
use super::entries::Entries;
use super::members::Member;
use super::rust_type::RustType;
use super::structs::ParsedStruct;
use crate::lower::{self, keywords};
use crate::node::{Node, Span, Value};

/// Lowers the struct as a standalone contract, and checks the types of its computed fields.
pub fn check_struct(parsed: &ParsedStruct<'_>, context: &mut Context) {
    let (declared, computed) = parsed.members.split_at(parsed.count_declared());
    if parsed.variants.is_some() {
        // Formulas and the primary key may read the tag, which is not known here.
        if !declared.is_empty() {
            let mut definition = Entries::default();
            definition.push_mapping("fields", build_definitions(declared, context));
            check_nested_struct(definition, context);
        }
        return;
    }
    let definition = build_struct_definition(parsed, context);
    let schema = if let Some(header) = &parsed.header {
        let mut root = header.clone();
        root.append(definition);
        check_contract(&root.into_node(Span::default()), context).map(|contract| contract.record().clone())
    } else {
        check_nested_struct(definition, context)
    };
    let Some(schema) = schema else { return };
    for (_, field, _) in schema.computed() {
        if let Some(member) = computed.iter().find(|member| member.name == field.name)
            && let Some(diagnostic) = member.ty.check_computed_type(&field.schema, member.span)
        {
            context.report(diagnostic);
        }
    }
}

/// The keys, formulas and fields of the struct.
pub fn build_struct_definition(parsed: &ParsedStruct<'_>, context: &mut Context) -> Entries {
    let (declared, computed) = parsed.members.split_at(parsed.count_declared());
    let formulas = computed.iter().filter_map(|member| {
        Some((Node::quoted(&member.name, member.span), member.options.get("computed")?.clone()))
    });
    let mut definition = parsed.keys.clone();
    definition.push_mapping("computed", Entries(formulas.collect()));
    definition.push_mapping("fields", build_definitions(declared, context));
    definition
}

/// Lowers a struct that is not a record. The key columns of its tables depend on the record, so they are skipped.
fn check_nested_struct(definition: Entries, context: &mut Context) -> Option<StructSchema> {
    let mut definition = definition.into_node(Span::default());
    mask_table_keys(&mut definition);
    let contract = check_type("struct", Entries::from_node(definition), context)?;
    contract.record().fields()[0].schema.ty.as_struct().cloned()
}

/// Lowers `definition` as the only field of a contract.
pub fn check_type(type_name: &str, mut definition: Entries, context: &mut Context) -> Option<Contract> {
    definition.push_text("type", type_name);
    let mut fields = Entries::default();
    fields.push_mapping("value", definition);
    check_contract(&fields.into_wrapper_contract(), context)
}

/// Lowers `root` and reports its diagnostics, unless an earlier error may have left it incomplete.
pub fn check_contract(root: &Node, context: &mut Context) -> Option<Contract> {
    if context.has_failed() {
        return None;
    }
    lower::lower_standalone(root).map_err(|diagnostics| context.report_all(diagnostics)).ok()
}

/// The `fields` mapping for `members`.
pub fn build_definitions(members: &[Member<'_>], context: &mut Context) -> Entries {
    let mut diagnostics = Vec::new();
    let mut definitions = Entries::default();
    for member in members {
        let mut options = member.options.clone();
        if member.uses_type_default
            && let Some(json) = member.ty.get_default_json()
            && let Ok(default) = Document::parse(json)
        {
            options.push("default", Node::from_document(&default, member.span));
        }
        let definition = member.ty.clone().into_field_definition(options, member.span, &mut diagnostics);
        definitions.push(&member.name, definition.with_default_span(member.span));
    }
    context.report_all(diagnostics);
    definitions
}

/// Makes `table` and `parent_key` opaque in `definition`, its fields and its elements, so that lowering skips them.
pub fn mask_table_keys(definition: &mut Node) {
    let Value::Map(entries) = &mut definition.value else { return };
    for (key, value) in entries {
        match key.text() {
            Some("table" | "parent_key") => value.value = Value::Opaque,
            Some("of") => mask_table_keys(value),
            Some("fields") if let Value::Map(fields) = &mut value.value => {
                for (_, field) in fields {
                    mask_table_keys(field);
                }
            }
            _ => {}
        }
    }
}

/// Constant assertions for what lowering assumed about opaque types.
pub fn emit_assertions(parsed: &ParsedStruct<'_>, context: &Context) -> TokenStream {
    let mut assertions = Assertions { context, tokens: TokenStream::new() };
    for member in &parsed.members {
        assertions.assert_options_apply(member, &member.options, 0);
    }
    if let Some(extra) = &parsed.extra {
        let message = "an `extra` field is `Option<Json>` or `Option<serde_json::Value>`";
        assertions.push(extra, &quote!(is_optional_json()), extra.span, message);
    }
    if let Some(key) = parsed.header.as_ref().and_then(|header| header.get("key"))
        && let Value::List(paths) = &key.value
    {
        for path in paths {
            assertions.assert_valid_key_path(path, &parsed.members);
        }
    }
    assertions.tokens
}

struct Assertions<'a> {
    context: &'a Context,
    tokens: TokenStream,
}

impl Assertions<'_> {
    /// `options` are those of `member`, or of its element `depth` collections down.
    fn assert_options_apply(&mut self, member: &Member<'_>, options: &Entries, depth: usize) {
        for (key, value) in &options.0 {
            let name = key.text().unwrap_or_default();
            let accepting_types: Vec<_> = keywords::TYPES
                .iter()
                .filter(|ty| ty.list_keys().any(|key| key == name))
                .flat_map(|ty| ty.names)
                .collect();
            if !accepting_types.is_empty() && member.ty.is_opaque_at(depth) {
                let predicate = quote!(is_one_of(#depth, &[#(#accepting_types),*]));
                self.push(member, &predicate, key.span, &format!("`{name}` doesn't apply to this type"));
            }
            if name == "of" {
                self.assert_options_apply(member, &Entries::from_node(value.clone()), depth + 1);
            } else if matches!(name, "required" | "non_null") && matches!(member.ty, RustType::Opaque) {
                let message = format!("`{name}` narrows an `Option`, and this is not one");
                self.push(member, &quote!(is_option()), key.span, &message);
            }
        }
    }

    fn assert_valid_key_path(&mut self, path: &Node, members: &[Member<'_>]) {
        let mut segments = path.text().unwrap_or_default().split('.');
        let name = segments.next().unwrap_or_default();
        if let Some(member) =
            members.iter().find(|member| member.name == name && matches!(member.ty, RustType::Opaque))
        {
            let message = "a primary key consists of required, non-null scalar fields other than floats";
            self.push(member, &quote!(leads_to_key(&[#(#segments),*])), path.span, message);
        }
    }

    /// Asserts `predicate`, which is a method call on the declaration of the type of `member`.
    fn push(&mut self, member: &Member<'_>, predicate: &TokenStream, span: Span, message: &str) {
        let krate = &self.context.krate;
        let ty = &member.field.ty;
        let declaration = quote_spanned!(ty.span()=> <#ty as #krate::__private::FieldCodec>::DECLARATION);
        let span = self.context.get_token_span(span);
        self.tokens
            .extend(quote_spanned!(span=> const _: () = ::core::assert!(#declaration.#predicate, #message);));
    }
}
