//! What the Python package and its Spark jobs need beyond the public API. It may change in any release.

pub use indenture_compiler::export::to_spark as export_spark_schema;
pub use indenture_compiler::{compile_stored_document, compile_str};
pub use indenture_runtime::json::Document;
pub use indenture_runtime::model::Field;
pub use indenture_runtime::partitions;
