//! A mistake in a contract.

use crate::node::Span;

/// A mistake in a contract, with its location and a suggested fix.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The primary location.
    pub span: Span,
    /// What is wrong.
    pub message: String,
    /// The suggested fix.
    pub hint: Option<String>,
    /// Secondary locations, each with a label.
    pub related: Vec<(Span, String)>,
}

impl Diagnostic {
    /// Creates a diagnostic without a hint.
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), hint: None, related: Vec::new() }
    }

    /// Sets the hint.
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Adds a secondary location.
    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }
}
