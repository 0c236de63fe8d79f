//! Booleans, integers, floats and strings.

use super::values::{find_normalization_violation, panic_on_schema_mismatch, visit_checked};
use super::{Declaration, FieldCodec};
use crate::model::{Type, Value, ValueSchema, ValueVisitor};
use crate::validate::{DecodeResult, ValueDecoder};

macro_rules! impl_scalars {
    ($($rust:ty = $name:literal),*; $read:ident => $convert:expr, $to_value:expr) => {$(
        impl FieldCodec for $rust {
            const DECLARATION: &'static Declaration = &Declaration::from_name($name);

            #[inline]
            fn placeholder() -> Self {
                Self::default()
            }

            #[inline]
            fn read_value(&mut self, decoder: &mut ValueDecoder<'_>, schema: &ValueSchema) -> DecodeResult<()> {
                *self = decoder.$read(schema).map($convert)?;
                Ok(())
            }

            fn visit_value(&self, schema: &ValueSchema, visit: &mut ValueVisitor<'_>) {
                let to_value: fn(Self, &ValueSchema) -> Value<'_> = $to_value;
                visit(to_value(*self, schema));
            }
        }
    )*};
}

impl_scalars! {
    bool = "bool";
    decode_bool => |value| value, |value, _| Value::Bool(value)
}

// The rules have already kept each number within its type, so these casts lose nothing.
impl_scalars! {
    i8 = "int8", i16 = "int16", i32 = "int32", i64 = "int64",
    u8 = "uint8", u16 = "uint16", u32 = "uint32", u64 = "uint64";
    decode_scaled => |units| units as Self, |value, _| Value::Scaled { units: value.into(), scale: 0 }
}

impl_scalars! {
    f32 = "float32", f64 = "float64";
    decode_float => |value| value as Self, make_float_value
}

impl FieldCodec for String {
    const DECLARATION: &'static Declaration = &Declaration::from_name("string");

    #[inline]
    fn placeholder() -> Self {
        Self::new()
    }

    #[inline]
    fn read_value(&mut self, decoder: &mut ValueDecoder<'_>, schema: &ValueSchema) -> DecodeResult<()> {
        *self = decoder.decode_string(schema)?.to_owned();
        Ok(())
    }

    fn visit_value(&self, schema: &ValueSchema, visit: &mut ValueVisitor<'_>) {
        let Type::String(constraints) = &schema.ty else { panic_on_schema_mismatch(schema) };
        let violation = find_normalization_violation(self, constraints, "the string");
        visit_checked(Value::String(self), violation.as_ref(), visit);
    }
}

fn make_float_value(value: impl Into<f64>, schema: &ValueSchema) -> Value<'_> {
    let Type::Float(constraints) = &schema.ty else { panic_on_schema_mismatch(schema) };
    Value::Float(value.into(), constraints)
}
