//! The state of lowering: the diagnostics, and the counters that enforce the size limits.

use std::collections::{BTreeMap, HashMap, HashSet};

use indenture_runtime::constraints::Pattern;
use indenture_runtime::model::JsonReference;

use super::SourceMap;
use super::named_types::NamedTypes;
use super::tables::TableRegistry;
use crate::Diagnostic;
use crate::limits::{MAX_DIAGNOSTICS, MAX_EXPANDED_BYTES};
use crate::node::Span;

#[derive(Default)]
pub(super) struct Lowering<'a> {
    pub types: NamedTypes<'a>,
    pub source_map: SourceMap,
    pub tables: TableRegistry,
    /// Each pattern is compiled once, however often its type is used.
    pub patterns: HashMap<&'a str, Result<Pattern, String>>,
    pub pattern_bytes: usize,
    /// The `definitions` of the enclosing `json` value, by name.
    pub json_references: Option<BTreeMap<&'a str, JsonReference>>,
    /// Whether a default is kept even if it breaks its field's constraints.
    pub keeps_invalid_defaults: bool,
    /// The number of fields and elements lowered so far.
    pub field_count: usize,
    /// The number of diagnostics and opaque values encountered. A check that depends on several values
    /// runs only if this did not change while they were read.
    pub failure_count: usize,
    diagnostics: Vec<Diagnostic>,
    reported: HashSet<(Span, String)>,
    expanded_bytes: usize,
    is_stopped: bool,
}

impl Lowering<'_> {
    /// Records `diagnostic`, unless an earlier use of the same definition already reported it.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.report_with(diagnostic, |diagnostic, _| diagnostic);
    }

    /// Like [`Self::report`], but calls `add_hint`, which may be expensive, only if the diagnostic is recorded.
    pub fn report_with(
        &mut self,
        diagnostic: Diagnostic,
        add_hint: impl FnOnce(Diagnostic, &Self) -> Diagnostic,
    ) {
        self.failure_count += 1;
        if self.is_stopped || !self.reported.insert((diagnostic.span, diagnostic.message.clone())) {
            return;
        }
        if self.diagnostics.len() == MAX_DIAGNOSTICS {
            self.is_stopped = true;
            let message = format!("checking stopped here, after {MAX_DIAGNOSTICS} errors");
            return self.diagnostics.push(Diagnostic::new(diagnostic.span, message));
        }
        self.diagnostics.push(add_hint(diagnostic, self));
    }

    /// Records `diagnostic` and returns `None`.
    pub fn fail<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.report(diagnostic);
        None
    }

    /// Reports an exceeded limit. Nothing is lowered or reported afterwards.
    pub fn stop_at_limit<T>(&mut self, span: Span, message: String) -> Option<T> {
        self.report(Diagnostic::new(span, message));
        self.is_stopped = true;
        None
    }

    /// Counts `bytes` against [`MAX_EXPANDED_BYTES`]. Returns `None` once lowering has stopped.
    pub fn charge_expansion(&mut self, bytes: usize, span: Span) -> Option<()> {
        self.expanded_bytes += bytes;
        if self.expanded_bytes > MAX_EXPANDED_BYTES {
            let limit = MAX_EXPANDED_BYTES >> 20;
            return self.stop_at_limit(
                span,
                format!("with named types and defaults expanded, the contract takes more than {limit} MiB"),
            );
        }
        self.ensure_not_stopped()
    }

    pub fn ensure_not_stopped(&self) -> Option<()> {
        (!self.is_stopped).then_some(())
    }

    pub fn finish<T>(mut self, value: Option<T>) -> Result<T, Vec<Diagnostic>> {
        self.diagnostics.sort_by_key(|diagnostic| (diagnostic.span.source, diagnostic.span.start));
        value.filter(|_| self.diagnostics.is_empty()).ok_or(self.diagnostics)
    }
}
