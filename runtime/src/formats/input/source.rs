//! One input of a run, and access to its bytes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use super::{FileVersion, GuardedReader, VersionGuard};

pub(crate) type ByteStream<'a> = Box<dyn Read + Send + 'a>;

/// Something to read records from.
pub(crate) enum Input<'a> {
    /// A file or a directory that has not been listed yet.
    Path(PathBuf),
    Stream {
        name: String,
        stream: ByteStream<'a>,
    },
    Table {
        name: String,
        table: crate::columnar::ArrowTable,
    },
    /// A file that has been listed.
    File {
        name: String,
        path: PathBuf,
        /// The version that it had when it was listed.
        version: Option<FileVersion>,
        /// The lines to read, unless that is all of them.
        line_range: Option<LineRange>,
    },
    /// Strings that are each the JSON of one record. Their line numbers follow `lines_before`.
    JsonColumn {
        name: String,
        arrays: Vec<arrow_array::StringViewArray>,
        lines_before: u64,
    },
}

/// The lines of a file that start within `bytes`.
pub(crate) struct LineRange {
    pub bytes: Range<u64>,
    /// The number of lines before the first of them.
    pub lines_before: u64,
}

impl<'a> Input<'a> {
    /// The value of `source_file` for its records.
    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => path.to_string_lossy().into_owned(),
            Self::Stream { name, .. }
            | Self::Table { name, .. }
            | Self::File { name, .. }
            | Self::JsonColumn { name, .. } => name.clone(),
        }
    }

    fn listed_version(&self) -> Option<FileVersion> {
        if let Self::File { version, .. } = self { *version } else { None }
    }

    /// An input that starts with the same bytes, unless this one has none. Up to `max_bytes` of a pipe
    /// are kept in memory for both.
    pub fn copy_start(&mut self, max_bytes: usize) -> io::Result<Option<Input<'static>>> {
        let name = self.name();
        let mut stream: ByteStream<'a> = match self {
            Self::Path(path) | Self::File { path, .. } if path.is_file() => {
                return Ok(Some(Input::File { name, path: path.clone(), version: None, line_range: None }));
            }
            Self::Path(path) | Self::File { path, .. } => Box::new(File::open(path)?),
            Self::Stream { stream, .. } => std::mem::replace(stream, Box::new(io::empty())),
            Self::Table { .. } | Self::JsonColumn { .. } => return Ok(None),
        };
        let mut start = io::Cursor::new(Vec::new());
        stream.by_ref().take(max_bytes as u64).read_to_end(start.get_mut())?;
        *self = Self::Stream { name: name.clone(), stream: Box::new(start.clone().chain(stream)) };
        Ok(Some(Input::Stream { name, stream: Box::new(start) }))
    }

    /// A seekable file with its bytes. Anything but an uncompressed regular file is copied to a temporary one.
    pub fn into_file(self) -> io::Result<File> {
        if let Self::Path(path) | Self::File { path, .. } = &self
            && path.is_file()
            && !is_compressed(path)
        {
            let file = File::open(path)?;
            VersionGuard::new(&file, self.listed_version())?;
            return Ok(file);
        }
        let mut file = tempfile::tempfile()?;
        io::copy(&mut self.open_stream(&AtomicU64::new(0))?, &mut file)?;
        Ok(file)
    }

    /// Opens its decompressed bytes. `bytes_read` counts them before decompression.
    pub fn open_stream(self, bytes_read: &'a AtomicU64) -> io::Result<ByteStream<'a>> {
        let extension = get_extension(Path::new(&self.name()));
        let version = self.listed_version();
        let stream = match self {
            Self::Path(path) | Self::File { path, .. } => {
                let file = File::open(path)?;
                let guard = VersionGuard::new(&file, version)?;
                Box::new(GuardedReader::new(file, guard))
            }
            Self::Stream { stream, .. } => stream,
            Self::Table { .. } | Self::JsonColumn { .. } => {
                return Err(io::Error::other("a table in memory has no byte stream"));
            }
        };
        let stream = CountingReader { stream, bytes_read };
        Ok(match extension.as_str() {
            "gz" => Box::new(flate2::read::MultiGzDecoder::new(stream)),
            "zst" => {
                let mut decoder = zstd::Decoder::new(stream)?;
                // `zstd --long` writes windows of up to 2 GiB, and the default limit is 128 MiB.
                decoder.window_log_max(31)?;
                Box::new(decoder)
            }
            _ => Box::new(stream),
        })
    }
}

/// Opens the lines of a file that start within `bytes`, and returns the offset of the first with them.
pub(crate) fn open_lines(path: &Path, bytes: &Range<u64>) -> io::Result<(io::Take<File>, u64)> {
    let mut file = File::open(path)?;
    let start = find_line_start(&mut file, bytes.start)?;
    let end = find_line_start(&mut file, bytes.end)?;
    file.seek(SeekFrom::Start(start))?;
    Ok((file.take(end.saturating_sub(start)), start))
}

/// The offset of the first line that starts at or after `offset`.
fn find_line_start(file: &mut File, offset: u64) -> io::Result<u64> {
    let Some(previous_offset) = offset.checked_sub(1) else { return Ok(0) };
    file.seek(SeekFrom::Start(previous_offset))?;
    let skipped_count = BufReader::new(file).skip_until(b'\n')?;
    Ok(previous_offset + skipped_count as u64)
}

/// The extension of `path`, in lower case.
pub(crate) fn get_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub(crate) fn is_compressed(path: impl AsRef<Path>) -> bool {
    matches!(get_extension(path.as_ref()).as_str(), "gz" | "zst")
}

/// `path` without any `.gz` or `.zst`.
pub(crate) fn strip_compression_extension(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    if is_compressed(path) { path.with_extension("") } else { path.to_owned() }
}

struct CountingReader<'a> {
    stream: ByteStream<'a>,
    bytes_read: &'a AtomicU64,
}

impl Read for CountingReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let byte_count = self.stream.read(buffer)?;
        self.bytes_read.fetch_add(byte_count as u64, Ordering::Relaxed);
        Ok(byte_count)
    }
}
