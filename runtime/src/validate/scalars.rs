//! Decodes scalars. Each type has a fast path for its common notation and for a value of its own type,
//! and otherwise passes a token to the constraints.

use super::arena::CapturedValue;
use super::numbers::{
    convert_to_float, convert_to_units, parse_plain_decimal, parse_short_integer, parse_small_float,
};
use super::tokens::{make_token, read_lenient_token, read_token};
use super::{DecodeResult, ValueDecoder};
use crate::constraints::{CheckResult, FloatConstraints, Token};
use crate::model::{Type, Value, ValueSchema};
use crate::violation::{Code, Violation};

impl ValueDecoder<'_> {
    /// Consumes the next value if it means null, and returns whether it did.
    #[inline(always)]
    pub fn decode_null(&mut self, schema: &ValueSchema) -> DecodeResult<bool> {
        let is_null = match self.cursor.peek() {
            b'n' => self.cursor.expect_literal("null").map(|()| true)?,
            _ => !schema.null_values.is_empty() && self.consume_null_value(schema),
        };
        if is_null && !schema.nullable {
            return Err(self.reject(Violation::new(Code::Null, "must not be null")));
        }
        if is_null {
            self.capture_value(schema, CapturedValue::Null);
        }
        Ok(is_null)
    }

    /// Consumes the next value if `null_values` lists it, and returns whether it did.
    #[inline(never)]
    fn consume_null_value(&mut self, schema: &ValueSchema) -> bool {
        if let Some(value) = self.value {
            return schema.is_null_value(*value, &mut self.context.value_json);
        }
        let mut lookahead = self.cursor.clone();
        // Scanning a non-empty struct or list would be repeated at every level that it is nested in.
        if let open @ (b'[' | b'{') = lookahead.peek() {
            if lookahead.open_container(open + 2) != Ok(false) {
                return false;
            }
            lookahead = self.cursor.clone();
        }
        let is_null = read_lenient_token(&mut lookahead, &mut self.context.unescaped)
            .is_ok_and(|token| schema.means_null(token));
        if is_null {
            self.cursor = lookahead;
        }
        is_null
    }

    /// Decodes a `bool`.
    #[inline(always)]
    pub fn decode_bool(&mut self, schema: &ValueSchema) -> DecodeResult<bool> {
        // The value is unpredictable, so there is no branch on it.
        let is_true = self.cursor.remaining().starts_with(b"true");
        let value = if is_true | self.cursor.remaining().starts_with(b"false") {
            self.cursor.advance(5 - usize::from(is_true));
            is_true
        } else {
            self.check_token(|token| token.to_bool(schema.ty.coerces()))?
        };
        self.capture_value(schema, CapturedValue::Bool(value));
        Ok(value)
    }

    /// Decodes an integer, the units of a decimal or a temporal value, or the index of an enum value.
    #[inline(always)]
    pub fn decode_scaled(&mut self, schema: &ValueSchema) -> DecodeResult<i128> {
        let units = if let Type::Int(constraints) = &schema.ty
            && let Some((value, length)) = parse_short_integer(self.cursor.remaining())
            && constraints.accepts(value.into())
        {
            self.cursor.advance(length);
            value.into()
        } else {
            self.decode_other_scaled(&schema.ty)?
        };
        self.capture_value(schema, CapturedValue::Scaled(units));
        Ok(units)
    }

    #[inline(never)]
    fn decode_other_scaled(&mut self, field_type: &Type) -> DecodeResult<i128> {
        let parsed = if let Type::Enum(values) = field_type
            && let Some((text, length)) = self.peek_plain_string()
        {
            values.find_index(text).map(|index| (index as i128, length))
        } else if let Type::Temporal(constraints) = field_type
            && let Some((text, length)) = self.peek_plain_string()
        {
            constraints.read_fast(text).map(|units| (units, length))
        } else if let Some(value) = self.value {
            convert_to_units(value, field_type).map(|units| (units, 0))
        } else if let Type::Decimal(constraints) = field_type {
            parse_plain_decimal(self.cursor.remaining(), constraints)
        } else {
            None
        };
        let Some((units, length)) = parsed else {
            if let (Some(&Value::Temporal(nanos, _)), Type::Temporal(constraints)) = (self.value, field_type)
            {
                constraints.check_representable(nanos).map_err(|violation| self.reject(violation))?;
            }
            return self.check_token(|token| field_type.read_units(token));
        };
        self.cursor.advance(length);
        Ok(units)
    }

    /// The next value and its length at the cursor, if it is a string without escapes.
    #[inline(always)]
    fn peek_plain_string(&self) -> Option<(&str, usize)> {
        if let Some(Value::String(text)) = self.value {
            Some((text, 0))
        } else {
            self.cursor.peek_plain_string()
        }
    }

    /// Decodes a float.
    #[inline(always)]
    pub fn decode_float(&mut self, schema: &ValueSchema) -> DecodeResult<f64> {
        let Type::Float(constraints) = &schema.ty else { return Err(self.reject_type(schema)) };
        let value = match parse_small_float(self.cursor.remaining(), constraints) {
            Some((value, length)) => {
                self.cursor.advance(length);
                value
            }
            None => self.decode_other_float(constraints)?,
        };
        self.capture_value(schema, CapturedValue::Float(value));
        Ok(value)
    }

    #[inline(never)]
    fn decode_other_float(&mut self, constraints: &FloatConstraints) -> DecodeResult<f64> {
        if constraints.non_finite
            && let Some(literal) = self.cursor.read_non_finite()
        {
            return constraints.read(Token::String(literal)).map_err(|violation| self.reject(violation));
        }
        match self.value.and_then(|value| convert_to_float(value, constraints)) {
            Some(value) => Ok(value),
            None => self.check_token(|token| constraints.read(token)),
        }
    }

    /// Decodes a string, or the source text of a `json` value.
    #[inline(always)]
    pub fn decode_string(&mut self, schema: &ValueSchema) -> DecodeResult<&str> {
        let Type::String(constraints) = &schema.ty else { return self.decode_json(schema) };
        let context = &mut *self.context;
        let token = match self.value {
            None => read_token(&mut self.cursor, &mut context.unescaped)?,
            Some(Value::String(text)) => Token::String(text),
            Some(value) => make_token(*value, &mut context.value_json, &mut context.unescaped)
                .map_err(|violation| context.collector.add(violation))?,
        };
        let text = constraints
            .read(token, &mut context.normalized)
            .map_err(|violation| context.collector.add(violation))?;
        if schema.is_captured {
            context.arena.last = context.arena.store_string(text);
        }
        Ok(text)
    }

    /// Decodes a `binary` value.
    #[inline(never)]
    pub fn decode_binary(&mut self, schema: &ValueSchema) -> DecodeResult<&[u8]> {
        let Type::Binary(constraints) = &schema.ty else { return Err(self.reject_type(schema)) };
        let bytes = if let Some(&Value::Binary(bytes)) = self.value {
            constraints.check(bytes).map_err(|violation| self.reject(violation))?;
            bytes
        } else {
            let mut buffer = std::mem::take(&mut self.context.decoded_bytes);
            let result = self.check_token(|token| constraints.read(token, &mut buffer).map(drop));
            self.context.decoded_bytes = buffer;
            result?;
            &self.context.decoded_bytes
        };
        if schema.is_captured {
            self.context.arena.last = self.context.arena.store_binary(bytes);
        }
        Ok(bytes)
    }

    fn decode_json(&mut self, schema: &ValueSchema) -> DecodeResult<&str> {
        let context = &mut *self.context;
        let text = match self.value {
            None => self.cursor.skip_value(&mut context.unescaped)?,
            Some(value) => {
                context.value_json.clear();
                value
                    .write_json(&mut context.value_json)
                    .map_err(|violation| context.collector.add(violation))?;
                self.cursor.check_depth(&context.value_json)?;
                &context.value_json
            }
        };
        if let Type::Json(constraints) = &schema.ty
            && !constraints.is_unconstrained()
        {
            context
                .json_validator
                .check(text, constraints)
                .map_err(|violation| context.collector.add(violation))?;
        }
        if schema.is_captured {
            context.arena.last = context.arena.store_string(text);
        }
        Ok(text)
    }

    #[inline(always)]
    pub(super) fn capture_value(&mut self, schema: &ValueSchema, value: CapturedValue) {
        if schema.is_captured {
            self.context.arena.last = value;
        }
    }
}

impl Type {
    /// Reads and checks a value of any type that is stored as an integer.
    #[inline(always)]
    fn read_units(&self, token: Token<'_>) -> CheckResult<i128> {
        match self {
            Type::Int(constraints) => constraints.read(token),
            Type::Decimal(constraints) => constraints.read(token),
            Type::Temporal(constraints) => constraints.read(token),
            Type::Enum(values) => values.read(token).map(|index| index as i128),
            Type::Bool { .. }
            | Type::Float(_)
            | Type::String(_)
            | Type::Binary(_)
            | Type::Struct(_)
            | Type::List(_)
            | Type::Map(_)
            | Type::Json(_) => Err(token.make_type_violation(self.name())),
        }
    }
}
