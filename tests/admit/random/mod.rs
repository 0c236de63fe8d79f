//! Seeded random contracts, their valid and invalid records, and corrupted JSON text.

mod arrays;
mod contracts;
mod formulas;
mod records;
mod scalars;

use fastrand::Rng;

pub use self::arrays::disguise_batch;
use self::contracts::{
    FieldDefinition, StructDefinition, TypeDefinition, UnionDefinition, ValueDefinition, VariantDefinition,
};
pub use self::contracts::{RandomContract, Variant};
pub use self::formulas::{FormulaGenerator, OPERAND_FIELDS};
use self::records::RecordGenerator;
pub use self::records::{DefectKind, RandomRecord};
use self::scalars::{CONSTRAINED_SCALARS, UNCONSTRAINED_SCALARS};

/// Values at this depth are scalars.
const MAX_DEPTH: usize = 4;

/// The byte sequences that corruption inserts, separated by `|`.
const INSERTIONS: &[u8] = b"|\"|\\|{|}|[|]|,|:| |\t|0|1|-|+|.|e|null|true|\\u|\\ud83d|\\ude00|\\u0041|\
    \xff|\xc3|\x00|\x1f|\x7f|NaN|\"x\":1,";

pub struct RandomGenerator {
    rng: Rng,
    /// The suffix of the last field or table name, which makes each name unique.
    name_count: usize,
    allows_encoded_fields: bool,
}

impl RandomGenerator {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), name_count: 0, allows_encoded_fields: true }
    }

    /// Generates no `encoded` field, since one is not written back in its input notation.
    pub fn without_encoded_fields(seed: u64) -> Self {
        Self { allows_encoded_fields: false, ..Self::new(seed) }
    }

    pub fn generate_contract(&mut self) -> RandomContract {
        RandomContract { record: self.generate_struct(0, true), has_primary_key: self.rng.bool() }
    }

    pub fn generate_record(
        &mut self,
        contract: &RandomContract,
        id: usize,
        requested_defect: Option<DefectKind>,
    ) -> RandomRecord {
        RecordGenerator::new(&mut self.rng, requested_defect).generate(contract, id)
    }

    /// Returns valid records as JSON. The `id` of each is its index.
    pub fn generate_valid_records(&mut self, contract: &RandomContract, record_count: usize) -> Vec<String> {
        (0..record_count).map(|id| self.generate_record(contract, id, None).json).collect()
    }

    /// Returns the body of a new contract, and valid records of it.
    pub fn generate_batch(&mut self, record_count: usize) -> (String, Vec<String>) {
        let contract = self.generate_contract();
        (contract.format_body(Variant::Complete), self.generate_valid_records(&contract, record_count))
    }

    /// Returns `record` with a few bytes inserted, removed or replaced. It inserts no line break.
    pub fn corrupt_record(&mut self, record: &str) -> Vec<u8> {
        let insertions: Vec<_> = INSERTIONS.split(|&byte| byte == b'|').collect();
        let mut bytes = record.as_bytes().to_vec();
        for _ in 0..self.rng.usize(1..3) {
            let start = self.rng.usize(..=bytes.len());
            let end = bytes.len().min(start + self.rng.usize(..3));
            bytes.splice(start..end, self.rng.choice(&insertions).unwrap().iter().copied());
        }
        bytes
    }

    fn generate_name(&mut self, prefixes: &[&str]) -> String {
        self.name_count += 1;
        format!("{}{}", self.rng.choice(prefixes).unwrap(), self.name_count)
    }

    fn generate_struct(&mut self, depth: usize, allows_tables: bool) -> StructDefinition {
        let field_count = self.rng.usize(1..5);
        StructDefinition {
            fields: (0..field_count).map(|_| self.generate_field(depth + 1, allows_tables)).collect(),
            has_check: self.rng.u8(..4) == 0,
            is_flattened: false,
            keeps_unknown_fields: false,
            union: None,
        }
    }

    fn generate_union(&mut self, depth: usize, allows_tables: bool) -> StructDefinition {
        let is_external = self.rng.u8(..3) == 0;
        let mut union = self.generate_struct(depth, allows_tables);
        union.fields.truncate(if is_external { 0 } else { self.rng.usize(..3) });
        union.has_check &= !is_external;
        let mut variants = Vec::new();
        for _ in 0..self.rng.usize(1..4) {
            let mut members = self.generate_struct(depth + 1, allows_tables);
            members.fields.truncate(self.rng.usize(..4));
            // The fields of the check would be both shared and the variant's own.
            members.has_check &= !union.has_check;
            members.keeps_unknown_fields = self.rng.u8(..4) == 0;
            members.is_flattened = !members.keeps_unknown_fields && self.rng.u8(..4) == 0;
            let table = (allows_tables && self.rng.bool()).then(|| self.generate_name(&["t"]));
            variants.push(VariantDefinition { name: self.generate_name(&["v", "é-"]), table, members });
        }
        StructDefinition { union: Some(UnionDefinition { is_external, variants }), ..union }
    }

    fn generate_field(&mut self, depth: usize, allows_tables: bool) -> FieldDefinition {
        let mut value = self.generate_value(depth, allows_tables);
        if let TypeDefinition::Struct(members) = &mut value.ty {
            members.is_flattened = self.rng.u8(..3) == 0;
            members.keeps_unknown_fields = !members.is_flattened && self.rng.bool();
        }
        let is_optional = self.rng.u8(..3) == 0;
        FieldDefinition {
            name: self.generate_name(&["f", "a_name_of_over_sixteen_bytes_", "é +"]),
            tracks_presence: is_optional && value.is_nullable && self.rng.bool(),
            value,
            is_optional,
        }
    }

    fn generate_value(&mut self, depth: usize, allows_tables: bool) -> ValueDefinition {
        let ty = match self.rng.usize(..if depth < MAX_DEPTH { 12 } else { 5 }) {
            ..3 => TypeDefinition::Scalar(self.rng.choice(UNCONSTRAINED_SCALARS).unwrap()),
            3..5 => TypeDefinition::Scalar(self.rng.choice(CONSTRAINED_SCALARS).unwrap()),
            5..7 => TypeDefinition::Struct(self.generate_struct(depth, allows_tables)),
            7..10 => self.generate_list(depth, allows_tables),
            10 => TypeDefinition::Struct(self.generate_union(depth, allows_tables)),
            _ => TypeDefinition::Map {
                element: Box::new(self.generate_value(depth + 1, false)),
                has_length_bounds: self.rng.u8(..3) == 0,
            },
        };
        let is_scalar = matches!(ty, TypeDefinition::Scalar(_));
        let is_encoded = self.allows_encoded_fields && !is_scalar && self.rng.u8(..6) == 0;
        ValueDefinition { ty, is_nullable: self.rng.u8(..3) == 0, is_encoded }
    }

    fn generate_list(&mut self, depth: usize, allows_tables: bool) -> TypeDefinition {
        let table = (allows_tables && self.rng.bool()).then(|| self.generate_name(&["t"]));
        let mut element = self.generate_value(depth + 1, table.is_some());
        // A row of a detail table can't be a null struct.
        if table.is_some() && matches!(element.ty, TypeDefinition::Struct(_)) {
            element.is_nullable = false;
        }
        // The tables of two nested unnamed lists would both need the column `value_index`.
        if let TypeDefinition::List { table: inner_table @ Some(_), element: inner_element, .. } =
            &mut element.ty
        {
            *inner_table = None;
            **inner_element = self.generate_value(MAX_DEPTH, false);
        }
        TypeDefinition::List { element: Box::new(element), table, has_length_bounds: self.rng.u8(..3) == 0 }
    }
}
