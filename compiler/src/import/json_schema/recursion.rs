//! Recursive schemas, which become the `definitions` of a `json` value.

use std::collections::{HashMap, HashSet};

use indenture_runtime::json::Document;

use super::SchemaConverter;
use super::schema::{Schema, SchemaId};
use crate::draft::{Draft, to_contract_name};
use crate::limits::MAX_TYPE_DEPTH;

/// Alternatives add levels of their own to the definition of a value, which must fit [`MAX_TYPE_DEPTH`].
const MAX_VALUE_DEPTH: usize = MAX_TYPE_DEPTH - 1;

/// Identifies the conjunction of schemas that a value must satisfy.
type ValueKey = Vec<SchemaId>;

#[derive(Default)]
pub(super) struct RecursionState<'a> {
    /// The values that enclose the current one.
    ancestors: Vec<ValueKey>,
    /// The values that have been found inside themselves.
    recursive_values: HashSet<ValueKey>,
    is_second_pass: bool,
    /// The definitions of the enclosing `json` value, if it is recursive.
    scope: Option<DefinitionScope<'a>>,
}

#[derive(Default)]
struct DefinitionScope<'a> {
    names: HashMap<ValueKey, String>,
    /// The names and the schemas of the definitions, in the order of their first use.
    definitions: Vec<(String, Vec<Schema<'a>>)>,
}

/// How a value is converted.
pub(super) enum ValueEntry {
    /// Its definition is already known, apart from its nullability.
    Converted(Draft),
    /// It is converted in place, after which [`RecursionState::leave_value`] must be called.
    Entered,
}

impl<'a> RecursionState<'a> {
    pub fn enter_record(&mut self, schemas: &[Schema<'a>]) {
        self.ancestors.push(build_key(schemas));
    }

    pub fn leave_value(&mut self) {
        self.ancestors.pop();
    }

    /// The state for converting the schema again, if any part of it is recursive.
    pub fn prepare_second_pass(&self) -> Option<Self> {
        let recursive_values = self.recursive_values.clone();
        (!recursive_values.is_empty()).then(|| Self {
            recursive_values,
            is_second_pass: true,
            ..Self::default()
        })
    }
}

impl<'a> DefinitionScope<'a> {
    /// A reference to the definition for `schemas`, which is added if it is new.
    fn build_reference(&mut self, schemas: &[Schema<'a>]) -> Draft {
        let name = self.names.entry(build_key(schemas)).or_insert_with(|| {
            let mut name = to_contract_name(schemas[0].skip_reference().get_name());
            while self.definitions.iter().any(|(existing, _)| *existing == name) {
                name = format!("{name}_{}", self.definitions.len());
            }
            self.definitions.push((name.clone(), schemas.iter().map(Schema::skip_reference).collect()));
            name
        });
        Draft::from_type("json").with("reference", name.as_str())
    }
}

impl<'a> SchemaConverter<'a> {
    /// Starts the conversion of an array or an object that must satisfy all of `schemas`.
    pub(super) fn enter_container(&mut self, schemas: &[Schema<'a>]) -> Result<ValueEntry, String> {
        let key = build_key(schemas);
        let state = &mut self.recursion;
        let is_recursive =
            !key.is_empty() && (state.ancestors.contains(&key) || state.recursive_values.contains(&key));
        let problem = match &mut state.scope {
            Some(scope) if schemas.iter().any(|schema| has_direct_reference(schema.document)) => {
                return Ok(ValueEntry::Converted(scope.build_reference(schemas)));
            }
            None if is_recursive && state.is_second_pass => {
                return self.convert_recursive_value(schemas).map(ValueEntry::Converted);
            }
            None if is_recursive => {
                state.recursive_values.insert(key);
                "it is recursive, and too large to be written out"
            }
            _ if state.ancestors.len() > MAX_VALUE_DEPTH && !key.is_empty() => "it is nested too deeply",
            _ => {
                state.ancestors.push(key);
                return Ok(ValueEntry::Entered);
            }
        };
        let mut draft = Draft::from_type("json");
        self.importer.report_gap(
            &mut draft,
            &schemas[0].pointer,
            format!("{problem}, so any value is accepted"),
        );
        Ok(ValueEntry::Converted(draft))
    }

    fn convert_recursive_value(&mut self, schemas: &[Schema<'a>]) -> Result<Draft, String> {
        let reference = self.recursion.scope.insert(DefinitionScope::default()).build_reference(schemas);
        let mut drafts = Vec::new();
        while let Some((name, schemas)) =
            self.recursion.scope.as_ref().and_then(|scope| scope.definitions.get(drafts.len())).cloned()
        {
            let alternatives = self.resolve_each_type(&schemas)?;
            let definition =
                self.convert_inside_json(|converter| converter.convert_alternatives(&alternatives))?;
            drafts.push((name, definition.into_exact_draft()));
        }
        self.recursion.scope = None;
        Ok(reference.with_nested("definitions", Draft::from_iter(drafts)))
    }
}

fn build_key(schemas: &[Schema<'_>]) -> ValueKey {
    let mut key: Vec<_> = schemas.iter().map(|schema| schema.skip_reference().id()).collect();
    key.sort_unstable();
    key.dedup();
    key
}

/// Whether `schema` applies a referenced schema to its own value. Every cycle has such a schema.
fn has_direct_reference(schema: &Document) -> bool {
    schema.entries().iter().any(|(keyword, value)| match keyword.as_str() {
        "$ref" | "discriminator" => true,
        "not" | "if" | "then" | "else" => has_direct_reference(value),
        "allOf" | "anyOf" | "oneOf" => value.items().iter().any(has_direct_reference),
        "dependencies" | "dependentSchemas" => {
            value.entries().iter().any(|(_, dependent)| has_direct_reference(dependent))
        }
        _ => false,
    })
}
