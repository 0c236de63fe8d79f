//! Defaults, which are converted according to the field's type and validated against its constraints.

use indenture_runtime::constraints::Token;
use indenture_runtime::json::{Document, Number, write_scaled};
use indenture_runtime::model::{StructSchema, Type, ValueSchema};
use indenture_runtime::validate::ValidationContext;

use super::Lowering;
use super::mapping::Entry;
use crate::Diagnostic;
use crate::node::{Node, Span, Value};

impl<'a> Lowering<'a> {
    /// The default, if it is valid.
    pub(super) fn lower_default(&mut self, entry: Entry<'a>, schema: &ValueSchema) -> Option<Document> {
        if entry.value.value == Value::Opaque {
            self.failure_count += 1;
            return None;
        }
        let document = convert_default(entry.value, schema);
        let span = entry.value.span;
        if document == Document::Null && !schema.nullable {
            let diagnostic = Diagnostic::new(span, "the default is null, but the field is not nullable");
            return self.fail(
                diagnostic.hint("add `nullable: true`, or use `optional: true` instead of the default"),
            );
        }
        self.charge_expanded_default(&document, schema, span)?;
        let Err(violations) = ValidationContext::default()
            .validate_input((&document).into(), |reader| reader.validate_value(schema))
        else {
            return Some(document);
        };
        if self.keeps_invalid_defaults {
            return Some(document);
        }
        let diagnostic =
            Diagnostic::new(span, format!("the default breaks the field's own rules: {violations}"));
        self.fail(diagnostic.hint("a default is checked like any value in the data"))
    }

    /// Charges the size of `value` with its nested defaults expanded, since those multiply at every level.
    fn charge_expanded_default(&mut self, value: &Document, schema: &ValueSchema, span: Span) -> Option<()> {
        self.charge_expansion(size_of::<Document>(), span)?;
        match (value, &schema.ty) {
            (Document::Array(items), Type::List(list)) => {
                for item in items {
                    self.charge_expanded_default(item, &list.element, span)?;
                }
                Some(())
            }
            (Document::Object(entries), Type::Map(map)) => {
                for (_, value) in entries {
                    self.charge_expanded_default(value, &map.value, span)?;
                }
                Some(())
            }
            (Document::Object(entries), Type::Struct(structure)) => {
                if let Some(union) = structure.as_union() {
                    let tag = value.get(&union.tag.name).and_then(Document::as_str);
                    let (name, fields) = match entries.first() {
                        Some((name, fields)) if union.is_external() => (Some(name.as_str()), fields),
                        _ => (tag, value),
                    };
                    if let Some((variant, _)) = name.and_then(|name| union.find_variant(name)) {
                        self.charge_expanded_default(fields, &variant.schema, span)?;
                    }
                }
                self.charge_expansion(structure.fields().len(), span)?;
                let mut absent = vec![true; structure.fields().len()];
                for (key, value) in entries {
                    let Some(index) = structure.find_field_index(key) else { continue };
                    absent[index] = false;
                    self.charge_expanded_default(value, &structure.fields()[index].schema, span)?;
                }
                for (field, _) in structure.fields().iter().zip(absent).filter(|(_, absent)| *absent) {
                    let Some(default) = &field.default else { continue };
                    self.charge_expansion(default.to_string().len(), span)?;
                    self.charge_expanded_default(default, &field.schema, span)?;
                }
                Some(())
            }
            (
                _,
                Type::List(_)
                | Type::Map(_)
                | Type::Struct(_)
                | Type::Json(_)
                | Type::Bool { .. }
                | Type::Int(_)
                | Type::Float(_)
                | Type::Decimal(_)
                | Type::String(_)
                | Type::Binary(_)
                | Type::Enum(_)
                | Type::Temporal(_),
            ) => Some(()),
        }
    }
}

/// Converts `node` to JSON as a value of `schema`. Where a string is expected, `007` and `true` are strings.
fn convert_default(node: &Node, schema: &ValueSchema) -> Document {
    match (&node.value, &schema.ty) {
        (Value::List(items), Type::List(list)) => {
            items.iter().map(|item| convert_default(item, &list.element)).collect()
        }
        (Value::Map(entries), Type::Map(map)) => convert_default_entries(entries, |_| Some(&map.value)),
        (Value::Map(entries), Type::Struct(structure)) => convert_default_entries(entries, |key| {
            find_field_schema(structure, key).or_else(|| {
                let union = structure.as_union()?;
                if union.is_external() {
                    return Some(&union.find_variant(key)?.0.schema);
                }
                find_field_schema(union.find_variant(node.get(&union.tag.name)?.text()?)?.1, key)
            })
        }),
        (Value::Plain(text), ty) => match node.to_document() {
            Document::Null => Document::Null,
            _ if expects_string(ty, text) => Document::String(text.clone()),
            Document::Number(digits) => {
                Document::Number(canonicalize_number(&digits, schema).unwrap_or(digits))
            }
            other => other,
        },
        (Value::List(_) | Value::Map(_) | Value::Quoted(_) | Value::Opaque, _) => node.to_document(),
    }
}

fn find_field_schema<'s>(structure: &'s StructSchema, key: &str) -> Option<&'s ValueSchema> {
    Some(&structure.fields()[structure.find_field_index(key)?].schema)
}

fn convert_default_entries<'s>(
    entries: &[(Node, Node)],
    get_schema: impl Fn(&str) -> Option<&'s ValueSchema>,
) -> Document {
    let entry = |(key, value): &(Node, Node)| {
        let key = key.text().unwrap_or_default();
        (
            key.to_owned(),
            get_schema(key).map_or_else(|| value.to_document(), |schema| convert_default(value, schema)),
        )
    };
    Document::Object(entries.iter().map(entry).collect())
}

/// Whether the unquoted `text` is a string for `ty`.
fn expects_string(ty: &Type, text: &str) -> bool {
    match ty {
        Type::Temporal(constraints) => !(constraints.format.has_epoch() && Number::is_valid(text)),
        Type::String(_) | Type::Binary(_) | Type::Enum(_) => true,
        Type::Bool { .. }
        | Type::Int(_)
        | Type::Float(_)
        | Type::Decimal(_)
        | Type::Struct(_)
        | Type::List(_)
        | Type::Map(_)
        | Type::Json(_) => false,
    }
}

/// Returns the canonical text of a number, so that `0` and `0.0` give the same fingerprint.
fn canonicalize_number(digits: &str, schema: &ValueSchema) -> Option<String> {
    let token = Token::Number(digits);
    let mut text = String::new();
    match &schema.ty {
        Type::Int(constraints) => write_scaled(constraints.read(token).ok()?, 0, &mut text),
        Type::Decimal(constraints) => {
            write_scaled(constraints.read(token).ok()?, constraints.scale, &mut text)
        }
        Type::Float(constraints) => constraints.write_json(constraints.read(token).ok()?, &mut text),
        Type::Bool { .. }
        | Type::String(_)
        | Type::Binary(_)
        | Type::Enum(_)
        | Type::Temporal(_)
        | Type::Struct(_)
        | Type::List(_)
        | Type::Map(_)
        | Type::Json(_) => return None,
    }
    (schema.means_null(token) == schema.means_null(Token::Number(&text))).then_some(text)
}
