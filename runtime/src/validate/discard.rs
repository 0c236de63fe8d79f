//! Validates values without storing them.

use super::{DecodeResult, ValueDecoder};
use crate::model::{Type, ValueSchema};

impl ValueDecoder<'_> {
    /// Checks a field or an element, which is JSON in a string if it is `encoded`.
    pub fn validate_field(&mut self, schema: &ValueSchema) -> DecodeResult<()> {
        if schema.encoded {
            self.decode_encoded(schema, &mut |decoder| decoder.validate_value(schema))
        } else {
            self.validate_value(schema)
        }
    }

    /// Checks a value of any type.
    pub fn validate_value(&mut self, schema: &ValueSchema) -> DecodeResult<()> {
        if self.decode_null(schema)? {
            return Ok(());
        }
        match schema.ty {
            Type::Bool { .. } => self.decode_bool(schema).map(drop),
            Type::Int(_) | Type::Decimal(_) | Type::Enum(_) | Type::Temporal(_) => {
                self.decode_scaled(schema).map(drop)
            }
            Type::Float(_) => self.decode_float(schema).map(drop),
            Type::String(_) | Type::Json(_) => self.decode_string(schema).map(drop),
            Type::Binary(_) => self.decode_binary(schema).map(drop),
            Type::Struct(_) => {
                self.decode_object(schema, |decoder, _, member| decoder.validate_value(member))
            }
            Type::List(_) => self.decode_list(schema, |decoder, element| decoder.validate_value(element)),
            Type::Map(_) => self.decode_map(schema, |decoder, _, value| decoder.validate_value(value)),
        }
    }
}
