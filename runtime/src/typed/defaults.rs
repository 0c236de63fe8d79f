//! Defaults that Rust code returns.

use super::{Declaration, FieldCodec};
use crate::model::{Contract, DefaultFn, Type, ValueSchema, ValueVisitor};
use crate::violation::path::PathSegment;

/// The kind of Rust code that returns a default.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DefaultSource {
    /// `Default` of a library type, which is a constant.
    LibraryTrait,
    /// `Default` of a user's type. It is evaluated for each record, and the contract states its
    /// value if two evaluations are equal.
    UserTrait,
    /// `#[serde(default = "path")]`. It is evaluated for each record, and the contract states its
    /// value only if `#[contract(default = ..)]` declares one.
    Function,
}

/// A default that Rust code returns.
#[derive(Debug, Clone, Copy)]
pub struct DefaultDeclaration {
    /// The kind of code.
    pub source: DefaultSource,
    /// Evaluates it.
    pub evaluate: DefaultFn,
}

/// Calls `visit` with the default `value`, unless it stands for an absent field.
pub fn visit_default<T: FieldCodec>(value: &T, schema: &ValueSchema, visit: &mut ValueVisitor<'_>) {
    if !value.is_omitted(schema) {
        value.visit_value(schema, visit);
    }
}

impl Contract {
    /// The same contract, with the default functions of the `declaration` that it was lowered from.
    /// `dynamic_default_paths` lists the fields for which it states no constant.
    pub fn with_default_functions(
        self,
        declaration: &Declaration,
        dynamic_default_paths: Vec<String>,
    ) -> Self {
        self.with_bound_defaults(dynamic_default_paths, |root, paths| {
            root.bind_default_functions(declaration, "", paths)
        })
    }
}

impl ValueSchema {
    /// Sets the `default_function` of every nested field that has one. `self` is at `path`, and was lowered
    /// from `declaration`. `dynamic_paths` lists the fields whose default is not stated as a constant.
    pub fn bind_default_functions(
        &mut self,
        declaration: &Declaration,
        path: &str,
        dynamic_paths: &[String],
    ) {
        match (declaration, &mut self.ty) {
            (Declaration::Option(inner) | Declaration::Presence(inner), _) => {
                self.bind_default_functions(inner, path, dynamic_paths);
            }
            (Declaration::List(element), Type::List(list)) => {
                list.element.bind_default_functions(
                    element,
                    &PathSegment::AnyIndex.append_to(path),
                    dynamic_paths,
                );
            }
            (Declaration::Map(value), Type::Map(map)) => {
                map.value.bind_default_functions(
                    value,
                    &PathSegment::AnyIndex.append_to(path),
                    dynamic_paths,
                );
            }
            (Declaration::Union(declared), Type::Struct(structure)) => {
                for (index, variant) in declared.variants.iter().enumerate() {
                    let Some(union) = structure.as_union() else { return };
                    let schema = structure.get_member_schema_mut(union.get_member_index(index));
                    schema.bind_default_functions(
                        variant.ty,
                        &PathSegment::Key(variant.name).append_to(path),
                        dynamic_paths,
                    );
                }
            }
            (Declaration::Struct(declared), Type::Struct(structure)) => {
                for (index, field) in declared.fields.iter().enumerate() {
                    let path = PathSegment::Key(field.name).append_to(path);
                    structure.get_member_schema_mut(index).bind_default_functions(
                        field.ty,
                        &path,
                        dynamic_paths,
                    );
                    // A `required` field whose constant default is `None` stays required.
                    if let Some(default) = field.default
                        && default.source != DefaultSource::LibraryTrait
                        && (!structure.members()[index].is_required() || dynamic_paths.contains(&path))
                    {
                        structure.set_default_function(index, default.evaluate);
                    }
                }
                if let Some(variants) = declared.variants {
                    self.bind_default_functions(variants, path, dynamic_paths);
                }
            }
            // A type without nested fields has no default functions inside it.
            (
                Declaration::Leaf { .. }
                | Declaration::Decimal(..)
                | Declaration::List(_)
                | Declaration::Map(_)
                | Declaration::Struct(_)
                | Declaration::Union(_)
                | Declaration::Failed,
                _,
            ) => {}
        }
    }
}
