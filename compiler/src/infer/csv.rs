//! Writes the `csv` block that the input was read with.

use indenture_runtime::model::EmptyRows;
use indenture_runtime::profile::{CsvProfile, ObjectProfile};
use indenture_runtime::util::parameter::Parameter;

use super::definition::accepts_empty_cell;
use crate::draft::Draft;

/// Adds the block to `contract`, unless it would be empty. A pivot has no `record`, since it skips empty rows.
pub(super) fn add_csv_block(contract: Draft, profile: &CsvProfile, record: Option<&ObjectProfile>) -> Draft {
    let mut options = profile.options;
    let mut block = Draft::default();
    // A header shows its own delimiter, so the contract needn't restrict it.
    if let [delimiter] = Vec::from_iter(profile.delimiters.iter().copied())[..]
        && !options.has_header()
    {
        options.delimiter = Some(delimiter);
    }
    if !options.has_header() {
        block.add_comment("The fields are the columns in order, so rename them freely.");
    }
    if profile.detected.escape.is_some() {
        block.add_comment(format!(
            "Backslashes are read as escapes. If they are text, infer with {}.",
            Parameter::Escape.format_assignment("none")
        ));
    }
    if options.empty_rows.is_none() && record.is_some_and(|record| has_valid_empty_row(profile, record)) {
        options.empty_rows = Some(EmptyRows::Keep);
        block.add_comment("use `skip` if rows of empty cells are padding");
    }
    for (key, value) in options.to_document().entries() {
        block.set(key, value.clone());
    }
    if options.is_empty() { contract } else { contract.with_nested("csv", block) }
}

fn has_valid_empty_row(profile: &CsvProfile, record: &ObjectProfile) -> bool {
    let accepts_cell = |values| accepts_empty_cell(values, record.count, profile.has_whitespace_row);
    (profile.has_empty_row || profile.has_whitespace_row) && record.fields.values().all(accepts_cell)
}
