//! Mutates random contracts at any depth, and checks that `diff` reports every effect that validation shows.

use fastrand::Rng;
use indenture_compiler::Sampler;
use indenture_compiler::diff::{Breakage, Bump, diff};
use indenture_runtime::Contract;
use indenture_runtime::json::Document;
use indenture_runtime::model::{Type, UnknownPolicy, ValueSchema};
use indenture_runtime::validate::ValidationContext;

use crate::diff::diff_bodies;
use crate::support::compile;

const NUMBER: &[&[&str]] = &[
    &["min: 0", "min: 1", "exclusive_min: 0"],
    &["max: 9", "max: 100", "exclusive_max: 9"],
    &["coerce: true", "coerce: numbers"],
];
const LENGTHS: [&[&str]; 2] = [&["min_length: 1", "min_length: 2"], &["max_length: 2", "max_length: 5"]];
/// Types, each with groups of options, of which a definition has at most one each.
const TYPES: &[(&[&str], &[&[&str]])] = &[
    (
        &[
            "int8",
            "int64",
            "uint8",
            "float32",
            "float64",
            "decimal, precision: 5, scale: 0",
            "decimal, precision: 9, scale: 2",
        ],
        NUMBER,
    ),
    (
        &["string"],
        &[
            LENGTHS[0],
            LENGTHS[1],
            &["pattern: ^a", "pattern: '^[A-Z]*$'"],
            &["non_blank: true"],
            &["normalize: [trim]", "normalize: [uppercase]"],
        ],
    ),
    (
        &[
            "enum, values: [a, b]",
            "enum, values: [b, a]",
            "enum, values: [a, b, c]",
            "bool",
            "json",
            "string, format: ipv4",
        ],
        &[],
    ),
    (
        &["date", "date, format: '%d/%m/%Y'", "date, format: '%m/%d/%Y'"],
        &[&["min: 2030-06-01", "max: 2030-06-01"]],
    ),
    (&["datetime", "datetime, unit: ms", "datetime, unit: ns", "datetime, zone: none", "time"], &[]),
    (
        &["datetime"],
        &[
            &["zone: Europe/Oslo", "zone: Asia/Tokyo"],
            &["format: [iso8601, epoch_s]", "format: [epoch_s, iso8601]", "format: epoch_us, coerce: true"],
        ],
    ),
    (&["duration", "duration, unit: ms"], &[&["min: PT0S", "max: PT1H"]]),
    (&["binary"], &LENGTHS),
    (
        &["list"],
        &[LENGTHS[0], LENGTHS[1], &["unique: true"], &["table: NAME", "table: NAME_b"], &["encoded: json"]],
    ),
    (&["map"], &[LENGTHS[1], &["keys: { max_length: 3 }", "keys: { normalize: [uppercase] }"]]),
    (
        &["struct"],
        &[
            &["unknown: drop", "unknown: keep"],
            &["flatten: true"],
            &["checks: { c: n > 3 }", "checks: { c: n < 90 }"],
            &["computed: { m: n + 1 }", "computed: { m: n * 2 }"],
        ],
    ),
];
const ANY_FIELD: &[&[&str]] = &[
    &["optional: true", "default: 1", "default: 2", "default: a"],
    &["nullable: true", "nullable: true, null_values: [1, a]"],
    &["column: NAME_c", "track_presence: true"],
];

/// Generates a contract from a sequence of choices, so that changing one choice is a mutation.
struct Choices {
    values: Vec<usize>,
    next: usize,
}

impl Choices {
    fn choose_index(&mut self, count: usize) -> usize {
        self.next += 1;
        self.values[self.next - 1] % count
    }

    /// Each node of the type tree has 16 choices of its own, so that a mutation affects no other node.
    fn generate_definition(&mut self, node_index: usize, is_field: bool) -> String {
        self.next = node_index * 16;
        let is_nested = node_index < 4 && self.choose_index(2) == 0;
        let (names, groups) = TYPES[if is_nested { 5 + self.choose_index(3) } else { self.choose_index(5) }];
        self.next = node_index * 16 + 3;
        let mut keys = vec![format!("type: {}", names[self.choose_index(names.len())])];
        let common_groups = ANY_FIELD.iter().filter(|group| is_field || group[0].starts_with("nullable"));
        for group in common_groups.chain(groups) {
            if let Some(option) = group.get(self.choose_index(group.len() * 3)) {
                keys.push(option.replace("NAME", &format!("t{node_index}")));
            }
        }
        match names[0] {
            "struct" => keys.push(self.generate_fields(node_index)),
            "list" | "map" => {
                keys.push(format!("of: {}", self.generate_definition(node_index * 2 + 1, false)))
            }
            _ => {}
        }
        format!("{{ {} }}", keys.join(", "))
    }

    /// Variant 0 omits the field `b`, and variant 1 reorders the fields.
    fn generate_fields(&mut self, node_index: usize) -> String {
        self.next = node_index * 16 + 15;
        let variant = self.choose_index(6);
        let mut fields =
            vec!["n: int8".to_owned(), format!("a: {}", self.generate_definition(node_index * 2 + 1, true))];
        if variant > 0 {
            fields.push(format!("b: {}", self.generate_definition(node_index * 2 + 2, true)));
        }
        if variant == 1 {
            fields.rotate_left(1);
        }
        format!("fields: {{ {} }}", fields.join(", "))
    }
}

/// Lists the table, name and type of every column and nested field.
fn list_columns(contract: &Contract) -> Vec<String> {
    let snapshot = contract.snapshot();
    let mut table = "";
    let mut columns = Vec::new();
    for line in
        snapshot.lines().skip_while(|line| !line.starts_with("table ")).filter(|line| !line.is_empty())
    {
        table = line.strip_prefix("table ").unwrap_or(table);
        columns.push(format!("{table} {}", line.trim_end_matches(", nullable")));
    }
    columns
}

/// Removes the fields that only `new` declares from `value`, which leaves what a consumer of `old` reads.
/// They stay where `old` has `unknown: keep`, since its consumers read them from `_extra`.
fn remove_added_fields(value: &mut Document, old: &ValueSchema, new: &ValueSchema) {
    if new.encoded
        && let Some(mut decoded) = value.as_str().and_then(|json| Document::parse(json).ok())
        && matches!(decoded, Document::Array(_))
    {
        remove_added_fields(&mut decoded, old, new);
        *value = Document::String(decoded.to_string());
        return;
    }
    if let (Type::Struct(old), Type::Struct(new), Document::Object(members)) = (&old.ty, &new.ty, &mut *value)
    {
        members.retain_mut(|(name, member)| match (old.find_field_index(name), new.find_field_index(name)) {
            (Some(old_index), Some(new_index)) => {
                remove_added_fields(member, &old.fields()[old_index].schema, &new.fields()[new_index].schema);
                true
            }
            _ => old.unknown() == UnknownPolicy::Keep,
        });
    } else if let (Type::List(old), Type::List(new), Document::Array(items)) = (&old.ty, &new.ty, &mut *value)
    {
        for item in items {
            remove_added_fields(item, &old.element, &new.element);
        }
    } else if let (Type::Map(old), Type::Map(new), Document::Object(entries)) = (&old.ty, &new.ty, value) {
        for (_, entry) in entries {
            remove_added_fields(entry, &old.value, &new.value);
        }
    }
}

/// The effects of a change that sampled records show.
#[derive(Debug)]
struct Observation {
    breaks: Breakage,
    /// The lowest bump that covers the records that only the new contract accepts.
    min_bump: Bump,
}

fn observe_change(old: &Contract, new: &Contract) -> Observation {
    let new_columns = list_columns(new);
    let loses_column = list_columns(old).iter().any(|column| !new_columns.contains(column));
    let mut breaks = Breakage { producers: false, consumers: loses_column };
    let mut min_bump = Bump::None;
    let mut context = ValidationContext::default();
    for contract in [old, new] {
        let mut sampler = Sampler::new(contract, 0);
        for mut record in (0..40).map_while(|_| sampler.record().ok()) {
            let json = record.to_string();
            match (context.validate_and_store(old, &json), context.validate_and_store(new, &json)) {
                (Ok(old_stored), Ok(new_stored)) => breaks.consumers |= !old_stored.agrees_with(&new_stored),
                (Ok(_), Err(_)) => breaks.producers = true,
                (Err(_), _) => {
                    // It is only an addition if the rest of the record satisfies the old contract.
                    remove_added_fields(&mut record, old.root(), new.root());
                    let is_addition = old.check_json(record.to_string()).is_ok();
                    min_bump = min_bump.max(if is_addition { Bump::Minor } else { Bump::Major });
                }
            }
        }
    }
    Observation { breaks, min_bump }
}

#[test]
fn diff_reports_every_observed_effect() {
    let mut rng = Rng::with_seed(7);
    let mut break_count = 0;
    let mut addition_count = 0;
    for _ in 0..std::env::var("MUTATIONS").map_or(2500, |count| count.parse().unwrap()) {
        let mut choices = Choices { values: (0..160).map(|_| rng.usize(..5040)).collect(), next: 0 };
        let old_body = choices.generate_fields(0);
        for _ in 0..rng.usize(1..6) {
            choices.values[rng.usize(15..144)] = rng.usize(..5040);
        }
        let new_body = choices.generate_fields(0);
        if old_body == new_body {
            continue;
        }
        let (Ok(old), Ok(new)) = (compile(&old_body), compile(&new_body)) else { continue };
        assert_eq!(diff(&new.contract, &new.contract).bump, Bump::None);
        crate::interchange::assert_odcs_round_trip(&new.contract);

        let comparison = diff_bodies(&old_body, &new_body);
        let observed = observe_change(&old.contract, &new.contract);
        let context = format!("{old_body}\n{new_body}\n{comparison}\n{observed:?}");
        if observed.breaks.producers {
            assert!(comparison.changes.iter().any(|change| change.breaks.producers), "{context}");
        }
        if observed.breaks.consumers {
            assert!(comparison.changes.iter().any(|change| change.breaks.consumers), "{context}");
        }
        assert!(comparison.bump >= observed.min_bump, "{context}");
        break_count += usize::from(observed.breaks != Breakage::NOBODY);
        addition_count += usize::from(observed.min_bump == Bump::Minor && comparison.bump == Bump::Minor);
    }
    assert!(break_count > 100, "{break_count}");
    assert!(addition_count > 0, "no mutation was a pure addition");
}
