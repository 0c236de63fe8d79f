//! Entry points that compile a contract from a file, a string or a document.

use std::io;
use std::path::Path;

use indenture_runtime::Contract;
use indenture_runtime::json::Document;

use crate::load::ParsedContract;
use crate::node::{Node, Span};
use crate::{Compiled, Error, files, lower};

/// Compiles a contract file, and those that it includes.
pub fn compile_file(path: impl AsRef<Path>) -> Result<Compiled, Error> {
    compile_with(path.as_ref(), &files::read_source)
}

/// Compiles the contract in `yaml`. Diagnostics use `name` as the file name. `include` is not supported.
pub fn compile_str(yaml: &str, name: &str) -> Result<Compiled, Error> {
    compile_with(Path::new(name), &|path| match path == Path::new(name) {
        true => Ok(yaml.to_owned()),
        false => Err(io::Error::other("a contract that is given as text can't include files")),
    })
}

/// Compiles the contract at `path`, taking its text and that of its includes from `read`.
pub fn compile_with(path: &Path, read: &dyn Fn(&Path) -> io::Result<String>) -> Result<Compiled, Error> {
    ParsedContract::new(path, read)?.compile()
}

/// Compiles a resolved contract. It reads no file.
pub fn compile_document(document: &Document) -> Result<Contract, Error> {
    lower::lower_standalone(&Node::from_document(document, Span::default()))
        .map_err(|diagnostics| Error::new(diagnostics, Default::default()))
}

/// Compiles the resolved contract of a manifest, which an earlier release may have written.
///
/// A default that a corrected constraint now rejects is kept, so that the stored data still opens and the
/// fingerprint is unchanged. A record that needs such a default has that constraint's violation.
pub fn compile_stored_document(document: &Document) -> Result<Contract, Error> {
    lower::lower_stored(&Node::from_document(document, Span::default()))
        .map_err(|diagnostics| Error::new(diagnostics, Default::default()))
}

/// Checks a contract, or a file of `types` that is there to be included. The latter gives `None`.
pub fn check_file(path: impl AsRef<Path>) -> Result<Option<Compiled>, Error> {
    check_with(path.as_ref(), &files::read_source)
}

/// [`check_file`], taking the text of files from `read`.
pub fn check_with(
    path: &Path,
    read: &dyn Fn(&Path) -> io::Result<String>,
) -> Result<Option<Compiled>, Error> {
    let parsed = ParsedContract::new(path, read)?;
    if parsed.is_types_only() { parsed.check_types().map(|()| None) } else { parsed.compile().map(Some) }
}
