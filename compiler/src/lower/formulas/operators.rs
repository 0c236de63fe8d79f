//! Type unification of operands, and the binary operators that need it.

use indenture_runtime::constraints::{DecimalConstraints, TemporalKind};
use indenture_runtime::model::{Comparison, Expr, Operator};

use super::term::{ExprType, Term, TypeError, TypeResult};
use crate::lower::suggest;

/// Multiplies the units of an expression by a factor.
type Rescale = fn(Box<Expr>, i128) -> Expr;

/// Two operands, with the type that they now share and whether either can be null.
pub struct Operands {
    pub exprs: Box<[Expr; 2]>,
    pub kind: ExprType,
    pub nullable: bool,
}

pub fn check_arithmetic(operator: Operator, symbol: &str, left: Term, right: Term) -> TypeResult<Term> {
    let are_literals = matches!((&left.kind, &right.kind), (ExprType::Literal(_), ExprType::Literal(_)));
    let (left, right) = if operator == Operator::Divide && are_literals {
        (left.resolve_float_literal(false)?, right)
    } else {
        (left, right)
    };
    let (left, right) = resolve_literals(left, right, false)?;
    let product_scale = left.kind.scale() + right.kind.scale();
    let unchanged: Rescale = |expr, _| *expr;
    let Operands { exprs, kind, nullable } = unify_operands(
        left,
        right,
        symbol,
        if operator == Operator::Multiply { unchanged } else { Expr::Scale },
    )?;
    let range = kind
        .get_result_range()
        .ok_or_else(|| TypeError::new(format!("`{symbol}` needs numbers, and this is {kind}")))?;
    let kind = match (kind, operator) {
        (ExprType::Float(_), _) => ExprType::Float(false),
        (kind, Operator::Divide) => {
            return Err(TypeError::new(format!(
                "`/` is for floats, since dividing {kind} could lose digits"
            ))
            .hint("multiply the other side instead"));
        }
        (ExprType::Decimal(_), Operator::Multiply) if product_scale > DecimalConstraints::MAX_PRECISION => {
            return Err(TypeError::new(format!(
                "this product would have {product_scale} decimal places, and a decimal has at most 38"
            )));
        }
        (ExprType::Decimal(_), Operator::Multiply) => ExprType::Decimal(product_scale),
        (kind, _) => kind,
    };
    Ok(Term { expr: Expr::Arithmetic(operator, exprs, range), kind, nullable })
}

pub fn check_comparison(comparison: Comparison, symbol: &str, left: Term, right: Term) -> TypeResult<Term> {
    if matches!(comparison, Comparison::Equal | Comparison::NotEqual) {
        check_enum_literal(&left, &right).and(check_enum_literal(&right, &left))?;
    }
    let (left, right) = resolve_literals(left, right, true)?;
    let Operands { exprs, nullable, .. } = unify_operands(left, right, symbol, Expr::Saturate)?;
    Ok(Term { expr: Expr::Compare(comparison, exprs), kind: ExprType::Bool, nullable })
}

pub fn check_coalesce(left: Term, right: Term) -> TypeResult<Term> {
    let nullable = left.nullable && right.nullable;
    let (left, right) = resolve_literals(left, right, true)?;
    let Operands { exprs, kind, .. } = unify_operands(left, right, "coalesce", Expr::Scale)?;
    Ok(Term { expr: Expr::Coalesce(exprs), kind, nullable })
}

/// Rejects an equality test against a string that is not a value of the enum, since its result is constant.
fn check_enum_literal(enum_value: &Term, other: &Term) -> TypeResult<()> {
    match (&enum_value.kind, &other.expr) {
        (ExprType::String(Some(values)), Expr::String(text)) if !values.contains(text) => {
            Err(TypeError::new(format!("the enum has no value `{text}`"))
                .hint(suggest::format_suggestion(text, values.iter().map(String::as_str))))
        }
        _ => Ok(()),
    }
}

/// Gives a literal the type of the other operand. With `as_stored`, a literal beside a `float32` is rounded
/// to `float32`, as the stored value was.
fn resolve_literals(left: Term, right: Term, as_stored: bool) -> TypeResult<(Term, Term)> {
    let resolve = |term: Term, other: &ExprType| match (other, &term.expr) {
        (ExprType::Float(is_float32), _) => term.resolve_float_literal(*is_float32 && as_stored),
        (ExprType::Temporal(kind), Expr::String(text)) => match kind.parse_iso(text) {
            Some((units, true)) if kind.limits().contains(units) => {
                Ok(Term::new(Expr::Scaled(units), other.clone()))
            }
            _ => Err(TypeError::new(format!("`{text}` is not {other} that the field can hold"))
                .hint(format!("write it like \"{}\"", kind.format_value(0)))),
        },
        _ => term.resolve_exact_literal(),
    };
    let left_kind = left.kind.clone();
    let left = resolve(left, &right.kind)?;
    Ok((left, resolve(right, &left_kind)?))
}

fn unify_operands(left: Term, right: Term, symbol: &str, rescale: Rescale) -> TypeResult<Operands> {
    let kind = match (&left.kind, &right.kind) {
        (ExprType::Bool, ExprType::Bool) => ExprType::Bool,
        (ExprType::Integer, ExprType::Integer) => ExprType::Integer,
        (ExprType::Integer | ExprType::Decimal(_), ExprType::Integer | ExprType::Decimal(_)) => {
            ExprType::Decimal(left.kind.scale().max(right.kind.scale()))
        }
        (ExprType::Float(is_left_float32), ExprType::Float(is_right_float32)) => {
            ExprType::Float(*is_left_float32 && *is_right_float32)
        }
        (ExprType::String(_), ExprType::String(_)) => ExprType::String(None),
        (
            ExprType::Temporal(TemporalKind::Datetime { unit: left_unit, utc }),
            ExprType::Temporal(TemporalKind::Datetime { unit: right_unit, utc: right_utc }),
        ) if utc == right_utc => {
            let unit = std::cmp::max_by_key(*left_unit, *right_unit, |unit| unit.fraction_digits());
            ExprType::Temporal(TemporalKind::Datetime { unit, utc: *utc })
        }
        (
            ExprType::Temporal(TemporalKind::Duration { unit: left_unit }),
            ExprType::Temporal(TemporalKind::Duration { unit: right_unit }),
        ) => {
            let unit = std::cmp::max_by_key(*left_unit, *right_unit, |unit| unit.fraction_digits());
            ExprType::Temporal(TemporalKind::Duration { unit })
        }
        (ExprType::Temporal(_), ExprType::Temporal(_)) if left.kind == right.kind => left.kind.clone(),
        (left_kind, right_kind) => {
            let error = TypeError::new(format!("`{symbol}` can't take {left_kind} and {right_kind}"));
            let mixes_floats =
                left_kind.get_result_range().is_some() && right_kind.get_result_range().is_some();
            return Err(if mixes_floats {
                error.hint("a float mixes with other numbers only through literals, since the other could be rounded")
            } else {
                error
            });
        }
    };
    let nullable = left.nullable || right.nullable;
    let convert = |term: Term| match (&term.kind, &kind) {
        (ExprType::Temporal(own), ExprType::Temporal(shared)) if own != shared => {
            rescale(Box::new(term.expr), own.unit_nanos() / shared.unit_nanos())
        }
        (own, shared) if own.scale() < shared.scale() => {
            rescale(Box::new(term.expr), 10_i128.pow(shared.scale() - own.scale()))
        }
        _ => term.expr,
    };
    Ok(Operands { exprs: Box::new([convert(left), convert(right)]), kind, nullable })
}
