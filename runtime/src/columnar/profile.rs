//! What a typed table's schema adds to a profile of its values.

use arrow_schema::{DataType, TimeUnit};

use crate::json::Document;
use crate::profile::{TypeCandidates, ValueProfile};

/// Records that the values of `profile` came from a column of the normalized `data_type`, which an
/// inferred contract must then accept.
pub(crate) fn declare_column_type(profile: &mut ValueProfile, data_type: &DataType) {
    match data_type {
        DataType::Struct(members) => {
            let object = profile.object.get_or_insert_default();
            object.is_fixed = true;
            for member in members {
                let index = object.insert_field(member.name());
                declare_column_type(&mut object.fields[index], member.data_type());
            }
            profile.candidates &= TypeCandidates::OBJECT;
        }
        DataType::LargeList(item) => {
            declare_column_type(profile.elements.get_or_insert_default(), item.data_type());
            profile.candidates &= TypeCandidates::ARRAY;
        }
        scalar_type => {
            if let Some(keys) = format_type_keys(scalar_type) {
                profile.declared = Document::parse(&format!("{{{keys}}}")).ok();
            }
        }
    }
}

/// The JSON members that declare a field of `data_type`, if any field type matches it.
fn format_type_keys(data_type: &DataType) -> Option<String> {
    Some(match data_type {
        DataType::Utf8View | DataType::Dictionary(..) => r#""type":"string""#.to_owned(),
        DataType::BinaryView => r#""type":"binary""#.to_owned(),
        DataType::Boolean => r#""type":"bool""#.to_owned(),
        DataType::Date32 => r#""type":"date""#.to_owned(),
        DataType::Time64(_) => r#""type":"time""#.to_owned(),
        DataType::Decimal128(precision, scale) => {
            format!(r#""type":"decimal","precision":{precision},"scale":{scale}"#)
        }
        DataType::Timestamp(unit, zone) => {
            let zone = if zone.is_some() { "" } else { r#","zone":"none""# };
            format!(r#""type":"datetime"{}{zone}"#, format_unit_key(*unit))
        }
        DataType::Duration(unit) => format!(r#""type":"duration"{}"#, format_unit_key(*unit)),
        number if number.is_integer() || number.is_floating() => {
            format!(r#""type":"{number}""#).to_lowercase()
        }
        _ => return None,
    })
}

/// The JSON member that declares `unit`, after a comma. The default unit needs none.
fn format_unit_key(unit: TimeUnit) -> &'static str {
    match unit {
        TimeUnit::Second | TimeUnit::Millisecond => r#","unit":"ms""#,
        TimeUnit::Microsecond => "",
        TimeUnit::Nanosecond => r#","unit":"ns""#,
    }
}
