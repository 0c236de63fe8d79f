//! Converts a string, with its formats and patterns.

use indenture_runtime::constraints::StringFormat;
use indenture_runtime::json::Document;

use super::SchemaConverter;
use super::all_of::AllOf;
use super::combinators::{build_all_of, build_none_of};
use crate::draft::Draft;
use crate::ecma;

/// The formats of JSON Schema that a regular expression defines.
const FORMAT_PATTERNS: &[(&str, &str)] = &[
    ("json-pointer", "^(/([^~/]|~[01])*)*$"),
    ("relative-json-pointer", "^(0|[1-9][0-9]*)(#|(/([^~/]|~[01])*)*)$"),
    (
        "duration",
        concat!(
            "^P([0-9]+W|([0-9]+D|[0-9]+M([0-9]+D)?|[0-9]+Y([0-9]+M([0-9]+D)?)?)",
            "(T([0-9]+H([0-9]+M([0-9]+S)?)?|[0-9]+M([0-9]+S)?|[0-9]+S))?",
            "|T([0-9]+H([0-9]+M([0-9]+S)?)?|[0-9]+M([0-9]+S)?|[0-9]+S))$"
        ),
    ),
];

/// The other formats of JSON Schema. Validators ignore a format that it doesn't define.
const UNSUPPORTED_FORMATS: &[&str] = &["time", "regex", "idn-email", "idn-hostname", "uri-template"];

impl SchemaConverter<'_> {
    /// `is_text_needed` is whether the result must be a string even if its format has a column type of its own.
    pub(super) fn convert_string(&mut self, all_of: &AllOf<'_>, is_text_needed: bool) -> Draft {
        let mut draft = Draft::from_type("string");
        self.add_length_bounds(&mut draft, all_of, "Length");
        // A definition has at most one pattern and one format, so any others need definitions of their own.
        let mut parts = vec![draft];
        let mut exclusions = Vec::new();
        for (pointer, pattern) in all_of.find_all("pattern") {
            let Some(pattern) = pattern.as_str() else {
                self.importer.report_unenforced(&mut parts[0], &pointer, pattern);
                continue;
            };
            for (pattern, is_negated) in ecma::split_leading_lookaheads(pattern) {
                let pattern = Document::String(ecma::convert_from_ecma(&pattern));
                if !is_negated {
                    self.add_string_constraint(&mut parts, "pattern", pattern, &pointer);
                    continue;
                }
                let mut excluded = Draft::from_type("string");
                self.importer.add_constraint(&mut excluded, "pattern", pattern, &pointer);
                match excluded.get("pattern") {
                    Some(_) => exclusions.push(build_none_of(excluded)),
                    None => parts[0].adopt_all_comments(&mut excluded),
                }
            }
        }
        for (pointer, format) in all_of.find_all("format") {
            self.add_format(&mut parts, format, &pointer);
        }
        if let [draft] = &mut parts[..]
            && exclusions.is_empty()
            && !is_text_needed
            && !self.is_inside_json
        {
            promote_format_to_type(draft, all_of);
        }
        parts.extend(exclusions);
        build_all_of(parts)
    }

    fn add_format(&mut self, parts: &mut Vec<Draft>, format: &Document, pointer: &str) {
        let name = format.as_str().unwrap_or_default();
        let contract_name = name.replace('-', "_");
        if !name.contains('_') && contract_name.parse::<StringFormat>().is_ok() {
            self.add_string_constraint(parts, "format", Document::String(contract_name), pointer);
        } else if let Some((_, pattern)) = FORMAT_PATTERNS.iter().find(|(format, _)| *format == name) {
            self.add_string_constraint(parts, "pattern", (*pattern).into(), pointer);
        } else if UNSUPPORTED_FORMATS.contains(&name) {
            self.importer.report_unenforced(&mut parts[0], pointer, format);
        } else if !self.is_inside_json {
            parts[0].add_comment(format!("JSON Schema doesn't define the format {format}."));
        }
    }

    /// Adds `key` to the first of `parts` that lacks it, unless one already has the same value.
    fn add_string_constraint(&mut self, parts: &mut Vec<Draft>, key: &str, value: Document, pointer: &str) {
        let part = match parts.iter().position(|part| part.get(key).is_none_or(|existing| *existing == value))
        {
            Some(index) => &mut parts[index],
            None => parts.push_mut(Draft::from_type("string")),
        };
        self.importer.add_constraint(part, key, value, pointer);
    }
}

/// Gives a string whose only constraint is its format the column type of that format.
fn promote_format_to_type(draft: &mut Draft, all_of: &AllOf<'_>) {
    let is_openapi = all_of.schemas.iter().any(|schema| schema.dialect.is_openapi);
    let type_name = match (&draft.list_keys()[..], all_of.find_string("format")) {
        (["type", "format"], Some("date")) => "date",
        (["type", "format"], Some("date-time")) => "datetime",
        (["type"], Some("byte")) if is_openapi => "binary",
        _ => return,
    };
    *draft = Draft::from_type(type_name);
}
