//! Records as Rust values.
//!
//! A type says what it is in a [`Declaration`], from which the compiler assembles its contract. It
//! is then read and written as that contract directs, so it has no rules of its own.

mod binary;
mod codec;
mod collections;
mod decimal;
mod declaration;
mod defaults;
mod json;
mod optional;
mod record;
mod scalars;
mod serde_probe;
mod stream;
mod temporal;
mod unions;
mod values;

pub use binary::Binary;
pub use codec::FieldCodec;
pub use decimal::Decimal;
pub use declaration::{
    Declaration, FieldDeclaration, StructDeclaration, UnionDeclaration, VariantDeclaration,
};
pub use defaults::{DefaultDeclaration, DefaultSource, visit_default};
pub use json::Json;
pub use optional::Presence;
#[cfg(feature = "io")]
pub(crate) use record::read_record;
pub use record::{Pivot, Record, Variants, deserialize, serialize, validate_as};
pub use serde_probe::{SerdeProbe, SerdeProbeFallback};
pub use stream::Records;
pub use unions::UnionCodec;
pub use values::{MemberVisitor, visit_enum, visit_struct};

pub use crate::model::DeclarationError;
