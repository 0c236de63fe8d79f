//! The entry points of validation, and the state that is reused between records.

use super::arena::ValueArena;
use super::collector::ViolationCollector;
use super::json_constraints::JsonValidator;
use super::{DecodeError, DecodeResult, ValueDecoder};
use crate::json::{Cursor, SyntaxError};
use crate::model::{Contract, Value};
use crate::util::interner::Interner;
use crate::violation::path::PathSegment;
use crate::violation::{Code, Violation, Violations};

impl Contract {
    /// Checks one record against every rule but the uniqueness of the primary key, which needs a batch.
    pub fn check_json(&self, json: impl AsRef<[u8]>) -> Result<(), Violations> {
        let json = decode_utf8(json.as_ref(), Code::JsonSyntax)?;
        match self.record_validator() {
            Some(validate) => validate(Value::Json(json)),
            None => ValidationContext::default()
                .validate_record(json, |decoder| decoder.validate_value(self.root())),
        }
    }
}

/// A record's bytes as text. Invalid UTF-8 is a violation with `code`.
#[inline]
pub(crate) fn decode_utf8(bytes: &[u8], code: Code) -> Result<&str, Violations> {
    simdutf8::compat::from_utf8(bytes).map_err(|error| {
        Violation::new(code, format!("not UTF-8 at byte {}", error.valid_up_to() + 1)).into()
    })
}

pub(crate) fn make_too_long_violation(max_bytes: usize) -> Violations {
    Violation::new(Code::TooLong, format!("the record is longer than {max_bytes} bytes")).into()
}

/// Buffers that are reused from one record to the next.
#[derive(Debug, Default)]
pub struct ValidationContext {
    pub(super) collector: ViolationCollector,
    pub(super) unescaped: String,
    pub(super) normalized: String,
    /// The bytes of a base64 string.
    pub(super) decoded_bytes: Vec<u8>,
    /// The JSON of a [`Value`], where a token or the text of a `json` field is needed.
    pub(super) value_json: String,
    /// A copy of a computed string.
    pub(super) computed: String,
    pub(super) arena: ValueArena,
    pub(super) json_validator: JsonValidator,
    /// The offsets of the keys that inline variants have skipped, for their unions to decode.
    pub(super) deferred_offsets: Vec<usize>,
    set_pool: Vec<Interner>,
    pub(super) dropped_key_count: u32,
    pub(super) kept_key_count: u32,
    /// The keys that `unknown: drop` has matched, by struct id. They are collected only if this is not empty.
    pub(crate) dropped_names: Vec<Interner>,
    /// Whether the record's own keys are the names of a table's columns, which are not data.
    pub(crate) has_columns: bool,
    /// Whether records are as `accepted.ndjson` has them: decoded, with computed columns and `_extra`.
    pub(crate) is_annotated: bool,
}

impl ValidationContext {
    /// Validates one JSON record with `decode`, which is given a decoder at its opening brace.
    #[inline]
    pub fn validate_record_bytes<T>(
        &mut self,
        json: &[u8],
        decode: impl FnOnce(&mut ValueDecoder<'_>) -> DecodeResult<T>,
    ) -> Result<T, Violations> {
        self.validate_record(decode_utf8(json, Code::JsonSyntax)?, decode)
    }

    /// [`Self::validate_record_bytes`] for text that is known to be UTF-8.
    #[inline]
    pub(crate) fn validate_record<T>(
        &mut self,
        json: &str,
        decode: impl FnOnce(&mut ValueDecoder<'_>) -> DecodeResult<T>,
    ) -> Result<T, Violations> {
        self.validate_value(json, |decoder| {
            if decoder.cursor.peek() == b'{' { decode(decoder) } else { Err(decoder.reject_non_object()) }
        })
    }

    /// Validates JSON text of any type with `decode`.
    #[inline]
    pub fn validate_value<T>(
        &mut self,
        json: &str,
        decode: impl FnOnce(&mut ValueDecoder<'_>) -> DecodeResult<T>,
    ) -> Result<T, Violations> {
        ValueDecoder { cursor: Cursor::new(json), value: None, context: self }.decode_root(decode)
    }

    /// Validates `value`, which may be a record, with `decode`.
    #[inline]
    pub fn validate_input<T>(
        &mut self,
        value: Value<'_>,
        decode: impl FnOnce(&mut ValueDecoder<'_>) -> DecodeResult<T>,
    ) -> Result<T, Violations> {
        let result = ValueDecoder::from_value(&value, self).decode_root(decode);
        result.map_err(|violations| self.align_with_json(value, violations))
    }

    /// Calls `decode` with a decoder of `value`, which has `depth` containers around it, and returns whether it is valid.
    #[cfg(feature = "io")]
    pub(crate) fn decode_nested_value(
        &mut self,
        value: Value<'_>,
        schema: &crate::model::ValueSchema,
        depth: usize,
        decode: &mut dyn FnMut(&mut ValueDecoder<'_>) -> DecodeResult<()>,
    ) -> bool {
        let mut decoder = ValueDecoder::from_value(&value, self);
        decoder.cursor.set_remaining_depth(decoder.cursor.remaining_depth().saturating_sub(depth));
        let result = decoder.decode_root(|decoder| {
            if schema.encoded { decoder.decode_encoded(schema, decode) } else { decode(decoder) }
        });
        result.is_ok()
    }

    /// Records that `unknown: drop` matched the key `name` in `structure`.
    #[cfg(feature = "io")]
    pub(crate) fn add_dropped_name(&mut self, structure: &crate::model::StructSchema, name: &str) {
        if let Some(names) = self.dropped_names.get_mut(structure.id) {
            names.insert(name.as_bytes());
        }
    }

    /// Makes the first of the `violations` of `value` the one that its JSON gives. `rejects` relies on
    /// that to recognize a typed row, which has no hash.
    #[cold]
    fn align_with_json(&mut self, value: Value<'_>, mut violations: Violations) -> Violations {
        self.value_json.clear();
        if let Err(first) = value.write_json(&mut self.value_json) {
            violations.list.retain(|violation| *violation != first);
            violations.list.insert(0, first);
            violations.list.truncate(Violations::MAX);
        } else if let [violation] = &mut violations.list[..]
            && violation.code == Code::TooDeep
            && violation.path.is_empty()
        {
            // The message has a byte offset, which only the text can give.
            let mut cursor = Cursor::new(&self.value_json);
            if let Err(error) = cursor.skip_value(&mut self.unescaped) {
                violation.message = cursor.describe_error(error).into();
            }
        }
        violations
    }

    /// How many keys `unknown: drop` left out of the last record.
    #[cfg(feature = "io")]
    pub(crate) fn dropped_key_count(&self) -> u32 {
        self.dropped_key_count
    }

    /// How many keys `unknown: keep` kept of the last record.
    #[cfg(feature = "io")]
    pub(crate) fn kept_key_count(&self) -> u32 {
        self.kept_key_count
    }

    /// The path segment of an unknown `key` of the struct with this id.
    pub(crate) fn make_unknown_segment<'k>(&self, struct_id: usize, key: &'k str) -> PathSegment<'k> {
        if self.has_columns && struct_id == 0 {
            PathSegment::from_truncated_name(key)
        } else {
            PathSegment::from_unknown_name(key)
        }
    }

    /// Moves the paths of the collected [`Self::dropped_names`] to `paths`.
    #[cfg(feature = "io")]
    pub(crate) fn drain_dropped_paths(&mut self, struct_paths: &[String], paths: &mut Vec<String>) {
        for (struct_id, parent) in struct_paths.iter().enumerate() {
            let names = &self.dropped_names[struct_id];
            for index in 0..names.len() as u32 {
                let key = String::from_utf8_lossy(names.get(index));
                paths.push(self.make_unknown_segment(struct_id, &key).append_to(parent));
            }
            self.dropped_names[struct_id].clear();
        }
    }

    /// The encoded primary key of the last record, whose key fields must have been captured.
    pub(crate) fn key(&mut self, contract: &Contract) -> &[u8] {
        self.arena.key(contract)
    }

    pub(super) fn acquire_set(&mut self) -> Interner {
        self.set_pool.pop().unwrap_or_default()
    }

    pub(super) fn release_set(&mut self, mut set: Interner) {
        set.clear();
        self.set_pool.push(set);
    }
}

impl ValueDecoder<'_> {
    #[inline(always)]
    fn decode_root<T>(
        &mut self,
        decode: impl FnOnce(&mut ValueDecoder<'_>) -> DecodeResult<T>,
    ) -> Result<T, Violations> {
        self.context.arena.clear();
        self.context.dropped_key_count = 0;
        self.context.kept_key_count = 0;
        let result = decode(self);
        match (result, self.cursor.expect_end()) {
            (Ok(value), Ok(())) => Ok(value),
            (Err(DecodeError::Invalid), Ok(())) => Err(self.context.collector.take_violations()),
            (Err(DecodeError::Syntax(error)), _) | (_, Err(error)) => {
                Err(self.make_record_syntax_violation(error).into())
            }
        }
    }

    #[cold]
    fn make_record_syntax_violation(&mut self, error: SyntaxError) -> Violation {
        let mut violation = self.make_syntax_violation(error, 0);
        if error == SyntaxError::Trailing && self.cursor.peek() == b'{' {
            violation.message += "; records with nothing between them need the format `json`";
        }
        violation
    }

    #[cold]
    fn reject_non_object(&mut self) -> DecodeError {
        self.reject_token(|token| Violation {
            code: Code::ObjectRequired,
            ..token.make_type_violation("an object")
        })
    }
}
