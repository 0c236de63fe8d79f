//! Generating code from a build script.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::{Diagnostic, Error, Span, check_file, list_contract_files, rust};

/// Compiles a contract file, or a directory of contracts, from a build script.
///
/// Each becomes `$OUT_DIR/NAME.rs`, and `indenture::include_contracts!()` includes them all. Cargo
/// is told to run the script again when a contract or one of its includes changes.
///
/// ```no_run
/// fn main() -> Result<(), indenture_compiler::Error> {
///     indenture_compiler::build("contracts")
/// }
/// ```
pub fn build(path: impl AsRef<Path>) -> Result<(), Error> {
    let path = path.as_ref();
    let output_directory = std::env::var_os("OUT_DIR")
        .map(PathBuf::from)
        .ok_or_else(|| create_error("`build` is for build scripts, and OUT_DIR is not set".to_owned()))?;
    let write_output = |name: &str, text: &str| {
        fs::write(output_directory.join(name), text)
            .map_err(|error| create_error(format!("can't write {name}: {error}")))
    };
    print_rerun_if_changed(path);
    let files = list_contract_files(path)
        .map_err(|error| create_error(format!("can't read {}: {error}", path.display())))?;
    let mut file_by_name = HashMap::new();
    let mut all_modules = String::new();
    for file in files {
        let Some(compiled) = check_file(&file)? else { continue };
        for dependency in compiled.files() {
            print_rerun_if_changed(dependency);
        }
        let name = compiled.contract.name();
        if let Some(other_file) = file_by_name.insert(name.to_owned(), file) {
            let message = format!("{} is also the contract `{name}`", other_file.display());
            let diagnostic = Diagnostic::new(compiled.get_field_span(""), message)
                .hint("each becomes a module of that name; rename one");
            return Err(compiled.error(vec![diagnostic]));
        }
        let module = rust::generate_module_for_crate(&compiled, &rust::find_crate_name())?;
        write_output(&format!("{name}.rs"), &module)?;
        all_modules += &module;
    }
    // This can't collide with a module's file, because a contract name has no hyphen.
    write_output("all-contracts.rs", &all_modules)
}

fn print_rerun_if_changed(path: &Path) {
    // A line break would end the instruction, and start another.
    println!("cargo::rerun-if-changed={}", path.display().to_string().replace(['\n', '\r'], " "));
}

fn create_error(message: String) -> Error {
    Error::new(vec![Diagnostic::new(Span::default(), message)], Default::default())
}
