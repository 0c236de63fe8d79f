//! Reading a contract and everything that it includes.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::Sources;
use crate::limits::{MAX_DIAGNOSTICS, MAX_FILES};
use crate::lower::{self, IncludedFiles};
use crate::node::{Node, Span, Value};
use crate::{Compiled, Diagnostic, Error, files, yaml};

/// Returns the text of a file.
pub(crate) type ReadFile<'a> = &'a dyn Fn(&Path) -> io::Result<String>;

/// A file and its includes, parsed.
pub(crate) struct ParsedContract {
    root: Node,
    included: Vec<Node>,
    sources: Arc<Sources>,
    /// Diagnostics for the includes that failed to load.
    diagnostics: Vec<Diagnostic>,
}

impl ParsedContract {
    pub fn new(path: &Path, read: ReadFile<'_>) -> Result<Self, Error> {
        let mut loader = Loader::default();
        let root = loader.load_file(path, Span::default(), read);
        let Loader { sources, included, diagnostics, .. } = loader;
        let sources = Arc::new(sources);
        match root {
            Ok(root) => Ok(Self { root, included, sources, diagnostics }),
            Err(diagnostic) => Err(Error::new(vec![diagnostic], sources)),
        }
    }

    /// Whether the file only declares types for other files to include.
    pub fn is_types_only(&self) -> bool {
        let has_any = |keys: &[&str]| keys.iter().any(|key| self.root.get(key).is_some());
        has_any(&["types", "include"]) && !has_any(&["contract", "version", "fields", "pivot"])
    }

    pub fn compile(&self) -> Result<Compiled, Error> {
        let (contract, source_map) =
            self.merge_diagnostics(lower::lower_with_includes(&self.root, Some(self.get_included_files())))?;
        Ok(Compiled::new(contract, source_map, self.sources.clone()))
    }

    pub fn check_types(&self) -> Result<(), Error> {
        self.merge_diagnostics(lower::check_types_file(&self.root, self.get_included_files()))
    }

    fn get_included_files(&self) -> IncludedFiles<'_> {
        IncludedFiles { files: &self.included, is_complete: self.diagnostics.is_empty() }
    }

    fn merge_diagnostics<T>(&self, lowered: Result<T, Vec<Diagnostic>>) -> Result<T, Error> {
        match lowered {
            Ok(value) if self.diagnostics.is_empty() => Ok(value),
            lowered => {
                let diagnostics = [self.diagnostics.clone(), lowered.err().unwrap_or_default()].concat();
                Err(Error::new(diagnostics, self.sources.clone()))
            }
        }
    }
}

#[derive(Default)]
struct Loader {
    sources: Sources,
    included: Vec<Node>,
    diagnostics: Vec<Diagnostic>,
    /// The normalized path of every file requested so far.
    requested_paths: Vec<PathBuf>,
    /// The files whose includes are being read.
    include_stack: Vec<PathBuf>,
    copied_bytes: usize,
}

impl Loader {
    /// Reads the file that is named at `span`, then those that it includes.
    fn load_file(&mut self, path: &Path, span: Span, read: ReadFile<'_>) -> Result<Node, Diagnostic> {
        self.requested_paths.push(normalize_absolute_path(path));
        let loaded_bytes: usize = self.sources.texts.iter().map(String::len).sum();
        let text = read(path)
            .and_then(|text| files::check_size(loaded_bytes + text.len()).map(|()| text))
            .map_err(|error| Diagnostic::new(span, format!("can't read {}: {error}", path.display())))?;
        let source = self.sources.paths.len();
        self.sources.paths.push(path.to_owned());
        self.sources.texts.push(text.strip_prefix('\u{feff}').unwrap_or(&text).to_owned());
        let root = yaml::parse_document(&self.sources.texts[source], source, &mut self.copied_bytes)?;

        self.include_stack.push(normalize_absolute_path(path));
        // Lowering reports an `include` that is not a list of names.
        if let Some(Node { value: Value::List(names), .. }) = root.get("include") {
            for name in names.iter().filter(|name| !name.is_blank()) {
                self.load_include(path, name, read);
            }
        }
        self.include_stack.pop();
        Ok(root)
    }

    fn load_include(&mut self, from: &Path, name: &Node, read: ReadFile<'_>) {
        let Some(text) = name.text().filter(|_| self.requested_paths.len() <= MAX_FILES) else { return };
        let path = files::normalize_path(&from.parent().unwrap_or(from).join(text));
        let absolute_path = normalize_absolute_path(&path);
        let result = if self.include_stack.contains(&absolute_path) {
            Err(Diagnostic::new(name.span, format!("`{text}` ends up including itself"))
                .hint("move the types that these files share to a file of their own"))
        } else if self.requested_paths.contains(&absolute_path) {
            return;
        } else if self.requested_paths.len() == MAX_FILES {
            self.requested_paths.push(absolute_path);
            Err(Diagnostic::new(name.span, format!("a contract may have at most {MAX_FILES} files")))
        } else {
            self.load_file(&path, name.span, read)
        };
        match result {
            Ok(root) => self.included.push(root),
            Err(diagnostic) if self.diagnostics.len() < MAX_DIAGNOSTICS => self.diagnostics.push(diagnostic),
            Err(_) => {}
        }
    }
}

fn normalize_absolute_path(path: &Path) -> PathBuf {
    files::normalize_path(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}
