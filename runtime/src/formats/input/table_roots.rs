//! Recognizes directories that belong to a table format or to a writer, and so are not plain input.

use std::fs;
use std::path::Path;

use crate::{Error, Result};

/// Whether a subdirectory of an input directory is a writer's work area, such as `_temporary`.
pub fn is_internal_directory(name: &str) -> bool {
    name.starts_with('_') && !name.contains('=')
}

/// Whether a directory of this name can be inside a table's root and hold the table's data files.
pub fn is_table_subdirectory(name: &str) -> bool {
    name == "data" || name.contains('=')
}

/// Refuses `input`, which is in the directory `root`, if that is the root of a table format. The
/// data files of such a table include deleted rows. `list_entries` gives the names in a subdirectory
/// of `root`, or `None` if it does not exist.
pub fn refuse_table_root(
    input: &str,
    root: &str,
    list_entries: impl Fn(&str) -> Option<Vec<String>>,
) -> Result<()> {
    let is_iceberg_metadata = |name: &String| name.trim_end_matches(".gz").ends_with(".metadata.json");
    let format = if list_entries("_delta_log").is_some() {
        "a Delta Lake"
    } else if list_entries("metadata").is_some_and(|names| names.iter().any(is_iceberg_metadata)) {
        "an Iceberg"
    } else if list_entries(".hoodie").is_some() {
        "a Hudi"
    } else {
        return Ok(());
    };
    let subject = if input == root { input.to_owned() } else { format!("{input} is inside {root}, which") };
    Err(Error::Usage(format!(
        "{subject} is {format} table; its data files include deleted rows, so export the current rows with \
         that format's reader first"
    )))
}

/// Refuses `input` if the local `directory` is a table's root or one of its data directories.
pub(super) fn refuse_local_table(input: &Path, directory: &Path) -> Result<()> {
    let resolved = fs::canonicalize(directory.join(".")).map_err(Error::map_read_error(input.display()))?;
    for (depth, root) in resolved.ancestors().enumerate() {
        let list_entries = |subdirectory: &str| {
            let entries = fs::read_dir(root.join(subdirectory)).ok()?;
            Some(entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned()).collect())
        };
        let root_name = if depth == 0 && input == directory { input } else { root };
        refuse_table_root(&input.to_string_lossy(), &root_name.to_string_lossy(), list_entries)?;
        if !is_table_subdirectory(&root.file_name().unwrap_or_default().to_string_lossy()) {
            break;
        }
    }
    Ok(())
}
