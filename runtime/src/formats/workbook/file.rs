//! Opens a workbook with `calamine`, and reads the rows of its sheets.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::ops::ControlFlow;
use std::os::unix::fs::FileExt;

use calamine::{Data, DataRef, Reader, SheetType, Xls, Xlsx, XlsxError};
use zip::ZipArchive;

use super::cell::{DateSystem, SheetCell, SheetRow};
use crate::formats::table::catch_decoder_panic;

/// The limit on the total size of the entries of an `.xlsx` archive.
const MAX_DECOMPRESSED_BYTES: u64 = 2 << 30;
/// The size of a sheet in Excel.
const MAX_ROW_COUNT: u32 = 1 << 20;
const MAX_COLUMN_COUNT: u32 = 1 << 14;
const ZIP_SIGNATURE: [u8; 4] = *b"PK\x03\x04";
/// The start of an `.xls` file, and of an encrypted `.xlsx` file.
const COMPOUND_FILE_SIGNATURE: [u8; 4] = *b"\xd0\xcf\x11\xe0";

/// Receives each row that has a cell, until it breaks.
type RowVisitor<'a> = dyn FnMut(SheetRow) -> ControlFlow<()> + 'a;

pub(super) enum Workbook {
    Xlsx(Box<Xlsx<BufReader<File>>>),
    Xls(Box<Xls<BufReader<File>>>),
}

impl Workbook {
    /// The content of `file` decides its kind, since an extension is often wrong.
    pub fn open(file: File) -> io::Result<Self> {
        let mut signature = [0; 4];
        file.read_at(&mut signature, 0)?;
        let mut reader = BufReader::with_capacity(1 << 16, file);
        catch_decoder_panic(|| match signature {
            ZIP_SIGNATURE => {
                check_archive(&mut reader, MAX_DECOMPRESSED_BYTES)?;
                Ok(Self::Xlsx(Xlsx::new(reader).map_err(create_damage_error)?.into()))
            }
            COMPOUND_FILE_SIGNATURE => {
                if let Err(XlsxError::Password) = Xlsx::new(&mut reader) {
                    return Err(io::Error::other("it is encrypted; save it without a password"));
                }
                reader.rewind()?;
                Ok(Self::Xls(Xls::new(reader).map_err(create_damage_error)?.into()))
            }
            _ => Err(io::Error::other(
                "it is not an Excel workbook; some programs save CSV or HTML under that extension",
            )),
        })
    }

    /// The names of the sheets that have cells, as opposed to a chart or macros.
    pub fn list_sheet_names(&self) -> Vec<String> {
        let sheets = match self {
            Self::Xlsx(workbook) => workbook.sheets_metadata(),
            Self::Xls(workbook) => workbook.sheets_metadata(),
        };
        sheets
            .iter()
            .filter(|sheet| sheet.typ == SheetType::WorkSheet)
            .map(|sheet| sheet.name.clone())
            .collect()
    }

    /// Calls `visit` with the rows of a sheet. Each holds at most `max_row_bytes` of text.
    pub fn visit_rows(
        &mut self,
        sheet_name: &str,
        max_row_bytes: usize,
        visit: &mut RowVisitor<'_>,
    ) -> io::Result<()> {
        let has_1904_epoch = match self {
            Self::Xlsx(workbook) => workbook.has_1904_epoch(),
            Self::Xls(workbook) => workbook.has_1904_epoch(),
        };
        let date_system = if has_1904_epoch { DateSystem::From1904 } else { DateSystem::From1900 };
        let rows = RowBuilder { row: SheetRow::default(), last_position: None, max_row_bytes, visit };
        catch_decoder_panic(|| match self {
            Self::Xlsx(workbook) => {
                let mut reader = workbook.worksheet_cells_reader(sheet_name).map_err(create_damage_error)?;
                let records = std::iter::from_fn(|| reader.next_cell_with_formula_metadata().transpose());
                rows.add_cells(records.map(|record| {
                    let record = record.map_err(create_damage_error)?;
                    let cell = SheetCell::from_data(record.value, date_system);
                    Ok((record.pos, cell.or(record.formula.map(|_| SheetCell::Uncalculated))))
                }))
            }
            Self::Xls(workbook) => {
                let range = workbook.worksheet_range(sheet_name).map_err(create_damage_error)?;
                let (first_row, first_column) = range.start().unwrap_or_default();
                rows.add_cells(range.used_cells().map(|(row, column, data)| {
                    let position = (first_row + row as u32, first_column + column as u32);
                    Ok((position, SheetCell::from_data(borrow_data(data), date_system)))
                }))
            }
        })
    }
}

/// Decompresses every entry, which `calamine` would do without a limit and without checking its checksum.
fn check_archive(reader: impl Read + Seek, max_bytes: u64) -> io::Result<()> {
    let mut archive = ZipArchive::new(reader).map_err(create_damage_error)?;
    if archive.index_for_name("xl/workbook.bin").is_some() {
        return Err(io::Error::other("it is a binary workbook (.xlsb); save it as .xlsx"));
    }
    let create_size_error = || {
        io::Error::other(format!(
            "it has more than {} MiB when decompressed; save the sheet as CSV",
            max_bytes >> 20
        ))
    };
    let mut remaining_bytes = max_bytes;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(create_damage_error)?;
        let declared_bytes = entry.size();
        remaining_bytes = remaining_bytes.checked_sub(declared_bytes).ok_or_else(create_size_error)?;
        let mut content = BufReader::with_capacity(1 << 17, entry.take(declared_bytes + 1));
        if io::copy(&mut content, &mut io::sink()).map_err(create_damage_error)? > declared_bytes {
            return Err(create_damage_error("an entry is larger than the archive declares"));
        }
    }
    Ok(())
}

fn create_damage_error(cause: impl Display) -> io::Error {
    io::Error::other(format!("it is damaged, or is not an Excel workbook ({cause})"))
}

fn borrow_data(data: &Data) -> DataRef<'_> {
    match data {
        Data::Empty => DataRef::Empty,
        Data::Int(integer) => DataRef::Int(*integer),
        Data::Float(number) => DataRef::Float(*number),
        Data::Bool(value) => DataRef::Bool(*value),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => DataRef::SharedString(text),
        Data::DateTime(serial) => DataRef::DateTime(*serial),
        Data::Error(error) => DataRef::Error(error.clone()),
    }
}

/// The indices of a cell's row and column.
type Position = (u32, u32);

/// Groups cells into rows.
struct RowBuilder<'a, 'v> {
    row: SheetRow,
    last_position: Option<Position>,
    max_row_bytes: usize,
    visit: &'a mut RowVisitor<'v>,
}

impl RowBuilder<'_, '_> {
    fn add_cells(
        mut self,
        cells: impl Iterator<Item = io::Result<(Position, Option<SheetCell>)>>,
    ) -> io::Result<()> {
        for entry in cells {
            let (position, Some(cell)) = entry? else { continue };
            self.check_position(position)?;
            let row_number = u64::from(position.0) + 1;
            if row_number != self.row.number && self.finish_row().is_break() {
                return Ok(());
            }
            self.row.number = row_number;
            if let SheetCell::Text(text) = &cell {
                self.row.text_bytes += text.len();
            }
            if self.row.text_bytes <= self.max_row_bytes {
                self.row.cells.push((position.1 as usize, cell));
            }
        }
        _ = self.finish_row();
        Ok(())
    }

    fn check_position(&mut self, position @ (row, column): Position) -> io::Result<()> {
        let problem = if row >= MAX_ROW_COUNT || column >= MAX_COLUMN_COUNT {
            "is outside Excel's 1,048,576 rows and 16,384 columns"
        } else if self.last_position.replace(position) >= Some(position) {
            "is out of order"
        } else {
            return Ok(());
        };
        Err(create_damage_error(format!("a cell of row {} {problem}", u64::from(row) + 1)))
    }

    fn finish_row(&mut self) -> ControlFlow<()> {
        if self.row.number == 0 {
            return ControlFlow::Continue(());
        }
        let next_row = SheetRow { cells: Vec::with_capacity(self.row.cells.len()), ..SheetRow::default() };
        (self.visit)(std::mem::replace(&mut self.row, next_row))
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use zip::ZipWriter;
    use zip::write::SimpleFileOptions;

    use super::*;

    const ENTRY_BYTES: usize = 1 << 20;

    /// An archive of one entry, whose field at `offset` in the central directory is replaced by `value`.
    fn build_archive(replacement: Option<(usize, u32)>) -> Cursor<Vec<u8>> {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        writer.start_file("sheet.xml", SimpleFileOptions::default()).unwrap();
        writer.write_all(&vec![b' '; ENTRY_BYTES]).unwrap();
        let mut bytes = writer.finish().unwrap().into_inner();
        if let Some((offset, value)) = replacement {
            let start = memchr::memmem::rfind(&bytes, b"PK\x01\x02").unwrap() + offset;
            bytes[start..start + 4].copy_from_slice(&value.to_le_bytes());
        }
        Cursor::new(bytes)
    }

    #[test]
    fn archive_is_checked_for_its_size_and_checksums() {
        const CHECKSUM_OFFSET: usize = 16;
        const SIZE_OFFSET: usize = 24;
        let limit = ENTRY_BYTES as u64;
        check_archive(build_archive(None), limit).unwrap();
        let error = check_archive(build_archive(None), limit - 1).unwrap_err();
        assert!(error.to_string().contains("when decompressed"), "{error}");
        for offset in [CHECKSUM_OFFSET, SIZE_OFFSET] {
            let error = check_archive(build_archive(Some((offset, 10))), limit).unwrap_err();
            assert!(error.to_string().contains("damaged"), "{error}");
        }
    }
}
