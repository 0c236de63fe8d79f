//! Random records of a random contract, each with at most one defect.

use fastrand::Rng;
use indenture::Code;

use super::contracts::{RandomContract, StructDefinition, TypeDefinition, UnionDefinition, ValueDefinition};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum DefectKind {
    /// A value of the right type violates a bound, a length, a pattern, a format, an enum or a check.
    Constraint,
    /// A required field or an element is null, and is not nullable.
    NullInRequired,
    /// An optional field is null, and is not nullable.
    NullInOptional,
    /// A required field that is not nullable is absent.
    MissingNonNullable,
    /// A required field that is nullable is absent.
    MissingNullable,
    WrongType,
    UnknownField,
    /// The primary key is that of the record with `id` 0.
    DuplicateKey,
}

#[derive(Debug, Clone, Copy)]
pub struct Defect {
    pub kind: DefectKind,
    /// The code of the record's only violation.
    pub code: Code,
    /// Whether the defect is in a field of the record itself, and not inside that field's value.
    pub is_top_level: bool,
}

pub struct RandomRecord {
    pub json: String,
    pub defect: Option<Defect>,
}

pub struct RecordGenerator<'a> {
    rng: &'a mut Rng,
    requested_defect: Option<DefectKind>,
    defect: Option<Defect>,
}

impl<'a> RecordGenerator<'a> {
    pub fn new(rng: &'a mut Rng, requested_defect: Option<DefectKind>) -> Self {
        Self { rng, requested_defect, defect: None }
    }

    /// The record is valid if none of its values was selected for the requested defect.
    pub fn generate(mut self, contract: &RandomContract, id: usize) -> RandomRecord {
        let is_duplicate = contract.has_primary_key
            && id > 0
            && self.inject_defect(DefectKind::DuplicateKey, Code::DuplicateKey, 0);
        let mut entries = vec![format!("\"id\":{}", if is_duplicate { 0 } else { id })];
        entries.extend(self.generate_entries(&contract.record, 0));
        RandomRecord { json: format_object(&entries), defect: self.defect }
    }

    /// Decides whether the caller generates a defect of this `kind`, and records it if so.
    fn inject_defect(&mut self, kind: DefectKind, code: Code, depth: usize) -> bool {
        let is_selected =
            self.requested_defect == Some(kind) && self.defect.is_none() && self.rng.u8(..3) == 0;
        if is_selected {
            self.defect = Some(Defect { kind, code, is_top_level: depth == 0 });
        }
        is_selected
    }

    fn generate_entries(&mut self, definition: &StructDefinition, depth: usize) -> Vec<String> {
        let mut entries = Vec::new();
        for field in &definition.fields {
            let is_nullable = field.value.is_nullable;
            let is_absent = if field.is_optional {
                // Without `track_presence`, an absent nullable field would be written back as null.
                (field.tracks_presence || !is_nullable) && self.rng.bool()
            } else {
                let kind =
                    if is_nullable { DefectKind::MissingNullable } else { DefectKind::MissingNonNullable };
                self.inject_defect(kind, Code::Missing, depth)
            };
            if !is_absent {
                let value = self.generate_value(&field.value, field.is_optional, depth);
                entries.push(format!("\"{}\":{value}", field.name));
            }
        }
        if definition.has_check {
            let low = self.rng.i32(-9..9);
            let high = if self.inject_defect(DefectKind::Constraint, Code::Check, depth) {
                (low - 1).to_string()
            } else {
                // A check passes if its result is null.
                self.rng.choice([low.to_string(), (low + 1).to_string(), "null".to_owned()]).unwrap()
            };
            entries.extend([format!("\"low\":{low}"), format!("\"high\":{high}")]);
        }
        if let Some(union) = &definition.union {
            return self.add_variant(entries, union, depth);
        }
        if self.rng.u8(..4) == 0 {
            self.rng.shuffle(&mut entries);
        }
        let has_unknown_field = if definition.keeps_unknown_fields {
            self.rng.bool()
        } else {
            self.inject_defect(DefectKind::UnknownField, Code::ExtraKey, depth)
        };
        if has_unknown_field {
            entries.push(r#""other":[1.50]"#.to_owned());
        }
        entries
    }

    /// Adds the entries of a random variant of `union` to those of its shared fields.
    fn add_variant(
        &mut self,
        mut entries: Vec<String>,
        union: &UnionDefinition,
        depth: usize,
    ) -> Vec<String> {
        let variant = self.rng.choice(&union.variants).unwrap();
        let variant_entries = self.generate_entries(&variant.members, depth);
        if union.is_external {
            return vec![format!("\"{}\":{}", variant.name, format_object(&variant_entries))];
        }
        entries.push(format!("\"kind\":\"{}\"", variant.name));
        entries.extend(variant_entries);
        if self.rng.bool() {
            self.rng.shuffle(&mut entries);
        }
        entries
    }

    fn generate_value(&mut self, definition: &ValueDefinition, is_optional: bool, depth: usize) -> String {
        let is_null = if definition.is_nullable {
            self.rng.u8(..3) == 0
        } else {
            let kind = if is_optional { DefectKind::NullInOptional } else { DefectKind::NullInRequired };
            self.inject_defect(kind, Code::Null, depth)
        };
        if is_null {
            return "null".to_owned();
        }
        let json = self.generate_non_null(&definition.ty, depth);
        if definition.is_encoded { serde_json::to_string(&json).unwrap() } else { json }
    }

    fn generate_non_null(&mut self, ty: &TypeDefinition, depth: usize) -> String {
        let has_type =
            |type_keys| matches!(ty, TypeDefinition::Scalar(scalar) if scalar.type_keys == type_keys);
        if !has_type("type: json") && self.inject_defect(DefectKind::WrongType, Code::Type, depth) {
            return if has_type("type: bool") { "1" } else { "true" }.to_owned();
        }
        match ty {
            TypeDefinition::Scalar(scalar) => {
                if let Some(&(json, code)) = self.rng.choice(scalar.invalid_values)
                    && self.inject_defect(DefectKind::Constraint, code, depth)
                {
                    return json.to_owned();
                }
                self.rng.choice(scalar.valid_values).unwrap().to_string()
            }
            TypeDefinition::Struct(members) => format_object(&self.generate_entries(members, depth + 1)),
            TypeDefinition::List { element, has_length_bounds, .. } => {
                format!("[{}]", self.generate_elements(element, *has_length_bounds, depth).join(","))
            }
            TypeDefinition::Map { element, has_length_bounds } => {
                let values = self.generate_elements(element, *has_length_bounds, depth);
                // The keys descend, so that sorting them would be detected.
                let entries =
                    values.iter().enumerate().rev().map(|(index, value)| format!("\"k{index}\":{value}"));
                format_object(&Vec::from_iter(entries))
            }
        }
    }

    fn generate_elements(
        &mut self,
        element: &ValueDefinition,
        has_length_bounds: bool,
        depth: usize,
    ) -> Vec<String> {
        let length = if !has_length_bounds {
            self.rng.usize(..4)
        } else if self.inject_defect(DefectKind::Constraint, Code::Length, depth) {
            self.rng.choice([0, 3]).unwrap()
        } else {
            self.rng.usize(1..=2)
        };
        (0..length).map(|_| self.generate_value(element, false, depth + 1)).collect()
    }
}

fn format_object(entries: &[String]) -> String {
    format!("{{{}}}", entries.join(","))
}
