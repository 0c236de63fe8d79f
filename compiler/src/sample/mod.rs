//! Generation of synthetic records that a contract accepts.
//!
//! Values are generated to fit their constraints and then run through the validator, so every returned
//! record is valid even where generation is only approximate.

mod checks;
mod generator;
mod json;
mod pattern;
mod scalars;
mod strings;
mod unions;

use std::collections::HashSet;

pub(crate) use generator::{PathStep, PinnedValue, ValueGenerator, encode_input};
use indenture_runtime::json::Document;
use indenture_runtime::{Code, Contract, Violation};
pub(crate) use pattern::compute_possible_lengths;
pub(crate) use scalars::{float_to_json, list_boundary_values};

/// The number of invalid records after which [`Sampler::record`] fails.
const MAX_FAILURES: usize = 20;

/// Generates valid records with distinct primary keys. The same seed gives the same records.
///
/// If no valid record is found, the error is the violation of the last attempt.
pub struct Sampler<'a> {
    contract: &'a Contract,
    generator: ValueGenerator,
    primary_keys: HashSet<String>,
}

impl<'a> Sampler<'a> {
    /// Creates a sampler for `contract`. For a pivot, it generates the rows of the long table.
    pub fn new(contract: &'a Contract, seed: u64) -> Self {
        Self { contract, generator: ValueGenerator::new(seed), primary_keys: HashSet::new() }
    }

    /// Generates the next record.
    pub fn record(&mut self) -> Result<Document, Violation> {
        let mut failure_count = 0;
        let mut duplicate_count = 0;
        // Finding the last unused key of a small range takes about as many attempts as there are keys.
        while duplicate_count < 1000 + 20 * self.primary_keys.len() {
            self.generator.uses_full_range = duplicate_count > 0;
            match self.generate_keyed_record() {
                Ok((record, primary_key)) => {
                    if primary_key.is_none_or(|key| self.primary_keys.insert(key)) {
                        return Ok(record);
                    }
                    duplicate_count += 1;
                }
                Err(violation) if failure_count == MAX_FAILURES => return Err(violation),
                Err(_) => failure_count += 1,
            }
        }
        Err(Violation::new(Code::DuplicateKey, "no unused primary key is left"))
    }

    /// Generates a validated record, and returns it with its primary key if the contract has one.
    fn generate_keyed_record(&mut self) -> Result<(Document, Option<String>), Violation> {
        let record = self.generator.generate_record(self.contract, None)?;
        let stored = self.generator.context.validate_and_store(self.contract, &record.to_string());
        let stored = stored.map_err(|violations| violations.first().clone())?;
        Ok((record, stored.format_key(self.contract)))
    }
}
