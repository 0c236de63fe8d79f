//! Decodes lists and maps.

use super::collector::ContainerStatus;
use super::object::make_repeated_key_violation;
use super::{DecodeResult, ValidationContext, ValueDecoder};
use crate::constraints::{LengthBounds, Token};
use crate::model::{ChildKey, ListSchema, MapSchema, Type, Value, ValueSchema};
use crate::util::interner::Interner;
use crate::violation::path::PathSegment;
use crate::violation::{Code, Violation};

type DecodeElement<'f> = dyn FnMut(&mut ValueDecoder<'_>, &ValueSchema) -> DecodeResult<()> + 'f;

impl ValueDecoder<'_> {
    /// Decodes a list. `decode_element` is called with a decoder at each element.
    #[inline(always)]
    pub fn decode_list(
        &mut self,
        schema: &ValueSchema,
        mut decode_element: impl FnMut(&mut ValueDecoder<'_>, &ValueSchema) -> DecodeResult<()>,
    ) -> DecodeResult<()> {
        let (Type::List(list), b'[') = (&schema.ty, self.cursor.peek()) else {
            return self.decode_list_value(schema, &mut decode_element);
        };
        let mut collection = CollectionDecoder::new(self.context);
        let mut has_next = self.cursor.open_container(b']')?;
        while has_next {
            collection.decode_element(&list.element, self, &mut decode_element)?;
            has_next = self.cursor.has_next_member(b']')?;
        }
        collection.finish_list(schema, list, self.context)
    }

    /// [`Self::decode_list`] for any input but a JSON array.
    #[inline(never)]
    fn decode_list_value(
        &mut self,
        schema: &ValueSchema,
        decode: &mut DecodeElement<'_>,
    ) -> DecodeResult<()> {
        let (Type::List(list), Some(&Value::Array(container, row))) = (&schema.ty, self.value) else {
            return Err(self.reject_type(schema));
        };
        let mut collection = CollectionDecoder::new(self.context);
        self.decode_children(container, row, |child, _| {
            collection.decode_element(&list.element, child, decode)
        })?;
        collection.finish_list(schema, list, self.context)
    }

    /// Decodes a map. `decode_entry` is called with a decoder at each value, and with its key.
    pub fn decode_map(
        &mut self,
        schema: &ValueSchema,
        mut decode_entry: impl FnMut(&mut ValueDecoder<'_>, &str, &ValueSchema) -> DecodeResult<()>,
    ) -> DecodeResult<()> {
        let Type::Map(map) = &schema.ty else { return Err(self.reject_type(schema)) };
        let mut collection = CollectionDecoder::new(self.context);
        let mut keys = MapKeys { seen: self.context.acquire_set(), normalized: String::new() };
        if self.cursor.peek() == b'{' {
            let mut unescaped = String::new();
            let mut has_next = self.cursor.open_container(b'}')?;
            while has_next {
                let key = self.cursor.read_key(&mut unescaped)?;
                let result = self.decode_entry(map, key, &mut keys, &mut decode_entry);
                collection.add_result(result, self.context)?;
                has_next = self.cursor.has_next_member(b'}')?;
            }
        } else if let Some(&Value::Object(container, row)) = self.value {
            self.decode_children(container, row, |child, key| {
                let result = match key {
                    ChildKey::Entry(Some(key)) | ChildKey::Name(key) => {
                        child.decode_entry(map, key, &mut keys, &mut decode_entry)
                    }
                    // The key is null, and the value is `Value::Invalid` with the violation for that.
                    _ => Err(child.reject_type(&map.value)),
                };
                collection.add_result(result, child.context)
            })?;
        } else {
            self.context.release_set(keys.seen);
            return Err(self.reject_type(schema));
        }
        self.context.release_set(keys.seen);
        collection.check_length(map.lengths, "entries", self.context);
        collection.finish(schema, self.context)
    }

    #[inline(always)]
    fn decode_entry(
        &mut self,
        map: &MapSchema,
        key: &str,
        keys: &mut MapKeys,
        decode: &mut impl FnMut(&mut ValueDecoder<'_>, &str, &ValueSchema) -> DecodeResult<()>,
    ) -> DecodeResult<()> {
        let key = match map.keys.read(Token::String(key), &mut keys.normalized) {
            Ok(key) => key,
            Err(violation) => {
                let message = format!("its key: {}", violation.message).into();
                return Err(self.reject_token(|_| Violation { message, ..violation }));
            }
        };
        // Keys are compared after normalizing, or two entries would be stored under one key.
        if !keys.seen.insert(key.as_bytes()) {
            return Err(self.reject_token(|_| make_repeated_key_violation()));
        }
        if map.value.encoded {
            self.decode_encoded(&map.value, &mut |decoder| decode(decoder, key, &map.value))?;
        } else {
            decode(self, key, &map.value)?;
        }
        // A captured map is a list of alternating values and keys.
        if map.value.is_captured {
            let arena = &mut self.context.arena;
            arena.queue_last();
            arena.last = arena.store_string(key);
            arena.queue_last();
        }
        Ok(())
    }
}

/// The keys of the map that is being decoded.
struct MapKeys {
    seen: Interner,
    normalized: String,
}

/// The state of the list or map that is being decoded.
struct CollectionDecoder {
    status: ContainerStatus,
    length: usize,
    /// The index of its first item among the arena's pending values.
    first_pending: usize,
}

impl CollectionDecoder {
    #[inline(always)]
    fn new(context: &ValidationContext) -> Self {
        Self {
            status: ContainerStatus::new(&context.collector),
            length: 0,
            first_pending: context.arena.pending_count(),
        }
    }

    #[inline(always)]
    fn decode_element(
        &mut self,
        element: &ValueSchema,
        decoder: &mut ValueDecoder<'_>,
        decode: &mut (impl FnMut(&mut ValueDecoder<'_>, &ValueSchema) -> DecodeResult<()> + ?Sized),
    ) -> DecodeResult<()> {
        let result = if element.encoded {
            decoder.decode_encoded(element, &mut |inner| (*decode)(inner, element))
        } else {
            (*decode)(decoder, element)
        };
        if result.is_ok() && element.is_captured {
            decoder.context.arena.queue_last();
        }
        self.add_result(result, decoder.context)
    }

    /// Counts an element or an entry that was decoded with this `result`.
    #[inline(always)]
    fn add_result(&mut self, result: DecodeResult<()>, context: &mut ValidationContext) -> DecodeResult<()> {
        if let Err(error) = result {
            self.status.add_child_error(error, PathSegment::Index(self.length), &mut context.collector)?;
        }
        self.length += 1;
        Ok(())
    }

    #[inline(always)]
    fn check_length(&mut self, bounds: LengthBounds, unit: &str, context: &mut ValidationContext) {
        if let Err(violation) = bounds.check(self.length, unit) {
            self.status.add_violation(violation, &mut context.collector);
        }
    }

    #[inline(always)]
    fn finish_list(
        mut self,
        schema: &ValueSchema,
        list: &ListSchema,
        context: &mut ValidationContext,
    ) -> DecodeResult<()> {
        self.check_length(list.lengths, "elements", context);
        if list.is_unique() && context.has_duplicate_element(&list.element, self.first_pending) {
            let violation = Violation::new(Code::Unique, "has the same element twice");
            self.status.add_violation(violation, &mut context.collector);
        }
        self.finish(schema, context)
    }

    #[inline(always)]
    fn finish(self, schema: &ValueSchema, context: &mut ValidationContext) -> DecodeResult<()> {
        context.arena.close_list(schema, self.first_pending, self.length);
        self.status.to_result()
    }
}

impl ValidationContext {
    /// Compares the valid elements that were queued from `first_pending` on, as they would be stored.
    #[inline(never)]
    fn has_duplicate_element(&mut self, element: &ValueSchema, first_pending: usize) -> bool {
        if self.arena.pending_count() < first_pending + 2 {
            return false;
        }
        let mut seen = self.acquire_set();
        let has_duplicate = self.arena.has_duplicate(element, first_pending, &mut seen);
        self.release_set(seen);
        has_duplicate
    }
}
