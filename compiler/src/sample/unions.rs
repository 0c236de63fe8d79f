//! Generation of a union's tag and variant.

use indenture_runtime::constraints::CheckResult;
use indenture_runtime::json::Document;
use indenture_runtime::model::UnionFields;
use indenture_runtime::violation::path::PathSegment;

use super::generator::{PathStep, PinnedValue, ValueGenerator};

impl ValueGenerator {
    /// Generates the members that a random variant of `union`, or the `pinned` one, adds to its object.
    pub(super) fn generate_variant(
        &mut self,
        union: UnionFields<'_>,
        pinned: Option<PinnedValue<'_>>,
    ) -> CheckResult<Vec<(String, Document)>> {
        let pinned_index = pinned.and_then(|pinned| match pinned.steps.first()? {
            PathStep::Variant(name) => union.names.find_index(name),
            PathStep::Key(_) | PathStep::Element => None,
        });
        let pinned = pinned.filter(|_| pinned_index.is_some()).map(PinnedValue::descend);
        // A selected variant can't be absent.
        let pinned = pinned.filter(|pinned| !pinned.steps.is_empty() || pinned.value.is_some());
        self.retry(|generator| {
            let index = pinned_index.unwrap_or_else(|| generator.choose_index(union.variants.len()));
            let variant = &union.variants[index];
            let value = generator.generate_value(&variant.schema, pinned);
            if union.is_external() {
                let value = value.map_err(|violation| violation.within(PathSegment::Key(&variant.name)))?;
                return Ok(vec![(variant.name.clone(), value)]);
            }
            let tag = (union.tag.name.clone(), variant.name.as_str().into());
            Ok([&[tag], value?.entries()].concat())
        })
    }
}
