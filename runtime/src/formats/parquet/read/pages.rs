//! Adapts the pages of a column chunk on their way to the `parquet` crate's decoder.

use parquet::basic::{Encoding, Type};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::Result;
use parquet::schema::types::ColumnDescriptor;

use super::temporal::INT96_SIZE;

/// Passes each of `pages` to `visit`, which may change it.
pub(super) struct VisitedPages<F> {
    pub pages: Box<dyn PageReader>,
    pub visit: F,
}

impl<F: FnMut(&mut Page) + Send> PageReader for VisitedPages<F> {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let mut page = self.pages.get_next_page()?;
        if let Some(page) = &mut page {
            (self.visit)(page);
        }
        Ok(page)
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.pages.at_record_boundary()
    }
}

impl<F: FnMut(&mut Page) + Send> Iterator for VisitedPages<F> {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

/// Removes any bytes after the last whole fixed-length value of `page`, and returns whether there were any.
///
/// fastparquet appends 8 bytes to each data page, which the decoder of fixed-length values rejects.
pub(super) fn strip_padding(page: &mut Page, column: &ColumnDescriptor) -> bool {
    let value_size = match column.physical_type() {
        Type::INT96 => INT96_SIZE,
        Type::FIXED_LEN_BYTE_ARRAY if column.type_length() > 0 => column.type_length(),
        _ => return false,
    };
    let level_run_count = usize::from(column.max_rep_level() > 0) + usize::from(column.max_def_level() > 0);
    if let Page::DataPage { buf, encoding: Encoding::PLAIN, def_level_encoding, .. } = page
        && (level_run_count == 0 || *def_level_encoding == Encoding::RLE)
        && let Some(values) =
            (0..level_run_count).try_fold(&buf[..], |bytes, _| Some(split_length_prefixed(bytes)?.1))
    {
        let padding_size = values.len() % value_size as usize;
        buf.truncate(buf.len() - padding_size);
        return padding_size > 0;
    }
    false
}

/// The length of the longest string in the bytes of a dictionary page.
pub(super) fn find_longest_entry(mut bytes: &[u8]) -> usize {
    let mut max_length = 0;
    while let Some((entry, rest)) = split_length_prefixed(bytes) {
        max_length = max_length.max(entry.len());
        bytes = rest;
    }
    max_length
}

/// The bytes whose length `bytes` starts with, and those after them.
fn split_length_prefixed(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(u32::from_le_bytes(*length) as usize)
}
