//! Evaluates an expression on one struct. Null propagates, as in SQL.

use super::arena::CapturedStruct;
use super::operators::{Ternary, count_characters};
use crate::model::{Access, Aggregate, Expr, Operator, ResultRange, Type, Value};

/// The result of an expression.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
#[allow(missing_docs, reason = "the names say it")]
pub enum ExprValue<'a> {
    Null,
    Bool(bool),
    Scaled(i128),
    Float(f64),
    String(&'a str),
    /// A list or a map with its length, or a struct or a binary value.
    Nested(usize),
}

/// A result that is outside the range of its type.
pub(crate) struct Overflow;

type ExprResult<'a> = Result<ExprValue<'a>, Overflow>;

/// The members of one struct: values that were just decoded, or a row of columns.
pub(crate) trait OperandSource<'a>: Copy {
    /// The value at `path`.
    fn read_value(self, path: &[Access]) -> ExprValue<'a>;

    /// Whether the field at `path`, which has `track_presence`, is present, null or not.
    fn is_present(self, path: &[Access]) -> bool;

    /// The value at `element_path` in each element of the list at `list_path`, unless that list is null.
    fn read_elements(
        self,
        list_path: &[Access],
        element_path: &[Access],
    ) -> Option<impl Iterator<Item = ExprValue<'a>>>;
}

/// Defines the result of every expression.
#[derive(Clone, Copy)]
pub(crate) struct Evaluator<S>(pub S);

impl super::ValidationContext {
    /// Evaluates `expr` on the struct that was just validated as the root value. Returns `None` on overflow.
    pub fn evaluate<'a>(&'a self, expr: &'a Expr) -> Option<ExprValue<'a>> {
        let operands = CapturedStruct { arena: &self.arena, first_slot: 0 };
        self.arena.has_slots().then(|| Evaluator(operands).evaluate(expr).ok())?
    }
}

impl<'a, S: OperandSource<'a>> Evaluator<S> {
    /// Reading a field is most of any expression, and is done without a call.
    #[inline(always)]
    pub fn evaluate(self, expr: &'a Expr) -> ExprResult<'a> {
        if let Expr::Read(path) = expr { Ok(self.0.read_value(path)) } else { self.evaluate_operation(expr) }
    }

    fn evaluate_operation(self, expr: &'a Expr) -> ExprResult<'a> {
        let map_non_null = |inner: &'a Expr, transform: &dyn Fn(ExprValue<'a>) -> ExprResult<'a>| match self
            .evaluate(
            inner,
        )? {
            ExprValue::Null => Ok(ExprValue::Null),
            value => transform(value),
        };
        Ok(match expr {
            Expr::Bool(value) => ExprValue::Bool(*value),
            Expr::Scaled(units) => ExprValue::Scaled(*units),
            Expr::Float(value) => ExprValue::Float(*value),
            Expr::String(text) => ExprValue::String(text),
            Expr::Read(_) => self.evaluate(expr)?,
            // A column can hold any index in a row that is rejected for another reason.
            Expr::EnumValue(inner, values) => map_non_null(inner, &|index| {
                values.get(index.units() as usize).map(|text| ExprValue::String(text)).ok_or(Overflow)
            })?,
            Expr::Scale(inner, factor) => map_non_null(inner, &|value| {
                value.units().checked_mul(*factor).map(ExprValue::Scaled).ok_or(Overflow)
            })?,
            Expr::Saturate(inner, factor) => {
                map_non_null(inner, &|value| Ok(ExprValue::Scaled(value.units().saturating_mul(*factor))))?
            }
            Expr::Arithmetic(operator @ (Operator::Add | Operator::Subtract), operands, range)
                if operands.iter().any(|operand| matches!(operand, Expr::Scale(..))) =>
            {
                check_range(*range, self.add_across_scales(*operator, operands)?)?
            }
            Expr::Arithmetic(operator, operands, range) => check_range(
                *range,
                apply_operator(*operator, self.evaluate(&operands[0])?, self.evaluate(&operands[1])?)?,
            )?,
            Expr::Compare(comparison, operands) => {
                match (self.evaluate(&operands[0])?, self.evaluate(&operands[1])?) {
                    (ExprValue::Null, _) | (_, ExprValue::Null) => ExprValue::Null,
                    (left, right) => ExprValue::Bool(comparison.holds_for(left, right)),
                }
            }
            // The right operand is not evaluated once the left decides, so the left can guard it from overflow.
            Expr::Logic(deciding, operands) => match self.evaluate(&operands[0])? {
                left if left == ExprValue::Bool(*deciding) => left,
                left => Ternary::from(left).combine(*deciding, self.evaluate(&operands[1])?.into()).into(),
            },
            Expr::Not(inner) => Ternary::from(self.evaluate(inner)?).negate().into(),
            Expr::IsPresent(path) => ExprValue::Bool(self.0.is_present(path)),
            Expr::IsNull(inner) => ExprValue::Bool(self.evaluate(inner)? == ExprValue::Null),
            Expr::Length(inner) => map_non_null(inner, &|value| {
                Ok(ExprValue::Scaled(if let ExprValue::String(text) = value {
                    count_characters(text).into()
                } else {
                    value.units()
                }))
            })?,
            Expr::Coalesce(operands) => match self.evaluate(&operands[0])? {
                ExprValue::Null => self.evaluate(&operands[1])?,
                known => known,
            },
            Expr::Aggregate { fold, list, element_path: part, range } => {
                self.evaluate_aggregate(*fold, list, part, *range)?
            }
        })
    }

    /// Adds or subtracts decimals of which one has to be rescaled. Only the result can overflow.
    fn add_across_scales(self, operator: Operator, operands: &'a [Expr; 2]) -> ExprResult<'a> {
        let evaluate_unscaled = |operand: &'a Expr| match operand {
            Expr::Scale(inner, factor) => Ok((self.evaluate(inner)?, *factor)),
            _ => Ok((self.evaluate(operand)?, 1)),
        };
        let (left, left_factor) = evaluate_unscaled(&operands[0])?;
        let (right, right_factor) = evaluate_unscaled(&operands[1])?;
        let (ExprValue::Scaled(left), ExprValue::Scaled(mut right)) = (left, right) else {
            return Ok(ExprValue::Null);
        };
        if operator == Operator::Subtract {
            right = right.checked_neg().ok_or(Overflow)?;
        }
        let sum = match right_factor {
            1 => multiply_add(left, left_factor, right),
            _ => multiply_add(right, right_factor, left),
        };
        sum.map(ExprValue::Scaled).ok_or(Overflow)
    }

    #[inline(always)]
    fn evaluate_aggregate(
        self,
        aggregate: Aggregate,
        list_path: &[Access],
        element_path: &[Access],
        range: ResultRange,
    ) -> ExprResult<'a> {
        let Some(values) = self.0.read_elements(list_path, element_path) else { return Ok(ExprValue::Null) };
        let zero = if range == ResultRange::Float { ExprValue::Float(0.0) } else { ExprValue::Scaled(0) };
        let mut result = Ok(if aggregate == Aggregate::Sum { zero } else { ExprValue::Null });
        // The net number of times that a partial sum has wrapped around `i128`.
        let mut wrap_count = 0;
        for value in values {
            // An unknown amount makes the result unknown, even where the others have overflowed.
            if matches!(value, ExprValue::Null) {
                return Ok(ExprValue::Null);
            }
            result = result.and_then(|accumulator| match aggregate {
                Aggregate::Sum
                    if let (ExprValue::Scaled(sum), ExprValue::Scaled(units)) = (accumulator, value) =>
                {
                    let (sum, has_wrapped) = sum.overflowing_add(units);
                    if has_wrapped {
                        wrap_count += units.signum();
                    }
                    Ok(ExprValue::Scaled(sum))
                }
                Aggregate::Sum => apply_operator(Operator::Add, accumulator, value),
                _ if accumulator == ExprValue::Null => Ok(value),
                Aggregate::Min | Aggregate::Max => {
                    aggregate.select_extreme(accumulator, value).ok_or(Overflow)
                }
            });
        }
        if wrap_count != 0 {
            return Err(Overflow);
        }
        if aggregate == Aggregate::Sum { check_range(range, result?) } else { result }
    }
}

#[inline(always)]
fn apply_operator<'a>(operator: Operator, left: ExprValue<'a>, right: ExprValue<'a>) -> ExprResult<'a> {
    match (left, right) {
        (ExprValue::Scaled(left), ExprValue::Scaled(right)) => {
            operator.apply_to_int128(left, right).map(ExprValue::Scaled).ok_or(Overflow)
        }
        (ExprValue::Float(left), ExprValue::Float(right)) => {
            Ok(ExprValue::Float(operator.apply_to_floats(left, right)))
        }
        _ => Ok(ExprValue::Null),
    }
}

/// `units * factor + addend`. It is `Some` for every result of up to 38 digits, even if the product overflows.
#[inline(always)]
fn multiply_add(units: i128, factor: i128, addend: i128) -> Option<i128> {
    match units.checked_mul(factor) {
        Some(product) => product.checked_add(addend),
        None => units.checked_add(addend / factor)?.checked_mul(factor)?.checked_add(addend % factor),
    }
}

#[inline(always)]
fn check_range(range: ResultRange, value: ExprValue<'_>) -> ExprResult<'_> {
    let fits = match (value, range) {
        (ExprValue::Scaled(units), ResultRange::Integer) => i64::try_from(units).is_ok(),
        (ExprValue::Scaled(units), _) => units.unsigned_abs() < 10_u128.pow(38),
        (ExprValue::Float(value), _) => value.is_finite(),
        _ => true,
    };
    if fits { Ok(value) } else { Err(Overflow) }
}

impl From<ExprValue<'_>> for Ternary<bool> {
    fn from(value: ExprValue<'_>) -> Self {
        Self { is_true: value == ExprValue::Bool(true), is_false: value == ExprValue::Bool(false) }
    }
}

impl From<Ternary<bool>> for ExprValue<'_> {
    fn from(Ternary { is_true, is_false }: Ternary<bool>) -> Self {
        if is_true || is_false { Self::Bool(is_true) } else { Self::Null }
    }
}

impl ExprValue<'_> {
    pub(crate) fn units(self) -> i128 {
        match self {
            Self::Scaled(units) => units,
            Self::Nested(length) => length as i128,
            _ => 0,
        }
    }

    /// The value of a computed column of `field_type`, which must hold it. A string is copied to `buffer`,
    /// because decoding it modifies the arena.
    #[inline(always)]
    pub(crate) fn to_value<'b>(
        self,
        field_type: &'b Type,
        buffer: &'b mut String,
    ) -> Result<Value<'b>, Overflow> {
        Ok(match (self, field_type) {
            (Self::Null, _) => Value::Null,
            (Self::Bool(value), _) => Value::Bool(value),
            (Self::Scaled(units), Type::Int(_)) if i64::try_from(units).is_ok() => {
                Value::Scaled { units, scale: 0 }
            }
            (Self::Scaled(units), Type::Decimal(constraints)) if constraints.accepts(units) => {
                Value::from_units(units, field_type)
            }
            (Self::Scaled(units), Type::Temporal(constraints)) if constraints.accepts(units) => {
                Value::from_units(units, field_type)
            }
            (Self::Float(value), Type::Float(constraints)) if value.is_finite() => {
                Value::Float(value, constraints)
            }
            (Self::String(text), _) => {
                text.clone_into(buffer);
                Value::String(buffer)
            }
            (Self::Scaled(_) | Self::Float(_) | Self::Nested(_), _) => return Err(Overflow),
        })
    }
}
