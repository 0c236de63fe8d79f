//! Converts Arrow data from other programs to the few types that the engine handles, with no value changed.
//!
//! [`normalize_schema`] chooses the types, and [`normalize_batch`] converts arrays to them.

mod arrays;
mod scalars;
mod schema;

pub(crate) use arrays::{ArrayNormalizer, normalize_batch};
pub(crate) use schema::{
    UNSPECIFIED_UNIT_KEY, UNSPECIFIED_ZONE_KEY, normalize_schema, normalize_schema_leniently,
};
