//! Input arguments, each a path or `-` for standard input.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use indenture::TableSource;
use indenture::tooling::files::{GuardedReader, ProtectedFiles};

use crate::failure::{Failure, Result};

/// The argument that selects standard input, and the source name of its records.
pub const STDIN_NAME: &str = "-";

pub fn is_stdin(argument: &Path) -> bool {
    argument == Path::new(STDIN_NAME)
}

/// Opens standard input. If it is redirected from a file, reading fails once that file changes.
pub fn open_stdin() -> Result<GuardedReader<File>> {
    let descriptor = io::stdin().as_fd().try_clone_to_owned();
    descriptor
        .and_then(|descriptor| GuardedReader::from_file(descriptor.into()))
        .map_err(|error| Failure::Message(format!("can't read standard input: {error}")))
}

pub fn open_table(argument: &Path) -> Result<TableSource<'static>> {
    Ok(if is_stdin(argument) { TableSource::reader(STDIN_NAME, open_stdin()?) } else { argument.into() })
}

pub fn open_optional_table(argument: Option<&Path>) -> Result<Option<TableSource<'static>>> {
    argument.map(open_table).transpose()
}

/// Returns the file behind an input argument. Standard input may be redirected from one.
pub fn get_input_path(argument: &Path) -> &Path {
    if is_stdin(argument) { Path::new("/dev/stdin") } else { argument }
}

/// Returns the files behind the input `arguments`, which no output may replace.
pub fn protect_inputs<'a>(arguments: impl IntoIterator<Item = &'a PathBuf>) -> ProtectedFiles {
    let mut protected = ProtectedFiles::default();
    for argument in arguments {
        protected.add_input(get_input_path(argument));
    }
    protected
}
