//! The objects at one path, and whether their keys are field names or data.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::value::ObserveError;
use super::{TypeCandidates, ValueProfile};
use crate::json::{Cursor, KeyToken};
use crate::util::interner::Interner;

/// An object with more fields than this is a map, which bounds memory for any input.
const MAX_FIELDS: usize = 20_000;
/// Detecting a map before the end of the input only saves memory, so it waits for this many fields.
const EARLY_MAP_FIELDS: usize = 1000;

/// The objects at one path.
#[derive(Debug, Clone, Default)]
pub struct ObjectProfile {
    /// The number of objects.
    pub count: u64,
    /// Their fields in order of first appearance, unless they are a map.
    pub fields: IndexMap<String, ValueProfile, RandomState>,
    /// The values of all keys together, if they are a map.
    pub map: Option<ValueProfile>,
    /// Whether they are a record or a typed struct, which is never a map.
    pub(crate) is_fixed: bool,
    /// The field whose distinct strings are all kept.
    listed_field: Option<String>,
    /// An entry for each of `fields`.
    field_states: Vec<FieldState>,
}

#[derive(Debug, Clone)]
struct FieldState {
    token: KeyToken,
    /// The number of the last object that had the field.
    last_object: u64,
}

impl ObjectProfile {
    pub(super) fn new_record(listed_field: Option<&str>) -> Self {
        Self { is_fixed: true, listed_field: listed_field.map(str::to_owned), ..Self::default() }
    }

    pub(super) fn observe_object(
        &mut self,
        cursor: &mut Cursor<'_>,
        buffer: &mut String,
        depth: usize,
    ) -> Result<(), ObserveError> {
        self.count += 1;
        let mut expected_index = 0;
        let mut has_member = cursor.open_container(b'}')?;
        while has_member && self.map.is_none() {
            let is_expected =
                self.field_states.get(expected_index).is_some_and(|state| cursor.consume_key(&state.token));
            let index =
                if is_expected { expected_index } else { self.insert_json_field(cursor.read_key(buffer)?) };
            if std::mem::replace(&mut self.field_states[index].last_object, self.count) == self.count {
                return Err(ObserveError::RepeatedField);
            }
            self.fields[index].observe_value(cursor, buffer, depth)?;
            expected_index = index + 1;
            has_member = cursor.has_next_member(b'}')?;
            if self.fields.len() > MAX_FIELDS {
                self.convert_to_map_if(|_| true);
            }
        }
        if let Some(values) = &mut self.map {
            let mut keys = Interner::default();
            while has_member {
                if !keys.insert(cursor.read_key(buffer)?.as_bytes()) {
                    return Err(ObserveError::RepeatedField);
                }
                values.observe_value(cursor, buffer, depth)?;
                has_member = cursor.has_next_member(b'}')?;
            }
        }
        Ok(())
    }

    /// The index of the field `name`, which is added if it is new. This must not follow [`Self::merge`].
    pub(crate) fn insert_field(&mut self, name: &str) -> usize {
        if let Some(index) = self.fields.get_index_of(name) {
            return index;
        }
        let is_listed = self.listed_field.as_deref() == Some(name);
        let max_strings =
            if is_listed { ValueProfile::MAX_LISTED } else { ValueProfile::MAX_ENUM_CANDIDATES };
        self.field_states.push(FieldState { token: KeyToken::new(name), last_object: 0 });
        self.fields.insert(name.to_owned(), ValueProfile { max_strings, ..ValueProfile::default() });
        self.fields.len() - 1
    }

    /// [`Self::insert_field`] for a key of JSON text. That of a record may be the tag of a union.
    fn insert_json_field(&mut self, name: &str) -> usize {
        let index = self.insert_field(name);
        if self.is_fixed {
            let max_strings = &mut self.fields[index].max_strings;
            *max_strings = ValueProfile::MAX_VARIANTS.max(*max_strings);
        }
        index
    }

    pub(super) fn merge(&mut self, later: Self) {
        self.count += later.count;
        self.is_fixed |= later.is_fixed;
        if let Some(values) = later.map {
            self.convert_to_map_if(|_| true);
            self.map.get_or_insert_default().merge(values);
        }
        for (name, values) in later.fields {
            match &mut self.map {
                Some(map) => map.merge(values),
                None => self.fields.entry(name).or_default().merge(values),
            }
        }
        self.convert_to_map_if(|object| {
            object.fields.len() > MAX_FIELDS
                || object.fields.len() > EARLY_MAP_FIELDS && object.resembles_map()
        });
    }

    pub(super) fn convert_to_map_if(&mut self, is_map: impl Fn(&Self) -> bool) {
        let can_be_map = !self.is_fixed || self.fields.len() > MAX_FIELDS;
        if self.map.is_none() && can_be_map && is_map(self) {
            self.field_states = Vec::new();
            let map = self.map.insert(ValueProfile::default());
            for values in std::mem::take(&mut self.fields).into_values() {
                map.merge(values);
            }
        }
    }

    /// Whether its keys are data. The average key must be absent from most objects. Fewer keys are
    /// needed where each has a digit, as identifiers do, or where all values have one type.
    pub(super) fn resembles_map(&self) -> bool {
        let key_count = self.fields.len() as u64;
        let entry_count: u64 = self.fields.values().map(|field| field.value_count + field.null_count).sum();
        let keys_rarely_repeat = entry_count < 2 * key_count;
        let keys_are_mostly_absent = 2 * entry_count <= key_count * self.count;
        let keys_have_digits = self.fields.keys().all(|key| key.bytes().any(|byte| byte.is_ascii_digit()));
        let common_types =
            self.fields.values().fold(TypeCandidates::ANY, |types, field| types & field.candidates);
        let has_one_type = !common_types.is_empty();
        if !keys_are_mostly_absent {
            false
        } else if keys_have_digits {
            keys_rarely_repeat && key_count >= 3 || has_one_type && key_count >= 100
        } else {
            keys_rarely_repeat && key_count >= if has_one_type { 8 } else { 50 }
        }
    }
}
