//! A compiled contract with its source map.

use std::path::PathBuf;
use std::sync::Arc;

use indenture_runtime::Contract;
use indenture_runtime::json::Document;
use indenture_runtime::model::RejectExample;

use crate::error::Sources;
use crate::limits::MAX_DIAGNOSTICS;
use crate::lower::SourceMap;
use crate::node::Span;
use crate::{Diagnostic, Error};

/// A valid contract, with its source files and the span of each field.
#[derive(Debug, Clone)]
pub struct Compiled {
    /// The contract.
    pub contract: Contract,
    source_map: SourceMap,
    sources: Arc<Sources>,
}

impl Compiled {
    pub(crate) fn new(contract: Contract, source_map: SourceMap, sources: Arc<Sources>) -> Self {
        Self { contract, source_map, sources }
    }

    /// The contract's own file, then every file that it includes.
    pub fn files(&self) -> &[PathBuf] {
        &self.sources.paths
    }

    pub(crate) fn text(&self) -> &str {
        &self.sources.texts[0]
    }

    /// Returns the span of the field at `path`, such as `items[].qty`. For `items[]` it is the list's `of` key.
    ///
    /// For `""` or an unknown path, it is the span of the contract's name.
    pub(crate) fn get_field_span(&self, path: &str) -> Span {
        self.source_map.get_field_span(path)
    }

    /// The file and line of the field at a path such as `items[].qty`.
    pub fn locate_field(&self, path: &str) -> (&std::path::Path, usize) {
        let Span { source, start, .. } = self.get_field_span(path);
        (&self.sources.paths[source], self.sources.texts[source][..start].matches('\n').count() + 1)
    }

    /// Returns the span of the value at `index` in the enum at `path`.
    pub(crate) fn get_enum_value_span(&self, path: &str, index: usize) -> Span {
        let span = self.source_map.enum_values.get(path).and_then(|spans| spans.get(index));
        span.copied().unwrap_or_else(|| self.get_field_span(path))
    }

    /// Creates an error that renders `diagnostics` from a later pass against the contract's source.
    pub fn error(&self, diagnostics: Vec<Diagnostic>) -> Error {
        Error::new(diagnostics, self.sources.clone())
    }

    /// Checks that every example is accepted or rejected as declared, and returns the number of examples.
    pub fn run_examples(&self) -> Result<usize, Error> {
        let examples = &self.contract.header().examples;
        let accept = examples.accept.iter().map(|record| self.check_accept_example(record));
        let reject = examples.reject.iter().map(|example| self.check_reject_example(example));
        let failures: Vec<_> = accept
            .chain(reject)
            .zip(&self.source_map.examples)
            .filter_map(|(failure, span)| Some(Diagnostic::new(*span, failure?)))
            .take(MAX_DIAGNOSTICS)
            .collect();
        if failures.is_empty() { Ok(self.source_map.examples.len()) } else { Err(self.error(failures)) }
    }

    fn check_accept_example(&self, record: &Document) -> Option<String> {
        let violations = self.contract.check_json(record.to_string()).err()?;
        Some(format!("this example should be accepted, but it has {violations}"))
    }

    fn check_reject_example(&self, example: &RejectExample) -> Option<String> {
        let expected = match example.path.as_deref() {
            None | Some("") => example.code.to_string(),
            Some(path) => format!("{} at {path}", example.code),
        };
        let Err(violations) = self.contract.check_json(example.record.to_string()) else {
            return Some(format!("this example should be rejected for {expected}, but it is accepted"));
        };
        let first = violations.first();
        if first.code == example.code && example.path.as_ref().is_none_or(|path| *path == first.path) {
            return None;
        }
        Some(format!("this example should be rejected for {expected}, but its first violation is {first}"))
    }
}
