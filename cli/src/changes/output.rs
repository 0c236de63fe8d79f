//! The output formats of `diff`: terminal text, JSON, GitHub annotations and a pull request comment.

use std::fmt::Write;

use indenture::diff::{Bump, Change, Witness};
use indenture::tooling::contracts::Compiled;
use indenture::tooling::profile::Impact;
use indenture::tooling::text::markdown;
use serde::Serialize;

use super::Comparison;
use crate::terminal::{
    BOLD, DIM, ERROR, SUCCESS, WARNING, escape_control_chars, format_count, format_number, paint_text,
};

/// A longer witness is truncated, except in JSON.
const MAX_WITNESS_BYTES: usize = 600;

impl Comparison<'_> {
    fn get_latest_version(&self) -> &Compiled {
        self.new.or(self.old).expect("a comparison has at least one side")
    }

    fn get_file_name(&self) -> String {
        self.get_latest_version().files()[0].to_string_lossy().into_owned()
    }

    fn has_details(&self) -> bool {
        !self.passed || !self.diff.changes.is_empty() || self.impact.is_some()
    }

    fn format_title(&self) -> String {
        let versions: Vec<_> = self.diff.versions.iter().flatten().map(String::as_str).collect();
        format!("{} {}", self.get_latest_version().contract.name(), versions.join(" -> "))
    }

    fn format_verdict(&self) -> String {
        match (self.passed, self.diff.get_required_version(), self.diff.bump) {
            (true, _, Bump::None) => "No change.".to_owned(),
            (true, _, bump) => format!("A {bump} change. The version check passes."),
            (false, None, _) => "A contract is deleted. To allow that, pass --allow-deleted.".to_owned(),
            (false, Some(version), Bump::None) => format!("The version has decreased from {version}."),
            (false, Some(version), bump) => format!("A {bump} change. Raise the version to {version}."),
        }
    }

    fn format_impact(&self) -> Option<String> {
        let impact = self.impact.as_ref()?;
        let categories = [
            ("newly rejected", &impact.newly_rejected),
            ("newly accepted", &impact.newly_accepted),
            ("stored with other values", &impact.changed_values),
        ];
        let counts = categories.map(|(name, affected)| {
            let location = affected.first.as_ref().map(|first| format!(" (first at {first})"));
            format!("{} {name}{}", format_number(affected.count), location.unwrap_or_default())
        });
        Some(format!("Of {}: {}.", format_count(impact.records, "record"), counts.join(", ")))
    }
}

fn format_effect(change: &Change) -> String {
    if change.bump() == Bump::Major { format!("breaks {}", change.breaks) } else { change.bump().to_string() }
}

/// Formats the new verdict on a witness, followed by its record as `format_record` returns it.
fn format_witness(witness: &Witness, format_record: fn(&str) -> String) -> String {
    let mut record = witness.record.to_string();
    if record.len() > MAX_WITNESS_BYTES {
        record.truncate(record.floor_char_boundary(MAX_WITNESS_BYTES));
        record += "… (complete in --json)";
    }
    let verdict = if witness.old_accepts { "now rejected" } else { "now accepted" };
    format!("{verdict}: {}", format_record(&record))
}

fn format_unchanged_count(comparisons: &[Comparison<'_>]) -> String {
    match comparisons.iter().filter(|comparison| !comparison.has_details()).count() {
        0 => String::new(),
        count => format!("No change to {}.\n", format_count(count as u64, "contract")),
    }
}

pub fn format_text(comparisons: &[Comparison<'_>]) -> String {
    let mut text = String::new();
    for comparison in comparisons.iter().filter(|comparison| comparison.has_details()) {
        let file_name = paint_text(DIM, escape_control_chars(&comparison.get_file_name()));
        _ = writeln!(text, "{} {file_name}\n", paint_text(BOLD, comparison.format_title()));
        for change in &comparison.diff.changes {
            let path = paint_text(BOLD, escape_control_chars(&change.path));
            let separator = if change.path.is_empty() { "" } else { ": " };
            _ = writeln!(text, "  {path}{separator}{}", escape_control_chars(&change.message));
            let style = if change.bump() == Bump::Major { ERROR } else { WARNING };
            let rule = paint_text(DIM, format!("[{}]", change.rule.id));
            _ = writeln!(text, "    {} {rule}", paint_text(style, format_effect(change)));
            if let Some(witness) = &change.witness {
                _ = writeln!(text, "    {}", format_witness(witness, escape_control_chars));
            }
        }
        if let Some(impact) = comparison.format_impact() {
            _ = writeln!(text, "\n{}", escape_control_chars(&impact));
        }
        let style = if comparison.passed { SUCCESS } else { ERROR };
        _ = writeln!(text, "\n{}\n", paint_text(style, comparison.format_verdict()));
    }
    text += &format_unchanged_count(comparisons);
    format!("{}\n", text.trim_end())
}

pub fn format_json(comparisons: &[Comparison<'_>]) -> String {
    // A `serde_json::Value` would round the digits of a witness.
    #[derive(Serialize)]
    struct ChangeEntry<'a, Record> {
        rule: &'a str,
        path: &'a str,
        breaks: Vec<&'a str>,
        message: &'a str,
        witness: Option<&'a Record>,
        witness_accepted_by: Option<&'a str>,
        file: String,
    }
    #[derive(Serialize)]
    struct Report<'a, Record> {
        bump: String,
        passed: bool,
        changes: Vec<ChangeEntry<'a, Record>>,
        contracts: Vec<serde_json::Value>,
        data: Option<&'a Impact>,
    }
    let mut changes = Vec::new();
    let mut contracts = Vec::new();
    for comparison in comparisons {
        for change in &comparison.diff.changes {
            let witness = change.witness.as_ref();
            changes.push(ChangeEntry {
                rule: change.rule.id,
                path: &change.path,
                breaks: change.breaks.names(),
                message: &change.message,
                witness: witness.map(|witness| &witness.record),
                witness_accepted_by: witness.map(|witness| if witness.old_accepts { "old" } else { "new" }),
                file: comparison.get_file_name(),
            });
        }
        let [old_version, new_version] = &comparison.diff.versions;
        contracts.push(serde_json::json!({
            "file": comparison.get_file_name(),
            "bump": comparison.diff.bump.to_string(),
            "old_version": old_version,
            "new_version": new_version,
            "passed": comparison.passed,
        }));
    }
    let report = Report {
        bump: comparisons
            .iter()
            .map(|comparison| comparison.diff.bump)
            .max()
            .unwrap_or(Bump::None)
            .to_string(),
        passed: comparisons.iter().all(|comparison| comparison.passed),
        changes,
        contracts,
        data: comparisons.iter().find_map(|comparison| comparison.impact.as_ref()),
    };
    serde_json::to_string_pretty(&report).expect("every key is a string") + "\n"
}

pub fn format_github(comparisons: &[Comparison<'_>]) -> String {
    let mut text = String::new();
    for comparison in comparisons.iter().filter(|comparison| comparison.has_details()) {
        let compiled = comparison.get_latest_version();
        for change in &comparison.diff.changes {
            let level = match (change.bump() == Bump::Major, comparison.passed) {
                (false, _) => "notice",
                (true, true) => "warning",
                (true, false) => "error",
            };
            let subject = if change.path.is_empty() { compiled.contract.name() } else { &change.path };
            let mut lines = vec![format!("{subject}: {}", change.message)];
            if let Some(witness) = &change.witness {
                lines.push(format_witness(witness, str::to_owned));
            }
            let title = format!("{} ({})", change.rule.id, format_effect(change));
            text += &format_annotation(level, compiled, &change.path, &title, &lines);
        }
        let level = if comparison.passed { "notice" } else { "error" };
        let mut lines = vec![comparison.format_verdict()];
        if let Some(impact) = comparison.format_impact() {
            lines.push(impact);
        }
        text += &format_annotation(level, compiled, "", &comparison.format_title(), &lines);
    }
    text
}

/// Formats a GitHub Actions workflow command that annotates the line of the field at `path`.
fn format_annotation(level: &str, compiled: &Compiled, path: &str, title: &str, lines: &[String]) -> String {
    let escape_data = |text: &str| escape_control_chars(text).replace('%', "%25");
    let escape_property = |text: &str| escape_data(text).replace(':', "%3A").replace(',', "%2C");
    let (file, line) = compiled.locate_field(path);
    let file = escape_property(&file.to_string_lossy());
    let message = lines.iter().map(|line| escape_data(line)).collect::<Vec<_>>().join("%0A");
    format!("::{level} file={file},line={line},title={}::{message}\n", escape_property(title))
}

pub fn format_markdown(comparisons: &[Comparison<'_>]) -> String {
    let mut text = "## Contract changes\n\n".to_owned();
    for comparison in comparisons.iter().filter(|comparison| comparison.has_details()) {
        let icon = if comparison.passed { "✅" } else { "❌" };
        _ = writeln!(text, "### {icon} {}\n", markdown::escape_text(&comparison.format_title()));
        _ = writeln!(
            text,
            "{}: {}\n",
            markdown::format_code_span(&comparison.get_file_name()),
            comparison.format_verdict()
        );
        text += "| Path | Change | Effect | Witness |\n|---|---|---|---|\n";
        for change in &comparison.diff.changes {
            let witness =
                change.witness.as_ref().map(|witness| format_witness(witness, markdown::format_code_span));
            _ = writeln!(
                text,
                "| {} | {} (`{}`) | {} | {} |",
                markdown::format_code_span(&change.path),
                escape_markdown_message(&change.message),
                change.rule.id,
                format_effect(change),
                witness.unwrap_or_default()
            );
        }
        if let Some(impact) = comparison.format_impact() {
            _ = writeln!(text, "\n{}", markdown::escape_text(&impact));
        }
        text.push('\n');
    }
    text + &format_unchanged_count(comparisons)
}

/// Escapes `message` for Markdown. Its spans between backticks remain code.
fn escape_markdown_message(message: &str) -> String {
    let spans = message.split('`').enumerate();
    spans
        .map(
            |(index, span)| {
                if index % 2 == 0 { markdown::escape_text(span) } else { markdown::format_code_span(span) }
            },
        )
        .collect()
}
