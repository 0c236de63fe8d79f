//! Positional reads, which any number of threads can make on one file.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

/// A file that is read at offsets that its own metadata gives, and which may therefore be wrong.
pub(super) struct RangeReader {
    file: File,
    size: u64,
}

impl RangeReader {
    pub fn new(file: File) -> io::Result<Self> {
        let size = file.metadata()?.len();
        Ok(Self { file, size })
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// Reads `length` bytes at `offset`. The range is checked before any memory is allocated.
    pub fn read_range(&self, offset: u64, length: u64) -> io::Result<Vec<u8>> {
        self.check_range(offset, length)?;
        let mut bytes = vec![0; length as usize];
        self.file.read_exact_at(&mut bytes, offset)?;
        Ok(bytes)
    }

    /// Reads the `length` bytes that end at the offset `end`.
    pub fn read_before(&self, end: u64, length: u64) -> io::Result<Vec<u8>> {
        self.read_range(end.saturating_sub(length), length)
    }

    /// Fails unless the file has `length` bytes at `offset`.
    pub fn check_range(&self, offset: u64, length: u64) -> io::Result<()> {
        if offset.saturating_add(length) <= self.size {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "it is truncated or damaged: expected {length} bytes at offset {offset}, but its size is {} bytes",
            self.size
        )))
    }
}
