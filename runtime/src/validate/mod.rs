//! The record validator: one traversal of a record, directed by its contract.
//!
//! A [`ValueDecoder`] checks each value as it decodes it, from JSON text or from a
//! [`Value`](crate::model::Value). The caller decides what to do with the result: a generated struct
//! assigns it to a field, and a column builder appends it.

mod arena;
mod collections;
mod collector;
mod context;
mod decoder;
mod discard;
mod evaluate;
mod json_constraints;
mod null_values;
mod numbers;
mod object;
mod operators;
mod scalars;
mod stored;
mod supplied;
mod tokens;
mod unions;

pub use collector::{DecodeError, DecodeResult};
pub use context::ValidationContext;
pub(crate) use context::make_too_long_violation;
pub use decoder::ValueDecoder;
pub use evaluate::ExprValue;
pub use stored::StoredRecord;
#[cfg(feature = "io")]
pub(crate) use {
    context::decode_utf8,
    evaluate::{Evaluator, OperandSource},
    numbers::{PlainNumber, parse_plain_decimal, parse_short_integer, parse_small_float},
    object::{DecodeMember, ObjectDecoder},
    operators::{Ternary, count_characters},
    tokens::{check_single_value, read_lenient_token},
};
