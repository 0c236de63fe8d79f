//! What the `indenture` command needs beyond the public API. It may change in any release.

pub use indenture_runtime::util::parameter::Parameter;

/// Compiling, generating, importing and inferring contracts.
pub mod contracts {
    pub use indenture_compiler::{
        Compiled, Proposal, check_file, check_with, compile_file, decode_source, export, import, infer,
        limits, list_contract_files, rust,
    };
}

/// The rejected records and the statistics of a published directory.
#[cfg(feature = "io")]
pub mod dataset {
    pub use indenture_runtime::{ColumnStatistics, Quarantined, Reject, StandaloneFormat, StandaloneRecord};
}

/// Guarded reads and atomic writes of files.
#[cfg(feature = "io")]
pub mod files {
    pub use indenture_runtime::storage::{
        ProtectedFiles, abandon_all, resolve_directory_links, resolve_output_path, write_file,
    };
    pub use indenture_runtime::{GuardedReader, is_reading_table};
}

/// The scans of input data behind `infer`, `drift` and `diff --data`.
#[cfg(feature = "io")]
pub mod profile {
    pub use indenture_runtime::InputScanner;
    pub use indenture_runtime::profile::{Change, Drift, Impact, SuggestedFix};
}

/// Escaping of text for terminals and Markdown.
pub mod text {
    pub use indenture_compiler::markdown;
    pub use indenture_runtime::util::escape::{escape_control_chars, escape_control_chars_in_json};
}
