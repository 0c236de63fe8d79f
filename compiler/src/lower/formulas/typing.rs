//! Type checking of each form of expression.

use std::collections::HashSet;

use indenture_runtime::json::Number;
use indenture_runtime::model::{Aggregate, Comparison, Expr, Operator, StructSchema};
use quote::ToTokens;
use syn::{Expr as Syntax, Lit, UnOp};

use super::operators::{check_arithmetic, check_coalesce, check_comparison};
use super::syntax::format_expression;
use super::term::{ExprType, Term, TypeError, TypeResult};
use crate::lower::suggest;

const FUNCTIONS: [&str; 8] = ["len", "is_null", "is_present", "coalesce", "sum", "min", "max", "field"];

/// The fields and computed columns that an expression can refer to.
pub struct Scope<'a> {
    pub structure: &'a StructSchema,
    pub path: &'a str,
    /// The paths of the values whose types are unresolved.
    pub placeholders: &'a HashSet<String>,
    /// The names of the computed columns whose types are unresolved.
    pub unresolved_columns: &'a [&'a str],
}

impl Scope<'_> {
    pub fn check_expression(&self, syntax: &Syntax) -> TypeResult<Term> {
        if let Some(resolved) = self.resolve_path(syntax) {
            return Ok(resolved?.into_term());
        }
        match syntax {
            Syntax::Paren(inner) => self.check_expression(&inner.expr),
            Syntax::Lit(literal) => check_literal(&literal.lit),
            Syntax::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => {
                check_negation(self.check_expression(expr)?)
            }
            Syntax::Unary(syn::ExprUnary { op: UnOp::Not(_), expr, .. }) => {
                let term = self.check_expression(expr)?.require_kind(&ExprType::Bool, "`!`")?;
                Ok(Term { expr: Expr::Not(Box::new(term.expr)), ..term })
            }
            Syntax::Binary(binary) => check_binary(
                &binary.op.to_token_stream().to_string(),
                self.check_expression(&binary.left)?,
                self.check_expression(&binary.right)?,
            ),
            Syntax::Call(call) => {
                self.check_call(&format_expression(&call.func), &call.args.iter().collect::<Vec<_>>())
            }
            Syntax::Assign(_) => Err(TypeError::new("`=` assigns").hint("compare with `==`")),
            other => Err(reject_syntax(&format_expression(other))),
        }
    }

    fn check_call(&self, name: &str, arguments: &[&Syntax]) -> TypeResult<Term> {
        match (name, arguments) {
            ("sum", [list]) => self.check_aggregate(Aggregate::Sum, name, list),
            ("min", [list]) => self.check_aggregate(Aggregate::Min, name, list),
            ("max", [list]) => self.check_aggregate(Aggregate::Max, name, list),
            ("coalesce", [first, second]) => {
                check_coalesce(self.check_expression(first)?, self.check_expression(second)?)
            }
            ("is_null", [value]) => Ok(Term::new(
                Expr::IsNull(Box::new(self.check_expression(value)?.resolve_exact_literal()?.expr)),
                ExprType::Bool,
            )),
            ("is_present", [field]) => self.check_presence_test(field),
            ("len", [value]) => match self.check_expression(value)? {
                Term { expr, kind: ExprType::String(_) | ExprType::Other("list" | "map"), nullable } => {
                    Ok(Term { expr: Expr::Length(Box::new(expr)), kind: ExprType::Integer, nullable })
                }
                other => Err(TypeError::new(format!(
                    "`len` needs a string, a list or a map, and this is {}",
                    other.kind
                ))),
            },
            ("coalesce", _) => Err(TypeError::new("`coalesce` takes two arguments")),
            _ if FUNCTIONS.contains(&name) => Err(TypeError::new(format!("`{name}` takes one argument"))),
            _ => Err(TypeError::new(format!("there is no function `{name}`"))
                .hint(suggest::format_suggestion(name, FUNCTIONS.into_iter()))),
        }
    }
}

fn check_literal(literal: &Lit) -> TypeResult<Term> {
    let number = |digits: &str| Number::is_valid(digits).then(|| Term::literal(digits.to_owned()));
    let term = match literal {
        Lit::Bool(value) => Some(Term::new(Expr::Bool(value.value), ExprType::Bool)),
        Lit::Str(text) if text.suffix().is_empty() => {
            Some(Term::new(Expr::String(text.value()), ExprType::String(None)))
        }
        Lit::Int(int) if int.suffix().is_empty() => number(int.base10_digits()),
        Lit::Float(float) if float.suffix().is_empty() => number(float.base10_digits()),
        _ => None,
    };
    let source = literal.to_token_stream();
    term.ok_or_else(|| {
        TypeError::new(format!("`{source}` is not a literal"))
            .hint("write a number such as `12` or `0.5`, or a string in double quotes")
    })
}

fn check_negation(term: Term) -> TypeResult<Term> {
    match &term.kind {
        ExprType::Literal(digits) => {
            Ok(Term::literal(digits.strip_prefix('-').map_or_else(|| format!("-{digits}"), str::to_owned)))
        }
        kind => {
            // A change of sign rounds nothing, so a float keeps its width.
            let float_kind = matches!(kind, ExprType::Float(_)).then(|| kind.clone());
            let negated = check_arithmetic(Operator::Multiply, "-", Term::literal("-1".to_owned()), term)?;
            Ok(Term { kind: float_kind.unwrap_or(negated.kind), ..negated })
        }
    }
}

fn check_binary(symbol: &str, left: Term, right: Term) -> TypeResult<Term> {
    match symbol {
        "+" => check_arithmetic(Operator::Add, symbol, left, right),
        "-" => check_arithmetic(Operator::Subtract, symbol, left, right),
        "*" => check_arithmetic(Operator::Multiply, symbol, left, right),
        "/" => check_arithmetic(Operator::Divide, symbol, left, right),
        "==" => check_comparison(Comparison::Equal, symbol, left, right),
        "!=" => check_comparison(Comparison::NotEqual, symbol, left, right),
        "<" => check_comparison(Comparison::Less, symbol, left, right),
        "<=" => check_comparison(Comparison::LessOrEqual, symbol, left, right),
        ">" => check_comparison(Comparison::Greater, symbol, left, right),
        ">=" => check_comparison(Comparison::GreaterOrEqual, symbol, left, right),
        "&&" | "||" => {
            let consumer = format!("`{symbol}`");
            let left = left.require_kind(&ExprType::Bool, &consumer)?;
            let right = right.require_kind(&ExprType::Bool, &consumer)?;
            let nullable = left.nullable || right.nullable;
            Ok(Term {
                expr: Expr::Logic(symbol == "||", Box::new([left.expr, right.expr])),
                kind: ExprType::Bool,
                nullable,
            })
        }
        _ => Err(reject_syntax(symbol)),
    }
}

fn reject_syntax(source: &str) -> TypeError {
    TypeError::new(format!("an expression can't have `{source}`"))
        .hint("there are fields, literals, `+ - * /`, comparisons, `&& || !`, `len`, `is_null`, `coalesce`, `sum`, `min` and `max`")
}
