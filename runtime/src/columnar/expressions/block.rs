//! The result of an expression for a block of rows.

use std::borrow::Cow;

use super::mask::Mask;
use crate::validate::Ternary;

/// A value for each row of a block.
#[derive(Debug)]
pub(super) struct Block<'a> {
    /// The rows that are not null. The others hold arbitrary values.
    pub validity: Mask,
    pub values: BlockValues<'a>,
}

#[derive(Debug)]
pub(super) enum BlockValues<'a> {
    /// Every row is null.
    Null,
    Bool(Mask),
    /// Integers, the units of decimals and temporal values, enum indices, or the lengths of lists.
    Scaled(Cow<'a, [i64]>),
    Float(Cow<'a, [f64]>),
    String(Vec<&'a str>),
}

impl<'a> Block<'a> {
    pub const NULL: Self = Self { validity: Mask::NONE, values: BlockValues::Null };

    /// A block in which no row is null.
    pub fn from_values(values: BlockValues<'a>) -> Self {
        Self { validity: Mask::ALL, values }
    }

    pub fn from_ternary(Ternary { is_true, is_false }: Ternary<Mask>) -> Self {
        Self { validity: is_true | is_false, values: BlockValues::Bool(is_true) }
    }

    /// The values of a condition.
    pub fn to_ternary(&self) -> Ternary<Mask> {
        let values = if let BlockValues::Bool(values) = self.values { values } else { Mask::NONE };
        Ternary { is_true: self.validity & values, is_false: self.validity & !values }
    }

    /// The same block, with the value of `fallback` in each null row.
    pub fn coalesce(self, fallback: Self) -> Self {
        let validity = self.validity;
        let values = match (self.values, fallback.values) {
            (BlockValues::Bool(values), BlockValues::Bool(others)) => {
                BlockValues::Bool(values & validity | others & !validity)
            }
            (BlockValues::Scaled(values), BlockValues::Scaled(others)) => {
                BlockValues::Scaled(select_values(validity, &values, &others).into())
            }
            (BlockValues::Float(values), BlockValues::Float(others)) => {
                BlockValues::Float(select_values(validity, &values, &others).into())
            }
            (BlockValues::String(values), BlockValues::String(others)) => {
                BlockValues::String(select_values(validity, &values, &others))
            }
            (BlockValues::Null, values) | (values, _) => values,
        };
        Self { validity: validity | fallback.validity, values }
    }
}

/// `values` in the rows of `mask`, and `others` elsewhere.
fn select_values<T: Copy>(mask: Mask, values: &[T], others: &[T]) -> Vec<T> {
    let select = |(index, (&value, &other))| std::hint::select_unpredictable(mask.get(index), value, other);
    values.iter().zip(others).enumerate().map(select).collect()
}
