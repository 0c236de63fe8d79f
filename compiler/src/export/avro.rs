//! An Avro schema for the stored values of a record, nested as declared.

use std::collections::HashSet;

use heck::ToUpperCamelCase;
use indenture_runtime::Contract;
use indenture_runtime::constraints::{IntWidth, TemporalKind, TimeUnit};
use indenture_runtime::json::Document;
use indenture_runtime::model::{Field, StructSchema, Type, ValueSchema};
use indenture_runtime::util::escape::escape_control_chars_in_json;
use indenture_runtime::violation::path::PathSegment;

use super::definition::list_constraint_losses;
use super::{Exported, Loss, format_generated_notice};

/// Generates the schema of one record, or of one row of a pivot's long table. It fails if Avro can't hold the
/// name of a column.
pub fn to_avro(contract: &Contract) -> Result<Exported, String> {
    let mut builder = AvroBuilder::default();
    let header = contract.header();
    let doc = header.description.clone().unwrap_or_else(|| format_generated_notice(contract));
    let schema =
        builder.convert_struct(contract.record(), "", &header.name.to_upper_camel_case(), Some(&doc));
    if !builder.invalid_paths.is_empty() {
        let paths = builder.invalid_paths.join("`, `");
        return Err(format!(
            "an Avro name has only ASCII letters, digits and `_`; give `{paths}` a `column`"
        ));
    }
    let mut losses = list_constraint_losses(contract);
    losses.extend(contract.hooks().iter().map(|hook| Loss::new("", hook)));
    losses.extend(builder.losses);
    losses.sort_by(|left, right| left.path.cmp(&right.path));
    Ok(Exported { text: escape_control_chars_in_json(&schema.to_pretty_json()), losses })
}

#[derive(Default)]
struct AvroBuilder {
    losses: Vec<Loss>,
    /// The paths of the fields whose names Avro can't hold.
    invalid_paths: Vec<String>,
    type_names: HashSet<String>,
}

impl AvroBuilder {
    fn add_loss(&mut self, path: &str, rule: &str) {
        self.losses.push(Loss::new(path, rule));
    }

    /// The entries of a named type, whose name is `name` unless that is in use.
    fn declare_type(&mut self, kind: &str, name: &str) -> Vec<(&'static str, Document)> {
        let numbered_names = (2..).map(|number| format!("{name}{number}"));
        let name = std::iter::once(name.to_owned())
            .chain(numbered_names)
            .find(|name| self.type_names.insert(name.clone()));
        vec![("type", kind.into()), ("name", Document::String(name.unwrap_or_default()))]
    }

    fn convert_struct(
        &mut self,
        structure: &StructSchema,
        path: &str,
        name: &str,
        doc: Option<&str>,
    ) -> Document {
        let mut entries = self.declare_type("record", name);
        entries.extend(doc.map(|doc| ("doc", doc.into())));
        let mut fields = Vec::new();
        for field in structure.members().iter().filter(|field| !field.is_empty_variant()) {
            fields.push(self.convert_field(field, &PathSegment::Key(&field.name).append_to(path), name));
            if field.track_presence {
                let flag_name = format!("{}_present", field.column_name());
                fields.push(Document::from_entries([
                    ("name", Document::String(flag_name)),
                    ("type", "boolean".into()),
                ]));
            }
        }
        entries.push(("fields", Document::Array(fields)));
        Document::from_entries(entries)
    }

    fn convert_field(&mut self, field: &Field, path: &str, parent_name: &str) -> Document {
        let name = field.column_name();
        if !is_avro_name(name) {
            self.invalid_paths.push(path.to_owned());
        }
        let mut avro_type = self.convert_type(
            &field.schema.ty,
            path,
            &format!("{parent_name}{}", name.to_upper_camel_case()),
        );
        let default = match &field.default {
            Some(default)
                if *default == Document::Null || is_written_as_in_avro(default, &field.schema.ty) =>
            {
                Some(default.clone())
            }
            Some(_) => {
                self.add_loss(path, "default");
                None
            }
            None => field.optional.then_some(Document::Null),
        };
        if field.can_be_null() {
            // A default must have the type of the first branch.
            let mut branches = vec!["null".into(), avro_type];
            if default.as_ref().is_some_and(|default| *default != Document::Null) {
                branches.reverse();
            }
            avro_type = Document::Array(branches);
        }
        let mut entries = vec![("name", name.into()), ("type", avro_type)];
        entries.extend(field.schema.description.as_deref().map(|doc| ("doc", doc.into())));
        entries.extend(default.map(|default| ("default", default)));
        Document::from_entries(entries)
    }

    fn convert_element(&mut self, schema: &ValueSchema, parent_path: &str, name: &str) -> Document {
        let avro_type = self.convert_type(&schema.ty, &PathSegment::AnyIndex.append_to(parent_path), name);
        if schema.nullable { Document::Array(vec!["null".into(), avro_type]) } else { avro_type }
    }

    /// `name` is for the record or the enum, if `ty` needs one.
    fn convert_type(&mut self, ty: &Type, path: &str, name: &str) -> Document {
        match ty {
            Type::Bool { .. } => "boolean".into(),
            Type::Int(constraints) => self.convert_integer(constraints.width, path),
            Type::Float(constraints) => {
                if !constraints.non_finite {
                    self.add_loss(path, "that it is finite");
                }
                if constraints.is_float32 { "float" } else { "double" }.into()
            }
            Type::Decimal(constraints) => build_decimal(constraints.precision, constraints.scale),
            Type::String(_) => "string".into(),
            Type::Binary(_) => "bytes".into(),
            Type::Json(_) => {
                self.add_loss(path, "that the text is JSON");
                "string".into()
            }
            Type::Enum(enum_values) if enum_values.values().iter().all(|value| is_avro_name(value)) => {
                let mut entries = self.declare_type("enum", name);
                entries.push(("symbols", enum_values.values().iter().map(String::as_str).collect()));
                Document::from_entries(entries)
            }
            Type::Enum(_) => {
                self.add_loss(path, "values");
                "string".into()
            }
            Type::Temporal(constraints) => self.convert_temporal(constraints.kind, path),
            Type::Struct(structure) => self.convert_struct(structure, path, name, None),
            Type::List(list) => Document::from_entries([
                ("type", "array".into()),
                ("items", self.convert_element(&list.element, path, name)),
            ]),
            Type::Map(map) => Document::from_entries([
                ("type", "map".into()),
                ("values", self.convert_element(&map.value, path, name)),
            ]),
        }
    }

    fn convert_integer(&mut self, width: IntWidth, path: &str) -> Document {
        if !width.signed || width.bits < 32 {
            self.add_loss(path, &format!("the range of {}", width.name()));
        }
        match width.bits + u32::from(!width.signed) {
            ..=32 => "int".into(),
            33..=64 => "long".into(),
            _ => build_decimal(20, 0),
        }
    }

    fn convert_temporal(&mut self, kind: TemporalKind, path: &str) -> Document {
        let (base_type, logical_type) = match kind {
            TemporalKind::Date => ("int", "date".to_owned()),
            TemporalKind::Time => {
                self.add_loss(path, "the nanoseconds, which Avro's time can't hold");
                ("long", "time-micros".to_owned())
            }
            TemporalKind::Datetime { unit, utc } => {
                let unit_name = match unit {
                    TimeUnit::Milliseconds => "millis",
                    TimeUnit::Microseconds => "micros",
                    TimeUnit::Nanoseconds => "nanos",
                };
                ("long", format!("{}timestamp-{unit_name}", if utc { "" } else { "local-" }))
            }
            // Avro's own duration counts months, and can't be negative.
            TemporalKind::Duration { unit } => {
                self.add_loss(path, &format!("that it is a duration in {unit}"));
                return "long".into();
            }
        };
        Document::from_entries([("type", base_type.into()), ("logicalType", Document::String(logical_type))])
    }
}

fn build_decimal(precision: u32, scale: u32) -> Document {
    Document::from_entries([
        ("type", "bytes".into()),
        ("logicalType", "decimal".into()),
        ("precision", (precision as usize).into()),
        ("scale", (scale as usize).into()),
    ])
}

fn is_avro_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Whether Avro's JSON for the stored value of `default`, which has the type `ty`, is `default` itself.
fn is_written_as_in_avro(default: &Document, ty: &Type) -> bool {
    let is_number = matches!(default, Document::Number(_));
    match ty {
        Type::Bool { .. } => matches!(default, Document::Bool(_)),
        Type::Int(constraints) => is_number && (constraints.width.signed || constraints.width.bits < 64),
        Type::Float(_) => is_number,
        Type::String(constraints) => default.as_str().is_some() && constraints.normalize.is_empty(),
        Type::Enum(enum_values) => {
            default.as_str().is_some_and(|value| enum_values.find_index(value).is_some())
        }
        Type::List(_) => *default == Document::Array(Vec::new()),
        Type::Map(_) => *default == Document::Object(Vec::new()),
        Type::Decimal(_) | Type::Binary(_) | Type::Temporal(_) | Type::Struct(_) | Type::Json(_) => false,
    }
}
