//! Generation of `json` values.

use indenture_runtime::constraints::{CheckResult, StringConstraints};
use indenture_runtime::json::Document;
use indenture_runtime::model::{JsonConstraints, JsonReference};
use indenture_runtime::{Code, Violation};

use super::ValueGenerator;

/// The maximum number of references that a generated value is inside.
const MAX_REFERENCE_DEPTH: usize = 16;

impl ValueGenerator {
    /// Generates a value from one of `constraints`, so that it is likely to satisfy them all.
    pub(super) fn generate_json(&mut self, constraints: &JsonConstraints) -> CheckResult<Document> {
        let JsonConstraints {
            constants,
            all_of,
            any_of,
            one_of,
            none_of: _,
            prefix_items,
            key_patterns,
            rest: _,
            reference,
            definitions: _,
        } = constraints;
        if let Some(constant) = self.choose_one(constants.iter().collect()) {
            return Ok(constant.clone());
        }
        if let Some(reference) = reference {
            return self.generate_referenced(reference);
        }
        if let Some(schema) = self.choose_one(all_of.iter().chain(any_of).chain(one_of).collect()) {
            return self.generate_value(schema, None);
        }
        if !prefix_items.is_empty() {
            return prefix_items.iter().map(|schema| self.generate_value(schema, None)).collect();
        }
        if let Some((pattern, schema)) = self.choose_one(key_patterns.iter().collect()) {
            let keys = StringConstraints { pattern: Some(pattern.clone()), ..StringConstraints::default() };
            let entry = (self.generate_valid_string(&keys, None)?, self.generate_value(schema, None)?);
            return Ok(Document::Object(vec![entry]));
        }
        Ok(self.generate_any_json())
    }

    /// Values become minimal below the first reference, so that a recursive definition ends.
    fn generate_referenced(&mut self, reference: &JsonReference) -> CheckResult<Document> {
        let definitions =
            reference.definitions.upgrade().filter(|_| self.reference_depth < MAX_REFERENCE_DEPTH);
        let definitions =
            definitions.ok_or(Violation::new(Code::TooDeep, "its definition has no shallow value"))?;
        let was_minimal = self.is_minimal;
        self.is_minimal |= self.reference_depth > 0;
        self.reference_depth += 1;
        let value = self.generate_value(&definitions[reference.index].1, None);
        self.reference_depth -= 1;
        self.is_minimal = was_minimal;
        value
    }

    fn generate_any_json(&mut self) -> Document {
        let limit = if self.uses_full_range { u32::MAX } else { 100 };
        let number = Document::from(self.rng.u32(..limit) as usize);
        match self.choose_index(4) {
            0 => Document::Object(vec![("n".to_owned(), number)]),
            1 => Document::Array(vec![number]),
            2 => Document::String(number.to_string()),
            _ => number,
        }
    }
}
