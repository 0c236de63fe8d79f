//! Arrow arrays of any depth as input values.

use std::ops::Range;

use arrow_array::{Array, ArrayRef, BooleanArray, StringViewArray};
use arrow_buffer::{NullBuffer, OffsetBuffer};

use super::scalars::Scalars;
use crate::json::Document;
use crate::model::{
    ChildKey, ChildVisitor, Container, Field, StructSchema, Value, ValueSchema, ValueVisitor, visit_variant,
};
use crate::violation::{Code, Violation};

/// One array, prepared for its field.
pub(crate) struct ArrayValues<'a> {
    pub nulls: Option<NullBuffer>,
    pub data: ArrayData<'a>,
    /// Whether it has the decoded values of an `encoded` field.
    pub is_decoded: bool,
    /// The array itself, if it holds scalars.
    pub array: Option<ArrayRef>,
    /// Its index among the arrays of its batch, struct or list, if it is one of them.
    pub column_index: Option<usize>,
}

pub(crate) enum ArrayData<'a> {
    Null,
    Scalars(Scalars),
    Struct(Members<'a>),
    /// A variant's detail table, and the index in it of each row that has the variant.
    VariantTable(Members<'a>, Vec<u32>),
    List(Box<Items<'a>>),
}

/// The members of a struct array, or the columns of a batch.
pub(crate) struct Members<'a>(pub Vec<Member<'a>>);

pub(crate) struct Member<'a> {
    pub key: MemberKey<'a>,
    pub values: ArrayValues<'a>,
    pub null_meaning: NullMeaning,
}

pub(crate) enum MemberKey<'a> {
    /// The field with this index.
    Field(&'a StructSchema, usize),
    /// The `_extra` column of this struct.
    Extra(&'a StructSchema),
    /// A column that the contract does not name.
    Unknown(String),
    /// A variant of a union.
    Variant(&'a Field),
    /// The struct column of a variant, which must be null in the given rows.
    VariantColumn(&'a Field, NullBuffer),
}

/// What a null in a member's array stands for.
pub(crate) enum NullMeaning {
    Null,
    Absent,
    /// Whichever the field's `_present` column says.
    Tracked(BooleanArray),
}

/// The elements of a list array, or the entries of a map.
pub(crate) struct Items<'a> {
    /// The first offset corresponds to index 0 of `keys` and `values`.
    pub offsets: OffsetBuffer<i64>,
    /// The keys, if it is a map.
    pub keys: Option<StringViewArray>,
    pub values: ArrayValues<'a>,
}

impl<'a> ArrayValues<'a> {
    pub fn new(nulls: Option<NullBuffer>, data: ArrayData<'a>) -> Self {
        Self { nulls, data, is_decoded: false, array: None, column_index: None }
    }

    /// Marks the values as decoded, if `schema` is `encoded`.
    pub fn mark_decoded(self, schema: &ValueSchema) -> Self {
        Self { is_decoded: schema.encoded, ..self }
    }

    fn is_null(&self, row: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row))
    }

    pub fn visit_value(&self, row: usize, visit: &mut ValueVisitor<'_>) {
        if self.is_null(row) {
            visit(Value::Null);
        } else if self.is_decoded {
            self.data.visit_value(row, &mut |value| visit(Value::Decoded(&value)));
        } else {
            self.data.visit_value(row, visit);
        }
    }
}

impl ArrayData<'_> {
    fn visit_value(&self, row: usize, visit: &mut ValueVisitor<'_>) {
        match self {
            Self::Null => visit(Value::Null),
            Self::Scalars(scalars) => scalars.visit_value(row, visit),
            Self::Struct(members) => visit(Value::Object(members, row)),
            Self::VariantTable(members, rows) => visit(Value::Object(members, rows[row] as usize)),
            Self::List(items) if items.keys.is_some() => visit(Value::Object(&**items, row)),
            Self::List(items) => visit(Value::Array(&**items, row)),
        }
    }
}

impl Container for Members<'_> {
    fn visit_children(&self, row: usize, visit: &mut ChildVisitor<'_>) {
        for member in &self.0 {
            member.visit(row, visit);
        }
    }
}

impl Member<'_> {
    /// Whether it is an unknown column whose values were not read, because `unknown: drop` discards them.
    pub fn is_dropped(&self) -> bool {
        matches!(
            (&self.values, &self.null_meaning),
            (ArrayValues { nulls: None, data: ArrayData::Null, .. }, NullMeaning::Null)
        )
    }

    fn visit(&self, row: usize, visit: &mut ChildVisitor<'_>) {
        // The flag is checked for each row, because it is validly null inside a null struct.
        let has_valid_flag = match &self.null_meaning {
            NullMeaning::Absent if self.values.is_null(row) => return,
            NullMeaning::Null | NullMeaning::Absent => true,
            NullMeaning::Tracked(flags) if flags.is_null(row) => false,
            NullMeaning::Tracked(flags) if !flags.value(row) && self.values.is_null(row) => return,
            NullMeaning::Tracked(flags) => flags.value(row),
        };
        let key = match &self.key {
            MemberKey::Field(structure, index) => ChildKey::Field(structure, *index),
            MemberKey::Unknown(name) => ChildKey::Name(name),
            MemberKey::VariantColumn(variant, other_rows) if other_rows.is_valid(row) => {
                let violation = Violation::new(Code::ExtraKey, "the tag names another variant");
                let key = ChildKey::Name(&variant.name);
                return self
                    .values
                    .visit_value(row, &mut |value| visit(key, Value::Invalid(&violation, &value)));
            }
            MemberKey::Variant(variant) | MemberKey::VariantColumn(variant, _) => {
                return self.values.visit_value(row, &mut |value| visit_variant(variant, value, visit));
            }
            MemberKey::Extra(structure) => {
                return self.values.visit_value(row, &mut |value| visit_extra(structure, value, visit));
            }
        };
        if has_valid_flag {
            self.values.visit_value(row, &mut |value| visit(key, value));
        } else {
            let violation =
                Violation::new(Code::Type, "its `_present` column is null, or false beside a value");
            self.values.visit_value(row, &mut |value| visit(key, Value::Invalid(&violation, &value)));
        }
    }
}

/// Visits `_extra`, which must be an object without any key that `structure` declares.
fn visit_extra(structure: &StructSchema, value: Value<'_>, visit: &mut ChildVisitor<'_>) {
    let mut json = String::new();
    if value.write_json(&mut json).is_ok()
        && let Ok(Document::Object(entries)) = Document::parse(&json)
        && entries.iter().all(|(key, _)| !structure.declares_key(key))
    {
        return visit(ChildKey::Extra, Value::Json(&json));
    }
    let violation = Violation::new(Code::Type, "expected an object of fields that the contract doesn't name");
    visit(ChildKey::Extra, Value::Invalid(&violation, &value));
}

impl Items<'_> {
    fn get_range(&self, row: usize) -> Range<usize> {
        let first_offset = self.offsets[0];
        (self.offsets[row] - first_offset) as usize..(self.offsets[row + 1] - first_offset) as usize
    }
}

impl Container for Items<'_> {
    fn visit_children(&self, row: usize, visit: &mut ChildVisitor<'_>) {
        for index in self.get_range(row) {
            self.values.visit_value(index, &mut |value| match &self.keys {
                None => visit(ChildKey::Element, value),
                Some(keys) if keys.is_valid(index) => visit(ChildKey::Entry(Some(keys.value(index))), value),
                Some(_) => {
                    let violation = Violation::new(Code::Null, "a key must not be null");
                    visit(ChildKey::Entry(None), Value::Invalid(&violation, &value));
                }
            });
        }
    }
}
