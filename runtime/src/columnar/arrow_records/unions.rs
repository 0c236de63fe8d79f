//! Matches Arrow columns with the variants of a union.
//!
//! A table has either a struct column for each variant, as a union is stored, or the fields of all variants
//! as columns beside the tag, as other tools read a mixed stream.

use arrow_array::{Array, ArrayRef};
use arrow_buffer::{BooleanBuffer, NullBuffer};
use arrow_schema::{DataType, Fields};

use super::matching::{
    Result, build_member, expand_strings, is_string_type, make_unknown_column_error, match_array,
};
use super::mismatch::Mismatches;
use super::values::{ArrayData, ArrayValues, Member, MemberKey, Members, NullMeaning};
use crate::model::{Field, FieldRole, StructSchema, UnionFields, UnknownPolicy};
use crate::violation::path::PathSegment;

/// The variant of each row of a union.
pub(super) struct Selection<'a> {
    union: UnionFields<'a>,
    /// `None` where the tag is null or invalid.
    variant_indices: Vec<Option<u32>>,
}

impl<'a> Selection<'a> {
    pub fn from_tags(union: UnionFields<'a>, tags: &ArrayRef) -> Self {
        if !is_string_type(tags.data_type()) {
            return Self { union, variant_indices: vec![None; tags.len()] };
        }
        let find_index = |name: Option<&str>| Some(union.names.find_index(name?)? as u32);
        Self { union, variant_indices: expand_strings(tags).iter().map(find_index).collect() }
    }

    /// The rows for whose variant index `predicate` holds.
    fn filter_rows(&self, predicate: impl Fn(Option<usize>) -> bool) -> NullBuffer {
        let is_valid = |row: usize| predicate(self.variant_indices[row].map(|index| index as usize));
        NullBuffer::new(BooleanBuffer::collect_bool(self.variant_indices.len(), is_valid))
    }

    /// For each row, how many earlier rows have the variant at `variant_index`.
    pub fn number_rows(&self, variant_index: usize) -> Vec<u32> {
        let mut row_count = 0;
        let mut row_numbers = Vec::with_capacity(self.variant_indices.len());
        for &selected_index in &self.variant_indices {
            row_numbers.push(row_count);
            row_count += u32::from(selected_index == Some(variant_index as u32));
        }
        row_numbers
    }

    /// The member that gives `data` to the rows that have the variant at `variant_index`.
    pub fn select_variant(&self, variant_index: usize, data: ArrayData<'a>) -> Member<'a> {
        let rows = self.filter_rows(|selected_index| selected_index == Some(variant_index));
        let key = MemberKey::Variant(&self.union.variants[variant_index]);
        create_optional_member(key, ArrayValues::new(Some(rows), data))
    }

    /// [`Self::select_variant`] for a variant that has no column.
    pub fn select_empty_variant(&self, variant_index: usize) -> Member<'a> {
        self.select_variant(variant_index, ArrayData::Struct(Members(Vec::new())))
    }

    /// The member for the column of a variant, which must be null in the rows that have another.
    pub fn match_variant_column(&self, variant_index: usize, values: ArrayValues<'a>) -> Member<'a> {
        let other_rows = self.filter_rows(|selected| selected.is_some_and(|index| index != variant_index));
        create_optional_member(
            MemberKey::VariantColumn(&self.union.variants[variant_index], other_rows),
            values,
        )
    }
}

fn create_optional_member<'a>(key: MemberKey<'a>, values: ArrayValues<'a>) -> Member<'a> {
    Member { key, values, null_meaning: NullMeaning::Absent }
}

/// A column that is neither a shared field nor the tag.
#[derive(Clone, Copy)]
struct VariantColumn<'c> {
    name: &'c str,
    array: &'c ArrayRef,
}

/// Matches the `unmatched` ones of the `arrays` of the union `structure` at `path` with its variants.
pub(super) fn match_variants<'a>(
    columns: &Fields,
    arrays: &[ArrayRef],
    unmatched: &[Option<&ArrayRef>],
    structure: &'a StructSchema,
    path: &str,
) -> Result<Vec<Member<'a>>> {
    let Some(union) = structure.as_union() else { return Ok(Vec::new()) };
    let selection = match columns.find(&union.tag.name) {
        Some((index, _)) => Selection::from_tags(union, &arrays[index]),
        None => {
            let row_count = arrays.first().map_or(0, Array::len);
            let variant_index = structure.find_partition_variant().map(|index| index as u32);
            Selection { union, variant_indices: vec![variant_index; row_count] }
        }
    };
    let columns: Vec<_> = columns
        .iter()
        .zip(unmatched)
        .filter_map(|(column, array)| Some(VariantColumn { name: column.name(), array: (*array)? }))
        .collect();
    if union.is_external() || columns.iter().any(|&column| is_variant_struct(union, column)) {
        match_variant_structs(&selection, &columns, path)
    } else {
        match_variant_fields(&selection, &columns, path)
    }
}

fn has_name(field: &Field, name: &str) -> bool {
    field.column_name() == name || field.name == name
}

/// Whether a member of `structure` reads the column `name`.
fn reads_column(structure: &StructSchema, name: &str) -> bool {
    structure.members().iter().any(|field| {
        has_name(field, name)
            || field.track_presence && name.strip_suffix("_present") == Some(field.column_name())
    })
}

/// Whether `column` is the struct of a variant. If it could be a variant's field too, its members decide.
fn is_variant_struct(union: UnionFields<'_>, column: VariantColumn<'_>) -> bool {
    let DataType::Struct(members) = column.array.data_type() else { return false };
    let Some((_, variant)) = union.iter_variants().find(|(variant, _)| has_name(variant, column.name)) else {
        return false;
    };
    !union.iter_variants().any(|(_, other)| reads_column(other, column.name))
        || members.iter().all(|member| reads_column(variant, member.name()))
}

/// Matches a table that has a struct column for each variant.
fn match_variant_structs<'a>(
    selection: &Selection<'a>,
    columns: &[VariantColumn<'_>],
    path: &str,
) -> Result<Vec<Member<'a>>> {
    let union = selection.union;
    let mut other_columns = columns.to_vec();
    let mut members = Vec::new();
    for (variant_index, variant) in union.variants.iter().enumerate() {
        let Some(column) = take_column(&mut other_columns, variant) else {
            members.push(selection.select_empty_variant(variant_index));
            continue;
        };
        let variant_path = PathSegment::Key(&variant.name).append_to(path);
        let values = match_array(column.array, Some(&variant.schema), &variant_path)?;
        members.push(selection.match_variant_column(variant_index, values));
    }
    for column in other_columns {
        let column_path = PathSegment::Key(column.name).append_to(path);
        if union.is_external() {
            return Err(Mismatches::new(format!("the union has no variant `{column_path}`")));
        }
        if union.iter_variants().any(|(_, variant)| reads_column(variant, column.name)) {
            let message =
                format!("`{column_path}` is a field of a variant, but other variants are struct columns");
            return Err(Mismatches::new(message));
        }
        members.push(match_unknown_column(union, column, &column_path)?);
    }
    Ok(members)
}

/// Matches a table that has the fields of all variants beside the tag.
fn match_variant_fields<'a>(
    selection: &Selection<'a>,
    columns: &[VariantColumn<'_>],
    path: &str,
) -> Result<Vec<Member<'a>>> {
    let union = selection.union;
    let count_readers =
        |name| union.iter_variants().filter(|(_, variant)| reads_column(variant, name)).count();
    let (field_columns, unknown_columns): (Vec<VariantColumn<'_>>, Vec<_>) =
        columns.iter().partition(|column| count_readers(column.name) > 0);
    let mut members = Vec::new();
    for (variant_index, (_, variant)) in union.iter_variants().enumerate() {
        let mut other_columns = field_columns.clone();
        let mut fields = Vec::new();
        for (index, field) in variant.members().iter().enumerate() {
            let flags_name = field.track_presence.then(|| format!("{}_present", field.column_name()));
            let flags =
                other_columns.extract_if(.., |column| Some(column.name) == flags_name.as_deref()).next();
            // A batch needs no column for a variant that it doesn't have, so only a row can lack a field.
            let Some(column) = take_column(&mut other_columns, field) else { continue };
            if matches!(field.role, FieldRole::Computed(_)) {
                continue;
            }
            let field_path = PathSegment::Key(&field.name).append_to(path);
            let values = match match_array(column.array, Some(&field.schema), &field_path) {
                // The column may have the type of another variant's field, so each value gets a verdict.
                Err(_) if count_readers(column.name) > 1 => match_array(column.array, None, &field_path)?,
                values => values?,
            };
            fields.push(build_member(variant, index, values, flags.map(|flags| flags.array))?);
        }
        fields.extend(match_foreign_columns(&other_columns, variant.unknown(), path)?);
        members.push(selection.select_variant(variant_index, ArrayData::Struct(Members(fields))));
    }
    // A rejected row is saved as JSON, which must have its values even if its tag is invalid.
    let untagged = Members(match_foreign_columns(&field_columns, UnknownPolicy::Reject, path)?);
    let untagged_rows = selection.filter_rows(|selected_index| selected_index.is_none());
    let values = ArrayValues::new(Some(untagged_rows), ArrayData::Struct(untagged));
    members.push(create_optional_member(MemberKey::Variant(&union.variants[0]), values));
    for column in unknown_columns {
        members.push(match_unknown_column(union, column, &PathSegment::Key(column.name).append_to(path))?);
    }
    Ok(members)
}

/// Removes the column of `field` from `columns`. Its column name takes precedence over its own.
fn take_column<'c>(columns: &mut Vec<VariantColumn<'c>>, field: &Field) -> Option<VariantColumn<'c>> {
    let find_index = |name: &str| columns.iter().position(|column| column.name == name);
    let index = find_index(field.column_name()).or_else(|| find_index(&field.name))?;
    Some(columns.remove(index))
}

/// Matches the columns of other variants' fields, which are unknown fields wherever they are not null.
fn match_foreign_columns<'a>(
    columns: &[VariantColumn<'_>],
    policy: UnknownPolicy,
    path: &str,
) -> Result<Vec<Member<'a>>> {
    let mut members = Vec::new();
    for column in columns {
        let values = match match_array(column.array, None, &PathSegment::Key(column.name).append_to(path)) {
            Err(_) if policy != UnknownPolicy::Keep => {
                ArrayValues::new(column.array.logical_nulls(), ArrayData::Null)
            }
            values => values?,
        };
        members.push(create_optional_member(MemberKey::Unknown(column.name.to_owned()), values));
    }
    Ok(members)
}

/// Matches a column that no variant names. It is refused if every variant rejects unknown fields.
fn match_unknown_column<'a>(
    union: UnionFields<'_>,
    column: VariantColumn<'_>,
    path: &str,
) -> Result<Member<'a>> {
    let all_have_policy = |policy| union.iter_variants().all(|(_, variant)| variant.unknown() == policy);
    let key = MemberKey::Unknown(column.name.to_owned());
    if all_have_policy(UnknownPolicy::Reject) {
        Err(make_unknown_column_error(path))
    } else if all_have_policy(UnknownPolicy::Drop) {
        Ok(Member { key, values: ArrayValues::new(None, ArrayData::Null), null_meaning: NullMeaning::Null })
    } else {
        Ok(create_optional_member(key, match_array(column.array, None, path)?))
    }
}
