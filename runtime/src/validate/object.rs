//! Decodes structs: matches keys with fields, and handles repeated and unknown keys.

use super::arena::CapturedValue;
use super::collector::ContainerStatus;
use super::{DecodeResult, ValueDecoder};
use crate::json::{Cursor, JsonWriter};
use crate::model::{ChildKey, StructSchema, UnknownPolicy, Value, ValueSchema};
use crate::util::interner::{Interner, hash_bytes};
use crate::violation::path::PathSegment;
use crate::violation::{Code, Violation};

/// Decodes and stores the member with this index in [`StructSchema::members`].
pub(crate) type DecodeMember<'f> =
    dyn FnMut(&mut ValueDecoder<'_>, usize, &ValueSchema) -> DecodeResult<()> + 'f;

impl ValueDecoder<'_> {
    /// Decodes a struct. `decode_member` is called at most once for each member that has a value, with a
    /// decoder at that value and the member's index in [`StructSchema::members`].
    #[inline(always)]
    pub fn decode_object(
        &mut self,
        schema: &ValueSchema,
        mut decode_member: impl FnMut(&mut ValueDecoder<'_>, usize, &ValueSchema) -> DecodeResult<()>,
    ) -> DecodeResult<()> {
        let structure = schema.ty.as_struct().filter(|structure| !structure.is_union());
        let (Some(structure), b'{') = (structure, self.cursor.peek()) else {
            return self.decode_object_value(schema, &mut decode_member);
        };
        let mut object = ObjectDecoder::new(structure, self);
        let has_next = self.cursor.open_container(b'}')?;
        object.decode_members(has_next, self, &mut decode_member)?;
        object.finish(schema, self, &mut decode_member)
    }

    /// [`Self::decode_object`] for a union, and for any input but a JSON object.
    #[inline(never)]
    pub(crate) fn decode_object_value(
        &mut self,
        schema: &ValueSchema,
        decode_member: &mut DecodeMember<'_>,
    ) -> DecodeResult<()> {
        let Some(structure) = schema.ty.as_struct() else { return Err(self.reject_type(schema)) };
        if let Some(union) = structure.as_union() {
            return self.decode_union(schema, structure, union, decode_member);
        }
        // The union has opened the object, and left the cursor at a key.
        if structure.is_inline_variant() && self.cursor.peek() == b'"' {
            let mut object = ObjectDecoder::new(structure, self);
            object.decode_members(true, self, decode_member)?;
            return object.finish(schema, self, decode_member);
        }
        let Some(&Value::Object(container, row)) = self.value else { return Err(self.reject_type(schema)) };
        let mut object = ObjectDecoder::new(structure, self);
        self.decode_children(container, row, |child, key| {
            let index = match key {
                ChildKey::Field(_, index) => index,
                ChildKey::Name(name) if let Some(index) = structure.find_field_index(name) => index,
                ChildKey::Name(name) => return object.decode_unknown(name, child),
                ChildKey::Extra if child.value.is_none() => return object.decode_extra(child),
                // `_extra` is `Value::Invalid`, with its own violation.
                ChildKey::Extra | ChildKey::Element | ChildKey::Entry(_) => {
                    let error = child.reject_type(schema);
                    let segment = PathSegment::Key(StructSchema::EXTRA);
                    return object.status.add_child_error(error, segment, &mut child.context.collector);
                }
            };
            object.decode_field(index, child, decode_member)
        })?;
        object.finish(schema, self, decode_member)
    }

    /// Runs `check` for the member `name`, which [`Self::decode_object`] did not visit because it was absent.
    pub fn check_absent_member(
        &mut self,
        name: &str,
        check: impl FnOnce(&mut Self) -> DecodeResult<()>,
    ) -> DecodeResult<()> {
        let mut status = ContainerStatus::new(&self.context.collector);
        if let Err(error) = check(self) {
            status.add_child_error(error, PathSegment::Key(name), &mut self.context.collector)?;
        }
        status.to_result()
    }
}

/// The state of the struct that is being decoded.
pub(crate) struct ObjectDecoder<'s> {
    pub(super) structure: &'s StructSchema,
    /// A bit for each of the first 64 fields that has occurred.
    seen_mask: u64,
    pub(super) status: ContainerStatus,
    /// The arena slot of its first captured member.
    pub(super) first_slot: usize,
    /// Allocated on demand, so that a small struct with no unknown key allocates nothing.
    extended: Option<Box<ExtendedState>>,
}

#[derive(Default)]
struct ExtendedState {
    /// A bit for each field after the first 64.
    seen_masks: Vec<u64>,
    unknown_keys: Option<Interner>,
    /// The JSON of `_extra`, without its closing brace.
    extra_json: String,
}

impl<'s> ObjectDecoder<'s> {
    #[inline(always)]
    pub fn new(structure: &'s StructSchema, decoder: &mut ValueDecoder<'_>) -> Self {
        let context = &mut *decoder.context;
        let first_slot = if structure.captures_values {
            context.arena.reserve_slots(structure.members().len())
        } else {
            0
        };
        let extended = (structure.needed_mask.len() > 1).then(|| {
            let seen_masks = vec![0; structure.needed_mask.len() - 1];
            Box::new(ExtendedState { seen_masks, ..ExtendedState::default() })
        });
        Self {
            structure,
            seen_mask: 0,
            status: ContainerStatus::new(&context.collector),
            first_slot,
            extended,
        }
    }

    /// The bits of the fields from `64 * word_index` on.
    #[inline]
    pub(super) fn get_seen_mask(&mut self, word_index: usize) -> &mut u64 {
        match &mut self.extended {
            Some(extended) if word_index > 0 => &mut extended.seen_masks[word_index - 1],
            _ => &mut self.seen_mask,
        }
    }

    /// Decodes the members of a JSON object and its closing brace. `has_next` is whether a key is at the cursor.
    #[inline(always)]
    fn decode_members(
        &mut self,
        mut has_next: bool,
        decoder: &mut ValueDecoder<'_>,
        decode_member: &mut (impl FnMut(&mut ValueDecoder<'_>, usize, &ValueSchema) -> DecodeResult<()> + ?Sized),
    ) -> DecodeResult<()> {
        let structure = self.structure;
        // Keys are usually in the contract's order, and then predicting the next takes one comparison.
        // After two consecutive mispredictions, prediction is off until a key is the expected one again.
        let mut expected_index = 0;
        let mut is_predicted = false;
        let mut miss_count = 0;
        while has_next {
            is_predicted = is_predicted
                || miss_count < 2
                    && structure
                        .key_tokens
                        .get(expected_index)
                        .is_some_and(|token| decoder.cursor.consume_key(token));
            let index = if is_predicted { Some(expected_index) } else { self.look_up_key(decoder)? };
            miss_count = if index == Some(expected_index) { 0 } else { miss_count + 1 };
            if let Some(index) = index {
                expected_index = index + 1;
                self.decode_field(index, decoder, decode_member)?;
            }
            is_predicted = miss_count < 2
                && structure
                    .next_key_tokens
                    .get(expected_index)
                    .is_some_and(|tokens| decoder.cursor.consume_next_key(tokens));
            has_next = is_predicted || decoder.cursor.has_next_member(b'}')?;
        }
        Ok(())
    }

    /// Consumes a key that was not predicted. If it is unknown, its value is consumed too.
    #[inline(always)]
    pub(super) fn look_up_key(&mut self, decoder: &mut ValueDecoder<'_>) -> DecodeResult<Option<usize>> {
        match consume_known_key(&mut decoder.cursor, self.structure) {
            None => self.read_other_key(decoder),
            index => Ok(index),
        }
    }

    #[inline(never)]
    fn read_other_key(&mut self, decoder: &mut ValueDecoder<'_>) -> DecodeResult<Option<usize>> {
        let mut buffer = std::mem::take(&mut decoder.context.unescaped);
        let key_offset = decoder.cursor.offset();
        let key = decoder.cursor.read_key(&mut buffer)?;
        let mut index = self.structure.names.find_index(key);
        let is_annotated = decoder.context.is_annotated;
        let shared_keys = self.structure.shared_keys.as_ref().filter(|_| index.is_none());
        if shared_keys.is_some_and(|keys| keys.contains(key, is_annotated)) {
            decoder.cursor.skip_lenient_value(&mut decoder.context.normalized)?;
            decoder.context.deferred_offsets.push(key_offset);
            decoder.context.unescaped = buffer;
            return Ok(None);
        }
        if index.is_none() && is_annotated {
            index = self.structure.fields().iter().position(|field| field.column_name() == key);
        }
        if index.is_none() {
            let json = decoder.cursor.skip_value(&mut decoder.context.normalized)?;
            self.add_unknown(key, json, decoder)?;
        }
        decoder.context.unescaped = buffer;
        Ok(index)
    }

    /// Decodes the value of the field at `index`.
    #[inline(always)]
    pub fn decode_field(
        &mut self,
        index: usize,
        decoder: &mut ValueDecoder<'_>,
        decode_member: &mut (impl FnMut(&mut ValueDecoder<'_>, usize, &ValueSchema) -> DecodeResult<()> + ?Sized),
    ) -> DecodeResult<()> {
        let bit = 1 << (index % 64);
        let test_and_set = |mask: &mut u64| std::mem::replace(mask, *mask | bit) & bit != 0;
        let is_repeated = if index < 64 {
            test_and_set(&mut self.seen_mask)
        } else {
            test_and_set(self.get_seen_mask(index / 64))
        };
        let schema = &self.structure.members()[index].schema;
        let result = if is_repeated {
            Err(decoder.reject_token(|_| make_repeated_key_violation()))
        } else if schema.encoded {
            decoder.decode_encoded(schema, &mut |inner| (*decode_member)(inner, index, schema))
        } else {
            (*decode_member)(decoder, index, schema)
        };
        self.add_result(index, result, decoder)
    }

    /// Records that the member at `index` was decoded with this `result`.
    #[inline(always)]
    pub(super) fn add_result(
        &mut self,
        index: usize,
        result: DecodeResult<()>,
        decoder: &mut ValueDecoder<'_>,
    ) -> DecodeResult<()> {
        if let Err(error) = result {
            let segment = PathSegment::Key(&self.structure.members()[index].name);
            return self.status.add_child_error(error, segment, &mut decoder.context.collector);
        }
        if self.structure.captures_values {
            decoder.context.arena.store_last(self.first_slot + index);
        }
        Ok(())
    }

    /// Decodes the child of a [`Value::Object`] under the unknown `key`.
    fn decode_unknown(&mut self, key: &str, child: &mut ValueDecoder<'_>) -> DecodeResult<()> {
        let Some(value) = child.value else {
            let json = child.cursor.skip_value(&mut child.context.normalized)?;
            return self.add_unknown(key, json, child);
        };
        let mut json = std::mem::take(&mut child.context.value_json);
        json.clear();
        if let Err(violation) = value.write_json(&mut json) {
            let error = child.reject(violation);
            return self.status.add_child_error(error, PathSegment::Key(key), &mut child.context.collector);
        }
        child.cursor.check_depth(&json)?;
        self.add_unknown(key, &json, child)?;
        child.context.value_json = json;
        Ok(())
    }

    /// Decodes the members of the JSON object at `child` as unknown keys of this struct.
    fn decode_extra(&mut self, child: &mut ValueDecoder<'_>) -> DecodeResult<()> {
        // Its members are at the depth of this struct's own.
        child.cursor.set_remaining_depth(child.cursor.remaining_depth() + 1);
        let mut buffer = String::new();
        let mut has_next = child.cursor.open_container(b'}')?;
        while has_next {
            let key = child.cursor.read_key(&mut buffer)?;
            self.decode_unknown(key, child)?;
            has_next = child.cursor.has_next_member(b'}')?;
        }
        Ok(())
    }

    /// Applies the `unknown` policy to a `key` that the contract doesn't name, whose value is `json`.
    pub fn add_unknown(&mut self, key: &str, json: &str, decoder: &mut ValueDecoder<'_>) -> DecodeResult<()> {
        let context = &mut *decoder.context;
        let extended = self.extended.get_or_insert_default();
        let key_hash = hash_bytes(key.as_bytes());
        let unknown_keys = extended.unknown_keys.get_or_insert_with(|| context.acquire_set());
        let (_, is_new) = unknown_keys.intern(key.as_bytes(), key_hash);
        let violation = match self.structure.unknown() {
            _ if !is_new => make_repeated_key_violation(),
            _ if context.is_annotated && self.structure.computed().any(|(_, field, _)| field.name == key) => {
                return Ok(());
            }
            UnknownPolicy::Keep if context.is_annotated && key == StructSchema::EXTRA => {
                json.strip_suffix('}').unwrap_or_default().clone_into(&mut extended.extra_json);
                return Ok(());
            }
            UnknownPolicy::Reject => Violation::new(Code::ExtraKey, "the contract has no such field"),
            UnknownPolicy::Drop => {
                context.dropped_key_count += 1;
                if let Some(names) = context.dropped_names.get_mut(self.structure.id) {
                    names.intern(key.as_bytes(), key_hash);
                }
                return Ok(());
            }
            UnknownPolicy::Keep => {
                context.kept_key_count += 1;
                let extra_json = &mut extended.extra_json;
                extra_json.push(if extra_json.is_empty() { '{' } else { ',' });
                JsonWriter::new(extra_json).write_key(key).write_raw(json);
                return Ok(());
            }
        };
        let segment = context.make_unknown_segment(self.structure.id, key);
        let error = context.collector.add(violation);
        self.status.add_child_error(error, segment, &mut context.collector)
    }

    /// Supplies the members that the input lacks, and runs the struct's checks.
    #[inline(always)]
    pub fn finish(
        mut self,
        schema: &ValueSchema,
        decoder: &mut ValueDecoder<'_>,
        decode_member: &mut DecodeMember<'_>,
    ) -> DecodeResult<()> {
        if !self.structure.partition_fields.is_empty() {
            self.supply_partition_fields(decoder, decode_member)?;
        }
        if self.extended.is_some()
            || self.structure.requires_extra
            || self.structure.needed_mask.first().is_some_and(|needed| needed & !self.seen_mask != 0)
        {
            self.supply_defaults(decoder, decode_member)?;
            self.supply_extra(decoder, decode_member)?;
        }
        if self.structure.has_formulas && self.status.is_valid {
            self.evaluate_formulas(decoder, decode_member)?;
        }
        decoder.capture_value(schema, CapturedValue::Struct { first_slot: self.first_slot });
        self.status.to_result()
    }

    /// Supplies `_extra`, if any unknown key was kept.
    fn supply_extra(
        &mut self,
        decoder: &mut ValueDecoder<'_>,
        decode_member: &mut DecodeMember<'_>,
    ) -> DecodeResult<()> {
        let ExtendedState { unknown_keys, mut extra_json, .. } =
            self.extended.take().map(|extended| *extended).unwrap_or_default();
        if let Some(keys) = unknown_keys {
            decoder.context.release_set(keys);
        }
        if extra_json.is_empty() {
            if !self.structure.requires_extra {
                return Ok(());
            }
            // Decoding the empty object gives the violation of `unknown_fields`.
            extra_json.push('{');
        }
        extra_json.push('}');
        self.supply_value(
            self.structure.members().len() - 1,
            Value::Json(&extra_json),
            decoder,
            decode_member,
        )
    }
}

/// Consumes a field's key and its colon, if the key has no escape and no space follows it.
#[inline(never)]
fn consume_known_key(cursor: &mut Cursor<'_>, structure: &StructSchema) -> Option<usize> {
    cursor.peek();
    let (key, length) = cursor.peek_plain_string()?;
    let index = structure.names.find_index(key).filter(|_| cursor.remaining().get(length) == Some(&b':'))?;
    cursor.advance(length + 1);
    Some(index)
}

pub(super) fn make_repeated_key_violation() -> Violation {
    Violation::new(Code::RepeatedKey, "the object has this key twice")
}
