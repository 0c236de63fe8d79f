//! Profiles of the records for each value of a field that may be the tag of a union.
//!
//! Most inputs have no tag, so a field is followed only from the chunk in which it first looks like one.

use indexmap::IndexMap;

use super::{InputProfile, TypeCandidates, ValueProfile};

/// The most fields that are followed at a time.
const MAX_TAGS: usize = 4;
/// The length in bytes of the longest name of a variant.
const MAX_NAME_BYTES: usize = 100;

/// The profile of the records that have each value of a field, in order of first appearance.
pub type VariantProfiles = IndexMap<String, ValueProfile>;

impl ValueProfile {
    /// The most distinct values that a tag can have.
    pub const MAX_VARIANTS: usize = 64;

    /// The number of values, null or not.
    pub fn present_count(&self) -> u64 {
        self.value_count + self.null_count
    }

    /// Whether no type but `json` holds all the values.
    pub fn has_mixed_types(&self) -> bool {
        self.candidates.is_empty()
    }

    /// The count of each value of the field `name` of these records, if each record has one of a few names there.
    fn count_tag_values(&self, name: &str) -> Option<&IndexMap<String, u64, foldhash::fast::RandomState>> {
        let record = self.object.as_deref()?;
        let field = record.fields.get(name)?;
        let is_name = field.value_count == record.count
            && field.candidates == TypeCandidates::STRING
            && !(field.is_from_cells || field.is_from_partition || field.has_nan)
            && field.declared.is_none();
        let strings = field.strings.as_ref().filter(|_| is_name)?;
        strings
            .keys()
            .all(|text| (1..=MAX_NAME_BYTES).contains(&text.len()) && !text.contains('\0'))
            .then_some(strings)
    }

    /// The fields of these records whose values may determine which other fields there are, likeliest first.
    #[cfg(feature = "io")]
    pub(crate) fn list_likely_tags(&self) -> Vec<&str> {
        const MAX_PER_CHUNK: usize = 2;
        let Some(record) = self.object.as_deref() else { return Vec::new() };
        let mut tags = Vec::new();
        for name in record.fields.keys() {
            let Some(counts) = self.count_tag_values(name).filter(|counts| counts.len() > 1) else {
                continue;
            };
            let matches_variant =
                |count| counts.values().any(|&own| count == own || count == record.count - own);
            let evidence = self.count_variant_fields(&matches_variant);
            if evidence > 0 {
                tags.push((std::cmp::Reverse(evidence), counts.len(), name.as_str()));
            }
        }
        tags.sort_by_key(|&(evidence, value_count, _)| (evidence, value_count));
        tags.into_iter().take(MAX_PER_CHUNK).map(|(.., name)| name).collect()
    }

    /// Counts the fields that have mixed types or a count that `matches_variant`, including those of the
    /// objects that every record has.
    #[cfg(feature = "io")]
    fn count_variant_fields(&self, matches_variant: &dyn Fn(u64) -> bool) -> usize {
        let Some(object) = self.object.as_deref() else { return 0 };
        let count_evidence = |field: &Self| {
            if field.has_mixed_types() || matches_variant(field.present_count()) {
                1
            } else if field.value_count == object.count {
                field.count_variant_fields(matches_variant)
            } else {
                0
            }
        };
        object.fields.values().map(count_evidence).sum()
    }

    /// These records as the profile of each value of `tag`, which is exact if there is only one.
    fn copy_for_each_value(&self, tag: &str) -> Option<VariantProfiles> {
        if self.value_count == 0 {
            return Some(VariantProfiles::new());
        }
        Some(self.count_tag_values(tag)?.keys().map(|name| (name.clone(), self.clone())).collect())
    }
}

impl InputProfile {
    /// Adds the variants of `later`. This must precede merging the records.
    pub(super) fn merge_tags(&mut self, later: &mut Self) {
        let mut tags: Vec<String> = self.tags.keys().chain(later.tags.keys()).cloned().collect();
        tags.extend(self.list_switched_fields(later).map(str::to_owned));
        let mut merged_tags = IndexMap::new();
        for tag in tags {
            if merged_tags.len() == MAX_TAGS || merged_tags.contains_key(&tag) {
                continue;
            }
            let Some((mut variants, later_variants)) =
                later.take_variants(&tag).and_then(|later| Some((self.take_variants(&tag)?, later)))
            else {
                continue;
            };
            for (name, records) in later_variants {
                variants.entry(name).or_default().merge(records);
            }
            if variants.len() <= ValueProfile::MAX_VARIANTS {
                merged_tags.insert(tag, variants);
            }
        }
        self.tags = merged_tags;
    }

    fn take_variants(&mut self, tag: &str) -> Option<VariantProfiles> {
        self.tags.shift_remove(tag).or_else(|| self.records.copy_for_each_value(tag))
    }

    /// The fields that have had one value so far and have another in `later`, as in a file for each variant.
    fn list_switched_fields<'a>(&'a self, later: &'a Self) -> impl Iterator<Item = &'a str> {
        let names = self.records.object.iter().flat_map(|record| record.fields.keys());
        names.map(String::as_str).filter(move |name| {
            let [earlier, later] = [self, later].map(|profile| profile.records.count_tag_values(name));
            earlier.zip(later).is_some_and(|(earlier, later)| {
                earlier.len() == 1 && later.len() == 1 && earlier.keys().ne(later.keys())
            })
        })
    }
}
