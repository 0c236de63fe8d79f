//! Values that may be null or absent.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::values::visit_checked;
use super::{Declaration, FieldCodec};
use crate::model::{Value, ValueSchema, ValueVisitor};
use crate::validate::{DecodeResult, ValueDecoder};
use crate::violation::{Code, Violation};

/// A field that distinguishes absent from null: `track_presence` in YAML.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Default)]
pub enum Presence<T> {
    /// The field was absent.
    #[default]
    Absent,
    /// The field was null.
    Null,
    /// The field had this value.
    Value(T),
}

impl<T> Presence<T> {
    /// Whether the field was absent.
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    /// The value, if there is one.
    pub fn value(&self) -> Option<&T> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }
}

/// A field that is present: `None` is [`Presence::Null`].
impl<T> From<Option<T>> for Presence<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Self::Value)
    }
}

/// With serde's own derive, the field needs `skip_serializing_if = "Presence::is_absent"`.
impl<T: Serialize> Serialize for Presence<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.is_absent() {
            return Err(serde::ser::Error::custom(
                "an absent value must be skipped, or it would become null",
            ));
        }
        self.value().serialize(serializer)
    }
}

/// With serde's own derive, the field needs `default`.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Presence<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Asked for a plain option, serde would take an absent field as null.
        #[derive(Deserialize)]
        struct Present<T>(Option<T>);
        Present::deserialize(deserializer).map(|present| present.0.into())
    }
}

impl<T: FieldCodec> FieldCodec for Option<T> {
    const DECLARATION: &'static Declaration = &Declaration::Option(T::DECLARATION);

    fn placeholder() -> Self {
        None
    }

    #[inline]
    fn read_value(&mut self, decoder: &mut ValueDecoder<'_>, schema: &ValueSchema) -> DecodeResult<()> {
        self.insert(T::placeholder()).read_value(decoder, schema)
    }

    #[inline]
    fn read_field(&mut self, decoder: &mut ValueDecoder<'_>, schema: &ValueSchema) -> DecodeResult<()> {
        if decoder.decode_null(schema)? { Ok(()) } else { self.read_value(decoder, schema) }
    }

    fn visit_value(&self, schema: &ValueSchema, visit: &mut ValueVisitor<'_>) {
        visit_optional(self.as_ref(), schema, visit);
    }

    fn is_omitted(&self, schema: &ValueSchema) -> bool {
        self.is_none() && !schema.nullable
    }
}

impl<T: FieldCodec> FieldCodec for Presence<T> {
    const DECLARATION: &'static Declaration = &Declaration::Presence(T::DECLARATION);

    fn placeholder() -> Self {
        Self::Absent
    }

    fn read_value(&mut self, decoder: &mut ValueDecoder<'_>, schema: &ValueSchema) -> DecodeResult<()> {
        self.read_field(decoder, schema)
    }

    fn read_field(&mut self, decoder: &mut ValueDecoder<'_>, schema: &ValueSchema) -> DecodeResult<()> {
        let mut value = None;
        value.read_field(decoder, schema)?;
        *self = value.into();
        Ok(())
    }

    fn visit_value(&self, schema: &ValueSchema, visit: &mut ValueVisitor<'_>) {
        visit_optional(self.value(), schema, visit);
    }

    fn is_omitted(&self, _: &ValueSchema) -> bool {
        self.is_absent()
    }
}

/// Visits `value` or null. A value that decoding would turn into null is invalid.
fn visit_optional(value: Option<&impl FieldCodec>, schema: &ValueSchema, visit: &mut ValueVisitor<'_>) {
    match value {
        None => visit(Value::Null),
        Some(value) if schema.null_values.is_empty() => value.visit_value(schema, visit),
        Some(value) => value.visit_value(schema, &mut |value| {
            let violation = schema.is_null_value(value, &mut String::new()).then(|| {
                Violation::new(Code::Null, "the value is in `null_values`, and would be read as null")
            });
            visit_checked(value, violation.as_ref(), visit);
        }),
    }
}
