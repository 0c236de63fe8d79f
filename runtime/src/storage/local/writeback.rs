//! Starts writing a large file to disk while it is being produced, so that the final sync has little to wait for.

use std::borrow::Borrow;
use std::fs::File;
use std::io::{self, Write};

/// Writeback is started for each block of this size.
const BLOCK_BYTES: u64 = 4 << 20;

/// Appends to a new file that will be synced.
pub(super) struct WritebackFile<F> {
    pub file: F,
    byte_count: u64,
}

impl<F: Borrow<File>> WritebackFile<F> {
    pub fn new(file: F) -> Self {
        Self { file, byte_count: 0 }
    }
}

impl<F: Borrow<File>> Write for WritebackFile<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut file: &File = self.file.borrow();
        let written_count = file.write(bytes)?;
        let start = self.byte_count / BLOCK_BYTES * BLOCK_BYTES;
        self.byte_count += written_count as u64;
        let end = self.byte_count / BLOCK_BYTES * BLOCK_BYTES;
        if start < end {
            start_writeback(file, start, end - start);
        }
        Ok(written_count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// It is only a hint. It does not wait for the disk, and leaves any error for the sync to report.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn start_writeback(file: &File, offset: u64, length: u64) {
    use std::os::fd::AsRawFd;
    // SAFETY: the descriptor is open for as long as `file` is borrowed, and the call takes no pointer.
    unsafe { libc::sync_file_range(file.as_raw_fd(), offset as _, length as _, libc::SYNC_FILE_RANGE_WRITE) };
}

#[cfg(not(target_os = "linux"))]
fn start_writeback(_file: &File, _offset: u64, _length: u64) {}

#[cfg(test)]
mod tests {
    use std::io::Seek;

    use super::*;

    #[test]
    fn writes_that_cross_blocks_keep_every_byte() {
        let text = "0123456".repeat(BLOCK_BYTES as usize / 2);
        let mut file = tempfile::tempfile().unwrap();
        let mut writer = WritebackFile::new(&file);
        let (head, tail) = text.split_at(BLOCK_BYTES as usize - 1);
        writer.write_all(head.as_bytes()).and_then(|()| writer.write_all(tail.as_bytes())).unwrap();
        file.rewind().unwrap();
        assert!(io::read_to_string(file).unwrap() == text);
    }
}
