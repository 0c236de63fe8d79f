//! A file with `header: false`, whose columns are the contract's fields in order.

use super::columns::HeaderColumn;
use super::header::HeaderMatch;
use super::prefix::{RowReader, select_best_reader};
use super::unions::list_variant_columns;
use super::{CsvHeader, Dialect};
use crate::Contract;
use crate::model::{CsvOptions, StructSchema};
use crate::util::parameter::Parameter;

impl CsvHeader {
    /// Assigns the columns of a file that has no header, and starts with `prefix`. Without a `contract`,
    /// they are named `column_1` and so on.
    pub fn assign_by_position(
        prefix: &[u8],
        is_complete: bool,
        contract: Option<&Contract>,
        options: CsvOptions,
    ) -> Result<HeaderMatch, String> {
        let readers = RowReader::read_first_rows(prefix, is_complete, options)?;
        let (reader, columns) = match contract {
            Some(contract) => match_field_count(&readers, contract.record())?,
            None => {
                let reader = select_best_reader(&readers);
                (reader, list_numbered_columns(reader.rank_best_width().width))
            }
        };
        let header = Self::from_columns(reader.dialect, columns, contract, options);
        Ok(HeaderMatch {
            header,
            line: None,
            end: reader.start.offset,
            rows_above: reader.start.count_rows(),
        })
    }

    /// The header that would name `columns`.
    pub(super) fn from_columns(
        dialect: Dialect,
        columns: Vec<HeaderColumn>,
        contract: Option<&Contract>,
        options: CsvOptions,
    ) -> Self {
        let fields = contract.map_or(&[][..], |contract| contract.record().fields());
        let names: Vec<_> = columns.iter().map(|column| column.get_name(fields).to_owned()).collect();
        let text = names.join(&char::from(dialect.separator).to_string());
        Self { names, text, ..Self::new(dialect, columns, contract, options) }
    }
}

pub(super) fn list_numbered_columns(width: usize) -> Vec<HeaderColumn> {
    (1..=width.max(1)).map(|number| HeaderColumn::Unknown(format!("column_{number}"))).collect()
}

/// The columns that a file may have: the fields that no directory supplies, as Spark writes them, or all fields.
pub(super) fn list_column_layouts(record: &StructSchema) -> [Vec<HeaderColumn>; 2] {
    let indices = 0..record.fields().len();
    let is_in_file = |index: &usize| record.partition_fields.iter().all(|field| field.index != *index);
    [
        indices
            .clone()
            .filter(is_in_file)
            .map(HeaderColumn::Field)
            .chain(list_variant_columns(record))
            .collect(),
        indices.map(HeaderColumn::Field).chain(list_variant_columns(record)).collect(),
    ]
}

/// The separator and the layout under which the most rows have a cell for each column.
fn match_field_count<'a>(
    readers: &'a [RowReader<'a>],
    record: &StructSchema,
) -> Result<(&'a RowReader<'a>, Vec<HeaderColumn>), String> {
    let layouts = list_column_layouts(record);
    let mut candidates = Vec::new();
    for (reader_index, reader) in readers.iter().enumerate() {
        // A row is one cell under every separator that it lacks, which says nothing about the file.
        let min_column_count = if reader_index == 0 { 1 } else { 2 };
        for columns in layouts.iter().filter(|columns| columns.len() >= min_column_count) {
            candidates.push((reader.count_rows_of_width(columns.len()), reader, columns));
        }
    }
    candidates.sort_by_key(|(row_count, ..)| std::cmp::Reverse(*row_count));
    let Some(&(row_count, reader, columns)) = candidates.first() else {
        return Err("`header` is false, and the contract has no field to read".to_owned());
    };
    let is_tied = |(other_count, other, _): &&(usize, &RowReader<'_>, _)| {
        *other_count == row_count && other.dialect != reader.dialect
    };
    match reader.find_first_row().and_then(|_| candidates.iter().find(is_tied)) {
        None => Ok((reader, columns.clone())),
        Some(_) if row_count == 0 => Err(format!(
            "`header` is false, and no row has a cell for each of the contract's {} fields, with `,`, `;`, `|` \
            or a tab between them; {} sets another character",
            columns.len(),
            Parameter::Delimiter
        )),
        Some((_, other, _)) => Err(format!(
            "`header` is false, and both {:?} and {:?} give a cell for each field; set {}",
            char::from(reader.dialect.separator),
            char::from(other.dialect.separator),
            Parameter::Delimiter
        )),
    }
}
