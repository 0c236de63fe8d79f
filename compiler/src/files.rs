//! Finding and reading contract files.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use indenture_runtime::util::decoding::DecodingReader;

use crate::limits::MAX_SOURCE_BYTES;

/// `path` itself if it is a file, or else the `.yaml` and `.yml` files under it, in name order.
///
/// Skips hidden entries, and symbolic links to directories, which could form a cycle.
pub fn list_contract_files(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !fs::metadata(path)?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut files = Vec::new();
    for entry in entries {
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            files.extend(list_contract_files(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml") {
            files.push(path);
        }
    }
    Ok(files)
}

/// Reads a file as text. Fails without reading further once it exceeds [`MAX_SOURCE_BYTES`].
pub(crate) fn read_source(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len())?;
    decode_source(&bytes)
}

/// The text of a file that is UTF-8, or UTF-16 with a byte-order mark, as PowerShell's `>` writes it.
pub fn decode_source(bytes: &[u8]) -> io::Result<String> {
    let mut text = Vec::new();
    DecodingReader::new(bytes, None).read_to_end(&mut text)?;
    String::from_utf8(text).map_err(io::Error::other)
}

pub(crate) fn check_size(bytes: usize) -> io::Result<()> {
    if bytes > MAX_SOURCE_BYTES {
        let limit = MAX_SOURCE_BYTES >> 20;
        return Err(io::Error::other(format!("a contract with its includes may have at most {limit} MiB")));
    }
    Ok(())
}

/// Removes `.` and `..` from `path`, so that one file has one name. The file need not exist.
pub(crate) fn normalize_path(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normalized.file_name().is_some() && !normalized.is_symlink() => {
                normalized.pop();
            }
            _ => normalized.push(component),
        }
    }
    normalized
}
