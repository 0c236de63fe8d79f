//! The model of a random contract, and its YAML.

use super::scalars::{ENUM_SUPERSET, Scalar};

pub struct RandomContract {
    /// The fields besides `id`, which every contract has.
    pub record: StructDefinition,
    /// Whether `id` is the primary key.
    pub has_primary_key: bool,
}

pub struct StructDefinition {
    pub fields: Vec<FieldDefinition>,
    /// Adds the fields `low` and `high`, and the check `low <= high`.
    pub has_check: bool,
    pub is_flattened: bool,
    pub keeps_unknown_fields: bool,
    /// Makes it a union, whose shared fields are `fields`.
    pub union: Option<UnionDefinition>,
}

pub struct UnionDefinition {
    /// Whether the variant's name is the only key. Otherwise it is the value of `kind`.
    pub is_external: bool,
    pub variants: Vec<VariantDefinition>,
}

pub struct VariantDefinition {
    pub name: String,
    pub table: Option<String>,
    pub members: StructDefinition,
}

pub struct FieldDefinition {
    pub name: String,
    pub value: ValueDefinition,
    pub is_optional: bool,
    pub tracks_presence: bool,
}

pub struct ValueDefinition {
    pub ty: TypeDefinition,
    pub is_nullable: bool,
    pub is_encoded: bool,
}

/// A collection that `has_length_bounds` must have one or two elements.
pub enum TypeDefinition {
    Scalar(&'static Scalar),
    Struct(StructDefinition),
    List { element: Box<ValueDefinition>, table: Option<String>, has_length_bounds: bool },
    Map { element: Box<ValueDefinition>, has_length_bounds: bool },
}

/// Selects the parts of a random contract that its YAML includes.
#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Complete,
    /// Has no detail tables and no flattened structs, so that its main table holds complete records.
    #[allow(dead_code, reason = "only the `rust` suite uses it")]
    SingleTable,
    /// A single table without constraints, in which every value is nullable, so that it can also store
    /// invalid records. With `prefers_strings`, enums and encoded values are stored as strings.
    Unconstrained {
        prefers_strings: bool,
    },
}

impl Variant {
    fn has_constraints(self) -> bool {
        !matches!(self, Self::Unconstrained { .. })
    }
}

impl RandomContract {
    /// Returns the YAML that follows the contract's name and version.
    pub fn format_body(&self, variant: Variant) -> String {
        let mut body = String::new();
        if variant.has_constraints() {
            body += "computed: { next: id + 1 }\n";
            if self.has_primary_key {
                body += "key: [id]\n";
            }
            if self.record.has_check {
                body += &format!("{CHECKS}\n");
            }
        }
        body + &format!("fields: {{ id: int64, {} }}", format_fields(&self.record, variant))
    }
}

const CHECKS: &str = "checks: { ordered: low <= high }";
const LENGTH_BOUNDS: &str = "min_length: 1, max_length: 2";

fn format_fields(definition: &StructDefinition, variant: Variant) -> String {
    let mut entries = Vec::new();
    for FieldDefinition { name, value, is_optional, tracks_presence } in &definition.fields {
        let value_keys = format_value_keys(value, variant);
        entries.push(format!(
            "'{name}': {{ optional: {is_optional}, track_presence: {tracks_presence}, {value_keys} }}"
        ));
    }
    if definition.has_check {
        entries.push("low: int32, high: { type: int64, nullable: true }".to_owned());
    }
    entries.join(", ")
}

fn format_struct_keys(definition: &StructDefinition, variant: Variant) -> String {
    let mut keys = vec![format!("fields: {{ {} }}", format_fields(definition, variant))];
    if definition.is_flattened && variant == Variant::Complete {
        keys.push("flatten: true".to_owned());
    }
    // Without the key, a struct would inherit the policy of its parent.
    keys.push(format!("unknown: {}", if definition.keeps_unknown_fields { "keep" } else { "reject" }));
    if definition.has_check && variant.has_constraints() {
        keys.push(CHECKS.to_owned());
    }
    if let Some(union) = &definition.union {
        keys.extend((!union.is_external).then(|| "tag: kind".to_owned()));
        let mut entries = Vec::new();
        for VariantDefinition { name, table, members } in &union.variants {
            let table = table.as_ref().filter(|_| variant == Variant::Complete);
            let table_key = table.map(|table| format!("table: {table}, ")).unwrap_or_default();
            entries.push(format!("'{name}': {{ {table_key}{} }}", format_struct_keys(members, variant)));
        }
        keys.push(format!("variants: {{ {} }}", entries.join(", ")));
    }
    keys.join(", ")
}

fn format_value_keys(definition: &ValueDefinition, variant: Variant) -> String {
    let prefers_strings = variant == Variant::Unconstrained { prefers_strings: true };
    let mut keys = vec![format!("nullable: {}", definition.is_nullable || !variant.has_constraints())];
    if definition.is_encoded {
        if prefers_strings {
            return "nullable: true, type: string".to_owned();
        }
        keys.push("encoded: json".to_owned());
    }
    let mut constraint_keys = "";
    match &definition.ty {
        TypeDefinition::Scalar(scalar) => {
            let is_enum = scalar.type_keys == "type: enum";
            let type_keys = match variant {
                Variant::Unconstrained { prefers_strings: true } if is_enum => "type: string",
                Variant::Unconstrained { prefers_strings: false } if is_enum => ENUM_SUPERSET,
                _ => scalar.type_keys,
            };
            keys.push(type_keys.to_owned());
            constraint_keys = scalar.constraint_keys;
        }
        TypeDefinition::Struct(members) => {
            keys.push(format!("type: {}", if members.union.is_some() { "union" } else { "struct" }));
            keys.push(format_struct_keys(members, variant));
        }
        TypeDefinition::List { element, table, has_length_bounds } => {
            keys.push(format!("type: list, of: {{ {} }}", format_value_keys(element, variant)));
            if let Some(table) = table
                && variant == Variant::Complete
            {
                keys.push(format!("table: {table}"));
            }
            if *has_length_bounds {
                constraint_keys = LENGTH_BOUNDS;
            }
        }
        TypeDefinition::Map { element, has_length_bounds } => {
            keys.push(format!("type: map, of: {{ {} }}", format_value_keys(element, variant)));
            if *has_length_bounds {
                constraint_keys = LENGTH_BOUNDS;
            }
        }
    }
    if variant.has_constraints() && !constraint_keys.is_empty() {
        keys.push(constraint_keys.to_owned());
    }
    keys.join(", ")
}
