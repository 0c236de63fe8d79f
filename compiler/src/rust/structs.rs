//! Emits a struct and its fields.

use heck::ToUpperCamelCase;
use indenture_runtime::json::Document;
use indenture_runtime::model::{Field, FieldRole, StructSchema, UnknownPolicy};
use indenture_runtime::violation::path::PathSegment;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::attributes::{emit_argument, emit_arguments, emit_attributes, emit_rename};
use super::module::{AllocatedName, MemberNames, ModuleBuilder, TypeContext};
use super::names;
use super::unions::find_plain_union;

impl ModuleBuilder<'_> {
    pub fn emit_struct(
        &self,
        derive_name: &str,
        description: Option<&str>,
        mut arguments: Vec<TokenStream>,
        ident: &Ident,
        fields: &TokenStream,
    ) -> TokenStream {
        arguments.push(quote!(generated));
        let krate = self.krate;
        let derive_name = format_ident!("{derive_name}");
        let derives = quote!(#[derive(Debug, Clone, PartialEq, #krate::#derive_name)]);
        let attributes = emit_attributes(description, Some(derives), arguments);
        quote!(#attributes pub struct #ident { #fields })
    }

    /// The item for the struct or union `schema`, whose `body` is from [`Self::emit_body`].
    pub fn emit_item(
        &self,
        schema: &StructSchema,
        description: Option<&str>,
        arguments: Vec<TokenStream>,
        ident: &Ident,
        body: &TokenStream,
    ) -> TokenStream {
        match find_plain_union(schema) {
            Some(union) => self.emit_union_enum(union, description, arguments, ident, body),
            None => self.emit_struct("Contract", description, arguments, ident, body),
        }
    }

    /// The fields of the struct at `path`, or the variants of its enum. The names of their types start with
    /// `type_prefix`.
    pub fn emit_body(
        &mut self,
        schema: &StructSchema,
        definition: &Document,
        path: &str,
        type_prefix: &str,
    ) -> TokenStream {
        let context = TypeContext { path, default_name: type_prefix, unknown: schema.unknown() };
        if let Some(union) = find_plain_union(schema) {
            return self.emit_variants(union, definition, context);
        }
        let mut used_names = MemberNames::new();
        let mut body = TokenStream::new();
        let definitions = definition.get("fields").map_or(&[][..], Document::entries);
        for (field, (_, definition)) in schema.fields().iter().zip(definitions) {
            body.extend(self.emit_field(field, definition, context, Vec::new(), &mut used_names));
        }
        if let Some(union) = schema.as_union() {
            body.extend(self.emit_variants_field(union, definition, context, &mut used_names));
        }
        for (_, field, formula) in schema.computed() {
            let field = Field { optional: field.schema.nullable, ..field.clone() };
            let source = &formula.source;
            let arguments = vec![quote!(computed = #source)];
            body.extend(self.emit_field(&field, &Document::Null, context, arguments, &mut used_names));
        }
        if schema.members().iter().any(|member| matches!(member.role, FieldRole::Extra)) {
            body.extend(self.emit_extra_field(path, &mut used_names));
        }
        body
    }

    /// One field of the struct at `parent`. Its attribute starts with `arguments`.
    pub fn emit_field(
        &mut self,
        field: &Field,
        definition: &Document,
        parent: TypeContext<'_>,
        mut arguments: Vec<TokenStream>,
        used_names: &mut MemberNames,
    ) -> TokenStream {
        let path = PathSegment::Key(&field.name).append_to(parent.path);
        let span = self.compiled.get_field_span(&path);
        let name = self.resolve_name(field.rust.as_deref(), &field.name, names::to_field_name, span, "rust");
        self.reserve_name(&name, span, used_names);
        arguments.extend(emit_rename(&name, &field.name));

        let type_name = parent.default_name.to_owned() + &name.to_upper_camel_case();
        let context = TypeContext { path: &path, default_name: &type_name, ..parent };
        let value_type = self.emit_type(&field.schema, definition, context);
        let krate = self.krate;
        let field_type = if field.track_presence {
            quote!(#krate::Presence<#value_type>)
        } else if field.schema.nullable {
            if !field.optional && field.default.is_none() {
                arguments.push(quote!(required));
            }
            quote!(Option<#value_type>)
        } else if field.optional {
            arguments.push(quote!(non_null));
            quote!(Option<#value_type>)
        } else {
            value_type
        };
        arguments.extend(emit_arguments(&remove_description(definition)));
        let attributes = emit_attributes(field.schema.description.as_deref(), None, arguments);
        let ident = names::to_ident(&name);
        quote!(#attributes pub #ident: #field_type,)
    }

    /// The field that stores the unknown fields of the struct at `parent_path`.
    fn emit_extra_field(&mut self, parent_path: &str, used_names: &mut MemberNames) -> TokenStream {
        let name = if used_names.contains_key("extra") { "_extra" } else { "extra" };
        let path = PathSegment::Key(StructSchema::EXTRA).append_to(parent_path);
        self.reserve_name(name, self.compiled.get_field_span(&path), used_names);
        self.allocated_names.push(AllocatedName { path, declared_name: None, name: name.to_owned() });
        let krate = self.krate;
        let ident = names::to_ident(name);
        quote!(#[contract(extra)] pub #ident: Option<#krate::Json>,)
    }
}

/// The attribute arguments for a struct's checks and its policy for unknown fields. The policy is explicit
/// wherever it could be ambiguous, so that the type behaves the same outside its record.
pub fn emit_struct_arguments(
    schema: &StructSchema,
    definition: &Document,
    inherited: UnknownPolicy,
) -> Vec<TokenStream> {
    let mut arguments = Vec::new();
    match schema.unknown() {
        UnknownPolicy::Drop => arguments.push(quote!(unknown = "drop")),
        UnknownPolicy::Reject if inherited != UnknownPolicy::Reject => {
            arguments.push(quote!(unknown = "reject"))
        }
        UnknownPolicy::Keep if schema.is_union() => arguments.push(quote!(unknown = "keep")),
        // The `extra` field implies `keep`.
        UnknownPolicy::Reject | UnknownPolicy::Keep => {}
    }
    arguments
        .extend(definition.get("unknown_fields").and_then(|value| emit_argument("unknown_fields", value)));
    if !schema.checks().is_empty() {
        let checks = schema.checks().iter().map(|check| {
            let name = match names::to_verbatim_name(&check.name) {
                Some(name) => names::to_ident(&name).into_token_stream(),
                None => check.name.to_token_stream(),
            };
            let source = &check.formula.source;
            quote!(#name = #source)
        });
        arguments.push(quote!(checks(#(#checks),*)));
    }
    arguments
}

pub fn remove_description(definition: &Document) -> Document {
    Document::Object(definition.entries().iter().filter(|(key, _)| key != "description").cloned().collect())
}
