//! Imports JSON Schema, OpenAPI, Avro and the Open Data Contract Standard. Every constraint that is not enforced exactly
//! is reported.

mod avro;
mod importer;
mod json_schema;
pub(crate) mod odcs;

use std::path::Path;

use indenture_runtime::json::Document;

pub(crate) use self::importer::Importer;
use crate::{files, yaml};

/// An imported contract, with its differences from the source schema.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Imported {
    /// The contract, with a comment at each gap.
    pub yaml: String,
    /// The constraints that it doesn't enforce exactly.
    pub gaps: Vec<Gap>,
}

/// A constraint that is not enforced exactly.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gap {
    /// A JSON pointer into the schema, such as `#/properties/a/not`.
    pub pointer: String,
    /// What the contract does instead.
    pub message: String,
}

/// The options of an import.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The contract's name. The default comes from the schema, or else its file name.
    pub name: Option<String>,
    /// The object of an ODCS contract, the named schema of a JSON Schema or an OpenAPI description, or the
    /// record of an Avro schema to import. The default is the first object, or the schema itself.
    pub object: Option<String>,
}

/// Imports a JSON or YAML file. It also reads the local files that `$ref` names, and makes no network request.
pub fn import_file(path: &Path, options: &ImportOptions) -> Result<Imported, String> {
    let text = files::read_source(path).map_err(|error| format!("can't read {}: {error}", path.display()))?;
    let stem = path.file_prefix().unwrap_or_default().to_string_lossy();
    import_source(&text, Some(path), &stem, options)
        .map_err(|message| format!("{}: {message}", path.display()))
}

/// Imports `text`. The contract is called `default_name` unless the schema or `options` names it.
/// No file is read.
pub fn import_str(text: &str, default_name: &str, options: &ImportOptions) -> Result<Imported, String> {
    import_source(text, None, default_name, options)
}

fn import_source(
    text: &str,
    path: Option<&Path>,
    default_name: &str,
    options: &ImportOptions,
) -> Result<Imported, String> {
    let document = parse_schema(text)?;
    let object_name = options.object.as_deref();
    let is_odcs = document.get("apiVersion").is_some()
        || document.get("kind").and_then(Document::as_str) == Some("DataContract");
    let mut importer = Importer::default();
    let mut draft = if is_odcs {
        odcs::import_contract(&mut importer, &document, object_name)?
    } else if avro::is_avro_schema(&document) {
        avro::import_contract(&mut importer, &document, object_name)?
    } else {
        json_schema::import_contract(&mut importer, document, path, default_name, object_name)?
    };
    if let Some(name) = &options.name {
        draft.set("contract", name.as_str());
    }
    // A contract that Indenture exported already has its names, and must round-trip unchanged.
    if !text.contains(odcs::CUSTOM_KEY_PREFIX) || draft.to_checked_yaml().is_err() {
        draft.assign_names();
    }
    Ok(Imported { yaml: draft.to_checked_yaml()?, gaps: importer.gaps })
}

fn parse_schema(text: &str) -> Result<Document, String> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    // JSON is tried first, because the YAML parser rejects an escaped surrogate pair.
    Document::parse(text).or_else(|_| match yaml::parse_document(text, 0, &mut 0) {
        Ok(root) => Ok(root.to_document()),
        Err(diagnostic) => {
            let line = text.bytes().take(diagnostic.span.start).filter(|&byte| byte == b'\n').count() + 1;
            Err(format!("line {line}: {}", diagnostic.message))
        }
    })
}

/// The keywords for numeric bounds, which both standards share.
const BOUND_KEYWORDS: [&str; 4] = ["minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"];

/// A bound in a schema.
struct Bound<'a> {
    keyword: &'static str,
    /// The equivalent key of a contract.
    key: &'static str,
    value: &'a Document,
}

/// The bounds that `get_keyword` has. An exclusive bound is a value, or in the older versions of both
/// standards a boolean that modifies the inclusive keyword.
fn list_bounds<'a>(get_keyword: impl Fn(&str) -> Option<&'a Document>) -> Vec<Bound<'a>> {
    let mut bounds = Vec::new();
    for (keyword, key, exclusive_keyword, exclusive_key) in [
        ("minimum", "min", "exclusiveMinimum", "exclusive_min"),
        ("maximum", "max", "exclusiveMaximum", "exclusive_max"),
    ] {
        let exclusive = get_keyword(exclusive_keyword);
        if let Some(value) = get_keyword(keyword) {
            let key = if exclusive == Some(&Document::Bool(true)) { exclusive_key } else { key };
            bounds.push(Bound { keyword, key, value });
        }
        if let Some(value) = exclusive.filter(|value| !matches!(value, Document::Bool(_))) {
            bounds.push(Bound { keyword: exclusive_keyword, key: exclusive_key, value });
        }
    }
    bounds
}
