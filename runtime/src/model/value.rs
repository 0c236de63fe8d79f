//! Input values that are not JSON text: Arrow rows, columns, defaults and Rust values.

use std::fmt;

use super::{StructSchema, Type, ValueSchema};
use crate::constraints::{FloatConstraints, TemporalConstraints};
use crate::json::Document;
use crate::violation::{Violation, Violations};

/// A borrowed value that has not been validated yet. The validator treats it exactly as it treats the
/// JSON that [`Self::write_json`] gives.
#[derive(Debug, Clone, Copy)]
pub enum Value<'a> {
    /// Null.
    Null,
    /// A Boolean.
    Bool(bool),
    /// An integer or a decimal: `units` / 10^`scale`.
    Scaled {
        /// The digits.
        units: i128,
        /// The number of digits after the decimal point.
        scale: u32,
    },
    /// A float, with the constraints that determine its JSON. It is exactly a value of their type.
    Float(f64, &'a FloatConstraints),
    /// Nanoseconds since 1970, since midnight or in a duration, with the constraints that determine their JSON.
    Temporal(i128, &'a TemporalConstraints),
    /// A string.
    String(&'a str),
    /// Bytes, whose JSON is a base64 string.
    Binary(&'a [u8]),
    /// Input that is JSON text already. Inside a container it must be one valid value.
    Json(&'a str),
    /// A list: the children of a container at a row index.
    Array(&'a dyn Container, usize),
    /// A struct or a map: the children of a container at a row index.
    Object(&'a dyn Container, usize),
    /// The decoded value of an `encoded` field. Its JSON is a string that holds the inner value's JSON.
    Decoded(&'a Value<'a>),
    /// Input that no JSON represents, with the value that is written in its place.
    Invalid(&'a Violation, &'a Value<'a>),
}

impl<'a> Value<'a> {
    /// The integer, decimal or temporal value that `field_type` stores as `units`.
    #[inline(always)]
    pub(crate) fn from_units(units: i128, field_type: &'a Type) -> Self {
        if let Type::Temporal(constraints) = field_type {
            return Self::Temporal(units * constraints.kind.unit_nanos(), constraints);
        }
        let scale = if let Type::Decimal(constraints) = field_type { constraints.scale } else { 0 };
        Self::Scaled { units, scale }
    }
}

/// What identifies a child in its [`Container`].
#[derive(Debug, Clone, Copy)]
pub enum ChildKey<'a> {
    /// The next element of a list.
    Element,
    /// The field with this index in [`StructSchema::fields`].
    Field(&'a StructSchema, usize),
    /// A key that has not been matched with a field.
    Name(&'a str),
    /// The key of a map entry. `None` is a null key, whose value is [`Value::Invalid`].
    Entry(Option<&'a str>),
    /// The `_extra` member: a [`Value::Json`] object whose members belong to the enclosing struct.
    Extra,
}

/// A callback that receives one value.
pub type ValueVisitor<'v> = dyn FnMut(Value<'_>) + 'v;

/// A callback that receives each child of a [`Container`].
pub type ChildVisitor<'v> = dyn FnMut(ChildKey<'_>, Value<'_>) + 'v;

/// A source of lists, structs or maps.
pub trait Container {
    /// Calls `visit` for each element, member or entry at `row`, in order. Absent members are skipped.
    fn visit_children(&self, row: usize, visit: &mut ChildVisitor<'_>);
}

/// A closure is a container with one row.
impl<F: Fn(&mut ChildVisitor<'_>)> Container for F {
    fn visit_children(&self, _row: usize, visit: &mut ChildVisitor<'_>) {
        self(visit);
    }
}

impl fmt::Debug for dyn Container + '_ {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Container")
    }
}

/// Evaluates a default in Rust code and passes it to the visitor. It makes no call if the default is an
/// absent field.
pub type DefaultFn = fn(&ValueSchema, &mut ValueVisitor<'_>);

/// Validates a record by reading it as a Rust type, which runs that type's check functions.
pub type RecordValidatorFn = fn(Value<'_>) -> Result<(), Violations>;

impl<'a> From<&'a Document> for Value<'a> {
    #[inline]
    fn from(document: &'a Document) -> Self {
        match document {
            Document::Null => Self::Null,
            Document::Bool(value) => Self::Bool(*value),
            Document::Number(digits) => Self::Json(digits),
            Document::String(text) => Self::String(text),
            Document::Array(_) => Self::Array(document, 0),
            Document::Object(_) => Self::Object(document, 0),
        }
    }
}

impl Container for Document {
    fn visit_children(&self, _row: usize, visit: &mut ChildVisitor<'_>) {
        for item in self.items() {
            visit(ChildKey::Element, item.into());
        }
        for (key, value) in self.entries() {
            visit(ChildKey::Name(key), value.into());
        }
    }
}
