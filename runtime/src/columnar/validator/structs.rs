//! Validates struct columns: which members are present or null, their defaults, and their formulas.

use arrow_array::Array;
use arrow_buffer::{BooleanBuffer, NullBuffer};

use super::decoded::{build_constant_column, fill_rows, have_equal_values};
use super::{ColumnValidator, Findings};
use crate::columnar::arrow_records::{Member, MemberKey, Members, NullMeaning};
use crate::columnar::{DenseColumn, DenseData, apply_formulas};
use crate::model::{Field, FieldRole, PartitionValue, StructSchema, Value};

impl ColumnValidator<'_> {
    pub(super) fn validate_struct(
        &mut self,
        members: &Members<'_>,
        structure: &StructSchema,
        nulls: Option<NullBuffer>,
        findings: &mut Findings,
    ) -> DenseColumn {
        let row_count = findings.row_count();
        // The record validator supplies an external tag, and checks an empty `_extra`.
        if structure.requires_extra || structure.as_union().is_some_and(|union| union.is_external()) {
            findings.mark_valid_rows(nulls.as_ref());
            return DenseColumn::new_null(row_count);
        }
        let members_by_index = self.index_members(members, structure, nulls.as_ref(), findings);
        let null_column = DenseColumn::new_null(row_count);
        let mut columns = Vec::with_capacity(members_by_index.len());
        self.depth += 1;
        for (index, (field, member)) in structure.members().iter().zip(members_by_index).enumerate() {
            let mut column = match member {
                Some(member) => self.validate_values(&member.values, &field.schema, nulls.as_ref(), findings),
                None => null_column.clone(),
            };
            if matches!(field.role, FieldRole::Declared) {
                let presence = find_presence(member, field, nulls.as_ref(), findings);
                match structure.partition_fields.iter().find(|supplied| supplied.index == index) {
                    Some(supplied) => {
                        supply_partition(&mut column, field, &supplied.value, &presence, findings)
                    }
                    None => supply_default(&mut column, field, &presence, nulls.as_ref(), findings),
                }
                column.presence = field.track_presence.then_some(presence);
            }
            columns.push(column);
        }
        if let Some(union) = structure.as_union() {
            self.validate_variants(members, union, &mut columns, findings);
        }
        self.depth -= 1;
        let mut column = DenseColumn::new(row_count, nulls, DenseData::Struct(columns));
        if structure.has_formulas {
            findings.mark_rows(&apply_formulas(structure, &mut column), None);
        }
        column
    }

    /// The input of each member of `structure`. The unknown columns and `_extra` are handled here.
    fn index_members<'m, 's>(
        &mut self,
        members: &'m Members<'s>,
        structure: &StructSchema,
        nulls: Option<&NullBuffer>,
        findings: &mut Findings,
    ) -> Vec<Option<&'m Member<'s>>> {
        let mut members_by_index = vec![None; structure.members().len()];
        for member in &members.0 {
            match &member.key {
                MemberKey::Field(_, index) => members_by_index[*index] = Some(member),
                MemberKey::Variant(_) | MemberKey::VariantColumn(..) => {}
                MemberKey::Unknown(name) if member.is_dropped() && !structure.declares_key(name) => {
                    findings.count_dropped_field(nulls);
                    if nulls.map_or(0, NullBuffer::null_count) < findings.row_count() {
                        self.context.add_dropped_name(structure, name);
                    }
                }
                // The record validator applies the `unknown` policy, and builds the JSON of `_extra`.
                MemberKey::Unknown(_) | MemberKey::Extra(_) => {
                    let is_null_absent = matches!(member.null_meaning, NullMeaning::Absent);
                    let absent_rows = member.values.nulls.as_ref().filter(|_| is_null_absent);
                    findings.mark_valid_rows(NullBuffer::union(nulls, absent_rows).as_ref());
                }
            }
        }
        members_by_index
    }
}

/// Puts the default of `field` in the rows that lack it. Only a constant scalar is supplied here.
fn supply_default(
    column: &mut DenseColumn,
    field: &Field,
    presence: &BooleanBuffer,
    parent_nulls: Option<&NullBuffer>,
    findings: &mut Findings,
) {
    let parent_count = column.row_count - parent_nulls.map_or(0, NullBuffer::null_count);
    if field.optional && field.default_function.is_none() || presence.count_set_bits() == parent_count {
        return;
    }
    let absent_rows = parent_nulls.map_or_else(|| !presence, |nulls| &!presence & nulls.inner());
    let default = field.default.as_ref().filter(|_| field.default_function.is_none());
    match default.and_then(|default| build_constant_column(default.into(), field, column.row_count)) {
        Some(constant) => fill_rows(column, &absent_rows, &constant),
        None => findings.mark_rows(&absent_rows, None),
    }
}

/// Supplies the value of a `key=value` directory, with which the records' own values must agree.
fn supply_partition(
    column: &mut DenseColumn,
    field: &Field,
    value: &PartitionValue,
    presence: &BooleanBuffer,
    findings: &mut Findings,
) {
    let value = match value {
        PartitionValue::String(text) => Some(Value::String(text)),
        PartitionValue::Json(json) => Some(Value::Json(json)),
        PartitionValue::Absent | PartitionValue::Invalid(_) => None,
    };
    let value = value.filter(|_| !field.schema.encoded);
    match value.and_then(|value| build_constant_column(value, field, column.row_count)) {
        Some(constant) if !presence.has_true() => *column = constant,
        Some(constant) if have_equal_values(column, &constant) => {}
        _ => findings.mark_valid_rows(None),
    }
}

/// The rows that have `field`, null or not. A null that the field does not allow is marked as suspect.
fn find_presence(
    member: Option<&Member<'_>>,
    field: &Field,
    parent_nulls: Option<&NullBuffer>,
    findings: &mut Findings,
) -> BooleanBuffer {
    let row_count = findings.row_count();
    let Some(member) = member else { return BooleanBuffer::new_unset(row_count) };
    let nulls = member.values.nulls.as_ref();
    let has_value = nulls.map_or_else(|| BooleanBuffer::new_set(row_count), |nulls| nulls.inner().clone());
    let presence = match &member.null_meaning {
        NullMeaning::Null => BooleanBuffer::new_set(row_count),
        NullMeaning::Absent => has_value.clone(),
        NullMeaning::Tracked(flags) => {
            if let Some(flag_nulls) = flags.nulls() {
                findings.mark_rows(&!flag_nulls.inner(), parent_nulls);
            }
            findings.mark_rows(&(&has_value & &!flags.values()), parent_nulls);
            flags.values().clone()
        }
    };
    if nulls.is_some() && !field.schema.nullable {
        findings.mark_rows(&(&presence & &!&has_value), parent_nulls);
    }
    parent_nulls.map_or_else(|| presence.clone(), |nulls| &presence & nulls.inner())
}
