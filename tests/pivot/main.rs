//! Pivots through the library: what is kept, what is refused, and round-trip checks.
#![cfg(feature = "polars")]

mod comparison;
mod files;
mod properties;
mod refusals;
mod reshaping;
mod support;
