//! The normalized type of each Arrow type.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;

use arrow_schema::extension::{ExtensionType, Uuid};
use arrow_schema::{DECIMAL128_MAX_PRECISION, DataType, Field, Fields, Schema, SchemaRef, TimeUnit};

use crate::columnar::schema::{build_data_type, build_field, get_enum_values};
use crate::constraints::TemporalKind;
use crate::model::layout::ColumnType;
use crate::model::{StructSchema, Type, UnionFields, UnknownPolicy};
use crate::violation::path::PathSegment;

/// Field metadata of a timestamp that its reader can decode in any unit, so the contract's is used.
pub(crate) const UNSPECIFIED_UNIT_KEY: &str = "indenture.unspecified_unit";
/// Field metadata of such a timestamp whose file doesn't state whether it is in UTC, so the contract does.
pub(crate) const UNSPECIFIED_ZONE_KEY: &str = "indenture.unspecified_zone";

/// The schema in which a table with the schema `source` is read.
///
/// Its types are `Null`, `Boolean`, the integers, `Float32`, `Float64`, `Decimal128`, `Utf8View`,
/// `Dictionary` of `Utf8View`, `BinaryView`, `Date32`, `Time64` in nanoseconds, `Timestamp` and `Duration` in
/// any unit but seconds, `Struct` and `LargeList`. A map is a list of a struct of `key` and `value`. A type
/// with no equivalent among these is unchanged. Every field is nullable, and only an enum has metadata.
///
/// With `record`, a column or member that `unknown: drop` discards has the type `Null`.
/// It fails if two columns, or two members of a struct, have the same name.
pub(crate) fn normalize_schema(source: &Schema, record: Option<&StructSchema>) -> io::Result<SchemaRef> {
    let fields = normalize_members(source.fields(), "", |name| find_member_use(record, name))?;
    Ok(Arc::new(Schema::new(fields)))
}

/// [`normalize_schema`] before the contract is known. A column that has two members of one name keeps
/// its type, which no field has, because the contract may drop it.
pub(crate) fn normalize_schema_leniently(source: &Schema) -> io::Result<SchemaRef> {
    check_unique_names(source.fields(), "")?;
    let fields = source.fields().iter().map(|field| {
        normalize_field(field.name(), field, None, "").unwrap_or_else(|_| field.as_ref().clone())
    });
    Ok(Arc::new(Schema::new(fields.collect::<Fields>())))
}

/// What a contract does with a column.
enum ColumnUse<'a> {
    Dropped,
    /// It is read, as a field of this type if that is known.
    Read(Option<&'a Type>),
}

/// A column is dropped only if no field could match it, by key, by `column` or as its presence flag.
fn find_member_use<'a>(structure: Option<&'a StructSchema>, name: &str) -> ColumnUse<'a> {
    let Some(structure) = structure else { return ColumnUse::Read(None) };
    // A variant's fields may be columns beside the tag.
    let variants =
        structure.as_union().into_iter().flat_map(UnionFields::iter_variants).map(|(_, variant)| variant);
    let members = structure.members().iter().chain(variants.clone().flat_map(StructSchema::members));
    let drops_unknown = match structure.is_union() {
        true => variants.clone().all(|variant| variant.unknown() == UnknownPolicy::Drop),
        false => structure.unknown() == UnknownPolicy::Drop,
    };
    let mut matches = members.clone().filter(|field| field.name == name || field.column_name() == name);
    let is_presence_flag = name.strip_suffix("_present").is_some_and(|column_name| {
        members.clone().any(|field| field.track_presence && field.column_name() == column_name)
    });
    match (matches.next(), matches.next()) {
        (Some(field), None) => ColumnUse::Read(Some(&field.schema.ty)),
        (None, _) if drops_unknown && !is_presence_flag => ColumnUse::Dropped,
        _ => ColumnUse::Read(None),
    }
}

fn check_unique_names(members: &Fields, parent_path: &str) -> io::Result<()> {
    let mut names = HashSet::new();
    let Some(duplicate) = members.iter().find(|member| !names.insert(member.name())) else { return Ok(()) };
    let path = PathSegment::Key(duplicate.name()).append_to(parent_path);
    Err(io::Error::other(format!("two columns have the name `{path}`")))
}

fn normalize_members<'a>(
    members: &Fields,
    parent_path: &str,
    find_use: impl Fn(&str) -> ColumnUse<'a>,
) -> io::Result<Fields> {
    check_unique_names(members, parent_path)?;
    let mut fields = Vec::with_capacity(members.len());
    for member in members {
        let name = member.name();
        let path = PathSegment::Key(name).append_to(parent_path);
        fields.push(match find_use(name) {
            ColumnUse::Dropped => Field::new(name, DataType::Null, true),
            ColumnUse::Read(expected) => normalize_field(name, member, expected, &path)?,
        });
    }
    Ok(fields.into())
}

fn normalize_field(name: &str, source: &Field, expected: Option<&Type>, path: &str) -> io::Result<Field> {
    let data_type = match source.data_type() {
        DataType::Struct(members) => {
            let structure = expected.and_then(Type::as_struct);
            DataType::Struct(normalize_members(members, path, |name| find_member_use(structure, name))?)
        }
        DataType::List(item)
        | DataType::LargeList(item)
        | DataType::ListView(item)
        | DataType::LargeListView(item)
        | DataType::FixedSizeList(item, _) => normalize_list(item, expected, path)?,
        DataType::Map(entry, _) => normalize_list(&rename_map_entry(entry), expected, path)?,
        DataType::Dictionary(key_type, value_type) if value_type.is_string() => {
            if let Some(values) = get_enum_values(source) {
                let values = values.into_iter().map(Into::into).collect();
                return Ok(build_field(name, &ColumnType::Enum(values)));
            }
            DataType::Dictionary(key_type.clone(), Box::new(DataType::Utf8View))
        }
        DataType::Dictionary(_, value_type) => {
            let values = source.clone().with_data_type(value_type.as_ref().clone());
            return normalize_field(name, &values, expected, path);
        }
        DataType::RunEndEncoded(_, values) => return normalize_field(name, values, expected, path),
        DataType::FixedSizeBinary(16) if source.extension_type_name() == Some(Uuid::NAME) => {
            DataType::Utf8View
        }
        DataType::Timestamp(unit, zone) => normalize_timestamp(source, *unit, zone.as_deref(), expected),
        scalar_type => normalize_scalar_type(scalar_type),
    };
    Ok(Field::new(name, data_type, true))
}

fn normalize_list(item: &Field, expected: Option<&Type>, path: &str) -> io::Result<DataType> {
    let path = PathSegment::AnyIndex.append_to(path);
    let item = if let Some(Type::List(list)) = expected {
        normalize_field("item", item, Some(&list.element.ty), &path)?
    } else if let Some(Type::Map(map)) = expected
        && let DataType::Struct(members) = item.data_type()
    {
        let find_use =
            |name: &str| ColumnUse::Read((!matches!(name, "key" | "keys")).then_some(&map.value.ty));
        Field::new("item", DataType::Struct(normalize_members(members, &path, find_use)?), true)
    } else {
        normalize_field("item", item, None, &path)?
    };
    Ok(DataType::LargeList(Arc::new(item)))
}

/// Names the two members of a map's entry `key` and `value`. Writers choose their own names.
pub(super) fn rename_map_entry(entry: &Field) -> Field {
    let DataType::Struct(members) = entry.data_type() else { return entry.clone() };
    let members =
        members.iter().zip(["key", "value"]).map(|(member, name)| member.as_ref().clone().with_name(name));
    entry.clone().with_data_type(DataType::Struct(members.collect()))
}

fn normalize_timestamp(
    source: &Field,
    unit: TimeUnit,
    zone: Option<&str>,
    expected: Option<&Type>,
) -> DataType {
    // Polars accepts only named zones, and the values count from the same instant in any zone.
    let zone = zone
        .filter(|zone| !zone.is_empty())
        .map(|zone| if zone.starts_with(['+', '-']) { "UTC" } else { zone });
    if source.metadata().contains_key(UNSPECIFIED_UNIT_KEY)
        && let Some(Type::Temporal(constraints)) = expected
        && let TemporalKind::Datetime { unit, utc } = constraints.kind
    {
        let utc = if source.metadata().contains_key(UNSPECIFIED_ZONE_KEY) { utc } else { zone.is_some() };
        return build_data_type(&ColumnType::Temporal(TemporalKind::Datetime { unit, utc }));
    }
    let unit = if unit == TimeUnit::Second { TimeUnit::Millisecond } else { unit };
    DataType::Timestamp(unit, zone.map(Into::into))
}

fn normalize_scalar_type(source: &DataType) -> DataType {
    match *source {
        DataType::Utf8 | DataType::LargeUtf8 => DataType::Utf8View,
        DataType::Binary | DataType::LargeBinary | DataType::FixedSizeBinary(_) => DataType::BinaryView,
        DataType::Duration(TimeUnit::Second) => DataType::Duration(TimeUnit::Millisecond),
        DataType::Float16 => DataType::Float32,
        DataType::Date64 => DataType::Date32,
        DataType::Time32(_) | DataType::Time64(_) => DataType::Time64(TimeUnit::Nanosecond),
        DataType::Decimal32(precision, scale)
        | DataType::Decimal64(precision, scale)
        | DataType::Decimal128(precision, scale)
        | DataType::Decimal256(precision, scale) => {
            // A negative scale stands for trailing zeros, which become digits.
            let digit_count = precision.saturating_add(scale.min(0).unsigned_abs());
            if digit_count <= DECIMAL128_MAX_PRECISION {
                DataType::Decimal128(digit_count, scale.max(0))
            } else {
                source.clone()
            }
        }
        _ => source.clone(),
    }
}
