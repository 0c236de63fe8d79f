//! Parses YAML text into nodes. No other module depends on the YAML parser.

use std::collections::HashMap;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StrInput};

use crate::Diagnostic;
use crate::limits::{MAX_EXPANDED_BYTES, MAX_SOURCE_BYTES, MAX_YAML_DEPTH};
use crate::node::{Node, Span, Value};

/// Parses the single document in `text`. Adds the bytes copied for anchors and aliases to `copied_bytes`.
pub(crate) fn parse_document(
    text: &str,
    source: usize,
    copied_bytes: &mut usize,
) -> Result<Node, Diagnostic> {
    // Field names come from data and can be long, so YAML's limit of 1024 characters for a key is raised.
    let options =
        granit_parser::options! { emit_comments: false, simple_key_max_lookahead: MAX_SOURCE_BYTES };
    let parser = Parser::new_from_str_with_options(text, options);
    let mut node_parser = NodeParser { parser, text, source, anchors: HashMap::new(), copied_bytes };
    let start = Span { source, ..Span::default() };
    let root = node_parser.parse_node(0)?.filter(|root| !root.is_blank()).ok_or_else(|| {
        Diagnostic::new(start, "the file is empty")
            .hint("a contract needs `contract`, `version` and `fields`")
    })?;
    match node_parser.parse_node(0)? {
        Some(second) if !second.is_blank() || node_parser.parse_node(0)?.is_some() => {
            Err(Diagnostic::new(second.span, "a second YAML document starts here")
                .hint("give each contract a file of its own"))
        }
        _ => Ok(root),
    }
}

struct NodeParser<'a> {
    parser: Parser<'a, StrInput<'a>>,
    text: &'a str,
    source: usize,
    anchors: HashMap<usize, Node>,
    copied_bytes: &'a mut usize,
}

impl<'a> NodeParser<'a> {
    /// Returns the next event that starts a node, or `None` at the end of a list, mapping or file.
    fn next_event(&mut self) -> Result<Option<(Event<'a>, Span)>, Diagnostic> {
        while let Some((event, location)) =
            self.parser.next().transpose().map_err(|error| self.diagnose_syntax_error(&error))?
        {
            let bytes = location.byte_range().unwrap_or_default();
            let span = Span { source: self.source, start: bytes.start, end: bytes.end };
            match event {
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => break,
                _ if event.tag().is_some() => {
                    return Err(Diagnostic::new(span, "YAML tags are not supported")
                        .hint("remove the tag, and put quotes around anything that must be text"));
                }
                _ if event.is_node() => return Ok(Some((event, span))),
                _ => {}
            }
        }
        Ok(None)
    }

    fn parse_node(&mut self, depth: usize) -> Result<Option<Node>, Diagnostic> {
        let Some((event, span)) = self.next_event()? else { return Ok(None) };
        if depth > MAX_YAML_DEPTH {
            return Err(diagnose_excess_depth(span));
        }
        let anchor = event.anchor_id();
        let value = match event {
            Event::Scalar { value, style, .. } => self.parse_scalar(value.into_owned(), &style, span),
            Event::Alias { anchor_id, .. } => self.resolve_alias(anchor_id, span, depth)?,
            Event::MappingStart { .. } => self.parse_mapping(depth + 1)?,
            _ => Value::List(
                std::iter::from_fn(|| self.parse_node(depth + 1).transpose()).collect::<Result<_, _>>()?,
            ),
        };
        let node = Node { span: extend_span(span, &value), value };
        if let Some(anchor) = anchor {
            self.charge_copy(node.memory_size(), span)?;
            self.anchors.insert(anchor, node.clone());
        }
        Ok(Some(node))
    }

    fn parse_scalar(&self, text: String, style: &ScalarStyle, span: Span) -> Value {
        match style {
            // The parser reports an omitted value as `~`.
            ScalarStyle::Plain { .. } if text == "~" && self.text.get(span.start..span.end) != Some("~") => {
                Value::Plain(String::new())
            }
            ScalarStyle::Plain { .. } => Value::Plain(text),
            _ => Value::Quoted(text),
        }
    }

    fn resolve_alias(&mut self, anchor: usize, span: Span, depth: usize) -> Result<Value, Diagnostic> {
        let Some(node) = self.anchors.get(&anchor) else {
            return Err(Diagnostic::new(span, "this alias is inside the value that it refers to"));
        };
        if depth + node.depth() > MAX_YAML_DEPTH {
            return Err(diagnose_excess_depth(span));
        }
        self.charge_copy(node.memory_size(), span)?;
        Ok(self.anchors[&anchor].value.clone())
    }

    fn parse_mapping(&mut self, depth: usize) -> Result<Value, Diagnostic> {
        let mut entries = Vec::new();
        while let Some(key) = self.parse_node(depth)? {
            check_key(&key)?;
            let Some(mut value) = self.parse_node(depth)? else { break };
            if value.is_blank() {
                value.span = key.span;
            }
            entries.push((key, value));
        }
        Ok(Value::Map(entries))
    }

    fn charge_copy(&mut self, bytes: usize, span: Span) -> Result<(), Diagnostic> {
        *self.copied_bytes += bytes;
        if *self.copied_bytes > MAX_EXPANDED_BYTES {
            let limit = MAX_EXPANDED_BYTES >> 20;
            return Err(Diagnostic::new(
                span,
                format!("anchors and aliases expand to more than {limit} MiB"),
            ));
        }
        Ok(())
    }

    fn diagnose_syntax_error(&self, error: &ScanError) -> Diagnostic {
        let start = error.marker().byte_offset().unwrap_or_default();
        let span = Span { source: self.source, start, end: start };
        match error.kind() {
            ErrorKind::RecursionLimitExceeded => diagnose_excess_depth(span),
            _ => Diagnostic::new(span, format!("not valid YAML: {}", error.info())),
        }
    }
}

/// Extends the span of a list's or mapping's `opening` token to the end of its last value.
fn extend_span(opening: Span, value: &Value) -> Span {
    let last = match value {
        Value::List(items) => items.last(),
        Value::Map(entries) => entries.last().map(|(_, value)| value),
        _ => None,
    };
    Span { end: last.map_or(opening.end, |last| last.span.end.max(opening.end)), ..opening }
}

fn check_key(key: &Node) -> Result<(), Diagnostic> {
    match &key.value {
        Value::Plain(text) if text == "<<" => {
            Err(Diagnostic::new(key.span, "YAML merge keys are not supported")
                .hint("share a definition through `types`, or write \"<<\" for a field of that name"))
        }
        Value::List(_) | Value::Map(_) => {
            Err(Diagnostic::new(key.span, "a key must be text").hint("put quotes around it"))
        }
        _ => Ok(()),
    }
}

fn diagnose_excess_depth(span: Span) -> Diagnostic {
    Diagnostic::new(span, format!("the YAML is nested deeper than {MAX_YAML_DEPTH} levels"))
}
