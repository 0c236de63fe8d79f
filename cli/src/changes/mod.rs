//! The old and the new contracts of `diff`, paired and compared.

mod git;
mod output;

use std::path::{Path, PathBuf};

use indenture::ContractError;
use indenture::diff::{Diff, diff};
use indenture::tooling::contracts::{Compiled, check_file, check_with, list_contract_files};
use indenture::tooling::profile::Impact;
pub use output::{format_github, format_json, format_markdown, format_text};

use crate::failure::{Failure, Result};
use crate::terminal::print_stderr;

/// The contracts of a file or a directory, on one side of the comparison.
pub struct Side {
    contracts: Vec<ContractFile>,
    /// The commit's contracts outside the directory whose files no longer exist. They may have moved into it.
    removed_elsewhere: Vec<Compiled>,
}

struct ContractFile {
    /// The path relative to the side's directory.
    path: PathBuf,
    compiled: Compiled,
}

/// The result for one contract, which is on at least one side.
pub struct Comparison<'a> {
    pub old: Option<&'a Compiled>,
    pub new: Option<&'a Compiled>,
    pub diff: Diff,
    pub passed: bool,
    pub impact: Option<Impact>,
}

impl Side {
    pub fn read_from_disk(path: &Path, side_name: &str, may_be_missing: bool) -> Result<Self> {
        let files = match list_contract_files(path) {
            Err(error) if may_be_missing && error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
            files => files.map_err(|error| {
                Failure::Message(format!("can't read the {side_name} side, {}: {error}", path.display()))
            })?,
        };
        let contracts =
            compile_files(path, files, &format!("the {side_name} side"), |file| check_file(file))?;
        Ok(Self { contracts, removed_elsewhere: Vec::new() })
    }

    pub fn read_from_git(path: &Path, git_ref: &str) -> Result<Self> {
        let description = format!("the old side, at {git_ref}");
        let map_error = |error| Failure::Message(format!("can't read {description}: {error}"));
        let commit = git::Commit::open(path, git_ref).map_err(map_error)?;
        let compile_file = |file: &Path| check_with(file, &|file| commit.read_file(file));
        let files = commit.list_contract_files(path).map_err(map_error)?;
        let removed_files = commit.list_removed_files_outside(path).map_err(map_error)?;
        Ok(Self {
            contracts: compile_files(path, files, &description, compile_file)?,
            removed_elsewhere: removed_files.iter().filter_map(|file| compile_file(file).ok()?).collect(),
        })
    }
}

/// Compiles `files`, leaving out those that have only named types.
fn compile_files(
    root: &Path,
    files: Vec<PathBuf>,
    side_description: &str,
    compile_file: impl Fn(&Path) -> std::result::Result<Option<Compiled>, ContractError>,
) -> Result<Vec<ContractFile>> {
    let mut contracts = Vec::new();
    for file in files {
        let compiled = compile_file(&file).map_err(|error| {
            print_stderr(&error.render_styled());
            Failure::Message(format!("{} is invalid on {side_description}", file.display()))
        })?;
        if let Some(compiled) = compiled {
            let path = file.strip_prefix(root).unwrap_or(&file).to_owned();
            contracts.push(ContractFile { path, compiled });
        }
    }
    Ok(contracts)
}

fn have_same_name(old: &Compiled, new: &Compiled) -> bool {
    old.contract.name() == new.contract.name()
}

/// Pairs contracts by path and name, then by name alone, so that a file may move, and then by path alone.
pub fn compare_sides<'a>(old: &'a Side, new: &'a Side, allow_deleted: bool) -> Result<Vec<Comparison<'a>>> {
    const PAIRING_RULES: [fn(&ContractFile, &ContractFile) -> bool; 3] = [
        |old, new| old.path == new.path && have_same_name(&old.compiled, &new.compiled),
        |old, new| have_same_name(&old.compiled, &new.compiled),
        |old, new| old.path == new.path,
    ];
    if old.contracts.is_empty() && new.contracts.is_empty() {
        return Err(Failure::Message("there is no contract on either side".to_owned()));
    }
    let mut unpaired: Vec<_> = old.contracts.iter().collect();
    let mut old_versions = vec![None; new.contracts.len()];
    for is_pair in PAIRING_RULES {
        for (new_file, old_version) in new.contracts.iter().zip(&mut old_versions) {
            if old_version.is_none()
                && let Some(index) = unpaired.iter().position(|old_file| is_pair(old_file, new_file))
            {
                *old_version = Some(&unpaired.remove(index).compiled);
            }
        }
    }

    let mut comparisons = Vec::new();
    for (ContractFile { compiled, .. }, old_version) in new.contracts.iter().zip(old_versions) {
        let old_version = old_version
            .or_else(|| old.removed_elsewhere.iter().find(|removed| have_same_name(removed, compiled)));
        let diff = match old_version {
            Some(old_version) => diff(&old_version.contract, &compiled.contract),
            None => Diff::added(&compiled.contract),
        };
        let passed = diff.is_approved();
        comparisons.push(Comparison { old: old_version, new: Some(compiled), diff, passed, impact: None });
    }
    for ContractFile { compiled, .. } in unpaired {
        let diff = Diff::deleted(&compiled.contract);
        let passed = allow_deleted || diff.is_approved();
        comparisons.push(Comparison { old: Some(compiled), new: None, diff, passed, impact: None });
    }
    Ok(comparisons)
}
