//! The classes for structs and unions, and their attributes.

use std::collections::HashSet;
use std::fmt::Write;

use heck::{ToSnakeCase, ToUpperCamelCase};
use indenture_runtime::Contract;
use indenture_runtime::json::Document;
use indenture_runtime::model::{Field, StructSchema, Type, UnionFields, UnknownPolicy};
use indenture_runtime::violation::path::PathSegment;

use super::ModuleBuilder;
use super::annotation::Annotation;
use crate::export::python::format_string;
use crate::sample::encode_input;

/// Python's keywords, the attributes of `BaseModel`, and the names that annotations use.
const RESERVED_NAMES: &[&str] = &[
    "Annotated",
    "Any",
    "Callable",
    "False",
    "Literal",
    "None",
    "True",
    "ValueError",
    "and",
    "as",
    "assert",
    "async",
    "await",
    "bool",
    "break",
    "bytes",
    "class",
    "construct",
    "continue",
    "copy",
    "datetime",
    "decimal",
    "def",
    "del",
    "dict",
    "elif",
    "else",
    "except",
    "finally",
    "float",
    "for",
    "from",
    "from_orm",
    "global",
    "if",
    "import",
    "in",
    "int",
    "is",
    "json",
    "lambda",
    "list",
    "nonlocal",
    "not",
    "or",
    "parse_file",
    "parse_obj",
    "parse_raw",
    "pass",
    "pydantic",
    "raise",
    "return",
    "schema",
    "schema_json",
    "str",
    "try",
    "update_forward_refs",
    "validate",
    "while",
    "with",
    "yield",
];

/// The source of a class, and the names of its attributes.
#[derive(Clone, Default)]
struct ClassBody {
    lines: Vec<String>,
    attribute_names: HashSet<String>,
}

impl ClassBody {
    /// Adds an attribute for the key `wire_name`, and returns its name. `arguments` are for `pydantic.Field`.
    fn add_attribute(&mut self, wire_name: &str, annotation: &str, mut arguments: Vec<String>) -> String {
        let mut stem: String = wire_name.to_snake_case().chars().filter(char::is_ascii).collect();
        if !stem.starts_with(|first: char| first.is_ascii_alphabetic()) || stem.starts_with("model_") {
            stem.insert_str(0, "field_");
        }
        let name = allocate_name(stem, &mut self.attribute_names);
        if name != wire_name {
            arguments.push(format!("alias={}", format_string(wire_name)));
        }
        let assignment = match &arguments[..] {
            [] => String::new(),
            [argument] if let Some(default) = argument.strip_prefix("default=") => format!(" = {default}"),
            _ => format!(" = pydantic.Field({})", arguments.join(", ")),
        };
        self.lines.push(format!("{name}: {annotation}{assignment}"));
        name
    }
}

impl ModuleBuilder {
    pub(super) fn define_record(&mut self, contract: &Contract) {
        let header = contract.header();
        let name = header.name.to_upper_camel_case();
        let annotation = self.define_struct(contract.record(), "", &name, header.description.as_deref());
        if contract.record().is_union() {
            let name = allocate_name(name, &mut self.class_names);
            let docstring =
                format_string(header.description.as_deref().unwrap_or("Any one of the variants."));
            self.classes.push(format!("class {name}(pydantic.RootModel[{annotation}]):\n    {docstring}\n"));
        }
    }

    /// Defines the class of a struct, or those of a union's variants, and returns the annotation for it.
    pub(super) fn define_struct(
        &mut self,
        structure: &StructSchema,
        path: &str,
        name: &str,
        description: Option<&str>,
    ) -> Annotation {
        self.report_struct_losses(structure, path);
        if let Some(union) = structure.as_union() {
            return self.define_union(union, path, name);
        }
        let name = allocate_name(name.to_owned(), &mut self.class_names);
        let mut body = ClassBody::default();
        self.add_fields(&mut body, structure.fields(), path, &name);
        self.define_class(&name, description, structure.unknown(), &body);
        Annotation::new(name)
    }

    fn define_union(&mut self, union: UnionFields<'_>, path: &str, union_name: &str) -> Annotation {
        let mut shared_body = ClassBody::default();
        self.add_fields(&mut shared_body, union.shared, path, union_name);
        let mut class_names = Vec::new();
        let mut tag_attribute = String::new();
        for (variant, structure) in union.iter_variants() {
            let variant_path = PathSegment::Key(&variant.name).append_to(path);
            let name = allocate_name(extend_class_name(union_name, &variant.name), &mut self.class_names);
            let description = variant.schema.description.as_deref();
            let mut body = shared_body.clone();
            if union.is_external() {
                let content = self.define_struct(structure, &variant_path, &format!("{name}Content"), None);
                body.add_attribute(&variant.name, &content.to_string(), Vec::new());
                self.define_class(&name, description, UnknownPolicy::Reject, &body);
            } else {
                self.report_struct_losses(structure, &variant_path);
                tag_attribute = body.add_attribute(
                    &union.tag.name,
                    &format!("Literal[{}]", format_string(&variant.name)),
                    Vec::new(),
                );
                self.add_fields(&mut body, structure.fields(), &variant_path, &name);
                self.define_class(&name, description, structure.unknown(), &body);
            }
            class_names.push(name);
        }
        let mut annotation = Annotation::new(class_names.join(" | "));
        if !union.is_external() && class_names.len() > 1 {
            annotation.add_argument("discriminator", format_string(&tag_attribute));
        }
        annotation
    }

    fn report_struct_losses(&mut self, structure: &StructSchema, path: &str) {
        if structure.unknown_fields().is_some() {
            self.add_loss(path, "unknown_fields");
        }
        for (_, field, _) in structure.computed() {
            self.add_loss(&PathSegment::Key(&field.name).append_to(path), "computed");
        }
        for check in structure.checks() {
            self.add_loss(&PathSegment::Key(&check.name).append_to(path), "checks");
        }
    }

    fn define_class(
        &mut self,
        name: &str,
        description: Option<&str>,
        unknown: UnknownPolicy,
        body: &ClassBody,
    ) {
        let mut class = format!("class {name}(pydantic.BaseModel):\n");
        if let Some(description) = description {
            _ = writeln!(class, "    {}\n", format_string(description));
        }
        let extra = match unknown {
            UnknownPolicy::Reject => "forbid",
            UnknownPolicy::Drop => "ignore",
            UnknownPolicy::Keep => "allow",
        };
        _ = writeln!(class, "    model_config = pydantic.ConfigDict(strict=True, extra=\"{extra}\")");
        for (index, line) in body.lines.iter().enumerate() {
            _ = writeln!(class, "{}    {line}", if index == 0 { "\n" } else { "" });
        }
        self.classes.push(class);
    }

    fn add_fields(&mut self, body: &mut ClassBody, fields: &[Field], parent_path: &str, parent_name: &str) {
        for field in fields {
            let path = PathSegment::Key(&field.name).append_to(parent_path);
            let mut annotation =
                self.convert_value(&field.schema, &path, &extend_class_name(parent_name, &field.name));
            let mut arguments = Vec::new();
            if let Some(default) = &field.default {
                arguments.push(format_default(field, default, &annotation));
            } else if !field.is_required() {
                arguments.push("default=None".to_owned());
                if !field.schema.nullable {
                    annotation = Annotation::new(format!("{annotation} | None"))
                        .with_validator("_forbid_null()")
                        .to_string();
                }
            }
            arguments.extend(
                field
                    .schema
                    .description
                    .as_deref()
                    .map(|text| format!("description={}", format_string(text))),
            );
            body.add_attribute(&field.name, &annotation, arguments);
        }
    }
}

/// The argument of `pydantic.Field` that gives `field`, whose type is `annotation`, its `default`.
fn format_default(field: &Field, default: &Document, annotation: &str) -> String {
    let literal = match (default, &field.schema.ty) {
        (Document::Null, _) => Some("None".to_owned()),
        _ if !field.schema.null_values.is_empty() => None,
        (Document::Bool(value), Type::Bool { .. }) => Some(if *value { "True" } else { "False" }.to_owned()),
        (Document::Number(digits), Type::Int(_) | Type::Float(_)) => Some(digits.clone()),
        (Document::String(text), Type::Enum(_)) => Some(format_string(text)),
        (Document::String(text), Type::String(constraints)) if constraints.normalize.is_empty() => {
            Some(format_string(text))
        }
        (Document::Array(items), Type::List(_)) if items.is_empty() => Some("[]".to_owned()),
        _ => None,
    };
    if let Some(literal) = literal {
        return format!("default={literal}");
    }
    let json = encode_input(&field.schema, default.clone()).to_string();
    format!("default_factory=_parse_default({annotation}, {})", format_string(&json))
}

fn extend_class_name(parent_name: &str, key: &str) -> String {
    let suffix: String = key.to_upper_camel_case().chars().filter(char::is_ascii_alphanumeric).collect();
    format!("{parent_name}{}", if suffix.is_empty() { "Value" } else { &suffix })
}

/// Adds `_` to `name` until it is neither reserved nor one of `used_names`, to which it is then added.
fn allocate_name(mut name: String, used_names: &mut HashSet<String>) -> String {
    while RESERVED_NAMES.contains(&name.as_str()) || !used_names.insert(name.clone()) {
        name.push('_');
    }
    name
}
