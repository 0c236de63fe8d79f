//! Emits a union: an enum with data, inside a struct if there are shared fields or computed columns.

use heck::ToUpperCamelCase;
use indenture_runtime::json::Document;
use indenture_runtime::model::{Field, StructSchema, UnionFields};
use indenture_runtime::violation::path::PathSegment;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::attributes::{emit_arguments, emit_attributes, emit_rename};
use super::module::{MemberNames, ModuleBuilder, TypeContext};
use super::names;
use super::structs::{emit_struct_arguments, remove_description};

/// Returns the union of `schema`, if an enum alone holds it.
pub fn find_plain_union(schema: &StructSchema) -> Option<UnionFields<'_>> {
    schema.as_union().filter(|union| union.shared.is_empty() && schema.computed().next().is_none())
}

impl ModuleBuilder<'_> {
    /// The enum of `union`, whose attribute starts with `arguments`.
    pub fn emit_union_enum(
        &self,
        union: UnionFields<'_>,
        description: Option<&str>,
        mut arguments: Vec<TokenStream>,
        ident: &Ident,
        variants: &TokenStream,
    ) -> TokenStream {
        let tag = &union.tag.name;
        arguments.extend((!union.is_external()).then(|| quote!(tag = #tag)));
        arguments.push(quote!(generated));
        let krate = self.krate;
        let derives = quote! {
            #[derive(Debug, Clone, PartialEq, #krate::Contract)]
            #[allow(clippy::large_enum_variant)]
        };
        let attributes = emit_attributes(description, Some(derives), arguments);
        quote!(#attributes pub enum #ident { #variants })
    }

    /// The variants of `union`. In `context`, the default name is the prefix of the names of their structs.
    pub fn emit_variants(
        &mut self,
        union: UnionFields<'_>,
        definition: &Document,
        context: TypeContext<'_>,
    ) -> TokenStream {
        let definitions = definition.get("variants").map_or(&[][..], Document::entries);
        let mut used_names = MemberNames::new();
        let mut body = TokenStream::new();
        for ((variant, fields), (_, definition)) in union.iter_variants().zip(definitions) {
            body.extend(self.emit_variant(variant, fields, definition, context, &mut used_names));
        }
        body
    }

    fn emit_variant(
        &mut self,
        variant: &Field,
        fields: &StructSchema,
        definition: &Document,
        union: TypeContext<'_>,
        used_names: &mut MemberNames,
    ) -> TokenStream {
        let path = PathSegment::Key(&variant.name).append_to(union.path);
        let span = self.compiled.get_field_span(&path);
        let name =
            self.resolve_name(variant.rust.as_deref(), &variant.name, names::to_type_name, span, "rust");
        self.reserve_name(&name, span, used_names);
        let mut arguments = Vec::from_iter(emit_rename(&name, &variant.name));
        arguments.extend(emit_arguments(&remove_description(definition)));
        let data = if variant.is_empty_variant() {
            arguments.extend(emit_struct_arguments(fields, definition, union.unknown));
            // An externally tagged unit variant would be a string in serde's notation.
            (!variant.is_inline_variant()).then(|| quote!({}))
        } else {
            let type_name = union.default_name.to_owned() + &name.to_upper_camel_case();
            let context = TypeContext { path: &path, default_name: &type_name, ..union };
            let data_type = self.emit_type(&variant.schema, definition, context);
            Some(quote!((#data_type)))
        };
        let attributes = emit_attributes(variant.schema.description.as_deref(), None, arguments);
        let ident = names::to_ident(&name);
        quote!(#attributes #ident #data,)
    }

    /// The field that holds the variants in the struct of `union`, which is at `parent`.
    pub fn emit_variants_field(
        &mut self,
        union: UnionFields<'_>,
        definition: &Document,
        parent: TypeContext<'_>,
        used_names: &mut MemberNames,
    ) -> TokenStream {
        let tag_name = names::to_field_name(&union.tag.name).filter(|name| !used_names.contains_key(name));
        let name = tag_name.unwrap_or_else(|| UnionFields::EXTERNAL_TAG.to_owned());
        let path = PathSegment::Key(&union.tag.name).append_to(parent.path);
        self.reserve_name(&name, self.compiled.get_field_span(&path), used_names);
        let item_index = self.items.len();
        let variants = self.emit_variants(union, definition, parent);
        let type_name = parent.default_name.to_owned() + &name.to_upper_camel_case();
        let context = TypeContext { path: &path, default_name: &type_name, ..parent };
        let enum_type = self.define_type(None, context, item_index, |builder, ident| {
            vec![builder.emit_union_enum(union, None, Vec::new(), ident, &variants)]
        });
        let ident = names::to_ident(&name);
        quote!(#[contract(variants)] pub #ident: #enum_type,)
    }
}
