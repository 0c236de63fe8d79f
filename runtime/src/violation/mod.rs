//! Violations: the rules that a record breaks, with their codes and paths.

mod code;
pub mod path;
mod rejection;

pub use code::Code;
use path::PathSegment;
pub use rejection::Rejection;

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

/// One broken rule.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Violation {
    /// The kind of rule.
    pub code: Code,
    /// The path of the value, such as `items[0].qty`. Empty for the record itself.
    pub path: String,
    /// What the rule requires. It never quotes a value.
    pub message: Cow<'static, str>,
}

impl Violation {
    /// A violation with an empty path. The decoder of each enclosing value prepends its segment.
    pub fn new(code: Code, message: impl Into<Cow<'static, str>>) -> Self {
        Self { code, path: String::new(), message: message.into() }
    }

    /// Prepends `segment` to the path.
    pub fn within(self, segment: PathSegment<'_>) -> Self {
        Self { path: segment.prepend_to(&self.path), ..self }
    }

    /// Whether it is at or below `path`, in which `[]` stands for any index.
    pub fn is_within(&self, path: &str) -> bool {
        let mut generic_path = String::new();
        path::write_without_indices(&self.path, &mut generic_path);
        [&self.path, &generic_path]
            .iter()
            .filter_map(|own_path| own_path.strip_prefix(path))
            .any(|rest| path.is_empty() || rest.is_empty() || rest.starts_with(['.', '[']))
    }

    /// Replaces the path.
    pub fn at(self, path: impl Into<String>) -> Self {
        Self { path: path.into(), ..self }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.as_str() {
            "" => write!(formatter, "{}: {}", self.code, self.message),
            path => write!(formatter, "{} at {path}: {}", self.code, self.message),
        }
    }
}

impl std::error::Error for Violation {}

/// The violations of one record in the order found: at least one, at most [`Violations::MAX`].
///
/// It dereferences to a slice.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Violations {
    pub(crate) list: Vec<Violation>,
    pub(crate) is_truncated: bool,
}

impl Violations {
    /// The maximum number of violations that are kept for one record.
    pub const MAX: usize = 16;

    /// The violation that was found first.
    pub fn first(&self) -> &Violation {
        &self.list[0]
    }

    /// Whether the record has more violations than the [`Self::MAX`] that are listed.
    pub fn is_truncated(&self) -> bool {
        self.is_truncated
    }
}

impl From<Violation> for Violations {
    fn from(violation: Violation) -> Self {
        Self { list: vec![violation], is_truncated: false }
    }
}

impl std::ops::Deref for Violations {
    type Target = [Violation];

    fn deref(&self) -> &[Violation] {
        &self.list
    }
}

impl<'a> IntoIterator for &'a Violations {
    type Item = &'a Violation;
    type IntoIter = std::slice::Iter<'a, Violation>;

    fn into_iter(self) -> Self::IntoIter {
        self.list.iter()
    }
}

impl fmt::Display for Violations {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.first())?;
        for violation in &self[1..] {
            write!(formatter, "; {violation}")?;
        }
        if self.is_truncated {
            write!(formatter, "; and more (only the first {} violations are listed)", Self::MAX)?;
        }
        Ok(())
    }
}

impl std::error::Error for Violations {}
