//! Detects a first row that is a record, where no contract gives the column names.

use std::ops::RangeInclusive;

/// The integers that are taken for years when they label columns.
const YEARS: RangeInclusive<u32> = 1800..=2100;

/// What a cell looks like, in any locale.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum CellKind {
    Missing,
    Bool,
    Number,
    Temporal,
    Text,
}

fn classify_cell(cell: &str) -> CellKind {
    let is_any_of = |words: &[&str]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    let unsigned = cell.trim_start_matches(['+', '-', '.']);
    let consists_of = |punctuation: &str| {
        unsigned.starts_with(|first: char| first.is_ascii_digit())
            && unsigned.chars().all(|character| character.is_ascii_digit() || punctuation.contains(character))
    };
    if is_any_of(&["", "NA", "N/A", "NaN", "null", "\\N"]) {
        CellKind::Missing
    } else if is_any_of(&["true", "false", "t", "f"]) {
        CellKind::Bool
    } else if consists_of(".,") || cell.parse::<f64>().is_ok() {
        CellKind::Number
    } else if consists_of("-/.:+ TZ") {
        CellKind::Temporal
    } else {
        CellKind::Text
    }
}

fn is_year(cell: &str) -> bool {
    cell.parse().is_ok_and(|year| YEARS.contains(&year))
}

/// Whether `names` are the default labels of pandas: an unnamed index, then 0, 1, 2 and so on.
fn are_column_indices(names: &[String]) -> bool {
    let Some((first, rest)) = names.split_first() else { return false };
    first.is_empty() && rest.iter().enumerate().all(|(index, name)| *name == index.to_string())
}

/// Whether `names` resembles the `rows` below it in some column, and differs from them in none.
pub(super) fn resembles_record(names: &[String], rows: &[&[String]]) -> bool {
    if are_column_indices(names) {
        return false;
    }
    let has_year_labels = names.iter().filter(|name| is_year(name)).count() > 1;
    let mut has_similar_column = false;
    for (index, name) in names.iter().enumerate() {
        let cells: Vec<&str> = rows
            .iter()
            .filter(|row| row.len() == names.len() && **row != names)
            .map(|row| row[index].as_str())
            .filter(|cell| classify_cell(cell) != CellKind::Missing)
            .collect();
        let name_kind = classify_cell(name);
        if name_kind == CellKind::Missing || cells.is_empty() {
            continue;
        }
        let has_kind = |kind| cells.iter().any(|cell| classify_cell(cell) == kind);
        let is_year_label = has_year_labels && is_year(name) && !cells.iter().any(|cell| is_year(cell));
        if is_year_label || !has_kind(name_kind) && !has_kind(CellKind::Text) {
            return false;
        }
        has_similar_column |=
            cells.contains(&name.as_str()) || name_kind != CellKind::Text && has_kind(name_kind);
    }
    has_similar_column
}
