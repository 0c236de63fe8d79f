//! `pattern`.

use std::sync::Arc;

use regex_automata::meta::Regex;

use super::pattern_table::LazyTable;
use crate::{Code, Violation};

/// An unanchored regular expression.
#[derive(Debug)]
pub struct Pattern {
    source: Arc<str>,
    regex: Regex,
    table: LazyTable,
}

impl Pattern {
    /// Compiles `source`. The error is a one-line description.
    pub fn new(source: &str) -> Result<Self, String> {
        let regex = Regex::new(source).map_err(|error| {
            let report =
                error.syntax_error().map_or("it is too large once compiled".to_owned(), ToString::to_string);
            report.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
        })?;
        Ok(Self { source: source.into(), regex, table: LazyTable::default() })
    }

    /// The size of the compiled pattern, in bytes.
    pub fn memory_size(&self) -> usize {
        self.regex.memory_usage()
    }

    /// The pattern's source text.
    pub fn as_str(&self) -> &str {
        &self.source
    }

    /// Whether the pattern matches some part of `text`.
    // Never inlined, so that the search state takes no registers from the loop over a record's fields.
    #[inline(never)]
    pub fn accepts(&self, text: &str) -> bool {
        self.table.try_match(&self.source, text).unwrap_or_else(|| self.regex.is_match(text))
    }

    pub(super) fn make_violation(&self) -> Violation {
        Violation::new(Code::Pattern, ["must match the pattern ", self.as_str()].concat())
    }
}

impl Clone for Pattern {
    fn clone(&self) -> Self {
        Self { source: self.source.clone(), regex: self.regex.clone(), table: LazyTable::default() }
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}
