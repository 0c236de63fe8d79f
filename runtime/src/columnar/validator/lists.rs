//! Validates list and map columns through their offsets.

use arrow_array::{Array, ArrayRef, StringViewArray};
use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder, NullBuffer, OffsetBuffer};
use hashbrown::HashSet;

use super::findings::iter_valid_rows;
use super::{ColumnValidator, Findings, strings};
use crate::columnar::arrow_records::{ArrayValues, Items};
use crate::columnar::{DenseColumn, DenseData};
use crate::constraints::LengthBounds;
use crate::model::{ListSchema, MapSchema, Type, ValueSchema};
use crate::util::name_table::ByteKey;

/// Up to this many keys are compared pairwise, which is faster than hashing them.
const MAX_PAIRWISE_KEYS: usize = 16;

impl ColumnValidator<'_> {
    pub(super) fn validate_list(
        &mut self,
        items: &Items<'_>,
        list: &ListSchema,
        nulls: Option<NullBuffer>,
        findings: &mut Findings,
    ) -> DenseColumn {
        let mut lists = Lists::new(items, nulls);
        let elements = self.validate_items(&items.values, &list.element, &mut lists);
        lists.finish(elements, list.lengths, findings)
    }

    pub(super) fn validate_map(
        &mut self,
        entries: &Items<'_>,
        map: &MapSchema,
        nulls: Option<NullBuffer>,
        findings: &mut Findings,
    ) -> DenseColumn {
        let keys = entries.keys.as_ref().expect("a map's entries are matched with keys");
        let mut maps = Lists::new(entries, nulls);
        let item_nulls = maps.item_nulls.clone();
        let key_nulls = NullBuffer::union(item_nulls.as_ref(), keys.nulls());
        maps.mark_null_items(keys.nulls());
        strings::check_strings(keys, &map.keys, key_nulls.as_ref(), &mut maps.item_findings);
        for row in iter_valid_rows(findings.row_count(), maps.nulls.as_ref()) {
            if has_duplicate_key(keys, maps.offsets[row] as usize..maps.offsets[row + 1] as usize) {
                findings.mark_row(row);
            }
        }
        let key_array: ArrayRef = std::sync::Arc::new(keys.clone());
        let members = vec![
            DenseColumn::new(keys.len(), key_nulls, DenseData::Scalars(key_array)),
            self.validate_items(&entries.values, &map.value, &mut maps),
        ];
        maps.finish(
            DenseColumn::new(keys.len(), item_nulls, DenseData::Struct(members)),
            map.lengths,
            findings,
        )
    }

    fn validate_items(
        &mut self,
        values: &ArrayValues<'_>,
        schema: &ValueSchema,
        lists: &mut Lists,
    ) -> DenseColumn {
        if !schema.nullable {
            lists.mark_null_items(values.nulls.as_ref());
        }
        self.depth += 1;
        let items = self.validate_values(values, schema, lists.item_nulls.as_ref(), &mut lists.item_findings);
        self.depth -= 1;
        items
    }

    /// Applies `unique` to `column`, which was validated from `values`.
    pub(super) fn check_unique_elements(
        &mut self,
        values: &ArrayValues<'_>,
        schema: &ValueSchema,
        column: &DenseColumn,
        findings: &mut Findings,
    ) {
        let (Type::List(list), DenseData::List { offsets, .. }) = (&schema.ty, &column.data) else { return };
        if !list.is_unique() {
            return;
        }
        for row in iter_valid_rows(column.row_count, column.nulls.as_ref()) {
            let has_pair = offsets[row + 1] - offsets[row] > 1;
            if has_pair
                && !findings.is_suspect(row)
                && !self.decode_row(values, schema, row, &mut |decoder| decoder.validate_value(schema))
            {
                findings.mark_row(row);
            }
        }
    }
}

/// Marks the lists and maps of `column` that `null_values` may list. Only an `encoded` one need not be empty.
pub(super) fn mark_possible_nulls(column: &DenseColumn, schema: &ValueSchema, findings: &mut Findings) {
    if let DenseData::List { offsets, .. } = &column.data {
        let may_be_null = |row: usize| schema.encoded || offsets[row] == offsets[row + 1];
        findings
            .mark_rows(&BooleanBuffer::collect_bool(column.row_count, may_be_null), column.nulls.as_ref());
    }
}

/// The list or map column whose items are being validated.
struct Lists {
    /// They start at 0.
    offsets: OffsetBuffer<i64>,
    nulls: Option<NullBuffer>,
    /// The items of the null lists, if they have any.
    item_nulls: Option<NullBuffer>,
    item_findings: Findings,
}

impl Lists {
    fn new(items: &Items<'_>, nulls: Option<NullBuffer>) -> Self {
        let offsets = match items.offsets[0] {
            0 => items.offsets.clone(),
            _ => OffsetBuffer::from_lengths(items.offsets.lengths()),
        };
        let item_count = offsets[offsets.len() - 1] as usize;
        let item_nulls = nulls.as_ref().and_then(|nulls| find_masked_items(&offsets, nulls, item_count));
        Self { offsets, nulls, item_nulls, item_findings: Findings::new(item_count) }
    }

    fn mark_null_items(&mut self, nulls: Option<&NullBuffer>) {
        if let Some(nulls) = nulls {
            self.item_findings.mark_rows(&!nulls.inner(), self.item_nulls.as_ref());
        }
    }

    fn finish(self, items: DenseColumn, lengths: LengthBounds, findings: &mut Findings) -> DenseColumn {
        let Self { offsets, nulls, item_findings, .. } = self;
        let row_count = findings.row_count();
        if lengths != LengthBounds::default() {
            let has_invalid_length =
                |row: usize| !lengths.accepts((offsets[row + 1] - offsets[row]) as usize);
            findings.mark_rows(&BooleanBuffer::collect_bool(row_count, has_invalid_length), nulls.as_ref());
        }
        findings.add_items(item_findings, &offsets);
        DenseColumn::new(row_count, nulls, DenseData::List { offsets, items: Box::new(items) })
    }
}

/// A null for each item of a null list, unless all null lists are empty.
fn find_masked_items(
    offsets: &OffsetBuffer<i64>,
    nulls: &NullBuffer,
    item_count: usize,
) -> Option<NullBuffer> {
    if (!nulls.inner()).set_indices().all(|row| offsets[row] == offsets[row + 1]) {
        return None;
    }
    let mut validity = BooleanBufferBuilder::new(item_count);
    for (length, is_valid) in offsets.lengths().zip(nulls) {
        validity.append_n(length, is_valid);
    }
    Some(validity.into())
}

fn has_duplicate_key(keys: &StringViewArray, indices: std::ops::Range<usize>) -> bool {
    let get_key = |index| ByteKey(keys.value(index).as_bytes());
    if indices.len() > MAX_PAIRWISE_KEYS {
        let mut seen = HashSet::with_capacity(indices.len());
        return !indices.into_iter().all(|index| seen.insert(get_key(index)));
    }
    // The low half of a view has the length and the first four bytes.
    let views = keys.views();
    let are_equal = |left: usize, right: usize| {
        views[left] as u64 == views[right] as u64 && get_key(left) == get_key(right)
    };
    indices.clone().any(|index| (indices.start..index).any(|earlier| are_equal(earlier, index)))
}
