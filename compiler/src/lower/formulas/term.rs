//! Typed subexpressions.

use std::fmt;
use std::sync::Arc;

use indenture_runtime::constraints::{
    DecimalConstraints, FloatConstraints, IntConstraints, IntWidth, StringConstraints, TemporalConstraints,
    TemporalKind,
};
use indenture_runtime::json::Number;
use indenture_runtime::model::{Expr, ResultRange, Type, ValueSchema};

/// Why an expression has no type.
pub enum TypeError {
    /// It depends on an unresolved type, so no diagnostic is reported for it.
    Unresolved,
    /// It is ill-typed or malformed.
    Invalid { message: String, hint: Option<String> },
}

pub type TypeResult<T> = Result<T, TypeError>;

impl TypeError {
    pub fn new(message: impl Into<String>) -> Self {
        Self::Invalid { message: message.into(), hint: None }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        match self {
            Self::Invalid { message, hint: _ } => Self::Invalid { message, hint: Some(hint.into()) },
            Self::Unresolved => self,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum ExprType {
    Bool,
    Integer,
    /// With its scale.
    Decimal(u32),
    /// Whether it is `float32`, to which a literal beside it is rounded.
    Float(bool),
    /// With its values, if it comes from an enum.
    String(Option<Arc<[String]>>),
    Temporal(TemporalKind),
    /// The source text of a number literal, which takes the type of the other operand.
    Literal(String),
    /// A list, map, struct, `binary` or `json` value, by that name.
    Other(&'static str),
}

#[derive(Debug, Clone)]
pub struct Term {
    pub expr: Expr,
    pub kind: ExprType,
    pub nullable: bool,
}

impl ExprType {
    pub fn from_type(ty: &Type) -> Self {
        match ty {
            Type::Bool { .. } => Self::Bool,
            Type::Int(_) => Self::Integer,
            Type::Decimal(constraints) => Self::Decimal(constraints.scale),
            Type::Float(constraints) => Self::Float(constraints.is_float32),
            Type::String(_) => Self::String(None),
            Type::Enum(enum_values) => Self::String(Some(enum_values.values().clone())),
            Type::Temporal(constraints) => Self::Temporal(constraints.kind),
            Type::Binary(_) | Type::Struct(_) | Type::List(_) | Type::Map(_) | Type::Json(_) => {
                Self::Other(ty.name())
            }
        }
    }

    /// Returns the range of arithmetic results, or `None` if the type is not numeric.
    pub fn get_result_range(&self) -> Option<ResultRange> {
        match self {
            Self::Integer => Some(ResultRange::Integer),
            Self::Decimal(_) => Some(ResultRange::Decimal),
            Self::Float(_) => Some(ResultRange::Float),
            Self::Bool | Self::String(_) | Self::Temporal(_) | Self::Literal(_) | Self::Other(_) => None,
        }
    }

    pub fn scale(&self) -> u32 {
        if let Self::Decimal(scale) = self { *scale } else { 0 }
    }
}

impl fmt::Display for ExprType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bool => "a boolean",
            Self::Integer => "an integer",
            Self::Decimal(_) => "a decimal",
            Self::Float(_) => "a float",
            Self::String(_) => "a string",
            Self::Temporal(TemporalKind::Date) => "a date",
            Self::Temporal(TemporalKind::Time) => "a time",
            Self::Temporal(TemporalKind::Datetime { utc: true, .. }) => "a datetime",
            Self::Temporal(TemporalKind::Datetime { utc: false, .. }) => "a datetime without a zone",
            Self::Temporal(TemporalKind::Duration { .. }) => "a duration",
            Self::Literal(_) => "a number",
            Self::Other(name) => return write!(f, "a value of type `{name}`"),
        })
    }
}

impl Term {
    /// A term that is never null.
    pub fn new(expr: Expr, kind: ExprType) -> Self {
        Self { expr, kind, nullable: false }
    }

    pub fn literal(digits: String) -> Self {
        Self::new(Expr::Scaled(0), ExprType::Literal(digits))
    }

    /// Fails unless the term has the type `kind`. `consumer` names what needs it in the message.
    pub fn require_kind(self, kind: &ExprType, consumer: &str) -> TypeResult<Self> {
        if self.kind == *kind {
            Ok(self)
        } else {
            Err(TypeError::new(format!("{consumer} needs {kind}, and this is {}", self.kind)))
        }
    }

    /// Converts a number literal to an exact integer or decimal. Any other term is unchanged.
    pub fn resolve_exact_literal(self) -> TypeResult<Self> {
        let ExprType::Literal(digits) = &self.kind else { return Ok(self) };
        let number = Number::split(digits);
        let min_scale = digits
            .split(['e', 'E'])
            .next()
            .and_then(|digits| digits.split_once('.'))
            .map_or(0, |(_, fraction)| fraction.len() as u32);
        let limits = DecimalConstraints::new(DecimalConstraints::MAX_PRECISION, 0).bounds;
        let scale = (min_scale..=DecimalConstraints::MAX_PRECISION)
            .find(|&scale| number.scaled(scale).1)
            .filter(|&scale| limits.contains(number.scaled(scale).0));
        let scale = scale
            .ok_or_else(|| TypeError::new(format!("`{digits}` has more digits than a decimal holds")))?;
        Ok(Self::new(
            Expr::Scaled(number.scaled(scale).0),
            if number.is_integer_literal() { ExprType::Integer } else { ExprType::Decimal(scale) },
        ))
    }

    /// Rounds a number literal to a float of the given width. Any other term is unchanged.
    pub fn resolve_float_literal(self, is_float32: bool) -> TypeResult<Self> {
        let ExprType::Literal(digits) = &self.kind else { return Ok(self) };
        let value = FloatConstraints { is_float32, ..FloatConstraints::default() }
            .read(indenture_runtime::constraints::Token::Number(digits));
        let value = value.map_err(|violation| {
            TypeError::new(format!("`{digits}` can't be a float: {}", violation.message))
        })?;
        Ok(Self::new(Expr::Float(value), ExprType::Float(is_float32)))
    }

    /// Returns the schema of a computed column that stores the term, and the expression.
    pub fn into_column(self) -> TypeResult<(ValueSchema, Expr)> {
        let Self { expr, kind, nullable } = self.resolve_exact_literal()?;
        let ty = match kind {
            ExprType::Bool => Type::Bool { coerce: false },
            ExprType::Integer | ExprType::Literal(_) => Type::Int(IntConstraints::new(IntWidth::I64)),
            ExprType::Decimal(scale) => {
                Type::Decimal(DecimalConstraints::new(DecimalConstraints::MAX_PRECISION, scale))
            }
            ExprType::Float(_) => Type::Float(FloatConstraints::default()),
            ExprType::String(_) => Type::String(StringConstraints::default()),
            ExprType::Temporal(kind) => Type::Temporal(TemporalConstraints::new(kind)),
            ExprType::Other("binary") => {
                return Err(TypeError::new("a computed column can't be of type `binary`"));
            }
            other @ ExprType::Other(_) => {
                return Err(TypeError::new(format!(
                    "a computed column holds a scalar value, and this is {other}"
                )));
            }
        };
        let mut schema = ValueSchema::new(ty);
        schema.nullable = nullable;
        Ok((schema, expr))
    }
}
