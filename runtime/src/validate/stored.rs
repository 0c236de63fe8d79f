//! A record's values as they would be stored, for comparing what two contracts make of it.

use super::{DecodeResult, ValidationContext, ValueDecoder};
use crate::constraints::write_base64;
use crate::json::{Document, Number};
use crate::model::{Contract, Field, Type, Value, ValueSchema};
use crate::violation::Violations;

/// An accepted record, with its defaults, normalizers and computed columns applied.
#[derive(Debug, Clone)]
pub struct StoredRecord(Document);

impl ValidationContext {
    /// Checks one record as [`Contract::check_json`] does, and gives what would be stored.
    pub fn validate_and_store(
        &mut self,
        contract: &Contract,
        json: &str,
    ) -> Result<StoredRecord, Violations> {
        self.decode_stored_record(contract, contract.root(), json)
    }

    /// [`Self::validate_and_store`] with `root` in place of the contract's own, so that more values can be captured.
    pub(crate) fn decode_stored_record(
        &mut self,
        contract: &Contract,
        root: &ValueSchema,
        json: &str,
    ) -> Result<StoredRecord, Violations> {
        if let Some(validate) = contract.record_validator() {
            validate(Value::Json(json))?;
        }
        self.validate_record(json, |decoder| decoder.decode_stored(root)).map(StoredRecord)
    }
}

impl StoredRecord {
    /// What a field holds when its key is absent.
    pub fn from_default(field: &Field) -> Self {
        let decode = |default: &Document| {
            let decode = |decoder: &mut ValueDecoder<'_>| decoder.decode_stored(&field.schema);
            ValidationContext::default().validate_input(default.into(), decode).ok()
        };
        Self(field.default.as_ref().and_then(decode).unwrap_or(Document::Null))
    }

    /// Text that only records with the same key share, if `contract` has a key.
    pub fn format_key(&self, contract: &Contract) -> Option<String> {
        let parts = contract.key().iter().map(|key| {
            key.fields(contract.record()).try_fold(&self.0, |value, field| value.get(&field.name)).cloned()
        });
        parts.collect::<Option<Document>>().filter(|_| !contract.key().is_empty()).map(|key| key.to_string())
    }

    /// Whether every field that both have has the same value.
    pub fn agrees_with(&self, other: &Self) -> bool {
        are_equivalent(&self.0, &other.0)
    }
}

fn are_equivalent(left: &Document, right: &Document) -> bool {
    match (left, right) {
        (Document::Object(left_members), Document::Object(right_members)) => {
            left_members.iter().enumerate().all(|(index, (name, value))| {
                let counterpart = match right_members.get(index) {
                    Some((right_name, right_value)) if right_name == name => Some(right_value),
                    _ => right.get(name),
                };
                counterpart.is_none_or(|counterpart| are_equivalent(value, counterpart))
            })
        }
        (Document::Array(left), Document::Array(right)) => {
            left.len() == right.len()
                && left.iter().zip(right).all(|(left, right)| are_equivalent(left, right))
        }
        (Document::Number(left), Document::Number(right)) => {
            left == right || Number::split(left).canonical() == Number::split(right).canonical()
        }
        _ => left == right,
    }
}

impl ValueDecoder<'_> {
    /// Only a struct becomes an object, so a map is an array of alternating keys and values.
    fn decode_stored(&mut self, schema: &ValueSchema) -> DecodeResult<Document> {
        if self.decode_null(schema)? {
            return Ok(Document::Null);
        }
        Ok(match &schema.ty {
            Type::Bool { .. } => Document::Bool(self.decode_bool(schema)?),
            Type::String(_) | Type::Json(_) => self.decode_string(schema)?.into(),
            Type::Binary(_) => {
                let mut text = String::new();
                write_base64(self.decode_binary(schema)?, &mut text);
                Document::String(text)
            }
            Type::Enum(values) => values[self.decode_scaled(schema)? as usize].value.as_str().into(),
            Type::Temporal(constraints) => {
                Document::String(constraints.kind.format_value(self.decode_scaled(schema)?))
            }
            Type::Int(_) => Document::scaled(self.decode_scaled(schema)?, 0),
            Type::Decimal(constraints) => Document::scaled(self.decode_scaled(schema)?, constraints.scale),
            Type::Float(_) => match self.decode_float(schema)? {
                // As a number, a negative zero would be equivalent to zero.
                value if value.is_finite() && value.to_bits() != (-0.0_f64).to_bits() => {
                    Document::Number(format!("{value:e}"))
                }
                value => Document::String(value.to_string()),
            },
            Type::List(_) => {
                let mut items = Vec::new();
                self.decode_list(schema, |decoder, element| {
                    decoder.decode_stored(element).map(|item| items.push(item))
                })?;
                Document::Array(items)
            }
            Type::Map(_) => {
                let mut items = Vec::new();
                self.decode_map(schema, |decoder, key, value_schema| {
                    decoder.decode_stored(value_schema).map(|value| items.extend([key.into(), value]))
                })?;
                Document::Array(items)
            }
            Type::Struct(structure) => {
                let mut values = vec![None; structure.members().len()];
                self.decode_object(schema, |decoder, index, member| {
                    decoder.decode_stored(member).map(|value| values[index] = Some(value))
                })?;
                let mut members = Vec::with_capacity(values.len());
                for (field, value) in structure.members().iter().zip(values) {
                    if field.track_presence {
                        members.push((format!("{}_present", field.name), Document::Bool(value.is_some())));
                    }
                    members.push((field.name.clone(), value.unwrap_or(Document::Null)));
                }
                Document::Object(members)
            }
        })
    }
}
