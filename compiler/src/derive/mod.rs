//! The derives: attributes are parsed into nodes, checked by the same lowering as YAML, and emitted
//! as constant declarations, from which the complete contract is assembled on first use.

mod assemble;
mod attributes;
mod check;
mod constants;
mod context;
mod defaults;
mod emit;
mod entries;
mod enums;
mod members;
mod pivot;
mod rust_type;
mod serde;
mod serde_conflicts;
mod structs;
mod unions;

pub use assemble::{assemble_pivot, assemble_record, assemble_value};

use proc_macro2::TokenStream;
use syn::{Data, DeriveInput};

use context::Context;

/// The expansion of `#[derive(Contract)]`.
pub fn expand_contract(input: &DeriveInput) -> TokenStream {
    let mut context = Context::new(input);
    let expansion = match &input.data {
        Data::Enum(data) if unions::is_union(input, data) => unions::expand_union(input, data, &mut context),
        Data::Enum(data) => enums::expand_enum(input, data, &mut context),
        Data::Struct(_) | Data::Union(_) => structs::expand_struct(input, &mut context),
    };
    context.finish(expansion)
}

/// The expansion of `#[derive(Pivot)]`.
pub fn expand_pivot(input: &DeriveInput) -> TokenStream {
    let mut context = Context::new(input);
    let expansion = pivot::expand_pivot_struct(input, &mut context);
    context.finish(expansion)
}
