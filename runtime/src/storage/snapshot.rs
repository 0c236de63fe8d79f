//! The open files of one published run, which a concurrent replacement can't change.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::{LocalStorage, Manifest, Storage};
use crate::{Error, Result};

/// How long to wait for a replacement that is in progress.
const REPLACEMENT_TIMEOUT: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// A file that is open, or the reason why it is not. That is an error only for a caller that needs the file.
type OpenFile = io::Result<Arc<File>>;

/// A published directory at one moment: its manifest, its listing, and a handle of each file.
#[derive(Debug)]
pub struct Snapshot {
    pub(crate) path: PathBuf,
    /// The manifest that describes the open files.
    pub manifest: Manifest,
    /// The visible entries that the manifest doesn't list, in order.
    pub(crate) unlisted_names: Vec<String>,
    files: HashMap<String, OpenFile>,
    external_rejects: Option<(PathBuf, OpenFile)>,
}

impl Snapshot {
    /// Opens the run in the local `directory`. If it is replaced meanwhile, this opens its replacement.
    pub fn open(directory: &Path) -> Result<Self> {
        Self::open_in(&LocalStorage, directory)
    }

    fn open_in(storage: &dyn Storage, directory: &Path) -> Result<Self> {
        let manifest_path = directory.join(Manifest::FILE);
        let to_error = Error::map_read_error(manifest_path.display());
        let deadline = Instant::now() + REPLACEMENT_TIMEOUT;
        loop {
            match storage.open_file(&manifest_path) {
                Ok(file) => {
                    let manifest = Manifest::parse(&file).map_err(&to_error)?;
                    let snapshot = Self::open_files(storage, directory, manifest);
                    if storage.is_current_version(&manifest_path, &file) {
                        return snapshot.map_err(Error::map_read_error(directory.display()));
                    }
                }
                Err(error)
                    if error.kind() == io::ErrorKind::NotFound && storage.is_commit_pending(directory) => {}
                Err(error) => return Err(to_error(error)),
            }
            if Instant::now() > deadline {
                return Err(to_error(io::Error::other(
                    "a run has not finished replacing this directory, so its files are incomplete",
                )));
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    fn open_files(storage: &dyn Storage, directory: &Path, manifest: Manifest) -> io::Result<Self> {
        let mut files = HashMap::new();
        for entry in &manifest.files {
            match open_entry(storage, directory, &entry.name) {
                // The limit on open files says nothing about the directory.
                Err(error) if error.raw_os_error() == Some(libc::EMFILE) => return Err(error),
                file => files.insert(entry.name.clone(), file.map(Arc::new)),
            };
        }
        let mut unlisted_names = storage.list_directory(directory)?;
        unlisted_names.retain(|name| name != Manifest::FILE && !files.contains_key(name));
        unlisted_names.sort();
        let external_rejects = manifest.external_rejects.is_some().then(|| {
            let path = storage.locate_external_rejects(directory);
            let file = storage.open_file(&path).map(Arc::new);
            (path, file)
        });
        Ok(Self { path: directory.to_owned(), manifest, unlisted_names, files, external_rejects })
    }

    /// Reads the listed file `name` from its start. [`Manifest::find_file`] resolves the name.
    pub(crate) fn read_file(&self, name: &str) -> io::Result<BufReader<FileReader>> {
        self.get_file(name).map(FileReader::buffer_file)
    }

    /// A handle of the listed file `name`. All handles share a file offset, so reads must be positional.
    pub(crate) fn open_file(&self, name: &str) -> io::Result<File> {
        self.get_file(name)?.try_clone()
    }

    /// Reads the saved rejected records, from inside the directory or beside it.
    pub(crate) fn read_saved_rejects(&self) -> io::Result<BufReader<FileReader>> {
        match &self.external_rejects {
            Some((_, file)) => share_file(file).map(FileReader::buffer_file),
            None => self.read_file(Manifest::RAW),
        }
    }

    /// Describes each listed file that `is_selected` and is missing or has changed.
    pub(crate) fn find_damage(&self, is_selected: impl Fn(&str) -> bool + Sync) -> Result<Vec<String>> {
        let entries = self.manifest.files.par_iter().filter(|entry| is_selected(&entry.name));
        let damage: Vec<_> = entries
            .filter_map(|entry| describe_damage(&entry.name, self.read_file(&entry.name), &entry.sha256))
            .collect();
        // NFS can't keep a file open once another host has replaced it.
        if !damage.is_empty() && self.files.values().flatten().any(|file| is_stale(file)) {
            let message = format!("{} was replaced by another host during the read", self.path.display());
            return Err(Error::Usage(message));
        }
        Ok(damage)
    }

    /// Describes `<directory>.rejected.raw`, if the run has one and it is missing or has changed.
    pub(crate) fn find_external_damage(&self) -> Option<String> {
        let (path, _) = self.external_rejects.as_ref()?;
        let expected_sha256 = &self.manifest.external_rejects.as_ref()?.sha256;
        describe_damage(&path.to_string_lossy(), self.read_saved_rejects(), expected_sha256)
    }

    fn get_file(&self, name: &str) -> OpenFile {
        match self.manifest.find_file(name).and_then(|entry| self.files.get(&entry.name)) {
            Some(file) => share_file(file),
            None => Err(io::Error::other("the manifest doesn't list it")),
        }
    }
}

/// Opens a file that a manifest lists, unless `name` leads out of `directory`.
fn open_entry(storage: &dyn Storage, directory: &Path, name: &str) -> io::Result<File> {
    if Path::new(name).file_name() != Some(name.as_ref()) {
        return Err(io::Error::other("it is not a name in the directory"));
    }
    storage.open_file(&directory.join(name))
}

fn share_file(file: &OpenFile) -> OpenFile {
    file.as_ref().map(Arc::clone).map_err(|error| io::Error::new(error.kind(), error.to_string()))
}

fn is_stale(file: &File) -> bool {
    file.read_at(&mut [0], 0).is_err_and(|error| error.kind() == io::ErrorKind::StaleNetworkFileHandle)
}

/// What is wrong with `file`, unless its hash is `expected_sha256`.
fn describe_damage(name: &str, file: io::Result<impl Read>, expected_sha256: &str) -> Option<String> {
    match file.and_then(compute_sha256) {
        Ok(sha256) if sha256 == expected_sha256 => None,
        Ok(_) => Some(format!("{name} has changed since it was published")),
        Err(error) => Some(format!("{name} can't be read: {error}")),
    }
}

/// The SHA-256 of `file`, in hex.
fn compute_sha256(file: impl Read) -> io::Result<String> {
    let mut reader = BufReader::with_capacity(1 << 18, file);
    let mut hasher = Sha256::new();
    while let bytes @ [_, ..] = reader.fill_buf()? {
        hasher.update(bytes);
        let byte_count = bytes.len();
        reader.consume(byte_count);
    }
    Ok(hex::encode(hasher.finalize()))
}

/// Reads a shared file with an offset of its own.
pub(crate) struct FileReader {
    file: Arc<File>,
    offset: u64,
}

impl FileReader {
    fn buffer_file(file: Arc<File>) -> BufReader<Self> {
        BufReader::new(Self { file, offset: 0 })
    }
}

impl Read for FileReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let byte_count = self.file.read_at(buffer, self.offset)?;
        self.offset += byte_count as u64;
        Ok(byte_count)
    }
}
