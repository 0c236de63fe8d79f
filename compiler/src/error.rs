//! The compile error, which renders diagnostics with source snippets.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use indenture_runtime::util::escape::is_unsafe_char;

use crate::Diagnostic;
use crate::node::Span;

/// The source files of a contract, indexed by [`Span::source`].
#[derive(Debug, Default)]
pub(crate) struct Sources {
    pub paths: Vec<PathBuf>,
    pub texts: Vec<String>,
}

/// All diagnostics of a contract. It displays in the style of rustc.
#[derive(Clone)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
    sources: Arc<Sources>,
}

impl Error {
    pub(crate) fn new(mut diagnostics: Vec<Diagnostic>, sources: Arc<Sources>) -> Self {
        diagnostics.sort_by_key(|diagnostic| (diagnostic.span.source, diagnostic.span.start));
        Self { diagnostics, sources }
    }

    /// The diagnostics, in source order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The report with ANSI colours.
    pub fn render_styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let reports =
            self.diagnostics.iter().map(|diagnostic| renderer.render(&[self.build_group(diagnostic)]));
        reports.collect::<Vec<_>>().join("\n\n")
    }

    fn build_group<'a>(&'a self, diagnostic: &'a Diagnostic) -> Group<'a> {
        let related =
            diagnostic.related.iter().map(|(span, label)| (*span, Some(escape_unsafe_chars(label))));
        let labeled_spans: Vec<_> = [(diagnostic.span, None)].into_iter().chain(related).collect();
        let snippets = labeled_spans
            .chunk_by(|(left, _), (right, _)| left.source == right.source)
            .filter_map(|labeled_spans| self.build_snippet(labeled_spans));
        Group::with_title(Level::ERROR.primary_title(escape_unsafe_chars(&diagnostic.message)))
            .elements(snippets)
            .elements(diagnostic.hint.iter().map(|hint| Level::HELP.message(escape_unsafe_chars(hint))))
    }

    /// Builds the snippet for spans in one file. The span without a label is the primary one.
    fn build_snippet<'a>(
        &self,
        labeled_spans: &[(Span, Option<String>)],
    ) -> Option<Snippet<'a, Annotation<'a>>> {
        let source = labeled_spans[0].0.source;
        let path = self.sources.paths.get(source)?;
        let text = &self.sources.texts[source];
        let annotations = labeled_spans.iter().map(|(span, label)| {
            let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
            kind.span(clip_to_first_line(text, *span)).label(label.clone())
        });
        // The renderer replaces C0 controls but not C1. `¿` has the same UTF-8 length, so spans stay valid.
        let shown = text.replace(|character| matches!(character, '\u{80}'..='\u{9f}'), "¿");
        Some(
            Snippet::source(shown)
                .path(escape_unsafe_chars(&path.to_string_lossy()))
                .annotations(annotations),
        )
    }
}

/// Returns the part of `span` on its first line. Underlining a multi-line block would obscure the message.
fn clip_to_first_line(text: &str, span: Span) -> Range<usize> {
    let start = text.floor_char_boundary(span.start);
    let marked = &text[start..text.floor_char_boundary(span.end).max(start)];
    start..start + marked.lines().next().map_or(0, str::len)
}

/// Escapes the characters of `text` that a terminal would interpret.
pub(crate) fn escape_unsafe_chars(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if is_unsafe_char(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

/// `?` in a build script and `unwrap` both print this form, so it is the report too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}
