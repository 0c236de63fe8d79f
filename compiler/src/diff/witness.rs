//! The search for a record that one contract accepts and the other rejects because of one change.

use indenture_runtime::Violations;
use indenture_runtime::constraints::{LengthBounds, StringConstraints};
use indenture_runtime::json::Document;
use indenture_runtime::model::{MapSchema, StructSchema, Type, ValueSchema};

use super::Witness;
use super::differ::{ContractDiffer, Location};
use crate::sample::{
    PinnedValue, ValueGenerator, compute_possible_lengths, encode_input, list_boundary_values,
};

/// Values that distinguish many constraints.
const PROBE_VALUES: &str = r#"[null,1,1.0,0.5,-1,true,"","a"," ","A"," a","1","true",[],{},"2030-01-01T00:00:00.000001Z","2030-01-01T00:00:00"]"#;
/// The base number of random values to generate, and the maximum number of candidates to try in a record.
const CANDIDATE_COUNT: usize = 40;
/// The number of records to generate around each candidate.
const RECORDS_PER_CANDIDATE: usize = 4;

impl ContractDiffer<'_> {
    /// Finds a record that only the old contract accepts, or only the new one if `old_accepts` is false.
    pub fn find_witness(&mut self, location: &Location<'_>, old_accepts: bool) -> Option<Witness> {
        let mut sides = [(self.old, location.schemas[0]), (self.new, location.schemas[1])];
        if !old_accepts {
            sides.reverse();
        }
        let [(accepting, accepting_schema), (rejecting, rejecting_schema)] = sides;
        let generator = self.generator.reset_budget();
        let mut candidates = list_candidates(generator, accepting_schema, rejecting_schema);
        candidates.retain(|value| {
            accepting_schema.is_none_or(|schema| is_valid(generator, schema, value))
                && rejecting_schema.is_none_or(|schema| !is_valid(generator, schema, value))
        });
        let is_at_location = |violations: Violations| {
            violations.is_truncated()
                || violations.iter().any(|violation| violation.is_within(&location.input_path))
        };
        // The last candidate, `None`, omits the field.
        for value in candidates.iter().take(CANDIDATE_COUNT).map(Some).chain([None]) {
            let pinned = PinnedValue { steps: &location.steps, value };
            for attempt in 0..RECORDS_PER_CANDIDATE {
                generator.is_minimal = attempt == 0;
                let Ok(record) = generator.generate_record(accepting, Some(pinned)) else { break };
                let json = record.to_string();
                if accepting.check_json(&json).is_ok()
                    && rejecting.check_json(&json).is_err_and(is_at_location)
                {
                    return Some(Witness { record, old_accepts });
                }
            }
        }
        None
    }
}

fn is_valid(generator: &mut ValueGenerator, schema: &ValueSchema, value: &Document) -> bool {
    generator.context.validate_value(&value.to_string(), |reader| reader.validate_field(schema)).is_ok()
}

/// Lists candidate values for `accepting`, starting with those just outside the bounds of `rejecting`.
fn list_candidates(
    generator: &mut ValueGenerator,
    accepting: Option<&ValueSchema>,
    rejecting: Option<&ValueSchema>,
) -> Vec<Document> {
    let Ok(Document::Array(probe_values)) = Document::parse(PROBE_VALUES) else { return Vec::new() };
    let Some(accepting) = accepting else { return probe_values };
    generator.is_minimal = true;
    let schemas = [rejecting, Some(accepting)].into_iter().flatten();
    let mut values: Vec<_> = schemas.clone().flat_map(|schema| list_boundary_values(&schema.ty)).collect();
    if let Some(rejecting) = rejecting {
        values.extend(list_length_violations(generator, &accepting.ty, &rejecting.ty));
    }
    values.extend(probe_values);
    let mut candidates: Vec<_> = values.into_iter().map(|value| encode_input(accepting, value)).collect();
    candidates.extend(schemas.flat_map(|schema| schema.null_values.clone()));
    candidates.extend(list_random_candidates(generator, accepting, rejecting));
    candidates
}

/// Generates values for `accepting`, each with its variations and a mutation aimed at a check of `rejecting`.
fn list_random_candidates(
    generator: &mut ValueGenerator,
    accepting: &ValueSchema,
    rejecting: Option<&ValueSchema>,
) -> Vec<Document> {
    let checks = rejecting.and_then(|schema| schema.ty.as_struct()).map_or(&[][..], StructSchema::checks);
    let mut candidates = Vec::new();
    for attempt in 0..CANDIDATE_COUNT * (1 + 3 * checks.len().min(10)) {
        generator.is_minimal = attempt < 3;
        generator.uses_full_range = attempt % 4 == 3;
        let Ok(value) = generator.generate_value(accepting, None) else { break };
        candidates.extend(list_variations(&value));
        candidates.push(value.clone());
        if let Some(rejecting) = rejecting
            && !checks.is_empty()
        {
            let expr = &checks[attempt % checks.len()].formula.expr;
            let mutated = (0..=attempt % 3)
                .try_fold(value, |value, _| generator.mutate_for_check(rejecting, expr, &value, None));
            candidates.extend(mutated);
        }
    }
    generator.uses_full_range = false;
    candidates
}

/// Generates values of `accepting` that are too short or too long for `rejecting`, or that have such a map key.
fn list_length_violations(
    generator: &mut ValueGenerator,
    accepting: &Type,
    rejecting: &Type,
) -> Vec<Document> {
    match (accepting, rejecting) {
        (Type::String(accepting), Type::String(rejecting)) => {
            list_excluded_strings(generator, accepting, rejecting).into_iter().map(Document::String).collect()
        }
        (Type::Binary(accepting), Type::Binary(rejecting)) => {
            list_excluded_lengths(accepting.lengths, rejecting.lengths, 1)
                .filter_map(|length| generator.reset_budget().generate_binary(length).ok())
                .collect()
        }
        (Type::List(accepting), Type::List(rejecting)) => {
            // A list needs two elements to violate `unique`.
            let lengths = list_excluded_lengths(accepting.lengths, rejecting.lengths, 1)
                .chain(list_excluded_lengths(accepting.lengths, LengthBounds { min: 0, max: 1 }, 1));
            lengths
                .filter_map(|length| generator.reset_budget().generate_list(accepting, length, None).ok())
                .collect()
        }
        (Type::Map(accepting), Type::Map(rejecting)) => list_excluded_maps(generator, accepting, rejecting),
        (
            Type::Bool { .. }
            | Type::Int(_)
            | Type::Float(_)
            | Type::Decimal(_)
            | Type::String(_)
            | Type::Binary(_)
            | Type::Enum(_)
            | Type::Temporal(_)
            | Type::Struct(_)
            | Type::List(_)
            | Type::Map(_)
            | Type::Json(_),
            _,
        ) => Vec::new(),
    }
}

fn list_excluded_strings(
    generator: &mut ValueGenerator,
    accepting: &StringConstraints,
    rejecting: &StringConstraints,
) -> Vec<String> {
    // A pattern can exclude some lengths, so several are tried.
    let lengths = list_excluded_lengths(compute_possible_lengths(accepting, None), rejecting.lengths, 8);
    lengths
        .filter_map(|length| generator.reset_budget().generate_valid_string(accepting, Some(length)).ok())
        .collect()
}

fn list_excluded_maps(
    generator: &mut ValueGenerator,
    accepting: &MapSchema,
    rejecting: &MapSchema,
) -> Vec<Document> {
    let mut keys = list_excluded_strings(generator, &accepting.keys, &rejecting.keys);
    keys.push(" ".to_owned());
    let mut maps = Vec::new();
    for key in keys {
        if let Ok(Document::Object(mut entries)) =
            generator.generate_map(accepting, accepting.lengths.min.max(1), None)
            && let Some((first_key, _)) = entries.first_mut()
        {
            *first_key = key;
            maps.push(Document::Object(entries));
        }
    }
    let lengths = list_excluded_lengths(accepting.lengths, rejecting.lengths, 1);
    maps.extend(
        lengths.filter_map(|length| generator.reset_budget().generate_map(accepting, length, None).ok()),
    );
    maps
}

/// Lists up to `count` lengths within `accepting` on each side of `rejecting`, nearest first.
fn list_excluded_lengths(
    accepting: LengthBounds,
    rejecting: LengthBounds,
    count: usize,
) -> impl Iterator<Item = usize> {
    let shorter = (accepting.min..rejecting.min.min(accepting.max.saturating_add(1))).rev().take(count);
    let longer = (rejecting.max.saturating_add(1).max(accepting.min)..=accepting.max).take(count);
    shorter.chain(longer).filter(|&length| length < usize::MAX)
}

/// Lists other forms of a valid value: quoted, with an exponent, padded, in uppercase, blank or with duplicates.
fn list_variations(value: &Document) -> Vec<Document> {
    match value {
        Document::Number(digits) => {
            vec![Document::String(digits.clone()), Document::Number(format!("{digits}e0"))]
        }
        Document::String(text) => {
            [format!(" {text}"), text.to_uppercase(), " ".repeat(text.len())].map(Document::String).into()
        }
        Document::Array(items) if let Some(first) = items.first() => {
            vec![Document::Array(vec![first.clone(); items.len().max(2)])]
        }
        _ => Vec::new(),
    }
}
