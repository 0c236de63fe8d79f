//! Markdown documentation: the fields with their constraints, and the tables with their columns.

use std::fmt::Write;

use indenture_runtime::Contract;
use indenture_runtime::json::Document;

use super::definition::{Definition, list_definitions};
use super::{Exported, format_generated_notice, list_tables};
use crate::markdown::{escape_text, format_code_span};

/// The keys that the `Rules` column omits. It shows every other key, so a new constraint needs no change here.
const OMITTED_KEYS: &[&str] =
    &["contract", "version", "record", "examples", "type", "description", "fields", "variants", "of", "rust"];

/// Generates the documentation page of `contract`.
pub fn to_markdown(contract: &Contract) -> Exported {
    let header = contract.header();
    let notice = format_generated_notice(contract).replace("--", "- -");
    let mut page =
        format!("<!-- {notice} -->\n\n# {} {}\n\n", escape_text(&header.name), escape_text(&header.version));
    if let Some(description) = &header.description {
        _ = writeln!(page, "{}\n", escape_text(description));
    }
    page.push_str("## Fields\n\nA field is required and not null, and unknown fields are rejected, unless the rules say otherwise.\n\n");
    page.push_str("| Path | Type | Rules | Description |\n|---|---|---|---|\n");
    for definition in list_definitions(contract) {
        page.push_str(&format_field_row(&definition));
    }
    for (name, columns) in list_tables(contract) {
        _ = writeln!(
            page,
            "\n## The table {}\n\n| Column | Type | Can be null |\n|---|---|---|",
            format_code_span(name)
        );
        for column in columns {
            let nullable = if column.nullable { "yes" } else { "no" };
            _ = writeln!(
                page,
                "| {} | {} | {nullable} |",
                format_code_span(&column.name),
                format_code_span(&column.ty.to_string())
            );
        }
    }
    Exported { text: page, losses: Vec::new() }
}

fn format_field_row(definition: &Definition<'_>) -> String {
    let Definition { path, document, .. } = definition;
    let mut rules = Vec::new();
    for (key, value) in document.entries() {
        let is_empty_pivot = key == "pivot" && value.entries().is_empty();
        if !is_empty_pivot && !OMITTED_KEYS.contains(&key.as_str()) {
            rules.push(format_rule(key, value));
        }
    }
    let rules = rules.join(", ");
    if path.is_empty() {
        return format!("| The record | {} | {rules} |  |\n", definition.schema.ty.name());
    }
    let get_text = |key| document.get(key).and_then(Document::as_str).unwrap_or_default();
    format!(
        "| {} | {} | {rules} | {} |\n",
        format_code_span(path),
        get_text("type"),
        escape_text(get_text("description"))
    )
}

fn format_rule(key: &str, value: &Document) -> String {
    format_code_span(&match value {
        Document::Bool(true) if key != "default" => key.to_owned(),
        Document::String(string) if key != "default" => format!("{key}: {string}"),
        _ => format!("{key}: {}", value.to_inline_yaml()),
    })
}
