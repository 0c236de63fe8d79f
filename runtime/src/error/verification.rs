//! The errors that verifying a published directory finds.

use std::fmt;

use serde::Serialize;

use super::Error;

/// One way in which a published directory disagrees with its manifest or its contract.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct VerificationError {
    /// `file`, `manifest`, `schema`, `count`, `parent`, `source`, `stored` or `failed`, or a violation code.
    pub code: &'static str,
    /// The description, with the file and row where they are known.
    pub message: String,
}

impl VerificationError {
    pub(crate) fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

impl fmt::Display for VerificationError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.code, self.message)
    }
}

impl From<VerificationError> for Error {
    fn from(error: VerificationError) -> Self {
        Self::Verification(vec![error])
    }
}
