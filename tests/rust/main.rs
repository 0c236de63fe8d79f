//! The Rust interface: generated and derived types, their frames and their snapshots.
#![deny(warnings)]

mod attributes;
mod check_functions;
mod csv_options;
mod defaults;
mod equivalence;
#[cfg(feature = "polars")]
mod frames;
mod generated;
mod json_constraints;
mod names;
#[cfg(feature = "polars")]
mod pivots;
#[allow(dead_code, unused_imports, reason = "the `admit` suite uses the rest of the module")]
#[path = "../admit/random/mod.rs"]
mod random;
mod records;
mod serializers;
mod support;
mod unions;
mod values;
