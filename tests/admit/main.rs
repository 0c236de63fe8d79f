//! Admission through the library: verdicts, tables, files and their properties.
#![cfg(feature = "polars")]

mod arrow_input;
mod binary;
mod columnar;
mod compatibility;
mod csv_columns;
mod directories;
mod durations;
mod exported_json;
mod expressions;
mod fast_paths;
mod formats;
mod inputs;
mod json_constraints;
mod kernels;
mod lenient_cells;
mod parity;
mod parquet_input;
mod properties;
mod publishing;
mod random;
mod reporting;
mod support;
mod tables;
mod tampering;
mod temporal;
mod unions;
mod verdicts;
mod verification;
mod workbooks;
mod zones;
