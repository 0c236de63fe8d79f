//! CSV: rows and cells, finding the header, and numbers as spreadsheets write them.
//!
//! The splitter is our own because it must tell `""` from an empty cell, and give every row's offset.

mod ambiguity;
mod block;
mod cells;
mod column_decoder;
mod columns;
mod detection;
mod dialect;
mod escapes;
mod footer;
mod header;
mod header_search;
mod headerless;
mod numbers;
mod positional;
mod prefix;
mod rows;
mod sheet;
mod source;
mod split;
#[cfg(test)]
mod test_support;
mod unions;

pub(crate) use block::CellBlock;
pub(crate) use cells::CellDecoder;
pub(crate) use column_decoder::ColumnDecoder;
pub(crate) use columns::HeaderColumn;
pub(crate) use detection::detect_options;
use dialect::Dialect;
pub(crate) use header::CsvHeader;
pub(super) use header_search::MAX_ROWS_ABOVE;
pub(crate) use numbers::{is_non_finite, is_rounded_by_spreadsheet, read_number};
use rows::RowScanner;
pub(super) use sheet::NameMatch;
pub(super) use source::CsvSource;
pub(crate) use split::{Cell, split_cells};

use crate::model::DecimalMark;

/// Follows each message about a quote that is out of place.
const QUOTE_HINT: &str = "in the contract, set `csv: { quote: none }` if quotes are ordinary text, \
    or `csv: { escape: '\\' }` if a backslash escapes them";
