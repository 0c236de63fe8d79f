//! Converts Avro's primitive, fixed and logical types, and their defaults.

use indenture_runtime::constraints::{DecimalConstraints, TemporalKind, TimeUnit, write_base64};
use indenture_runtime::json::Document;

use super::names::Node;
use crate::draft::Draft;
use crate::import::importer::{Importer, join_pointer, scale_number};

pub(super) fn convert_scalar(importer: &mut Importer, node: &Node<'_>) -> Result<Draft, String> {
    let logical_pointer = join_pointer(&node.pointer, "logicalType");
    if let Some((kind, _)) = find_temporal_kind(node) {
        let mut draft = build_temporal(kind);
        if kind == TemporalKind::Time {
            importer.report_gap(&mut draft, &logical_pointer, "a `time` also takes finer digits of a second");
        }
        return Ok(draft);
    }
    if let Some((precision, scale)) = find_decimal_digits(node) {
        return Ok(Draft::from_type("decimal")
            .with("precision", precision as usize)
            .with("scale", scale as usize));
    }
    let logical_type = node.get_text("logicalType");
    let mut draft = match node.get_type_name() {
        "string" | "fixed" if logical_type == Some("uuid") => {
            return Ok(Draft::from_type("string").with("format", "uuid"));
        }
        "boolean" => Draft::from_type("bool"),
        "int" => Draft::from_type("int32"),
        "long" => Draft::from_type("int64"),
        "float" => Draft::from_type("float32").with("non_finite", Document::Bool(true)),
        "double" => Draft::from_type("float64").with("non_finite", Document::Bool(true)),
        "string" => Draft::from_type("string"),
        "fixed" => {
            let size = node.require_child("size")?.document;
            Draft::from_type("binary").with("min_length", size.clone()).with("max_length", size.clone())
        }
        _ => Draft::from_type("binary"),
    };
    // Avro ignores a logical type that it doesn't define.
    if let Some(name @ ("decimal" | "big-decimal" | "duration")) = logical_type {
        importer.report_gap(
            &mut draft,
            &logical_pointer,
            format!("no column holds this `{name}`, so its bytes are stored"),
        );
    }
    Ok(draft)
}

/// Converts the `default` of a field of the type `node`. Avro writes bytes as code points, and a logical type as
/// its underlying type.
pub(super) fn convert_default(default: &Document, node: &Node<'_>) -> Document {
    if let (Some((kind, unit_nanos)), Some((count, true))) =
        (find_temporal_kind(node), scale_number(default, 0))
    {
        let units = count.saturating_mul(unit_nanos / kind.unit_nanos());
        if kind.limits().contains(units) {
            return Document::String(kind.format_value(units));
        }
    }
    let text = default.as_str().filter(|_| matches!(node.get_type_name(), "bytes" | "fixed"));
    let Some(bytes) = text.and_then(|text| {
        text.chars().map(|character| u8::try_from(character).ok()).collect::<Option<Vec<_>>>()
    }) else {
        return default.clone();
    };
    if let Some((_, scale)) = find_decimal_digits(node)
        && bytes.len() <= size_of::<i128>()
    {
        // The bytes are a big-endian integer in two's complement.
        let sign = bytes.first().map_or(0, |&first| i128::from(first.cast_signed() >> 7));
        return Document::scaled(
            bytes.iter().fold(sign, |units, &byte| units << 8 | i128::from(byte)),
            scale,
        );
    }
    let mut base64 = String::new();
    write_base64(&bytes, &mut base64);
    Document::String(base64)
}

/// The temporal type of `node`, and the nanoseconds in one unit of its underlying integer.
fn find_temporal_kind(node: &Node<'_>) -> Option<(TemporalKind, i128)> {
    let logical_type = node.get_text("logicalType")?;
    let kind = match (node.get_type_name(), logical_type) {
        ("int", "date") => TemporalKind::Date,
        ("int", "time-millis") => return Some((TemporalKind::Time, 1_000_000)),
        ("long", "time-micros") => return Some((TemporalKind::Time, 1_000)),
        ("long", _) => {
            let unit = match logical_type.trim_start_matches("local-") {
                "timestamp-millis" => TimeUnit::Milliseconds,
                "timestamp-micros" => TimeUnit::Microseconds,
                "timestamp-nanos" => TimeUnit::Nanoseconds,
                _ => return None,
            };
            TemporalKind::Datetime { unit, utc: !logical_type.starts_with("local-") }
        }
        _ => return None,
    };
    Some((kind, kind.unit_nanos()))
}

fn build_temporal(kind: TemporalKind) -> Draft {
    let TemporalKind::Datetime { unit, utc } = kind else {
        return Draft::from_type(if kind == TemporalKind::Date { "date" } else { "time" });
    };
    let draft = Draft::from_type("datetime").with("unit", <&str>::from(unit));
    if utc { draft } else { draft.with("zone", "none") }
}

/// The precision and the scale of `node`, if it is a decimal that a column can hold.
fn find_decimal_digits(node: &Node<'_>) -> Option<(u32, u32)> {
    let get_count = |key| u32::try_from(scale_number(node.document.get(key)?, 0)?.0).ok();
    let is_decimal =
        node.get_text("logicalType") == Some("decimal") && matches!(node.get_type_name(), "bytes" | "fixed");
    let precision = get_count("precision")
        .filter(|precision| (1..=DecimalConstraints::MAX_PRECISION).contains(precision))?;
    let scale = get_count("scale").unwrap_or(0);
    (is_decimal && scale <= precision).then_some((precision, scale))
}
