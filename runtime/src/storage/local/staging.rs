//! A run is written to a hidden directory, synced to disk, and then moved to its destination.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, renameat_with};

use super::destination::{Contents, Destination, INNER_STAGING_NAME, shorten_path};
use super::file::{copy_access, is_rename_unsupported, remove_if_present, sync_directory};
use super::in_place;
use super::temporary::{TemporaryDirectory, lock_directory, run_uninterrupted};
use super::writeback::WritebackFile;
use crate::storage::{FileAccess, Manifest, OutputFile, ProtectedFiles, Published, Transaction};
use crate::util::parameter::Parameter;
use crate::{Error, Result};

/// A transaction of the local storage.
pub(super) struct StagingDirectory {
    destination: Destination,
    directory: TemporaryDirectory,
    /// Holds the file that becomes `<directory>.rejected.raw`.
    external_directory: Option<TemporaryDirectory>,
}

impl Transaction for StagingDirectory {
    fn create_file(&self, name: &str, access: FileAccess) -> io::Result<OutputFile> {
        create_output_file(&self.directory, name, access)
    }

    fn create_external_rejects(&mut self) -> Result<OutputFile> {
        let destination = &self.destination;
        if destination.is_fixed {
            return Err(Error::Usage(format!(
                "{} is a mount point or has a read-only parent, so the rejected records of piped input can't be saved \
                 beside it; choose {} to save them inside it, or {} to discard them",
                destination.given.display(),
                Parameter::KeepRejected,
                Parameter::KeepRejected.format_assignment("false")
            )));
        }
        destination.check_external_rejects()?;
        let to_error = Error::map_write_error(&destination.given);
        let directory = TemporaryDirectory::create(destination.get_parent(), destination.get_name())
            .map_err(&to_error)?;
        create_output_file(self.external_directory.insert(directory), Manifest::RAW, FileAccess::OwnerOnly)
            .map_err(&to_error)
    }

    fn commit(self: Box<Self>, mut manifest: Manifest, may_replace: bool) -> Result<Published> {
        let destination = &self.destination;
        let to_error = Error::map_write_error(&destination.given);
        if !manifest.passed {
            self.rename_failed_tables(&mut manifest).map_err(&to_error)?;
        }
        let mut file = self.create_file(Manifest::FILE, FileAccess::Default).map_err(&to_error)?;
        file.write_all(manifest.to_json().as_bytes()).and_then(|()| file.finish(0)).map_err(&to_error)?;

        let _lock = lock_destination(destination).map_err(&to_error)?;
        // Another run may have published here meanwhile.
        let previous = destination.check_contents()?;
        let set_aside = previous.has_run && !may_replace;
        if manifest.external_rejects.is_some() && !set_aside {
            destination.check_external_rejects()?;
        }
        let target = if set_aside { destination.find_set_aside_path() } else { destination.path.clone() };
        self.sync_files(&manifest, &previous).map_err(&to_error)?;
        run_uninterrupted(|| self.move_to_target(&manifest, &previous, &target)).map_err(&to_error)?;

        let external_path = shorten_path(&Manifest::get_external_rejects_path(&target));
        Ok(Published {
            directory: if set_aside { shorten_path(&target) } else { destination.given.clone() },
            set_aside,
            external_rejects: manifest.external_rejects.is_some().then_some(external_path),
            manifest,
        })
    }
}

impl StagingDirectory {
    /// Refuses an unsuitable destination before any work is done. The run replaces none of `protected`.
    pub fn create(given: &Path, overwrite: bool, protected: ProtectedFiles) -> Result<Self> {
        let to_error = Error::map_write_error(given);
        let destination = Destination::resolve(given, overwrite, protected)?;
        let _lock = lock_destination(&destination).map_err(&to_error)?;
        destination.check_contents()?;
        let directory = if destination.is_fixed {
            TemporaryDirectory::create(&destination.path, INNER_STAGING_NAME.as_ref())
        } else {
            TemporaryDirectory::create(destination.get_parent(), destination.get_name())
        };
        let directory = directory.map_err(&to_error)?;
        directory.inherit_group(&destination.path).map_err(&to_error)?;
        Ok(Self { destination, directory, external_directory: None })
    }

    /// Renames the files of accepted records, so that no consumer's glob matches them.
    fn rename_failed_tables(&self, manifest: &mut Manifest) -> io::Result<()> {
        let directory = self.directory.get_path();
        for file in &mut manifest.files {
            if ![Manifest::REJECTED, Manifest::RAW].contains(&file.name.as_str()) {
                let failed_name = format!("{}{}", file.name, Manifest::FAILED_SUFFIX);
                fs::rename(directory.join(&file.name), directory.join(&failed_name))?;
                file.name = failed_name;
            }
        }
        Ok(())
    }

    /// Gives each file the access of its predecessor, and writes it to disk.
    fn sync_files(&self, manifest: &Manifest, previous: &Contents) -> io::Result<()> {
        let names = manifest.files.iter().map(|file| file.name.as_str());
        for name in names.chain([Manifest::FILE]) {
            sync_file(&self.directory.get_path().join(name), self.find_predecessor(name, previous))?;
        }
        if let Some(staged) = self.get_staged_external_rejects(manifest) {
            let replaced = fs::metadata(Manifest::get_external_rejects_path(&self.destination.path));
            sync_file(&staged, replaced.ok().filter(|_| previous.has_external_rejects()))?;
        }
        Ok(())
    }

    /// The previous run's file of this name. A table that is new takes the previous main table's access.
    fn find_predecessor(&self, name: &str, previous: &Contents) -> Option<Metadata> {
        let get_metadata = |name: &str| fs::metadata(self.destination.path.join(name)).ok();
        let name = name.strip_suffix(Manifest::FAILED_SUFFIX).unwrap_or(name);
        let same_name =
            get_metadata(name).or_else(|| get_metadata(&format!("{name}{}", Manifest::FAILED_SUFFIX)));
        if same_name.is_some() || name == Manifest::RAW {
            return same_name;
        }
        get_metadata(&previous.manifest.as_ref()?.files.first()?.name)
    }

    fn get_staged_external_rejects(&self, manifest: &Manifest) -> Option<PathBuf> {
        let directory = self.external_directory.as_ref().filter(|_| manifest.external_rejects.is_some())?;
        Some(directory.get_path().join(Manifest::RAW))
    }

    /// Moves the directory and its external rejects to `target`.
    fn move_to_target(&self, manifest: &Manifest, previous: &Contents, target: &Path) -> io::Result<()> {
        let is_replacement = target == self.destination.path;
        if is_replacement {
            self.replace_destination(manifest, previous)?;
        } else {
            self.directory.prepare_to_replace(&self.destination.path)?;
            fs::rename(self.directory.get_path(), target)?;
        }
        let external_path = Manifest::get_external_rejects_path(target);
        if let Some(staged) = self.get_staged_external_rejects(manifest) {
            fs::rename(staged, external_path)?;
        } else if is_replacement && previous.has_external_rejects() {
            remove_if_present(&external_path)?;
        }
        sync_directory(target.parent().unwrap_or(target))
    }

    fn replace_destination(&self, manifest: &Manifest, previous: &Contents) -> io::Result<()> {
        let staging = self.directory.get_path();
        let destination = &self.destination.path;
        if !self.destination.is_fixed && !previous.has_preserved_entries {
            self.directory.prepare_to_replace(destination)?;
            let renamed = if previous.has_run {
                // The previous run ends up under the hidden name, and is removed with it.
                renameat_with(CWD, staging, CWD, destination, RenameFlags::EXCHANGE).map_err(io::Error::from)
            } else {
                fs::rename(staging, destination)
            };
            if !(renamed.as_ref().is_err_and(is_rename_unsupported) && destination.is_dir()) {
                return renamed;
            }
        }
        let new_names: Vec<_> = manifest.files.iter().map(|file| file.name.clone()).collect();
        in_place::replace_files(staging, destination, &previous.file_names, &new_names)
    }
}

/// Makes the runs that publish to one destination do so one at a time.
fn lock_destination(destination: &Destination) -> io::Result<File> {
    lock_directory(if destination.is_fixed { &destination.path } else { destination.get_parent() })
}

fn create_output_file(
    directory: &TemporaryDirectory,
    name: &str,
    access: FileAccess,
) -> io::Result<OutputFile> {
    let mode = match access {
        FileAccess::Default => 0o666,
        FileAccess::OwnerOnly => 0o600,
    };
    let file =
        OpenOptions::new().write(true).create_new(true).mode(mode).open(directory.get_path().join(name))?;
    Ok(OutputFile::new(name, Box::new(WritebackFile::new(file))))
}

fn sync_file(path: &Path, predecessor: Option<Metadata>) -> io::Result<()> {
    let file = File::open(path)?;
    if let Some(predecessor) = predecessor {
        copy_access(&predecessor, &file)?;
    }
    file.sync_all()
}
