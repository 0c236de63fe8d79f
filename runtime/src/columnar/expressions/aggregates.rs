//! `sum`, `min` and `max` of each list in a block of rows.

use std::ops::Range;

use arrow_buffer::NullBuffer;

use super::block::{Block, BlockValues};
use super::kernels::{BlockEvaluator, find_non_finite};
use super::mask::Mask;
use super::operands::{OUT_OF_RANGE, Selection, Slots, get_item_range};
use crate::columnar::DenseData;
use crate::model::{Access, Aggregate, Operator, ResultRange};

impl<'a> BlockEvaluator<'a> {
    /// Folds the values at `element_path` in each list at `list_path`. `None` if every result is null.
    pub(super) fn fold_lists(
        &mut self,
        aggregate: Aggregate,
        list_path: &[Access],
        element_path: &[Access],
        result_range: ResultRange,
    ) -> Option<Block<'a>> {
        let selection = Selection::new(self.column, self.rows.clone(), list_path)?;
        let DenseData::List { offsets, items } = &selection.column.data else { return None };
        let elements = items.get_descendant(element_path);
        let element_rows = offsets[selection.range.start] as usize..offsets[selection.range.end] as usize;
        let mut lists = Lists {
            ranges: selection.iter_rows().map(|row| get_item_range(offsets, row)).collect(),
            first_row: element_rows.start,
            validity: selection.validity,
            undecided: Mask::NONE,
        };
        if let Some(nulls) = &elements.nulls {
            lists.exclude_null_elements(nulls);
        }
        if aggregate != Aggregate::Sum {
            lists.validity =
                lists.validity & Mask::from_flags(lists.ranges.iter().map(|range| !range.is_empty()));
        }
        let values = match Slots::new(elements) {
            Slots::Scaled(slots) => {
                let values = slots.load_rows(element_rows);
                if slots.can_exceed_int64() && values.contains(&OUT_OF_RANGE) {
                    lists.fold_values(&values, |values| (!values.contains(&OUT_OF_RANGE)).then_some(()));
                }
                let add = |sum, value| Operator::Add.apply_to_int64(sum, value);
                BlockValues::Scaled(lists.aggregate_numbers(aggregate, &values, add).into())
            }
            Slots::Float(slots) => {
                let add = |sum, value| Some(Operator::Add.apply_to_floats(sum, value));
                let results = lists.aggregate_numbers(aggregate, &slots.load_rows(element_rows), add);
                lists.undecided |= find_non_finite(&results);
                BlockValues::Float(results.into())
            }
            Slots::String(strings) => BlockValues::String(
                lists.fold_rows(|rows| find_extreme(aggregate, rows.map(|row| strings.value(row)))),
            ),
            // Every element is null, so only the sum of an empty list has a value.
            Slots::Opaque | Slots::Bool(_) | Slots::List(_) => match result_range {
                _ if aggregate != Aggregate::Sum => return None,
                ResultRange::Float => BlockValues::Float(vec![0.0; self.rows.len()].into()),
                ResultRange::Integer | ResultRange::Decimal => {
                    BlockValues::Scaled(vec![0; self.rows.len()].into())
                }
            },
        };
        self.undecided |= lists.undecided & lists.validity;
        Some(Block { validity: lists.validity, values })
    }
}

/// The lists in a block of rows.
struct Lists {
    /// The rows of each list's elements.
    ranges: Vec<Range<usize>>,
    /// The row of the first element that is loaded.
    first_row: usize,
    /// The lists whose result is not null.
    validity: Mask,
    undecided: Mask,
}

impl Lists {
    /// A null element makes the result null.
    fn exclude_null_elements(&mut self, nulls: &NullBuffer) {
        let is_complete = self.ranges.iter().map(|range| range.clone().all(|row| nulls.is_valid(row)));
        self.validity = self.validity & Mask::from_flags(is_complete);
    }

    /// The result of `fold` for the rows of each valid list's elements. The list is undecided if it has none.
    #[inline(always)]
    fn fold_rows<R: Default>(&mut self, fold: impl Fn(Range<usize>) -> Option<R>) -> Vec<R> {
        let fold_list = |(index, range): (usize, &Range<usize>)| {
            if !self.validity.get(index) {
                return R::default();
            }
            fold(range.clone()).unwrap_or_else(|| {
                self.undecided.set(index, true);
                R::default()
            })
        };
        self.ranges.iter().enumerate().map(fold_list).collect()
    }

    /// [`Self::fold_rows`] for elements that are loaded as `values`.
    #[inline(always)]
    fn fold_values<T, R: Default>(&mut self, values: &[T], fold: impl Fn(&[T]) -> Option<R>) -> Vec<R> {
        let first_row = self.first_row;
        self.fold_rows(|rows| fold(&values[rows.start - first_row..rows.end - first_row]))
    }

    fn aggregate_numbers<T: Copy + Default + PartialOrd>(
        &mut self,
        aggregate: Aggregate,
        values: &[T],
        add: impl Fn(T, T) -> Option<T>,
    ) -> Vec<T> {
        match aggregate {
            Aggregate::Sum => {
                self.fold_values(values, |values| values.iter().copied().try_fold(T::default(), &add))
            }
            Aggregate::Min | Aggregate::Max => {
                self.fold_values(values, |values| find_extreme(aggregate, values.iter().copied()))
            }
        }
    }
}

#[inline(always)]
fn find_extreme<T: PartialOrd>(aggregate: Aggregate, mut values: impl Iterator<Item = T>) -> Option<T> {
    let first = values.next()?;
    values.try_fold(first, |current, candidate| aggregate.select_extreme(current, candidate))
}
