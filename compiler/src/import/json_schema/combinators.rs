//! Converts conditions to the constraints of a `json` value.

use indenture_runtime::json::Document;

use super::SchemaConverter;
use super::all_of::AllOf;
use super::condition::{Condition, LocatedCondition};
use super::resolver::Assumption;
use crate::draft::Draft;

impl<'a> SchemaConverter<'a> {
    /// The definition that `convert_base` returns, restricted by `conditions`, which belong to `all_of`.
    pub(super) fn apply_conditions(
        &mut self,
        all_of: &AllOf<'a>,
        conditions: &[LocatedCondition<'a>],
        convert_base: impl FnOnce(&mut Self) -> Result<Draft, String>,
    ) -> Result<Draft, String> {
        let mut parts = Vec::new();
        for (pointer, condition) in conditions {
            parts.push(self.convert_inside_json(|converter| {
                converter.convert_condition(condition, &all_of.assumption, pointer)
            })?);
        }
        let mut base = if parts.iter().all(accepts_everything) {
            convert_base(self)?
        } else {
            self.convert_inside_json(convert_base)?
        };
        let implies_type = |(_, condition): &LocatedCondition<'_>| match condition {
            Condition::AnyOf(branches) | Condition::OneOf(branches) => {
                branches.iter().all(|branch| matches!(branch, Condition::Schema(_)))
            }
            other => matches!(other, Condition::Equals(_)),
        };
        if conditions.iter().any(implies_type) && is_only_a_type(&base) {
            base = Draft::from_type("json");
        }
        parts.insert(0, base);
        Ok(build_all_of(parts))
    }

    /// A definition that the values which fit `assumption` match where `condition` holds. Where there is a gap,
    /// more values match it, but never fewer.
    fn convert_condition(
        &mut self,
        condition: &Condition<'a>,
        assumption: &Assumption<'a>,
        pointer: &str,
    ) -> Result<Draft, String> {
        let previous_report_count = self.importer.report_count;
        let mut convert_all = |conditions: &[Condition<'a>]| {
            conditions
                .iter()
                .map(|condition| self.convert_condition(condition, assumption, pointer))
                .collect::<Result<Vec<_>, _>>()
        };
        let mut draft = Draft::from_type("json");
        Ok(match condition {
            Condition::Constant(true) => draft,
            Condition::Constant(false) => build_impossible(),
            Condition::Schema(schema) => {
                match self.resolver.resolve(std::slice::from_ref(schema), assumption)? {
                    Some(all_of) => self.convert_typed(&all_of)?.into_exact_draft(),
                    None => build_impossible(),
                }
            }
            Condition::Present(name) => {
                let fields = Draft::from_iter([(name, build_any_value())]);
                Draft::from_type("struct").with("unknown", "keep").with_nested("fields", fields)
            }
            Condition::PropertyCount(schema) => {
                let all_of = AllOf { schemas: vec![schema.clone()], ..AllOf::new(assumption.clone()) };
                let mut map = Draft::from_type("map");
                self.add_length_bounds(&mut map, &all_of, "Properties");
                map.with_nested("of", build_any_value())
            }
            Condition::Contains(schema) => {
                let mut element = self.convert_element(std::slice::from_ref(schema))?;
                let is_null_different = element.get("nullable").is_none();
                element.remove("nullable");
                let mut other_element = build_none_of(element);
                other_element.set_flag_if("nullable", is_null_different);
                build_none_of(Draft::from_type("list").with_nested("of", other_element))
            }
            Condition::Equals(values) => {
                draft.with("constants", values.iter().copied().cloned().collect::<Document>())
            }
            Condition::AllOf(conditions) => build_all_of(convert_all(conditions)?),
            Condition::AnyOf(conditions) => build_any_of(convert_all(conditions)?),
            Condition::OneOf(conditions) => {
                let alternatives = convert_all(conditions)?;
                if self.importer.report_count == previous_report_count {
                    return Ok(draft.with_list("one_of", alternatives));
                }
                let mut widened = build_any_of(alternatives);
                self.importer.report_gap(
                    &mut widened,
                    pointer,
                    "an alternative is not exact, so several may match",
                );
                widened
            }
            Condition::Not(inner) => {
                let negated = self.convert_condition(inner, assumption, pointer)?;
                if self.importer.report_count == previous_report_count {
                    return Ok(build_none_of(negated));
                }
                draft.adopt_all_comments(&mut { negated });
                self.importer.report_gap(
                    &mut draft,
                    pointer,
                    "it negates a schema that is not exact, so it is not enforced",
                );
                draft
            }
            Condition::Unsupported(pointer, value) => {
                self.report_unsupported(&mut draft, pointer, value);
                draft
            }
        })
    }
}

/// The definition that every value matches, including null.
pub(super) fn build_any_value() -> Draft {
    Draft::from_type("json").with("nullable", Document::Bool(true))
}

/// The definition that no value other than null matches.
pub(super) fn build_impossible() -> Draft {
    build_none_of(Draft::from_type("json"))
}

pub(super) fn build_none_of(excluded: Draft) -> Draft {
    Draft::from_type("json").with_list("none_of", vec![excluded])
}

/// The union of `alternatives`. An alternative that is itself only a union is flattened.
pub(super) fn build_any_of(alternatives: Vec<Draft>) -> Draft {
    let mut flattened = Vec::new();
    let mut union = Draft::from_type("json");
    for mut alternative in alternatives {
        if alternative.list_keys() == ["type", "any_of"] {
            flattened.extend(alternative.take_list("any_of"));
            union.append(alternative);
        } else {
            flattened.push(alternative);
        }
    }
    union.with_list("any_of", flattened)
}

/// The intersection of `parts`. The keys of a `json` part move to the result unless it already has one of them.
pub(super) fn build_all_of(mut parts: Vec<Draft>) -> Draft {
    let mut intersection = Draft::from_type("json");
    for part in parts.extract_if(.., |part| accepts_everything(part)) {
        intersection.append(part);
    }
    if let [part] = &mut parts[..] {
        part.adopt_all_comments(&mut intersection);
        return parts.remove(0);
    }
    let mut conjuncts = Vec::new();
    for part in parts {
        let is_new_key = |key: &&str| {
            matches!(*key, "type" | "any_of" | "one_of" | "none_of" | "constants")
                && (*key == "type" || !intersection.list_keys().contains(key))
        };
        if part.has_type("json") && part.list_keys().iter().all(is_new_key) {
            intersection.append(part);
        } else {
            conjuncts.push(part);
        }
    }
    if conjuncts.is_empty() { intersection } else { intersection.with_list("all_of", conjuncts) }
}

fn accepts_everything(draft: &Draft) -> bool {
    draft.has_type("json") && draft.list_keys() == ["type"]
}

/// Whether `draft` accepts every value of one JSON type, and has no comment.
fn is_only_a_type(draft: &Draft) -> bool {
    let document = draft.to_document();
    let is_scalar = matches!(document.as_str(), Some("bool" | "float64" | "string"));
    let is_collection =
        draft.list_keys() == ["type", "of"] && document.get("of") == Some(&build_any_value().to_document());
    (is_scalar || is_collection) && !draft.has_any_comment()
}
