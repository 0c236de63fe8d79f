//! Resolution of the field paths in an expression.

use indenture_runtime::model::{
    Access, Aggregate, Expr, FieldRole, ResultRange, StructSchema, Type, ValueSchema,
};
use indenture_runtime::violation::path::PathSegment;
use syn::ext::IdentExt;
use syn::{Expr as Syntax, ExprLit, Lit, Member};

use super::syntax::format_expression;
use super::term::{ExprType, Term, TypeError, TypeResult};
use super::typing::Scope;
use crate::lower::suggest;

/// A path to a single value, or to a value in each element of a list.
pub struct ResolvedPath<'a> {
    schema: &'a ValueSchema,
    /// The accesses that lead to the value, or to the list.
    accesses: Vec<Access>,
    /// The accesses that lead from each list element to the value.
    element_accesses: Option<Vec<Access>>,
    /// Whether `accesses` can give null.
    is_nullable: bool,
    /// Whether `element_accesses` can give null.
    is_element_nullable: bool,
    /// Whether the value is a field with `track_presence`.
    tracks_presence: bool,
    path: String,
}

impl<'a> Scope<'a> {
    /// Resolves `syntax` as a path. Returns `None` for any other kind of expression.
    pub fn resolve_path(&self, syntax: &Syntax) -> Option<TypeResult<ResolvedPath<'a>>> {
        let resolve_base = |base: &Syntax| {
            self.resolve_path(base).unwrap_or_else(|| {
                Err(TypeError::new(format!("`{}` has no fields or elements", format_expression(base))))
            })
        };
        Some(match syntax {
            Syntax::Paren(inner) => return self.resolve_path(&inner.expr),
            Syntax::Path(name) => self.resolve_root_field(&name.path.get_ident()?.unraw().to_string()),
            Syntax::Call(call) if format_expression(&call.func) == "field" => {
                read_quoted_name(&call.args).and_then(|name| self.resolve_root_field(&name))
            }
            Syntax::MethodCall(call) if call.method == "field" => read_quoted_name(&call.args)
                .and_then(|name| self.resolve_field(resolve_base(&call.receiver)?, &name)),
            Syntax::Field(syn::ExprField { base, member: Member::Named(name), .. }) => {
                resolve_base(base).and_then(|base| self.resolve_field(base, &name.unraw().to_string()))
            }
            Syntax::Index(index) => {
                resolve_base(&index.expr).and_then(|list| self.resolve_element(list, &index.index))
            }
            _ => return None,
        })
    }

    fn resolve_root_field(&self, name: &str) -> TypeResult<ResolvedPath<'a>> {
        if self.unresolved_columns.contains(&name) {
            return Err(TypeError::Unresolved);
        }
        let (index, schema, nullable) = find_readable_field(self.structure, name)?;
        self.require_resolved(ResolvedPath {
            schema,
            accesses: vec![Access::Member(index)],
            element_accesses: None,
            is_nullable: nullable,
            is_element_nullable: false,
            tracks_presence: self.structure.members()[index].track_presence,
            path: PathSegment::Key(name).append_to(self.path),
        })
    }

    fn resolve_field(&self, mut resolved: ResolvedPath<'a>, name: &str) -> TypeResult<ResolvedPath<'a>> {
        if matches!(resolved.schema.ty, Type::List(_)) {
            resolved = self.resolve_all_elements(resolved)?;
        }
        let structure = resolved
            .schema
            .ty
            .as_struct()
            .ok_or_else(|| TypeError::new(format!("`{}` has no fields", resolved.path)))?;
        let (index, schema, nullable) = find_readable_field(structure, name)?;
        if let Some(element_accesses) = &mut resolved.element_accesses {
            element_accesses.push(Access::Member(index));
            resolved.is_element_nullable |= nullable;
        } else {
            resolved.accesses.push(Access::Member(index));
            resolved.is_nullable |= nullable;
        }
        self.require_resolved(ResolvedPath {
            schema,
            tracks_presence: structure.members()[index].track_presence,
            path: PathSegment::Key(name).append_to(&resolved.path),
            ..resolved
        })
    }

    /// Extends a path to a list so that it selects every element.
    fn resolve_all_elements(&self, resolved: ResolvedPath<'a>) -> TypeResult<ResolvedPath<'a>> {
        let Type::List(list) = &resolved.schema.ty else {
            return Err(TypeError::new(format!("`{}` is not a list", resolved.path)));
        };
        if resolved.element_accesses.is_some() {
            return Err(TypeError::new("this is a list of lists")
                .hint("reduce the inner list in a computed column of its own struct"));
        }
        self.require_resolved(ResolvedPath {
            schema: &list.element,
            element_accesses: Some(Vec::new()),
            is_element_nullable: list.element.nullable,
            path: PathSegment::AnyIndex.append_to(&resolved.path),
            ..resolved
        })
    }

    fn resolve_element(&self, resolved: ResolvedPath<'a>, index: &Syntax) -> TypeResult<ResolvedPath<'a>> {
        let index = format_expression(index)
            .parse()
            .map_err(|_| TypeError::new("a list index must be a literal, such as `[0]`"))?;
        let ResolvedPath { schema, mut accesses, element_accesses, path, .. } =
            if resolved.element_accesses.is_some() { resolved } else { self.resolve_all_elements(resolved)? };
        accesses.push(Access::Element(index));
        accesses.extend(element_accesses.unwrap_or_default());
        Ok(ResolvedPath {
            schema,
            accesses,
            element_accesses: None,
            is_nullable: true,
            is_element_nullable: false,
            tracks_presence: false,
            path,
        })
    }

    fn require_resolved(&self, resolved: ResolvedPath<'a>) -> TypeResult<ResolvedPath<'a>> {
        if self.placeholders.contains(&resolved.path) { Err(TypeError::Unresolved) } else { Ok(resolved) }
    }

    pub fn check_presence_test(&self, argument: &Syntax) -> TypeResult<Term> {
        let resolved = self.resolve_path(argument).transpose()?;
        match resolved.filter(|resolved| resolved.tracks_presence && resolved.element_accesses.is_none()) {
            Some(resolved) => Ok(Term::new(Expr::IsPresent(resolved.accesses), ExprType::Bool)),
            None => Err(TypeError::new("`is_present` needs a field with `track_presence`")
                .hint("`is_null` tests any other field")),
        }
    }

    pub fn check_aggregate(&self, fold: Aggregate, name: &str, argument: &Syntax) -> TypeResult<Term> {
        let resolved = self
            .resolve_path(argument)
            .unwrap_or_else(|| Err(TypeError::new(format!("`{name}` takes a list, such as `items.qty`"))))?;
        let resolved = if resolved.element_accesses.is_some() && !matches!(resolved.schema.ty, Type::List(_))
        {
            resolved
        } else {
            self.resolve_all_elements(resolved)?
        };
        let kind = ExprType::from_type(&resolved.schema.ty);
        let range = match (fold, &kind) {
            (Aggregate::Min | Aggregate::Max, ExprType::String(None) | ExprType::Temporal(_)) => {
                Some(ResultRange::Integer)
            }
            _ => kind.get_result_range(),
        };
        let range = range.ok_or_else(|| {
            TypeError::new(format!("`{name}` can't take a list of `{}`", resolved.schema.ty.name()))
        })?;
        let kind =
            if fold == Aggregate::Sum && range == ResultRange::Float { ExprType::Float(false) } else { kind };
        let nullable = fold != Aggregate::Sum || resolved.is_nullable || resolved.is_element_nullable;
        Ok(Term {
            expr: Expr::Aggregate {
                fold,
                list: resolved.accesses,
                element_path: resolved.element_accesses.unwrap_or_default(),
                range,
            },
            kind,
            nullable,
        })
    }
}

impl ResolvedPath<'_> {
    /// Returns the term that reads the value at this path.
    pub fn into_term(self) -> Term {
        let kind = if self.element_accesses.is_some() {
            ExprType::Other("list")
        } else {
            ExprType::from_type(&self.schema.ty)
        };
        let mut expr = Expr::Read(self.accesses);
        if let ExprType::String(Some(values)) = &kind {
            expr = Expr::EnumValue(Box::new(expr), values.clone());
        }
        Term { expr, kind, nullable: self.is_nullable }
    }
}

/// Returns the member index, the schema and the nullability of the field or computed column `name`.
fn find_readable_field<'a>(
    structure: &'a StructSchema,
    name: &str,
) -> TypeResult<(usize, &'a ValueSchema, bool)> {
    let readable =
        structure.members().iter().enumerate().filter(|(_, member)| !matches!(member.role, FieldRole::Extra));
    let found = readable
        .clone()
        .find(|(_, member)| member.name == name)
        .map(|(index, member)| (index, &member.schema, member.can_be_null()));
    found.ok_or_else(|| {
        let hint = if name == "null" {
            "`is_null(x)` tests for null".to_owned()
        } else {
            suggest::format_suggestion(name, readable.map(|(_, member)| member.name.as_str()))
        };
        TypeError::new(format!("there is no field or earlier computed column `{name}` here")).hint(hint)
    })
}

fn read_quoted_name(arguments: &syn::punctuated::Punctuated<Syntax, syn::Token![,]>) -> TypeResult<String> {
    match arguments.iter().collect::<Vec<_>>()[..] {
        [Syntax::Lit(ExprLit { lit: Lit::Str(name), .. })] => Ok(name.value()),
        _ => Err(TypeError::new("`field` takes one name in quotes")),
    }
}
