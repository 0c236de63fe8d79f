//! Collects the violations of a record, and builds their paths.

use crate::json::SyntaxError;
use crate::violation::path::PathSegment;
use crate::violation::{Violation, Violations};

/// Why a value gave no result. It is one byte, so that returning it is cheap.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecodeError {
    /// The value has a violation, which has been collected. Decoding continues after the value.
    Invalid,
    /// The text is not JSON, so decoding stops.
    Syntax(SyntaxError),
}

impl From<SyntaxError> for DecodeError {
    fn from(error: SyntaxError) -> Self {
        Self::Syntax(error)
    }
}

/// A decoded value, or why there is none.
pub type DecodeResult<T> = Result<T, DecodeError>;

/// The violations found so far in a record.
#[derive(Debug, Default)]
pub(super) struct ViolationCollector {
    list: Vec<Violation>,
    /// How many did not fit in the list.
    omitted_count: usize,
}

impl ViolationCollector {
    #[cold]
    pub fn add(&mut self, violation: Violation) -> DecodeError {
        if self.list.len() < Violations::MAX {
            self.list.push(violation);
        } else {
            self.omitted_count += 1;
        }
        DecodeError::Invalid
    }

    pub fn total_count(&self) -> usize {
        self.list.len() + self.omitted_count
    }

    #[inline(always)]
    pub fn listed_count(&self) -> usize {
        self.list.len()
    }

    /// Moves the listed violations in `range` behind those that follow them.
    #[inline]
    pub fn move_to_end(&mut self, range: std::ops::Range<usize>) {
        if !range.is_empty() {
            self.list[range.start..].rotate_left(range.len());
        }
    }

    /// Keeps the first `total_count` violations.
    pub fn truncate(&mut self, total_count: usize) {
        self.list.truncate(total_count);
        self.omitted_count = total_count - self.list.len();
    }

    pub fn take_violations(&mut self) -> Violations {
        let Self { list, omitted_count } = std::mem::take(self);
        Violations { list, is_truncated: omitted_count > 0 }
    }
}

/// Whether the struct, list or map that is being decoded is valid so far.
pub(super) struct ContainerStatus {
    /// The index of the first violation whose path lacks the segment of a child of this container.
    first_unprefixed: usize,
    pub is_valid: bool,
}

impl ContainerStatus {
    #[inline(always)]
    pub fn new(collector: &ViolationCollector) -> Self {
        Self { first_unprefixed: collector.list.len(), is_valid: true }
    }

    /// Prepends `segment` to the paths of a failed child's violations. A syntax error is returned instead.
    #[cold]
    pub fn add_child_error(
        &mut self,
        error: DecodeError,
        segment: PathSegment<'_>,
        collector: &mut ViolationCollector,
    ) -> DecodeResult<()> {
        if error != DecodeError::Invalid {
            return Err(error);
        }
        for violation in &mut collector.list[self.first_unprefixed..] {
            violation.path = segment.prepend_to(&violation.path);
        }
        *self = Self { first_unprefixed: collector.list.len(), is_valid: false };
        Ok(())
    }

    /// [`Self::add_child_error`] for violations whose paths are complete.
    #[cold]
    pub fn add_error(&mut self, error: DecodeError, collector: &ViolationCollector) -> DecodeResult<()> {
        *self = Self { first_unprefixed: collector.list.len(), is_valid: false };
        if error == DecodeError::Invalid { Ok(()) } else { Err(error) }
    }

    /// Adds a violation by the container itself.
    #[cold]
    pub fn add_violation(&mut self, violation: Violation, collector: &mut ViolationCollector) {
        collector.add(violation);
        *self = Self { first_unprefixed: collector.list.len(), is_valid: false };
    }

    #[inline(always)]
    pub fn to_result(&self) -> DecodeResult<()> {
        if self.is_valid { Ok(()) } else { Err(DecodeError::Invalid) }
    }
}
