//! JSON Schema 2020-12. The schema accepts whatever the contract accepts, and rejects as much of the rest
//! as JSON Schema can express.
//!
//! Each constraint struct is destructured without `..`, so that a new constraint is a compile error here.

mod floats;
mod json;
mod unions;

use indenture_runtime::Contract;
use indenture_runtime::constraints::{
    BinaryConstraints, Bounds, DecimalConstraints, IntConstraints, LengthBounds, MultipleOf,
    StringConstraints, TemporalConstraints, TemporalFormat, TemporalKind, Token,
};
use indenture_runtime::json::Document;
use indenture_runtime::model::{ListSchema, MapSchema, StructSchema, Type, UnknownPolicy, ValueSchema};
use indenture_runtime::util::escape::escape_control_chars_in_json;
use indenture_runtime::violation::path::PathSegment;

use super::{Exported, Loss, format_generated_notice};
use crate::ecma;
use crate::sample::encode_input;

type Keywords = Vec<(&'static str, Document)>;

const JSON_NUMBER_PATTERN: &str = r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?$";
/// Canonical base64, in which the bits after the last byte are zero.
const BASE64_PATTERN: &str =
    "^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/][AQgw]==|[A-Za-z0-9+/]{2}[AEIMQUYcgkosw048]=)?$";

/// Generates the schema of one record, or of one row of a pivot's long table.
pub fn to_json_schema(contract: &Contract) -> Exported {
    let mut builder = SchemaBuilder::default();
    if !contract.key().is_empty() {
        builder.add_loss("", "key");
    }
    for hook in contract.hooks() {
        builder.add_loss("", hook);
    }
    let mut keywords: Keywords = vec![
        ("$schema", "https://json-schema.org/draft/2020-12/schema".into()),
        ("$comment", format_generated_notice(contract).as_str().into()),
        ("title", contract.name().into()),
    ];
    if let Some(description) = &contract.header().description {
        keywords.push(("description", description.as_str().into()));
    }
    keywords.extend(builder.convert_struct(contract.record(), ""));
    if !builder.definitions.is_empty() {
        keywords.push(("$defs", Document::Object(builder.definitions)));
    }
    builder.losses.dedup();
    let text = escape_control_chars_in_json(&Document::from_entries(keywords).to_pretty_json());
    Exported { text, losses: builder.losses }
}

#[derive(Default)]
struct SchemaBuilder {
    losses: Vec<Loss>,
    /// The entries of `$defs`.
    definitions: Vec<(String, Document)>,
    /// The index among them of the first definition that the current references can name.
    first_definition: usize,
    are_definitions_lossy: bool,
}

impl SchemaBuilder {
    fn add_loss(&mut self, path: &str, rule: &str) {
        self.losses.push(Loss::new(path, rule));
    }

    fn convert_value(&mut self, schema: &ValueSchema, path: &str) -> Keywords {
        let mut keywords = self.convert_type(&schema.ty, path);
        if matches!(schema.ty, Type::Json(_)) && !keywords.is_empty() {
            // The constraints alone may accept null, which only `nullable` decides.
            keywords = prepend_non_null_types(keywords);
        }
        if schema.encoded {
            // `contentSchema` is only an annotation.
            self.add_loss(path, "encoded");
            keywords = vec![
                ("type", "string".into()),
                ("contentMediaType", "application/json".into()),
                ("contentSchema", Document::from_entries(keywords)),
            ];
        }
        let mut alternatives = self.list_alternatives(schema, path);
        let null_schema = Document::from_entries([("type", "null".into())]);
        match (keywords.first_mut(), schema.nullable) {
            (None, false) => keywords.push(("not", null_schema)),
            (Some(("type", ty @ Document::String(_))), true) => {
                *ty = Document::Array(vec![ty.clone(), "null".into()])
            }
            (Some(_), true) => alternatives.push(null_schema),
            (None, true) | (Some(_), false) => {}
        }
        if !alternatives.is_empty() {
            alternatives.insert(0, Document::from_entries(keywords));
            keywords = vec![("anyOf", Document::Array(alternatives))];
        }
        if let Some(description) = &schema.description {
            keywords.insert(0, ("description", description.as_str().into()));
        }
        keywords
    }

    /// Returns the schemas of the additional values that `null_values`, `non_finite` and `coerce` accept.
    fn list_alternatives(&mut self, schema: &ValueSchema, path: &str) -> Vec<Document> {
        let mut literals = schema.null_values.clone();
        let mut alternatives = Vec::new();
        if let Type::Float(constraints) = &schema.ty {
            for text in ["NaN", "Infinity", "-Infinity"] {
                if constraints.read(Token::String(text)).is_ok() {
                    literals.push(text.into());
                }
            }
        }
        if schema.ty.coerces() {
            match &schema.ty {
                Type::Bool { .. } => literals.extend(["true", "false"].map(Document::from)),
                Type::String(_) => alternatives.push(Document::from_entries([("type", "number".into())])),
                Type::Int(_) | Type::Float(_) | Type::Decimal(_) | Type::Temporal(_) => {
                    alternatives.push(Document::from_entries([
                        ("type", "string".into()),
                        ("pattern", JSON_NUMBER_PATTERN.into()),
                    ]))
                }
                Type::Binary(_)
                | Type::Enum(_)
                | Type::Struct(_)
                | Type::List(_)
                | Type::Map(_)
                | Type::Json(_) => {}
            }
        }
        if !alternatives.is_empty() {
            self.add_loss(path, "the constraints on values that `coerce` converts");
        }
        if !literals.is_empty() {
            alternatives.insert(0, Document::from_entries([("enum", Document::Array(literals))]));
        }
        alternatives
    }

    /// `list_alternatives` handles `coerce` and `non_finite`.
    fn convert_type(&mut self, ty: &Type, path: &str) -> Keywords {
        match ty {
            Type::Json(constraints) => self.convert_json(constraints, path),
            Type::Bool { coerce: _ } => prepend_type("boolean", Vec::new()),
            Type::Int(
                constraints @ IntConstraints { width: _, bounds, multiple_of, coerce: _, coerce_numbers: _ },
            ) => {
                if !constraints.accepts_any_notation() {
                    self.add_loss(path, "that 1.0 is not an integer");
                }
                prepend_type(
                    "integer",
                    [convert_bounds(*bounds, 0), self.convert_divisor(*multiple_of, path)].concat(),
                )
            }
            Type::Decimal(DecimalConstraints { precision: _, scale, bounds, multiple_of, coerce: _ }) => {
                if *scale == 0 {
                    return prepend_type(
                        "integer",
                        [convert_bounds(*bounds, 0), self.convert_divisor(*multiple_of, path)].concat(),
                    );
                }
                // Validators that divide floats would reject 0.07 under `multipleOf: 0.01`.
                self.add_loss(path, "scale");
                prepend_type(
                    "number",
                    [convert_bounds(*bounds, *scale), self.convert_divisor(*multiple_of, path)].concat(),
                )
            }
            Type::Float(constraints) => prepend_type("number", self.convert_float(constraints, path)),
            Type::String(constraints) => prepend_type("string", self.convert_string(constraints, path)),
            Type::Binary(constraints) => prepend_type("string", self.convert_binary(constraints, path)),
            Type::Enum(enum_values) => {
                vec![("enum", enum_values.values().iter().map(String::as_str).collect())]
            }
            Type::Temporal(constraints) => self.convert_temporal(constraints, path),
            Type::Struct(structure) => self.convert_struct(structure, path),
            Type::List(list) => prepend_type("array", self.convert_list(list, path)),
            Type::Map(map) => prepend_type("object", self.convert_map(map, path)),
        }
    }

    /// A fraction is a loss, because validators that divide floats would reject some of its multiples.
    fn convert_divisor(&mut self, divisor: Option<MultipleOf>, path: &str) -> Keywords {
        let Some(divisor) = divisor else { return Vec::new() };
        let Some(integer) = MultipleOf::parse(&divisor.to_document().to_string(), 0) else {
            self.add_loss(path, "multiple_of");
            return Vec::new();
        };
        vec![("multipleOf", integer.to_document())]
    }

    fn convert_list(&mut self, list: &ListSchema, path: &str) -> Keywords {
        let mut keywords = convert_lengths(list.lengths, "minItems", "maxItems");
        if list.is_unique() {
            keywords.push(("uniqueItems", Document::Bool(true)));
            if !is_stored_verbatim(&list.element) {
                self.add_loss(path, "`unique` among elements that differ only in representation");
            }
        }
        let items = self.convert_value(&list.element, &PathSegment::AnyIndex.append_to(path));
        keywords.push(("items", Document::from_entries(items)));
        keywords
    }

    fn convert_map(&mut self, map: &MapSchema, path: &str) -> Keywords {
        let MapSchema { keys, value, lengths } = map;
        let mut keywords = convert_lengths(*lengths, "minProperties", "maxProperties");
        let key_keywords = self.convert_string(keys, path);
        if !key_keywords.is_empty() {
            keywords.push(("propertyNames", Document::from_entries(key_keywords)));
        }
        if !keys.normalize.is_empty() {
            self.add_loss(path, "that keys differ once normalized");
        }
        let value_keywords = self.convert_value(value, &PathSegment::AnyIndex.append_to(path));
        keywords.push(("additionalProperties", Document::from_entries(value_keywords)));
        keywords
    }

    fn convert_struct(&mut self, structure: &StructSchema, path: &str) -> Keywords {
        let mut properties = Vec::new();
        let mut required_names = Vec::new();
        for field in structure.fields() {
            let mut keywords =
                self.convert_value(&field.schema, &PathSegment::Key(&field.name).append_to(path));
            if let Some(default) = field.default.clone() {
                keywords.push(("default", encode_input(&field.schema, default)));
            }
            properties.push((field.name.clone(), Document::from_entries(keywords)));
            if field.is_required() {
                required_names.push(field.name.as_str().into());
            }
        }
        let mut keywords = vec![("type", "object".into()), ("properties", Document::Object(properties))];
        if !required_names.is_empty() {
            keywords.push(("required", Document::Array(required_names)));
        }
        if let Some(union) = structure.as_union() {
            // With `oneOf` first, `convert_value` doesn't add null to `type`, which no branch would accept.
            keywords.insert(0, self.convert_variants(structure, union, path));
        } else if structure.unknown() == UnknownPolicy::Reject {
            keywords.push(("additionalProperties", Document::Bool(false)));
        }
        keywords.extend(self.convert_unknown_fields(structure, path));
        for (_, field, _) in structure.computed() {
            self.add_loss(&PathSegment::Key(&field.name).append_to(path), "computed");
        }
        for check in structure.checks() {
            self.add_loss(&PathSegment::Key(&check.name).append_to(path), "checks");
        }
        keywords
    }

    fn convert_string(&mut self, constraints: &StringConstraints, path: &str) -> Keywords {
        let StringConstraints { non_blank, lengths, pattern, format, normalize, coerce: _ } = constraints;
        let mut keywords = Vec::new();
        let mut patterns = Vec::new();
        if *non_blank {
            patterns.extend(ecma::convert_to_ecma(r"\S"));
        }
        if normalize.is_empty() {
            keywords.extend(convert_lengths(*lengths, "minLength", "maxLength"));
            if let Some(format) = format {
                keywords.push(("format", Document::String(format.name().replace('_', "-"))));
            }
            if let Some(pattern) = pattern {
                match ecma::convert_to_ecma(pattern.as_str()) {
                    Some(converted) => patterns.push(converted),
                    None => self.add_loss(path, "pattern"),
                }
            }
        } else if pattern.is_some() || format.is_some() || *lengths != LengthBounds::default() {
            self.add_loss(path, "the constraints that apply after `normalize`");
        }
        if let Some(last_pattern) = patterns.pop() {
            keywords.push(("pattern", Document::String(last_pattern)));
        }
        if !patterns.is_empty() {
            let schemas = patterns
                .into_iter()
                .map(|pattern| Document::from_entries([("pattern", Document::String(pattern))]));
            keywords.push(("allOf", schemas.collect()));
        }
        keywords
    }

    fn convert_binary(&mut self, constraints: &BinaryConstraints, path: &str) -> Keywords {
        let BinaryConstraints { lengths } = constraints;
        if !constraints.is_unconstrained() {
            self.add_loss(path, "the exact number of bytes");
        }
        let get_text_length = |byte_count: usize| byte_count.div_ceil(3).saturating_mul(4);
        let text_lengths =
            LengthBounds { min: get_text_length(lengths.min), max: get_text_length(lengths.max) };
        let mut keywords = vec![("contentEncoding", "base64".into()), ("pattern", BASE64_PATTERN.into())];
        keywords.extend(convert_lengths(text_lengths, "minLength", "maxLength"));
        keywords
    }

    fn convert_temporal(&mut self, constraints: &TemporalConstraints, path: &str) -> Keywords {
        let TemporalConstraints { kind, format, bounds, zone, coerce: _ } = constraints;
        if *bounds != kind.limits() {
            self.add_loss(path, "the bounds");
        }
        if *format == TemporalFormat::Iso && *kind == TemporalKind::Date {
            return prepend_type("string", vec![("format", "date".into())]);
        }
        if *format == TemporalFormat::Iso && kind.is_utc() && zone.is_none() {
            self.add_loss(path, "the unit, and that a space may stand for T");
            return prepend_type("string", vec![("format", "date-time".into())]);
        }
        // The formats `time` and `duration` reject valid values, such as `PT0.5S`.
        self.add_loss(path, "format");
        match format {
            TemporalFormat::Epoch { .. } => prepend_type("number", Vec::new()),
            TemporalFormat::List(_) if format.has_epoch() => {
                let schemas =
                    ["string", "number"].map(|name| Document::from_entries(prepend_type(name, Vec::new())));
                vec![("anyOf", Document::Array(schemas.into()))]
            }
            TemporalFormat::Iso | TemporalFormat::Strftime(_) | TemporalFormat::List(_) => {
                prepend_type("string", Vec::new())
            }
        }
    }
}

fn prepend_type(type_name: &str, mut keywords: Keywords) -> Keywords {
    keywords.insert(0, ("type", type_name.into()));
    keywords
}

fn prepend_non_null_types(mut keywords: Keywords) -> Keywords {
    keywords.insert(0, ("type", ["boolean", "number", "string", "array", "object"].into_iter().collect()));
    keywords
}

fn convert_bounds(bounds: Bounds, scale: u32) -> Keywords {
    vec![("minimum", Document::scaled(bounds.min, scale)), ("maximum", Document::scaled(bounds.max, scale))]
}

fn convert_lengths(lengths: LengthBounds, min_keyword: &'static str, max_keyword: &'static str) -> Keywords {
    let mut keywords = Vec::new();
    if lengths.min > 0 {
        keywords.push((min_keyword, lengths.min.into()));
    }
    if lengths.max < usize::MAX {
        keywords.push((max_keyword, lengths.max.into()));
    }
    keywords
}

/// Whether different JSON values are always stored as different values, so that `uniqueItems` is exact.
fn is_stored_verbatim(schema: &ValueSchema) -> bool {
    let is_type_verbatim = match &schema.ty {
        Type::String(constraints) => constraints.normalize.is_empty(),
        Type::Bool { .. }
        | Type::Int(_)
        | Type::Decimal(_)
        | Type::Binary(_)
        | Type::Enum(_)
        | Type::Json(_) => true,
        Type::Float(_) | Type::Temporal(_) | Type::Struct(_) | Type::List(_) | Type::Map(_) => false,
    };
    is_type_verbatim && !schema.ty.coerces() && !schema.encoded && schema.null_values.is_empty()
}
