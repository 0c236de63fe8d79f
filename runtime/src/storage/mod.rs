//! Published directories: their manifest, and the storage that lists, reads and atomically commits them.

mod cells;
mod guard;
mod local;
mod manifest;
mod output_file;
mod snapshot;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

pub use cells::Cells;
pub(crate) use guard::is_device_or_pipe;
pub use guard::{ProtectedFiles, resolve_directory_links, resolve_output_path};
pub(crate) use local::LocalStorage;
pub use local::{abandon_all, write_file};
pub use manifest::{Counts, FileEntry, Manifest, RejectionCount, SourceEntry};
pub(crate) use output_file::OutputFile;
pub use snapshot::Snapshot;

use crate::Result;

/// A location that holds published directories.
pub(crate) trait Storage {
    /// The names in `directory` that a consumer would see, in any order. Hidden entries and those of
    /// the storage itself are omitted.
    fn list_directory(&self, directory: &Path) -> io::Result<Vec<String>>;

    /// Opens a regular file for reading. The handle keeps its contents if `path` is replaced later.
    fn open_file(&self, path: &Path) -> io::Result<File>;

    /// Whether `path` still names the version that was opened as `file`. A commit replaces the
    /// manifest before, or together with, the other files.
    fn is_current_version(&self, path: &Path, file: &File) -> bool;

    /// Whether a manifest that was not found in `directory` may be there on a retry, because of a commit.
    fn is_commit_pending(&self, directory: &Path) -> bool;

    /// The path of `<directory>.rejected.raw`.
    fn locate_external_rejects(&self, directory: &Path) -> PathBuf;

    /// Starts a run that will become `directory`, or refuses that destination. The run replaces a
    /// previous one only with `overwrite`, and never replaces a `protected` file.
    fn begin_transaction(
        &self,
        directory: &Path,
        overwrite: bool,
        protected: ProtectedFiles,
    ) -> Result<Box<dyn Transaction>>;
}

/// The files of one run, which no reader sees before the commit. Dropping it removes them.
pub(crate) trait Transaction: Send + Sync {
    /// Creates the file `name` in the directory.
    fn create_file(&self, name: &str, access: FileAccess) -> io::Result<OutputFile>;

    /// Creates the file that becomes `<directory>.rejected.raw` if the manifest has `external_rejects`.
    fn create_external_rejects(&mut self) -> Result<OutputFile>;

    /// Atomically publishes `manifest` and the files that it lists. Unless `may_replace`, a previous run
    /// stays, and this one is published under another name.
    fn commit(self: Box<Self>, manifest: Manifest, may_replace: bool) -> Result<Published>;
}

/// Who may read a new file.
#[derive(Clone, Copy)]
pub(crate) enum FileAccess {
    Default,
    OwnerOnly,
}

/// A directory that has been published.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Published {
    /// Its path.
    pub directory: PathBuf,
    /// Whether it was put beside a previous run's directory instead of replacing that, because this
    /// run failed or accepted nothing.
    pub set_aside: bool,
    /// The file beside the directory that holds the rejected records of piped input, if there are any.
    pub external_rejects: Option<PathBuf>,
    /// Its manifest.
    pub manifest: Manifest,
}
