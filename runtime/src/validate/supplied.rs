//! The members of a struct that do not come from the record: partition values, defaults and computed columns.

use super::arena::{CapturedStruct, CapturedValue};
use super::evaluate::{Evaluator, ExprValue};
use super::object::{DecodeMember, ObjectDecoder};
use super::{DecodeResult, ValueDecoder};
use crate::model::{Check, PartitionField, PartitionValue, Value};
use crate::violation::path::PathSegment;
use crate::violation::{Code, Violation};

impl ObjectDecoder<'_> {
    /// Decodes `value` as the member at `index`. It is never `encoded`.
    pub(super) fn supply_value(
        &mut self,
        index: usize,
        value: Value<'_>,
        decoder: &mut ValueDecoder<'_>,
        decode_member: &mut DecodeMember<'_>,
    ) -> DecodeResult<()> {
        let schema = &self.structure.members()[index].schema;
        let result = decode_member(&mut decoder.with_value(&value), index, schema);
        self.add_result(index, result, decoder)
    }

    fn reject_member(
        &mut self,
        index: usize,
        violation: Violation,
        decoder: &mut ValueDecoder<'_>,
    ) -> DecodeResult<()> {
        self.add_result(index, Err(decoder.reject(violation)), decoder)
    }

    /// Supplies each partition value that the record lacks, and compares those that it has.
    #[inline(never)]
    pub(super) fn supply_partition_fields(
        &mut self,
        decoder: &mut ValueDecoder<'_>,
        decode_member: &mut DecodeMember<'_>,
    ) -> DecodeResult<()> {
        for &PartitionField { index, ref value } in &self.structure.partition_fields {
            let bit = 1 << (index % 64);
            let is_in_record = *self.get_seen_mask(index / 64) & bit != 0;
            let value = match value {
                PartitionValue::String(text) => Some(Value::String(text)),
                PartitionValue::Json(json) => Some(Value::Json(json)),
                PartitionValue::Absent => None,
                PartitionValue::Invalid(violation) => {
                    *self.get_seen_mask(index / 64) |= bit;
                    self.reject_member(index, violation.clone(), decoder)?;
                    continue;
                }
            };
            if is_in_record {
                if !value.is_some_and(|value| self.matches_partition(index, value, decoder)) {
                    let message = "the value differs from that of the partition directory";
                    self.reject_member(index, Violation::new(Code::Partition, message), decoder)?;
                }
            } else if let Some(value) = value {
                self.decode_field(index, &mut decoder.with_value(&value), decode_member)?;
            }
        }
        Ok(())
    }

    /// Whether the record's value of a field equals `value`. An invalid one has a violation already.
    fn matches_partition(&self, index: usize, value: Value<'_>, decoder: &mut ValueDecoder<'_>) -> bool {
        let schema = &self.structure.members()[index].schema;
        let record_value = decoder.context.arena.get_slot(self.first_slot + index);
        if record_value == CapturedValue::Absent {
            return true;
        }
        let is_valid = decoder.with_value(&value).validate_field(schema).is_ok();
        let arena = &decoder.context.arena;
        is_valid && arena.are_equal(record_value, arena.last, schema)
    }

    /// Supplies the default of each absent field, or rejects the field if it is required.
    pub(super) fn supply_defaults(
        &mut self,
        decoder: &mut ValueDecoder<'_>,
        decode_member: &mut DecodeMember<'_>,
    ) -> DecodeResult<()> {
        for (word_index, needed_mask) in self.structure.needed_mask.iter().enumerate() {
            let mut absent_mask = needed_mask & !*self.get_seen_mask(word_index);
            while absent_mask != 0 {
                let index = word_index * 64 + absent_mask.trailing_zeros() as usize;
                absent_mask &= absent_mask - 1;
                self.supply_default(index, decoder, decode_member)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn supply_default(
        &mut self,
        index: usize,
        decoder: &mut ValueDecoder<'_>,
        decode_member: &mut DecodeMember<'_>,
    ) -> DecodeResult<()> {
        let field = &self.structure.members()[index];
        if let Some(evaluate_default) = field.default_function {
            let mut result = Ok(());
            evaluate_default(&field.schema, &mut |value| {
                result = self.supply_value(index, value, decoder, decode_member);
            });
            result
        } else if let Some(default) = &field.default {
            self.supply_value(index, default.into(), decoder, decode_member)
        } else {
            self.reject_member(index, Violation::new(Code::Missing, "a required field is absent"), decoder)
        }
    }

    /// Supplies the computed columns and then runs the checks, which may read them.
    pub(super) fn evaluate_formulas(
        &mut self,
        decoder: &mut ValueDecoder<'_>,
        decode_member: &mut DecodeMember<'_>,
    ) -> DecodeResult<()> {
        let make_overflow_violation =
            || Violation::new(Code::Overflow, "the result is too large for its type, or not a number");
        let mut buffer = std::mem::take(&mut decoder.context.computed);
        for (index, field, formula) in self.structure.computed() {
            let operands = CapturedStruct { arena: &decoder.context.arena, first_slot: self.first_slot };
            let result = Evaluator(operands).evaluate(&formula.expr);
            let Ok(value) = result.and_then(|result| result.to_value(&field.schema.ty, &mut buffer)) else {
                return self.reject_member(index, make_overflow_violation(), decoder);
            };
            self.supply_value(index, value, decoder, decode_member)?;
        }
        decoder.context.computed = buffer;
        for Check { name, formula } in self.structure.checks() {
            let operands = CapturedStruct { arena: &decoder.context.arena, first_slot: self.first_slot };
            let violation = match Evaluator(operands).evaluate(&formula.expr) {
                Ok(ExprValue::Bool(false)) => {
                    Violation::new(Code::Check, format!("`{}` must hold", formula.source))
                }
                Ok(_) => continue,
                Err(_) => make_overflow_violation(),
            };
            let error = decoder.reject(violation);
            self.status.add_child_error(error, PathSegment::Key(name), &mut decoder.context.collector)?;
        }
        Ok(())
    }
}
