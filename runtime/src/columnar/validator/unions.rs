//! Validates the variants of a union column, each in the rows whose tag selects it.

use arrow_array::cast::AsArray;
use arrow_buffer::{BooleanBuffer, NullBuffer};

use super::{ColumnValidator, Findings};
use crate::columnar::arrow_records::{Member, MemberKey, Members};
use crate::columnar::from_array::convert_keys;
use crate::columnar::{DenseColumn, DenseData};
use crate::model::UnionFields;

impl ColumnValidator<'_> {
    /// Replaces the variants among the `columns` of an internally tagged `union`, whose tag has been validated.
    pub(super) fn validate_variants(
        &mut self,
        members: &Members<'_>,
        union: UnionFields<'_>,
        columns: &mut [DenseColumn],
        findings: &mut Findings,
    ) {
        let DenseColumn { nulls: tag_nulls, data: DenseData::Scalars(tags), .. } =
            columns[union.tag_index()].clone()
        else {
            return;
        };
        let variant_indices = convert_keys(tags.as_any_dictionary().keys(), None);
        let mut variant_members = members.0.iter().filter(|member| is_variant(member));
        for (variant_index, variant) in union.variants.iter().enumerate() {
            let is_selected = |row: usize| variant_indices[row] as usize == variant_index;
            let selected_rows =
                NullBuffer::new(BooleanBuffer::collect_bool(variant_indices.len(), is_selected));
            let selected_rows = NullBuffer::union(Some(&selected_rows), tag_nulls.as_ref());
            let member = variant_members.next().expect("each variant is matched, in order");
            let column =
                self.validate_values(&member.values, &variant.schema, selected_rows.as_ref(), findings);
            // The variant must have a value in exactly the selected rows.
            let to_validity = |nulls: Option<NullBuffer>| {
                nulls.map_or_else(|| BooleanBuffer::new_set(variant_indices.len()), NullBuffer::into_inner)
            };
            let misplaced_rows = &to_validity(member.values.nulls.clone()) ^ &to_validity(selected_rows);
            findings.mark_rows(&misplaced_rows, tag_nulls.as_ref());
            columns[union.get_member_index(variant_index)] = column;
        }
    }
}

fn is_variant(member: &Member<'_>) -> bool {
    matches!(member.key, MemberKey::Variant(_) | MemberKey::VariantColumn(..))
}
