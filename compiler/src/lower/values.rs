//! Typed readers for the value of an entry. Each reports a value of the wrong kind and returns `None`.

use indenture_runtime::json::{Document, Number};

use super::mapping::{Entry, Mapping};
use super::{Lowering, suggest};
use crate::Diagnostic;
use crate::node::{Node, Value};

impl<'a> Lowering<'a> {
    pub(super) fn report_mismatch<T>(&mut self, entry: Entry<'a>, expected: &str) -> Option<T> {
        let found = match &entry.value.value {
            Value::Opaque => {
                self.failure_count += 1;
                return None;
            }
            _ if entry.value.is_blank() => "nothing".to_owned(),
            Value::Plain(text) => format!("`{text}`"),
            Value::Quoted(_) => "quoted text".to_owned(),
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "a mapping".to_owned(),
        };
        let diagnostic = Diagnostic::new(
            entry.value.span,
            format!("expected {expected} for `{}`, found {found}", entry.key),
        );
        let hint = match (&entry.value.value, expected) {
            (Value::Plain(text), "a list") if !text.is_empty() => Some(format!("write `[{text}]`")),
            (Value::List(_) | Value::Map(_), "text") => Some("put quotes around it".to_owned()),
            (Value::Plain(_), "a number") => {
                Some("write it as JSON does, like `-12`, `0.5` or `1e6`".to_owned())
            }
            _ => None,
        };
        self.fail(Diagnostic { hint, ..diagnostic })
    }

    /// Reads any scalar as its source text.
    pub(super) fn read_text(&mut self, entry: Entry<'a>) -> Option<&'a str> {
        entry.value.text().filter(|_| !entry.value.is_blank()).or_else(|| self.report_mismatch(entry, "text"))
    }

    pub(super) fn read_optional_text(&mut self, mapping: &Mapping<'a>, key: &str) -> Option<String> {
        self.read_text(mapping.get(key)?).map(str::to_owned)
    }

    /// A boolean that is false unless given.
    pub(super) fn read_flag(&mut self, mapping: &Mapping<'a>, key: &str) -> bool {
        let value = mapping.get(key).and_then(|entry| match entry.value.to_document() {
            Document::Bool(value) => Some(value),
            _ => self.report_mismatch(entry, "`true` or `false`"),
        });
        value.unwrap_or(false)
    }

    /// The text of a JSON number.
    pub(super) fn read_number(&mut self, entry: Entry<'a>) -> Option<&'a str> {
        entry
            .value
            .text()
            .filter(|text| Number::is_valid(text))
            .or_else(|| self.report_mismatch(entry, "a number"))
    }

    pub(super) fn read_count(&mut self, entry: Entry<'a>) -> Option<usize> {
        let count =
            entry.value.text().filter(|text| Number::is_valid(text)).and_then(|text| text.parse().ok());
        count.or_else(|| self.report_mismatch(entry, "a non-negative integer"))
    }

    /// Reads one of `keywords`, and returns the value paired with it.
    pub(super) fn read_keyword<T: Copy>(&mut self, entry: Entry<'a>, keywords: &[(&str, T)]) -> Option<T> {
        let text = self.read_text(entry)?;
        keywords.iter().find(|(key, _)| *key == text).map(|(_, value)| *value).or_else(|| {
            self.fail(
                Diagnostic::new(entry.value.span, format!("`{}` can't be `{text}`", entry.key))
                    .hint(suggest::format_suggestion(text, keywords.iter().map(|(key, _)| *key))),
            )
        })
    }

    /// Reads the name of a variant of `T`.
    pub(super) fn parse_variant<T: std::str::FromStr + strum::VariantNames>(
        &mut self,
        entry: Entry<'a>,
    ) -> Option<T> {
        let names: Vec<_> = T::VARIANTS.iter().map(|&name| (name, name)).collect();
        self.read_keyword(entry, &names)?.parse().ok()
    }

    /// A list's items, each under the list's own key.
    pub(super) fn read_items(&mut self, entry: Entry<'a>) -> Option<Vec<Entry<'a>>> {
        let Value::List(items) = &entry.value.value else { return self.report_mismatch(entry, "a list") };
        Some(items.iter().map(|value: &'a Node| Entry { span: value.span, value, ..entry }).collect())
    }

    /// Reads a list of distinct strings. Each becomes the `key` of an entry.
    pub(super) fn read_names(&mut self, entry: Entry<'a>) -> Option<Vec<Entry<'a>>> {
        let items = self.read_items(entry)?.into_iter();
        let names: Vec<_> =
            items.filter_map(|item| Some(Entry { key: self.read_text(item)?, ..item })).collect();
        Some(self.remove_duplicates(names))
    }

    /// Returns `entry`, or reports `message` if it is an empty list or mapping.
    pub(super) fn require_non_empty(
        &mut self,
        entry: Entry<'a>,
        message: &str,
        hint: &str,
    ) -> Option<Entry<'a>> {
        match &entry.value.value {
            Value::List(items) if items.is_empty() => {}
            Value::Map(entries) if entries.is_empty() => {}
            _ => return Some(entry),
        }
        self.fail(Diagnostic::new(entry.span, message).hint(hint))
    }
}
