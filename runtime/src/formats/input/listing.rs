//! Resolves the paths that the caller named to a list of files.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::table_roots::{is_internal_directory, refuse_local_table};
use super::{FileVersion, Input, strip_compression_extension};
use crate::formats::Format;
use crate::storage::Manifest;
use crate::util::parameter::Parameter;
use crate::{Error, Result};

/// Whether the file `name` in an input directory is read. One without an extension needs a `format`.
pub fn is_data_file(name: &str, format: Option<Format>) -> bool {
    // Writers mark their own files, such as `_SUCCESS`, with an underscore.
    let is_part_file = strip_compression_extension(name).extension().is_none() && !name.starts_with('_');
    // Excel puts a lock file beside a workbook that is open.
    let is_lock_file = name.starts_with("~$");
    Format::from_path(name).is_some() && !is_lock_file || format.is_some() && is_part_file
}

/// The inputs of a run, with each directory replaced by its data files.
#[derive(Default)]
pub(crate) struct ResolvedInputs<'a> {
    pub inputs: Vec<Input<'a>>,
    /// The files and subdirectories of those directories that are not data. A directory ends in `/`.
    pub skipped: Vec<String>,
    /// The total size of the files.
    pub total_bytes: u64,
    /// Whether any input can be read only once.
    pub has_stream: bool,
    /// The format of every input, if the caller gave one.
    format: Option<Format>,
    /// Each file's index in `inputs`, by device and inode.
    file_indices: HashMap<(u64, u64), usize>,
}

impl<'a> ResolvedInputs<'a> {
    pub fn resolve(inputs: Vec<Input<'a>>, format: Option<Format>) -> Result<Self> {
        if inputs.is_empty() {
            return Err(Error::Usage("there is no input to read".to_owned()));
        }
        let mut resolved = Self { format, ..Self::default() };
        for input in inputs {
            if let Input::Path(path) = input {
                resolved.add_path(path)?;
            } else {
                resolved.has_stream |= matches!(input, Input::Stream { .. });
                resolved.inputs.push(input);
            }
        }
        resolved.check_unique_names()?;
        Ok(resolved)
    }

    fn add_path(&mut self, path: PathBuf) -> Result<()> {
        if path.is_dir() {
            let previous_count = self.inputs.len();
            self.add_directory(&path)?;
            if self.inputs.len() > previous_count {
                return Ok(());
            }
            let extensions: Vec<_> = Format::list_extensions().map(|(extension, _)| extension).collect();
            let mut message = format!("{} holds no data files (.{})", path.display(), extensions.join(", ."));
            if self.format.is_none() {
                message += &format!("; files without an extension are read if {} is set", Parameter::Format);
            }
            return Err(Error::Usage(message));
        }
        // A shell pattern such as `table/*.parquet` names a table's files one by one.
        if Format::from_path(&path) == Some(Format::Parquet)
            && path.exists()
            && let Some(directory) = path.parent()
        {
            refuse_local_table(&path, directory)?;
        }
        self.add_file(path)
    }

    fn add_file(&mut self, path: PathBuf) -> Result<()> {
        let metadata = fs::metadata(&path).map_err(Error::map_read_error(path.display()))?;
        let name = path.to_string_lossy().into_owned();
        if let Some(index) = self.file_indices.insert((metadata.dev(), metadata.ino()), self.inputs.len()) {
            let first_name = self.inputs[index].name();
            let alias = if first_name == name { String::new() } else { format!(", once as {first_name}") };
            return Err(Error::Usage(format!("{name} is given twice{alias}")));
        }
        self.total_bytes += metadata.len();
        self.has_stream |= !metadata.is_file();
        let version = FileVersion::from_metadata(&metadata);
        self.inputs.push(Input::File { name, path, version, line_range: None });
        Ok(())
    }

    fn add_directory(&mut self, directory: &Path) -> Result<()> {
        refuse_local_table(directory, directory)?;
        let entries = fs::read_dir(directory).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let mut entries = entries.map_err(Error::map_read_error(directory.display()))?;
        entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        for entry in entries {
            let path = entry.path();
            // A symbolic link to a directory could form a cycle, and a published directory is output.
            if entry.file_type().is_ok_and(|file_type| file_type.is_dir())
                && !is_internal_directory(&entry.file_name().to_string_lossy())
                && Manifest::read(&path).is_err()
            {
                self.add_directory(&path)?;
            } else if path.is_dir() {
                self.skipped.push(format!("{}/", path.display()));
            } else if is_data_file(&entry.file_name().to_string_lossy(), self.format) {
                self.add_file(path)?;
            } else {
                self.skipped.push(path.to_string_lossy().into_owned());
            }
        }
        Ok(())
    }

    /// Names must be unique, since `source_file` and `source_line` identify a row.
    fn check_unique_names(&self) -> Result<()> {
        let mut names = HashSet::new();
        match self.inputs.iter().map(Input::name).find(|name| !names.insert(name.clone())) {
            Some(name) => Err(Error::Usage(format!("{name} is given twice"))),
            None => Ok(()),
        }
    }
}
