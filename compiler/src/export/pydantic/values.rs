//! The annotation of a value of any type.

use indenture_runtime::json::Document;
use indenture_runtime::model::{JsonConstraints, Type, ValueSchema};
use indenture_runtime::violation::path::PathSegment;

use super::ModuleBuilder;
use super::annotation::Annotation;
use super::scalars::convert_integer;
use crate::export::python::{format_string, format_string_list};

impl ModuleBuilder {
    /// `class_name` is for the class that `schema` may need.
    pub(super) fn convert_value(&mut self, schema: &ValueSchema, path: &str, class_name: &str) -> String {
        let mut annotation = self.convert_type(&schema.ty, path, class_name);
        if matches!(schema.ty, Type::Json(_)) && !schema.nullable {
            annotation.add_validator("_forbid_null()");
        }
        let mut text = annotation.to_string();
        if schema.nullable {
            text.push_str(" | None");
        }
        if schema.encoded {
            text = format!("pydantic.Json[{text}]{}", if schema.nullable { " | None" } else { "" });
        }
        if schema.null_values.is_empty() {
            return text;
        }
        self.add_loss(path, "other notations of `null_values`");
        let null_values = Annotation::new("Any")
            .with_validator(format_constants(&schema.null_values))
            .with_validator("_convert_to_null()");
        let mut union = Annotation::new(format!("{null_values} | {text}"));
        union.add_argument("union_mode", "\"left_to_right\"");
        union.to_string()
    }

    fn convert_type(&mut self, ty: &Type, path: &str, class_name: &str) -> Annotation {
        let element_path = PathSegment::AnyIndex.append_to(path);
        let annotation = match ty {
            Type::Bool { coerce: _ } => Annotation::new("bool"),
            Type::Int(constraints) => convert_integer(constraints),
            Type::Float(constraints) => self.convert_float(constraints, path),
            Type::Decimal(constraints) => self.convert_decimal(constraints, path),
            Type::String(constraints) => return self.convert_string(constraints, path),
            Type::Binary(constraints) => {
                Annotation::new("bytes").with_lengths(constraints.lengths).with_validator("_decode_base64()")
            }
            Type::Enum(enum_values) => {
                Annotation::new(format!("Literal{}", format_string_list(enum_values.values().iter())))
            }
            Type::Temporal(constraints) => return self.convert_temporal(constraints, path),
            Type::Struct(structure) => self.define_struct(structure, path, class_name, None),
            Type::List(list) => {
                let element = self.convert_value(&list.element, &element_path, class_name);
                let annotation = Annotation::new(format!("list[{element}]")).with_lengths(list.lengths);
                if list.is_unique() { annotation.with_validator("_require_unique()") } else { annotation }
            }
            Type::Map(map) => {
                if !map.keys.normalize.is_empty() {
                    self.add_loss(path, "that keys differ once normalized");
                }
                let key = self.convert_string(&map.keys, path);
                let value = self.convert_value(&map.value, &element_path, class_name);
                Annotation::new(format!("dict[{key}, {value}]")).with_lengths(map.lengths)
            }
            Type::Json(constraints) => self.convert_json(constraints, path, class_name),
        };
        if ty.coerces() { annotation.with_validator("_coerce_string()") } else { annotation }
    }

    fn convert_json(&mut self, constraints: &JsonConstraints, path: &str, class_name: &str) -> Annotation {
        let JsonConstraints {
            constants,
            all_of,
            any_of,
            one_of,
            none_of,
            prefix_items,
            key_patterns,
            rest: _,
            reference,
            definitions: _,
        } = constraints;
        for (key, is_set) in [
            ("prefix_items", !prefix_items.is_empty()),
            ("key_patterns", !key_patterns.is_empty()),
            ("reference", reference.is_some()),
        ] {
            if is_set {
                self.add_loss(path, key);
            }
        }
        let mut annotation = Annotation::new("pydantic.JsonValue");
        if !constants.is_empty() {
            annotation.add_validator(format_constants(constants));
        }
        for (key, schemas, min_count, mut max_count) in [
            ("all_of", all_of, all_of.len(), all_of.len()),
            ("any_of", any_of, 1, any_of.len()),
            ("one_of", one_of, 1, 1),
            ("none_of", none_of, 0, 0),
        ] {
            let loss_count = self.losses.len();
            let alternatives: Vec<_> =
                schemas.iter().map(|schema| self.convert_value(schema, path, class_name)).collect();
            // An alternative with a loss accepts more, so that a limit on the matches would reject valid values.
            if self.losses.len() > loss_count && max_count < schemas.len() {
                self.add_loss(path, key);
                max_count = schemas.len();
            }
            if !alternatives.is_empty() {
                annotation.add_validator(format!(
                    "_require_matches({min_count}, {max_count}, {})",
                    alternatives.join(", ")
                ));
            }
        }
        annotation
    }
}

fn format_constants(constants: &[Document]) -> String {
    format!("_require_constant({})", format_string(&Document::Array(constants.to_vec()).to_string()))
}
