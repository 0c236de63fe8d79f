//! The directory that a run publishes to, and what the run would replace there.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};

use super::file::create_directories;
use super::in_place;
use super::temporary::format_prefix;
use crate::storage::{Manifest, ProtectedFiles, resolve_output_path};
use crate::util::parameter::Parameter;
use crate::{Error, Result};

/// Replaces the output's name in a temporary directory inside it, since each host may mount it under another name.
pub(super) const INNER_STAGING_NAME: &str = "staging";

/// An output directory, which may not exist yet.
pub(super) struct Destination {
    /// The path as the caller gave it.
    pub given: PathBuf,
    /// The absolute path, with links followed.
    pub path: PathBuf,
    /// Whether nothing can be renamed to `path`: it is a mount point, or its parent is read-only.
    pub is_fixed: bool,
    pub overwrite: bool,
    pub protected: ProtectedFiles,
}

/// What an output directory holds.
#[derive(Default)]
pub(super) struct Contents {
    /// Whether there is a previous run, complete or not.
    pub has_run: bool,
    /// That run's manifest, unless it is incomplete.
    pub manifest: Option<Manifest>,
    /// That run's files, apart from the manifest.
    pub file_names: Vec<String>,
    /// Whether there are entries that must stay, so that the directory itself can't be replaced.
    pub has_preserved_entries: bool,
}

impl Destination {
    /// Resolves `given`, and creates its parent directories.
    pub fn resolve(given: &Path, overwrite: bool, protected: ProtectedFiles) -> Result<Self> {
        let path = resolve_output_path(given);
        let Some(parent) = path.parent() else {
            return Err(Error::Usage(format!("{} can't be an output directory", given.display())));
        };
        create_directories(parent).map_err(Error::map_write_error(given))?;
        let is_fixed =
            path.is_dir() && (access(parent, Access::WRITE_OK).is_err() || is_mount_point(&path, parent));
        Ok(Self { given: given.to_owned(), path, is_fixed, overwrite, protected })
    }

    pub fn get_parent(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub fn get_name(&self) -> &OsStr {
        self.path.file_name().unwrap_or_default()
    }

    /// Lists the directory, and refuses it unless everything that publishing replaces may be replaced.
    pub fn check_contents(&self) -> Result<Contents> {
        let mut names = self.list_entries().map_err(Error::map_write_error(&self.given))?;
        let entry_count = names.len();
        names.retain(|name| !is_preserved_entry(name));
        let mut contents = Contents {
            has_run: !names.is_empty(),
            manifest: Manifest::read(&self.path).ok(),
            file_names: Vec::new(),
            has_preserved_entries: names.len() < entry_count,
        };
        let mut known_names = in_place::read_journal(&self.path).unwrap_or_default();
        if let Some(manifest) = &contents.manifest {
            known_names.extend(manifest.files.iter().map(|file| file.name.clone()));
            names.retain(|name| name != Manifest::FILE);
        }
        for name in names.iter().filter(|name| *name != in_place::JOURNAL) {
            let path = self.path.join(name);
            let Some(known_name) = known_names.iter().find(|known| *name == ***known && !path.is_dir())
            else {
                return Err(Error::Usage(format!(
                    "{} is not empty, and {} is not from a previous run, so even {} does not replace it; \
                     choose another directory",
                    self.given.display(),
                    name.display(),
                    Parameter::Overwrite
                )));
            };
            self.protected.check_replaceable(&path, &self.given.join(name))?;
            contents.file_names.push(known_name.clone());
        }
        self.protected
            .check_replaceable(&self.path.join(Manifest::FILE), &self.given.join(Manifest::FILE))?;
        if contents.has_run && !self.overwrite {
            return Err(self.refuse_previous_run(contents.manifest.as_ref()));
        }
        if contents.has_external_rejects() {
            self.check_external_rejects()?;
        }
        Ok(contents)
    }

    /// Refuses to replace or remove `<directory>.rejected.raw`, unless that is allowed.
    pub fn check_external_rejects(&self) -> Result<()> {
        let path = Manifest::get_external_rejects_path(&self.path);
        let display_path = shorten_path(&path);
        let Ok(metadata) = fs::symlink_metadata(&path) else { return Ok(()) };
        self.protected.check_replaceable(&path, &display_path)?;
        if self.overwrite && !metadata.is_dir() {
            return Ok(());
        }
        Err(Error::Usage(format!(
            "{} may hold the only copy of a previous run's rejected records; publish to a new directory, or move it",
            display_path.display()
        )))
    }

    /// An unused path for a run that must not replace the previous one.
    pub fn find_set_aside_path(&self) -> PathBuf {
        let mut attempt = 1;
        loop {
            let path = if self.is_fixed {
                self.path.join(format!(".failed-{attempt}"))
            } else {
                self.path.with_added_extension(format!("failed-{attempt}"))
            };
            let is_unused = |path: &Path| fs::symlink_metadata(path).is_err();
            if is_unused(&path) && is_unused(&Manifest::get_external_rejects_path(&path)) {
                return path;
            }
            attempt += 1;
        }
    }

    fn list_entries(&self) -> io::Result<Vec<OsString>> {
        match fs::read_dir(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            entries => entries?.map(|entry| Ok(entry?.file_name())).collect(),
        }
    }

    fn refuse_previous_run(&self, manifest: Option<&Manifest>) -> Error {
        let (run, discarded) = match manifest {
            Some(manifest) => ("a previous run", describe_rows(manifest)),
            None => ("an incomplete run", "its files".to_owned()),
        };
        Error::Usage(format!(
            "{} holds {run}. Publish to a new directory to keep it; {} does not append, and would discard {discarded}",
            self.given.display(),
            Parameter::Overwrite
        ))
    }
}

impl Contents {
    pub fn has_external_rejects(&self) -> bool {
        self.manifest.as_ref().is_some_and(|manifest| manifest.external_rejects.is_some())
    }
}

/// Whether a directory entry is part of no run's files, and is neither checked nor removed: the file
/// system's own, a temporary directory, or a run that was set aside inside a mount point.
pub(super) fn is_preserved_entry(name: &OsStr) -> bool {
    let has_prefix = |prefix: &[u8]| name.as_encoded_bytes().starts_with(prefix);
    name == "lost+found"
        || has_prefix(b".nfs")
        || has_prefix(b".failed-")
        || has_prefix(format_prefix(INNER_STAGING_NAME.as_ref()).as_encoded_bytes())
}

/// `path` relative to the working directory, if it is below that.
pub(super) fn shorten_path(path: &Path) -> PathBuf {
    let working_directory = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(working_directory).unwrap_or(path).to_owned()
}

fn is_mount_point(directory: &Path, parent: &Path) -> bool {
    let get_device = |path| fs::metadata(path).map(|metadata| metadata.dev()).ok();
    // A bind mount can have its parent's device. Linux refuses a rename across mounts before it looks
    // for the file, so renaming a file that doesn't exist detects one and changes nothing.
    let absent_name = ".indenture-mount-probe";
    get_device(directory) != get_device(parent)
        || fs::rename(directory.join(absent_name), parent.join(absent_name))
            .is_err_and(|error| error.kind() == io::ErrorKind::CrossesDevices)
}

/// What replacing a run loses, such as `its 2,017 rows and 3 saved rejects`.
fn describe_rows(manifest: &Manifest) -> String {
    let rows = format!("its {}", format_count(manifest.counts.accepted, "row"));
    let has_saved_rejects =
        manifest.external_rejects.is_some() || manifest.find_file(Manifest::RAW).is_some();
    if has_saved_rejects && manifest.counts.rejected > 0 {
        return format!("{rows} and {}", format_count(manifest.counts.rejected, "saved reject"));
    }
    rows
}

fn format_count(count: u64, noun: &str) -> String {
    let mut digits = count.to_string();
    for index in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(index, ',');
    }
    format!("{digits} {noun}{}", if count == 1 { "" } else { "s" })
}
