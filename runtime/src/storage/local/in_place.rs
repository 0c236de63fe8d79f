//! Publishing into a directory that can't be renamed or exchanged: a mount point, or one on NFS.
//!
//! The old manifest is removed first and the new one is moved in last, so a directory that has a
//! manifest is complete. In between, a journal lists the files of both runs, so that the next run can
//! tell an incomplete directory from one that holds a user's files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::file::{remove_if_present, sync_directory};
use crate::storage::Manifest;

/// The journal's name in the output directory.
pub(super) const JOURNAL: &str = ".indenture-journal";

/// The file names in the journal of `directory`, if a replacement there is unfinished.
pub(super) fn read_journal(directory: &Path) -> Option<Vec<String>> {
    serde_json::from_slice(&fs::read(directory.join(JOURNAL)).ok()?).ok()
}

/// Moves `new_names` and the manifest from `staging` into `destination`, and removes the rest of `old_names`.
pub(super) fn replace_files(
    staging: &Path,
    destination: &Path,
    old_names: &[String],
    new_names: &[String],
) -> io::Result<()> {
    let move_file = |name: &str| fs::rename(staging.join(name), destination.join(name));
    let mut journal = File::create(staging.join(JOURNAL))?;
    journal.write_all(&serde_json::to_vec(&[old_names, new_names].concat())?)?;
    journal.sync_all()?;
    move_file(JOURNAL)?;
    sync_directory(destination)?;

    remove_if_present(&destination.join(Manifest::FILE))?;
    sync_directory(destination)?;
    for name in old_names.iter().filter(|name| !new_names.contains(name)) {
        remove_if_present(&destination.join(name))?;
    }
    for name in new_names {
        move_file(name)?;
    }
    sync_directory(destination)?;

    move_file(Manifest::FILE)?;
    sync_directory(destination)?;
    fs::remove_file(destination.join(JOURNAL))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failed_replacement_leaves_journal_and_no_manifest() {
        let staging = tempfile::tempdir().unwrap();
        let destination = tempfile::tempdir().unwrap();
        for name in [Manifest::FILE, "a.parquet"] {
            fs::write(staging.path().join(name), "new").unwrap();
            fs::write(destination.path().join(name), "old").unwrap();
        }
        let names = ["a.parquet".to_owned(), "missing.parquet".to_owned()];
        replace_files(staging.path(), destination.path(), &names[..1], &names).unwrap_err();
        assert!(!destination.path().join(Manifest::FILE).exists());
        assert_eq!(read_journal(destination.path()).unwrap(), ["a.parquet", "a.parquet", "missing.parquet"]);
    }
}
