//! Decoded values that a later rule reads again.
//!
//! The validator captures them itself, so that such a rule is written once for every destination.

use super::evaluate::{ExprValue, OperandSource};
use crate::json::Document;
use crate::model::{Access, Contract, Type, ValueSchema};
use crate::util::interner::Interner;
use crate::util::keys::KeyEncoder;

/// A captured value. Its text and children are in the record's [`ValueArena`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum CapturedValue {
    #[default]
    Absent,
    Null,
    Bool(bool),
    Scaled(i128),
    Float(f64),
    String {
        start: usize,
        end: usize,
    },
    Binary {
        start: usize,
        end: usize,
    },
    Struct {
        first_slot: usize,
    },
    /// It has slots only if the elements are captured too.
    List {
        first_slot: usize,
        length: usize,
    },
}

/// The captured values of one record.
#[derive(Debug, Default)]
pub(crate) struct ValueArena {
    /// The value that was decoded last, if it is captured.
    pub last: CapturedValue,
    slots: Vec<CapturedValue>,
    /// The elements of lists that are still open, which move to `slots` when their list is closed.
    pending: Vec<CapturedValue>,
    text: String,
    bytes: Vec<u8>,
    identity: Vec<u8>,
}

impl ValueArena {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.slots.clear();
        self.pending.clear();
        self.text.clear();
        self.bytes.clear();
    }

    pub fn store_string(&mut self, text: &str) -> CapturedValue {
        let start = self.text.len();
        self.text.push_str(text);
        CapturedValue::String { start, end: self.text.len() }
    }

    pub fn store_binary(&mut self, bytes: &[u8]) -> CapturedValue {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(bytes);
        CapturedValue::Binary { start, end: self.bytes.len() }
    }

    #[inline(always)]
    pub fn get_slot(&self, index: usize) -> CapturedValue {
        self.slots[index]
    }

    pub fn has_slots(&self) -> bool {
        !self.slots.is_empty()
    }

    pub fn get_text(&self, range: std::ops::Range<usize>) -> &str {
        &self.text[range]
    }

    /// Adds `count` slots for a struct's members, and returns the index of the first.
    #[inline]
    pub fn reserve_slots(&mut self, count: usize) -> usize {
        let start = self.slots.len();
        self.slots.resize(start + count, CapturedValue::Absent);
        start
    }

    #[inline(always)]
    pub fn store_last(&mut self, slot: usize) {
        self.slots[slot] = self.last;
    }

    #[inline(always)]
    pub fn pending_count(&self) -> usize {
        self.pending.len()
    }

    #[inline]
    pub fn queue_last(&mut self) {
        self.pending.push(self.last);
    }

    /// Closes the list or map whose elements were queued from `first_pending` on.
    #[inline(always)]
    pub fn close_list(&mut self, schema: &ValueSchema, first_pending: usize, length: usize) {
        if schema.is_captured {
            self.last = CapturedValue::List { first_slot: self.slots.len(), length };
            self.slots.extend_from_slice(&self.pending[first_pending..]);
        }
        self.truncate_pending(first_pending);
    }

    /// Discards the elements that were queued after the first `count`.
    #[inline(always)]
    pub fn truncate_pending(&mut self, count: usize) {
        self.pending.truncate(count);
    }

    /// Whether two of the elements queued from `first_pending` on are equal.
    pub fn has_duplicate(
        &mut self,
        element: &ValueSchema,
        first_pending: usize,
        seen: &mut Interner,
    ) -> bool {
        let mut identity = std::mem::take(&mut self.identity);
        let has_duplicate = self.pending[first_pending..].iter().any(|&value| {
            identity.clear();
            self.write_identity(value, element, &mut identity);
            !seen.insert(&identity)
        });
        self.identity = identity;
        has_duplicate
    }

    /// Whether two values of `schema` would be stored as the same value.
    pub fn are_equal(&self, left: CapturedValue, right: CapturedValue, schema: &ValueSchema) -> bool {
        let [left_identity, right_identity] = [left, right].map(|value| {
            let mut identity = Vec::new();
            self.write_identity(value, schema, &mut identity);
            identity
        });
        left_identity == right_identity
    }

    /// The encoded primary key of the record that was decoded last.
    pub fn key(&mut self, contract: &Contract) -> &[u8] {
        self.identity.clear();
        let mut encoder = KeyEncoder(&mut self.identity);
        for (key_index, key) in contract.key().iter().enumerate() {
            let mut value = self.last;
            for field_index in &key.field_indices {
                if let CapturedValue::Struct { first_slot } = value {
                    value = self.slots[first_slot + field_index];
                }
            }
            match (value, key.fields(contract.record()).last()) {
                (CapturedValue::Bool(value), _) => encoder.write_bool(value),
                (CapturedValue::Scaled(units), Some(field)) => {
                    write_scaled_key(units, &field.schema.ty, &mut encoder)
                }
                (CapturedValue::String { start, end }, _) => {
                    encoder.write_string(
                        self.text.as_bytes(),
                        start..end,
                        key_index + 1 == contract.key().len(),
                    );
                }
                (CapturedValue::Binary { start, end }, _) => {
                    encoder.write_binary(&self.bytes[start..end], key_index + 1 == contract.key().len());
                }
                _ => unreachable!("a primary key field is a required scalar other than a float"),
            }
        }
        &self.identity
    }

    /// Appends bytes that two values share only if they are equal. The order of keys, the notation
    /// of numbers and the sign of zero make no difference.
    fn write_identity(&self, value: CapturedValue, schema: &ValueSchema, output: &mut Vec<u8>) {
        output.push(u8::from(!matches!(value, CapturedValue::Absent | CapturedValue::Null)));
        match (value, &schema.ty) {
            (CapturedValue::Absent | CapturedValue::Null, _) => {}
            (CapturedValue::Bool(value), _) => output.push(value.into()),
            (CapturedValue::Scaled(units), _) => output.extend(units.to_le_bytes()),
            (CapturedValue::Float(value), _) => output.extend((value + 0.0).to_le_bytes()),
            (CapturedValue::String { start, end }, Type::Json(_)) => {
                let canonical =
                    Document::parse(&self.text[start..end]).map(|json| json.canonical().to_string());
                write_with_length(canonical.unwrap_or_default().as_bytes(), output);
            }
            (CapturedValue::String { start, end }, _) => {
                write_with_length(&self.text.as_bytes()[start..end], output)
            }
            (CapturedValue::Binary { start, end }, _) => write_with_length(&self.bytes[start..end], output),
            (CapturedValue::Struct { first_slot }, Type::Struct(structure)) => {
                for (member, &value) in structure.members().iter().zip(&self.slots[first_slot..]) {
                    output.push(u8::from(member.track_presence && value == CapturedValue::Absent));
                    self.write_identity(value, &member.schema, output);
                }
            }
            (CapturedValue::List { first_slot, length }, Type::List(list)) => {
                output.extend(length.to_le_bytes());
                for &element in &self.slots[first_slot..][..length] {
                    self.write_identity(element, &list.element, output);
                }
            }
            (CapturedValue::List { first_slot, length }, Type::Map(map)) => {
                let key_schema = ValueSchema::new(Type::String(Default::default()));
                let mut entries = Vec::with_capacity(length);
                for &[value, key] in &self.slots[first_slot..].as_chunks().0[..length] {
                    let mut entry = Vec::new();
                    self.write_identity(key, &key_schema, &mut entry);
                    self.write_identity(value, &map.value, &mut entry);
                    entries.push(entry);
                }
                entries.sort_unstable();
                write_with_length(&entries.concat(), output);
            }
            (CapturedValue::Struct { .. } | CapturedValue::List { .. }, _) => {}
        }
    }
}

/// One struct's captured members.
#[derive(Clone, Copy)]
pub(super) struct CapturedStruct<'a> {
    pub arena: &'a ValueArena,
    pub first_slot: usize,
}

impl<'a> OperandSource<'a> for CapturedStruct<'a> {
    #[inline(always)]
    fn read_value(self, path: &[Access]) -> ExprValue<'a> {
        self.get_value(self.follow_path(CapturedValue::Struct { first_slot: self.first_slot }, path))
    }

    fn is_present(self, path: &[Access]) -> bool {
        let [parent_path @ .., Access::Member(index)] = path else { return false };
        let parent = self.follow_path(CapturedValue::Struct { first_slot: self.first_slot }, parent_path);
        matches!(parent, CapturedValue::Struct { first_slot } if self.arena.get_slot(first_slot + index) != CapturedValue::Absent)
    }

    #[inline(always)]
    fn read_elements(
        self,
        list_path: &[Access],
        element_path: &[Access],
    ) -> Option<impl Iterator<Item = ExprValue<'a>>> {
        let list = self.follow_path(CapturedValue::Struct { first_slot: self.first_slot }, list_path);
        let CapturedValue::List { first_slot, length } = list else { return None };
        let elements = self.arena.slots[first_slot..][..length].iter();
        Some(elements.map(move |&element| self.get_value(self.follow_path(element, element_path))))
    }
}

impl<'a> CapturedStruct<'a> {
    #[inline(always)]
    fn follow_path(self, start: CapturedValue, path: &[Access]) -> CapturedValue {
        path.iter().fold(start, |captured, access| match (captured, *access) {
            (CapturedValue::Struct { first_slot }, Access::Member(index)) => {
                self.arena.get_slot(first_slot + index)
            }
            (CapturedValue::List { first_slot, length }, Access::Element(index)) if index < length => {
                self.arena.get_slot(first_slot + index)
            }
            _ => CapturedValue::Null,
        })
    }

    #[inline(always)]
    fn get_value(self, captured: CapturedValue) -> ExprValue<'a> {
        match captured {
            CapturedValue::Absent | CapturedValue::Null => ExprValue::Null,
            CapturedValue::Bool(value) => ExprValue::Bool(value),
            CapturedValue::Scaled(units) => ExprValue::Scaled(units),
            CapturedValue::Float(value) => ExprValue::Float(value),
            CapturedValue::String { start, end } => ExprValue::String(self.arena.get_text(start..end)),
            CapturedValue::Binary { .. } | CapturedValue::Struct { .. } => ExprValue::Nested(0),
            CapturedValue::List { length, .. } => ExprValue::Nested(length),
        }
    }
}

fn write_with_length(bytes: &[u8], output: &mut Vec<u8>) {
    output.extend(bytes.len().to_le_bytes());
    output.extend_from_slice(bytes);
}

/// Encodes `units` in the width that a column of type `ty` stores them in.
fn write_scaled_key(units: i128, ty: &Type, encoder: &mut KeyEncoder<'_>) {
    if let Type::Enum(_) = ty {
        encoder.write_enum_index(units as u32);
    } else if matches!(ty, Type::Decimal(decimal) if decimal.precision > 18) {
        encoder.write_int128(units);
    } else {
        encoder.write_int64(units as i64, true);
    }
}
