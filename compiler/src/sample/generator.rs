//! The random value generator, and the generation of structs, lists and maps.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use fastrand::Rng;
use indenture_runtime::constraints::{CheckResult, LengthBounds};
use indenture_runtime::json::Document;
use indenture_runtime::model::{Field, ListSchema, MapSchema, StructSchema, Type, ValueSchema};
use indenture_runtime::validate::ValidationContext;
use indenture_runtime::violation::path::PathSegment;
use indenture_runtime::{Code, Contract, Violation};

use super::pattern::PatternGenerator;

/// The maximum number of attempts to generate one value.
pub(super) const MAX_ATTEMPTS: usize = 60;
/// The maximum number of values and characters generated for one record, including failed attempts.
const MAX_RECORD_COST: usize = 4_000_000;

/// An owned segment of a field path.
#[derive(Debug, Clone)]
pub(crate) enum PathStep {
    Key(String),
    Variant(String),
    Element,
}

/// An input value that a generated record must have at the path `steps`. `None` means an absent field.
#[derive(Clone, Copy)]
pub(crate) struct PinnedValue<'a> {
    pub steps: &'a [PathStep],
    pub value: Option<&'a Document>,
}

impl PinnedValue<'_> {
    pub(super) fn descend(self) -> Self {
        Self { steps: &self.steps[1..], ..self }
    }

    pub(super) fn starts_at_field(self, key: &str) -> bool {
        matches!(self.steps.first(), Some(PathStep::Key(name)) if name == key)
    }
}

pub(crate) struct ValueGenerator {
    pub rng: Rng,
    pub context: ValidationContext,
    /// Whether to omit optional fields and prefer the smallest values, so that a record is easy to read.
    pub is_minimal: bool,
    /// Whether to sample the full range of each type, for values that must be distinct.
    pub uses_full_range: bool,
    pub(super) pattern_generators: HashMap<String, Option<Rc<PatternGenerator>>>,
    /// The number of `json` references that the current value is inside.
    pub(super) reference_depth: usize,
    cost: usize,
}

/// Converts `value` to its input form, which is JSON text in a string if `schema` is `encoded`.
pub(crate) fn encode_input(schema: &ValueSchema, value: Document) -> Document {
    if schema.encoded && value != Document::Null { Document::String(value.to_string()) } else { value }
}

impl ValueGenerator {
    pub fn new(seed: u64) -> Self {
        let rng = Rng::with_seed(seed);
        Self {
            rng,
            context: ValidationContext::default(),
            is_minimal: false,
            uses_full_range: false,
            pattern_generators: HashMap::new(),
            reference_depth: 0,
            cost: 0,
        }
    }

    pub fn generate_record(
        &mut self,
        contract: &Contract,
        pinned: Option<PinnedValue<'_>>,
    ) -> CheckResult<Document> {
        self.reset_budget().generate_value(contract.root(), pinned)
    }

    /// Resets the cost that counts against [`MAX_RECORD_COST`].
    pub fn reset_budget(&mut self) -> &mut Self {
        self.cost = 0;
        self
    }

    pub(super) fn charge_budget(&mut self, amount: usize) -> CheckResult<()> {
        self.cost = self.cost.saturating_add(amount);
        if self.cost > MAX_RECORD_COST {
            Err(Violation::new(Code::TooLong, "generating it takes too many values"))
        } else {
            Ok(())
        }
    }

    /// Generates a value in its input form.
    pub fn generate_value(
        &mut self,
        schema: &ValueSchema,
        pinned: Option<PinnedValue<'_>>,
    ) -> CheckResult<Document> {
        self.charge_budget(1)?;
        if let Some(PinnedValue { steps: [], value }) = pinned {
            return Ok(value.cloned().unwrap_or(Document::Null));
        }
        let may_be_null = schema.nullable && pinned.is_none();
        if may_be_null && !self.is_minimal && self.rng.u8(..8) == 0 {
            return Ok(Document::Null);
        }
        let generated = match &schema.ty {
            Type::Struct(structure) => self.generate_struct(structure, schema, pinned),
            Type::List(list) => self
                .choose_length(list.lengths, pinned)
                .and_then(|length| self.generate_list(list, length, pinned)),
            Type::Map(map) => self
                .choose_length(map.lengths, pinned)
                .and_then(|length| self.generate_map(map, length, pinned)),
            Type::Bool { .. }
            | Type::Int(_)
            | Type::Float(_)
            | Type::Decimal(_)
            | Type::String(_)
            | Type::Binary(_)
            | Type::Enum(_)
            | Type::Temporal(_)
            | Type::Json(_) => self.retry(|generator| {
                let value = generator.generate_scalar(&schema.ty)?;
                generator.validate_candidate(schema, value)
            }),
        };
        match generated {
            Ok(value) => Ok(encode_input(schema, value)),
            Err(_) if may_be_null => Ok(Document::Null),
            Err(violation) => Err(violation),
        }
    }

    /// Calls `generate` until it succeeds. Later attempts sample more varied values.
    pub(super) fn retry<T>(
        &mut self,
        mut generate: impl FnMut(&mut Self) -> CheckResult<T>,
    ) -> CheckResult<T> {
        let was_minimal = self.is_minimal;
        let used_full_range = self.uses_full_range;
        let mut result = generate(self);
        for attempt in 1..MAX_ATTEMPTS {
            if result.is_ok() || self.cost > MAX_RECORD_COST {
                break;
            }
            self.is_minimal = was_minimal && attempt < 3;
            self.uses_full_range = attempt > 8 && self.rng.bool();
            result = generate(self);
        }
        self.is_minimal = was_minimal;
        self.uses_full_range = used_full_range;
        result
    }

    pub(super) fn validate_candidate(
        &mut self,
        schema: &ValueSchema,
        value: Document,
    ) -> CheckResult<Document> {
        let result = self.context.validate_value(&value.to_string(), |reader| reader.validate_value(schema));
        result.map(|()| value).map_err(|violations| violations.first().clone())
    }

    pub(super) fn generate_fields(
        &mut self,
        structure: &StructSchema,
        pinned: Option<PinnedValue<'_>>,
    ) -> CheckResult<Vec<(String, Document)>> {
        let mut members = Vec::new();
        let union = structure.as_union();
        for field in union.map_or(structure.fields(), |union| union.shared) {
            if let Some(value) = self.generate_field(field, pinned)? {
                members.push((field.name.clone(), value));
            }
        }
        if let Some(union) = union {
            members.extend(self.generate_variant(union, pinned)?);
        }
        if let Some(schema) = structure.unknown_fields() {
            let unknown_fields = self.generate_value(schema, None)?;
            let is_unknown = |(key, _): &&(String, Document)| !structure.declares_key(key);
            members.extend(unknown_fields.entries().iter().filter(is_unknown).cloned());
        }
        if let Some(PinnedValue { steps: [PathStep::Key(key)], value: Some(value) }) = pinned
            && structure.find_field_index(key).is_none()
        {
            members.push((key.clone(), value.clone()));
        }
        Ok(members)
    }

    /// A field's value, or `None` to leave it out.
    pub(super) fn generate_field(
        &mut self,
        field: &Field,
        pinned: Option<PinnedValue<'_>>,
    ) -> CheckResult<Option<Document>> {
        let pinned = pinned.filter(|pinned| pinned.starts_at_field(&field.name)).map(PinnedValue::descend);
        let may_be_absent = !field.is_required() && pinned.is_none();
        if matches!(pinned, Some(PinnedValue { steps: [], value: None }))
            || may_be_absent && (self.is_minimal || self.rng.u8(..4) == 0)
        {
            return Ok(None);
        }
        match self.generate_value(&field.schema, pinned) {
            Err(_) if may_be_absent => Ok(None),
            generated => {
                generated.map(Some).map_err(|violation| violation.within(PathSegment::Key(&field.name)))
            }
        }
    }

    fn choose_length(
        &mut self,
        lengths: LengthBounds,
        pinned: Option<PinnedValue<'_>>,
    ) -> CheckResult<usize> {
        let extra_length =
            if self.is_minimal { 0 } else { self.rng.u8(..if self.uses_full_range { 12 } else { 4 }) };
        let length =
            lengths.min.saturating_add(extra_length.into()).max(pinned.is_some().into()).min(lengths.max);
        self.charge_budget(length).map(|()| length)
    }

    /// Generates a list of `length` elements, or fewer if no more valid elements are found.
    pub fn generate_list(
        &mut self,
        list: &ListSchema,
        length: usize,
        pinned: Option<PinnedValue<'_>>,
    ) -> CheckResult<Document> {
        let mut seen_elements = HashSet::new();
        let elements = self.generate_elements(length, list.lengths.min, pinned, |generator, pinned| {
            if !list.is_unique() {
                return generator.generate_value(&list.element, pinned);
            }
            generator.retry(|generator| {
                let element = generator.generate_value(&list.element, pinned)?;
                require_distinct(&mut seen_elements, compute_identity(&list.element, &element))?;
                Ok(element)
            })
        })?;
        Ok(Document::Array(elements))
    }

    /// Generates a map of `length` entries, or fewer if no more valid entries are found.
    pub fn generate_map(
        &mut self,
        map: &MapSchema,
        length: usize,
        pinned: Option<PinnedValue<'_>>,
    ) -> CheckResult<Document> {
        let MapSchema { keys, value: value_schema, lengths } = map;
        let mut seen_keys = HashSet::new();
        let entries = self.generate_elements(length, lengths.min, pinned, |generator, pinned| {
            generator.retry(|generator| {
                let key = generator.generate_valid_string(keys, None)?;
                let value = generator.generate_value(value_schema, pinned)?;
                require_distinct(
                    &mut seen_keys,
                    keys.apply_normalizers(&key, &mut String::new()).to_owned(),
                )?;
                Ok((key, value))
            })
        })?;
        Ok(Document::Object(entries))
    }

    /// Generates `length` elements, the first of which has the `pinned` value. A failure after `min_length`
    /// elements ends the collection early.
    fn generate_elements<'p, T>(
        &mut self,
        length: usize,
        min_length: usize,
        pinned: Option<PinnedValue<'p>>,
        mut generate: impl FnMut(&mut Self, Option<PinnedValue<'p>>) -> CheckResult<T>,
    ) -> CheckResult<Vec<T>> {
        let mut elements = Vec::new();
        while elements.len() < length {
            let pinned = pinned.filter(|_| elements.is_empty()).map(PinnedValue::descend);
            match generate(self, pinned) {
                Ok(element) => elements.push(element),
                Err(_) if elements.len() >= min_length && pinned.is_none() => break,
                Err(violation) => return Err(violation.within(PathSegment::AnyIndex)),
            }
        }
        Ok(elements)
    }
}

fn require_distinct(seen: &mut HashSet<String>, identity: String) -> CheckResult<()> {
    if seen.insert(identity) {
        Ok(())
    } else {
        Err(Violation::new(Code::Unique, "there are too few distinct values"))
    }
}

/// Returns a key that detects most duplicate elements. Validating the record detects the rest.
fn compute_identity(schema: &ValueSchema, value: &Document) -> String {
    if let (Type::String(constraints), Document::String(text)) = (&schema.ty, value) {
        return constraints.apply_normalizers(text, &mut String::new()).to_owned();
    }
    value.clone().canonical().to_string()
}
