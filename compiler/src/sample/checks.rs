//! Generation of structs whose checks hold. Random values rarely satisfy `total == a + b`, so a field
//! is set from the other operand of the comparison.

use indenture_runtime::constraints::CheckResult;
use indenture_runtime::json::Document;
use indenture_runtime::model::{Access, Expr, StructSchema, Type, ValueSchema};
use indenture_runtime::validate::ExprValue;
use indenture_runtime::violation::path::PathSegment;

use super::generator::{MAX_ATTEMPTS, PinnedValue, ValueGenerator};
use super::scalars::{float_to_json, units_to_json};

/// The base number of mutations tried on one generated struct.
const MAX_REPAIRS: usize = MAX_ATTEMPTS / 2;

/// A comparison between a field and another expression.
struct Comparison<'e> {
    field_accesses: &'e [Access],
    /// The factor by which the field's units are scaled for the comparison.
    scale_factor: i128,
    other_operand: &'e Expr,
}

impl ValueGenerator {
    pub(super) fn generate_struct(
        &mut self,
        structure: &StructSchema,
        schema: &ValueSchema,
        pinned: Option<PinnedValue<'_>>,
    ) -> CheckResult<Document> {
        if structure.checks().is_empty() && structure.computed().next().is_none() {
            return self.generate_fields(structure, pinned).map(Document::Object);
        }
        self.retry(|generator| {
            let mut value = Document::Object(generator.generate_fields(structure, pinned)?);
            let mut failed = generator.list_failed_checks(schema, &value);
            for _ in 0..MAX_REPAIRS + 4 * structure.checks().len() {
                let Some(check) = failed.first().and_then(|&first| structure.checks().get(first)) else {
                    break;
                };
                generator.charge_budget(structure.fields().len())?;
                let Some(mutated) = generator.mutate_for_check(schema, &check.formula.expr, &value, pinned)
                else {
                    continue;
                };
                let still_failed = generator.list_failed_checks(schema, &mutated);
                if still_failed.len() <= failed.len()
                    && still_failed.iter().all(|&check| check < structure.checks().len())
                {
                    value = mutated;
                    failed = still_failed;
                }
            }
            generator.validate_candidate(schema, value)
        })
    }

    /// Returns the indices of the failing checks. Any other violation gives the number of checks as its index.
    fn list_failed_checks(&mut self, schema: &ValueSchema, value: &Document) -> Vec<usize> {
        let checks = schema.ty.as_struct().map_or(&[][..], StructSchema::checks);
        let Err(violations) =
            self.context.validate_value(&value.to_string(), |reader| reader.validate_value(schema))
        else {
            return Vec::new();
        };
        let find_check_index =
            |path: &str| checks.iter().position(|check| PathSegment::Key(&check.name).append_to("") == path);
        violations.iter().map(|violation| find_check_index(&violation.path).unwrap_or(checks.len())).collect()
    }

    /// Returns the struct `value` with one field changed: usually to a value at or near the other operand of
    /// a comparison in `expr`, and otherwise to a random value.
    pub fn mutate_for_check(
        &mut self,
        schema: &ValueSchema,
        expr: &Expr,
        value: &Document,
        pinned: Option<PinnedValue<'_>>,
    ) -> Option<Document> {
        let structure = schema.ty.as_struct()?;
        let mut comparisons = Vec::new();
        collect_comparisons(expr, &mut comparisons);
        comparisons.retain(|comparison| {
            let Some(Access::Member(index)) = comparison.field_accesses.first() else { return false };
            let Some(field) = structure.fields().get(*index) else { return false };
            !pinned.is_some_and(|pinned| pinned.starts_at_field(&field.name))
        });
        if !comparisons.is_empty() && self.rng.u8(..4) > 0 {
            let comparison = &comparisons[self.choose_index(comparisons.len())];
            self.set_compared_field(schema, comparison, value)
        } else {
            self.regenerate_random_field(structure, value, pinned)
        }
    }

    fn set_compared_field(
        &mut self,
        schema: &ValueSchema,
        comparison: &Comparison<'_>,
        value: &Document,
    ) -> Option<Document> {
        let mut mutated = value.clone();
        let (field_schema, field_value) = resolve_accesses(schema, &mut mutated, comparison.field_accesses)?;
        // Validation captures the values that `evaluate` reads.
        _ = self.context.validate_value(&value.to_string(), |reader| reader.validate_value(schema));
        let offset = [0, 0, 1, -1, self.rng.i128(-100..100)][self.rng.u8(..5) as usize];
        *field_value = match self.context.evaluate(comparison.other_operand)? {
            ExprValue::Scaled(units) => {
                units_to_json(&field_schema.ty, (units / comparison.scale_factor).checked_add(offset)?)?
            }
            ExprValue::Float(number) if let Type::Float(constraints) = &field_schema.ty => {
                float_to_json(constraints, number + offset as f64)?
            }
            ExprValue::String(text) => Document::String(text.to_owned() + if offset > 0 { "a" } else { "" }),
            ExprValue::Bool(flag) => Document::Bool(flag == (offset == 0)),
            _ => return None,
        };
        Some(mutated)
    }

    fn regenerate_random_field(
        &mut self,
        structure: &StructSchema,
        value: &Document,
        pinned: Option<PinnedValue<'_>>,
    ) -> Option<Document> {
        let field = self.choose_one(
            structure.as_union().map_or(structure.fields(), |union| union.shared).iter().collect(),
        )?;
        let was_minimal = std::mem::replace(&mut self.is_minimal, false);
        let generated = self.generate_field(field, pinned);
        self.is_minimal = was_minimal;
        let Document::Object(mut members) = value.clone() else { return None };
        let member_index = members.iter().position(|(key, _)| *key == field.name);
        match (member_index, generated.ok()?) {
            (Some(index), Some(field_value)) => members[index].1 = field_value,
            (Some(index), None) => _ = members.remove(index),
            (None, Some(field_value)) => members.push((field.name.clone(), field_value)),
            (None, None) => {}
        }
        Some(Document::Object(members))
    }
}

/// Appends a comparison for each operand in `expr` that is a field.
fn collect_comparisons<'e>(expr: &'e Expr, comparisons: &mut Vec<Comparison<'e>>) {
    match expr {
        Expr::Compare(_, operands) => {
            let [left, right] = &**operands;
            for (operand, other_operand) in [(left, right), (right, left)] {
                if let Some((field_accesses, scale_factor)) = find_field_read(operand) {
                    comparisons.push(Comparison { field_accesses, scale_factor, other_operand });
                }
            }
        }
        Expr::Logic(_, operands) => {
            for operand in operands.iter() {
                collect_comparisons(operand, comparisons);
            }
        }
        Expr::Not(operand) => collect_comparisons(operand, comparisons),
        _ => {}
    }
}

/// Returns the accesses and the scale factor of `operand`, if it reads a field.
fn find_field_read(operand: &Expr) -> Option<(&[Access], i128)> {
    match operand {
        Expr::Read(accesses) => Some((accesses, 1)),
        Expr::Saturate(inner, factor) => Some((find_field_read(inner)?.0, *factor)),
        Expr::EnumValue(inner, _) => find_field_read(inner),
        _ => None,
    }
}

/// Returns the schema and the part of `value` that `accesses` lead to. An absent field is inserted as null.
fn resolve_accesses<'s, 'v>(
    schema: &'s ValueSchema,
    value: &'v mut Document,
    accesses: &[Access],
) -> Option<(&'s ValueSchema, &'v mut Document)> {
    let Some((access, remaining)) = accesses.split_first() else { return Some((schema, value)) };
    match *access {
        Access::Member(field_index) => {
            let field = schema.ty.as_struct()?.fields().get(field_index)?;
            let Document::Object(members) = value else { return None };
            let (_, field_value) = match members.iter().position(|(key, _)| *key == field.name) {
                Some(index) => &mut members[index],
                None => members.push_mut((field.name.clone(), Document::Null)),
            };
            resolve_accesses(&field.schema, field_value, remaining)
        }
        Access::Element(index) => {
            let (Type::List(list), Document::Array(items)) = (&schema.ty, value) else { return None };
            resolve_accesses(&list.element, items.get_mut(index)?, remaining)
        }
    }
}
