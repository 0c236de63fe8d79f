//! The local files that a schema refers to, and the location of each URI in them. Nothing is fetched.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use fluent_uri::pct_enc::{EStr, EString, encoder};
use fluent_uri::{Iri, IriRef};
use indenture_runtime::json::Document;

use super::dialect::Dialect;
use crate::files;
use crate::import::importer::join_pointer;
use crate::import::parse_schema;
use crate::limits::MAX_FILES;

/// The keywords whose values are data, in which an `$id` or a `$ref` means nothing.
const DATA_KEYWORDS: &[&str] = &["const", "default", "enum", "example", "examples"];
/// The keywords whose keys are names, and not keywords.
const NAME_MAP_KEYWORDS: &[&str] = &[
    "properties",
    "patternProperties",
    "definitions",
    "$defs",
    "dependencies",
    "dependentSchemas",
    "schemas",
];

pub(super) struct SchemaFile {
    pub root: Document,
    pub dialect: Dialect,
    /// The base URI of its root.
    pub uri: String,
    /// What precedes `#` in the pointers of gaps. It is empty for the imported file.
    pub label: String,
    /// Its absolute path, unless it was given as text.
    path: Option<PathBuf>,
}

/// The imported file, followed by every file that it refers to.
pub(super) struct SchemaFiles {
    pub files: Vec<SchemaFile>,
    /// The file index and the JSON pointer of each resource and each anchor, by URI.
    locations: HashMap<String, (usize, String)>,
    /// The file index, the text and the absolute URI of each reference that has not been followed.
    pending_references: Vec<(usize, String, String)>,
    source_bytes: usize,
}

impl SchemaFiles {
    /// Loads the files that `root` refers to. Without a `path`, no file is read.
    pub fn load(root: Document, path: Option<&Path>) -> Result<Self, String> {
        let mut files = Self {
            files: Vec::new(),
            locations: HashMap::new(),
            pending_references: Vec::new(),
            source_bytes: 0,
        };
        let path =
            path.and_then(|path| std::path::absolute(path).ok()).map(|path| files::normalize_path(&path));
        let mut uri = EString::<encoder::IPath>::new();
        uri.encode_str::<encoder::IPath>(&path.as_deref().unwrap_or(Path::new("")).to_string_lossy());
        let uri = format!("file:///{}", uri.as_str().trim_start_matches('/'));
        files.add_file(root, Dialect::LATEST, &uri, path)?;
        while let Some((referrer_index, reference, uri)) = files.pending_references.pop() {
            if !files.locations.contains_key(&uri) {
                files.follow_reference(referrer_index, &reference, uri)?;
            }
        }
        Ok(files)
    }

    /// The file and the JSON pointer that `reference` names, relative to the URI `base`.
    pub fn locate(&self, reference: &str, base: &str) -> Option<(&SchemaFile, String)> {
        let (resource, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let uri = resolve_uri(resource, base)?;
        let fragment = decode_percent_escapes(fragment);
        let is_anchor = !fragment.is_empty() && !fragment.starts_with('/');
        let (file_index, pointer) =
            self.locations.get(&if is_anchor { format!("{uri}#{fragment}") } else { uri })?;
        Some((
            &self.files[*file_index],
            if is_anchor { pointer.clone() } else { format!("{pointer}{fragment}") },
        ))
    }

    fn add_file(
        &mut self,
        root: Document,
        inherited: Dialect,
        uri: &str,
        path: Option<PathBuf>,
    ) -> Result<(), String> {
        let dialect = Dialect::detect(&root, inherited)?;
        let index = self.files.len();
        let base = get_root_id(&root).and_then(|id| resolve_uri(id, uri)).unwrap_or_else(|| uri.to_owned());
        for uri in [uri, &base] {
            self.locations.insert(uri.to_owned(), (index, String::new()));
        }
        let directory = self.files.first().and_then(|imported| imported.path.as_deref()?.parent());
        let label = directory
            .zip(path.as_deref())
            .map(|(directory, path)| path.strip_prefix(directory).unwrap_or(path));
        let label = label.map(|label| label.display().to_string()).unwrap_or_default();
        self.index_schema(&root, dialect, "", &base);
        self.files.push(SchemaFile { root, dialect, uri: base, label, path });
        Ok(())
    }

    /// Records the identifiers and the references under `pointer` in the file that is being added.
    fn index_schema(&mut self, schema: &Document, dialect: Dialect, pointer: &str, base: &str) {
        let file_index = self.files.len();
        let id = dialect.get_id(schema);
        let own_uri = id.filter(|_| !pointer.is_empty()).and_then(|id| resolve_uri(id, base));
        let base = own_uri.as_deref().unwrap_or(base);
        let mut anchors: Vec<_> =
            ["$anchor", "$dynamicAnchor"].iter().filter_map(|key| schema.get(key)?.as_str()).collect();
        anchors.extend(id.and_then(|id| Some(id.split_once('#')?.1)));
        for uri in anchors.iter().map(|anchor| format!("{base}#{anchor}")).chain(own_uri.clone()) {
            self.locations.entry(uri).or_insert_with(|| (file_index, pointer.to_owned()));
        }
        let mapping = schema.get("discriminator").and_then(|discriminator| discriminator.get("mapping"));
        let mapped = mapping.map_or(&[][..], Document::entries).iter().map(|(_, target)| target);
        for reference in mapped.chain(schema.get("$ref")).filter_map(Document::as_str) {
            let resource = reference.split('#').next().unwrap_or_default();
            if let Some(uri) = resolve_uri(resource, base).filter(|uri| uri != base) {
                self.pending_references.push((file_index, resource.to_owned(), uri));
            }
        }
        for (index, item) in schema.items().iter().enumerate() {
            self.index_schema(item, dialect, &join_pointer(pointer, index), base);
        }
        for (key, value) in schema.entries().iter().filter(|(key, _)| !DATA_KEYWORDS.contains(&key.as_str()))
        {
            let pointer = join_pointer(pointer, key);
            if NAME_MAP_KEYWORDS.contains(&key.as_str()) {
                for (name, child) in value.entries() {
                    self.index_schema(child, dialect, &join_pointer(&pointer, name), base);
                }
            } else if matches!(value, Document::Array(_) | Document::Object(_)) {
                self.index_schema(value, dialect, &pointer, base);
            }
        }
    }

    /// Loads the local file for `uri`, if there is one. Otherwise a use of the reference becomes a gap.
    fn follow_reference(
        &mut self,
        referrer_index: usize,
        reference: &str,
        uri: String,
    ) -> Result<(), String> {
        let referrer = &self.files[referrer_index];
        let Some(path) = referrer.find_referenced_path(reference, &uri) else { return Ok(()) };
        if let Some(index) = self.files.iter().position(|file| file.path.as_ref() == Some(&path)) {
            self.locations.insert(uri, (index, String::new()));
            return Ok(());
        }
        if self.files.len() == MAX_FILES {
            return Err(format!("with its references, it has more than {MAX_FILES} files"));
        }
        let describe_error = |message: String| format!("{}: {message}", path.display());
        let dialect = referrer.dialect;
        let text = files::read_source(&path).map_err(|error| describe_error(error.to_string()))?;
        self.source_bytes += text.len();
        files::check_size(self.source_bytes).map_err(|error| describe_error(error.to_string()))?;
        let root = parse_schema(&text).map_err(describe_error)?;
        self.add_file(root, dialect, &uri, Some(path.clone())).map_err(describe_error)
    }
}

impl SchemaFile {
    /// The regular file that `reference`, whose absolute form is `uri`, names. A URI on the host of this file's
    /// `$id` names the file that has the same relative path, and any other names a sibling that declares it.
    fn find_referenced_path(&self, reference: &str, uri: &str) -> Option<PathBuf> {
        let directory = self.path.as_deref()?.parent()?;
        let find_file = |relative_path: &str| {
            let relative_path = decode_percent_escapes(relative_path);
            let candidates =
                ["", ".json", ".yaml"].map(|extension| directory.join(format!("{relative_path}{extension}")));
            candidates.into_iter().map(|path| files::normalize_path(&path)).find(|path| path.is_file())
        };
        if !reference.starts_with('/') && !reference.contains(':') {
            return find_file(reference);
        }
        let path_on_same_host = find_relative_path(&self.uri, uri).and_then(|path| find_file(&path));
        path_on_same_host
            .or_else(|| find_file(uri.rsplit('/').next()?).filter(|path| declares_uri(path, uri)))
    }
}

/// Whether the file at `path` is a schema whose own URI is `uri`, with or without the extension `.json`.
fn declares_uri(path: &Path, uri: &str) -> bool {
    let root = files::read_source(path).ok().and_then(|text| parse_schema(&text).ok());
    let id = root.as_ref().and_then(get_root_id);
    id.is_some_and(|id| id.trim_end_matches('#').trim_end_matches(".json") == uri.trim_end_matches(".json"))
}

/// Schemas often declare `$id` beside a `$ref` at their root, or under the keyword of another draft.
fn get_root_id(root: &Document) -> Option<&str> {
    root.get("$id").or(root.get("id"))?.as_str()
}

/// The path from the directory of the URI `base` to `target`, if they have the same scheme and authority.
fn find_relative_path(base: &str, target: &str) -> Option<String> {
    let base = Iri::parse(base).ok()?;
    let target = Iri::parse(target).ok()?;
    let [base_host, target_host] =
        [base, target].map(|uri| uri.authority().map(|authority| authority.as_str()));
    if base.scheme() != target.scheme() || base_host != target_host {
        return None;
    }
    let mut base_segments: Vec<_> = base.path().as_str().split('/').collect();
    base_segments.pop();
    let target_segments: Vec<_> = target.path().as_str().split('/').collect();
    let common_count =
        base_segments.iter().zip(&target_segments).take_while(|(left, right)| left == right).count();
    Some("../".repeat(base_segments.len() - common_count) + &target_segments[common_count..].join("/"))
}

/// The absolute form of `reference`, without its fragment.
pub(super) fn resolve_uri(reference: &str, base: &str) -> Option<String> {
    let resource = reference.split('#').next().unwrap_or_default();
    if resource.is_empty() {
        return Some(base.to_owned());
    }
    let resolved = IriRef::parse(resource.replace(' ', "%20")).ok()?.resolve_against(&Iri::parse(base).ok()?);
    resolved.ok().map(Iri::into_string)
}

/// Decodes each `%XX`. Schemas often leave other characters unescaped, so `text` need not be part of a valid URI.
fn decode_percent_escapes(text: &str) -> String {
    let mut encoded = EString::<encoder::IFragment>::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let escape = rest.get(..3).filter(|_| first == '%').and_then(EStr::new);
        let (consumed, remainder) = rest.split_at(escape.map_or(first.len_utf8(), EStr::len));
        match escape {
            Some(escape) => encoded.push_estr(escape),
            None => encoded.encode_str::<encoder::IFragment>(consumed),
        }
        rest = remainder;
    }
    encoded.decode().to_string_lossy().into_owned()
}
