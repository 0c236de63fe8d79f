//! Checks and computed columns, once the compiler has given every part a type.

use std::sync::Arc;

/// An expression, as source text and as a typed tree.
#[derive(Debug, Clone)]
pub struct Formula {
    /// Its text, with regular spacing.
    pub source: String,
    /// Its typed tree.
    pub expr: Expr,
}

/// A condition across a struct's fields.
#[derive(Debug, Clone)]
pub struct Check {
    /// The end of the path of its violation.
    pub name: String,
    /// The record is rejected where this is false.
    pub formula: Formula,
}

/// One segment of the path from a value to a value nested in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// The struct's member with this index.
    Member(usize),
    /// The list's element with this index, or null past its end.
    Element(usize),
}

/// `+`, `-`, `*` or `/`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant is the operation of that name")]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// `==`, `!=`, `<`, `<=`, `>` or `>=`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant is the relation of that name")]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// The function that reduces a list to one value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant is the operation of that name")]
pub enum Aggregate {
    Sum,
    Min,
    Max,
}

/// An expression whose operands are known to have matching types. Integers, decimals and temporal
/// values are all integer counts of units, and both sides of an operator have been given the same unit.
#[derive(Debug, Clone)]
pub enum Expr {
    /// `true` or `false`.
    Bool(bool),
    /// A number of units.
    Scaled(i128),
    /// A float.
    Float(f64),
    /// A string.
    String(String),
    /// The value at this path in the struct.
    Read(Vec<Access>),
    /// The text of an enum's index among these values.
    EnumValue(Box<Expr>, Arc<[String]>),
    /// Units multiplied by this factor for arithmetic, which may overflow.
    Scale(Box<Expr>, i128),
    /// Units multiplied by this factor for a comparison, saturating on overflow.
    Saturate(Box<Expr>, i128),
    /// Arithmetic. An integer or decimal result outside the range overflows, and so does a float that is not finite.
    Arithmetic(Operator, Box<[Expr; 2]>, ResultRange),
    /// A comparison.
    Compare(Comparison, Box<[Expr; 2]>),
    /// `&&` if the deciding value is false, and `||` if it is true.
    Logic(bool, Box<[Expr; 2]>),
    /// `!`.
    Not(Box<Expr>),
    /// `is_null`.
    IsNull(Box<Expr>),
    /// `is_present` of the field at this path, which has `track_presence`.
    IsPresent(Vec<Access>),
    /// `len` of a string, list or map.
    Length(Box<Expr>),
    /// `coalesce`.
    Coalesce(Box<[Expr; 2]>),
    /// A fold over one value in each element of a list.
    Aggregate {
        /// Which fold.
        fold: Aggregate,
        /// The path of the list.
        list: Vec<Access>,
        /// The path from each element to its value.
        element_path: Vec<Access>,
        /// The valid range of a sum.
        range: ResultRange,
    },
}

/// The type of the result of arithmetic.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ResultRange {
    /// An `int64`.
    Integer,
    /// A decimal of 38 digits.
    Decimal,
    /// A `float64`.
    Float,
}

impl Expr {
    /// Calls `visit` with the path of every value that it reads.
    pub(crate) fn visit_paths(&self, visit: &mut impl FnMut(&[Access])) {
        match self {
            Self::Bool(_) | Self::Scaled(_) | Self::Float(_) | Self::String(_) => {}
            Self::Read(path) | Self::IsPresent(path) => visit(path),
            Self::Aggregate { list, element_path: part, .. } => {
                visit(&[list, &[Access::Element(0)][..], part].concat())
            }
            Self::EnumValue(inner, _)
            | Self::Scale(inner, _)
            | Self::Saturate(inner, _)
            | Self::Not(inner)
            | Self::IsNull(inner)
            | Self::Length(inner) => inner.visit_paths(visit),
            Self::Arithmetic(_, operands, _)
            | Self::Compare(_, operands)
            | Self::Logic(_, operands)
            | Self::Coalesce(operands) => {
                for operand in operands.iter() {
                    operand.visit_paths(visit);
                }
            }
        }
    }
}
