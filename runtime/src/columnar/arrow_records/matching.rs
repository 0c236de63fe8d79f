//! Matches Arrow columns with a contract's fields, by name and type.

use std::cmp::Ordering;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, LargeListArray, StringViewArray};
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, Fields};
use arrow_select::take::take;
use hashbrown::HashMap;

use super::mismatch::Mismatches;
use super::scalars::Scalars;
use super::types::{format_data_type, get_input_type};
use super::unions::match_variants;
use super::values::{ArrayData, ArrayValues, Items, Member, MemberKey, Members, NullMeaning};
use crate::model::layout::{SOURCE_FILE, SOURCE_LINE};
use crate::model::{Field, FieldRole, InputType, MapSchema, StructSchema, Type, UnknownPolicy, ValueSchema};
use crate::violation::path::PathSegment;

pub(super) type Result<T> = std::result::Result<T, Mismatches>;

/// The column in which pandas stores an index that has no name.
const PANDAS_INDEX: &str = "__index_level_0__";

/// Whether `column` of a table only locates its rows, and `record` would otherwise refuse it as unknown.
pub(crate) fn is_ignored_column(column: &arrow_schema::Field, record: &StructSchema) -> bool {
    let name = column.name().as_str();
    let has_expected_type = match name {
        SOURCE_FILE => is_string_type(column.data_type()),
        SOURCE_LINE | PANDAS_INDEX => column.data_type().is_integer(),
        _ => false,
    };
    has_expected_type
        && record.unknown() == UnknownPolicy::Reject
        && record.members().iter().all(|field| field.name != name && field.column_name() != name)
}

pub(super) fn make_unknown_column_error(path: &str) -> Mismatches {
    Mismatches::new(format!("the contract has no field `{path}` (`unknown: drop` would ignore the column)"))
}

/// Matches the columns of a struct at `parent_path`. The result has the fields in the contract's order,
/// then the other columns.
pub(super) fn match_struct<'a>(
    columns: &Fields,
    arrays: &[ArrayRef],
    structure: Option<&'a StructSchema>,
    parent_path: &str,
) -> Result<Members<'a>> {
    let mut unmatched: Vec<_> = arrays.iter().map(Some).collect();
    let mut mismatches = Mismatches::default();
    let mut members = match structure {
        Some(structure) => match_fields(columns, &mut unmatched, structure, parent_path, &mut mismatches)?,
        None => Vec::new(),
    };
    if let Some(structure) = structure.filter(|structure| structure.is_union()) {
        let variants = match_variants(columns, arrays, &unmatched, structure, parent_path);
        members.extend(mismatches.collect_result(variants).unwrap_or_default());
        return mismatches.into_result(Members(members));
    }
    for (column, array) in columns.iter().zip(unmatched) {
        let Some(array) = array else { continue };
        let path = PathSegment::Key(column.name()).append_to(parent_path);
        let values = match structure.map_or(UnknownPolicy::Keep, StructSchema::unknown) {
            UnknownPolicy::Reject
                if parent_path.is_empty()
                    && structure.is_some_and(|record| is_ignored_column(column, record)) =>
            {
                continue;
            }
            UnknownPolicy::Reject => Err(make_unknown_column_error(&path)),
            // The values are not read, but the column is still counted as dropped.
            UnknownPolicy::Drop => Ok(ArrayValues::new(None, ArrayData::Null)),
            UnknownPolicy::Keep => match_array(array, None, &path),
        };
        if let Some(values) = mismatches.collect_result(values) {
            let key = MemberKey::Unknown(column.name().clone());
            members.push(Member { key, values, null_meaning: NullMeaning::Null });
        }
    }
    mismatches.into_result(Members(members))
}

/// Takes the arrays of the members of `structure` out of `unmatched`. A field that doesn't match is added to
/// `mismatches`, and an error means that the names are ambiguous.
fn match_fields<'a>(
    columns: &Fields,
    unmatched: &mut [Option<&ArrayRef>],
    structure: &'a StructSchema,
    parent_path: &str,
    mismatches: &mut Mismatches,
) -> Result<Vec<Member<'a>>> {
    let mut indices_by_name = HashMap::new();
    for (index, column) in columns.iter().enumerate() {
        if indices_by_name.insert(column.name().as_str(), index).is_some() {
            let path = PathSegment::Key(column.name()).append_to(parent_path);
            return Err(Mismatches::new(format!("there are two columns `{path}`")));
        }
    }
    let column_indices = find_column_indices(structure.members(), &indices_by_name, parent_path)?;
    let mut take_array = |column_index: Option<usize>| unmatched[column_index?].take();
    let mut members = Vec::new();
    for (index, field) in structure.members().iter().enumerate() {
        let path = PathSegment::Key(&field.name).append_to(parent_path);
        let flag_name = field.track_presence.then(|| format!("{}_present", field.column_name()));
        let flags = take_array(flag_name.and_then(|name| indices_by_name.get(name.as_str()).copied()));
        let member = match (take_array(column_indices[index]), &field.role) {
            // A computed column is computed again, as for any other input.
            (_, FieldRole::Computed(_)) => continue,
            // `match_variants` reads these.
            (_, FieldRole::ExternalTag | FieldRole::Variant(_)) => continue,
            (Some(array), FieldRole::Declared | FieldRole::Extra) => {
                match_array(array, Some(&field.schema), &path).and_then(|values| {
                    let values = ArrayValues { column_index: column_indices[index], ..values };
                    build_member(structure, index, values, flags)
                })
            }
            (None, FieldRole::Declared) if structure.requires_input(index) => {
                Err(Mismatches::new(format!("there is no column `{path}`")))
            }
            (None, FieldRole::Declared | FieldRole::Extra) => continue,
        };
        if let Some(member) = mismatches.collect_result(member) {
            members.push(member);
        }
    }
    Ok(members)
}

/// The column index of each field, found by its column name or by its field name. If one field's name is
/// another's column name, the lookup order that matches more columns is used, and a tie is refused.
fn find_column_indices(
    fields: &[Field],
    indices_by_name: &HashMap<&str, usize>,
    parent_path: &str,
) -> Result<Vec<Option<usize>>> {
    let find_all = |get_name: fn(&Field) -> &str, get_fallback: fn(&Field) -> &str| {
        let is_claimed = |name| fields.iter().any(|field| get_name(field) == name);
        let find_index = |field| {
            let fallback = get_fallback(field);
            let find_fallback = || indices_by_name.get(fallback).filter(|_| !is_claimed(fallback));
            indices_by_name.get(get_name(field)).or_else(find_fallback).copied()
        };
        fields.iter().map(|field| find_index(field).filter(|_| !field.is_variant())).collect::<Vec<_>>()
    };
    let get_field_name: fn(&Field) -> &str = |field| &field.name;
    let by_column_name = find_all(Field::column_name, get_field_name);
    let by_field_name = find_all(get_field_name, Field::column_name);
    let Some(index) = by_column_name.iter().zip(&by_field_name).position(|(left, right)| left != right)
    else {
        return Ok(by_column_name);
    };
    match by_column_name.iter().flatten().count().cmp(&by_field_name.iter().flatten().count()) {
        Ordering::Greater => Ok(by_column_name),
        Ordering::Less => Ok(by_field_name),
        Ordering::Equal => Err(Mismatches::new(format!(
            "it is ambiguous whether `{}` is the column of that name or `{}`, which it is stored as",
            PathSegment::Key(&fields[index].name).append_to(parent_path),
            fields[index].column_name()
        ))),
    }
}

/// The member of `structure` at `index`. `flags` is its `_present` column.
pub(super) fn build_member<'a>(
    structure: &'a StructSchema,
    index: usize,
    values: ArrayValues<'a>,
    flags: Option<&ArrayRef>,
) -> Result<Member<'a>> {
    let field = &structure.members()[index];
    let null_meaning = match flags {
        Some(flags) if let Some(flags) = flags.as_boolean_opt() => NullMeaning::Tracked(flags.clone()),
        Some(_) => {
            return Err(Mismatches::new(format!("`{}_present` must be Boolean", field.column_name())));
        }
        None if field.schema.nullable || field.is_required() => NullMeaning::Null,
        None => NullMeaning::Absent,
    };
    let key = if matches!(field.role, FieldRole::Extra) {
        MemberKey::Extra(structure)
    } else {
        MemberKey::Field(structure, index)
    };
    Ok(Member { key, values, null_meaning })
}

/// Prepares `array` for `schema`. Without a schema, the values keep the array's own type.
pub(super) fn match_array<'a>(
    array: &ArrayRef,
    schema: Option<&'a ValueSchema>,
    path: &str,
) -> Result<ArrayValues<'a>> {
    let has_encoded_strings = |schema: &ValueSchema| {
        schema.encoded && is_string_type(array.data_type()) && !is_decoded_enum(array, &schema.ty)
    };
    match schema {
        Some(schema) if !has_encoded_strings(schema) => {
            Ok(match_decoded_array(array, Some(schema), path)?.mark_decoded(schema))
        }
        _ => match_decoded_array(array, None, path),
    }
}

/// Whether `data_type` is a string type, plain or dictionary-encoded.
pub(super) fn is_string_type(data_type: &DataType) -> bool {
    matches!(get_input_type(data_type), Some(InputType::String))
}

/// Whether `array` is a dictionary of only the values of the enum `field_type`, which is how an enum is stored.
fn is_decoded_enum(array: &ArrayRef, field_type: &Type) -> bool {
    let (Type::Enum(declared), Some(dictionary)) = (field_type, array.as_any_dictionary_opt()) else {
        return false;
    };
    dictionary.values().as_string_view().iter().flatten().all(|value| declared.find_index(value).is_some())
}

/// The string of each row of `array`, which has a string type. The text is not copied.
pub(crate) fn expand_strings(array: &ArrayRef) -> StringViewArray {
    let Some(dictionary) = array.as_any_dictionary_opt() else { return array.as_string_view().clone() };
    let strings = take(dictionary.values(), dictionary.keys(), None);
    strings.expect("a dictionary's keys are integers in range").as_string_view().clone()
}

/// [`match_array`] for values that are not `encoded`, or have been decoded.
pub(super) fn match_decoded_array<'a>(
    array: &ArrayRef,
    schema: Option<&'a ValueSchema>,
    path: &str,
) -> Result<ArrayValues<'a>> {
    let mut nulls = array.logical_nulls();
    if nulls.as_ref().map_or(0, NullBuffer::null_count) == array.len() {
        return Ok(ArrayValues::new(nulls, ArrayData::Null));
    }
    let field_type = schema.map(|schema| &schema.ty);
    let data = match (array.data_type(), field_type) {
        (data_type, Some(Type::Json(_))) if is_string_type(data_type) => {
            ArrayData::Scalars(Scalars::Json(expand_strings(array)))
        }
        (_, Some(Type::Json(_))) => return match_decoded_array(array, None, path),
        (DataType::Struct(columns), None | Some(Type::Struct(_))) => {
            let structure = field_type.and_then(Type::as_struct);
            ArrayData::Struct(match_struct(columns, array.as_struct().columns(), structure, path)?)
        }
        (DataType::LargeList(_), None) => match_list(array.as_list(), None, path)?,
        (DataType::LargeList(_), Some(Type::List(list))) => {
            match_list(array.as_list(), Some(&list.element), path)?
        }
        (DataType::LargeList(_), Some(Type::Map(map))) => match_map(array.as_list(), map, path)?,
        (data_type, Some(field_type))
            if !get_input_type(data_type).is_some_and(|input_type| input_type.can_fill(field_type)) =>
        {
            return Err(Mismatches::new(format!(
                "`{path}` is {}, which can't fill a field of type {}",
                format_data_type(data_type),
                field_type.column_type()
            )));
        }
        _ => match_scalars(array, field_type, path)?,
    };
    if let (ArrayData::Scalars(Scalars::Float { get_value, .. }), Some(schema)) = (&data, schema)
        && !schema.null_values.is_empty()
    {
        let is_valid = |row| array.is_valid(row) && !schema.is_non_finite_null(get_value(row));
        nulls = Some((0..array.len()).map(is_valid).collect());
    }
    let array = matches!(data, ArrayData::Scalars(_)).then(|| array.clone());
    Ok(ArrayValues { array, ..ArrayValues::new(nulls, data) })
}

fn match_scalars<'a>(array: &ArrayRef, field_type: Option<&Type>, path: &str) -> Result<ArrayData<'a>> {
    Scalars::new(array, field_type).map(ArrayData::Scalars).ok_or_else(|| {
        let type_name = format_data_type(array.data_type());
        Mismatches::new(format!("`{path}` is {type_name}, which has no JSON representation"))
    })
}

/// The items that `lists` refers to. A sliced array still has those of the original array.
pub(super) fn slice_items(lists: &LargeListArray) -> ArrayRef {
    let offsets = lists.value_offsets();
    let start = offsets[0] as usize;
    lists.values().slice(start, offsets[lists.len()] as usize - start)
}

fn match_list<'a>(
    lists: &LargeListArray,
    element: Option<&'a ValueSchema>,
    path: &str,
) -> Result<ArrayData<'a>> {
    let values = match_array(&slice_items(lists), element, &PathSegment::AnyIndex.append_to(path))?;
    let values = ArrayValues { column_index: Some(0), ..values };
    Ok(ArrayData::List(Box::new(Items { offsets: lists.offsets().clone(), keys: None, values })))
}

fn match_map<'a>(lists: &LargeListArray, map: &'a MapSchema, path: &str) -> Result<ArrayData<'a>> {
    let entries = slice_items(lists);
    let path = PathSegment::AnyIndex.append_to(path);
    let (keys, values) = match split_entries(&entries) {
        Some(keys_and_values) => keys_and_values,
        None if entries.is_empty() => (StringViewArray::new_null(0), &entries),
        None => {
            return Err(Mismatches::new(format!(
                "`{path}` is {}, and a map's entry is a struct of a string `key` and a value",
                format_data_type(entries.data_type())
            )));
        }
    };
    let values = match_array(values, Some(&map.value), &path)?;
    Ok(ArrayData::List(Box::new(Items { offsets: lists.offsets().clone(), keys: Some(keys), values })))
}

/// The keys and values of a map's `entries`. The key of a null entry is null.
pub(super) fn split_entries(entries: &ArrayRef) -> Option<(StringViewArray, &ArrayRef)> {
    let entries = entries.as_struct_opt().filter(|entries| entries.num_columns() == 2)?;
    let key_index = entries.fields().iter().position(|column| {
        ["key", "keys"].contains(&column.name().as_str()) && is_string_type(column.data_type())
    })?;
    let mut keys = expand_strings(entries.column(key_index));
    if entries.null_count() > 0 {
        keys = keys.iter().enumerate().map(|(index, key)| key.filter(|_| entries.is_valid(index))).collect();
    }
    Some((keys, entries.column(1 - key_index)))
}
