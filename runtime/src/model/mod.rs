//! The resolved contract. YAML and attributes both lower to it, and everything else reads it.

mod contract;
mod csv;
mod document;
mod expression;
mod input_type;
mod json_constraints;
pub mod layout;
mod partition;
mod pivot;
mod schema;
mod snapshot;
mod structs;
mod unions;
mod value;
mod value_json;

pub use contract::{Contract, ContractHeader, DeclarationError, Examples, Hooks, KeyField, RejectExample};
pub use csv::{CsvOptions, CsvSymbol, DecimalMark, EmptyRows, TextEncoding};
pub use expression::{Access, Aggregate, Check, Comparison, Expr, Formula, Operator, ResultRange};
pub use input_type::InputType;
pub use json_constraints::{JsonConstraints, JsonDefinitions, JsonReference};
pub(crate) use partition::{PartitionField, PartitionValue};
pub use pivot::{PivotFields, PivotOptions};
pub use schema::{Field, FieldRole, ListSchema, MapSchema, Type, ValueSchema};
pub use structs::{StructSchema, UnknownPolicy};
pub(crate) use unions::visit_variant;
pub use unions::{UnionFields, VariantTable};
pub use value::{ChildKey, ChildVisitor, Container, DefaultFn, RecordValidatorFn, Value, ValueVisitor};
