//! Converts an object with named properties to a struct, and one without to a map.

use std::collections::HashSet;

use indenture_runtime::json::Document;

use super::SchemaConverter;
use super::all_of::AllOf;
use super::combinators::build_impossible;
use super::condition::{Condition, LocatedCondition};
use super::resolver::{Assumption, Verdict};
use super::schema::Schema;
use super::unknown_fields::UnknownFields;
use crate::draft::Draft;
use crate::import::importer::{Definition, can_check_membership, join_pointer, scale_number};

/// What an object is converted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ObjectRole {
    /// A field or an element, which can have any type.
    Value,
    /// The record, which must be a struct or a union.
    Record,
}

impl<'a> SchemaConverter<'a> {
    pub(super) fn convert_object(&mut self, all_of: &AllOf<'a>, role: ObjectRole) -> Result<Draft, String> {
        let is_union =
            |(pointer, _): &LocatedCondition<'_>| pointer.ends_with("/oneOf") || pointer.ends_with("/anyOf");
        let prefers_union = !all_of.discriminated.is_empty() || all_of.conditions.iter().any(is_union);
        if prefers_union && let Some(union) = self.convert_union(all_of)? {
            return Ok(union);
        }
        let names = all_of.list_property_names();
        if names.is_empty() && role == ObjectRole::Value {
            return self.convert_json_object(all_of, &names);
        }
        let conditions = self.list_struct_conditions(all_of);
        let checks = self.convert_checks(all_of, &conditions)?;
        if checks.is_none()
            && !prefers_union
            && let Some(union) = self.convert_union(all_of)?
        {
            return Ok(union);
        }
        if checks.is_none() && role == ObjectRole::Value {
            let mentioned_names = self.list_mentioned_names(&conditions, &all_of.assumption)?;
            let has_column =
                mentioned_names.is_some_and(|mentioned| names.iter().any(|name| !mentioned.contains(name)));
            if self.is_inside_json || !has_column {
                return self.convert_json_object(all_of, &names);
            }
        }
        self.convert_struct(all_of, &names, checks)
    }

    /// A struct of the properties `names`, which are those of `all_of` that an enclosing union doesn't declare.
    /// Without `checks`, the properties that the conditions read are validated as unknown fields.
    pub(super) fn convert_struct(
        &mut self,
        all_of: &AllOf<'a>,
        names: &[&'a str],
        checks: Option<Vec<(String, Document)>>,
    ) -> Result<Draft, String> {
        let conditions = self.list_struct_conditions(all_of);
        if let Some(checks) = checks {
            let mut draft = self.convert_plain_struct(all_of, names, checks)?;
            for (_, condition) in &conditions {
                if let Condition::Unsupported(pointer, value) = condition {
                    self.report_unsupported(&mut draft, pointer, value);
                }
            }
            return Ok(draft);
        }
        let mentioned_names = self.list_mentioned_names(&conditions, &all_of.assumption)?;
        // Under an assumed tag, the unknown fields lack the tag, and so can't be counted.
        let has_whole_object = all_of.assumption.get_tag_name().is_none();
        let Some(mentioned_names) =
            mentioned_names.or((names.is_empty() && has_whole_object).then(HashSet::new))
        else {
            return self.convert_struct_with_gaps(all_of, names, &conditions);
        };
        let (kept_names, column_names): (Vec<_>, Vec<_>) =
            names.iter().partition(|name| mentioned_names.contains(*name));
        let unknown_fields = self.convert_inside_json(|converter| {
            converter.apply_conditions(all_of, &conditions, |converter| {
                converter.convert_plain_object(all_of, &kept_names)
            })
        })?;
        let mut draft = Draft::from_type("struct").with("unknown", "keep");
        if !kept_names.is_empty() {
            draft.add_comment(format!(
                "No check can express the conditions on {}, so `_extra` stores these.",
                kept_names.join(", ")
            ));
        }
        Ok(self
            .add_fields(draft, all_of, &column_names, Vec::new())?
            .with_nested("unknown_fields", unknown_fields))
    }

    /// A struct that enforces those of `conditions` that checks can express, and has a gap for each of the others.
    fn convert_struct_with_gaps(
        &mut self,
        all_of: &AllOf<'a>,
        names: &[&'a str],
        conditions: &[LocatedCondition<'a>],
    ) -> Result<Draft, String> {
        let mut expressible = Vec::new();
        let mut annotations = Draft::default();
        for located in conditions {
            match located {
                (_, Condition::Unsupported(pointer, value)) => {
                    self.report_unsupported(&mut annotations, pointer, value)
                }
                _ if self.convert_checks(all_of, std::slice::from_ref(located))?.is_some() => {
                    expressible.push(located.clone())
                }
                (pointer, _) => self.importer.report_gap(
                    &mut annotations,
                    pointer,
                    "no check can express it, so it is not enforced",
                ),
            }
        }
        let checks = self.convert_checks(all_of, &expressible)?.unwrap_or_default();
        let mut draft = self.convert_plain_struct(all_of, names, checks)?;
        draft.append(annotations);
        Ok(draft)
    }

    /// A definition of any type, in which the conditions of `all_of` constrain the object's JSON text.
    fn convert_json_object(&mut self, all_of: &AllOf<'a>, names: &[&'a str]) -> Result<Draft, String> {
        let conditions = self.list_struct_conditions(all_of);
        self.apply_conditions(all_of, &conditions, |converter| converter.convert_plain_object(all_of, names))
    }

    /// A struct of the properties `names`, or a map if there are none. It ignores the conditions of `all_of`.
    fn convert_plain_object(&mut self, all_of: &AllOf<'a>, names: &[&'a str]) -> Result<Draft, String> {
        if !names.is_empty() {
            return self.convert_plain_struct(all_of, names, Vec::new());
        }
        Ok(self.convert_unknown_fields(all_of)?.into_object_definition())
    }

    fn convert_plain_struct(
        &mut self,
        all_of: &AllOf<'a>,
        names: &[&'a str],
        checks: Vec<(String, Document)>,
    ) -> Result<Draft, String> {
        let unknown_fields =
            self.convert_inside_json(|converter| converter.convert_unknown_fields(all_of))?;
        let policy = if matches!(unknown_fields, UnknownFields::Rejected) { "reject" } else { "keep" };
        let mut draft =
            self.add_fields(Draft::from_type("struct").with("unknown", policy), all_of, names, checks)?;
        match unknown_fields {
            UnknownFields::Rejected => {}
            UnknownFields::Unconstrained(mut annotations) => draft.adopt_all_comments(&mut annotations),
            UnknownFields::Constrained(definition) => draft = draft.with_nested("unknown_fields", definition),
        }
        Ok(draft)
    }

    /// Adds the properties `names` of `all_of` and `checks` to the struct or union `draft`.
    pub(super) fn add_fields(
        &mut self,
        draft: Draft,
        all_of: &AllOf<'a>,
        names: &[&'a str],
        checks: Vec<(String, Document)>,
    ) -> Result<Draft, String> {
        let mut fields = Vec::new();
        for &name in names {
            fields.push((name.to_owned(), self.convert_field(all_of, name)?));
        }
        Ok(self.importer.finish_struct_with_checks(draft, fields, checks))
    }

    pub(super) fn convert_field(&mut self, all_of: &AllOf<'a>, name: &str) -> Result<Definition, String> {
        let schemas = self.list_field_schemas(all_of, name)?;
        let mut field = self.convert_value(&schemas)?;
        let is_check_possible = |field: &Definition| {
            field
                .allowed_values
                .as_ref()
                .is_none_or(|allowed| can_check_membership(&field.draft, &allowed.values))
        };
        if self.is_inside_json || !is_check_possible(&field) {
            field = field.into_exact_draft().into();
        }
        for key_schema in all_of.list_subschemas("propertyNames") {
            match self.resolver.classify(&key_schema, &Assumption::String(name.into()))? {
                Verdict::Always => {}
                Verdict::Never => field = build_impossible().into(),
                Verdict::Sometimes => self.importer.report_gap(
                    &mut field.draft,
                    &key_schema.pointer,
                    "it is not enforced for a named property",
                ),
            }
        }
        let is_optional = all_of.iter_required_names().all(|required| required != name);
        field.draft.set_flag_if("optional", is_optional);
        field.draft.set_flag_if("track_presence", is_optional && field.draft.get("nullable").is_some());
        Ok(field)
    }

    /// The schemas that apply to the property `name`.
    pub(super) fn list_field_schemas(
        &mut self,
        all_of: &AllOf<'a>,
        name: &str,
    ) -> Result<Vec<Schema<'a>>, String> {
        let mut schemas: Vec<_> = all_of
            .schemas
            .iter()
            .flat_map(|schema| self.resolver.list_property_schemas(schema, name))
            .collect();
        for (unevaluated, scope) in self.list_unevaluated_scopes(all_of)? {
            if scope
                .is_some_and(|scope| scope.schemas.iter().all(|schema| schema.get_property(name).is_none()))
            {
                schemas.push(unevaluated);
            }
        }
        Ok(schemas)
    }

    /// The conditions of `all_of`, with those that a struct needs for its other keywords.
    pub(super) fn list_struct_conditions(&mut self, all_of: &AllOf<'a>) -> Vec<LocatedCondition<'a>> {
        let mut conditions = all_of.conditions.clone();
        for schema in &all_of.discriminated {
            let pointer = join_pointer(&schema.pointer, "discriminator");
            conditions.extend(
                schema
                    .get("discriminator")
                    .map(|value| (pointer.clone(), Condition::Unsupported(pointer, value))),
            );
        }
        let tag_name = all_of.assumption.get_tag_name();
        let name_count = all_of.list_property_names().len() + usize::from(tag_name.is_some());
        // A map has lengths of its own.
        if name_count == 0 {
            return conditions;
        }
        let required_count = all_of.iter_required_names().chain(tag_name).collect::<HashSet<_>>().len();
        for schema in &all_of.schemas {
            let get_bound =
                |keyword| Some(scale_number(schema.get(keyword)?, 0).map_or(i128::MAX, |(bound, _)| bound));
            let keyword = match (get_bound("minProperties"), get_bound("maxProperties")) {
                (Some(min), _) if min > required_count as i128 => "minProperties",
                (_, Some(max)) if max < name_count as i128 || !all_of.is_closed() => "maxProperties",
                _ => continue,
            };
            conditions
                .push((join_pointer(&schema.pointer, keyword), Condition::PropertyCount(schema.clone())));
        }
        conditions
    }

    /// The names of the properties that `conditions` depend on, unless they also depend on unnamed ones.
    pub(super) fn list_mentioned_names(
        &mut self,
        conditions: &[LocatedCondition<'a>],
        assumption: &Assumption<'a>,
    ) -> Result<Option<HashSet<&'a str>>, String> {
        let mut names = HashSet::new();
        let mut visited_ids = HashSet::new();
        let mut pending: Vec<_> = conditions.iter().map(|(_, condition)| condition.clone()).collect();
        while let Some(condition) = pending.pop() {
            match condition {
                Condition::Constant(_) | Condition::Contains(_) | Condition::Unsupported(..) => {}
                Condition::PropertyCount(_) | Condition::Equals(_) => return Ok(None),
                Condition::Present(name) => _ = names.insert(name),
                Condition::Not(inner) => pending.push(*inner),
                Condition::AllOf(operands) | Condition::AnyOf(operands) | Condition::OneOf(operands) => {
                    pending.extend(operands)
                }
                Condition::Schema(schema) if !visited_ids.insert(schema.id()) => {}
                Condition::Schema(schema) => {
                    let Some(all_of) = self.resolver.resolve(&[schema], assumption)? else { continue };
                    if all_of.constrains_other_properties()
                        || all_of.counts_properties()
                        || !all_of.discriminated.is_empty()
                    {
                        return Ok(None);
                    }
                    names.extend(all_of.list_property_names());
                    pending.extend(all_of.conditions.into_iter().map(|(_, condition)| condition));
                }
            }
        }
        Ok(Some(names))
    }
}
