//! Lists and maps.

use std::collections::{BTreeMap, HashMap};
use std::hash::BuildHasher;

use indexmap::IndexMap;

use super::values::{find_normalization_violation, panic_on_schema_mismatch, visit_checked, visit_child};
use super::{Declaration, FieldCodec};
use crate::model::{ChildKey, ChildVisitor, Type, Value, ValueSchema, ValueVisitor};
use crate::validate::{DecodeResult, ValueDecoder};

impl<T: FieldCodec> FieldCodec for Vec<T> {
    const DECLARATION: &'static Declaration = &Declaration::List(T::DECLARATION);

    fn placeholder() -> Self {
        Self::new()
    }

    fn read_value(&mut self, decoder: &mut ValueDecoder<'_>, schema: &ValueSchema) -> DecodeResult<()> {
        // Moving an element that has only just been written would stall on those writes.
        decoder.decode_list(
            schema,
            #[inline(always)]
            |decoder, element| {
                let last = self.len();
                self.push(T::placeholder());
                self[last].read_field(decoder, element)
            },
        )
    }

    fn visit_value(&self, schema: &ValueSchema, visit: &mut ValueVisitor<'_>) {
        let Type::List(list) = &schema.ty else { panic_on_schema_mismatch(schema) };
        let visit_elements = |visit: &mut ChildVisitor<'_>| {
            for element in self {
                visit_child(element, &list.element, &mut |value| visit(ChildKey::Element, value));
            }
        };
        visit(Value::Array(&visit_elements, 0));
    }
}

macro_rules! impl_map {
    ($map:ident $(, $hasher:ident)?) => {
        impl<T: FieldCodec $(, $hasher: BuildHasher + Default)?> FieldCodec for $map<String, T $(, $hasher)?> {
            const DECLARATION: &'static Declaration = &Declaration::Map(T::DECLARATION);

            fn placeholder() -> Self {
                Self::default()
            }

            fn read_value(&mut self, decoder: &mut ValueDecoder<'_>, schema: &ValueSchema) -> DecodeResult<()> {
                decoder.decode_map(schema, |decoder, key, value_schema| {
                    read_entry_value(decoder, value_schema).map(|value| drop(self.insert(key.to_owned(), value)))
                })
            }

            fn visit_value(&self, schema: &ValueSchema, visit: &mut ValueVisitor<'_>) {
                visit_map(self.iter(), schema, visit);
            }
        }
    };
}

impl_map!(IndexMap, S);
impl_map!(HashMap, S);
impl_map!(BTreeMap);

#[inline(always)]
fn read_entry_value<T: FieldCodec>(decoder: &mut ValueDecoder<'_>, schema: &ValueSchema) -> DecodeResult<T> {
    let mut value = T::placeholder();
    value.read_field(decoder, schema)?;
    Ok(value)
}

fn visit_map<'a, T: FieldCodec + 'a>(
    entries: impl Iterator<Item = (&'a String, &'a T)> + Clone,
    schema: &ValueSchema,
    visit: &mut ValueVisitor<'_>,
) {
    let Type::Map(map) = &schema.ty else { panic_on_schema_mismatch(schema) };
    let visit_entries = |visit: &mut ChildVisitor<'_>| {
        for (key, entry) in entries.clone() {
            let violation = find_normalization_violation(key, &map.keys, "its key");
            let visit_entry: &mut ValueVisitor<'_> = &mut |value| visit(ChildKey::Entry(Some(key)), value);
            visit_child(entry, &map.value, &mut |value| {
                visit_checked(value, violation.as_ref(), visit_entry)
            });
        }
    };
    visit(Value::Object(&visit_entries, 0));
}
