//! Writes a table that is produced in parts as one Parquet, Arrow or NDJSON file.

use std::io::{self, Write};
use std::path::Path;

use arrow_ipc::writer::FileWriter;
use arrow_schema::ArrowError;

use crate::columnar::{Column, ColumnData, ColumnTable, RecordWriter, build_schema};
use crate::formats::parquet::{ParquetWriter, RowGroupEncoder};
use crate::model::layout::{self, ColumnLayout};
use crate::model::{Field, StructSchema, Type, UnknownPolicy, ValueSchema};
use crate::storage::write_file;
use crate::util::parallel::map_ordered;
use crate::{Compression, Error, Format, Result};

/// The number of parts in a table, and a function that builds the part with a given index on any thread.
pub(crate) type TableParts<'a> = (usize, &'a (dyn Fn(usize) -> ColumnTable + Sync));

/// Atomically writes a table of `fields`, in the format that the extension of `path` names.
pub(crate) fn write_table(
    path: &Path,
    fields: Vec<Field>,
    compression: Compression,
    parts: TableParts<'_>,
) -> Result<()> {
    let row_schema = StructSchema::new(fields, UnknownPolicy::Reject);
    let columns = layout::build_nested_layout(&row_schema);
    let format = Format::from_output_path(path)?;
    write_file(path, |output| match format {
        Format::Parquet => write_parquet(output, &columns, compression, &[], parts),
        Format::Arrow => write_arrow(output, &columns, parts).map_err(into_io_error),
        _ => write_ndjson(output, &ValueSchema::new(Type::Struct(Box::new(row_schema))), parts),
    })
}

impl Format {
    /// The format in which a table is written to `path`.
    pub fn from_output_path(path: &Path) -> Result<Self> {
        // Only the last extension counts, since an output file is never compressed as a whole.
        let file_name = Path::new("_").with_extension(path.extension().unwrap_or_default());
        let reason = match Self::from_path(file_name) {
            Some(format @ (Self::Parquet | Self::Arrow | Self::Ndjson)) => return Ok(format),
            Some(Self::Csv) => "CSV can't carry types",
            Some(Self::Excel) => "workbooks are only read",
            _ => "its extension names no format",
        };
        Err(Error::Usage(format!(
            "can't write {}: {reason}; use .parquet, .arrow or .ndjson",
            path.display()
        )))
    }
}

/// Writes a Parquet file that has a row group for each part, and `metadata` among its key-value entries.
pub(crate) fn write_parquet(
    output: &mut (dyn Write + Send),
    columns: &[ColumnLayout],
    compression: Compression,
    metadata: &[(&str, String)],
    (part_count, build_part): TableParts<'_>,
) -> io::Result<()> {
    let encoder = RowGroupEncoder::new(columns, compression)?;
    let mut writer = ParquetWriter::new(output, &encoder)?;
    for (key, value) in metadata {
        writer.add_metadata(key, value.clone());
    }
    let encode_part = |index| encoder.encode_rows(&[&build_part(index)], &[]);
    map_ordered(part_count, encode_part, |row_group| writer.write_row_group(row_group))?;
    writer.finish()?;
    Ok(())
}

fn write_arrow(
    output: &mut (dyn Write + Send),
    columns: &[ColumnLayout],
    (part_count, build_part): TableParts<'_>,
) -> Result<(), ArrowError> {
    let schema = build_schema(columns);
    let mut writer = FileWriter::try_new(output, &schema)?;
    map_ordered(part_count, |index| build_part(index).into_batch(&schema), |batch| writer.write(&batch))?;
    writer.finish()
}

fn write_ndjson(
    output: &mut (dyn Write + Send),
    row_schema: &ValueSchema,
    (part_count, build_part): TableParts<'_>,
) -> io::Result<()> {
    let format_part = |index| {
        let ColumnTable { row_count, columns } = build_part(index);
        let records = Column::from(ColumnData::Struct { len: row_count, members: columns });
        Ok(RecordWriter::new(&records, row_schema).into_lines())
    };
    map_ordered(part_count, format_part, |lines| output.write_all(lines.as_bytes()))
}

/// Unwraps an I/O error, so that the caller sees its kind and its own message.
fn into_io_error(error: ArrowError) -> io::Error {
    match error {
        ArrowError::IoError(_, cause) => cause,
        other => io::Error::other(other),
    }
}
