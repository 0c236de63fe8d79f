//! Opens the tables of a published directory.

use super::TypedTable;
use crate::storage::{Manifest, Snapshot};
use crate::{Error, Format, Result};

impl Snapshot {
    /// Opens the listed Parquet file of the table `table_name`.
    pub(crate) fn open_table(&self, table_name: &str) -> Result<TypedTable> {
        let name = Manifest::format_table_file_name(table_name);
        let file = self.open_file(&name).map_err(Error::map_read_error(&name))?;
        TypedTable::open(name, file, Format::Parquet)
    }
}
