//! The trait that every field type implements.

use super::{Declaration, MemberVisitor};
use crate::model::{ValueSchema, ValueVisitor};
use crate::validate::{DecodeResult, ValueDecoder};

/// A type that a contract's field can have. `#[derive(Contract)]` implements it.
///
/// Each method is given the schema that was lowered from the type's own declaration.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be a field of a contract",
    label = "a contract has no such type",
    note = "a struct or an enum of your own needs `#[derive(Contract)]`"
)]
pub trait FieldCodec: Sized {
    /// What the type is, in the contract's terms.
    #[doc(hidden)]
    const DECLARATION: &'static Declaration;

    /// A value to read into, which for an optional type is what an absent key gives.
    ///
    /// Reading in place spares a struct a slot and an early return for each field, which would make
    /// its compile time quadratic. The validator rejects a record that leaves a required field unread.
    #[doc(hidden)]
    fn placeholder() -> Self;

    /// Reads a value that is known not to be null.
    #[doc(hidden)]
    fn read_value(&mut self, decoder: &mut ValueDecoder<'_>, schema: &ValueSchema) -> DecodeResult<()>;

    /// Reads a value. Only a type that overrides this is ever given a nullable schema.
    #[doc(hidden)]
    #[inline]
    fn read_field(&mut self, decoder: &mut ValueDecoder<'_>, schema: &ValueSchema) -> DecodeResult<()> {
        decoder.decode_null(schema)?;
        self.read_value(decoder, schema)
    }

    /// Calls `visit` once with the value, without validating it. It is [`Value::Invalid`](crate::model::Value::Invalid)
    /// only if no JSON decodes to it.
    #[doc(hidden)]
    fn visit_value(&self, schema: &ValueSchema, visit: &mut ValueVisitor<'_>);

    /// Whether the value stands for an absent field.
    #[doc(hidden)]
    fn is_omitted(&self, _schema: &ValueSchema) -> bool {
        false
    }

    /// Passes the value to `members` as a struct's next member.
    #[doc(hidden)]
    fn visit_member(&self, members: &mut MemberVisitor<'_, '_>) {
        members.visit_next(self);
    }
}

impl<T: FieldCodec> FieldCodec for Box<T> {
    const DECLARATION: &'static Declaration = T::DECLARATION;

    fn placeholder() -> Self {
        Box::new(T::placeholder())
    }

    fn read_value(&mut self, decoder: &mut ValueDecoder<'_>, schema: &ValueSchema) -> DecodeResult<()> {
        T::read_value(self, decoder, schema)
    }

    fn read_field(&mut self, decoder: &mut ValueDecoder<'_>, schema: &ValueSchema) -> DecodeResult<()> {
        T::read_field(self, decoder, schema)
    }

    fn visit_value(&self, schema: &ValueSchema, visit: &mut ValueVisitor<'_>) {
        T::visit_value(self, schema, visit);
    }

    fn is_omitted(&self, schema: &ValueSchema) -> bool {
        T::is_omitted(self, schema)
    }
}
