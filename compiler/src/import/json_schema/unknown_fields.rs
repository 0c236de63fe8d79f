//! Converts the keywords for the properties that a schema doesn't name.

use indenture_runtime::json::Document;

use super::SchemaConverter;
use super::all_of::AllOf;
use super::combinators::{build_all_of, build_any_value, build_impossible};
use super::json_type::JsonType;
use super::resolver::Assumption;
use super::schema::Schema;
use crate::draft::Draft;

/// The patterns that every key matches.
const UNIVERSAL_PATTERNS: &[&str] = &["", ".*", "^.*", ".*$", "^", "$"];

/// What a schema says about the object of the properties that it doesn't name.
pub(super) enum UnknownFields {
    Rejected,
    /// With a map that accepts every object, and that may have comments.
    Unconstrained(Draft),
    Constrained(Draft),
}

impl UnknownFields {
    pub fn into_object_definition(self) -> Draft {
        match self {
            Self::Rejected => {
                Draft::from_type("map").with("max_length", 0).with_nested("of", build_any_value())
            }
            Self::Unconstrained(draft) | Self::Constrained(draft) => draft,
        }
    }
}

/// A schema with `unevaluatedProperties`, and the schemas whose named properties are exempt from it. These are
/// `None` if they depend on the value.
type UnevaluatedScope<'a> = (Schema<'a>, Option<AllOf<'a>>);

impl<'a> SchemaConverter<'a> {
    pub(super) fn convert_unknown_fields(&mut self, all_of: &AllOf<'a>) -> Result<UnknownFields, String> {
        let mut map = Draft::from_type("map");
        let mut value_schemas = Vec::new();
        let mut patterned_schemas = Vec::new();
        for schema in &all_of.schemas {
            let patterns = schema.list_named_schemas("patternProperties");
            match &patterns[..] {
                [] => value_schemas.extend(schema.get_subschema("additionalProperties")),
                [(pattern, value)] if UNIVERSAL_PATTERNS.contains(pattern) => {
                    value_schemas.push(value.clone())
                }
                _ => patterned_schemas.push(schema),
            }
        }
        for (unevaluated, scope) in self.list_unevaluated_scopes(all_of)? {
            match scope {
                Some(_) => value_schemas.push(unevaluated),
                None => self.importer.report_unenforced(&mut map, &unevaluated.pointer, unevaluated.document),
            }
        }
        let is_map = all_of.list_property_names().is_empty() && all_of.assumption.get_tag_name().is_none();
        if is_map {
            self.add_length_bounds(&mut map, all_of, "Properties");
        }
        if value_schemas.iter().any(Schema::is_false) && map.list_keys() == ["type"] && !map.has_any_comment()
        {
            return Ok(UnknownFields::Rejected);
        }
        let mut parts = Vec::new();
        self.add_key_constraints(&mut map, &mut parts, all_of)?;
        for schema in patterned_schemas {
            match self.find_key_pattern(schema).filter(|_| map.get("keys").is_none()) {
                Some((pattern, value)) => {
                    map.set("keys", Document::from_entries([("pattern", Document::String(pattern))]));
                    value_schemas.push(value);
                }
                None => {
                    parts.push(self.convert_inside_json(|converter| converter.convert_key_patterns(schema))?)
                }
            }
        }
        let mut map = map.with_nested("of", self.convert_element(&value_schemas)?);
        let plain_map = Draft::from_type("map").with_nested("of", build_any_value());
        let is_plain = map.to_document() == plain_map.to_document();
        for mut part in parts.extract_if(.., |part| part.list_keys() == ["type"]) {
            map.adopt_all_comments(&mut part);
        }
        Ok(match &mut parts[..] {
            [] if is_plain => UnknownFields::Unconstrained(map),
            [part] if is_plain => {
                part.adopt_all_comments(&mut map);
                UnknownFields::Constrained(parts.remove(0))
            }
            _ => UnknownFields::Constrained(build_all_of([vec![map], parts].concat())),
        })
    }

    /// Applies `propertyNames` to the `keys` of `map`, or else as another of the object's `parts`.
    fn add_key_constraints(
        &mut self,
        map: &mut Draft,
        parts: &mut Vec<Draft>,
        all_of: &AllOf<'a>,
    ) -> Result<(), String> {
        let schemas = all_of.list_subschemas("propertyNames");
        let Some(first) = schemas.first() else { return Ok(()) };
        let Some(key_schemas) = self.resolver.resolve(&schemas, &Assumption::Type(JsonType::String))? else {
            parts.push(UnknownFields::Rejected.into_object_definition());
            return Ok(());
        };
        let mut keys =
            self.convert_inside_json(|converter| converter.convert_typed(&key_schemas))?.into_exact_draft();
        if let Some(values) = keys.get("values") {
            let literals: Vec<_> =
                values.items().iter().filter_map(Document::as_str).map(regex_syntax::escape).collect();
            keys.set("pattern", Document::String(format!("^({})$", literals.join("|"))));
        } else if !keys.has_type("string") {
            self.importer.report_unenforced(map, &first.pointer, first.document);
            return Ok(());
        }
        map.set_key_constraints(keys);
        Ok(())
    }

    /// The pattern that every unnamed key of `schema` must match, and the one schema of their values.
    fn find_key_pattern(&mut self, schema: &Schema<'a>) -> Option<(String, Schema<'a>)> {
        schema.get_subschema("additionalProperties").filter(Schema::is_false)?;
        let patterns = schema.list_named_schemas("patternProperties");
        let (_, first) = patterns.first()?;
        let mut sources = Vec::new();
        for (pattern, value) in &patterns {
            let compiled =
                self.resolver.compile_pattern(pattern).filter(|_| value.document == first.document)?;
            sources.push(compiled.as_str().to_owned());
        }
        Some((sources.join("|"), first.clone()))
    }

    fn convert_key_patterns(&mut self, schema: &Schema<'a>) -> Result<Draft, String> {
        let mut draft = Draft::from_type("json");
        let mut rest_schema = schema.get_subschema("additionalProperties");
        let mut key_patterns: Vec<(String, Draft)> = Vec::new();
        for (pattern, value) in schema.list_named_schemas("patternProperties") {
            let source = self.resolver.compile_pattern(pattern).map(|compiled| compiled.as_str().to_owned());
            match source.filter(|source| key_patterns.iter().all(|(existing, _)| existing != source)) {
                Some(source) => key_patterns.push((source, self.convert_element(&[value])?)),
                None => {
                    let message =
                        "its pattern is not supported, so neither it nor `additionalProperties` is enforced";
                    self.importer.report_gap(&mut draft, &value.pointer, message);
                    rest_schema = None;
                }
            }
        }
        if key_patterns.is_empty() {
            return Ok(draft);
        }
        draft = draft.with_nested("key_patterns", Draft::from_iter(key_patterns));
        Ok(match rest_schema {
            Some(rest) if rest.is_false() => draft.with_nested("rest", build_impossible()),
            Some(rest) if !rest.document.entries().is_empty() => {
                draft.with_nested("rest", self.convert_element(&[rest])?)
            }
            _ => draft,
        })
    }

    /// Each `unevaluatedProperties` of `all_of` that some property can reach.
    pub(super) fn list_unevaluated_scopes(
        &mut self,
        all_of: &AllOf<'a>,
    ) -> Result<Vec<UnevaluatedScope<'a>>, String> {
        let mut scopes = Vec::new();
        for schema in &all_of.schemas {
            let Some(unevaluated) = schema.get_subschema("unevaluatedProperties") else { continue };
            let Some(scope) = self.resolver.resolve(std::slice::from_ref(schema), &all_of.assumption)? else {
                continue;
            };
            // These leave no property unevaluated.
            if scope.has_keyword("additionalProperties") || scope.find_all("unevaluatedProperties").len() > 1
            {
                continue;
            }
            let is_undecided = |schema: &Schema<'a>| {
                let may_have_properties = |branch: &Schema<'a>| {
                    !scope.contains(&branch.skip_reference()) && evaluates_properties(branch.document)
                };
                let subschemas =
                    ["if", "then", "else"].into_iter().filter_map(|keyword| schema.get_subschema(keyword));
                let dependents =
                    schema.list_named_schemas("dependentSchemas").into_iter().map(|(_, dependent)| dependent);
                subschemas
                    .chain(dependents)
                    .chain(schema.list_branches("anyOf"))
                    .any(|branch| may_have_properties(&branch))
                    || schema.get("$ref").is_some() && schema.get_target().is_none()
            };
            let has_undecided_one_of = scope.schemas.iter().any(|schema| {
                let branches = schema.list_branches("oneOf");
                branches.iter().all(|branch| !scope.contains(&branch.skip_reference()))
                    && branches.iter().any(|branch| evaluates_properties(branch.document))
            });
            let is_static = !has_undecided_one_of
                && !scope.has_keyword("patternProperties")
                && !scope.schemas.iter().any(is_undecided);
            scopes.push((unevaluated, is_static.then_some(scope)));
        }
        Ok(scopes)
    }
}

/// Whether `schema` may evaluate a property: it has more than assertions about their presence.
fn evaluates_properties(schema: &Document) -> bool {
    schema.entries().iter().any(|(keyword, _)| {
        !matches!(keyword.as_str(), "required" | "not" | "type" | "title" | "description")
    })
}
