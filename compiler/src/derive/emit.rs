//! The code that a derive emits: declarations, and calls into the runtime.

use indenture_runtime::model::StructSchema;
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{DeriveInput, Ident, Path};

use super::check;
use super::constants::{emit_column_constants, list_struct_columns};
use super::context::Context;
use super::members::Member;
use super::rust_type::RustType;
use super::serde_conflicts::SerdeConflicts;
use super::structs::{EmitOptions, ParsedStruct};

pub fn emit_struct(parsed: &ParsedStruct<'_>, emit_options: EmitOptions, context: &Context) -> TokenStream {
    let input = parsed.input;
    let constants = emit_column_constants(input, list_struct_columns(parsed));
    let is_record = parsed.header.is_some();
    let record = is_record.then(|| emit_record_impl(input, emit_options, context));
    let serde = emit_options.serde.then(|| emit_serde_impls(input, is_record, context));
    if context.has_failed() {
        let stub = emit_stub(input, context);
        return quote!(#stub #record #constants #serde);
    }
    let codec = emit_codec_impl(parsed, context);
    let assertions = check::emit_assertions(parsed, context);
    let serde = serde.unwrap_or_else(|| emit_serde_assertions(parsed, context));
    quote!(#codec #record #constants #serde #assertions)
}

fn emit_serde_assertions(parsed: &ParsedStruct<'_>, context: &Context) -> TokenStream {
    let mut conflicts = SerdeConflicts::new(parsed.input, context);
    conflicts.check_struct(parsed);
    conflicts.into_assertions()
}

pub fn emit_record_impl(input: &DeriveInput, emit_options: EmitOptions, context: &Context) -> TokenStream {
    let private = emit_private_path(context);
    let assemble = quote!(#private::assemble_record(<Self as #private::FieldCodec>::DECLARATION, #private::validate_as::<Self>));
    emit_contract_impl(input, &quote!(Record), &assemble, emit_options, context)
}

pub fn emit_private_path(context: &Context) -> TokenStream {
    let krate = &context.krate;
    quote!(#krate::__private)
}

/// `<TYPE as FieldCodec>`. Every use has the type's own span, so a type that isn't one gives one error.
pub fn emit_codec_path(ty: &syn::Type, context: &Context) -> TokenStream {
    let private = emit_private_path(context);
    quote_spanned!(ty.span()=> <#ty as #private::FieldCodec>)
}

pub fn emit_field_declaration(member: &Member<'_>, context: &Context) -> TokenStream {
    let private = emit_private_path(context);
    let ty = &member.field.ty;
    let codec = emit_codec_path(ty, context);
    let name = &member.name;
    let rust = member.get_rust_name();
    let keys = member.options.to_json();
    let default = match &member.default {
        Some((source, value)) => {
            let source = format_ident!("{}", format!("{source:?}"));
            quote!(::core::option::Option::Some(#private::DefaultDeclaration {
                source: #private::DefaultSource::#source,
                evaluate: |__schema, __visit| #private::visit_default::<#ty>(&#value, __schema, __visit),
            }))
        }
        None => quote!(::core::option::Option::None),
    };
    quote!(#private::FieldDeclaration { name: #name, rust: #rust, keys: #keys, ty: #codec::DECLARATION, default: #default })
}

fn emit_codec_impl(parsed: &ParsedStruct<'_>, context: &Context) -> TokenStream {
    let ident = &parsed.input.ident;
    let private = emit_private_path(context);
    let places: Vec<_> = parsed.list_members().map(|Member { ident, .. }| quote!(self.#ident)).collect();
    let declaration = emit_struct_declaration(parsed, context);
    let placeholders = emit_placeholders(parsed, context);
    let read_members = emit_read_members(parsed, &places, context);
    let own_hooks = parsed.hooks.iter().map(|hook| emit_hook_call(hook, &quote!(self)));
    let visit_members = emit_visit_members(parsed, &places, context);
    quote! {
        #[automatically_derived]
        impl #private::FieldCodec for #ident {
            const DECLARATION: &'static #private::Declaration = #declaration;

            #[inline]
            fn placeholder() -> Self {
                Self { #placeholders }
            }

            fn read_value(&mut self, __decoder: &mut #private::ValueDecoder<'_>, __schema: &#private::ValueSchema) -> #private::DecodeResult<()> {
                #read_members
                #(.and_then(|()| #own_hooks))*
            }

            fn visit_value(&self, __schema: &#private::ValueSchema, __visit: &mut #private::ValueVisitor<'_>) {
                #visit_members;
            }
        }
    }
}

pub fn emit_struct_declaration(parsed: &ParsedStruct<'_>, context: &Context) -> TokenStream {
    let private = emit_private_path(context);
    let hook_names =
        parsed.list_members().flat_map(|member| &member.hooks).chain(&parsed.hooks).map(get_hook_name);
    let header = parsed.header.clone().unwrap_or_default().to_json();
    let keys = parsed.keys.to_json();
    let fields = parsed.members.iter().map(|member| emit_field_declaration(member, context));
    let variants = match &parsed.variants {
        Some(member) => {
            let codec = emit_codec_path(&member.field.ty, context);
            quote!(::core::option::Option::Some(#codec::DECLARATION))
        }
        None => quote!(::core::option::Option::None),
    };
    let extra = parsed.extra.is_some();
    quote! {
        &#private::Declaration::Struct(&#private::StructDeclaration {
            header: #header,
            keys: #keys,
            fields: &[#(#fields),*],
            variants: #variants,
            extra: #extra,
            hooks: &[#(#hook_names),*],
        })
    }
}

/// The initializer of each field.
pub fn emit_placeholders(parsed: &ParsedStruct<'_>, context: &Context) -> TokenStream {
    let initializers =
        parsed.list_members().chain(&parsed.variants).map(|Member { ident, field, .. }| {
            let codec = emit_codec_path(&field.ty, context);
            quote!(#ident: #codec::placeholder())
        });
    quote!(#(#initializers),*)
}

/// `<TYPE as UnionCodec>`, as for [`emit_codec_path`].
fn emit_union_codec_path(ty: &syn::Type, context: &Context) -> TokenStream {
    let private = emit_private_path(context);
    quote_spanned!(ty.span()=> <#ty as #private::UnionCodec>)
}

/// Statements and an expression that decode `__schema` into `places`, which has a place expression for
/// each of [`ParsedStruct::list_members`].
pub fn emit_read_members(
    parsed: &ParsedStruct<'_>,
    places: &[TokenStream],
    context: &Context,
) -> TokenStream {
    let codecs = parsed.list_members().map(|member| emit_codec_path(&member.field.ty, context));
    let indices = (0..places.len()).map(proc_macro2::Literal::usize_unsuffixed);
    let field_hooks =
        parsed.list_members().zip(places).map(|(member, place)| emit_field_hooks(member, place));
    let AbsentHooks { flag_declarations, flag_updates, calls: absent_hooks } =
        emit_absent_hooks(parsed, places);
    // The tag and the variants are the members between the input fields and the computed ones.
    let read_variants = parsed.variants.as_ref().map(|Member { ident, field, .. }| {
        let codec = emit_union_codec_path(&field.ty, context);
        let tag_index = parsed.count_declared();
        quote! {
            let __index = match __index.checked_sub(#tag_index) {
                ::core::option::Option::None => __index,
                ::core::option::Option::Some(__offset) if __offset < #codec::MEMBER_COUNT => {
                    return #codec::read_member(&mut self.#ident, __decoder, __offset, __schema);
                }
                ::core::option::Option::Some(_) => __index - #codec::MEMBER_COUNT,
            };
        }
    });
    quote! {
        #flag_declarations
        __decoder.decode_object(__schema, #[cfg_attr(not(debug_assertions), inline(always))] |__decoder, __index, __schema| {
            #read_variants
            match __index {
                #(#indices => { #flag_updates #codecs::read_field(&mut #places, __decoder, __schema) #field_hooks })*
                _ => ::core::result::Result::Ok(()),
            }
        })
        #absent_hooks
    }
}

/// An expression that calls `__visit` with the struct whose members are at `places`.
pub fn emit_visit_members(
    parsed: &ParsedStruct<'_>,
    places: &[TokenStream],
    context: &Context,
) -> TokenStream {
    let private = emit_private_path(context);
    let mut calls = Vec::new();
    for (member, place) in parsed.list_members().zip(places) {
        let codec = emit_codec_path(&member.field.ty, context);
        calls.push(quote!(#codec::visit_member(&#place, __members)));
    }
    if let Some(Member { ident, field, .. }) = &parsed.variants {
        let codec = emit_union_codec_path(&field.ty, context);
        calls.insert(parsed.count_declared(), quote!(#codec::visit_variant(&self.#ident, __members)));
    }
    quote!(#private::visit_struct(__schema, __visit, &|__members| { #(#calls;)* }))
}

/// A chain of `.and_then(..)` that runs the check functions of `member`, whose value is at `place`.
fn emit_field_hooks(member: &Member<'_>, place: &TokenStream) -> TokenStream {
    let calls = member.hooks.iter().map(|hook| emit_hook_call(hook, &quote!(&#place)));
    quote!(#(.and_then(|()| #calls))*)
}

/// The code that runs check functions for absent fields, which reading the object does not visit.
#[derive(Default)]
struct AbsentHooks {
    flag_declarations: TokenStream,
    /// For each member, the statement that marks it as visited.
    flag_updates: Vec<Option<TokenStream>>,
    /// An `.and_then(..)` that checks the members that were not visited.
    calls: Option<TokenStream>,
}

fn emit_absent_hooks(parsed: &ParsedStruct<'_>, places: &[TokenStream]) -> AbsentHooks {
    let declared = parsed.members.iter().map(|member| (member.name.as_str(), member));
    let extra = parsed.extra.iter().map(|member| (StructSchema::EXTRA, member));
    let mut hooks = AbsentHooks::default();
    let mut checks = Vec::new();
    for (index, (name, member)) in declared.chain(extra).enumerate() {
        if member.hooks.is_empty()
            || !matches!(member.ty, RustType::Option(_) | RustType::Presence(_) | RustType::Opaque)
        {
            hooks.flag_updates.push(None);
            continue;
        }
        let flag = format_ident!("__is_visited_{index}");
        let calls = emit_field_hooks(member, &places[index]);
        hooks.flag_declarations.extend(quote!(let mut #flag = false;));
        hooks.flag_updates.push(Some(quote!(#flag = true;)));
        checks.push(quote! {
            if #flag {
                ::core::result::Result::Ok(())
            } else {
                __decoder.check_absent_member(#name, |__decoder| ::core::result::Result::Ok(()) #calls)
            }
        });
    }
    // `and` evaluates its argument, so every absent member is checked.
    hooks.calls = (!checks.is_empty())
        .then(|| quote!(.and_then(|()| ::core::result::Result::Ok(()) #(.and(#checks))*)));
    hooks
}

fn get_hook_name(hook: &Path) -> String {
    hook.segments.last().map(|segment| segment.ident.unraw().to_string()).unwrap_or_default()
}

fn emit_hook_call(hook: &Path, value: &TokenStream) -> TokenStream {
    let name = get_hook_name(hook);
    // A function of the wrong type is then reported at the attribute.
    let value = value.clone().into_iter().map(|mut token| {
        token.set_span(token.span().located_at(hook.span()));
        token
    });
    let result = quote_spanned!(hook.span()=> #hook(#(#value)*));
    quote!(__decoder.report_check(#name, #result))
}

/// A placeholder implementation after an error, so that uses of the type give no more.
pub fn emit_stub(input: &DeriveInput, context: &Context) -> TokenStream {
    let ident = &input.ident;
    let private = emit_private_path(context);
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #generics #private::FieldCodec for #ident #arguments #bounds {
            const DECLARATION: &'static #private::Declaration = &#private::Declaration::Failed;
            fn placeholder() -> Self { ::core::unreachable!() }
            fn read_value(&mut self, _: &mut #private::ValueDecoder<'_>, _: &#private::ValueSchema) -> #private::DecodeResult<()> { ::core::unreachable!() }
            fn visit_value(&self, _: &#private::ValueSchema, _: &mut #private::ValueVisitor<'_>) { ::core::unreachable!() }
        }
    }
}

/// `Record` or `Pivot`, with a test for the mistakes that span several types.
pub fn emit_contract_impl(
    input: &DeriveInput,
    name: &TokenStream,
    assemble: &TokenStream,
    emit_options: EmitOptions,
    context: &Context,
) -> TokenStream {
    let ident = &input.ident;
    let private = emit_private_path(context);
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    let test = (!emit_options.generated && !context.has_failed())
        .then(|| emit_contract_test(ident, &quote!(#private::#name)));
    quote! {
        #[automatically_derived]
        impl #generics #private::#name for #ident #arguments #bounds {
            fn try_contract() -> ::core::result::Result<&'static #private::Contract, &'static #private::DeclarationError> {
                static CONTRACT: #private::Once<#private::Contract> = #private::Once::new();
                CONTRACT.get_or_init(|| #assemble).as_ref()
            }
        }
        #test
    }
}

/// A test of a type inside a function can't run, and only a module around it can silence that warning.
/// The module couldn't name such a type, so the check itself stays outside.
fn emit_contract_test(ident: &Ident, contract_trait: &TokenStream) -> TokenStream {
    let module = format_ident!("{}_contract", ident.unraw());
    quote! {
        #[cfg(test)]
        #[allow(non_snake_case, unnameable_test_items, dead_code)]
        mod #module {
            pub(super) struct Subject;

            #[::core::prelude::v1::test]
            fn is_valid() {
                Subject::assemble();
            }
        }

        #[cfg(test)]
        #[allow(dead_code)]
        impl #module::Subject {
            fn assemble() {
                <#ident as #contract_trait>::contract();
            }
        }
    }
}

pub fn emit_serde_impls(input: &DeriveInput, is_record: bool, context: &Context) -> TokenStream {
    if !input.generics.params.is_empty() {
        return TokenStream::new();
    }
    let ident = &input.ident;
    let private = emit_private_path(context);
    let schema = match is_record {
        true => quote!(::core::result::Result::Ok(<#ident as #private::Record>::try_contract()?.root())),
        false => quote! {
            static SCHEMA: #private::Once<#private::ValueSchema> = #private::Once::new();
            SCHEMA.get_or_init(|| #private::assemble_value(<#ident as #private::FieldCodec>::DECLARATION)).as_ref()
        },
    };
    quote! {
        const _: () = {
            fn __schema() -> ::core::result::Result<&'static #private::ValueSchema, &'static #private::DeclarationError> {
                #schema
            }

            #[automatically_derived]
            impl #private::serde::Serialize for #ident {
                fn serialize<__S: #private::serde::Serializer>(&self, __serializer: __S) -> ::core::result::Result<__S::Ok, __S::Error> {
                    #private::serialize(self, __schema(), __serializer)
                }
            }

            #[automatically_derived]
            impl<'de> #private::serde::Deserialize<'de> for #ident {
                fn deserialize<__D: #private::serde::Deserializer<'de>>(__deserializer: __D) -> ::core::result::Result<Self, __D::Error> {
                    #private::deserialize(__schema(), __deserializer)
                }
            }
        };
    }
}
