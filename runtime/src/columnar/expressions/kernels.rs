//! Evaluates an expression on a block of rows.

use std::iter::zip;
use std::ops::Range;

use super::block::{Block, BlockValues};
use super::mask::Mask;
use super::operands::{ColumnRow, OUT_OF_RANGE, Selection, Slots, get_item_range};
use crate::columnar::DenseColumn;
use crate::model::{Access, Comparison, Expr, Operator};
use crate::validate::{OperandSource, count_characters};

/// Evaluates `$body` with `$value` as the constant `$name`, so that each variant gets a loop without a branch.
macro_rules! specialize {
    ($name:ident: $type:ident { $($variant:ident),* } = $value:expr, $body:expr) => {
        match $value {
            $($type::$variant => {
                const $name: $type = $type::$variant;
                $body
            })*
        }
    };
}

/// Evaluates one expression on a block of the rows of a struct.
pub(super) struct BlockEvaluator<'a> {
    pub column: &'a DenseColumn,
    pub rows: Range<usize>,
    /// The rows of the block in which the struct is not null. No bit past its end is set.
    pub struct_validity: Mask,
    /// The rows whose result is arbitrary, because an operand or an intermediate result is out of range.
    pub undecided: Mask,
}

impl<'a> BlockEvaluator<'a> {
    pub fn new(column: &'a DenseColumn, rows: Range<usize>) -> Self {
        Self { column, struct_validity: column.get_validity_mask(rows.clone()), rows, undecided: Mask::NONE }
    }

    /// The rows that the scalar evaluator has to decide.
    pub fn get_undecided_rows(&self) -> Mask {
        self.undecided & self.struct_validity
    }

    /// Each case is a call, which keeps the stack frames of a deep expression small.
    pub fn evaluate(&mut self, expr: &'a Expr) -> Block<'a> {
        match expr {
            Expr::Bool(value) => {
                Block::from_values(BlockValues::Bool(if *value { Mask::ALL } else { Mask::NONE }))
            }
            Expr::Scaled(units) => self.repeat_units(*units),
            Expr::Float(value) => {
                Block::from_values(BlockValues::Float(vec![*value; self.rows.len()].into()))
            }
            Expr::String(text) => Block::from_values(BlockValues::String(vec![text; self.rows.len()])),
            Expr::Read(path) => self.read_operand(path),
            Expr::EnumValue(inner, values) => look_up_enum_values(self.evaluate(inner), values),
            Expr::Scale(inner, factor) | Expr::Saturate(inner, factor) => self.rescale_units(inner, *factor),
            // Every `i64` is within the range of both integers and decimals.
            Expr::Arithmetic(operator, operands, _) => {
                let operands = self.evaluate_pair(operands);
                self.apply_operator(*operator, operands)
            }
            Expr::Compare(comparison, operands) => self.evaluate_comparison(*comparison, operands),
            Expr::Logic(deciding, operands) => combine_conditions(*deciding, self.evaluate_pair(operands)),
            Expr::Not(inner) => Block::from_ternary(self.evaluate(inner).to_ternary().negate()),
            Expr::IsPresent(path) => self.test_for_presence(path),
            Expr::IsNull(inner) => self.test_for_null(inner),
            Expr::Length(inner) => measure_lengths(self.evaluate(inner)),
            Expr::Coalesce(operands) => self.evaluate(&operands[0]).coalesce(self.evaluate(&operands[1])),
            Expr::Aggregate { fold, list, element_path, range } => {
                self.fold_lists(*fold, list, element_path, *range).unwrap_or(Block::NULL)
            }
        }
    }

    fn evaluate_pair(&mut self, [left, right]: &'a [Expr; 2]) -> [Block<'a>; 2] {
        [self.evaluate(left), self.evaluate(right)]
    }

    fn repeat_units(&mut self, units: i128) -> Block<'a> {
        let Ok(units) = i64::try_from(units) else {
            self.undecided = Mask::ALL;
            return Block::NULL;
        };
        Block::from_values(BlockValues::Scaled(vec![units; self.rows.len()].into()))
    }

    fn rescale_units(&mut self, inner: &'a Expr, factor: i128) -> Block<'a> {
        // A literal is rescaled once.
        if let Expr::Scaled(units) = inner {
            return self.repeat_units(units.saturating_mul(factor));
        }
        let operands = [self.evaluate(inner), self.repeat_units(factor)];
        self.apply_operator(Operator::Multiply, operands)
    }

    fn read_operand(&mut self, path: &[Access]) -> Block<'a> {
        let Some(selection) = Selection::new(self.column, self.rows.clone(), path) else {
            return Block::NULL;
        };
        let validity = selection.validity;
        let range = selection.range.clone();
        let values = match Slots::new(selection.column) {
            // This is a null column. Only `is_null` takes any other, and it reads no values.
            Slots::Opaque => return Block::NULL,
            Slots::Bool(bits) => BlockValues::Bool(selection.select_bits(bits)),
            Slots::Scaled(slots) => {
                let values = selection.select_values(slots.load_rows(range));
                if slots.can_exceed_int64() && values.contains(&OUT_OF_RANGE) {
                    self.undecided |=
                        validity & Mask::from_flags(values.iter().map(|&value| value == OUT_OF_RANGE));
                }
                BlockValues::Scaled(values)
            }
            Slots::Float(slots) => BlockValues::Float(selection.select_values(slots.load_rows(range))),
            Slots::String(strings) => {
                let get_string = |(index, row)| if validity.get(index) { strings.value(row) } else { "" };
                BlockValues::String(selection.iter_rows().enumerate().map(get_string).collect())
            }
            Slots::List(offsets) => BlockValues::Scaled(
                selection.iter_rows().map(|row| get_item_range(offsets, row).len() as i64).collect(),
            ),
        };
        Block { validity, values }
    }

    fn test_for_null(&mut self, inner: &'a Expr) -> Block<'a> {
        let validity = match inner {
            Expr::Read(path) => Selection::new(self.column, self.rows.clone(), path)
                .map_or(Mask::NONE, |selection| selection.validity),
            Expr::EnumValue(index, _) => return self.test_for_null(index),
            _ => self.evaluate(inner).validity,
        };
        Block::from_values(BlockValues::Bool(!validity))
    }

    fn test_for_presence(&self, path: &[Access]) -> Block<'a> {
        let flags = self.rows.clone().map(|row| ColumnRow { column: self.column, row }.is_present(path));
        Block::from_values(BlockValues::Bool(Mask::from_flags(flags)))
    }

    fn apply_operator(&mut self, operator: Operator, [left, right]: [Block<'a>; 2]) -> Block<'a> {
        let validity = left.validity & right.validity;
        let (values, overflowed) = match (&left.values, &right.values) {
            (BlockValues::Scaled(left), BlockValues::Scaled(right)) => {
                let (results, overflowed) = specialize!(
                    OPERATOR: Operator { Add, Subtract, Multiply, Divide } = operator,
                    apply_to_integers(left, right, |left, right| OPERATOR.apply_to_int64(left, right))
                );
                (BlockValues::Scaled(results.into()), overflowed)
            }
            (BlockValues::Float(left), BlockValues::Float(right)) => {
                let results: Vec<_> = specialize!(
                    OPERATOR: Operator { Add, Subtract, Multiply, Divide } = operator,
                    zip(&**left, &**right).map(|(&left, &right)| OPERATOR.apply_to_floats(left, right)).collect()
                );
                let overflowed = find_non_finite(&results);
                (BlockValues::Float(results.into()), overflowed)
            }
            _ => return Block::NULL,
        };
        self.undecided |= overflowed & validity;
        Block { validity, values }
    }

    fn evaluate_comparison(&mut self, comparison: Comparison, operands: &'a [Expr; 2]) -> Block<'a> {
        // An enum's index tells whether it equals a literal, without reading its text.
        let operands = if let [Expr::EnumValue(inner, values), Expr::String(text)]
        | [Expr::String(text), Expr::EnumValue(inner, values)] = operands
            && matches!(comparison, Comparison::Equal | Comparison::NotEqual)
            && let Some(index) = values.iter().position(|value| value == text)
        {
            [self.evaluate(inner), self.repeat_units(index as i128)]
        } else {
            self.evaluate_pair(operands)
        };
        compare_blocks(comparison, operands)
    }
}

fn combine_conditions<'a>(deciding: bool, [left, right]: [Block<'a>; 2]) -> Block<'a> {
    Block::from_ternary(left.to_ternary().combine(deciding, right.to_ternary()))
}

fn look_up_enum_values<'a>(block: Block<'a>, values: &'a [String]) -> Block<'a> {
    let BlockValues::Scaled(indices) = block.values else { return Block::NULL };
    let look_up = |&index: &i64| values.get(index as usize).map_or("", String::as_str);
    Block { validity: block.validity, values: BlockValues::String(indices.iter().map(look_up).collect()) }
}

fn measure_lengths(block: Block<'_>) -> Block<'_> {
    // A list or a map is read as its length.
    let BlockValues::String(strings) = &block.values else { return block };
    let lengths = strings.iter().map(|text| count_characters(text)).collect();
    Block { validity: block.validity, values: BlockValues::Scaled(lengths) }
}

/// The results, and the rows in which they overflow.
fn apply_to_integers(
    left: &[i64],
    right: &[i64],
    apply: impl Fn(i64, i64) -> Option<i64>,
) -> (Vec<i64>, Mask) {
    let iter_results = || zip(left, right).map(|(&left, &right)| apply(left, right));
    let mut has_overflow = false;
    let mut results = vec![0; left.len()];
    for (slot, result) in results.iter_mut().zip(iter_results()) {
        has_overflow |= result.is_none();
        *slot = result.unwrap_or(0);
    }
    if !has_overflow {
        return (results, Mask::NONE);
    }
    (results, Mask::from_flags(iter_results().map(|result| result.is_none())))
}

pub(super) fn find_non_finite(values: &[f64]) -> Mask {
    Mask::from_flags(values.iter().map(|value| !value.is_finite()))
}

fn compare_blocks<'a>(comparison: Comparison, [left, right]: [Block<'a>; 2]) -> Block<'a> {
    let results = match (&left.values, &right.values) {
        (BlockValues::Scaled(left), BlockValues::Scaled(right)) => compare_values(comparison, left, right),
        (BlockValues::Float(left), BlockValues::Float(right)) => compare_values(comparison, left, right),
        (BlockValues::String(left), BlockValues::String(right)) => compare_values(comparison, left, right),
        (&BlockValues::Bool(left), &BlockValues::Bool(right)) => {
            let mut results = Mask::NONE;
            for (left_value, left_rows) in [(false, !left), (true, left)] {
                for (right_value, right_rows) in [(false, !right), (true, right)] {
                    if comparison.holds_for(left_value, right_value) {
                        results |= left_rows & right_rows;
                    }
                }
            }
            results
        }
        _ => return Block::NULL,
    };
    Block { validity: left.validity & right.validity, values: BlockValues::Bool(results) }
}

fn compare_values<T: PartialOrd + Copy>(comparison: Comparison, left: &[T], right: &[T]) -> Mask {
    specialize!(
        COMPARISON: Comparison { Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual } = comparison,
        Mask::from_flags(zip(left, right).map(|(&left, &right)| COMPARISON.holds_for(left, right)))
    )
}
