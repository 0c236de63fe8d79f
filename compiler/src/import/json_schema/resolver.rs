//! Partial evaluation of schemas. Once a value's JSON type is assumed, and perhaps its tag, most alternatives
//! are either impossible or certain, and what remains is a conjunction.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indenture_runtime::constraints::Pattern;
use indenture_runtime::json::Document;

use super::all_of::AllOf;
use super::condition::Condition;
use super::json_type::JsonType;
use super::schema::{MAX_SCHEMAS, Schema, SchemaId};
use crate::ecma;
use crate::import::importer::scale_number;

/// The maximum number of schemas that are resolved in one import, since alternatives can multiply.
const MAX_RESOLVED_SCHEMAS: usize = 2_000_000;

/// What is assumed about a value.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Assumption<'a> {
    Type(JsonType),
    /// It is this string.
    String(Rc<str>),
    /// It is an object whose property with this name is this string, or is absent.
    Tag(&'a str, Option<Rc<str>>),
}

impl<'a> Assumption<'a> {
    pub fn json_type(&self) -> JsonType {
        match self {
            Self::Type(json_type) => *json_type,
            Self::String(_) => JsonType::String,
            Self::Tag(..) => JsonType::Object,
        }
    }

    pub fn get_tag_name(&self) -> Option<&'a str> {
        if let Self::Tag(name, _) = self { Some(name) } else { None }
    }
}

/// Whether the values that fit an assumption match a schema. The conjunction of two verdicts is their minimum.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    Never,
    Sometimes,
    Always,
}

impl From<bool> for Verdict {
    fn from(is_match: bool) -> Self {
        if is_match { Self::Always } else { Self::Never }
    }
}

#[derive(Default)]
pub(super) struct Resolver<'a> {
    verdicts: HashMap<(SchemaId, Assumption<'a>), Verdict>,
    /// The schemas whose verdicts are being computed.
    active_schemas: Vec<(SchemaId, Assumption<'a>)>,
    patterns: HashMap<&'a str, Option<Pattern>>,
    resolved_count: usize,
}

impl<'a> Resolver<'a> {
    /// The conjunction of `schemas` under `assumption`, or `None` if no such value satisfies them.
    pub fn resolve(
        &mut self,
        schemas: &[Schema<'a>],
        assumption: &Assumption<'a>,
    ) -> Result<Option<AllOf<'a>>, String> {
        let mut all_of = AllOf::new(assumption.clone());
        for schema in schemas {
            if self.classify(schema, assumption)? == Verdict::Never
                || !self.add_schema(&mut all_of, schema)?
            {
                return Ok(None);
            }
        }
        Ok(Some(all_of))
    }

    /// Returns false if `all_of` has become unsatisfiable.
    fn add_schema(&mut self, all_of: &mut AllOf<'a>, schema: &Schema<'a>) -> Result<bool, String> {
        if all_of.contains(schema) {
            return Ok(true);
        }
        if all_of.schemas.len() == MAX_SCHEMAS {
            return Err(format!(
                "{} is one of more than {MAX_SCHEMAS} schemas for one value",
                schema.pointer
            ));
        }
        self.count_schema()?;
        all_of.schemas.push(schema.clone());
        let mut conditions = schema.list_conditions(all_of.json_type());
        if all_of.json_type() == JsonType::Object
            && let Some(name) = schema.get_discriminator_name()
        {
            let variants = schema.list_discriminated_schemas()?;
            // A subtype that extends this schema has already been selected.
            let is_inherited =
                variants.iter().any(|(_, variant)| variant.id() != schema.id() && all_of.contains(variant));
            match &all_of.assumption {
                _ if is_inherited || variants.is_empty() => {}
                Assumption::Tag(tag_name, value) if *tag_name == name => {
                    let selected =
                        variants.into_iter().find(|(tag, _)| Some(tag.as_str()) == value.as_deref());
                    let condition = selected
                        .map_or(Condition::Constant(false), |(_, variant)| Condition::Schema(variant));
                    conditions.push((schema.pointer.clone(), condition));
                }
                _ => all_of.discriminated.push(schema.clone()),
            }
        }
        for (pointer, condition) in conditions {
            let condition = match condition {
                // A schema that every value matches still has annotations.
                Condition::Schema(inner) if self.classify(&inner, &all_of.assumption)? != Verdict::Never => {
                    Condition::Schema(inner)
                }
                other => self.simplify(other, &all_of.assumption)?,
            };
            if !self.add_condition(all_of, &pointer, condition)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn add_condition(
        &mut self,
        all_of: &mut AllOf<'a>,
        pointer: &str,
        condition: Condition<'a>,
    ) -> Result<bool, String> {
        match condition {
            Condition::Constant(value) => return Ok(value),
            Condition::Schema(schema) => return self.add_schema(all_of, &schema),
            Condition::AllOf(conditions) => {
                for condition in conditions {
                    if !self.add_condition(all_of, pointer, condition)? {
                        return Ok(false);
                    }
                }
            }
            other => all_of.conditions.push((pointer.to_owned(), other)),
        }
        Ok(true)
    }

    fn count_schema(&mut self) -> Result<(), String> {
        self.resolved_count += 1;
        if self.resolved_count > MAX_RESOLVED_SCHEMAS {
            return Err(format!("with its unions expanded, it has more than {MAX_RESOLVED_SCHEMAS} schemas"));
        }
        Ok(())
    }

    /// Whether the values that fit `assumption` match `schema`. `Sometimes` includes what is not known.
    pub fn classify(&mut self, schema: &Schema<'a>, assumption: &Assumption<'a>) -> Result<Verdict, String> {
        let key = (schema.id(), assumption.clone());
        if let Some(&verdict) = self.verdicts.get(&key) {
            return Ok(verdict);
        }
        if self.active_schemas.contains(&key) {
            return Err(format!("{} is part of a cycle of references to the same value", schema.pointer));
        }
        if self.active_schemas.len() == MAX_SCHEMAS {
            return Err(format!(
                "{} is inside more than {MAX_SCHEMAS} schemas for one value",
                schema.pointer
            ));
        }
        self.count_schema()?;
        schema.check_well_formed()?;
        self.active_schemas.push(key.clone());
        let verdict = self.compute_verdict(schema, assumption)?;
        self.active_schemas.pop();
        self.verdicts.insert(key, verdict);
        Ok(verdict)
    }

    fn compute_verdict(
        &mut self,
        schema: &Schema<'a>,
        assumption: &Assumption<'a>,
    ) -> Result<Verdict, String> {
        let json_type = assumption.json_type();
        let has_listed_value =
            schema.list_value_lists(json_type).iter().all(|(_, values)| !values.is_empty());
        if json_type == JsonType::Null
            && schema.dialect.has_nullable()
            && schema.get("nullable") == Some(&Document::Bool(true))
        {
            return Ok(has_listed_value.into());
        }
        let is_discriminated = schema.get_discriminator_name().is_some();
        if !schema.allows_type(json_type)
            || !has_listed_value
            || is_discriminated && json_type != JsonType::Object
        {
            return Ok(Verdict::Never);
        }
        let mut verdict = match assumption {
            Assumption::Type(json_type) => classify_keywords(schema, *json_type),
            Assumption::String(text) => self.classify_string(schema, text),
            Assumption::Tag(name, value) => self.classify_tagged_object(schema, name, value.as_ref())?,
        };
        if is_discriminated {
            verdict = verdict.min(Verdict::Sometimes);
        }
        for (_, condition) in schema.list_conditions(json_type) {
            if verdict == Verdict::Never {
                break;
            }
            verdict = verdict.min(match self.simplify(condition, assumption)? {
                Condition::Constant(value) => value.into(),
                _ => Verdict::Sometimes,
            });
        }
        Ok(verdict)
    }

    fn classify_string(&mut self, schema: &Schema<'a>, text: &str) -> Verdict {
        let is_listed = |values: &[&Document]| values.iter().any(|value| value.as_str() == Some(text));
        let length = text.chars().count() as i128;
        let get_bound = |keyword| Some(scale_number(schema.get(keyword)?, 0)?.0);
        let is_match = schema.list_value_lists(JsonType::String).iter().all(|(_, values)| is_listed(values))
            && get_bound("minLength").is_none_or(|min| min <= length)
            && get_bound("maxLength").is_none_or(|max| length <= max);
        let pattern = schema.get("pattern").and_then(Document::as_str);
        let pattern_verdict = pattern.map_or(Verdict::Always, |pattern| self.match_pattern(pattern, text));
        let format_verdict =
            if schema.get("format").is_some() { Verdict::Sometimes } else { Verdict::Always };
        Verdict::from(is_match).min(pattern_verdict).min(format_verdict)
    }

    fn classify_tagged_object(
        &mut self,
        schema: &Schema<'a>,
        name: &str,
        value: Option<&Rc<str>>,
    ) -> Result<Verdict, String> {
        let is_only_about_tag = |keyword: &&str| match *keyword {
            "required" => schema.iter_required_names().all(|required| required == name),
            "properties" => {
                schema.get(keyword).map_or(&[][..], Document::entries).iter().all(|(key, _)| key == name)
            }
            _ => schema.get(keyword).is_none(),
        };
        let mut verdict = if JsonType::Object.keywords().iter().all(is_only_about_tag) {
            Verdict::Always
        } else {
            Verdict::Sometimes
        };
        let Some(value) = value else {
            return Ok(verdict.min(schema.iter_required_names().all(|required| required != name).into()));
        };
        for property in self.list_property_schemas(schema, name) {
            verdict = verdict.min(self.classify(&property, &Assumption::String(value.clone()))?);
        }
        if let Some(names) = schema.get_subschema("propertyNames") {
            verdict = verdict.min(self.classify(&names, &Assumption::String(name.into()))?);
        }
        Ok(verdict)
    }

    /// The subschemas of `schema` that apply to the property `name`.
    pub fn list_property_schemas(&mut self, schema: &Schema<'a>, name: &str) -> Vec<Schema<'a>> {
        let mut schemas = Vec::from_iter(schema.get_property(name));
        let mut is_additional = schemas.is_empty();
        for (pattern, property) in schema.list_named_schemas("patternProperties") {
            let verdict = self.match_pattern(pattern, name);
            is_additional &= verdict == Verdict::Never;
            if verdict == Verdict::Always {
                schemas.push(property);
            }
        }
        schemas.extend(schema.get_subschema("additionalProperties").filter(|_| is_additional));
        schemas
    }

    /// The ECMA-262 `pattern`, compiled, unless its syntax is not supported.
    pub fn compile_pattern(&mut self, pattern: &'a str) -> Option<&Pattern> {
        self.patterns
            .entry(pattern)
            .or_insert_with(|| Pattern::new(&ecma::convert_from_ecma(pattern)).ok())
            .as_ref()
    }

    fn match_pattern(&mut self, pattern: &'a str, text: &str) -> Verdict {
        self.compile_pattern(pattern).map_or(Verdict::Sometimes, |pattern| pattern.accepts(text).into())
    }

    /// Replaces the parts of `condition` that `assumption` decides.
    fn simplify(
        &mut self,
        condition: Condition<'a>,
        assumption: &Assumption<'a>,
    ) -> Result<Condition<'a>, String> {
        Ok(match condition {
            Condition::Schema(schema) => match self.classify(&schema, assumption)? {
                Verdict::Sometimes => Condition::Schema(schema),
                verdict => Condition::Constant(verdict == Verdict::Always),
            },
            Condition::Present(name)
                if let Assumption::Tag(tag_name, value) = assumption
                    && *tag_name == name =>
            {
                Condition::Constant(value.is_some())
            }
            Condition::Not(inner) => self.simplify(*inner, assumption)?.negate(),
            Condition::AllOf(operands) => match self.simplify_operands(operands, assumption)? {
                Operands { false_count: 1.., .. } => Condition::Constant(false),
                Operands { undecided, .. } => combine_operands(undecided, true, Condition::AllOf),
            },
            Condition::AnyOf(operands) => match self.simplify_operands(operands, assumption)? {
                Operands { true_count: 1.., .. } => Condition::Constant(true),
                Operands { mut undecided, .. } => {
                    let mut seen_ids = HashSet::new();
                    undecided.retain(|operand| !matches!(operand, Condition::Schema(schema) if !seen_ids.insert(schema.id())));
                    combine_operands(undecided, false, Condition::AnyOf)
                }
            },
            Condition::OneOf(operands) => match self.simplify_operands(operands, assumption)? {
                Operands { true_count: 0, undecided, .. } => {
                    combine_operands(undecided, false, Condition::OneOf)
                }
                Operands { true_count: 1, undecided, .. } => {
                    combine_operands(undecided, false, Condition::AnyOf).negate()
                }
                _ => Condition::Constant(false),
            },
            other => other,
        })
    }

    fn simplify_operands(
        &mut self,
        conditions: Vec<Condition<'a>>,
        assumption: &Assumption<'a>,
    ) -> Result<Operands<'a>, String> {
        let mut operands = Operands { true_count: 0, false_count: 0, undecided: Vec::new() };
        for condition in conditions {
            match self.simplify(condition, assumption)? {
                Condition::Constant(true) => operands.true_count += 1,
                Condition::Constant(false) => operands.false_count += 1,
                undecided => operands.undecided.push(undecided),
            }
        }
        Ok(operands)
    }
}

struct Operands<'a> {
    true_count: usize,
    false_count: usize,
    undecided: Vec<Condition<'a>>,
}

/// Applies `operator` to two or more `operands`. Without any, the result is `empty_value`.
fn combine_operands<'a>(
    mut operands: Vec<Condition<'a>>,
    empty_value: bool,
    operator: fn(Vec<Condition<'a>>) -> Condition<'a>,
) -> Condition<'a> {
    if operands.len() > 1 {
        operator(operands)
    } else {
        operands.pop().unwrap_or(Condition::Constant(empty_value))
    }
}

/// The verdict of the keywords of `schema` alone, for a `json_type` that it allows.
fn classify_keywords(schema: &Schema<'_>, json_type: JsonType) -> Verdict {
    let is_constrained = json_type.keywords().iter().any(|keyword| schema.get(keyword).is_some())
        || json_type == JsonType::Number
            && (schema.requires_integer() || schema.dialect.is_openapi && schema.get("format").is_some())
        || json_type != JsonType::Null && !schema.list_value_lists(json_type).is_empty();
    if is_constrained { Verdict::Sometimes } else { Verdict::Always }
}
