//! Emits the Rust type of a value.

use indenture_runtime::constraints::{EnumValues, TemporalKind};
use indenture_runtime::json::Document;
use indenture_runtime::model::{StructSchema, Type, ValueSchema};
use indenture_runtime::violation::path::PathSegment;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::attributes::{emit_attributes, emit_rename};
use super::columns::emit_column_constants;
use super::module::{MemberNames, ModuleBuilder, TypeContext};
use super::names;
use super::structs::emit_struct_arguments;

impl ModuleBuilder<'_> {
    /// The type of a non-null value. Any struct or enum that it needs is added to the module.
    pub fn emit_type(
        &mut self,
        schema: &ValueSchema,
        definition: &Document,
        context: TypeContext<'_>,
    ) -> TokenStream {
        let krate = self.krate;
        let declared_name = schema.type_name.as_deref();
        match &schema.ty {
            Type::Bool { .. } => quote!(bool),
            Type::Int(int) => {
                let prefix = if int.width.signed { "i" } else { "u" };
                format_ident!("{prefix}{}", int.width.bits).into_token_stream()
            }
            Type::Float(float) if float.is_float32 => quote!(f32),
            Type::Float(_) => quote!(f64),
            Type::Decimal(decimal) => {
                let precision = Literal::u32_unsuffixed(decimal.precision);
                let scale = Literal::u32_unsuffixed(decimal.scale);
                quote!(#krate::Decimal<#precision, #scale>)
            }
            Type::String(_) => quote!(String),
            Type::Binary(_) => quote!(#krate::Binary),
            Type::Json(_) => quote!(#krate::Json),
            Type::Temporal(temporal) => match temporal.kind {
                TemporalKind::Date => quote!(#krate::chrono::NaiveDate),
                TemporalKind::Time => quote!(#krate::chrono::NaiveTime),
                TemporalKind::Datetime { utc: true, .. } => {
                    quote!(#krate::chrono::DateTime<#krate::chrono::Utc>)
                }
                TemporalKind::Datetime { utc: false, .. } => quote!(#krate::chrono::NaiveDateTime),
                TemporalKind::Duration { .. } => quote!(#krate::chrono::TimeDelta),
            },
            Type::List(list) => {
                let element = self.emit_element_type(&list.element, definition, context);
                quote!(Vec<#element>)
            }
            Type::Map(map) => {
                let value = self.emit_element_type(&map.value, definition, context);
                quote!(#krate::IndexMap<String, #value>)
            }
            Type::Enum(values) => self.define_enum(values, declared_name, context),
            Type::Struct(fields) => self.define_struct(fields, declared_name, definition, context),
        }
    }

    /// [`Self::emit_type`], in an `Option` if `schema` is nullable.
    pub fn emit_nullable_type(
        &mut self,
        schema: &ValueSchema,
        definition: &Document,
        context: TypeContext<'_>,
    ) -> TokenStream {
        let value_type = self.emit_type(schema, definition, context);
        if schema.nullable { quote!(Option<#value_type>) } else { value_type }
    }

    fn emit_element_type(
        &mut self,
        element: &ValueSchema,
        collection: &Document,
        context: TypeContext<'_>,
    ) -> TokenStream {
        let definition = collection.get("of").unwrap_or(&Document::Null);
        let path = PathSegment::AnyIndex.append_to(context.path);
        self.emit_nullable_type(element, definition, TypeContext { path: &path, ..context })
    }

    fn define_struct(
        &mut self,
        schema: &StructSchema,
        declared_name: Option<&str>,
        definition: &Document,
        context: TypeContext<'_>,
    ) -> TokenStream {
        // A struct precedes the types of its fields.
        let item_index = self.items.len();
        let type_prefix =
            declared_name.and_then(names::to_type_name).unwrap_or_else(|| context.default_name.to_owned());
        let fields = self.emit_body(schema, definition, context.path, &type_prefix);
        let arguments = emit_struct_arguments(schema, definition, context.unknown);
        let constants = emit_column_constants(&self.compiled.contract, schema, context.path);
        self.define_type(declared_name, context, item_index, |builder, ident| {
            let mut items = vec![builder.emit_item(schema, None, arguments.clone(), ident, &fields)];
            if let Some(constants) = &constants {
                items.push(quote!(impl #ident { #constants }));
            }
            items
        })
    }

    fn define_enum(
        &mut self,
        values: &EnumValues,
        declared_name: Option<&str>,
        context: TypeContext<'_>,
    ) -> TokenStream {
        let mut used_names = MemberNames::new();
        let mut variants = TokenStream::new();
        for (index, variant) in values.iter().enumerate() {
            let span = self.compiled.get_enum_value_span(context.path, index);
            let name =
                self.resolve_name(variant.rust.as_deref(), &variant.value, names::to_type_name, span, "rust");
            self.reserve_name(&name, span, &mut used_names);
            let attributes =
                emit_attributes(variant.description.as_deref(), None, emit_rename(&name, &variant.value));
            let ident = names::to_ident(&name);
            variants.extend(quote!(#attributes #ident,));
        }
        let krate = self.krate;
        self.define_type(declared_name, context, self.items.len(), |_, ident| {
            vec![quote! {
                #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, #krate::Contract)]
                #[contract(generated)]
                pub enum #ident { #variants }
            }]
        })
    }
}
