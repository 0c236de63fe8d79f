//! Parquet's definition and repetition levels, computed once for each level of nesting.

use super::rle;
use crate::columnar::Column;

/// The definition level of an entry that is not null so far. Its real level is known only at a
/// leaf, and until then a struct without nulls can pass its levels on unchanged.
const DEFINED: u8 = u8::MAX;

/// The rows that one chunk adds to a column of a row group.
#[derive(Clone, Copy)]
pub struct ColumnPart<'a> {
    pub column: &'a Column,
    pub row_count: usize,
}

/// The levels of a column's entries.
#[derive(Clone, Copy, Default)]
pub struct Levels<'a> {
    pub entry_count: usize,
    /// `None` if every entry is defined.
    pub definitions: Option<&'a [u8]>,
    /// `None` outside of lists.
    pub repetitions: Option<&'a [u8]>,
    /// The definition level of a null at this depth.
    pub depth: u8,
    /// The number of enclosing lists.
    pub list_depth: u8,
}

impl Levels<'_> {
    /// The definition levels with the nulls of `parts` marked, if there are any.
    pub fn mark_nulls(&self, parts: &[ColumnPart<'_>]) -> Option<Vec<u8>> {
        if parts.iter().all(|part| part.column.data.len() == part.row_count) {
            return None;
        }
        let mut row_levels = Vec::with_capacity(self.entry_count);
        for ColumnPart { column, row_count } in parts {
            let start = row_levels.len();
            let Some(valid_indices) = &column.valid_indices else {
                row_levels.resize(start + row_count, DEFINED);
                continue;
            };
            row_levels.resize(start + row_count, self.depth);
            for &row in valid_indices {
                row_levels[start + row as usize] = DEFINED;
            }
        }
        let Some(parent_levels) = self.definitions else { return Some(row_levels) };
        // The column has a row for each entry that is defined in its parent.
        let mut row = 0;
        let merge_level = |&parent_level: &u8| {
            let is_defined = parent_level == DEFINED;
            let level = row_levels.get(row).filter(|_| is_defined).map_or(parent_level, |&level| level);
            row += usize::from(is_defined);
            level
        };
        Some(parent_levels.iter().map(merge_level).collect())
    }

    /// The definition and repetition levels after each list is replaced by its elements.
    pub fn expand_lists(
        &self,
        mut list_lengths: impl Iterator<Item = usize>,
        element_count: usize,
    ) -> (Vec<u8>, Vec<u8>) {
        let max_entry_count = self.entry_count + element_count;
        let mut definitions = vec![DEFINED; max_entry_count];
        let mut repetitions = vec![self.list_depth + 1; max_entry_count];
        let mut index = 0;
        for parent_index in 0..self.entry_count {
            let definition = self.definitions.map_or(DEFINED, |levels| levels[parent_index]);
            let length = if definition == DEFINED { list_lengths.next().unwrap_or(0) } else { 0 };
            definitions[index] = if length == 0 { definition.min(self.depth) } else { DEFINED };
            repetitions[index] = self.repetitions.map_or(0, |levels| levels[parent_index]);
            index += length.max(1);
        }
        definitions.truncate(index);
        repetitions.truncate(index);
        (definitions, repetitions)
    }

    /// Appends the repetition and definition levels with which a leaf's data page starts.
    pub fn write_to(&self, page: &mut Vec<u8>) {
        if let Some(repetitions) = self.repetitions {
            let bit_width = rle::get_bit_width(self.list_depth.into());
            write_length_prefixed(page, |page| rle::write_hybrid(repetitions, bit_width, page));
        }
        let bit_width = rle::get_bit_width(self.depth.into());
        write_length_prefixed(page, |page| match self.definitions {
            Some(definitions) => {
                let levels: Vec<_> = definitions.iter().map(|&level| level.min(self.depth)).collect();
                rle::write_hybrid(&levels, bit_width, page);
            }
            None => rle::write_run(self.depth.into(), self.entry_count, bit_width, page),
        });
    }
}

fn write_length_prefixed(output: &mut Vec<u8>, write_body: impl FnOnce(&mut Vec<u8>)) {
    let start = output.len();
    output.extend([0; 4]);
    write_body(output);
    let length = (output.len() - start - 4) as u32;
    output[start..start + 4].copy_from_slice(&length.to_le_bytes());
}
