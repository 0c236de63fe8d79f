//! Writes any [`Value`] as JSON.

use super::{ChildKey, Container, StructSchema, Value};
use crate::constraints::{CheckResult, write_base64};
use crate::json::{JsonWriter, write_scaled};
use crate::violation::Violation;
use crate::violation::path::PathSegment;

impl Value<'_> {
    /// Appends the value as JSON, without validating it.
    ///
    /// It returns the violation of the first [`Value::Invalid`] inside. The output is complete even then,
    /// because a rejection keeps it.
    pub fn write_json(self, output: &mut String) -> CheckResult<()> {
        let mut first_violation = None;
        write_value(&self, &mut JsonWriter::new(output), &mut first_violation);
        first_violation.map_or(Ok(()), Err)
    }

    /// Writes a value that has no [`Value::Invalid`] inside.
    #[cfg(feature = "io")]
    #[inline(always)]
    pub(crate) fn write_valid(self, writer: &mut JsonWriter<'_>) {
        write_value(&self, writer, &mut None);
    }
}

#[inline(always)]
fn write_value(value: &Value<'_>, writer: &mut JsonWriter<'_>, first_violation: &mut Option<Violation>) {
    match *value {
        Value::Null => writer.write_null(),
        Value::Bool(value) => writer.write_bool(value),
        Value::Scaled { units, scale: 0 } if let Ok(integer) = i64::try_from(units) => {
            writer.write_integer(integer);
        }
        Value::Scaled { units, scale } => write_scaled(units, scale, writer.begin_value()),
        Value::Float(value, constraints) => constraints.write_json(value, writer.begin_value()),
        Value::Temporal(nanos, constraints) => constraints.write_json(nanos, writer.begin_value()),
        Value::String(text) => writer.write_string(text),
        Value::Binary(bytes) => write_binary(bytes, writer.begin_value()),
        Value::Json(json) => writer.write_raw(json),
        Value::Array(container, row) => {
            writer.write_array(|writer| write_children(container, row, writer, first_violation));
        }
        Value::Object(container, row) => {
            writer.write_object(|writer| write_children(container, row, writer, first_violation));
        }
        Value::Decoded(inner) => writer.write_encoded(|writer| write_inner(inner, writer, first_violation)),
        Value::Invalid(violation, substitute) => {
            first_violation.get_or_insert_with(|| violation.clone());
            write_inner(substitute, writer, first_violation);
        }
    }
}

fn write_binary(bytes: &[u8], output: &mut String) {
    output.push('"');
    write_base64(bytes, output);
    output.push('"');
}

/// [`write_value`] as a call, which ends its inlining into itself.
#[inline(never)]
fn write_inner(value: &Value<'_>, writer: &mut JsonWriter<'_>, first_violation: &mut Option<Violation>) {
    write_value(value, writer, first_violation);
}

fn write_children(
    container: &dyn Container,
    row: usize,
    writer: &mut JsonWriter<'_>,
    first_violation: &mut Option<Violation>,
) {
    let mut index = 0;
    container.visit_children(row, &mut |key, value| {
        match key {
            ChildKey::Element => {}
            ChildKey::Field(structure, index) => _ = writer.write_key_token(&structure.key_tokens[index]),
            ChildKey::Name(name) | ChildKey::Entry(Some(name)) => _ = writer.write_key(name),
            ChildKey::Entry(None) => {
                writer.write_null();
                writer.end_key();
            }
            ChildKey::Extra if let Value::Json(object) = value => return writer.write_members_of(object),
            ChildKey::Extra => _ = writer.write_key(StructSchema::EXTRA),
        }
        let was_valid = first_violation.is_none();
        write_value(&value, writer, first_violation);
        if was_valid && let Some(violation) = first_violation {
            violation.path = get_path_segment(key, index).prepend_to(&violation.path);
        }
        index += 1;
    });
}

#[cold]
fn get_path_segment(key: ChildKey<'_>, index: usize) -> PathSegment<'_> {
    match key {
        ChildKey::Element | ChildKey::Entry(_) => PathSegment::Index(index),
        ChildKey::Field(structure, index) => PathSegment::Key(&structure.fields()[index].name),
        ChildKey::Name(name) => PathSegment::Key(name),
        ChildKey::Extra => PathSegment::Key(StructSchema::EXTRA),
    }
}
