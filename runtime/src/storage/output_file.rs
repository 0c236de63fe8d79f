//! A file of a published directory, which is hashed as it is written.

use std::io::{self, BufWriter, Write};

use sha2::{Digest, Sha256};

use super::FileEntry;

const BUFFER_BYTES: usize = 1 << 16;

/// A storage's handle to a new file.
pub(super) trait WritableFile: Write + Send {
    /// Closes the file, and reports an error that the storage deferred.
    fn close(self: Box<Self>) -> io::Result<()>;
}

pub(crate) struct OutputFile {
    name: String,
    writer: BufWriter<Box<dyn WritableFile>>,
    hasher: Sha256,
    byte_count: u64,
    last_byte: Option<u8>,
}

impl OutputFile {
    pub(super) fn new(name: &str, file: Box<dyn WritableFile>) -> Self {
        Self {
            name: name.to_owned(),
            writer: BufWriter::with_capacity(BUFFER_BYTES, file),
            hasher: Sha256::new(),
            byte_count: 0,
            last_byte: None,
        }
    }

    /// Appends a newline, unless the file ends with one.
    pub fn end_line(&mut self) -> io::Result<()> {
        if self.last_byte == Some(b'\n') { Ok(()) } else { self.write_all(b"\n") }
    }

    /// Closes the file, and returns its entry for the manifest.
    pub fn finish(self, row_count: u64) -> io::Result<FileEntry> {
        self.writer.into_inner()?.close()?;
        let sha256 = hex::encode(self.hasher.finalize());
        Ok(FileEntry { name: self.name, rows: row_count, bytes: self.byte_count, sha256 })
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write_all(bytes)?;
        self.hasher.update(bytes);
        self.byte_count += bytes.len() as u64;
        self.last_byte = bytes.last().copied().or(self.last_byte);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
