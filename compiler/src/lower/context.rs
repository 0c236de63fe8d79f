//! The context that a value inherits from its parents, and the source map.

use std::collections::{HashMap, HashSet};

use indenture_runtime::model::UnknownPolicy;
use indenture_runtime::violation::path::PathSegment;

use crate::node::Span;

/// The state that a value inherits from the values that contain it.
#[derive(Debug, Clone, Default)]
pub(super) struct LoweringContext {
    /// Such as `items[].qty`.
    pub path: String,
    /// The field's key, or the element's `of`.
    pub span: Span,
    pub depth: usize,
    /// The total length of the names on the path, which every nested column name may repeat.
    pub name_bytes: usize,
    /// The policy for unknown fields, and the span that sets it.
    pub unknown: (UnknownPolicy, Span),
    /// The span and type name of the nearest enclosing list or map that is not a detail table.
    pub enclosing_collection: Option<(Span, &'static str)>,
}

impl LoweringContext {
    pub fn enter(&self, segment: PathSegment<'_>, span: Span) -> Self {
        let path = segment.append_to(&self.path);
        let name_bytes = self.name_bytes + path.len() - self.path.len();
        Self { path, span, depth: self.depth + 1, name_bytes, ..*self }
    }
}

/// The span of each part of a contract. The maps are keyed by field path.
#[derive(Debug, Clone, Default)]
pub(crate) struct SourceMap {
    pub name: Span,
    pub fields: HashMap<String, Span>,
    /// For each `_extra`, the `unknown: keep` that adds it.
    pub extras: HashMap<String, Span>,
    pub enum_values: HashMap<String, Vec<Span>>,
    /// The examples to accept, then those to reject.
    pub examples: Vec<Span>,
    /// The paths of the values whose types are unresolved.
    pub placeholders: HashSet<String>,
}

impl SourceMap {
    pub fn get_field_span(&self, path: &str) -> Span {
        self.fields.get(path).or_else(|| self.extras.get(path)).copied().unwrap_or(self.name)
    }
}
