//! Writes the members of a struct column, with keys that are escaped once.

use super::values::ValueWriter;
use super::{RecordForm, take_row};
use crate::columnar::Column;
use crate::columnar::column::get_range;
use crate::json::{JsonWriter, PreparedKey};
use crate::model::{FieldRole, StructSchema};

/// A struct lists the members of each row in advance if fewer than one in this many is written.
const SPARSE_RATIO: usize = 8;

/// Writes the rows of a struct column in order.
pub(super) struct StructWriter<'a> {
    /// Only the members that some row has.
    members: Vec<MemberWriter<'a>>,
    /// `None` if visiting every member is about as fast.
    members_by_row: Option<MembersByRow>,
    pub estimated_size: usize,
}

struct MemberWriter<'a> {
    /// `None` for an `_extra` object or an inline variant, whose members belong to the struct.
    key: Option<PreparedKey>,
    value: ValueWriter<'a>,
    /// The remaining rows in which it is written as null. `None` if those are all that have no value.
    null_rows: Option<&'a [u32]>,
}

impl<'a> StructWriter<'a> {
    /// A field whose name is in `reserved_names` is written under its column name.
    pub fn new(
        column: &'a Column,
        structure: &'a StructSchema,
        form: RecordForm,
        reserved_names: &[&str],
    ) -> Self {
        let row_count = column.data.len();
        let mut members = Vec::new();
        let mut written_count = 0;
        let mut estimated_size = 2 * row_count;
        for (column, field) in column.members().iter().zip(structure.members()) {
            let explicit_null_rows = column.explicit_null_indices.as_deref().unwrap_or_default();
            let null_rows = (field.track_presence || !field.schema.nullable).then_some(explicit_null_rows);
            let member_count = null_rows.map_or(row_count, |null_rows| column.data.len() + null_rows.len());
            if member_count == 0 {
                continue;
            }
            let key = match &field.role {
                FieldRole::Declared if !reserved_names.contains(&field.name.as_str()) => {
                    Some(field.name.as_str())
                }
                FieldRole::Computed(_) if form != RecordForm::Annotated => continue,
                FieldRole::Extra if form != RecordForm::Annotated => None,
                FieldRole::ExternalTag => continue,
                FieldRole::Variant(_) => (!field.is_inline_variant()).then_some(field.name.as_str()),
                FieldRole::Declared | FieldRole::Computed(_) | FieldRole::Extra => Some(field.column_name()),
            };
            let inherited_names = if key.is_none() { reserved_names } else { &[] };
            let value = ValueWriter::new(column, &field.schema, form, inherited_names);
            written_count += member_count;
            estimated_size += value.estimated_size + member_count * (field.name.len() + "\"\":null,".len());
            members.push(MemberWriter { key: key.map(PreparedKey::new), value, null_rows });
        }
        let is_sparse = written_count * SPARSE_RATIO < row_count * members.len();
        let members_by_row = is_sparse.then(|| MembersByRow::new(&members, row_count));
        Self { members, members_by_row, estimated_size }
    }

    #[inline(never)]
    pub fn write_members(&mut self, row: usize, object: &mut JsonWriter<'_>) {
        if let Some(MembersByRow { ends, member_indices }) = &self.members_by_row {
            for &index in &member_indices[get_range(ends, row)] {
                self.members[index as usize].write_member(row, object);
            }
        } else {
            for member in &mut self.members {
                member.write_member(row, object);
            }
        }
    }
}

impl MemberWriter<'_> {
    #[inline(always)]
    fn write_member(&mut self, row: usize, object: &mut JsonWriter<'_>) {
        let has_value = self.value.advance_to(row);
        match &self.key {
            Some(key) if has_value => self.value.write_next(object.write_prepared_key(key)),
            Some(key) if self.null_rows.as_mut().is_none_or(|rows| take_row(rows, row)) => {
                object.write_prepared_key(key).write_null();
            }
            None if has_value => self.value.write_next_members(object),
            Some(_) | None => {}
        }
    }

    /// Calls `visit` with each of `row_count` rows in which the member is written, in any order.
    fn visit_written_rows(&self, row_count: usize, mut visit: impl FnMut(usize)) {
        match self.value.valid_rows.zip(self.null_rows) {
            Some((valid_rows, null_rows)) => {
                valid_rows.iter().chain(null_rows).for_each(|&row| visit(row as usize));
            }
            None => (0..row_count).for_each(visit),
        }
    }
}

/// The members that each row of a struct has, so that an absent one costs nothing.
struct MembersByRow {
    /// The end of each row's members in `member_indices`.
    ends: Vec<usize>,
    member_indices: Vec<u32>,
}

impl MembersByRow {
    /// A counting sort by row, which keeps the order of `members`.
    fn new(members: &[MemberWriter<'_>], row_count: usize) -> Self {
        let mut offsets = vec![0; row_count];
        for member in members {
            member.visit_written_rows(row_count, |row| offsets[row] += 1);
        }
        let mut total_count = 0;
        for offset in &mut offsets {
            total_count += std::mem::replace(offset, total_count);
        }
        let mut member_indices = vec![0; total_count];
        for (index, member) in (0..).zip(members) {
            member.visit_written_rows(row_count, |row| {
                member_indices[offsets[row]] = index;
                offsets[row] += 1;
            });
        }
        Self { ends: offsets, member_indices }
    }
}
