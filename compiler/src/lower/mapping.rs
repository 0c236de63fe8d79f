//! YAML mappings, with diagnostics for duplicate, unknown and missing keys.

use std::collections::HashMap;

use super::{Lowering, suggest};
use crate::Diagnostic;
use crate::node::{Node, Span, Value};

/// The placeholder value of a misspelled key. Reading it reports no further diagnostic.
static OPAQUE_NODE: Node = Node { value: Value::Opaque, span: Span { source: 0, start: 0, end: 0 } };

/// A key and its value.
#[derive(Debug, Clone, Copy)]
pub(super) struct Entry<'a> {
    pub key: &'a str,
    /// The span of the key.
    pub span: Span,
    pub value: &'a Node,
}

/// A mapping whose keys are keywords of the contract language.
#[derive(Debug, Clone)]
pub(super) struct Mapping<'a> {
    /// The span at which a missing key is reported.
    pub span: Span,
    pub entries: Vec<Entry<'a>>,
}

impl<'a> Mapping<'a> {
    pub fn get(&self, key: &str) -> Option<Entry<'a>> {
        self.entries.iter().find(|entry| entry.key == key).copied()
    }

    pub fn contains_key(&self, key: &str) -> bool {
        self.get(key).is_some()
    }
}

impl<'a> Lowering<'a> {
    /// Reads the entries of a mapping. A duplicate key is reported and skipped.
    pub(super) fn read_entries(&mut self, entry: Entry<'a>) -> Option<Vec<Entry<'a>>> {
        let Value::Map(pairs) = &entry.value.value else { return self.report_mismatch(entry, "a mapping") };
        let entries = pairs.iter().map(|(key, value)| Entry {
            key: key.text().unwrap_or_default(),
            span: key.span,
            value,
        });
        Some(self.remove_duplicates(entries))
    }

    /// Keeps the first entry for each key, and reports the others.
    pub(super) fn remove_duplicates(
        &mut self,
        entries: impl IntoIterator<Item = Entry<'a>>,
    ) -> Vec<Entry<'a>> {
        let mut first_by_name = HashMap::new();
        let mut kept = Vec::new();
        for entry in entries {
            if let Some(&first) = first_by_name.get(entry.key) {
                let message = format!("`{}` is given twice", entry.key);
                self.report(
                    Diagnostic::new(entry.span, message).related(first, "first here").hint("keep one"),
                );
            } else {
                first_by_name.insert(entry.key, entry.span);
                kept.push(entry);
            }
        }
        kept
    }

    /// Reads a mapping that may have only the `allowed` keys.
    pub(super) fn read_mapping(&mut self, entry: Entry<'a>, allowed: &[&'a str]) -> Option<Mapping<'a>> {
        let mut mapping = Mapping { span: entry.span, entries: self.read_entries(entry)? };
        self.retain_allowed_keys(&mut mapping, allowed, |_| None);
        Some(mapping)
    }

    /// Reports and removes every key that is not `allowed`. `diagnose_misplaced` handles a key that is valid
    /// elsewhere. A misspelled key counts as present, so that it is not also reported as missing.
    pub(super) fn retain_allowed_keys(
        &mut self,
        mapping: &mut Mapping<'a>,
        allowed: &[&'a str],
        diagnose_misplaced: impl Fn(Entry<'a>) -> Option<Diagnostic>,
    ) {
        let (known, disallowed): (Vec<_>, _) =
            mapping.entries.iter().partition(|entry| allowed.contains(&entry.key));
        mapping.entries = known;
        for entry in disallowed {
            if let Some(diagnostic) = diagnose_misplaced(entry) {
                self.report(diagnostic);
                continue;
            }
            self.report(diagnose_unknown_key(entry, allowed));
            let intended_key = suggest::find_nearest(entry.key, allowed.iter().copied())
                .filter(|key| !mapping.contains_key(key));
            if let Some(key) = intended_key {
                mapping.entries.push(Entry { key, value: &OPAQUE_NODE, ..entry });
            }
        }
    }

    /// Returns the entry for `key`, or reports that `subject` needs it. The hint shows `example` as its value.
    pub(super) fn require_key(
        &mut self,
        mapping: &Mapping<'a>,
        subject: &str,
        key: &str,
        example: &str,
    ) -> Option<Entry<'a>> {
        mapping.get(key).or_else(|| {
            self.fail(
                Diagnostic::new(mapping.span, format!("{subject} needs `{key}`"))
                    .hint(format!("add it, as in `{key}: {example}`")),
            )
        })
    }
}

fn diagnose_unknown_key(entry: Entry<'_>, allowed: &[&str]) -> Diagnostic {
    let candidates = allowed.iter().copied();
    let hint = match entry.key {
        "required" if allowed.contains(&"optional") => {
            "a field is required unless it has `optional: true`".to_owned()
        }
        key if entry.value.is_blank() && suggest::find_nearest(key, candidates.clone()).is_none() => {
            "inside `{ }`, text that holds a comma needs quotes".to_owned()
        }
        key => suggest::format_suggestion(key, candidates),
    };
    Diagnostic::new(entry.span, format!("unknown key `{}`", entry.key)).hint(hint)
}
