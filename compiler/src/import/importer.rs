//! The logic that both importers share: it adds each constraint that compiles, and records a gap for the rest.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use indenture_runtime::Contract;
use indenture_runtime::json::{Document, Number};
use indenture_runtime::model::Type;

use super::Gap;
use crate::draft::Draft;
use crate::limits::MAX_FIELDS;
use crate::{compile_document, ecma};

/// The number of characters of a constraint that a gap's message quotes.
const MAX_EXCERPT_LENGTH: usize = 60;

#[derive(Default)]
pub(crate) struct Importer {
    pub gaps: Vec<Gap>,
    /// The number of times that a gap was reported, including repetitions of the same gap.
    pub report_count: usize,
    definition_count: usize,
    /// Whether each definition that was tried compiles, by its JSON. References repeat many of them.
    compile_results: HashMap<String, Result<(), String>>,
}

/// The gaps that an [`Importer`] had at some point.
pub(super) struct GapCheckpoint {
    gap_count: usize,
    report_count: usize,
}

/// A definition, with any restriction that only a check on the enclosing struct can enforce.
pub(crate) struct Definition {
    pub draft: Draft,
    pub allowed_values: Option<AllowedValues>,
}

/// The values that a field must equal one of. If there are none, it must be null or absent.
pub(crate) struct AllowedValues {
    pub pointer: String,
    pub values: Vec<Document>,
}

impl Definition {
    /// A definition that needs no check, because any allowed values are the `constants` of a `json` value.
    pub fn into_exact_draft(self) -> Draft {
        let Self { mut draft, allowed_values } = self;
        let Some(AllowedValues { values, pointer: _ }) = allowed_values else { return draft };
        draft.retain_keys(&["nullable", "description"]);
        let mut json = Draft::from_type("json");
        json.append(draft);
        if values.is_empty() {
            return json.with_list("none_of", vec![Draft::from_type("json")]);
        }
        json.with("constants", Document::Array(values))
    }
}

impl From<Draft> for Definition {
    fn from(draft: Draft) -> Self {
        Self { draft, allowed_values: None }
    }
}

/// The JSON pointer to `key` in the value at `parent`.
pub(super) fn join_pointer(parent: &str, key: impl ToString) -> String {
    format!("{parent}/{}", key.to_string().replace('~', "~0").replace('/', "~1"))
}

impl Importer {
    /// Records a gap, and adds it to `draft` as a comment.
    pub fn report_gap(&mut self, draft: &mut Draft, pointer: &str, message: impl Into<String>) {
        let gap = Gap { pointer: pointer.to_owned(), message: message.into() };
        draft.add_comment(format!("NOT EXACT {pointer}: {}", gap.message));
        self.report_count += 1;
        if !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }

    pub(super) fn save_gaps(&self) -> GapCheckpoint {
        GapCheckpoint { gap_count: self.gaps.len(), report_count: self.report_count }
    }

    /// Discards the gaps that were reported after `checkpoint`.
    pub(super) fn restore_gaps(&mut self, checkpoint: GapCheckpoint) {
        self.gaps.truncate(checkpoint.gap_count);
        self.report_count = checkpoint.report_count;
    }

    /// Records that `constraint` is ignored.
    pub fn report_unenforced(&mut self, draft: &mut Draft, pointer: &str, constraint: &Document) {
        let mut excerpt = constraint.to_string();
        if let Some((offset, _)) = excerpt.char_indices().nth(MAX_EXCERPT_LENGTH) {
            excerpt.replace_range(offset.., "…");
        }
        self.report_gap(draft, pointer, format!("{excerpt} is not enforced"));
    }

    /// Fails after [`MAX_FIELDS`] calls, since references can expand a small schema exponentially.
    pub fn count_definition(&mut self) -> Result<(), String> {
        self.definition_count += 1;
        if self.definition_count > MAX_FIELDS {
            return Err(format!("with its references expanded, it has more than {MAX_FIELDS} fields"));
        }
        Ok(())
    }

    /// Adds a constraint to a definition that has no fields or element yet.
    pub fn add_constraint(&mut self, draft: &mut Draft, key: &str, value: Document, pointer: &str) {
        let candidate = draft.clone().with(key, value.clone());
        let result = self
            .compile_results
            .entry(candidate.to_document().to_string())
            .or_insert_with(|| compile_definition(&candidate).map(drop));
        match result.clone() {
            Ok(()) => draft.set(key, value),
            Err(reason) => self.report_gap(draft, pointer, format!("it is not enforced, because {reason}")),
        }
    }

    /// Adds an ECMAScript `pattern`. A definition can have only one.
    pub fn add_pattern(&mut self, draft: &mut Draft, pattern: &Document, pointer: &str) {
        match pattern.as_str() {
            Some(pattern) if draft.get("pattern").is_none() => {
                self.add_constraint(
                    draft,
                    "pattern",
                    ecma::convert_from_ecma(pattern).as_str().into(),
                    pointer,
                );
            }
            _ => self.report_unenforced(draft, pointer, pattern),
        }
    }

    /// Adds a bound such as `min`, `exclusive_max` or `min_length`, unless an existing one is as tight.
    pub fn add_bound(&mut self, draft: &mut Draft, key: &str, value: &Document, pointer: &str) {
        let value = if key.ends_with("length") { normalize_integer(value) } else { value.clone() };
        let inclusive_key = key.trim_start_matches("exclusive_");
        let is_lower_bound = inclusive_key.starts_with("min");
        for existing_key in [inclusive_key, &format!("exclusive_{inclusive_key}")] {
            let Some(existing) = draft.get(existing_key) else { continue };
            let is_tighter = match compare_bounds(draft, &value, existing) {
                None => continue,
                Some(Ordering::Equal) => key != inclusive_key,
                Some(Ordering::Greater) => is_lower_bound,
                Some(Ordering::Less) => !is_lower_bound,
            };
            if !is_tighter {
                return;
            }
            draft.remove(existing_key);
        }
        self.add_constraint(draft, key, value, pointer);
    }

    /// Restricts a scalar definition to those of `values` that it accepts.
    pub fn restrict_values(&mut self, mut draft: Draft, values: &[&Document], pointer: &str) -> Definition {
        let value_test = (draft.to_document() != "string".into()).then(|| build_value_test(&draft));
        let accepts =
            |value: &Document| value_test.as_ref().map_or(value.as_str().is_some(), |test| test(value));
        let mut seen = HashSet::new();
        let mut values: Vec<_> = values.iter().copied().cloned().collect();
        values.retain(|value| {
            *value != Document::Null && accepts(value) && seen.insert(value.clone().canonical().to_string())
        });
        if draft.has_type("string") && !values.is_empty() {
            for key in ["min_length", "max_length", "pattern", "format"] {
                draft.remove(key);
            }
            return draft.with("type", "enum").with("values", Document::Array(values)).into();
        }
        let is_integer = draft.get_str("type").is_some_and(|type_name| type_name.contains("int"));
        if is_integer {
            values = values.iter().map(normalize_integer).collect();
        }
        let (min, max) = match &values[..] {
            [Document::Bool(_), Document::Bool(_)] => return draft.into(),
            [value @ Document::Number(_)] => (value.clone(), value.clone()),
            _ if is_integer && let Some(range) = find_contiguous_range(&values) => range,
            _ => {
                let allowed_values = Some(AllowedValues { pointer: pointer.to_owned(), values });
                return Definition { draft, allowed_values };
            }
        };
        self.add_bound(&mut draft, "min", &min, pointer);
        self.add_bound(&mut draft, "max", &max, pointer);
        draft.into()
    }

    /// Converts `definition` to an element's, which has no enclosing struct for a check.
    pub fn finish_element(&mut self, definition: Definition) -> Draft {
        let Definition { mut draft, allowed_values } = definition;
        if let Some(allowed) = allowed_values {
            self.report_gap(&mut draft, &allowed.pointer, "an element can't be restricted to these values");
        }
        draft
    }

    /// Adds `fields` to the struct `parent`, with the checks that they need.
    pub fn finish_struct(&mut self, parent: Draft, fields: Vec<(String, Definition)>) -> Draft {
        self.finish_struct_with_checks(parent, fields, Vec::new())
    }

    /// [`Self::finish_struct`] for a struct that also has `checks` of its own.
    pub fn finish_struct_with_checks(
        &mut self,
        parent: Draft,
        fields: Vec<(String, Definition)>,
        mut checks: Vec<(String, Document)>,
    ) -> Draft {
        let mut drafts = Vec::new();
        for (name, Definition { mut draft, allowed_values }) in fields {
            if let Some(AllowedValues { pointer, values }) = allowed_values {
                if can_check_membership(&draft, &values) {
                    checks.push((format!("{name}_is_allowed"), build_membership_check(&name, &values)));
                } else {
                    self.report_unenforced(&mut draft, &pointer, &Document::Array(values));
                }
            }
            drafts.push((name, draft));
        }
        let mut parent = parent.with_nested("fields", Draft::from_iter(drafts));
        if !checks.is_empty() {
            parent.push("checks", Document::Object(checks));
        }
        parent
    }
}

/// `number` times 10 to the power `scale`, truncated, and whether that is exact.
pub(super) fn scale_number(number: &Document, scale: u32) -> Option<(i128, bool)> {
    let Document::Number(digits) = number else { return None };
    Some(Number::split(digits).scaled(scale))
}

/// Rewrites an integer such as `1.0` or `1e2` in plain digits. Other values are unchanged.
fn normalize_integer(value: &Document) -> Document {
    match scale_number(value, 0) {
        Some((integer, true)) => Document::scaled(integer, 0),
        _ => value.clone(),
    }
}

/// The minimum and maximum of the distinct integers `values`, if they include every integer in between.
fn find_contiguous_range(values: &[Document]) -> Option<(Document, Document)> {
    let integers = values.iter().filter_map(|value| Some(scale_number(value, 0)?.0));
    let min = integers.clone().min()?;
    let max = integers.max()?;
    (max - min + 1 == values.len() as i128).then(|| (Document::scaled(min, 0), Document::scaled(max, 0)))
}

/// The expression that reads the field `name`.
pub(super) fn format_field_access(name: &str) -> String {
    let is_identifier = syn::parse_str::<syn::Ident>(name)
        .is_ok_and(|ident| ident == name && name.is_ascii() && !name.contains('#'));
    if is_identifier { name.to_owned() } else { format!("field({name:?})") }
}

/// The scalar `value` in the syntax of expressions.
pub(super) fn format_literal(value: &Document) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| format!("{text:?}"))
}

/// The expression that the field `name` equals one of `values`, or is null if there are none.
fn build_membership_check(name: &str, values: &[Document]) -> Document {
    let field = format_field_access(name);
    if values.is_empty() {
        return Document::String(format!("is_null({field})"));
    }
    let comparisons = values.iter().map(|value| format!("{field} == {}", format_literal(value)));
    Document::String(comparisons.collect::<Vec<_>>().join(" || "))
}

/// Whether [`build_membership_check`] gives a valid check for `definition`.
pub(super) fn can_check_membership(definition: &Draft, values: &[Document]) -> bool {
    // This name needs the longer `field(..)` syntax.
    const NAME: &str = "the value";
    // Dates in an expression are ISO 8601, whatever the field's `format`.
    if !values.is_empty() && definition.get("format").is_some() {
        return false;
    }
    let checks = Document::from_entries([("allowed", build_membership_check(NAME, values))]);
    compile_document(&wrap_in_contract(NAME, definition).with("checks", checks).to_document()).is_ok()
}

/// A function that tests whether `definition` accepts a value.
pub(super) fn build_value_test(definition: &Draft) -> impl Fn(&Document) -> bool + use<> {
    let contract = compile_definition(definition).ok();
    move |value| {
        contract
            .as_ref()
            .is_some_and(|contract| contract.check_json(format!("{{\"value\":{value}}}")).is_ok())
    }
}

/// Compiles a contract whose only field, `value`, has `definition`.
fn compile_definition(definition: &Draft) -> Result<Contract, String> {
    compile_document(&wrap_in_contract("value", definition).to_document())
        .map_err(|error| error.diagnostics()[0].message.clone())
}

/// A contract with one field. The element of a list or a map is `json`.
fn wrap_in_contract(name: &str, definition: &Draft) -> Draft {
    let mut definition = definition.clone();
    if definition.has_any_type(&["list", "map"]) {
        definition.set("of", "json");
    }
    Draft::new_contract("wrapper", "1.0.0").with_nested("fields", Draft::from_iter([(name, definition)]))
}

/// Compares two bounds of `definition`, which are numbers or temporal values.
fn compare_bounds(definition: &Draft, left: &Document, right: &Document) -> Option<Ordering> {
    if let (Document::Number(left), Document::Number(right)) = (left, right) {
        // The integer part distinguishes large values that round to the same float.
        let get_sort_key = |digits: &str| (digits.parse::<f64>().ok(), Number::split(digits).scaled(0).0);
        return get_sort_key(left).partial_cmp(&get_sort_key(right));
    }
    let mut unbounded = definition.clone();
    for key in ["exclusive_min", "max", "exclusive_max"] {
        unbounded.remove(key);
    }
    let parse_temporal = |bound: &Document| {
        let contract = compile_definition(&unbounded.clone().with("min", bound.clone())).ok()?;
        let Type::Temporal(temporal) = &contract.record().fields()[0].schema.ty else { return None };
        Some(temporal.bounds.min)
    };
    Some(parse_temporal(left)?.cmp(&parse_temporal(right)?))
}
