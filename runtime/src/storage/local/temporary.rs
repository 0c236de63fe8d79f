//! The hidden directories that hold unfinished output, and their removal.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::file::{copy_access, sync_directory};
use crate::util::parallel::lock;

/// The temporary directories of this process.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Keeps the name of a temporary directory within the usual limit of 255 bytes.
const MAX_STEM_BYTES: usize = 200;

/// Removes all unfinished output of this process, then calls `exit` before any other can be
/// published. This is for a program's handler of SIGINT and SIGTERM.
pub fn abandon_all(exit: impl FnOnce()) {
    let unfinished = lock(&UNFINISHED);
    for directory in unfinished.iter() {
        // A run may add a file during the first attempt.
        _ = remove_directory(directory).or_else(|_| remove_directory(directory));
    }
    exit();
}

/// Runs `commit` to its end before [`abandon_all`] can start. It must not drop a [`TemporaryDirectory`].
pub(super) fn run_uninterrupted<T>(commit: impl FnOnce() -> T) -> T {
    let _unfinished = lock(&UNFINISHED);
    commit()
}

/// A hidden directory that only its owner can enter. Dropping it removes whatever is at its path.
pub(super) struct TemporaryDirectory {
    path: PathBuf,
    /// Locked while the run lives, which distinguishes its directory from one left by a killed run.
    handle: File,
    /// The mode that a new directory has under the current umask.
    default_permissions: Permissions,
}

impl TemporaryDirectory {
    /// Creates one in `parent` for the output called `name`, and removes those that killed runs left for it.
    pub fn create(parent: &Path, name: &OsStr) -> io::Result<Self> {
        let prefix = format_prefix(name);
        let mut unfinished = lock(&UNFINISHED);
        remove_abandoned(parent, &prefix, &unfinished);
        let (directory, handle) = loop {
            let directory = tempfile::Builder::new().prefix(&prefix).tempdir_in(parent)?;
            // Until it is locked, a concurrent run can treat it as abandoned and remove it.
            match lock_directory(directory.path()) {
                Ok(handle) if directory.path().exists() => break (directory, handle),
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        };
        let default_permissions = handle.metadata()?.permissions();
        make_private(&handle)?;
        let path = directory.keep();
        unfinished.push(path.clone());
        Ok(Self { path, handle, default_permissions })
    }

    pub fn get_path(&self) -> &Path {
        &self.path
    }

    /// Makes new files get the group that they would get in `directory`, if that exists.
    pub fn inherit_group(&self, directory: &Path) -> io::Result<()> {
        if let Ok(existing) = fs::metadata(directory) {
            copy_access(&existing, &self.handle)?;
            make_private(&self.handle)?;
        }
        Ok(())
    }

    /// Gives it the access of the directory at `replaced`, or of a new directory, and syncs its entries.
    pub fn prepare_to_replace(&self, replaced: &Path) -> io::Result<()> {
        match fs::metadata(replaced) {
            Ok(existing) => copy_access(&existing, &self.handle)?,
            Err(_) => super::file::set_mode(&self.handle, self.default_permissions.mode())?,
        }
        sync_directory(&self.path)
    }
}

impl Drop for TemporaryDirectory {
    fn drop(&mut self) {
        // It stays registered until it is gone, so that a signal during the removal leaves nothing.
        _ = remove_directory(&self.path);
        lock(&UNFINISHED).retain(|path| *path != self.path);
    }
}

/// Locks a directory until the result is dropped. Where the file system has no locks, renaming
/// is still atomic, so the run continues.
pub(super) fn lock_directory(directory: &Path) -> io::Result<File> {
    File::open(directory).inspect(|handle| _ = handle.lock())
}

/// The start of the name of every temporary directory for the output called `name`.
pub(super) fn format_prefix(name: &OsStr) -> OsString {
    let name = name.to_string_lossy();
    format!(".{}.indenture-", &name[..name.floor_char_boundary(MAX_STEM_BYTES)]).into()
}

fn make_private(directory: &File) -> io::Result<()> {
    let mode = directory.metadata()?.permissions().mode();
    super::file::set_mode(directory, (mode | 0o700) & !0o077)
}

fn remove_directory(path: &Path) -> io::Result<()> {
    fs::remove_dir_all(path).or_else(|error| {
        // After an exchange this is the previous output directory, which may be read-only.
        if error.kind() != io::ErrorKind::PermissionDenied {
            return Err(error);
        }
        fs::set_permissions(path, Permissions::from_mode(0o700))?;
        fs::remove_dir_all(path)
    })
}

/// Removes what killed runs left. A failure here is no reason to stop the current run.
fn remove_abandoned(parent: &Path, prefix: &OsStr, own_directories: &[PathBuf]) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(prefix.as_encoded_bytes())
            && entry.file_type().is_ok_and(|file_type| file_type.is_dir())
            // On some network file systems, a process can take its own lock again.
            && !own_directories.contains(&entry.path())
            && let Ok(handle) = File::open(entry.path())
            && handle.try_lock().is_ok()
        {
            _ = remove_directory(&entry.path());
        }
    }
}
