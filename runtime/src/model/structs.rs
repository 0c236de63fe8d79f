//! The schema of a struct, with the lookup tables that the object decoder uses.

use std::sync::Arc;

use super::unions::SharedKeys;
use super::{
    Access, Check, DefaultFn, Field, FieldRole, Formula, JsonConstraints, PartitionField, Type, ValueSchema,
};
use crate::json::KeyToken;
use crate::util::name_table::NameTable;
use crate::violation::path::PathSegment;

/// The policy for an input field that the contract doesn't declare.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Default, strum::EnumString, strum::IntoStaticStr, strum::VariantNames,
)]
#[strum(serialize_all = "lowercase")]
pub enum UnknownPolicy {
    /// The record is rejected.
    #[default]
    Reject,
    /// The field is discarded, and counted.
    Drop,
    /// The field is stored in `_extra`.
    Keep,
}

/// Named fields in a fixed order.
#[derive(Debug, Clone)]
pub struct StructSchema {
    /// Whether its fields become columns beside their parent's.
    pub flatten: bool,
    /// Whether the names of those columns start with its own. It is false only together with `flatten`.
    pub has_prefix: bool,
    pub(super) unknown: UnknownPolicy,
    pub(super) members: Vec<Field>,
    /// The index of the tag among the members, if it is a union.
    pub(super) tag_index: Option<usize>,
    /// The keys of its union, if it is an inline variant.
    pub(crate) shared_keys: Option<Arc<SharedKeys>>,
    checks: Vec<Check>,
    /// Whether it has checks or computed columns.
    pub(crate) has_formulas: bool,
    /// Whether `unknown_fields` rejects a struct that has no unknown field.
    pub(crate) requires_extra: bool,
    pub(crate) key_tokens: Vec<KeyToken>,
    pub(crate) next_key_tokens: Vec<[KeyToken; 2]>,
    pub(crate) names: NameTable,
    /// A bit for each field whose absence means a violation or a default.
    pub(crate) needed_mask: Vec<u64>,
    /// Whether any member is captured.
    pub(crate) captures_values: bool,
    /// Its index among the contract's structs, in depth-first order. The record is 0, and an inline variant
    /// has that of its union.
    pub(crate) id: usize,
    /// The fields that the current input's directories supply.
    pub(crate) partition_fields: Vec<PartitionField>,
}

impl StructSchema {
    /// The name of the member that `unknown: keep` adds.
    pub const EXTRA: &str = "_extra";

    /// A struct of these fields, whose names are distinct. `unknown` is its own or the one it inherits.
    pub fn new(fields: Vec<Field>, unknown: UnknownPolicy) -> Self {
        let key_tokens = fields.iter().map(|field| KeyToken::new(&field.name)).collect();
        let next_key_tokens = fields.iter().map(|field| KeyToken::after_comma(&field.name)).collect();
        let names = NameTable::new(fields.iter().map(|field| field.name.as_str()));
        let build_mask = |fields: &[Field]| {
            fields.iter().rev().fold(0, |bits, field| bits << 1 | u64::from(!field.optional))
        };
        let needed_mask = fields.chunks(64).map(build_mask).collect();
        let mut members = fields;
        if unknown == UnknownPolicy::Keep {
            members.push(Field {
                role: FieldRole::Extra,
                optional: true,
                ..Field::new(Self::EXTRA, ValueSchema::new(Type::Json(Box::default())))
            });
        }
        Self {
            flatten: false,
            has_prefix: true,
            unknown,
            members,
            tag_index: None,
            shared_keys: None,
            checks: Vec::new(),
            has_formulas: false,
            requires_extra: false,
            key_tokens,
            next_key_tokens,
            names,
            needed_mask,
            captures_values: false,
            id: 0,
            partition_fields: Vec::new(),
        }
    }

    /// Adds a computed column after the fields and the earlier ones, which are all that it can read.
    pub fn add_computed(&mut self, name: &str, schema: ValueSchema, formula: Formula) {
        self.capture_formula_inputs(&formula);
        let index = self.members.len() - usize::from(self.unknown == UnknownPolicy::Keep && !self.is_union());
        self.members.insert(
            index,
            Field { role: FieldRole::Computed(Box::new(formula)), ..Field::new(name, schema) },
        );
        self.share_keys_with_variants();
    }

    /// Adds a check, which runs after the computed columns.
    pub fn add_check(&mut self, check: Check) {
        self.capture_formula_inputs(&check.formula);
        self.checks.push(check);
    }

    /// Requires the object of the unknown fields, which must be kept, to match `schema`.
    pub fn set_unknown_fields(&mut self, schema: ValueSchema, accepts_empty_object: bool) {
        if let Some(extra) = self.members.last_mut().filter(|member| matches!(member.role, FieldRole::Extra))
        {
            extra.schema.ty =
                Type::Json(Box::new(JsonConstraints { all_of: vec![schema], ..Default::default() }));
            self.requires_extra = !accepts_empty_object;
        }
    }

    /// The constraints of `_extra`, if unknown fields are kept.
    pub fn get_extra_constraints(&self) -> Option<&JsonConstraints> {
        let extra = self.members.last().filter(|member| matches!(member.role, FieldRole::Extra))?;
        if let Type::Json(constraints) = &extra.schema.ty { Some(constraints) } else { None }
    }

    /// The schema under `unknown_fields`.
    pub fn unknown_fields(&self) -> Option<&ValueSchema> {
        self.get_extra_constraints()?.all_of.first()
    }

    pub(crate) fn set_default_function(&mut self, index: usize, function: DefaultFn) {
        self.members[index].default_function = Some(function);
        self.needed_mask[index / 64] |= 1 << (index % 64);
    }

    pub(crate) fn get_member_schema_mut(&mut self, index: usize) -> &mut ValueSchema {
        &mut self.members[index].schema
    }

    fn capture_formula_inputs(&mut self, formula: &Formula) {
        self.has_formulas = true;
        formula.expr.visit_paths(&mut |path| self.capture_path(path));
    }

    /// Its computed columns, each with its index among the members.
    pub fn computed(&self) -> impl Iterator<Item = (usize, &Field, &Formula)> {
        (self.key_tokens.len()..).zip(&self.members[self.key_tokens.len()..]).filter_map(|(index, field)| {
            match &field.role {
                FieldRole::Computed(formula) => Some((index, field, &**formula)),
                FieldRole::Declared | FieldRole::Extra | FieldRole::ExternalTag | FieldRole::Variant(_) => {
                    None
                }
            }
        })
    }

    /// The formulas of its computed columns, then those of its checks.
    #[cfg(feature = "io")]
    pub(crate) fn iter_formulas(&self) -> impl Iterator<Item = &Formula> {
        self.computed().map(|(_, _, formula)| formula).chain(self.checks.iter().map(|check| &check.formula))
    }

    /// Its checks.
    pub fn checks(&self) -> &[Check] {
        &self.checks
    }

    /// The policy for undeclared fields.
    pub fn unknown(&self) -> UnknownPolicy {
        self.unknown
    }

    /// The fields that are read from the input. Those of a union are its shared fields and its internal tag.
    pub fn fields(&self) -> &[Field] {
        &self.members[..self.key_tokens.len()]
    }

    /// Everything that is stored: the fields, a union's variants, the computed columns, then `_extra` if there is one.
    pub fn members(&self) -> &[Field] {
        &self.members
    }

    /// The index of the field named `key`.
    pub fn find_field_index(&self, key: &str) -> Option<usize> {
        self.names.find_index(key)
    }

    /// Whether the input must have the field with this index: it is required and no directory supplies it.
    #[cfg(feature = "io")]
    pub(crate) fn requires_input(&self, index: usize) -> bool {
        self.members[index].is_required() && self.partition_fields.iter().all(|field| field.index != index)
    }

    /// Assigns [`Self::id`] to this struct and those inside it, and appends their paths to `paths`.
    pub(super) fn assign_ids(&mut self, path: &str, paths: &mut Vec<String>) {
        paths.push(path.to_owned());
        self.assign_member_ids(paths.len() - 1, path, paths);
    }

    fn assign_member_ids(&mut self, id: usize, path: &str, paths: &mut Vec<String>) {
        self.id = id;
        for member in &mut self.members {
            if let Type::Struct(variant) = &mut member.schema.ty
                && variant.is_inline_variant()
            {
                variant.assign_member_ids(id, path, paths);
            } else {
                member.schema.assign_struct_ids(&PathSegment::Key(&member.name).append_to(path), paths);
            }
        }
    }

    #[cfg(feature = "io")]
    pub(super) fn set_partition_fields(&mut self, fields: Vec<PartitionField>) {
        // A record's own value is compared with the directory's.
        for field in &fields {
            self.captures_values = true;
            self.members[field.index].schema.capture_all();
        }
        self.partition_fields = fields;
    }

    pub(super) fn capture_path(&mut self, path: &[Access]) {
        if let [Access::Member(index), rest @ ..] = path {
            self.captures_values = true;
            self.members[*index].schema.capture_path(rest);
        }
    }

    pub(super) fn capture_all(&mut self) {
        self.captures_values = true;
        for member in &mut self.members {
            member.schema.capture_all();
        }
    }
}
