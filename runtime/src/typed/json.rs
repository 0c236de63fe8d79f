//! Any JSON value: as its source text, or as a `serde_json::Value`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value as SerdeValue;
use serde_json::value::RawValue;

use super::{Declaration, FieldCodec};
use crate::constraints::CheckResult;
use crate::json::{Document, Number};
use crate::model::{Type, Value, ValueSchema, ValueVisitor};
use crate::validate::{DecodeResult, ValidationContext, ValueDecoder};
use crate::{Code, Violation};

/// One JSON value, kept as its source text. Two are equal if their texts are.
///
/// ```
/// # use indenture_runtime::typed::Json;
/// let payload: Json = r#"{"id": 123456789012345678901234567890}"#.parse()?;
/// assert_eq!(payload.as_str(), r#"{"id": 123456789012345678901234567890}"#);
/// assert!("{".parse::<Json>().is_err());
/// # Ok::<(), indenture_runtime::Violation>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Json(String);

impl Json {
    /// Its text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl FromStr for Json {
    type Err = Violation;

    fn from_str(text: &str) -> CheckResult<Self> {
        ValidationContext::default()
            .validate_value(text, |decoder| {
                decoder
                    .decode_string(&ValueSchema::new(Type::Json(Box::default())))
                    .map(|text| Self(text.to_owned()))
            })
            .map_err(|violations| violations.first().clone())
    }
}

impl From<SerdeValue> for Json {
    fn from(value: SerdeValue) -> Self {
        Self(value.to_string())
    }
}

impl From<Json> for String {
    fn from(json: Json) -> Self {
        json.0
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Document::parse(&self.0).map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Box::<RawValue>::deserialize(deserializer)?.get().parse().map_err(serde::de::Error::custom)
    }
}

impl FieldCodec for Json {
    const DECLARATION: &'static Declaration = &Declaration::from_name("json");

    fn placeholder() -> Self {
        Self(String::new())
    }

    fn read_value(&mut self, decoder: &mut ValueDecoder<'_>, schema: &ValueSchema) -> DecodeResult<()> {
        self.0 = decoder.decode_string(schema)?.to_owned();
        Ok(())
    }

    fn visit_value(&self, _: &ValueSchema, visit: &mut ValueVisitor<'_>) {
        visit(Value::Json(&self.0));
    }
}

impl FieldCodec for SerdeValue {
    const DECLARATION: &'static Declaration = Json::DECLARATION;

    fn placeholder() -> Self {
        Self::Null
    }

    fn read_value(&mut self, decoder: &mut ValueDecoder<'_>, schema: &ValueSchema) -> DecodeResult<()> {
        let document = Document::parse(decoder.decode_string(schema)?)?;
        *self = convert_exactly(document).map_err(|violation| decoder.reject(violation))?;
        Ok(())
    }

    fn visit_value(&self, _: &ValueSchema, visit: &mut ValueVisitor<'_>) {
        visit(Value::Json(&self.to_string()));
    }
}

fn convert_exactly(document: Document) -> CheckResult<SerdeValue> {
    let make_violation = |message| Violation::new(Code::Precision, message);
    Ok(match document {
        Document::Null => SerdeValue::Null,
        Document::Bool(value) => value.into(),
        Document::String(text) => text.into(),
        Document::Number(text) => {
            let canonical = |text: &str| Number::split(text).canonical();
            let is_exact = |number: &serde_json::Number| canonical(&number.to_string()) == canonical(&text);
            let number = text.parse().ok().filter(is_exact);
            SerdeValue::Number(
                number
                    .ok_or_else(|| make_violation("a `serde_json::Value` can't hold this number exactly"))?,
            )
        }
        Document::Array(items) => items.into_iter().map(convert_exactly).collect::<CheckResult<_>>()?,
        Document::Object(entries) => {
            let mut object = serde_json::Map::new();
            for (key, value) in entries {
                if object.insert(key, convert_exactly(value)?).is_some() {
                    return Err(make_violation("a `serde_json::Value` can't hold a key twice"));
                }
            }
            SerdeValue::Object(object)
        }
    })
}
