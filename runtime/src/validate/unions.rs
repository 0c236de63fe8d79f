//! Decodes tagged unions. The union decodes its shared fields and its tag, and passes the other keys to
//! the selected variant.

use super::object::{DecodeMember, ObjectDecoder, make_repeated_key_violation};
use super::{DecodeResult, ValueDecoder};
use crate::json::Cursor;
use crate::model::{ChildKey, ChildVisitor, Container, StructSchema, UnionFields, Value, ValueSchema};
use crate::violation::path::PathSegment;
use crate::violation::{Code, Violation};

/// The state of the union that is being decoded.
struct UnionDecoder<'s, 'f> {
    union: UnionFields<'s>,
    object: ObjectDecoder<'s>,
    decode_member: &'s mut DecodeMember<'f>,
    /// `None` until the tag has been read. It then has the variant's index, unless the tag is invalid.
    selection: Option<Option<usize>>,
}

impl ValueDecoder<'_> {
    /// [`Self::decode_object`] for a union. `decode_member` is called for the tag and the selected variant
    /// as for any other member.
    pub(super) fn decode_union(
        &mut self,
        schema: &ValueSchema,
        structure: &StructSchema,
        union: UnionFields<'_>,
        decode_member: &mut DecodeMember<'_>,
    ) -> DecodeResult<()> {
        let container = match self.value {
            Some(&Value::Object(container, row)) => Some((container, row)),
            _ if self.cursor.peek() == b'{' => None,
            _ => return Err(self.reject_type(schema)),
        };
        let object = ObjectDecoder::new(structure, self);
        let mut state = UnionDecoder { union, object, decode_member, selection: None };
        match container {
            _ if union.is_external() => state.decode_external(container, self)?,
            Some((container, row)) => state.decode_children(container, row, self)?,
            None => {
                let deferred_count = self.context.deferred_offsets.len();
                let result = state.decode_text(self);
                self.context.deferred_offsets.truncate(deferred_count);
                result?;
            }
        }
        state.object.finish(schema, self, state.decode_member)
    }
}

impl UnionDecoder<'_, '_> {
    /// Decodes an internally tagged JSON object in one pass. From the first key that is not the union's own,
    /// the variant reads the object, and skips the union's keys, which are decoded afterwards.
    fn decode_text(&mut self, decoder: &mut ValueDecoder<'_>) -> DecodeResult<()> {
        let structure = self.object.structure;
        let is_whole_text = decoder.cursor.offset() == 0;
        let mut expected_index = 0;
        let mut has_next = decoder.cursor.open_container(b'}')?;
        while has_next {
            let key_cursor = decoder.cursor.clone();
            let index = match structure.key_tokens.get(expected_index) {
                Some(token) if decoder.cursor.consume_key(token) => Some(expected_index),
                _ => structure.find_field_index(decoder.cursor.read_key(&mut decoder.context.unescaped)?),
            };
            if let Some(index) = index {
                expected_index = index + 1;
                self.decode_shared(index, decoder)?;
            } else {
                if self.selection.is_none() {
                    self.selection = Some(self.look_ahead(key_cursor.clone(), is_whole_text, decoder));
                }
                if let Some(Some(variant_index)) = self.selection {
                    decoder.cursor = key_cursor;
                    return self.decode_remaining_text(variant_index, decoder);
                }
                decoder.cursor.skip_lenient_value(&mut decoder.context.unescaped)?;
            }
            has_next = decoder.cursor.has_next_member(b'}')?;
        }
        match self.selection.unwrap_or_else(|| structure.find_partition_variant()) {
            Some(variant_index) => self.decode_inline_variant(variant_index, &mut decoder.with_json("{}")),
            None => Ok(()),
        }
    }

    /// Decodes the rest of a JSON object, from the key at the cursor.
    fn decode_remaining_text(
        &mut self,
        variant_index: usize,
        decoder: &mut ValueDecoder<'_>,
    ) -> DecodeResult<()> {
        let start = decoder.cursor.clone();
        let first_deferred = decoder.context.deferred_offsets.len();
        let variant_start = decoder.context.collector.listed_count();
        self.decode_inline_variant(variant_index, decoder)?;
        let variant_end = decoder.context.collector.listed_count();
        for deferred_index in first_deferred..decoder.context.deferred_offsets.len() {
            let mut key_cursor = start.clone();
            key_cursor.advance(decoder.context.deferred_offsets[deferred_index] - start.offset());
            let end = std::mem::replace(&mut decoder.cursor, key_cursor);
            if let Some(index) = self.object.look_up_key(decoder)? {
                self.object.decode_field(index, decoder, self.decode_member)?;
            }
            decoder.cursor = end;
        }
        // The union's own violations come first, wherever its keys are.
        decoder.context.collector.move_to_end(variant_start..variant_end);
        Ok(())
    }

    /// The variant that a tag at or after the key at `cursor` selects. A syntax error is left to be found
    /// by decoding.
    fn look_ahead(
        &self,
        mut cursor: Cursor<'_>,
        is_whole_text: bool,
        decoder: &mut ValueDecoder<'_>,
    ) -> Option<usize> {
        let tag_tokens = &self.object.structure.next_key_tokens[self.union.tag_index()];
        if is_whole_text && let Some(name) = cursor.peek_last_member(tag_tokens) {
            return self.union.names.find_index(name);
        }
        let buffer = &mut decoder.context.unescaped;
        if !cursor.skip_to_member(&self.union.tag.name, buffer).ok()? {
            return self.object.structure.find_partition_variant();
        }
        self.union.names.find_index(cursor.read_if_string(buffer)?)
    }

    /// Decodes the shared field or the tag at `index`.
    #[inline(always)]
    fn decode_shared(&mut self, index: usize, decoder: &mut ValueDecoder<'_>) -> DecodeResult<()> {
        if index == self.union.tag_index() && self.selection.is_none() {
            let name = match decoder.value {
                Some(&Value::String(name)) => Some(name),
                _ => decoder.cursor.clone().read_if_string(&mut decoder.context.unescaped),
            };
            self.selection = Some(name.and_then(|name| self.union.names.find_index(name)));
        }
        self.object.decode_field(index, decoder, self.decode_member)
    }

    /// Decodes an internally tagged [`Value::Object`].
    fn decode_children(
        &mut self,
        container: &dyn Container,
        row: usize,
        decoder: &mut ValueDecoder<'_>,
    ) -> DecodeResult<()> {
        let structure = self.object.structure;
        decoder.decode_children(container, row, |child, key| match find_shared_index(structure, key) {
            Some(index) => self.decode_shared(index, child),
            None => Ok(()),
        })?;
        let Some(variant_index) = self.selection.unwrap_or_else(|| structure.find_partition_variant()) else {
            return Ok(());
        };
        let variant_children = |visit: &mut ChildVisitor<'_>| {
            container.visit_children(row, &mut |key, value| {
                if find_shared_index(structure, key).is_none() {
                    visit(key, value);
                }
            });
        };
        let variant = Value::Object(&variant_children, 0);
        let remaining_depth = decoder.cursor.remaining_depth();
        let mut variant_decoder = decoder.with_value(&variant);
        variant_decoder.cursor.set_remaining_depth(remaining_depth);
        self.decode_inline_variant(variant_index, &mut variant_decoder)
    }

    /// Decodes a variant whose name is not in the paths of its violations.
    fn decode_inline_variant(
        &mut self,
        variant_index: usize,
        decoder: &mut ValueDecoder<'_>,
    ) -> DecodeResult<()> {
        let index = self.union.get_member_index(variant_index);
        match (self.decode_member)(decoder, index, &self.union.variants[variant_index].schema) {
            Ok(()) => self.object.add_result(index, Ok(()), decoder),
            Err(error) => self.object.status.add_error(error, &decoder.context.collector),
        }
    }

    /// Decodes an externally tagged object, which is `container` or else the text at the cursor.
    fn decode_external(
        &mut self,
        container: Option<(&dyn Container, usize)>,
        decoder: &mut ValueDecoder<'_>,
    ) -> DecodeResult<()> {
        if let Some((container, row)) = container {
            decoder.decode_children(container, row, |child, key| match key {
                ChildKey::Name(name) | ChildKey::Entry(Some(name)) => {
                    self.decode_external_member(name, child)
                }
                ChildKey::Element | ChildKey::Field(..) | ChildKey::Entry(None) | ChildKey::Extra => {
                    unreachable!("an externally tagged union has no fields")
                }
            })?;
        } else {
            let mut buffer = String::new();
            let mut has_next = decoder.cursor.open_container(b'}')?;
            while has_next {
                self.decode_external_member(decoder.cursor.read_key(&mut buffer)?, decoder)?;
                has_next = decoder.cursor.has_next_member(b'}')?;
            }
        }
        if self.selection.is_none() {
            let violation = Violation::new(Code::Missing, "expected one key that names a variant");
            self.object.status.add_violation(violation, &mut decoder.context.collector);
        }
        Ok(())
    }

    /// Decodes the value under `key`, which must be the only key and name a variant.
    fn decode_external_member(&mut self, key: &str, decoder: &mut ValueDecoder<'_>) -> DecodeResult<()> {
        let structure = self.object.structure;
        if decoder.context.is_annotated && structure.computed().any(|(_, field, _)| field.name == key) {
            return decoder.check_token(|_| Ok(()));
        }
        let variant_index = self.union.names.find_index(key);
        if let Some(selected_index) = self.selection {
            let error = decoder.reject_token(|_| match selected_index {
                Some(_) if selected_index == variant_index => make_repeated_key_violation(),
                _ => Violation::new(Code::ExtraKey, "only the key that names the variant is allowed"),
            });
            let segment = match variant_index {
                Some(_) => PathSegment::Key(key),
                None => decoder.context.make_unknown_segment(structure.id, key),
            };
            return self.object.status.add_child_error(error, segment, &mut decoder.context.collector);
        }
        self.selection = Some(variant_index);
        let Some(variant_index) = variant_index else {
            let error = decoder.reject_token(|_| self.union.names.make_violation());
            return self.object.status.add_error(error, &decoder.context.collector);
        };
        self.object.supply_value(self.union.tag_index(), Value::String(key), decoder, self.decode_member)?;
        let index = self.union.get_member_index(variant_index);
        let result = (self.decode_member)(decoder, index, &self.union.variants[variant_index].schema);
        self.object.add_result(index, result, decoder)
    }
}

/// The index of the shared field or the tag of `union` that `key` identifies.
#[inline(always)]
fn find_shared_index(union: &StructSchema, key: ChildKey<'_>) -> Option<usize> {
    match key {
        ChildKey::Field(structure, index) => structure.is_union().then_some(index),
        ChildKey::Name(name) => union.find_field_index(name),
        ChildKey::Element | ChildKey::Entry(_) | ChildKey::Extra => None,
    }
}
