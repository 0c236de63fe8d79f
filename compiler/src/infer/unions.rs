//! Decides whether the records are a tagged union, and infers its variants.

use indenture_runtime::model::layout::{SOURCE_FILE, SOURCE_LINE};
use indenture_runtime::profile::{InputProfile, ObjectProfile, ValueProfile, VariantProfiles};

use super::definition::{AllowedFeatures, infer_selected_fields};
use crate::draft::Draft;

/// A variant with fewer records is no evidence of a union, since it may lack a field by chance.
const MIN_VARIANT_RECORDS: u64 = 3;
/// Neither is a variant with less than one in this many records.
const MIN_VARIANT_SHARE: u64 = 200;

/// A union that the records form.
pub(super) struct InferredUnion<'a> {
    pub tag: &'a str,
    variants: &'a VariantProfiles,
    /// The records of each variant that is frequent enough to be evidence.
    frequent_variants: Vec<&'a ValueProfile>,
}

impl<'a> InferredUnion<'a> {
    /// Returns the union whose tag distinguishes the largest share of the pairs of its variants.
    pub fn find(profile: &'a InputProfile) -> Option<Self> {
        let record_count = profile.records.value_count;
        let min_count = MIN_VARIANT_RECORDS.max(record_count / MIN_VARIANT_SHARE);
        let mut best: Option<(f64, Self)> = None;
        // A tag has no `column`, so it can't have the name of a column of every main table.
        for (tag, variants) in
            profile.tags.iter().filter(|(tag, _)| ![SOURCE_FILE, SOURCE_LINE].contains(&tag.as_str()))
        {
            let frequent_variants =
                variants.values().filter(|records| records.value_count >= min_count).collect();
            let union = Self { tag, variants, frequent_variants };
            let distinct_count =
                union.iter_pairs().filter(|(left, right)| are_distinct_types(left, right)).count();
            let share = distinct_count as f64 / union.iter_pairs().count().max(1) as f64;
            let has_enough_records = record_count >= MIN_VARIANT_RECORDS * variants.len() as u64;
            if has_enough_records && share > best.as_ref().map_or(0.0, |(best_share, _)| *best_share) {
                best = Some((share, union));
            }
        }
        best.map(|(_, union)| union)
    }

    fn iter_pairs(&self) -> impl Iterator<Item = (&'a ValueProfile, &'a ValueProfile)> {
        let variants = &self.frequent_variants;
        (0..variants.len())
            .flat_map(move |index| variants[..index].iter().map(move |earlier| (*earlier, variants[index])))
    }

    /// Whether every frequent variant has the field `name`, with the same kind of values.
    fn is_shared(&self, name: &str) -> bool {
        self.iter_pairs().all(|(left, right)| match (get_field(left, name), get_field(right, name)) {
            (Some(left), Some(right)) => !are_distinct_types(left, right),
            _ => false,
        })
    }

    /// Returns the shared fields of `record`, and the variants.
    pub fn infer_definitions(&self, record: &ObjectProfile) -> (Draft, Draft) {
        let shared_names: Vec<&str> = record
            .fields
            .keys()
            .map(String::as_str)
            .filter(|name| *name != self.tag && self.is_shared(name))
            .collect();
        let is_shared = |name: &str| shared_names.contains(&name);
        let infer_variant = |records: &ValueProfile| {
            let is_own = |name: &str| name != self.tag && !is_shared(name);
            infer_variant(records, is_own, AllowedFeatures::ALL)
        };
        let variants = self.variants.iter().map(|(name, records)| (name, infer_variant(records))).collect();
        (infer_selected_fields(record, is_shared, AllowedFeatures::ALL), variants)
    }
}

/// The variant that has those fields of the objects `records` whose names satisfy `is_own`.
pub(crate) fn infer_variant(
    records: &ValueProfile,
    is_own: impl Fn(&str) -> bool,
    allowed: AllowedFeatures,
) -> Draft {
    let mut variant = Draft::default();
    let Some(object) =
        records.object.as_deref().filter(|object| object.fields.keys().any(|name| is_own(name)))
    else {
        return variant;
    };
    if allowed.tables {
        // `Draft::assign_names` fills in the name.
        variant.set("table", "");
    }
    variant.with_nested("fields", infer_selected_fields(object, is_own, allowed))
}

fn get_field<'a>(values: &'a ValueProfile, name: &str) -> Option<&'a ValueProfile> {
    values.object.as_ref()?.fields.get(name)
}

/// Whether no type holds the values of both `left` and `right`, or each has a field that the other lacks.
fn are_distinct_types(left: &ValueProfile, right: &ValueProfile) -> bool {
    has_type_conflict(left, right) || has_exclusive_field(left, right) && has_exclusive_field(right, left)
}

fn has_type_conflict(left: &ValueProfile, right: &ValueProfile) -> bool {
    if left.has_mixed_types() || right.has_mixed_types() {
        return false;
    }
    let mut fields = left.object.iter().flat_map(|object| &object.fields);
    !left.candidates.intersects(right.candidates)
        || fields
            .any(|(name, field)| get_field(right, name).is_some_and(|other| has_type_conflict(field, other)))
}

/// Whether every object of `values` has a field, at any depth, that no object of `other` has.
fn has_exclusive_field(values: &ValueProfile, other: &ValueProfile) -> bool {
    let (Some(object), Some(ObjectProfile { fields: other_fields, map: None, .. })) =
        (values.object.as_deref(), other.object.as_deref())
    else {
        return false;
    };
    let mut required_fields = object.fields.iter().filter(|(_, field)| field.present_count() == object.count);
    required_fields
        .any(|(name, field)| other_fields.get(name).is_none_or(|other| has_exclusive_field(field, other)))
}
