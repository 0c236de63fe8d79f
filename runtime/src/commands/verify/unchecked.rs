//! Converts a line of `accepted.ndjson` to its input form without validating its values, so that
//! `restore` can return a record that a rule rejects.

use crate::json::{Cursor, JsonWriter, SyntaxError};
use crate::model::layout::{SOURCE_FILE, SOURCE_LINE};
use crate::model::{Field, FieldRole, Type, ValueSchema};

/// Appends `record`, which has no `source_file` and `source_line`. Computed columns are omitted, the
/// keys of `_extra` return to their object, and `encoded` values become strings again.
pub(super) fn write_input_form(
    record: &str,
    root: &ValueSchema,
    output: &mut String,
) -> Result<(), SyntaxError> {
    let mut cursor = Cursor::new(record);
    write_value(&mut cursor, root, true, &mut JsonWriter::new(output))?;
    cursor.expect_end()
}

fn write_value(
    cursor: &mut Cursor<'_>,
    schema: &ValueSchema,
    is_root: bool,
    writer: &mut JsonWriter<'_>,
) -> Result<(), SyntaxError> {
    let mut write_decoded = |writer: &mut JsonWriter<'_>| match (cursor.peek(), &schema.ty) {
        (b'{', Type::Struct(structure)) => writer.write_object(|object| {
            let variant = structure.as_union().and_then(|union| union.find_inline_variant(cursor.clone()));
            let variant_members = variant.map_or(&[][..], |(_, variant)| variant.members());
            let is_external = structure.as_union().is_some_and(|union| union.is_external());
            let has_key = |field: &&Field| {
                !matches!(field.role, FieldRole::ExternalTag) && (is_external || !field.is_variant())
            };
            let members: Vec<_> = structure.members().iter().filter(has_key).chain(variant_members).collect();
            read_members(cursor, b'}', |cursor| write_member(cursor, &members, is_root, object))
        }),
        (b'{', Type::Map(map)) => writer.write_object(|object| {
            read_members(cursor, b'}', |cursor| {
                object.write_key(cursor.read_key(&mut String::new())?);
                write_value(cursor, &map.value, false, object)
            })
        }),
        (b'[', Type::List(list)) => writer.write_array(|array| {
            read_members(cursor, b']', |cursor| write_value(cursor, &list.element, false, array))
        }),
        _ => cursor.skip_value(&mut String::new()).map(|json| writer.write_raw(json)),
    };
    if schema.encoded { writer.write_encoded(write_decoded) } else { write_decoded(writer) }
}

fn write_member(
    cursor: &mut Cursor<'_>,
    members: &[&Field],
    is_root: bool,
    writer: &mut JsonWriter<'_>,
) -> Result<(), SyntaxError> {
    let mut buffer = String::new();
    let key = cursor.read_key(&mut buffer)?;
    let Some(field) = members.iter().find(|field| get_stored_key(field, is_root) == key) else {
        writer.write_key(key).write_raw(cursor.skip_value(&mut String::new())?);
        return Ok(());
    };
    match field.role {
        FieldRole::Declared | FieldRole::ExternalTag | FieldRole::Variant(_) => {
            write_value(cursor, &field.schema, false, writer.write_key(&field.name))?
        }
        FieldRole::Computed(_) => _ = cursor.skip_value(&mut buffer)?,
        FieldRole::Extra => writer.write_members_of(cursor.skip_value(&mut buffer)?),
    }
    Ok(())
}

/// The key that `accepted.ndjson` has for `field`.
fn get_stored_key(field: &Field, is_root: bool) -> &str {
    let is_reserved = is_root && [SOURCE_FILE, SOURCE_LINE].contains(&field.name.as_str());
    if matches!(field.role, FieldRole::Declared | FieldRole::Variant(_)) && !is_reserved {
        &field.name
    } else {
        field.column_name()
    }
}

/// Calls `read_member` for each member of the array or object at `cursor`, which ends with `close`.
fn read_members<'a>(
    cursor: &mut Cursor<'a>,
    close: u8,
    mut read_member: impl FnMut(&mut Cursor<'a>) -> Result<(), SyntaxError>,
) -> Result<(), SyntaxError> {
    let mut has_next = cursor.open_container(close)?;
    while has_next {
        read_member(cursor)?;
        has_next = cursor.has_next_member(close)?;
    }
    Ok(())
}
