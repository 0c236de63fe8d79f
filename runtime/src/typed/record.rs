//! A struct that is a record.

use std::cell::Cell;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::value::RawValue;

use super::{FieldCodec, Records};
use crate::json::Document;
use crate::model::{Contract, DeclarationError, Value, ValueSchema};
use crate::validate::ValidationContext;
use crate::violation::Violations;

thread_local! {
    /// Taken while in use, since a check function may itself read a record.
    static CONTEXT: Cell<Option<Box<ValidationContext>>> = const { Cell::new(None) };
}

#[inline]
fn with_context<T>(operation: impl FnOnce(&mut ValidationContext) -> T) -> T {
    let mut context = CONTEXT.take().unwrap_or_default();
    let result = operation(&mut context);
    CONTEXT.set(Some(context));
    result
}

/// The [`RecordValidatorFn`](crate::model::RecordValidatorFn) of `T`.
pub fn validate_as<T: Record>(record: Value<'_>) -> Result<(), Violations> {
    read_record::<T>(record).map(drop)
}

/// Validates `record` and reads it as a `T`, which runs its check functions.
pub(crate) fn read_record<T: Record>(record: Value<'_>) -> Result<T, Violations> {
    if let Value::Json(json) = record { T::from_json(json) } else { read_input(record, T::contract().root()) }
}

/// A struct that holds one record of a contract.
///
/// `contract!` implements it, and so does `#[derive(Contract)]` given a `name` and a `version`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the record of a contract",
    note = "a record has `#[derive(Contract)]` and `#[contract(name = \"..\", version = \"..\")]`"
)]
pub trait Record: FieldCodec {
    /// Its contract, which is assembled on first use.
    ///
    /// This fails only for mistakes that span several derived types, such as two tables with one
    /// name. The derive adds a test that calls it.
    fn try_contract() -> Result<&'static Contract, &'static DeclarationError>;

    /// Its contract.
    ///
    /// # Panics
    ///
    /// If [`Self::try_contract`] fails. So do the other methods.
    #[inline]
    fn contract() -> &'static Contract {
        unwrap_contract::<Self>(Self::try_contract())
    }

    /// Reads one JSON object, checking every rule but the uniqueness of the primary key, which needs a batch.
    fn from_json(json: impl AsRef<[u8]>) -> Result<Self, Violations> {
        let schema = Self::contract().root();
        let mut record = Self::placeholder();
        with_context(|context| {
            context.validate_record_bytes(json.as_ref(), |decoder| record.read_value(decoder, schema))
        })?;
        Ok(record)
    }

    /// Reads NDJSON a line at a time, with the verdicts that admission gives, repeated keys included.
    ///
    /// Each item is a record or its rejection, inside an `io::Result` for the stream itself.
    fn read<R: std::io::Read>(reader: R) -> Records<Self, R> {
        Records::new(reader)
    }

    /// Checks a record that was built or changed by hand, as its JSON would be checked.
    ///
    /// A value that reading would change, through `normalize` or `null_values`, is a violation too.
    fn validate(&self) -> Result<(), Violations> {
        validate_value(self, Self::contract().root())
    }

    /// The record as JSON that the contract accepts.
    ///
    /// `None` is written as null where the field is nullable, and otherwise its key is left out.
    fn to_json(&self) -> Result<String, Violations> {
        let mut json = validate_and_write(self, Self::contract().root())?;
        crate::json::join_lines_from(0, &mut json);
        Ok(json)
    }
}

/// A row of a pivot's wide table. `contract!` implements it, and so does `#[derive(Pivot)]`.
pub trait Pivot {
    /// Its contract, which is assembled on first use. It fails as [`Record::try_contract`] does.
    fn try_contract() -> Result<&'static Contract, &'static DeclarationError>;

    /// Its contract.
    ///
    /// # Panics
    ///
    /// If [`Self::try_contract`] fails.
    fn contract() -> &'static Contract {
        unwrap_contract::<Self>(Self::try_contract())
    }
}

/// An enum of a contract, or a pivot's metrics.
pub trait Variants: Sized + 'static {
    /// Every variant, in the contract's order.
    const ALL: &'static [Self];

    /// The string that stands for it in the data.
    fn as_str(&self) -> &'static str;
}

#[inline]
fn unwrap_contract<T: ?Sized>(contract: Result<&'static Contract, &DeclarationError>) -> &'static Contract {
    contract.unwrap_or_else(|error| panic!("`{}` has no valid contract: {error}", std::any::type_name::<T>()))
}

fn read_input<T: FieldCodec>(input: Value<'_>, schema: &ValueSchema) -> Result<T, Violations> {
    let mut value = T::placeholder();
    with_context(|context| context.validate_input(input, |decoder| value.read_field(decoder, schema)))?;
    Ok(value)
}

/// Validates `value` by reading it into a new `T`, which runs its check functions.
fn validate_value<T: FieldCodec>(value: &T, schema: &ValueSchema) -> Result<(), Violations> {
    let mut result = Ok(());
    value.visit_value(schema, &mut |input| result = read_input::<T>(input, schema).map(drop));
    result
}

fn validate_and_write<T: FieldCodec>(value: &T, schema: &ValueSchema) -> Result<String, Violations> {
    validate_value(value, schema)?;
    let mut json = String::new();
    let mut result = Ok(());
    value.visit_value(schema, &mut |input| result = input.write_json(&mut json));
    result?;
    Ok(json)
}

/// A type's schema, unless it has none.
type SchemaResult<'a> = Result<&'a ValueSchema, &'a DeclarationError>;

/// `Serialize` for a value of this schema, which fails if it breaks a rule.
pub fn serialize<S: Serializer>(
    value: &impl FieldCodec,
    schema: SchemaResult<'_>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let json = validate_and_write(value, schema.map_err(ser::Error::custom)?).map_err(ser::Error::custom)?;
    Document::parse(&json).map_err(ser::Error::custom)?.serialize(serializer)
}

/// `Deserialize` for a value of this schema. It takes the source text, so that no digit is lost.
pub fn deserialize<'de, T: FieldCodec, D: Deserializer<'de>>(
    schema: SchemaResult<'_>,
    deserializer: D,
) -> Result<T, D::Error> {
    let json = Box::<RawValue>::deserialize(deserializer)?;
    read_input(Value::Json(json.get()), schema.map_err(de::Error::custom)?).map_err(de::Error::custom)
}
