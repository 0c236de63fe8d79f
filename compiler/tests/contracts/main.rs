//! Tests of the contract compiler: diagnostics, includes, limits, diffs, import and export, and sampling.

mod avro;
mod diagnostics;
mod diff;
mod includes;
mod interchange;
mod json_constraints;
mod json_schema;
mod limits;
mod mutation;
mod sample;
mod serialization;
mod support;
mod unions;
