//! Compiles contracts.
//!
//! ```
//! let yaml = "contract: readings\nversion: 1.0.0\nfields:\n  level: { type: uint8, max: 100 }\n";
//! let contract = indenture_compiler::compile_str(yaml, "readings.yaml")?.contract;
//! assert!(contract.check_json(r#"{"level": 101}"#).is_err());
//! # Ok::<(), indenture_compiler::Error>(())
//! ```

pub mod derive;
pub mod diff;
pub mod export;
pub mod import;
pub mod infer;
pub mod limits;
pub mod markdown;
pub mod rust;

mod build;
mod compile;
mod compiled;
mod diagnostic;
mod draft;
mod ecma;
mod error;
mod files;
mod load;
mod lower;
mod node;
mod propose;
mod sample;
mod yaml;

pub use build::build;
pub use compile::{
    check_file, check_with, compile_document, compile_file, compile_stored_document, compile_str,
    compile_with,
};
pub use compiled::Compiled;
pub use diagnostic::Diagnostic;
pub use error::Error;
pub use files::{decode_source, list_contract_files};
#[doc(hidden)]
pub use lower::keywords;
pub use node::Span;
pub use propose::Proposal;
pub use sample::Sampler;
