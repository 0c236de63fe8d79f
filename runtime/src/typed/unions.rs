//! Enums with data, which are unions.

use super::{FieldCodec, MemberVisitor};
use crate::model::ValueSchema;
use crate::validate::{DecodeResult, ValueDecoder};

/// An enum that holds the tag and the variants of a union. It is the whole union, or is flattened into a
/// struct that holds the shared fields.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be flattened into a contract's struct",
    label = "this is not an enum with data",
    note = "only the variants of a union can be flattened: an enum with `#[derive(Contract)]` and a `tag`"
)]
pub trait UnionCodec: FieldCodec {
    /// The number of the union's members that it holds: the tag, and one for each variant.
    const MEMBER_COUNT: usize;

    /// Reads the member at `offset` from the tag.
    fn read_member(
        &mut self,
        decoder: &mut ValueDecoder<'_>,
        offset: usize,
        schema: &ValueSchema,
    ) -> DecodeResult<()>;

    /// Passes the tag and the selected variant to `members`.
    fn visit_variant(&self, members: &mut MemberVisitor<'_, '_>);
}
