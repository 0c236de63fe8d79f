//! Fields and their types.

use super::{Access, DefaultFn, Formula, JsonConstraints, StructSchema, VariantTable};
use crate::constraints::{
    BinaryConstraints, DecimalConstraints, EnumValues, FloatConstraints, IntConstraints, LengthBounds,
    MultipleOf, StringConstraints, TemporalConstraints, TemporalKind,
};
use crate::json::Document;
use crate::violation::path::PathSegment;

/// A type with its constraints.
#[derive(Debug, Clone)]
// A plain tag is the fastest to match on, and decoding does so for every value.
#[repr(u8)]
pub enum Type {
    /// `bool`.
    Bool {
        /// Whether `"true"` and `"false"` are accepted.
        coerce: bool,
    },
    /// `int8` to `uint64`.
    Int(IntConstraints),
    /// `float32` or `float64`.
    Float(FloatConstraints),
    /// `decimal`.
    Decimal(DecimalConstraints),
    /// `string`.
    String(StringConstraints),
    /// `binary`.
    Binary(BinaryConstraints),
    /// `enum`.
    Enum(EnumValues),
    /// `date`, `time`, `datetime` or `duration`.
    Temporal(TemporalConstraints),
    /// `struct`, or `union`: see [`StructSchema::as_union`].
    Struct(Box<StructSchema>),
    /// `list`.
    List(Box<ListSchema>),
    /// `map`.
    Map(Box<MapSchema>),
    /// A JSON value, kept as its source text.
    Json(Box<JsonConstraints>),
}

impl Type {
    /// The type's name in a contract.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Bool { .. } => "bool",
            Self::Int(constraints) => constraints.width.name(),
            Self::Float(FloatConstraints { is_float32: true, .. }) => "float32",
            Self::Float(_) => "float64",
            Self::Decimal(_) => "decimal",
            Self::String(_) => "string",
            Self::Binary(_) => "binary",
            Self::Enum(_) => "enum",
            Self::Temporal(constraints) => match constraints.kind {
                TemporalKind::Date => "date",
                TemporalKind::Time => "time",
                TemporalKind::Datetime { .. } => "datetime",
                TemporalKind::Duration { .. } => "duration",
            },
            Self::Struct(structure) if structure.is_union() => "union",
            Self::Struct(_) => "struct",
            Self::List(_) => "list",
            Self::Map(_) => "map",
            Self::Json(_) => "json",
        }
    }

    /// The type of a single column that stores it.
    pub fn column_type(&self) -> crate::model::layout::ColumnType {
        crate::model::layout::build_column_type(&ValueSchema::new(self.clone()), "", false)
    }

    /// Whether it has `coerce: true`.
    pub fn coerces(&self) -> bool {
        match self {
            Self::Bool { coerce }
            | Self::Int(IntConstraints { coerce, .. })
            | Self::Float(FloatConstraints { coerce, .. })
            | Self::Decimal(DecimalConstraints { coerce, .. })
            | Self::String(StringConstraints { coerce, .. })
            | Self::Temporal(TemporalConstraints { coerce, .. }) => *coerce,
            Self::Binary(_)
            | Self::Enum(_)
            | Self::Struct(_)
            | Self::List(_)
            | Self::Map(_)
            | Self::Json(_) => false,
        }
    }

    /// The `multiple_of` of a numeric type.
    pub fn get_multiple_of(&self) -> Option<MultipleOf> {
        if let Self::Int(IntConstraints { multiple_of, .. })
        | Self::Float(FloatConstraints { multiple_of, .. })
        | Self::Decimal(DecimalConstraints { multiple_of, .. }) = self
        {
            return *multiple_of;
        }
        None
    }

    /// Whether it is a single value: not a struct, list, map or `json`.
    pub fn is_scalar(&self) -> bool {
        match self {
            Self::Bool { .. }
            | Self::Int(_)
            | Self::Float(_)
            | Self::Decimal(_)
            | Self::String(_)
            | Self::Binary(_)
            | Self::Enum(_)
            | Self::Temporal(_) => true,
            Self::Struct(_) | Self::List(_) | Self::Map(_) | Self::Json(_) => false,
        }
    }

    /// Returns the schema of a struct type.
    #[inline(always)]
    pub fn as_struct(&self) -> Option<&StructSchema> {
        if let Self::Struct(structure) = self { Some(structure) } else { None }
    }
}

/// The schema of a field's value, a list's element or a map's value.
#[derive(Debug, Clone)]
pub struct ValueSchema {
    /// Its type and constraints.
    pub ty: Type,
    /// Whether it may be null.
    pub nullable: bool,
    /// Values that mean null: scalars, `[]` or `{}`.
    pub null_values: Vec<Document>,
    /// Whether it arrives as a string that holds its JSON.
    pub encoded: bool,
    /// Its documentation.
    pub description: Option<String>,
    /// The name for its Rust struct or enum: a named type's, or `rust` on an element.
    pub type_name: Option<String>,
    /// Whether the decoder keeps the value for a later check.
    pub(crate) is_captured: bool,
}

impl ValueSchema {
    /// A non-null value of a type.
    pub fn new(ty: Type) -> Self {
        Self {
            ty,
            nullable: false,
            null_values: Vec::new(),
            encoded: false,
            description: None,
            type_name: None,
            is_captured: false,
        }
    }

    /// Counts this schema and all those nested in it.
    pub fn count_nodes(&self) -> usize {
        1 + match &self.ty {
            Type::Struct(structure) => {
                structure.members().iter().map(|member| member.schema.count_nodes()).sum()
            }
            Type::List(list) => list.element.count_nodes(),
            Type::Map(map) => map.value.count_nodes(),
            Type::Bool { .. }
            | Type::Int(_)
            | Type::Float(_)
            | Type::Decimal(_)
            | Type::String(_)
            | Type::Binary(_)
            | Type::Enum(_)
            | Type::Temporal(_)
            | Type::Json(_) => 0,
        }
    }

    /// Whether a check, a formula or `unique` reads the decoded value.
    pub fn is_captured(&self) -> bool {
        self.is_captured
    }

    /// Numbers the structs in this value, which is at `path`, and appends their paths to `paths`.
    pub(super) fn assign_struct_ids(&mut self, path: &str, paths: &mut Vec<String>) {
        match &mut self.ty {
            Type::Struct(structure) => structure.assign_ids(path, paths),
            Type::List(list) => list.element.assign_struct_ids(&PathSegment::AnyIndex.append_to(path), paths),
            Type::Map(map) => map.value.assign_struct_ids(&PathSegment::AnyIndex.append_to(path), paths),
            Type::Bool { .. }
            | Type::Int(_)
            | Type::Float(_)
            | Type::Decimal(_)
            | Type::String(_)
            | Type::Binary(_)
            | Type::Enum(_)
            | Type::Temporal(_)
            | Type::Json(_) => {}
        }
    }

    /// Supplies `fields` to every record that is read with this schema.
    #[cfg(feature = "io")]
    pub(crate) fn set_partition_fields(&mut self, fields: Vec<super::PartitionField>) {
        if let Type::Struct(record) = &mut self.ty {
            record.set_partition_fields(fields);
        }
    }

    /// Calls `visit` with each schema nested in this one, innermost first, and then with this one.
    #[cfg(feature = "io")]
    pub(crate) fn visit_schemas_mut(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        match &mut self.ty {
            Type::Struct(structure) => {
                for index in 0..structure.members().len() {
                    structure.get_member_schema_mut(index).visit_schemas_mut(visit);
                }
            }
            Type::List(list) => list.element.visit_schemas_mut(visit),
            Type::Map(map) => map.value.visit_schemas_mut(visit),
            Type::Bool { .. }
            | Type::Int(_)
            | Type::Float(_)
            | Type::Decimal(_)
            | Type::String(_)
            | Type::Enum(_)
            | Type::Temporal(_)
            | Type::Binary(_)
            | Type::Json(_) => {}
        }
        visit(self);
    }

    /// Stops the validator from evaluating this value's own formulas, and from capturing it for an enclosing
    /// struct's. It must have been called on the schemas nested in it.
    #[cfg(feature = "io")]
    pub(crate) fn disable_formulas(&mut self) {
        self.is_captured = false;
        if let Type::Struct(structure) = &mut self.ty {
            structure.has_formulas = false;
            structure.captures_values = false;
        } else if let Type::List(list) = &mut self.ty
            && list.unique
        {
            list.element.capture_all();
        }
    }

    /// Captures the value at `path`, and each of its ancestors.
    pub(crate) fn capture_path(&mut self, path: &[Access]) {
        self.is_captured = true;
        let [_, rest @ ..] = path else { return };
        match &mut self.ty {
            Type::Struct(structure) => structure.capture_path(path),
            Type::List(list) => list.element.capture_path(rest),
            Type::Bool { .. }
            | Type::Int(_)
            | Type::Float(_)
            | Type::Decimal(_)
            | Type::String(_)
            | Type::Binary(_)
            | Type::Enum(_)
            | Type::Temporal(_)
            | Type::Json(_)
            | Type::Map(_) => {}
        }
    }

    /// Captures this value and all those nested in it.
    pub(crate) fn capture_all(&mut self) {
        self.is_captured = true;
        match &mut self.ty {
            Type::Struct(structure) => structure.capture_all(),
            Type::List(list) => list.element.capture_all(),
            Type::Map(map) => map.value.capture_all(),
            Type::Bool { .. }
            | Type::Int(_)
            | Type::Float(_)
            | Type::Decimal(_)
            | Type::String(_)
            | Type::Binary(_)
            | Type::Enum(_)
            | Type::Temporal(_)
            | Type::Json(_) => {}
        }
    }
}

/// Where a struct's member gets its value.
#[derive(Debug, Clone)]
pub enum FieldRole {
    /// From the input.
    Declared,
    /// From the members before it.
    Computed(Box<Formula>),
    /// From the fields that the contract doesn't declare, under `unknown: keep`.
    Extra,
    /// From the only key of an externally tagged union.
    ExternalTag,
    /// From the input, if the union's tag names this variant. It may have a detail table.
    Variant(Option<Box<VariantTable>>),
}

/// A member of a struct.
#[derive(Debug, Clone)]
pub struct Field {
    /// Its name in the input.
    pub name: String,
    /// The schema of its value.
    pub schema: ValueSchema,
    /// The origin of its value.
    pub role: FieldRole,
    /// Whether an absent field is stored as null. Never set together with `default`.
    pub optional: bool,
    /// The value of an absent field.
    pub default: Option<Document>,
    /// Rust code that is evaluated for each absent key. It takes precedence over `default`.
    pub default_function: Option<DefaultFn>,
    /// Whether absent and null are distinguished.
    pub track_presence: bool,
    /// Overrides the name of its column.
    pub column: Option<String>,
    /// Overrides the name of its Rust field.
    pub rust: Option<String>,
}

impl Field {
    /// A required field.
    pub fn new(name: impl Into<String>, schema: ValueSchema) -> Self {
        let name = name.into();
        Self {
            name,
            schema,
            role: FieldRole::Declared,
            optional: false,
            default: None,
            default_function: None,
            track_presence: false,
            column: None,
            rust: None,
        }
    }

    /// The name of its column, or of its columns' prefix.
    pub fn column_name(&self) -> &str {
        self.column.as_deref().unwrap_or(&self.name)
    }

    /// Whether its column can hold null.
    pub fn can_be_null(&self) -> bool {
        self.optional || self.schema.nullable
    }

    /// Whether a record without this field is rejected.
    pub fn is_required(&self) -> bool {
        !self.optional && self.default.is_none() && self.default_function.is_none()
    }
}

/// A list's element schema and constraints.
#[derive(Debug, Clone)]
pub struct ListSchema {
    /// Each element.
    pub element: ValueSchema,
    /// The valid number of elements.
    pub lengths: LengthBounds,
    /// The detail table that stores the elements.
    pub table: Option<String>,
    /// Overrides the names of the primary key's columns in the detail table, unless it is empty.
    pub parent_key: Vec<String>,
    pub(super) unique: bool,
}

impl ListSchema {
    /// A list of any length that stays in its row.
    pub fn new(mut element: ValueSchema, unique: bool) -> Self {
        if unique {
            element.capture_all();
        }
        Self { element, lengths: LengthBounds::default(), table: None, parent_key: Vec::new(), unique }
    }

    /// Whether no two elements may be equal once decoded.
    pub fn is_unique(&self) -> bool {
        self.unique
    }
}

/// A map's entry schema and constraints.
#[derive(Debug, Clone)]
pub struct MapSchema {
    /// Each key.
    pub keys: StringConstraints,
    /// Each value.
    pub value: ValueSchema,
    /// The valid number of entries.
    pub lengths: LengthBounds,
}
