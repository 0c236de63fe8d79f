//! `Serialize` for [`Document`]. Every serializer gets the exact value or an error.

use std::any::type_name;
use std::collections::HashSet;

use serde::{Serialize, Serializer, ser::Error};
use serde_json::value::RawValue;

use super::Document;
use crate::json::Number;

impl Serialize for Document {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Bool(value) => serializer.serialize_bool(*value),
            Self::Number(text) => serialize_number(text, serializer),
            Self::String(text) => serializer.serialize_str(text),
            Self::Array(items) => serializer.collect_seq(items),
            Self::Object(entries) => {
                if !is_json_text_serializer::<S>() && has_duplicate_key(entries) {
                    return Err(S::Error::custom(
                        "an object has a duplicate key, which only serde_json's text output preserves",
                    ));
                }
                serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
            }
        }
    }
}

/// Serializes the JSON number `text`. An `f64` counts as exact if its shortest decimal form equals `text` in value.
fn serialize_number<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    if let Ok(integer) = text.parse() {
        return serializer.serialize_u64(integer);
    }
    // `-0` is not matched, because an integer would lose its sign.
    if let Ok(integer @ ..0) = text.parse() {
        return serializer.serialize_i64(integer);
    }
    let float: f64 = text.parse().map_err(S::Error::custom)?;
    let mut buffer = zmij::Buffer::new();
    let float_text = buffer.format(float);
    if float_text == text {
        return serializer.serialize_f64(float);
    }
    if is_json_text_serializer::<S>() {
        return RawValue::from_string(text.to_owned()).map_err(S::Error::custom)?.serialize(serializer);
    }
    let number = Number::split(text);
    if float.is_finite() && Number::split(float_text).canonical() == number.canonical() {
        return serializer.serialize_f64(float);
    }
    match number.scaled(0) {
        (integer, true) if let Ok(integer) = integer.try_into() => serializer.serialize_u64(integer),
        (integer, true) if let Ok(integer) = integer.try_into() => serializer.serialize_i64(integer),
        _ => Err(S::Error::custom(
            "a number does not fit i64, u64 or f64 exactly; use serde_json's `to_string` or `to_writer`",
        )),
    }
}

/// Whether `S` is serde_json's text serializer or a wrapper of it. Only that one copies a `RawValue`
/// unchanged: `to_value` rounds it, and other crates write its private marker.
///
/// serde has no query for this, so type names are compared. A false negative gives an error, never a wrong value.
fn is_json_text_serializer<S: Serializer>() -> bool {
    type JsonStruct<'a> = <&'a mut serde_json::Serializer<Vec<u8>> as Serializer>::SerializeStruct;
    let json_type_path = type_name::<JsonStruct<'_>>().split_once('<').map(|(path, _)| path);
    json_type_path.is_some_and(|path| type_name::<S::SerializeStruct>().contains(path))
}

fn has_duplicate_key(entries: &[(String, Document)]) -> bool {
    let mut keys = HashSet::with_capacity(entries.len());
    entries.iter().any(|(key, _)| !keys.insert(key))
}
