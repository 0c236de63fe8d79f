//! Emits the struct for a row of a pivot's wide table.

use indenture_runtime::json::Document;
use indenture_runtime::model::{Field, PivotFields, StructSchema, Type, UnknownPolicy, ValueSchema};
use indenture_runtime::violation::path::PathSegment;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::attributes::{emit_argument, emit_arguments, emit_attributes, emit_rename};
use super::module::{MemberNames, ModuleBuilder, TypeContext};
use super::names;

const ROOT: TypeContext<'_> = TypeContext { path: "", default_name: "", unknown: UnknownPolicy::Reject };

impl ModuleBuilder<'_> {
    /// `arguments` are the attribute arguments for the contract's header.
    pub fn emit_pivot_struct(
        &mut self,
        fields: PivotFields<'_>,
        document: &Document,
        mut arguments: Vec<TokenStream>,
    ) -> TokenStream {
        let pivot = document.get("pivot").unwrap_or(document);
        if let Some(policy) = document.get("unknown") {
            arguments.extend(emit_argument("unknown", policy));
        }
        let option_keys = ["names", "sparse", "keep_order", "roster", "allow_empty"];
        arguments.extend(option_keys.into_iter().filter_map(|key| emit_argument(key, pivot.get(key)?)));

        // The derive defines this enum.
        let metric_enum = format_ident!("{}Metric", self.record_name);
        self.type_sources.insert(metric_enum.to_string(), String::new());

        let mut field_names = MemberNames::new();
        let mut body = TokenStream::new();
        for field in fields.index {
            let definition = get_definition(pivot, "index", &field.name);
            body.extend(self.emit_field(field, definition, ROOT, vec![quote!(index)], &mut field_names));
        }
        let cell_type = self.emit_cell_type(fields.values, pivot, &mut arguments);
        body.extend(self.emit_metric_fields(&fields, &cell_type, &mut field_names));
        self.define_type(
            None,
            TypeContext { default_name: "Metric", ..ROOT },
            self.items.len(),
            |_, alias| {
                if *alias == metric_enum { Vec::new() } else { vec![quote!(pub type #alias = #metric_enum;)] }
            },
        );
        let description = self.compiled.contract.header().description.as_deref();
        self.emit_struct("Pivot", description, arguments, &names::to_ident(&self.record_name), &body)
    }

    /// The type of every metric. The name and constraints of a single value are added to `arguments`.
    fn emit_cell_type(
        &mut self,
        values: &[Field],
        pivot: &Document,
        arguments: &mut Vec<TokenStream>,
    ) -> TokenStream {
        let [value] = values else {
            let cell = StructSchema::new(values.to_vec(), UnknownPolicy::Reject);
            let schema = ValueSchema::new(Type::Struct(Box::new(cell)));
            let definition =
                Document::from_entries([("fields", pivot.get("values").cloned().unwrap_or(Document::Null))]);
            return self.emit_type(&schema, &definition, TypeContext { default_name: "Cell", ..ROOT });
        };
        let name = &value.name;
        if name != "value" {
            arguments.push(quote!(value = #name));
        }
        let definition = get_definition(pivot, "values", name);
        let constraints = emit_arguments(definition);
        if !constraints.is_empty() {
            arguments.push(quote!(each(#(#constraints),*)));
        }
        let path = PathSegment::Key(name).append_to("");
        self.emit_nullable_type(
            &value.schema,
            definition,
            TypeContext { path: &path, default_name: "Value", ..ROOT },
        )
    }

    fn emit_metric_fields(
        &mut self,
        fields: &PivotFields<'_>,
        cell_type: &TokenStream,
        field_names: &mut MemberNames,
    ) -> TokenStream {
        let names_path = PathSegment::Key(&fields.names.name).append_to("");
        let mut variant_names = MemberNames::new();
        let mut body = TokenStream::new();
        for (index, metric) in fields.metrics.iter().enumerate() {
            let span = self.compiled.get_enum_value_span(&names_path, index);
            let name =
                self.resolve_name(metric.rust.as_deref(), &metric.value, names::to_field_name, span, "rust");
            // A duplicate field name implies a duplicate variant name, which is not reported again.
            let is_duplicate = field_names.contains_key(&name);
            self.reserve_name(&name, span, field_names);
            if !is_duplicate {
                let variant_name = self.resolve_name(None, &name, names::to_type_name, span, "rust");
                self.reserve_name(&variant_name, span, &mut variant_names);
            }
            let attributes =
                emit_attributes(metric.description.as_deref(), None, emit_rename(&name, &metric.value));
            let ident = names::to_ident(&name);
            body.extend(quote!(#attributes pub #ident: #cell_type,));
        }
        body
    }
}

fn get_definition<'a>(pivot: &'a Document, section: &str, name: &str) -> &'a Document {
    pivot.get(section).and_then(|section| section.get(name)).unwrap_or(&Document::Null)
}
