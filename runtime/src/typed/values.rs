//! Derived structs and enums as input values.

use super::FieldCodec;
use crate::constraints::StringConstraints;
use crate::json::Document;
use crate::model::{
    ChildKey, ChildVisitor, FieldRole, StructSchema, Type, Value, ValueSchema, ValueVisitor, visit_variant,
};
use crate::violation::{Code, Violation};

/// Receives a struct's members, in the contract's order.
pub struct MemberVisitor<'a, 'v> {
    structure: &'a StructSchema,
    next_index: usize,
    visit: &'a mut ChildVisitor<'v>,
}

impl std::fmt::Debug for MemberVisitor<'_, '_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("MemberVisitor").field("next_index", &self.next_index).finish_non_exhaustive()
    }
}

/// Calls `visit` with the struct whose members `visit_members` lists.
pub fn visit_struct(
    schema: &ValueSchema,
    visit: &mut ValueVisitor<'_>,
    visit_members: &dyn Fn(&mut MemberVisitor<'_, '_>),
) {
    let structure = schema.ty.as_struct().unwrap_or_else(|| panic_on_schema_mismatch(schema));
    let container =
        |visit: &mut ChildVisitor<'_>| visit_members(&mut MemberVisitor { structure, next_index: 0, visit });
    visit(Value::Object(&container, 0));
}

/// Calls `visit` with the enum value at `index`.
pub fn visit_enum(index: usize, schema: &ValueSchema, visit: &mut ValueVisitor<'_>) {
    let Type::Enum(values) = &schema.ty else { panic_on_schema_mismatch(schema) };
    visit(Value::String(&values[index].value));
}

impl MemberVisitor<'_, '_> {
    pub(super) fn visit_next(&mut self, member: &impl FieldCodec) {
        let index = self.next_index;
        self.next_index += 1;
        let Some(field) = self.structure.members().get(index) else { return };
        if member.is_omitted(&field.schema) {
            return;
        }
        match field.role {
            FieldRole::Declared => {
                let key = ChildKey::Field(self.structure, index);
                visit_child(member, &field.schema, &mut |value| (self.visit)(key, value));
            }
            FieldRole::Computed(_) | FieldRole::ExternalTag | FieldRole::Variant(_) => {}
            FieldRole::Extra => member.visit_value(&field.schema, &mut |value| self.visit_extra(value)),
        }
    }

    /// Visits a union's tag, and its variant at `index`, whose value `visit_value` gives.
    pub fn visit_variant(&mut self, index: usize, visit_value: &dyn Fn(&ValueSchema, &mut ValueVisitor<'_>)) {
        let union = self.structure.as_union().expect("an enum with data is lowered as a union");
        self.next_index = union.get_member_index(union.variants.len());
        let variant = &union.variants[index];
        if !union.is_external() {
            (self.visit)(ChildKey::Field(self.structure, union.tag_index()), Value::String(&variant.name));
        }
        visit_value(&variant.schema, &mut |value| visit_variant(variant, value, self.visit));
    }

    /// Visits `_extra`, which must be an object without any key that the struct declares.
    fn visit_extra(&mut self, value: Value<'_>) {
        let violation = if let Value::Json(json) = value
            && let Ok(Document::Object(entries)) = Document::parse(json)
        {
            if entries.iter().all(|(key, _)| !self.structure.declares_key(key)) {
                return (self.visit)(ChildKey::Extra, value);
            }
            Violation::new(Code::RepeatedKey, "has a field that the contract names")
        } else {
            Violation::new(Code::Type, "expected an object")
        };
        (self.visit)(ChildKey::Extra, Value::Invalid(&violation, &value));
    }
}

/// Calls `visit` with `child` as a field, an element or a map's value, which may be `encoded`.
pub(super) fn visit_child(child: &impl FieldCodec, schema: &ValueSchema, visit: &mut ValueVisitor<'_>) {
    if schema.encoded {
        child.visit_value(schema, &mut |value| visit(Value::Decoded(&value)));
    } else {
        child.visit_value(schema, visit);
    }
}

/// Calls `visit` with `value`, which is invalid if there is a `violation`.
pub(super) fn visit_checked(value: Value<'_>, violation: Option<&Violation>, visit: &mut ValueVisitor<'_>) {
    visit(violation.map_or(value, |violation| Value::Invalid(violation, &value)));
}

/// The violation by `text`, if decoding would accept it but normalize it to another string. `subject`
/// names it in the message.
pub(super) fn find_normalization_violation(
    text: &str,
    constraints: &StringConstraints,
    subject: &str,
) -> Option<Violation> {
    if constraints.normalize.is_empty() {
        return None;
    }
    let mut buffer = String::new();
    let normalized = constraints.apply_normalizers(text, &mut buffer);
    // Decoding reports a broken constraint itself.
    if normalized == text || constraints.check(normalized).is_err() {
        return None;
    }
    Some(Violation::new(Code::Format, format!("{subject} is not normalized: `normalize` would change it")))
}

#[cold]
pub(super) fn panic_on_schema_mismatch(schema: &ValueSchema) -> ! {
    unreachable!("a value was given the schema of another type: {}", schema.ty.name())
}
