//! Validates string and enum columns. A string that many rows share is tested once.

use arrow_array::cast::AsArray;
use arrow_array::{AnyDictionaryArray, Array, ArrayRef, StringViewArray};
use arrow_buffer::{BooleanBuffer, NullBuffer};

use super::Findings;
use super::findings::{find_failures, iter_valid_rows};
use crate::columnar::arrow_records::expand_strings;
use crate::columnar::from_array::map_keys;
use crate::columnar::schema::build_scalar_type;
use crate::columnar::view_cache::ViewCache;
use crate::columnar::views::MAX_INLINE_BYTES;
use crate::columnar::{Column, ColumnData};
use crate::constraints::{EnumValues, OutlineTest, StringConstraints};
use crate::model::ValueSchema;

/// The code of a string that is not among an enum's values.
const UNKNOWN_CODE: u32 = u32::MAX;
/// The high bit of each byte that a view holds inline.
const NON_ASCII_BITS: u128 = 0x8080_8080_8080_8080_8080_8080 << 32;

/// Marks the `strings` that break `constraints`, or that their normalizers change.
pub(super) fn check_strings(
    strings: &StringViewArray,
    constraints: &StringConstraints,
    nulls: Option<&NullBuffer>,
    findings: &mut Findings,
) {
    if constraints.is_unconstrained() {
        return;
    }
    let undecided = match constraints.get_outline_test() {
        Some(test) => find_failures(
            strings.views(),
            |views| accepts_views(test, views),
            |view| accepts_view(test, view),
        ),
        None => Some(BooleanBuffer::new_set(strings.len())),
    };
    let Some(undecided) = undecided else { return };
    let undecided = nulls.map_or_else(|| undecided.clone(), |nulls| &undecided & nulls.inner());
    let mut verdicts = ViewCache::new(undecided.count_set_bits());
    let mut buffer = String::new();
    for row in undecided.set_indices() {
        let is_valid = verdicts.get_or_insert_with(strings.views()[row], || {
            let text = strings.value(row);
            constraints.accepts(text)
                && (constraints.normalize.is_empty()
                    || constraints.apply_normalizers(text, &mut buffer) == text)
        });
        if !is_valid {
            findings.mark_row(row);
        }
    }
}

/// A view has the length of its string and then its first bytes, which are all of a short one.
#[inline(always)]
fn accepts_view(test: OutlineTest, view: u128) -> bool {
    let is_ascii = (view as u32 as usize <= MAX_INLINE_BYTES) & (view & NON_ASCII_BITS == 0);
    test.accepts_length(view as u32, is_ascii) & test.accepts_first_byte((view >> 32) as u8)
}

/// A sufficient condition for [`accepts_view`] to hold for all `views`.
#[inline(always)]
fn accepts_views(test: OutlineTest, views: &[u128]) -> bool {
    let mut min_length = u32::MAX;
    let mut max_length = 0;
    let mut all_bits = 0;
    for &view in views {
        min_length = min_length.min(view as u32);
        max_length = max_length.max(view as u32);
        all_bits |= view;
    }
    let is_ascii = max_length as usize <= MAX_INLINE_BYTES && all_bits & NON_ASCII_BITS == 0;
    let accepts_first_byte = |is_valid, view: &u128| is_valid & test.accepts_first_byte((view >> 32) as u8);
    test.accepts_length(min_length, is_ascii)
        && test.accepts_length(max_length, is_ascii)
        && (!test.checks_first_byte || views.iter().fold(true, accepts_first_byte))
}

/// Converts the strings of `array` to the enum column of `schema`, and marks those that `values` lacks.
pub(super) fn encode_enum(
    array: &ArrayRef,
    values: &EnumValues,
    schema: &ValueSchema,
    nulls: Option<&NullBuffer>,
    findings: &mut Findings,
) -> ArrayRef {
    let data_type = build_scalar_type(schema);
    let find_code = |text: &str| values.find_index(text).map_or(UNKNOWN_CODE, |index| index as u32);
    let mut codes = match array.as_any_dictionary_opt() {
        Some(dictionary) if *array.data_type() == data_type && has_entries(dictionary, values) => {
            return array.clone();
        }
        // A slice of a column may have a dictionary that is much longer than itself.
        Some(dictionary) if dictionary.values().len() <= array.len() => {
            let entries = dictionary.values().as_string_view().iter();
            let entry_codes: Vec<_> = entries.map(|entry| entry.map_or(UNKNOWN_CODE, find_code)).collect();
            map_keys(dictionary.keys(), &entry_codes, UNKNOWN_CODE)
        }
        _ => {
            let strings = expand_strings(array);
            let mut cache = ViewCache::new(strings.len());
            let mut codes = vec![0; strings.len()];
            iter_valid_rows(strings.len(), nulls).for_each(|row| {
                codes[row] = cache.get_or_insert_with(strings.views()[row], || find_code(strings.value(row)));
            });
            codes
        }
    };
    let are_all_known =
        |codes: &[u32]| codes.iter().fold(true, |is_known, &code| is_known & (code != UNKNOWN_CODE));
    if let Some(unknown_rows) = find_failures(&codes, are_all_known, |code| code != UNKNOWN_CODE) {
        findings.mark_rows(&unknown_rows, nulls);
        for row in unknown_rows.set_indices() {
            codes[row] = 0;
        }
    }
    let column = Column::from(ColumnData::Dictionary {
        codes,
        values: std::sync::Arc::new(values.values().iter().collect()),
    });
    column.into_array(&data_type, array.len()).expect("each code is the index of a value")
}

fn has_entries(dictionary: &dyn AnyDictionaryArray, values: &EnumValues) -> bool {
    dictionary.values().as_string_view().iter().eq(values.values().iter().map(|value| Some(value.as_str())))
}
