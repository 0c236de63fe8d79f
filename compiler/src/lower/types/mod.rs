//! The built-in types, one file for each kind.
//!
//! Each constraint struct is built without `..`, so that a new constraint is a compile error here.

mod bounds;
mod collections;
mod enums;
mod json;
mod json_definitions;
mod numbers;
mod strings;
mod structs;
mod temporal;
mod unions;

use indenture_runtime::constraints::{BinaryConstraints, IntWidth, TemporalKind};
use indenture_runtime::model::Type;

use super::Lowering;
use super::context::LoweringContext;
use super::definition::Definition;

impl<'a> Lowering<'a> {
    /// Lowers the type and constraints of `definition`. Returns `None` if a diagnostic leaves the type unresolved.
    pub(super) fn lower_type(
        &mut self,
        definition: &Definition<'a>,
        context: &LoweringContext,
    ) -> Option<Type> {
        let mapping = &definition.mapping;
        let Some(name) = definition.built_in else {
            // Report the diagnostics of the nested fields even though the type is unknown.
            mapping.get("fields")?;
            self.lower_struct(mapping, "a struct", context);
            return None;
        };
        Some(match name {
            "bool" => Type::Bool { coerce: self.read_flag(mapping, "coerce") },
            "float32" | "float64" => Type::Float(self.lower_float(mapping, name)),
            "decimal" => Type::Decimal(self.lower_decimal(mapping)?),
            "string" => Type::String(self.lower_string_constraints(mapping)),
            "binary" => Type::Binary(BinaryConstraints { lengths: self.lower_length_bounds(mapping) }),
            "enum" => Type::Enum(self.lower_enum(mapping, context)?),
            "date" => Type::Temporal(self.lower_temporal(mapping, TemporalKind::Date, None, name)),
            "time" => Type::Temporal(self.lower_temporal(mapping, TemporalKind::Time, None, name)),
            "datetime" => Type::Temporal(self.lower_datetime(mapping)?),
            "duration" => Type::Temporal(self.lower_duration(mapping)?),
            "struct" => Type::Struct(Box::new(self.lower_struct(mapping, "a struct", context)?)),
            "union" => Type::Struct(Box::new(self.lower_union(mapping, "a union", context)?)),
            "list" => Type::List(Box::new(self.lower_list(mapping, context)?)),
            "map" => Type::Map(Box::new(self.lower_map(mapping, context)?)),
            "json" => Type::Json(Box::new(self.lower_json(mapping, context))),
            _ => Type::Int(self.lower_integer(mapping, IntWidth::from_name(name)?)),
        })
    }
}
