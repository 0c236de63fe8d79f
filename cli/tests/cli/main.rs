//! The command, run as users run it.

mod admit;
mod contracts;
mod csv;
mod csv_exports;
mod csv_options;
mod diff;
mod directories;
mod drift;
mod encodings;
mod exported_json;
mod failures;
mod infer;
mod lenient_dates;
mod manual;
mod messages;
mod outputs;
mod partitions;
mod pivot;
mod rejects;
mod report;
mod support;
mod unions;
mod workbooks;
