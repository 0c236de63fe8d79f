//! Converts an object whose schema depends on the value of one property to a tagged union.

use std::collections::HashSet;

use indenture_runtime::json::Document;

use super::SchemaConverter;
use super::all_of::AllOf;
use super::condition::Condition;
use super::json_type::JsonType;
use super::resolver::{Assumption, Verdict};
use super::schema::Schema;
use crate::draft::Draft;

/// Each value of a tag, with the conjunction that an object with that value must satisfy.
type Variants<'a> = Vec<(String, AllOf<'a>)>;

impl<'a> SchemaConverter<'a> {
    /// The union for `all_of`, if a required property with a few constant values decides some of its conditions.
    pub(super) fn convert_union(&mut self, all_of: &AllOf<'a>) -> Result<Option<Draft>, String> {
        // A variant can't itself be a union.
        if all_of.assumption.get_tag_name().is_some() {
            return Ok(None);
        }
        if let Some(schema) = all_of.discriminated.first()
            && let Some(tag) = schema.get_discriminator_name()
        {
            let values = schema.list_discriminated_schemas()?.into_iter().map(|(value, _)| value).collect();
            let variants = self.resolve_variants(all_of, tag, values, usize::MAX)?;
            return variants.map(|variants| self.build_union(tag, &variants)).transpose();
        }
        let Some(max_condition_count) = all_of.conditions.len().checked_sub(1) else { return Ok(None) };
        for tag in self.list_tag_candidates(all_of)? {
            let Some(values) = self.list_tag_values(all_of, tag)? else { continue };
            let is_required = self.resolver.resolve(&all_of.schemas, &Assumption::Tag(tag, None))?.is_none();
            if is_required
                && let Some(variants) = self.resolve_variants(all_of, tag, values, max_condition_count)?
            {
                return self.build_union(tag, &variants).map(Some);
            }
        }
        Ok(None)
    }

    /// The property names of `all_of`, and of the first alternative of each union in it.
    fn list_tag_candidates(&mut self, all_of: &AllOf<'a>) -> Result<Vec<&'a str>, String> {
        self.importer.count_definition()?;
        let mut names = all_of.list_property_names();
        for (_, condition) in &all_of.conditions {
            if let Condition::AnyOf(branches) | Condition::OneOf(branches) = condition
                && let Some(Condition::Schema(schema)) = branches.first()
                && let Some(branch) =
                    self.resolver.resolve(std::slice::from_ref(schema), &all_of.assumption)?
            {
                names.extend(self.list_tag_candidates(&branch)?);
            }
        }
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(*name));
        Ok(names)
    }

    /// A list that has every value of the property `tag`, if those are a finite number of strings.
    fn list_tag_values(&mut self, all_of: &AllOf<'a>, tag: &str) -> Result<Option<Vec<String>>, String> {
        let values = self.find_finite_values(all_of, &mut |converter, all_of| {
            let schemas: Vec<_> =
                all_of.schemas.iter().filter_map(|schema| schema.get_property(tag)).collect();
            if converter.classify_all(&schemas, JsonType::Null)? != Verdict::Never {
                return Ok(None);
            }
            match &converter.resolve_each_type(&schemas)?[..] {
                [strings] if strings.json_type() == JsonType::String => {
                    converter.list_candidate_values(strings)
                }
                _ => Ok(None),
            }
        })?;
        Ok(values.map(|values| values.into_iter().filter_map(Document::as_str).map(str::to_owned).collect()))
    }

    /// Resolves `all_of` for each of `values`. It gives `None` if `tag` leaves more than `max_condition_count`
    /// of its conditions undecided, or if a variant could not be exact.
    fn resolve_variants(
        &mut self,
        all_of: &AllOf<'a>,
        tag: &'a str,
        values: Vec<String>,
        max_condition_count: usize,
    ) -> Result<Option<Variants<'a>>, String> {
        let mut variants = Variants::new();
        let mut seen = HashSet::new();
        for value in values.into_iter().filter(|value| seen.insert(value.clone())) {
            let assumption = Assumption::Tag(tag, Some(value.as_str().into()));
            let Some(variant) = self.resolver.resolve(&all_of.schemas, &assumption)? else { continue };
            let is_inherited =
                |(pointer, _): &&(String, _)| all_of.conditions.iter().any(|(other, _)| other == pointer);
            if variant.conditions.iter().filter(is_inherited).count() > max_condition_count {
                return Ok(None);
            }
            // A discriminator has no other exact form, so its variants may have gaps.
            if all_of.discriminated.is_empty() && !self.is_exact_variant(&variant, tag, &value)? {
                return Ok(None);
            }
            variants.push((value, variant));
        }
        Ok((!variants.is_empty()).then_some(variants))
    }

    fn is_exact_variant(&mut self, variant: &AllOf<'a>, tag: &str, value: &str) -> Result<bool, String> {
        for schema in self.list_field_schemas(variant, tag)? {
            if self.resolver.classify(&schema, &Assumption::String(value.into()))? != Verdict::Always {
                return Ok(false);
            }
        }
        let conditions = self.list_struct_conditions(variant);
        Ok(variant.discriminated.is_empty()
            && self.list_mentioned_names(&conditions, &variant.assumption)?.is_some())
    }

    fn build_union(&mut self, tag: &str, variants: &Variants<'a>) -> Result<Draft, String> {
        let shared_names = self.list_shared_names(variants)?;
        let mut union = Draft::from_type("union").with("tag", tag);
        if !shared_names.is_empty() {
            union = self.add_fields(union, &variants[0].1, &shared_names, Vec::new())?;
        }
        let mut drafts = Vec::new();
        for (value, variant) in variants {
            self.importer.count_definition()?;
            let mut names = variant.list_property_names();
            names.retain(|name| !shared_names.contains(name));
            let conditions = self.list_struct_conditions(variant);
            let checks = self.convert_checks(variant, &conditions)?;
            let mut draft = self.convert_struct(variant, &names, checks)?;
            draft.remove("type");
            if names.is_empty() {
                draft.remove("fields");
            }
            drafts.push((value, draft));
        }
        // The variants inherit their policy from the union, if they agree on it.
        if let Some(policy) = drafts[0]
            .1
            .get("unknown")
            .filter(|policy| drafts.iter().all(|(_, draft)| draft.get("unknown") == Some(policy)))
        {
            union.set("unknown", policy.clone());
        }
        Ok(union.with_nested("variants", Draft::from_iter(drafts)))
    }

    /// The properties that have the same definition in every variant, and that no variant's condition reads.
    fn list_shared_names(&mut self, variants: &Variants<'a>) -> Result<Vec<&'a str>, String> {
        let (_, first) = &variants[0];
        let mut names = first.list_property_names();
        for (_, variant) in variants {
            let conditions = self.list_struct_conditions(variant);
            let mentioned_names = self.list_mentioned_names(&conditions, &variant.assumption)?;
            let Some(mentioned_names) = mentioned_names.filter(|_| !variant.has_keyword("propertyNames"))
            else {
                return Ok(Vec::new());
            };
            let variant_names = variant.list_property_names();
            let mut shared_names = Vec::new();
            for name in names {
                if variant_names.contains(&name)
                    && !mentioned_names.contains(name)
                    && self.describe_field(variant, name)? == self.describe_field(first, name)?
                {
                    shared_names.push(name);
                }
            }
            names = shared_names;
        }
        Ok(names)
    }

    /// A description that two properties share only if their definitions are the same.
    fn describe_field(&mut self, all_of: &AllOf<'a>, name: &str) -> Result<(bool, Vec<String>), String> {
        let describe_schema = |schema: &Schema<'a>| {
            let text = schema.document.to_string();
            // The meaning of a reference depends on its location.
            if text.contains("\"$ref\"") { schema.skip_reference().pointer } else { text }
        };
        let is_required = all_of.iter_required_names().any(|required| required == name);
        Ok((is_required, self.list_field_schemas(all_of, name)?.iter().map(describe_schema).collect()))
    }
}
