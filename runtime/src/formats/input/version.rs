//! Detects an input file that is truncated, extended or rewritten while it is read.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;

/// The size and modification time of a regular file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FileVersion {
    /// The size in bytes.
    pub size: u64,
    /// The modification time, in nanoseconds since the Unix epoch.
    pub modified: i128,
}

impl FileVersion {
    /// The version in `metadata`. A pipe or a device has none.
    pub fn from_metadata(metadata: &Metadata) -> Option<Self> {
        let modified = i128::from(metadata.mtime()) * 1_000_000_000 + i128::from(metadata.mtime_nsec());
        metadata.is_file().then_some(Self { size: metadata.len(), modified })
    }
}

/// An open file with the version that it must keep until it has been read.
#[derive(Debug)]
pub(crate) struct VersionGuard {
    file: File,
    expected: Option<FileVersion>,
}

impl VersionGuard {
    /// Guards `file`, which must have the `expected` version. By default that is its current one.
    pub fn new(file: &File, expected: Option<FileVersion>) -> io::Result<Self> {
        let expected = expected.or(FileVersion::from_metadata(&file.metadata()?));
        let guard = Self { file: file.try_clone()?, expected };
        guard.check_unchanged()?;
        Ok(guard)
    }

    pub fn check_unchanged(&self) -> io::Result<()> {
        let actual = FileVersion::from_metadata(&self.file.metadata()?);
        let change = match self.expected.zip(actual) {
            Some((expected, actual)) if expected.size != actual.size => {
                format!("its size went from {} to {} bytes", expected.size, actual.size)
            }
            Some((expected, actual)) if expected != actual => "its modification time differs".to_owned(),
            _ => return Ok(()),
        };
        Err(io::Error::other(format!("the file changed during the run: {change}")))
    }
}

/// A reader of a file that fails at the end of the input if the file has changed.
#[derive(Debug)]
pub struct GuardedReader<R> {
    reader: R,
    guard: VersionGuard,
}

impl<R> GuardedReader<R> {
    pub(crate) fn new(reader: R, guard: VersionGuard) -> Self {
        Self { reader, guard }
    }
}

impl GuardedReader<File> {
    /// Reads a file that is already open, such as redirected standard input.
    pub fn from_file(file: File) -> io::Result<Self> {
        let guard = VersionGuard::new(&file, None)?;
        Ok(Self::new(file, guard))
    }
}

impl<R: Read> Read for GuardedReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let byte_count = self.reader.read(buffer)?;
        // A short read is where a truncation would show, before any decoder sees the partial record.
        if byte_count < buffer.len() && self.guard.expected.is_some() {
            self.guard.check_unchanged()?;
        }
        Ok(byte_count)
    }
}
