//! Checks the dependency rules of docs/architecture.md against the source text.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::UseTree;

/// The top-level modules. A module may import from its own row and from earlier rows.
const LAYERS: &[&[&str]] = &[
    &["util"],
    &["json"],
    &["violation"],
    &["constraints"],
    &["model"],
    &["validate"],
    &["typed"],
    &["profile"],
    &["error", "storage"],
    &["columnar"],
    &["formats"],
    &["checks"],
    &["sink"],
    &["scan"],
    &["commands"],
    &["api"],
];

const POLARS_ADAPTER: &[&str] = &["api", "polars"];

/// The segments of a Rust path.
type Segments = Vec<String>;

/// An import, or a qualified path that starts with `crate`, `super` or `self`.
struct Reference {
    /// The module that contains the reference.
    module: Segments,
    path: Segments,
    /// The name that an import binds.
    bound_name: Option<String>,
}

impl Reference {
    /// Returns the path from the crate root, or `None` for a path that can't leave `module`.
    fn resolve_path(&self) -> Option<Segments> {
        if !is_path_keyword(&self.path[0]) {
            return None;
        }
        let mut resolved = self.module.clone();
        for segment in &self.path {
            match segment.as_str() {
                "crate" => resolved.clear(),
                "super" => _ = resolved.pop(),
                "self" => {}
                _ => resolved.push(segment.clone()),
            }
        }
        Some(resolved)
    }
}

fn is_path_keyword(segment: &str) -> bool {
    matches!(segment, "crate" | "super" | "self")
}

fn is_punct(token: &TokenTree, expected: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == expected)
}

/// Collects the references in `stream`. It reads tokens, not items, in order to see macro arguments too.
fn collect_references(stream: TokenStream, module: &[String], references: &mut Vec<Reference>) {
    let tokens: Vec<_> = stream.into_iter().collect();
    let mut remaining = tokens.as_slice();
    while let [token, rest @ ..] = remaining {
        remaining = rest;
        match token {
            TokenTree::Group(group) => collect_references(group.stream(), module, references),
            TokenTree::Ident(keyword)
                if keyword == "mod"
                    && let [TokenTree::Ident(name), TokenTree::Group(body), rest @ ..] = rest
                    && body.delimiter() == Delimiter::Brace =>
            {
                collect_references(body.stream(), &[module, &[name.to_string()]].concat(), references);
                remaining = rest;
            }
            TokenTree::Ident(keyword)
                if keyword == "use"
                    && let Some(end) = rest.iter().position(|token| is_punct(token, ';'))
                    && let Ok(tree) = syn::parse2(rest[..end].iter().cloned().collect()) =>
            {
                collect_imports(&tree, &[], module, references);
                remaining = &rest[end..];
            }
            TokenTree::Ident(first) if is_path_keyword(&first.to_string()) => {
                let mut path = vec![first.to_string()];
                while let [left, right, TokenTree::Ident(segment), rest @ ..] = remaining
                    && is_punct(left, ':')
                    && is_punct(right, ':')
                {
                    path.push(segment.to_string());
                    remaining = rest;
                }
                if path.len() > 1 {
                    references.push(Reference { module: module.to_vec(), path, bound_name: None });
                }
            }
            _ => {}
        }
    }
}

fn collect_imports(tree: &UseTree, prefix: &[String], module: &[String], references: &mut Vec<Reference>) {
    let (segment, bound_name) = match tree {
        UseTree::Path(path) => {
            let prefix = [prefix, &[path.ident.to_string()]].concat();
            return collect_imports(&path.tree, &prefix, module, references);
        }
        UseTree::Group(group) => {
            for item in &group.items {
                collect_imports(item, prefix, module, references);
            }
            return;
        }
        UseTree::Name(name) => (name.ident.to_string(), Some(name.ident.to_string())),
        UseTree::Rename(rename) => (rename.ident.to_string(), Some(rename.rename.to_string())),
        UseTree::Glob(_) => ("*".to_owned(), None),
    };
    references.push(Reference { module: module.to_vec(), path: [prefix, &[segment]].concat(), bound_name });
}

fn find_references(source: &str, module: &[String]) -> Vec<Reference> {
    let mut references = Vec::new();
    collect_references(source.parse().unwrap(), module, &mut references);
    references
}

fn find_layer_index(module_name: &str) -> Option<usize> {
    LAYERS.iter().position(|row| row.contains(&module_name))
}

/// Maps each name that lib.rs imports to the module or external crate that it comes from.
fn find_reexports(root_source: &str) -> HashMap<String, String> {
    let mut reexports = HashMap::new();
    for reference in find_references(root_source, &[]) {
        let origin = reference.path.iter().find(|segment| !is_path_keyword(segment));
        if let (Some(name), Some(origin)) = (&reference.bound_name, origin) {
            reexports.insert(name.clone(), origin.clone());
        }
    }
    reexports
}

/// Describes each path in `source`, the file of `module`, that leads to a later layer or to none.
fn find_layer_errors(source: &str, module: &[String], reexports: &HashMap<String, String>) -> Vec<String> {
    let Some(own_layer_index) = find_layer_index(&module[0]) else {
        return vec![format!("`{}` is in no layer", module[0])];
    };
    let mut errors = Vec::new();
    for reference in find_references(source, module) {
        let Some(resolved) = reference.resolve_path() else { continue };
        let first_segment = resolved.first().map_or("crate", String::as_str);
        let reexport_origin = reexports.get(first_segment).map(String::as_str);
        let origin = reexport_origin.unwrap_or(first_segment);
        let path = reference.path.join("::");
        match find_layer_index(origin) {
            Some(index) if index > own_layer_index => errors.push(format!("`{path}` is in `{origin}`")),
            None if reexport_origin.is_none() => errors.push(format!("`{path}` is in no layer")),
            _ => {}
        }
    }
    errors
}

/// Collects the identifiers that name Polars, and the name of its feature. Comments are ignored.
fn collect_polars_names(stream: TokenStream, names: &mut Vec<String>) {
    for token in stream {
        match token {
            TokenTree::Group(group) => collect_polars_names(group.stream(), names),
            TokenTree::Ident(name) if name.to_string().to_lowercase().contains("polars") => {
                names.push(name.to_string());
            }
            TokenTree::Literal(literal) if literal.to_string() == "\"polars\"" => {
                names.push(literal.to_string());
            }
            _ => {}
        }
    }
}

fn get_workspace_directory() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn read_file(path: &Path) -> String {
    fs::read_to_string(get_workspace_directory().join(path)).unwrap()
}

/// Lists the Rust files below `directory`. All paths are relative to the workspace.
fn list_rust_files(directory: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(get_workspace_directory().join(directory)).unwrap() {
        let entry = entry.unwrap();
        let path = directory.join(entry.file_name());
        if entry.file_type().unwrap().is_dir() {
            paths.extend(list_rust_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            paths.push(path);
        }
    }
    paths
}

/// Lists the files of the runtime, each with its module path.
fn list_runtime_modules() -> Vec<(PathBuf, Segments)> {
    let directory = Path::new("runtime/src");
    let mut modules = Vec::new();
    for path in list_rust_files(directory) {
        let stem = path.strip_prefix(directory).unwrap().with_extension("");
        let mut module: Segments = stem.iter().map(|name| name.to_string_lossy().into_owned()).collect();
        if module == ["lib"] || stem.ends_with("mod") {
            module.pop();
        }
        modules.push((path, module));
    }
    modules
}

#[track_caller]
fn assert_no_errors(errors: BTreeSet<String>) {
    assert!(errors.is_empty(), "{} errors:\n{}", errors.len(), Vec::from_iter(errors).join("\n"));
}

#[test]
fn modules_do_not_import_from_later_layers() {
    let reexports = find_reexports(&read_file(Path::new("runtime/src/lib.rs")));
    let mut errors = BTreeSet::new();
    for (path, module) in list_runtime_modules().iter().filter(|(_, module)| !module.is_empty()) {
        for error in find_layer_errors(&read_file(path), module, &reexports) {
            errors.insert(format!("{}: {error}", path.display()));
        }
    }
    assert_no_errors(errors);
}

#[test]
fn only_the_adapter_names_polars() {
    let mut errors = BTreeSet::new();
    for (path, module) in list_runtime_modules() {
        // This matches the adapter's modules, and its two ancestors, which declare and re-export it.
        if module.iter().zip(POLARS_ADAPTER).all(|(actual, expected)| actual == expected) {
            continue;
        }
        let mut names = Vec::new();
        collect_polars_names(read_file(&path).parse().unwrap(), &mut names);
        errors.extend(names.iter().map(|name| format!("{}: `{name}`", path.display())));
    }
    assert_no_errors(errors);
}

#[test]
fn cli_and_python_package_use_only_the_facade() {
    let mut errors = BTreeSet::new();
    for package in ["cli", "python"].map(Path::new) {
        let mut paths = list_rust_files(&package.join("src"));
        paths.push(package.join("Cargo.toml"));
        for path in paths {
            let text = read_file(&path).replace('-', "_");
            for crate_name in ["indenture_runtime", "indenture_compiler"] {
                if text.contains(crate_name) {
                    errors.insert(format!("{}: `{crate_name}`", path.display()));
                }
            }
        }
    }
    assert_no_errors(errors);
}

#[test]
fn layer_check_detects_every_form_of_path() {
    let reexports = find_reexports("pub use {api::Batch as Rows, chrono, violation::Code};");
    let module = ["model".to_owned(), "schema".to_owned()];
    let count_errors = |source| find_layer_errors(source, &module, &reexports).len();
    for source in [
        "use crate::validate::Decoder;",
        "use crate::{json::Cursor, typed::{self as types}};",
        "use super::super::scan;",
        "use crate::Rows;",
        "use crate::*;",
        "use crate as root;",
        "fn run() { println!(\"{}\", crate::sink::NAME); }",
        "mod tests { use super::super::super::api::Batch; }",
        "macro_rules! run { () => { $crate::commands::run() } }",
        "fn run() { crate::root_function() }",
    ] {
        assert_eq!(count_errors(source), 1, "{source}");
    }
    for source in [
        "use crate::{Code, chrono, json::Cursor, model::Field};",
        "use super::validate;",
        "mod tests { use super::super::api; }",
        "/// See [`crate::api`].\npub(crate) fn run(&self) -> impl Sized + use<> {}",
    ] {
        assert_eq!(count_errors(source), 0, "{source}");
    }
}
