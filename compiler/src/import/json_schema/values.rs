//! Converts a value of any type.

use indenture_runtime::json::Document;

use super::SchemaConverter;
use super::all_of::AllOf;
use super::combinators::{build_any_of, build_impossible};
use super::condition::Condition;
use super::json_type::JsonType;
use super::objects::ObjectRole;
use super::recursion::ValueEntry;
use super::resolver::{Assumption, Verdict};
use super::schema::Schema;
use crate::draft::Draft;
use crate::import::importer::{Definition, build_value_test};

impl<'a> SchemaConverter<'a> {
    /// The definition of a value that must satisfy all of `schemas`.
    pub(super) fn convert_value(&mut self, schemas: &[Schema<'a>]) -> Result<Definition, String> {
        self.importer.count_definition()?;
        let alternatives = self.resolve_each_type(schemas)?;
        let is_container = alternatives
            .iter()
            .any(|all_of| matches!(all_of.json_type(), JsonType::Array | JsonType::Object));
        let mut definition = match is_container.then(|| self.enter_container(schemas)).transpose()? {
            None => self.convert_alternatives(&alternatives)?,
            Some(ValueEntry::Converted(draft)) => draft.into(),
            Some(ValueEntry::Entered) => {
                let definition = self.convert_alternatives(&alternatives)?;
                self.recursion.leave_value();
                definition
            }
        };
        let is_nullable = self.classify_all(schemas, JsonType::Null)? != Verdict::Never;
        definition.draft.set_flag_if("nullable", is_nullable);
        if let Some(all_of) = alternatives.first() {
            self.annotate_definition(&mut definition.draft, all_of);
            if let Some(pointer) = all_of
                .find_true("nullable")
                .filter(|_| !is_nullable && !all_of.schemas[0].dialect.has_nullable())
            {
                let message =
                    "this is a keyword of OpenAPI 3.0, which JSON Schema ignores, so null is rejected";
                self.importer.report_gap(&mut definition.draft, &pointer, message);
            }
        }
        Ok(definition)
    }

    /// [`Self::convert_value`] for an element, which has no enclosing struct for a check.
    pub(super) fn convert_element(&mut self, schemas: &[Schema<'a>]) -> Result<Draft, String> {
        self.convert_value(schemas).map(Definition::into_exact_draft)
    }

    /// The conjunction of `schemas` for each non-null type that they allow.
    pub(super) fn resolve_each_type(&mut self, schemas: &[Schema<'a>]) -> Result<Vec<AllOf<'a>>, String> {
        let mut alternatives = Vec::new();
        for json_type in JsonType::NON_NULL {
            alternatives.extend(self.resolver.resolve(schemas, &Assumption::Type(json_type))?);
        }
        Ok(alternatives)
    }

    /// The verdict of all of `schemas` on the values of `json_type`.
    pub(super) fn classify_all(
        &mut self,
        schemas: &[Schema<'a>],
        json_type: JsonType,
    ) -> Result<Verdict, String> {
        let mut verdict = Verdict::Always;
        for schema in schemas {
            verdict = verdict.min(self.resolver.classify(schema, &Assumption::Type(json_type))?);
        }
        Ok(verdict)
    }

    /// The definition of a non-null value that satisfies one of `alternatives`, whose types differ.
    pub(super) fn convert_alternatives(&mut self, alternatives: &[AllOf<'a>]) -> Result<Definition, String> {
        match alternatives {
            [] => return Ok(build_impossible().into()),
            [all_of] => return self.convert_typed(all_of),
            _ => {}
        }
        if let Some(draft) = self.convert_unconstrained(alternatives) {
            return Ok(draft.into());
        }
        let mut drafts = Vec::new();
        for all_of in alternatives {
            drafts.push(
                self.convert_inside_json(|converter| converter.convert_typed(all_of))?.into_exact_draft(),
            );
        }
        Ok(build_any_of(drafts).into())
    }

    /// A plain `json` definition, if `alternatives` have every type and no constraint that is supported.
    fn convert_unconstrained(&mut self, alternatives: &[AllOf<'a>]) -> Option<Draft> {
        let is_unconstrained = |all_of: &AllOf<'a>| {
            !all_of
                .json_type()
                .keywords()
                .iter()
                .chain(&["enum", "const"])
                .any(|keyword| all_of.has_keyword(keyword))
                && !all_of.schemas.iter().any(Schema::requires_integer)
                && all_of
                    .conditions
                    .iter()
                    .all(|(_, condition)| matches!(condition, Condition::Unsupported(..)))
        };
        if alternatives.len() < JsonType::NON_NULL.len() || !alternatives.iter().all(is_unconstrained) {
            return None;
        }
        let mut draft = Draft::from_type("json");
        for (_, condition) in alternatives.iter().flat_map(|all_of| &all_of.conditions) {
            if let Condition::Unsupported(pointer, value) = condition {
                self.report_unsupported(&mut draft, pointer, value);
            }
        }
        Some(draft)
    }

    /// The definition of a value of the type that `all_of` assumes.
    pub(super) fn convert_typed(&mut self, all_of: &AllOf<'a>) -> Result<Definition, String> {
        self.importer.count_definition()?;
        let values = match all_of.json_type() {
            JsonType::Object => return Ok(self.convert_object(all_of, ObjectRole::Value)?.into()),
            JsonType::Array => None,
            JsonType::Null | JsonType::Boolean | JsonType::Number | JsonType::String => {
                self.list_candidate_values(all_of)?
            }
        };
        let convert_base = |converter: &mut Self| match all_of.json_type() {
            JsonType::Array => converter.convert_array(all_of),
            JsonType::Number => Ok(converter.convert_number(all_of, values.as_deref())),
            JsonType::String => Ok(converter.convert_string(all_of, values.is_some())),
            JsonType::Boolean | JsonType::Null | JsonType::Object => Ok(Draft::from_type("bool")),
        };
        let Some(mut values) = values.clone() else {
            return Ok(self.apply_conditions(all_of, &all_of.conditions, convert_base)?.into());
        };
        let mut base = convert_base(self)?;
        if !all_of.conditions.is_empty() || base.has_type("json") {
            let mut exact = self.apply_conditions(all_of, &all_of.conditions, |_| Ok(base.clone()))?;
            values.retain({
                let accepts = build_value_test(&exact);
                move |value| accepts(value)
            });
            if base.has_type("json") {
                base = Draft::from_type("string");
            }
            base.adopt_all_comments(&mut exact);
        }
        Ok(self.importer.restrict_values(base, &values, all_of.get_pointer()))
    }

    /// A finite list that has every value of `all_of`, if `enum` or `const` gives one.
    pub(super) fn list_candidate_values(
        &mut self,
        all_of: &AllOf<'a>,
    ) -> Result<Option<Vec<&'a Document>>, String> {
        self.find_finite_values(all_of, &mut |_, all_of| Ok(all_of.intersect_value_lists()))
    }

    /// The list that `find_own` gives for `all_of`, or else the concatenated lists of all alternatives of a union in it.
    pub(super) fn find_finite_values(
        &mut self,
        all_of: &AllOf<'a>,
        find_own: &mut FindValues<'_, 'a>,
    ) -> Result<Option<Vec<&'a Document>>, String> {
        if let Some(values) = find_own(self, all_of)? {
            return Ok(Some(values));
        }
        'conditions: for (_, condition) in &all_of.conditions {
            let (Condition::AnyOf(branches) | Condition::OneOf(branches)) = condition else { continue };
            let mut values = Vec::new();
            for branch in branches {
                self.importer.count_definition()?;
                let Condition::Schema(schema) = branch else { continue 'conditions };
                let Some(branch) = self.resolver.resolve(std::slice::from_ref(schema), &all_of.assumption)?
                else {
                    continue;
                };
                let Some(branch_values) = self.find_finite_values(&branch, find_own)? else {
                    continue 'conditions;
                };
                values.extend(branch_values);
            }
            return Ok(Some(values));
        }
        Ok(None)
    }

    /// Calls `convert` for a definition that only validates JSON text.
    pub(super) fn convert_inside_json<T>(&mut self, convert: impl FnOnce(&mut Self) -> T) -> T {
        let was_inside_json = std::mem::replace(&mut self.is_inside_json, true);
        let result = convert(self);
        self.is_inside_json = was_inside_json;
        result
    }

    /// Adds the description and the suggested default of a value that has a column.
    pub(super) fn annotate_definition(&mut self, draft: &mut Draft, all_of: &AllOf<'_>) {
        if self.is_inside_json {
            return;
        }
        if let Some(description) = all_of.find_string("description") {
            draft.set("description", description);
        }
        // In JSON Schema `default` is only an annotation. In a contract it would change the stored value.
        if let Some(value) = all_of.iter_values("default").next() {
            draft.add_comment(format!("The schema suggests the default {value}."));
        }
    }

    pub(super) fn report_unsupported(&mut self, draft: &mut Draft, pointer: &str, value: &Document) {
        if pointer.ends_with("/$ref") {
            self.importer.report_gap(
                draft,
                pointer,
                format!("{value} is not in a local file, so it is not enforced"),
            );
        } else {
            self.importer.report_unenforced(draft, pointer, value);
        }
    }

    /// Adds the bounds of the keywords `min{suffix}` and `max{suffix}`.
    pub(super) fn add_length_bounds(&mut self, draft: &mut Draft, all_of: &AllOf<'_>, suffix: &str) {
        for prefix in ["min", "max"] {
            for (pointer, value) in all_of.find_all(&format!("{prefix}{suffix}")) {
                if prefix == "max" || *value != 0.into() {
                    self.importer.add_bound(draft, &format!("{prefix}_length"), value, &pointer);
                }
            }
        }
    }
}

/// Finds the values that one conjunction lists, without regard to its conditions.
type FindValues<'f, 'a> =
    dyn FnMut(&mut SchemaConverter<'a>, &AllOf<'a>) -> Result<Option<Vec<&'a Document>>, String> + 'f;
