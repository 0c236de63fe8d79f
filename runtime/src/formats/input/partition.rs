//! Hive partitions: `key=value` directories that supply fields to the records of the files below them.

use std::borrow::Cow;
use std::path::{Component, Path};

use percent_encoding::percent_decode_str;

use crate::Contract;
use crate::constraints::Token;
use crate::json::Number;
use crate::model::{Field, PartitionField, PartitionValue, StructSchema, Type, Value, ValueSchema};
use crate::validate::{ValidationContext, check_single_value};
use crate::{Code, Violation};

/// The directory value that Hive and Spark write for null.
const NULL_VALUE: &str = "__HIVE_DEFAULT_PARTITION__";

/// The keys and values of the `key=value` directories in a path, outermost first. `None` is null.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Partition(Vec<(String, Option<String>)>);

impl Partition {
    /// Parses the directories of `file_path`, as it is written.
    pub fn from_path(file_path: &str) -> Self {
        let mut directories = Vec::new();
        for component in Path::new(file_path).parent().into_iter().flat_map(Path::components) {
            match component {
                Component::Normal(name) => directories.extend(name.to_str()),
                Component::ParentDir => _ = directories.pop(),
                Component::Prefix(_) | Component::RootDir | Component::CurDir => {}
            }
        }
        let pairs = directories.into_iter().filter_map(|name| name.split_once('='));
        let entries = pairs
            .filter(|(key, _)| !key.is_empty())
            .map(|(key, value)| (decode_name(key), (value != NULL_VALUE).then(|| decode_name(value))));
        Self(entries.collect())
    }

    pub fn entries(&self) -> &[(String, Option<String>)] {
        &self.0
    }

    /// The values for the fields of `record`. A key that names no field is only a part of the path.
    pub fn resolve_fields(&self, record: &StructSchema) -> Vec<PartitionField> {
        let mut fields = Vec::new();
        for (key, text) in &self.0 {
            if let Some(index) = find_field(record, key) {
                let value = convert_value(&record.fields()[index], text.as_deref());
                fields.push(PartitionField { index, value });
            }
        }
        fields
    }

    /// The index and the JSON value, valid or not, of each field that is supplied. `None` means absent.
    pub fn list_json_values(&self, record: &StructSchema) -> Vec<(usize, Option<String>)> {
        let mut values = Vec::new();
        for (key, text) in &self.0 {
            if let Some(index) = find_field(record, key)
                && values.iter().all(|(listed_index, _)| *listed_index != index)
            {
                let json = convert_to_input(&record.fields()[index], text.as_deref()).and_then(|value| {
                    let mut json = String::new();
                    value.write_json(&mut json).is_ok().then_some(json)
                });
                values.push((index, json));
            }
        }
        values
    }

    /// `contract`, with the values of this partition supplied to every record.
    pub fn apply_to<'a>(&self, contract: &'a Contract) -> Cow<'a, Contract> {
        let fields = self.resolve_fields(contract.record());
        if fields.is_empty() {
            return Cow::Borrowed(contract);
        }
        let mut contract = contract.clone();
        contract.set_partition_fields(fields);
        Cow::Owned(contract)
    }
}

/// The value that a directory's `text` stands for, or `None` if it leaves `field` absent.
fn convert_to_input<'a>(field: &Field, text: Option<&'a str>) -> Option<Value<'a>> {
    match text.filter(|text| !field.schema.cell_means_null(text)) {
        Some(text) => Some(find_json_literal(&field.schema, text).map_or(Value::String(text), Value::Json)),
        None => (field.schema.nullable || field.is_required()).then_some(Value::Json("null")),
    }
}

/// A name whose escapes are not UTF-8 was not percent-encoded, so it is kept as it is.
fn decode_name(name: &str) -> String {
    percent_decode_str(name).decode_utf8().map_or_else(|_| name.to_owned(), Cow::into_owned)
}

/// Matches a field's key, then its column name, then either one in another letter case, since Hive
/// writes lower-case directory names.
fn find_field(record: &StructSchema, key: &str) -> Option<usize> {
    let fields = record.fields();
    let exact_index =
        record.find_field_index(key).or_else(|| fields.iter().position(|field| field.column_name() == key));
    exact_index.or_else(|| {
        let key = key.to_lowercase();
        fields
            .iter()
            .position(|field| field.name.to_lowercase() == key || field.column_name().to_lowercase() == key)
    })
}

fn convert_value(field: &Field, text: Option<&str>) -> PartitionValue {
    let schema = &field.schema;
    // The path was converted to text with replacement characters.
    if text.is_some_and(|text| text.contains(char::REPLACEMENT_CHARACTER)) {
        return PartitionValue::Invalid(Violation::new(Code::Partition, "the directory name is not UTF-8"));
    }
    let Some(value) = convert_to_input(field, text) else { return PartitionValue::Absent };
    match ValidationContext::default().validate_input(value, |decoder| decoder.validate_field(schema)) {
        Ok(()) if let Value::Json(json) = value => PartitionValue::Json(json.to_owned()),
        Ok(()) => PartitionValue::String(text.unwrap_or_default().to_owned()),
        Err(violations) => {
            let message =
                format!("the partition directory's value is invalid: {}", violations.first().message);
            PartitionValue::Invalid(Violation::new(Code::Partition, message))
        }
    }
}

/// `text` as JSON of the type of `schema`. Returns `None` if it is to be read as a string.
fn find_json_literal<'a>(schema: &ValueSchema, text: &'a str) -> Option<&'a str> {
    let number = Some(strip_zero_padding(text)).filter(|number| Number::is_valid(number));
    match &schema.ty {
        _ if schema.encoded => None,
        Type::Bool { .. } => ["true", "false"].into_iter().find(|word| text.eq_ignore_ascii_case(word)),
        Type::Int(_) | Type::Float(_) | Type::Decimal(_) => number,
        Type::Temporal(constraints)
            if constraints.format.has_epoch() && constraints.parse_units(Token::String(text)).is_err() =>
        {
            number
        }
        Type::Struct(_) | Type::List(_) | Type::Map(_) | Type::Json(_) => check_single_value(text).ok(),
        Type::String(_) | Type::Binary(_) | Type::Enum(_) | Type::Temporal(_) => None,
    }
}

/// Directory names are padded so that they sort, as in `month=01`.
fn strip_zero_padding(mut number: &str) -> &str {
    while let [b'0', b'0'..=b'9', ..] = number.as_bytes() {
        number = &number[1..];
    }
    number
}
