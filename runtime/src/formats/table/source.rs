//! The input of a reshaping: a file, a stream or a table in memory.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::TypedTable;
use crate::columnar::ArrowTable;
use crate::formats::input::{Input, VersionGuard};
use crate::{Error, Format, Result};

/// A file, a stream or a table in memory. Paths, `&ArrowTable` and `&DataFrame` convert to it.
pub struct TableSource<'a>(Source<'a>);

enum Source<'a> {
    Bytes(Input<'a>),
    /// `table` holds the error of a failed conversion until the source is opened.
    Memory {
        name: &'static str,
        table: Result<ArrowTable>,
    },
}

impl<'a> TableSource<'a> {
    /// A stream. The extension of `name` determines its format and compression, as a file's does.
    pub fn reader(name: impl Into<String>, reader: impl Read + Send + 'a) -> Self {
        Self(Source::Bytes(Input::Stream { name: name.into(), stream: Box::new(reader) }))
    }

    pub(crate) fn from_table(name: &'static str, table: Result<ArrowTable>) -> Self {
        Self(Source::Memory { name, table })
    }

    pub(crate) fn open(self, format: Option<Format>) -> Result<OpenedTable> {
        let input = match self.0 {
            Source::Memory { name, table } => {
                return Ok(OpenedTable::Typed(TypedTable::from_table(name.to_owned(), table?)?.into()));
            }
            Source::Bytes(input) => input,
        };
        let name = input.name();
        let format = format.or(Format::from_path(&name)).unwrap_or(Format::Ndjson);
        let file = input.into_file().map_err(Error::map_read_error(&name))?;
        if format.is_typed() {
            return Ok(OpenedTable::Typed(TypedTable::open(name, file, format)?.into()));
        }
        let guard = VersionGuard::new(&file, None).map_err(Error::map_read_error(&name))?;
        Ok(OpenedTable::Text(TextTable { name, file, format, guard, sheet: OnceLock::new() }))
    }
}

impl From<&ArrowTable> for TableSource<'_> {
    fn from(table: &ArrowTable) -> Self {
        Self::from_table("the table", Ok(table.clone()))
    }
}

macro_rules! impl_from_path {
    ($($path_type:ty),*) => {$(
        impl From<$path_type> for TableSource<'_> {
            fn from(path: $path_type) -> Self {
                Self(Source::Bytes(Input::Path(path.into())))
            }
        }
    )*};
}

impl_from_path!(&str, &Path, &PathBuf, PathBuf);

/// A table that can be read any number of times.
pub(crate) enum OpenedTable {
    Typed(Box<TypedTable>),
    Text(TextTable),
}

/// A seekable, decompressed JSON, NDJSON or CSV file, or a workbook.
pub(crate) struct TextTable {
    pub name: String,
    pub file: File,
    pub format: Format,
    pub guard: VersionGuard,
    /// A workbook's sheet, once it has been read.
    pub sheet: OnceLock<String>,
}

impl OpenedTable {
    pub fn name(&self) -> &str {
        match self {
            Self::Typed(table) => &table.name,
            Self::Text(table) => &table.name,
        }
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Text(_))
    }

    /// The value of `key` in the file's key-value metadata.
    pub fn get_metadata(&self, key: &str) -> Option<&str> {
        match self {
            Self::Typed(table) => table.get_metadata(key),
            Self::Text(_) => None,
        }
    }
}
