//! The terminal summary of a run.

use std::path::Path;

use indenture::Contract;
use indenture::pivot::Cells;
use indenture::publish::{Manifest, Published};
use indicatif::HumanBytes;

use crate::inputs::STDIN_NAME;
use crate::terminal::Align::{Left, Right};
use crate::terminal::{
    BOLD, DIM, ERROR, PLAIN, SUCCESS, WARNING, escape_control_chars, format_count, format_grid,
    format_number, format_percentage, paint_text, print_notice,
};

/// The manifest lists the others.
const MAX_REASON_COUNT: usize = 12;
const MAX_NAME_COUNT: usize = 10;

/// Formats a contract's name and version.
pub fn format_title(contract: &Contract) -> String {
    paint_text(BOLD, format!("{} {}", contract.name(), contract.header().version))
}

/// Formats the record counts and the reasons for rejection.
pub fn format_verdicts(contract: &Contract, manifest: &Manifest) -> String {
    let counts = manifest.counts;
    let mut sources = match &manifest.sources[..] {
        [source] if source.name == STDIN_NAME => "standard input".to_owned(),
        [source] => escape_control_chars(&source.name),
        sources => format_count(sources.len() as u64, "file"),
    };
    if let [source] = &manifest.sources[..]
        && let Some(sheet) = &source.sheet
    {
        sources += &format!(", sheet {}", escape_control_chars(sheet));
    }
    let records = format_count(counts.records(), "record");
    let mut text = format!("{}: {records} from {sources}\n\n", format_title(contract));
    text += &format_breakdown(&[("accepted", counts.accepted), ("rejected", counts.rejected)]);
    for section in [format_reasons(manifest), format_omissions(manifest)] {
        if !section.is_empty() {
            text.push('\n');
            text += &section;
        }
    }
    text
}

/// Formats each named count with its percentage of their sum.
fn format_breakdown(counts: &[(&str, u64)]) -> String {
    let total = counts.iter().map(|(_, count)| count).sum();
    let rows = counts
        .iter()
        .map(|&(name, count)| [name.to_owned(), format_number(count), format_percentage(count, total)]);
    format_grid([Left(PLAIN), Right(BOLD), Right(DIM)], None, rows)
}

fn format_reasons(manifest: &Manifest) -> String {
    if manifest.rejections.is_empty() {
        return String::new();
    }
    let (listed, omitted) = manifest.rejections.split_at(manifest.rejections.len().min(MAX_REASON_COUNT));
    let mut rows = Vec::new();
    for reason in listed {
        let location = match manifest.sources.len() {
            1 => format!("line {}", reason.line),
            _ => format!("{}:{}", reason.source, reason.line),
        };
        let count = format_number(reason.count);
        rows.push([count, reason.code.to_string(), reason.path.clone(), location, reason.message.clone()]);
    }
    if !omitted.is_empty() {
        let count = format_number(omitted.iter().map(|reason| reason.count).sum());
        let message = format!("{} (see --json)", format_count(omitted.len() as u64, "other reason"));
        rows.push([count, "…".to_owned(), String::new(), String::new(), message]);
    }
    let columns = [Right(BOLD), Left(WARNING), Left(PLAIN), Left(DIM), Left(PLAIN)];
    format_grid(columns, Some(["count", "code", "path", "first at", "why"]), rows)
}

/// Lists what was in the input and is in neither the tables nor the rejects.
fn format_omissions(manifest: &Manifest) -> String {
    let mut notes = Vec::new();
    if manifest.counts.blank > 0 {
        notes.push(format!("Skipped {}.", format_count(manifest.counts.blank, "blank line")));
    }
    if manifest.dropped_keys > 0 {
        notes.push(format!(
            "Dropped {}, as the contract says: {}.",
            format_count(manifest.dropped_keys, "unknown field"),
            format_name_list(&manifest.dropped_paths)
        ));
    }
    if !manifest.ignored_columns.is_empty() {
        let names = format_name_list(&manifest.ignored_columns);
        notes.push(format!("Left out the input's columns that only locate its rows: {names}."));
    }
    let (directories, files): (Vec<_>, Vec<_>) =
        manifest.skipped.iter().cloned().partition(|path| path.ends_with('/'));
    if !directories.is_empty() {
        let names = format_name_list(&directories);
        notes.push(format!("Skipped temporary, linked or published directories: {names}."));
    }
    if !files.is_empty() {
        notes.push(format!("Skipped files that are not data: {}.", format_name_list(&files)));
    }
    format_grid([Left(PLAIN)], None, notes.into_iter().map(|note| [note]))
}

/// Formats the first names, and the count of the others.
fn format_name_list(names: &[String]) -> String {
    let listed = names[..names.len().min(MAX_NAME_COUNT)].join(", ");
    match names.len().saturating_sub(MAX_NAME_COUNT) {
        0 => listed,
        other_count => format!("{listed} and {other_count} more (see --json)"),
    }
}

/// The line that names a pivot's `dropped_columns`, if it has any.
pub fn format_dropped_columns(dropped_columns: &[String]) -> String {
    if dropped_columns.is_empty() {
        return String::new();
    }
    let count = format_count(dropped_columns.len() as u64, "unknown column");
    format!(
        "\n  Dropped {count}, as the contract says: {}.\n",
        escape_control_chars(&format_name_list(dropped_columns))
    )
}

/// Formats the output directory and its files.
pub fn format_published_files(published: &Published) -> String {
    let files = published.manifest.files.iter();
    let rows = files
        .map(|file| [file.name.clone(), format_count(file.rows, "row"), HumanBytes(file.bytes).to_string()]);
    let grid = format_grid([Left(PLAIN), Right(PLAIN), Right(DIM)], None, rows);
    let is_published = published.manifest.passed && !published.set_aside;
    let heading = if is_published { "Published" } else { "Saved for inspection in" };
    let directory = paint_text(BOLD, escape_control_chars(&published.directory.to_string_lossy()));
    let external_rejects = describe_external_rejects(published).unwrap_or_default();
    format!("\n{heading} {directory}\n{grid}{external_rejects}")
}

/// Names the file that holds the rejected records of piped input, if there is one.
pub fn describe_external_rejects(published: &Published) -> Option<String> {
    let path = escape_control_chars(&published.external_rejects.as_ref()?.to_string_lossy());
    Some(format!(
        "\nSaved {} in {path}\n",
        format_count(published.manifest.counts.rejected, "rejected record")
    ))
}

/// Names the directory of a run that was not written to `requested_directory`.
pub fn warn_if_redirected(published: &Published, requested_directory: &Path) {
    if published.set_aside {
        print_notice(&format!(
            "The earlier run in {} is untouched. This run is in {}.",
            requested_directory.display(),
            published.directory.display()
        ));
    }
}

/// Formats a pivot's size and its cell counts.
pub fn format_cells(contract: &Contract, row_count: usize, cells: Cells) -> String {
    let metric_count = contract.pivot().map_or(0, |pivot| pivot.metrics.len());
    format!(
        "{}: {} by {}, {}\n\n{}",
        format_title(contract),
        format_count(row_count as u64, "row"),
        format_count(metric_count as u64, "metric"),
        format_count(cells.given() + cells.absent, "cell"),
        format_breakdown(&[
            ("values", cells.values),
            ("explicit nulls", cells.nulls),
            ("absent", cells.absent)
        ])
    )
}

/// Formats the last line of the summary.
pub fn format_conclusion(failure_reason: Option<&str>) -> String {
    match failure_reason {
        None => format!("\n{}\n", paint_text(SUCCESS, "Passed.")),
        Some(reason) => format!("\n{} {}\n", paint_text(ERROR, "Failed:"), escape_control_chars(reason)),
    }
}
