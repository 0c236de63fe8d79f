//! Storage on a local or mounted file system.

mod destination;
mod file;
mod in_place;
mod staging;
mod temporary;
mod writeback;

use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use destination::is_preserved_entry;
pub use file::write_file;
use staging::StagingDirectory;
pub use temporary::abandon_all;

use super::guard::get_file_id;
use super::{Manifest, ProtectedFiles, Storage, Transaction, resolve_output_path};
use crate::Result;

/// The file system. It commits by renaming a hidden directory.
pub(crate) struct LocalStorage;

impl Storage for LocalStorage {
    fn list_directory(&self, directory: &Path) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(directory)? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            if !name.starts_with('.') && !is_preserved_entry(name.as_ref()) {
                names.push(name);
            }
        }
        Ok(names)
    }

    /// A manifest could name a pipe or a device, which would block or never end.
    fn open_file(&self, path: &Path) -> io::Result<File> {
        let file = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(path)?;
        if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("it is not a regular file")) }
    }

    fn is_current_version(&self, path: &Path, file: &File) -> bool {
        let (Ok(current), Ok(opened)) = (fs::metadata(path), file.metadata()) else { return false };
        get_file_id(&current) == get_file_id(&opened)
    }

    /// The journal is removed after the manifest is moved in, so it must be checked first.
    fn is_commit_pending(&self, directory: &Path) -> bool {
        directory.join(in_place::JOURNAL).exists() || directory.join(Manifest::FILE).exists()
    }

    fn locate_external_rejects(&self, directory: &Path) -> PathBuf {
        destination::shorten_path(&Manifest::get_external_rejects_path(&resolve_output_path(directory)))
    }

    fn begin_transaction(
        &self,
        directory: &Path,
        overwrite: bool,
        protected: ProtectedFiles,
    ) -> Result<Box<dyn Transaction>> {
        Ok(Box::new(StagingDirectory::create(directory, overwrite, protected)?))
    }
}
