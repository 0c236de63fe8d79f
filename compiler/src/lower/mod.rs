//! Lowers nodes to the model, and runs every check that a contract must pass.
//!
//! Lowering continues after a diagnostic, so that one run reports all of them. An invalid type becomes
//! a placeholder, and checks that depend on a placeholder are skipped.

pub mod keywords;

mod collisions;
mod context;
mod csv;
mod defaults;
mod definition;
mod examples;
mod fields;
mod formulas;
mod mapping;
mod named_types;
mod pivot;
mod primary_key;
mod state;
mod suggest;
mod tables;
mod top_level;
mod types;
mod values;

use indenture_runtime::Contract;

pub(crate) use context::SourceMap;
use state::Lowering;
pub use suggest::find_nearest;

use crate::Diagnostic;
use crate::node::Node;

/// The files that a contract includes, directly or not.
#[derive(Clone, Copy)]
pub(crate) struct IncludedFiles<'a> {
    pub files: &'a [Node],
    /// Whether all includes were loaded. If not, an unknown type may be declared in a missing one.
    pub is_complete: bool,
}

/// Lowers a contract that has no includes. Diagnostics are in source order.
pub fn lower_standalone(root: &Node) -> Result<Contract, Vec<Diagnostic>> {
    lower_with_includes(root, None).map(|(contract, _)| contract)
}

/// Lowers a contract that an earlier release may have validated, and keeps the defaults that are now invalid.
pub(crate) fn lower_stored(root: &Node) -> Result<Contract, Vec<Diagnostic>> {
    let mut lowering = Lowering::default();
    lowering.keeps_invalid_defaults = true;
    run_lowering(lowering, root, None).map(|(contract, _)| contract)
}

pub(crate) fn lower_with_includes<'a>(
    root: &'a Node,
    included: Option<IncludedFiles<'a>>,
) -> Result<(Contract, SourceMap), Vec<Diagnostic>> {
    run_lowering(Lowering::default(), root, included)
}

fn run_lowering<'a>(
    mut lowering: Lowering<'a>,
    root: &'a Node,
    included: Option<IncludedFiles<'a>>,
) -> Result<(Contract, SourceMap), Vec<Diagnostic>> {
    let contract = lowering.read_top_level(root, keywords::TOP_LEVEL).and_then(|mapping| {
        lowering.declare_types(&mapping, included);
        lowering.lower_contract(&mapping)
    });
    let source_map = std::mem::take(&mut lowering.source_map);
    lowering.check_unused_types();
    lowering.finish(contract.map(|contract| (contract, source_map)))
}

/// Checks a file that only declares types for other files to include.
pub(crate) fn check_types_file<'a>(
    root: &'a Node,
    included: IncludedFiles<'a>,
) -> Result<(), Vec<Diagnostic>> {
    let mut lowering = Lowering::default();
    if let Some(mapping) = lowering.read_top_level(root, keywords::TYPES_FILE) {
        lowering.declare_types(&mapping, Some(included));
    }
    lowering.check_unused_types();
    lowering.finish(Some(()))
}
