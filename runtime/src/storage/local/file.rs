//! Operations on single files and directories: atomic replacement, access modes and syncing.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::fd::IntoRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use super::temporary::{TemporaryDirectory, run_uninterrupted};
use super::writeback::WritebackFile;
use crate::storage::guard::is_device_or_pipe;
use crate::storage::output_file::WritableFile;
use crate::storage::{ProtectedFiles, resolve_output_path};
use crate::{Error, Result};

/// Writes a file atomically, and keeps the mode of one that it replaces.
/// It refuses to replace a contract or a published file.
pub fn write_file(path: &Path, write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>) -> Result<()> {
    ProtectedFiles::default().check_output(path)?;
    let write_buffered = |file: &mut (dyn Write + Send)| {
        let mut writer = BufWriter::new(file);
        write(&mut writer).and_then(|()| writer.flush())
    };
    // A device or a pipe must be written to, not replaced. A directory fails here, before any work is done.
    let written = if is_device_or_pipe(path) || path.is_dir() {
        File::create(path).and_then(|mut file| write_buffered(&mut file))
    } else {
        replace_file(&resolve_output_path(path), |file| write_buffered(&mut WritebackFile::new(file)))
    };
    written.map_err(Error::map_write_error(path))
}

fn replace_file(destination: &Path, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let parent = destination.parent().unwrap_or(destination);
    create_directories(parent)?;
    let directory = TemporaryDirectory::create(parent, destination.file_name().unwrap_or_default())?;
    let staged = directory.get_path().join("partial");
    let file = File::create_new(&staged)?;
    write(&file)?;
    if let Ok(existing) = fs::metadata(destination) {
        copy_access(&existing, &file)?;
    }
    file.sync_all()?;
    close_file(file)?;
    run_uninterrupted(|| match fs::rename(&staged, destination) {
        // A file that is itself a mount point can only be rewritten.
        Err(error) if is_rename_unsupported(&error) => {
            let mut source = File::open(&staged)?;
            let mut target = File::create(destination)?;
            io::copy(&mut source, &mut target)?;
            target.sync_all()
        }
        renamed => renamed,
    })?;
    sync_directory(parent)
}

/// Whether a rename failed because the file system or a mount can't do it.
pub(super) fn is_rename_unsupported(error: &io::Error) -> bool {
    let codes = [libc::EINVAL, libc::ENOSYS, libc::ENOTSUP, libc::EOPNOTSUPP, libc::EXDEV, libc::EBUSY];
    error.raw_os_error().is_some_and(|code| codes.contains(&code))
}

/// Gives `file` the owner, group and mode of `replaced`, as far as this process may.
pub(super) fn copy_access(replaced: &Metadata, file: &File) -> io::Result<()> {
    let group = Some(replaced.gid());
    _ = fchown(file, Some(replaced.uid()), group).or_else(|_| fchown(file, None, group));
    let mut mode = replaced.mode();
    if file.metadata()?.gid() != replaced.gid() {
        // Another group gets no more access than all other users had.
        mode &= !0o070 | ((mode & 0o007) << 3);
    }
    set_mode(file, mode)
}

/// Sets the mode of `file`, on a file system that has modes. FAT and some network shares refuse every change.
pub(super) fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    match file.set_permissions(Permissions::from_mode(mode & 0o7777)) {
        Err(error)
            if matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::PermissionDenied) =>
        {
            Ok(())
        }
        result => result,
    }
}

/// Creates `directory` and its missing ancestors, and syncs the entry of each.
pub(super) fn create_directories(directory: &Path) -> io::Result<()> {
    let missing_count = directory.ancestors().take_while(|ancestor| !ancestor.exists()).count();
    fs::create_dir_all(directory)?;
    directory.ancestors().skip(1).take(missing_count).try_for_each(sync_directory)
}

/// Writes the entries of `directory` to disk, if the file system and the directory's mode allow that.
pub(super) fn sync_directory(directory: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, ReadOnlyFilesystem, Unsupported};
    match File::open(directory).and_then(|handle| handle.sync_all()) {
        Err(error)
            if matches!(error.kind(), InvalidInput | PermissionDenied | ReadOnlyFilesystem | Unsupported) =>
        {
            Ok(())
        }
        result => result,
    }
}

pub(super) fn remove_if_present(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

impl WritableFile for WritebackFile<File> {
    fn close(self: Box<Self>) -> io::Result<()> {
        close_file(self.file)
    }
}

/// Closes `file`. Dropping it would discard the error, and a network file system reports a full disk only then.
#[allow(unsafe_code)]
fn close_file(file: File) -> io::Result<()> {
    // SAFETY: `into_raw_fd` gives up ownership of the descriptor, so it is closed exactly once.
    let status = unsafe { libc::close(file.into_raw_fd()) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
