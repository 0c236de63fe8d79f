//! The errors that stop an operation. A broken rule in a record is a [`Violation`](crate::Violation).

mod differences;
pub(crate) mod refusal;
mod verification;

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

pub use differences::Differences;
pub use refusal::{Refusal, RefusalCode};
pub use verification::VerificationError;

use crate::violation::Rejection;

/// A message lists at most this many names.
const MAX_LISTED_NAMES: usize = 6;

/// The result of an operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The reason that an operation failed. Nothing has been published.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An input can't be opened, or can't be read to its end.
    #[error("can't read {name}: {cause}")]
    Read {
        /// The input's name, as the caller gave it.
        name: String,
        /// The underlying error.
        cause: io::Error,
    },
    /// The output can't be written.
    #[error("can't write {}: {cause}", path.display())]
    Write {
        /// The directory or file.
        path: PathBuf,
        /// The underlying error.
        cause: io::Error,
    },
    /// The parameters are invalid, or the operation would destroy data.
    #[error("{0}")]
    Usage(String),
    /// A table does not satisfy the contract.
    #[error("{0}")]
    Refused(#[from] Refusal),
    /// A record or row breaks a rule, where all of them must pass.
    #[error("{0}")]
    Rejected(#[from] Box<Rejection>),
    /// A table differs from the result of reshaping it to its other form and back.
    #[error("{0}")]
    RoundTrip(#[from] Differences),
    /// A published directory disagrees with its manifest or its contract.
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))]
    Verification(Vec<VerificationError>),
    /// The caller stopped the run.
    #[error("interrupted")]
    Interrupted,
    /// An operation on an Arrow table or a `DataFrame` failed.
    #[error(transparent)]
    Arrow(#[from] arrow_schema::ArrowError),
}

impl From<rayon::ThreadPoolBuildError> for Error {
    fn from(error: rayon::ThreadPoolBuildError) -> Self {
        Self::Usage(format!("can't start threads: {error}"))
    }
}

impl Error {
    /// A stable identifier of the kind of error. A refusal or a rejection has its own code.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Read { .. } | Self::Write { .. } | Self::Arrow(_) => "io",
            Self::Usage(_) => "usage",
            Self::Refused(refusal) => refusal.code.as_str(),
            Self::Rejected(rejection) => rejection.code().as_str(),
            Self::RoundTrip(_) => "round_trip",
            Self::Verification(_) => "flawed",
            Self::Interrupted => "interrupted",
        }
    }

    /// Prefixes the message of a refusal with the input's `name`. Other errors are unchanged.
    pub(crate) fn with_input_name(mut self, name: &str) -> Self {
        if let Self::Refused(refusal) = &mut self {
            refusal.message = format!("{name}: {}", refusal.message);
        }
        self
    }

    pub(crate) fn map_read_error(name: impl Display) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Read { name: name.to_string(), cause }
    }

    pub(crate) fn map_write_error(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Write { path: path.to_owned(), cause }
    }
}

/// The first few of `names` in backticks, and the number of the others.
pub(crate) fn format_name_list(names: &[impl AsRef<str>]) -> String {
    let listed: Vec<_> =
        names.iter().take(MAX_LISTED_NAMES).map(|name| format!("`{}`", name.as_ref())).collect();
    match names.len() - listed.len() {
        0 => listed.join(", "),
        omitted_count => format!("{} and {omitted_count} more", listed.join(", ")),
    }
}
