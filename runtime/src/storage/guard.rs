//! The check that no output replaces an input, a contract or a published file.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use super::Manifest;
use crate::{Error, Result};

/// The compiler refuses a larger contract.
const MAX_CONTRACT_BYTES: u64 = 4 << 20;

/// Files that no output may replace. They are compared by device and inode, so that neither the
/// form of a path nor a link matters.
#[derive(Debug, Clone, Default)]
pub struct ProtectedFiles(Vec<(FileId, &'static str)>);

/// A device and an inode.
pub(super) type FileId = (u64, u64);

pub(super) fn get_file_id(metadata: &Metadata) -> FileId {
    (metadata.dev(), metadata.ino())
}

impl ProtectedFiles {
    /// Protects the file at `path`, if there is one, as an input.
    pub fn add_input(&mut self, path: impl AsRef<Path>) {
        self.add_file(path.as_ref(), "also an input");
    }

    /// Protects the file at `path`, if there is one. An error says that the output is `role`.
    pub(crate) fn add_file(&mut self, path: &Path, role: &'static str) {
        if let Ok(metadata) = fs::metadata(path) {
            self.0.push((get_file_id(&metadata), role));
        }
    }

    /// Refuses `output` if it is a protected file, a contract or a published file, or would be
    /// added to a published directory.
    pub fn check_output(&self, output: &Path) -> Result<()> {
        if is_device_or_pipe(output) {
            return Ok(());
        }
        let resolved = resolve_output_path(output);
        self.check_replaceable(&resolved, output)?;
        if is_external_rejects_file(&resolved) {
            return Err(refuse_replacement(output, "the saved rejects of a published run"));
        }
        let directory = resolved.ancestors().skip(1).find(|ancestor| ancestor.exists());
        if directory.is_some_and(|directory| Manifest::read(directory).is_ok()) {
            return Err(Error::Usage(format!(
                "{} would be in a published directory, which would then fail `verify`; choose another output path",
                output.display()
            )));
        }
        Ok(())
    }

    /// Refuses to replace the file at `path` if it is protected or a contract. An error calls it `display_path`.
    pub(super) fn check_replaceable(&self, path: &Path, display_path: &Path) -> Result<()> {
        let Ok(metadata) = fs::metadata(path) else { return Ok(()) };
        if let Some((_, role)) = self.0.iter().find(|(id, _)| *id == get_file_id(&metadata)) {
            return Err(refuse_replacement(display_path, role));
        }
        if metadata.is_file() && metadata.len() <= MAX_CONTRACT_BYTES && is_contract_file(path) {
            return Err(refuse_replacement(display_path, "a contract"));
        }
        Ok(())
    }
}

fn refuse_replacement(path: &Path, role: &str) -> Error {
    Error::Usage(format!("{} is {role}, so it is not replaced; choose another output path", path.display()))
}

pub(crate) fn is_device_or_pipe(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// `path` as an absolute path, with the links among its directories followed as far as they exist.
pub fn resolve_directory_links(path: &Path) -> io::Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
        }
        if resolved.is_symlink() && resolved.is_dir() {
            resolved = resolved.canonicalize()?;
        }
    }
    Ok(resolved)
}

/// The file or directory that writing to `path` would create or replace.
pub fn resolve_output_path(path: &Path) -> PathBuf {
    let resolved = resolve_directory_links(path).unwrap_or_else(|_| path.to_owned());
    resolved.canonicalize().unwrap_or(resolved)
}

/// Whether `path` is the `<directory>.rejected.raw` of a published directory.
fn is_external_rejects_file(path: &Path) -> bool {
    let directory = path.with_extension("").with_extension("");
    Manifest::get_external_rejects_path(&directory) == path
        && Manifest::read(directory).is_ok_and(|manifest| manifest.external_rejects.is_some())
}

/// Recognizes a contract, or a YAML file of named types, by its top-level keys. It need not compile.
fn is_contract_file(path: &Path) -> bool {
    let mut text = String::new();
    if File::open(path).and_then(|mut file| file.read_to_string(&mut text)).is_err() {
        return false;
    }
    let is_yaml = path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
    let keys = list_top_level_keys(text.trim_start_matches('\u{feff}'), is_yaml);
    let has_key = |name: &str| keys.iter().any(|key| key == name);
    let has_body = has_key("fields") || has_key("pivot");
    (has_key("contract") && has_key("version") && has_body)
        || (is_yaml && (has_key("contract") || has_key("types")))
}

fn list_top_level_keys(text: &str, is_yaml: bool) -> Vec<String> {
    if let Ok(object) = serde_json::from_str::<serde_json::Map<String, serde_json::Value>>(text) {
        return object.into_iter().map(|(key, _)| key).collect();
    }
    let is_flow_mapping = is_yaml && text.trim_start().starts_with('{');
    let entries =
        text.split(|character| character == '\n' || (is_flow_mapping && matches!(character, '{' | ',')));
    entries
        .filter_map(|entry| entry.split_once(':'))
        .map(|(key, _)| if is_flow_mapping { key.trim() } else { key.trim_end() })
        .map(|key| key.trim_matches(['"', '\'']).to_owned())
        .collect()
}
