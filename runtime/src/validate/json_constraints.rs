//! Tests the source text of a `json` value against the schemas in its constraints.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use super::ValidationContext;
use super::tokens::read_token;
use crate::constraints::CheckResult;
use crate::json::{Cursor, Document, SyntaxError};
use crate::model::{JsonConstraints, JsonReference, ValueSchema};
use crate::violation::path::PathSegment;
use crate::violation::{Code, Violation};

/// The maximum number of constrained `json` values that are being checked inside one another. It bounds the
/// stack for a recursive definition.
const MAX_NESTING_DEPTH: usize = 128;

/// The state for checking the constrained `json` values that one context decodes.
#[derive(Debug, Default)]
pub(super) struct JsonValidator {
    /// A separate context, so that an attempt at an alternative does not affect the record's own state.
    inner_context: Option<Box<ValidationContext>>,
    /// The number of contexts that enclose the owner of this state.
    depth: usize,
    /// The result for each definition's address and each text's digest, within the outermost value. Without
    /// it, recursive alternatives would take time that is exponential in the depth of the value.
    results: HashMap<(usize, [u8; 32]), CheckResult<()>>,
}

impl JsonValidator {
    #[inline(never)]
    pub fn check(&mut self, json: &str, constraints: &JsonConstraints) -> CheckResult<()> {
        if self.depth == MAX_NESTING_DEPTH {
            let message = format!("its definitions are nested deeper than {MAX_NESTING_DEPTH} levels");
            return Err(Violation::new(Code::TooDeep, message));
        }
        let context = self.inner_context.get_or_insert_default();
        context.json_validator.depth = self.depth + 1;
        std::mem::swap(&mut self.results, &mut context.json_validator.results);
        let result = constraints.check(json, context);
        std::mem::swap(&mut self.results, &mut context.json_validator.results);
        if self.depth == 0 {
            self.results.clear();
        }
        result
    }
}

impl JsonConstraints {
    /// Whether `json`, which is one non-null JSON value, is valid. `context` provides the buffers.
    pub fn accepts(&self, json: &str, context: &mut ValidationContext) -> bool {
        self.is_unconstrained() || context.json_validator.check(json, self).is_ok()
    }

    /// Returns the violation of the first constraint that `json` breaks.
    fn check(&self, json: &str, context: &mut ValidationContext) -> CheckResult<()> {
        let Self {
            constants,
            all_of,
            any_of,
            one_of,
            none_of,
            prefix_items,
            key_patterns,
            rest: _,
            reference,
            definitions: _,
        } = self;
        if let Some(reference) = reference {
            context.match_reference(json, reference)?;
        }
        if !constants.is_empty() {
            check_constants(json, constants)?;
        }
        for schema in all_of {
            context.match_schema(json, schema)?;
        }
        if !prefix_items.is_empty() {
            self.check_elements(json, context)?;
        }
        if !key_patterns.is_empty() {
            self.check_members(json, context)?;
        }
        if !any_of.is_empty() {
            context.find_alternative(json, any_of, "any_of")?;
        }
        if !one_of.is_empty() {
            let index = context.find_alternative(json, one_of, "one_of")?;
            if context.matches_any(json, &one_of[index + 1..])? {
                return Err(Violation::new(Code::Type, "matches more than one alternative of `one_of`"));
            }
        }
        if context.matches_any(json, none_of)? {
            return Err(Violation::new(Code::Type, "matches a definition in `none_of`"));
        }
        Ok(())
    }

    fn check_elements(&self, json: &str, context: &mut ValidationContext) -> CheckResult<()> {
        visit_children(json, *b"[]", "an array", |index, _, element| {
            let schema = self.prefix_items.get(index).or(self.rest.as_ref());
            schema.map_or(Ok(()), |schema| context.match_schema(element, schema))
        })
    }

    fn check_members(&self, json: &str, context: &mut ValidationContext) -> CheckResult<()> {
        visit_children(json, *b"{}", "an object", |_, key, value| {
            let mut rest = self.rest.as_ref();
            for (_, schema) in self.key_patterns.iter().filter(|(pattern, _)| pattern.accepts(key)) {
                context.match_schema(value, schema)?;
                rest = None;
            }
            rest.map_or(Ok(()), |schema| context.match_schema(value, schema))
        })
    }
}

impl ValidationContext {
    fn match_schema(&mut self, json: &str, schema: &ValueSchema) -> CheckResult<()> {
        self.validate_value(json, |decoder| decoder.validate_field(schema))
            .map_err(|mut violations| violations.list.swap_remove(0))
    }

    fn match_reference(&mut self, json: &str, reference: &JsonReference) -> CheckResult<()> {
        let Some(definitions) = reference.definitions.upgrade() else {
            return Err(Violation::new(Code::Type, "can't be checked inside its own `definitions`"));
        };
        let schema = &definitions[reference.index].1;
        let key = (std::ptr::from_ref(schema).addr(), Sha256::digest(json).into());
        if let Some(result) = self.json_validator.results.get(&key) {
            return result.clone();
        }
        let result = self.match_schema(json, schema);
        self.json_validator.results.insert(key, result.clone());
        result
    }

    /// Fails if the depth limit leaves the answer unknown.
    fn matches_any(&mut self, json: &str, schemas: &[ValueSchema]) -> CheckResult<bool> {
        for schema in schemas {
            match self.match_schema(json, schema) {
                Ok(()) => return Ok(true),
                Err(violation) if violation.code == Code::TooDeep => return Err(violation),
                Err(_) => {}
            }
        }
        Ok(false)
    }

    /// Returns the index of the first of `alternatives` that `json` matches. If there is none, and only one
    /// alternative has the JSON type of the value, the error is that alternative's own violation.
    fn find_alternative(
        &mut self,
        json: &str,
        alternatives: &[ValueSchema],
        key: &str,
    ) -> CheckResult<usize> {
        let mut violations = Vec::new();
        for (index, schema) in alternatives.iter().enumerate() {
            match self.match_schema(json, schema) {
                Ok(()) => return Ok(index),
                Err(violation) if violation.code == Code::TooDeep => return Err(violation),
                Err(violation) if violation.code == Code::Type && violation.path.is_empty() => {}
                Err(violation) => violations.push(violation),
            }
        }
        Err(match <[Violation; 1]>::try_from(violations) {
            Ok([violation]) => violation,
            Err(_) => Violation::new(Code::Type, format!("matches no alternative of `{key}`")),
        })
    }
}

fn check_constants(json: &str, constants: &[Document]) -> CheckResult<()> {
    let value = Document::parse(json).map_err(make_syntax_violation)?.canonical();
    let is_equal = |constant: &Document| match constant {
        Document::Null | Document::Bool(_) | Document::String(_) => *constant == value,
        Document::Number(_) | Document::Array(_) | Document::Object(_) => {
            constant.clone().canonical() == value
        }
    };
    if constants.iter().any(is_equal) {
        return Ok(());
    }
    Err(Violation::new(Code::Enum, "must equal a value in `constants`"))
}

/// Calls `check` with the index, the key and the text of each child of `json`, which must be enclosed in
/// `brackets`. An element's key is empty.
fn visit_children(
    json: &str,
    [opening, closing]: [u8; 2],
    expected: &str,
    mut check: impl FnMut(usize, &str, &str) -> CheckResult<()>,
) -> CheckResult<()> {
    let mut cursor = Cursor::new(json);
    let mut key_buffer = String::new();
    let mut value_buffer = String::new();
    if cursor.peek() != opening {
        let token = read_token(&mut cursor, &mut value_buffer).map_err(make_syntax_violation)?;
        return Err(token.make_type_violation(expected));
    }
    let mut index = 0;
    let mut has_next = cursor.open_container(closing).map_err(make_syntax_violation)?;
    while has_next {
        let key = if opening == b'{' {
            cursor.read_key(&mut key_buffer).map_err(make_syntax_violation)?
        } else {
            ""
        };
        let child = cursor.skip_value(&mut value_buffer).map_err(make_syntax_violation)?;
        check(index, key, child).map_err(|violation| violation.within(PathSegment::Index(index)))?;
        index += 1;
        has_next = cursor.has_next_member(closing).map_err(make_syntax_violation)?;
    }
    Ok(())
}

fn make_syntax_violation(error: SyntaxError) -> Violation {
    Violation::new(Code::JsonSyntax, error.to_string())
}
