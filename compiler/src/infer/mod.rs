//! Infers a contract that accepts every record of an input, from the input's profile.

mod csv;
mod definition;
mod pivot;
mod unions;

use std::collections::BTreeSet;

use indenture_runtime::json::Document;
use indenture_runtime::profile::{InputProfile, ObjectProfile};

use self::csv::add_csv_block;
use self::definition::infer_fields;
pub(crate) use self::definition::{AllowedFeatures, infer_definition, list_null_values};
pub use self::pivot::PivotColumns;
use self::unions::InferredUnion;
pub(crate) use self::unions::infer_variant;
use crate::draft::Draft;
pub use crate::draft::to_contract_name;

/// Returns the YAML of a record contract called `name`, or the reason that none can be inferred.
pub fn infer_record_contract(profile: &InputProfile, name: &str) -> Result<String, String> {
    let record = get_record_profile(profile)?;
    if let Some(union) = InferredUnion::find(profile) {
        let (shared_fields, variants) = union.infer_definitions(record);
        let mut contract = build_header(record, name).with("tag", union.tag);
        if !shared_fields.is_empty() {
            contract = contract.with_nested("fields", shared_fields);
        }
        return finish_contract(contract.with_nested("variants", variants));
    }
    let mut fields = infer_fields(record, AllowedFeatures::ALL);
    if let Some((name, values)) = record.fields.first()
        && (name.eq_ignore_ascii_case("id") || name.ends_with("_id"))
        && values.value_count == record.count
    {
        fields.add_comment(format!("If `{name}` identifies a record, add `key: [{name}]`."));
    }
    let contract = add_csv_block(build_header(record, name), &profile.csv, Some(record));
    finish_contract(contract.with_nested("fields", fields))
}

/// Returns the YAML of a pivot contract called `name`, inferred from its long or its wide table.
pub fn infer_pivot_contract(
    profile: &InputProfile,
    name: &str,
    columns: &PivotColumns,
) -> Result<String, String> {
    let record = get_record_profile(profile)?;
    finish_contract(pivot::add_pivot(
        add_csv_block(build_header(record, name), &profile.csv, None),
        record,
        columns,
    )?)
}

fn get_record_profile(profile: &InputProfile) -> Result<&ObjectProfile, String> {
    match profile.records.object.as_deref() {
        Some(ObjectProfile { map: Some(_), .. }) => {
            Err("the records have too many distinct field names; nest them under one field, as a map"
                .to_owned())
        }
        Some(record) if !record.fields.is_empty() => Ok(record),
        _ => Err("the input has no record with a field, so no contract can be inferred".to_owned()),
    }
}

fn build_header(record: &ObjectProfile, name: &str) -> Draft {
    let plural = if record.count == 1 { "" } else { "s" };
    let mut draft = Draft::new_contract(name, "1.0.0");
    draft.add_comment(format!("Inferred from {} record{plural}.", record.count));
    let null_values: BTreeSet<_> = record
        .fields
        .values()
        .flat_map(|values| list_null_values(values, AllowedFeatures::NO_TABLES))
        .collect();
    if !null_values.is_empty() {
        draft.set("null_values", Document::from_iter(null_values));
    }
    draft
}

fn finish_contract(mut draft: Draft) -> Result<String, String> {
    draft.assign_names();
    draft.to_checked_yaml()
}
