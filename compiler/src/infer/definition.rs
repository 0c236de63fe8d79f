//! Infers the narrowest definition that represents every value at one path exactly.

use indenture_runtime::constraints::DecimalConstraints;
use indenture_runtime::json::Document;
use indenture_runtime::profile::{ObjectProfile, TypeCandidates, ValueProfile};

use crate::draft::Draft;

/// The number of occurrences below which a field counts as rare, and strings don't suggest an enum.
const MIN_SAMPLE_SIZE: u64 = 20;
/// The length in bytes of the longest string that is suggested as an enum value.
const MAX_ENUM_VALUE_LENGTH: usize = 24;

/// The features that a definition may use, which depend on where it is in the contract.
#[derive(Clone, Copy)]
pub(crate) struct AllowedFeatures {
    pub tables: bool,
    pub encoded: bool,
    pub floats: bool,
}

impl AllowedFeatures {
    pub const ALL: Self = Self { tables: true, encoded: true, floats: true };
    pub const NO_TABLES: Self = Self { tables: false, ..Self::ALL };
}

pub(super) fn infer_fields(object: &ObjectProfile, allowed: AllowedFeatures) -> Draft {
    infer_selected_fields(object, |_| true, allowed)
}

/// The fields of `object` whose names satisfy `is_selected`.
pub(super) fn infer_selected_fields(
    object: &ObjectProfile,
    is_selected: impl Fn(&str) -> bool,
    allowed: AllowedFeatures,
) -> Draft {
    let infer_field = |values: &ValueProfile| {
        let mut draft = infer_definition(values, allowed);
        let present_count = values.value_count + values.null_count;
        let is_optional = present_count < object.count;
        draft.set_flag_if("optional", is_optional);
        // Otherwise an absent field and a null would be stored identically.
        draft.set_flag_if("track_presence", is_optional && draft.get("nullable").is_some());
        if present_count < MIN_SAMPLE_SIZE && present_count * MIN_SAMPLE_SIZE <= object.count {
            draft.add_comment(format!("in only {present_count} of {}", object.count));
        }
        draft
    };
    object
        .fields
        .iter()
        .filter(|(name, _)| is_selected(name))
        .map(|(name, values)| (name, infer_field(values)))
        .collect()
}

pub(crate) fn infer_definition(values: &ValueProfile, allowed: AllowedFeatures) -> Draft {
    if (values.has_nan || values.has_infinity)
        && allowed.floats
        && values.candidates.contains(TypeCandidates::FLOAT64)
    {
        let mut draft = Draft::from_type("float64");
        draft.set_flag_if("non_finite", true);
        draft.set_flag_if("nullable", values.null_count > 0);
        return draft;
    }
    let mut draft = infer_type(values, allowed);
    draft.set_flag_if("non_finite", values.has_non_finite_cell && draft.has_type("float64"));
    draft.set_flag_if("coerce", values.has_typed_cell && draft.has_type("string"));
    let null_values = list_null_values(values, allowed);
    draft.set_flag_if("nullable", values.null_count > 0 || !null_values.is_empty());
    // A string field ignores the contract's `null_values`, so it needs its own.
    if draft.has_type("string") && !null_values.is_empty() {
        draft.set("null_values", Document::from_iter(null_values));
    } else if values.has_nan {
        draft.set_flag_if("nullable", true);
        draft.set("null_values", Document::from_iter(["NaN"]));
    }
    draft
}

/// The cells of a CSV column that are null, besides the unquoted empty one. A text column has none.
pub(crate) fn list_null_values(values: &ValueProfile, allowed: AllowedFeatures) -> Vec<&'static str> {
    let mut null_values = Vec::new();
    if values.has_blank {
        null_values.push("");
    }
    if values.has_na {
        null_values.push("NA");
    }
    let is_all_na = values.has_na && values.candidates == TypeCandidates::ANY;
    if !null_values.is_empty() && !is_all_na && infer_type(values, allowed).has_type("string") {
        null_values.clear();
    }
    null_values
}

/// Whether the field for `values` accepts an unquoted empty cell, or with `has_whitespace` a cell of spaces.
pub(super) fn accepts_empty_cell(values: &ValueProfile, record_count: u64, has_whitespace: bool) -> bool {
    let draft = infer_definition(values, AllowedFeatures::ALL);
    let is_optional = values.value_count + values.null_count < record_count;
    let is_supplied = values.is_from_partition && !values.is_from_cells;
    is_supplied
        || is_optional
        || draft.get("nullable").is_some()
        || has_whitespace && draft.has_type("string")
}

fn infer_type(values: &ValueProfile, allowed: AllowedFeatures) -> Draft {
    let can_be = |types| values.candidates.intersects(types);
    if let Some(decoded) = values.decoded.as_deref()
        && allowed.encoded
        && values.value_count > 0
        && can_be(TypeCandidates::ENCODED)
    {
        return infer_type(decoded, allowed).with("encoded", "json");
    }
    if let Some(Document::Object(entries)) = &values.declared {
        let mut draft = Draft::default();
        for (key, value) in entries {
            draft.set(key, value.clone());
        }
        // NaN and the infinities are the only floats that are represented as strings.
        let is_float = draft.has_any_type(&["float32", "float64"]);
        draft.set_flag_if("non_finite", is_float && !can_be(TypeCandidates::NUMBER));
        return draft;
    }
    if values.has_blank && !allowed.floats {
        // An index column is never null, so its blank cells are text.
        Draft::from_type("string")
    } else if let Some(object) = &values.object
        && can_be(TypeCandidates::OBJECT)
    {
        infer_object_type(object, allowed)
    } else if let Some(elements) = &values.elements
        && can_be(TypeCandidates::ARRAY)
    {
        infer_list_type(elements, allowed)
    } else if values.candidates != TypeCandidates::ANY {
        infer_scalar_type(values, allowed)
    } else if values.is_from_cells {
        Draft::from_type("string").with_comment("no cell has a value")
    } else {
        Draft::from_type("json").with_comment("always null")
    }
}

fn infer_object_type(object: &ObjectProfile, allowed: AllowedFeatures) -> Draft {
    match &object.map {
        Some(values) => Draft::from_type("map")
            .with_nested("of", infer_definition(values, AllowedFeatures::NO_TABLES))
            .with_comment("its keys look like data"),
        None if object.fields.is_empty() => Draft::from_type("json").with_comment("always {}"),
        None => Draft::from_type("struct").with_nested("fields", infer_fields(object, allowed)),
    }
}

fn infer_list_type(elements: &ValueProfile, allowed: AllowedFeatures) -> Draft {
    if elements.value_count + elements.null_count == 0
        && elements.declared.is_none()
        && elements.candidates == TypeCandidates::ANY
    {
        return Draft::from_type("json").with_comment("always []");
    }
    let is_struct = elements.candidates.intersects(TypeCandidates::OBJECT)
        && elements.object.as_ref().is_some_and(|object| !object.fields.is_empty());
    let is_table = allowed.tables && is_struct && elements.null_count == 0;
    let mut list = Draft::from_type("list");
    if is_table {
        // `Draft::assign_names` fills in the name.
        list.set("table", "");
    }
    list.with_nested("of", infer_definition(elements, AllowedFeatures { tables: is_table, ..allowed }))
}

fn infer_scalar_type(values: &ValueProfile, allowed: AllowedFeatures) -> Draft {
    const MAX_PRECISION: u32 = DecimalConstraints::MAX_PRECISION;
    let can_be = |types| values.candidates.intersects(types);
    let (integer_digits, scale) = values.digits;
    let build_decimal = || {
        Draft::from_type("decimal").with("precision", MAX_PRECISION as usize).with("scale", scale as usize)
    };
    let is_datetime = can_be(TypeCandidates::MICROS) || can_be(TypeCandidates::NANOS);
    let build_datetime = || {
        let datetime = Draft::from_type("datetime");
        if can_be(TypeCandidates::MICROS) { datetime } else { datetime.with("unit", "ns") }
    };
    // In an index, the cells `1.1` and `1.10` may be distinct labels.
    let allows_fraction = allowed.floats || !values.is_from_cells;
    // Likewise `y` and `yes`.
    let bool_notations = if allows_fraction { TypeCandidates::ANY_BOOL } else { TypeCandidates::BOOL };

    if can_be(bool_notations) {
        Draft::from_type("bool")
    } else if can_be(TypeCandidates::INT64) {
        Draft::from_type("int64")
    } else if can_be(TypeCandidates::UINT64) {
        Draft::from_type("uint64")
    } else if can_be(TypeCandidates::INTEGER) && integer_digits <= MAX_PRECISION {
        build_decimal()
    } else if can_be(TypeCandidates::FLOAT64) && allowed.floats {
        let mut draft = Draft::from_type("float64");
        if values.has_typed_cell && integer_digits > f64::DIGITS {
            draft.add_comment("Excel rounds numbers of more than 15 digits, so store ids as text");
        }
        draft
    } else if can_be(TypeCandidates::NUMBER) && integer_digits + scale <= MAX_PRECISION && allows_fraction {
        build_decimal()
    } else if can_be(TypeCandidates::DATE) {
        Draft::from_type("date")
    } else if can_be(TypeCandidates::TIME) {
        Draft::from_type("time")
    } else if can_be(TypeCandidates::DURATION) {
        Draft::from_type("duration")
    } else if is_datetime && can_be(TypeCandidates::UTC) {
        build_datetime()
    } else if is_datetime && can_be(TypeCandidates::LOCAL) {
        build_datetime().with("zone", "none")
    } else if is_datetime && can_be(TypeCandidates::ZONED) {
        Draft::from_type("string").with_comment("`datetime` would keep these instants, but not their offsets")
    } else if can_be(TypeCandidates::STRING) {
        infer_string_type(values)
    } else if can_be(TypeCandidates::NUMBER) {
        Draft::from_type("json").with_comment("numbers that no type represents exactly")
    } else {
        Draft::from_type("json").with_comment("values of mixed types")
    }
}

fn infer_string_type(values: &ValueProfile) -> Draft {
    let mut draft = Draft::from_type("string");
    if let Some(distinct) = &values.strings
        && (2..=ValueProfile::MAX_ENUM_CANDIDATES).contains(&distinct.len())
        && distinct.len() as u64 * MIN_SAMPLE_SIZE <= values.value_count
        && distinct.keys().all(|text| (1..=MAX_ENUM_VALUE_LENGTH).contains(&text.len()))
    {
        let enum_values: Document = distinct.keys().map(String::as_str).collect();
        draft.add_comment(format!("perhaps an enum of {}", enum_values.to_inline_yaml()));
    }
    draft
}
