//! A contract with one setting on each line, so that a change to it gives a small, readable diff.

use std::fmt::Write;

use super::Contract;
use super::document::Detail;
use crate::json::Document;
use crate::model::layout::{self, ColumnLayout, ColumnType};
use crate::violation::path::PathSegment;

impl Contract {
    /// The resolved contract and its tables' columns, for review.
    ///
    /// Comments, formatting, named types, Rust names and examples make no difference to it.
    pub fn snapshot(&self) -> String {
        let mut output = String::new();
        write_settings(&self.build_document(Detail::Review), "", &mut output);
        for hook in self.hooks() {
            _ = writeln!(output, "hook = {hook}");
        }
        for path in &self.dynamic_default_paths {
            _ = writeln!(output, "{path}: default = function");
        }
        if let Some(pivot) = self.pivot() {
            output.push_str("\ntable long\n");
            write_columns(&layout::build_flat_layout(pivot.build_long_fields()), "", &mut output);
        }
        for table in self.tables() {
            _ = writeln!(output, "\ntable {}", table.name);
            write_columns(&table.columns, "", &mut output);
        }
        crate::util::escape::escape_control_chars_in_json(&output)
    }
}

fn write_settings(definition: &Document, path: &str, output: &mut String) {
    let Document::Object(entries) = definition else {
        return write_setting(path, "type", definition, output);
    };
    for (key, value) in entries {
        match (key.as_str(), value) {
            ("pivot", _) => write_settings(value, path, output),
            ("of", _) => write_settings(value, &PathSegment::AnyIndex.append_to(path), output),
            ("fields", Document::Object(fields)) => write_fields(fields, path, output),
            ("variants", Document::Object(variants)) => {
                for (name, definition) in variants {
                    write_setting(path, "variant", &name.as_str().into(), output);
                    write_settings(definition, &PathSegment::Key(name).append_to(path), output);
                }
            }
            ("index" | "values", Document::Object(fields)) if path.is_empty() => {
                write_fields(fields, key, output)
            }
            ("values" | "metrics", Document::Array(names)) => {
                for name in names {
                    write_setting(path, key.trim_end_matches('s'), name, output);
                }
            }
            ("values" | "metrics", Document::Object(enum_values)) => {
                for (name, annotations) in enum_values {
                    write_setting(path, key.trim_end_matches('s'), &name.as_str().into(), output);
                    if let Some(description) = annotations.get("description") {
                        let label = format!("description of {}", PathSegment::Key(name).append_to(""));
                        write_setting(path, &label, description, output);
                    }
                }
            }
            ("keys" | "checks" | "computed" | "csv", Document::Object(settings)) => {
                for (name, setting) in settings {
                    write_setting(path, &PathSegment::Key(name).append_to(key), setting, output);
                }
            }
            _ => write_setting(path, key, value, output),
        }
    }
}

fn write_fields(fields: &[(String, Document)], parent_path: &str, output: &mut String) {
    for (name, definition) in fields {
        write_settings(definition, &PathSegment::Key(name).append_to(parent_path), output);
    }
}

fn write_setting(path: &str, key: &str, value: &Document, output: &mut String) {
    let separator = if path.is_empty() { "" } else { ": " };
    _ = writeln!(output, "{path}{separator}{key} = {}", value.to_inline_yaml());
}

fn write_columns(columns: &[ColumnLayout], parent_path: &str, output: &mut String) {
    for column in columns {
        write_column(
            &column.ty,
            column.nullable,
            &PathSegment::Key(&column.name).append_to(parent_path),
            output,
        );
    }
}

fn write_column(ty: &ColumnType, nullable: bool, path: &str, output: &mut String) {
    _ = writeln!(output, "  {path}: {}{}", ty.short_name(), if nullable { ", nullable" } else { "" });
    match ty {
        ColumnType::Struct(fields) => write_columns(fields, path, output),
        ColumnType::List(element) => {
            write_column(element, false, &PathSegment::AnyIndex.append_to(path), output)
        }
        ColumnType::Bool
        | ColumnType::Int(_)
        | ColumnType::Float { .. }
        | ColumnType::Decimal { .. }
        | ColumnType::String
        | ColumnType::Binary
        | ColumnType::Enum(_)
        | ColumnType::Temporal(_) => {}
    }
}
