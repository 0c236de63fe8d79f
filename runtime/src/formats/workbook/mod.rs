//! Excel workbooks: one sheet of typed cells, under a header that is found as in CSV.

mod cell;
mod file;
mod header;
mod records;
mod selection;
mod source;
mod values;

pub(crate) use cell::{SheetCell, SheetRow};
pub(crate) use header::SheetHeader;
pub(crate) use records::{SheetRecord, SheetRows};
pub(super) use source::WorkbookSource;
