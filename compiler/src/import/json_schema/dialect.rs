//! The drafts of JSON Schema and the versions of OpenAPI, and the form that each keyword must have.

use indenture_runtime::json::Document;

use super::json_type::JsonType;

/// The version that stands for 2019-09 and every later draft.
const LATEST_VERSION: u32 = 2020;

/// The rules under which a file's keywords are read.
#[derive(Debug, Clone, Copy)]
pub(super) struct Dialect {
    /// The draft of JSON Schema: 4, 6, 7 or [`LATEST_VERSION`].
    pub version: u32,
    /// Whether `format` gives the width of a number.
    pub is_openapi: bool,
}

impl Dialect {
    pub const LATEST: Self = Self { version: LATEST_VERSION, is_openapi: false };

    /// The dialect that the root of a file declares, or else `inherited`.
    pub fn detect(root: &Document, inherited: Self) -> Result<Self, String> {
        if let Some(version) = root.get("openapi").or(root.get("swagger")) {
            let version = version.as_str().map_or_else(|| version.to_string(), str::to_owned);
            let is_draft_4 = version.starts_with("3.0") || version.starts_with('2');
            return Ok(Self { version: if is_draft_4 { 4 } else { LATEST_VERSION }, is_openapi: true });
        }
        let Some(uri) = root.get("$schema").and_then(Document::as_str) else { return Ok(inherited) };
        let version = match (0..=7).find(|version| uri.contains(&format!("draft-0{version}"))) {
            Some(version @ ..4) => {
                return Err(format!(
                    "it is draft {version} of JSON Schema, and the earliest supported draft is 4"
                ));
            }
            Some(4 | 5) => 4,
            Some(version) => version,
            // The self-describing schemas of Snowplow's Iglu extend draft 4.
            None if uri.contains("com.snowplowanalytics.self-desc") => 4,
            None => LATEST_VERSION,
        };
        Ok(Self { version, ..inherited })
    }

    /// Whether `nullable: true` allows null, as in OpenAPI 3.0.
    pub fn has_nullable(self) -> bool {
        self.is_openapi && self.version == 4
    }

    /// Whether the dialect defines `keyword`. Validators ignore the keywords of later drafts.
    pub fn has_keyword(self, keyword: &str) -> bool {
        match keyword {
            "const" | "contains" | "propertyNames" => self.version >= 6,
            "if" => self.version >= 7,
            "dependentRequired"
            | "dependentSchemas"
            | "prefixItems"
            | "minContains"
            | "maxContains"
            | "unevaluatedItems"
            | "unevaluatedProperties" => self.version == LATEST_VERSION,
            _ => true,
        }
    }

    /// The URI that `schema` declares for itself. Up to draft 7, the siblings of `$ref` are ignored.
    pub fn get_id(self, schema: &Document) -> Option<&str> {
        let id = schema.get(if self.version == 4 { "id" } else { "$id" })?.as_str();
        id.filter(|_| self.version > 7 || schema.get("$ref").is_none())
    }
}

/// A misspelled type or a value of the wrong form would otherwise be ignored or misread.
pub(super) fn is_well_formed(keyword: &str, value: &Document) -> bool {
    let is_type_name = |name: &Document| match name.as_str() {
        Some(name) => {
            matches!(name, "null" | "integer")
                || JsonType::NON_NULL.iter().any(|json_type| json_type.name() == name)
        }
        None => *name == Document::Null,
    };
    let is_name_list = |names: &Document| matches!(names, Document::Array(names) if names.iter().all(|name| name.as_str().is_some()));
    match (keyword, value) {
        ("type", Document::Array(names)) => names.iter().all(is_type_name),
        ("type", name) => is_type_name(name),
        ("required", names) => is_name_list(names),
        ("enum" | "allOf" | "anyOf" | "oneOf" | "prefixItems", _) => matches!(value, Document::Array(_)),
        ("dependencies" | "dependentRequired", Document::Object(entries)) => {
            entries.iter().all(|(_, value)| value.items().is_empty() || is_name_list(value))
        }
        (
            "properties" | "patternProperties" | "dependencies" | "dependentRequired" | "dependentSchemas",
            _,
        ) => {
            matches!(value, Document::Object(_))
        }
        ("uniqueItems", _) => matches!(value, Document::Bool(_)),
        ("additionalProperties" | "unevaluatedProperties", _) => {
            matches!(value, Document::Bool(_) | Document::Object(_))
        }
        _ => true,
    }
}
