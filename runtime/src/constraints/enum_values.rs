//! `values`: an enum is one of a list of strings, and is stored as its index.

use std::sync::Arc;

use super::{CheckResult, Token};
use crate::util::name_table::NameTable;
use crate::{Code, Violation};

/// One value of an enum, or one metric of a pivot.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct EnumValue {
    /// The string in the input.
    pub value: String,
    /// The name of the Rust variant, if it overrides the default.
    pub rust: Option<String>,
    /// The documentation of the value.
    pub description: Option<String>,
}

/// The values of an enum, in order and without duplicates. It dereferences to a slice.
#[derive(Debug, Clone)]
pub struct EnumValues {
    entries: Vec<EnumValue>,
    names: Arc<NameTable>,
}

impl EnumValues {
    /// Indexes `entries`, whose values must be distinct.
    pub fn new(entries: Vec<EnumValue>) -> Self {
        let names = Arc::new(NameTable::new(entries.iter().map(|entry| entry.value.as_str())));
        Self { entries, names }
    }

    /// The index of `value`, if it is valid.
    #[inline(always)]
    pub fn find_index(&self, value: &str) -> Option<usize> {
        self.names.find_index(value)
    }

    /// The strings, without Rust names and descriptions.
    pub fn values(&self) -> &Arc<[String]> {
        self.names.names()
    }

    /// Converts `token` to the index of its value.
    #[inline]
    pub fn read(&self, token: Token<'_>) -> CheckResult<usize> {
        let Token::String(text) = token else { return Err(token.make_type_violation("a string")) };
        self.find_index(text).ok_or_else(|| self.make_violation())
    }

    #[cold]
    pub(crate) fn make_violation(&self) -> Violation {
        match self.len() {
            ..=8 => Violation::new(Code::Enum, format!("must be one of: {}", self.values().join(", "))),
            count => Violation::new(Code::Enum, format!("must be one of the {count} listed values")),
        }
    }
}

impl std::ops::Deref for EnumValues {
    type Target = [EnumValue];

    fn deref(&self) -> &[EnumValue] {
        &self.entries
    }
}
