//! Lowers the declarations of derived types as one contract, at run time.

use indenture_runtime::Contract;
use indenture_runtime::model::{
    Field, Hooks, RecordValidatorFn, StructSchema, Type, UnknownPolicy, ValueSchema,
};
use indenture_runtime::typed::{
    Declaration, DeclarationError, FieldDeclaration, StructDeclaration, UnionDeclaration,
};
use indenture_runtime::violation::path::PathSegment;

use super::defaults::{StatedDefault, classify_default};
use super::entries::Entries;
use super::pivot::PivotSections;
use super::rust_type::RustType;
use crate::node::{Node, Span};
use crate::rust::names;
use crate::{Diagnostic, lower};

/// The contract of a derived record. `validate` reads a record as its Rust type, which runs any hooks.
pub fn assemble_record(
    declaration: &Declaration,
    validate: RecordValidatorFn,
) -> Result<Contract, DeclarationError> {
    let (contract, assembler) = lower_declarations(|assembler, record| {
        let (header, definition) = match declaration {
            Declaration::Struct(declared) => (declared.header, assembler.build_struct(declared, "", record)),
            Declaration::Union(declared) => (declared.header, assembler.build_union(declared, "", record)),
            _ => return Node::quoted("", Span::default()),
        };
        let mut root = Entries::from_json(header);
        root.append(definition);
        root.into_node(Span::default())
    })?;
    let Assembler { hooks, dynamic_default_paths, .. } = assembler;
    let contract = contract.with_default_functions(declaration, dynamic_default_paths);
    Ok(if hooks.is_empty() { contract } else { contract.with_hooks(Hooks { names: hooks, validate }) })
}

/// The schema of a derived struct or enum outside any record or table.
pub fn assemble_value(declaration: &'static Declaration) -> Result<ValueSchema, DeclarationError> {
    let (contract, assembler) = lower_declarations(|assembler, record| {
        assembler.ignores_tables = true;
        let field =
            FieldDeclaration { name: "value", rust: "value", keys: "{}", ty: declaration, default: None };
        assembler.build_fields(&[field], "", record).into_wrapper_contract()
    })?;
    let mut schema = contract.record().fields()[0].schema.clone();
    schema.bind_default_functions(declaration, "value", &assembler.dynamic_default_paths);
    Ok(schema)
}

/// The contract of a derived pivot. `header` and `options` are JSON objects.
pub fn assemble_pivot(
    header: &str,
    options: &str,
    index: &[FieldDeclaration],
    cell: &FieldDeclaration,
) -> Result<Contract, DeclarationError> {
    let (contract, assembler) = lower_declarations(|assembler, _| {
        let values = assembler.build_pivot_values(cell);
        let index = assembler.build_fields(index, "", None);
        PivotSections {
            header: Entries::from_json(header),
            options: Entries::from_json(options),
            index,
            values,
        }
        .into_node()
    })?;
    if let Some(hook) = assembler.hooks.first() {
        let message = format!("the check function `{hook}` can't run on a pivot's cells");
        return Err(DeclarationError { problems: vec![message] });
    }
    Ok(contract)
}

/// Lowers the contract that `build_root` returns. Defaults from Rust code and computed fields depend on
/// their field's schema, so if there are any, a second pass receives the record from the first.
fn lower_declarations(
    build_root: impl Fn(&mut Assembler, Option<&StructSchema>) -> Node,
) -> Result<(Contract, Assembler), DeclarationError> {
    let run_pass = |record: Option<&StructSchema>| {
        let mut assembler = Assembler { paths: vec![String::new()], ..Assembler::default() };
        let root = build_root(&mut assembler, record);
        match lower::lower_standalone(&root) {
            Ok(contract) if assembler.diagnostics.is_empty() => Ok((contract, assembler)),
            result => Err(assembler.into_error(result.err().unwrap_or_default())),
        }
    };
    let (contract, assembler) = run_pass(None)?;
    if assembler.needs_second_pass { run_pass(Some(contract.record())) } else { Ok((contract, assembler)) }
}

/// Converts declarations to nodes. Each `lowered` parameter is the result of the first pass, if there was one.
#[derive(Default)]
struct Assembler {
    /// The field paths, indexed by [`Span::source`].
    paths: Vec<String>,
    diagnostics: Vec<Diagnostic>,
    hooks: Vec<String>,
    dynamic_default_paths: Vec<String>,
    /// The policy of the current struct for unknown fields.
    unknown_policy: UnknownPolicy,
    needs_second_pass: bool,
    ignores_tables: bool,
}

impl Assembler {
    fn register_path(&mut self, path: &str) -> Span {
        self.paths.push(path.to_owned());
        Span { source: self.paths.len() - 1, ..Span::default() }
    }

    fn build_struct(
        &mut self,
        declared: &StructDeclaration,
        path: &str,
        lowered: Option<&StructSchema>,
    ) -> Entries {
        let mut definition = Entries::from_json(declared.keys);
        let parent_policy = self.apply_unknown_policy(&definition);
        if let Some(Declaration::Union(variants)) = declared.variants {
            definition.append(self.build_union(variants, path, lowered));
            self.apply_unknown_policy(&definition);
        } else if self.unknown_policy == UnknownPolicy::Keep && !declared.extra {
            let message = "this struct inherits `unknown = \"keep\"`, but has no `extra` field";
            let diagnostic = Diagnostic::new(self.register_path(path), message);
            self.diagnostics.push(
                diagnostic.hint("give it a field marked `#[contract(extra)]`, or an `unknown` of its own"),
            );
        }
        self.hooks.extend(declared.hooks.iter().map(|&hook| hook.to_owned()));
        let first_computed =
            declared.fields.partition_point(|field| !Entries::from_json(field.keys).contains_key("computed"));
        definition
            .push_mapping("fields", self.build_fields(&declared.fields[..first_computed], path, lowered));
        let mut formulas = Entries::default();
        for (index, field) in declared.fields[first_computed..].iter().enumerate() {
            let schema =
                lowered.and_then(|lowered| lowered.computed().nth(index)).map(|(_, field, _)| &field.schema);
            if let Some(formula) = self.build_formula(field, path, schema) {
                formulas.push(field.name, formula);
            }
        }
        definition.push_mapping("computed", formulas);
        self.unknown_policy = parent_policy;
        definition
    }

    /// Makes the `unknown` of `definition`, if it has one, the current policy. Returns the previous one.
    fn apply_unknown_policy(&mut self, definition: &Entries) -> UnknownPolicy {
        let declared_policy = definition.get("unknown").and_then(|policy| policy.text()?.parse().ok());
        let previous_policy = self.unknown_policy;
        self.unknown_policy = declared_policy.unwrap_or(previous_policy);
        previous_policy
    }

    fn build_union(
        &mut self,
        declared: &UnionDeclaration,
        path: &str,
        lowered: Option<&StructSchema>,
    ) -> Entries {
        let mut definition = Entries::from_json(declared.keys);
        let parent_policy = self.apply_unknown_policy(&definition);
        let mut variants = Entries::default();
        for (index, variant) in declared.variants.iter().enumerate() {
            let Declaration::Struct(fields) = variant.ty else { continue };
            let path = PathSegment::Key(variant.name).append_to(path);
            let span = self.register_path(&path);
            let lowered = lowered.and_then(StructSchema::as_union).map(|union| union.get_variant(index));
            let mut keys = Entries::from_json(variant.keys);
            if self.ignores_tables {
                remove_table_keys(&mut keys);
            }
            keys.append(self.build_struct(fields, &path, lowered));
            variants.push(variant.name, keys.into_node(span).with_default_span(span));
        }
        definition.push_mapping("variants", variants);
        self.unknown_policy = parent_policy;
        definition
    }

    fn build_fields(
        &mut self,
        declared: &[FieldDeclaration],
        parent_path: &str,
        lowered: Option<&StructSchema>,
    ) -> Entries {
        let mut fields = Entries::default();
        for (index, field) in declared.iter().enumerate() {
            let path = PathSegment::Key(field.name).append_to(parent_path);
            let span = self.register_path(&path);
            let lowered_field = lowered.map(|lowered| &lowered.fields()[index]);
            let mut options = Entries::from_json(field.keys);
            if let Some(default) = self.resolve_default(field, lowered_field, &path, span) {
                options.push("default", default);
            }
            let ty = self.build_type(field.ty, &path, lowered_field.map(|field| &field.schema));
            let mut definition =
                Entries::from_node(ty.into_field_definition(options, span, &mut self.diagnostics));
            if self.ignores_tables {
                remove_table_keys(&mut definition);
            }
            if names::to_field_name(field.name).as_deref() != Some(field.rust) {
                definition.push("rust", Node::quoted(field.rust, span));
            }
            fields.push(field.name, definition.into_node(span).with_default_span(span));
        }
        fields
    }

    /// The expression of a computed field. The second pass checks its Rust type.
    fn build_formula(
        &mut self,
        field: &FieldDeclaration,
        parent_path: &str,
        lowered: Option<&ValueSchema>,
    ) -> Option<Node> {
        let path = PathSegment::Key(field.name).append_to(parent_path);
        let span = self.register_path(&path);
        let ty = self.build_type(field.ty, &path, None);
        self.needs_second_pass = true;
        if let Some(diagnostic) = lowered.and_then(|schema| ty.check_computed_type(schema, span)) {
            self.diagnostics.push(diagnostic);
        }
        Some(Entries::from_json(field.keys).take("computed")?.with_default_span(span))
    }

    /// The `values` of a pivot: the fields of `cell` if it is a struct, and otherwise `cell` itself.
    fn build_pivot_values(&mut self, cell: &FieldDeclaration) -> Entries {
        let (Declaration::Struct(values) | Declaration::Option(Declaration::Struct(values))) = cell.ty else {
            return self.build_fields(std::slice::from_ref(cell), "", None);
        };
        if matches!(cell.ty, Declaration::Option(_)) || !Entries::from_json(cell.keys).0.is_empty() {
            let diagnostic =
                Diagnostic::new(Span::default(), "a struct of values takes no `Option` and no rules");
            self.diagnostics.push(diagnostic.hint("put them on its fields"));
        }
        if values.variants.is_some() {
            self.diagnostics.push(Diagnostic::new(Span::default(), "a pivot's cell can't be a union"));
        }
        self.hooks.extend(values.hooks.iter().map(|&hook| hook.to_owned()));
        if Entries::from_json(values.keys).contains_key("checks") {
            self.diagnostics.push(Diagnostic::new(Span::default(), "`checks` can't run on a pivot's cells"));
        }
        self.build_fields(values.fields, "", None)
    }

    /// The constant to add as the field's `default`, if Rust code returns one.
    fn resolve_default(
        &mut self,
        declared: &FieldDeclaration,
        lowered: Option<&Field>,
        path: &str,
        span: Span,
    ) -> Option<Node> {
        let default = declared.default?;
        self.needs_second_pass = true;
        match classify_default(default, lowered?, span) {
            Ok(StatedDefault::Constant(value)) => return Some(Node::from_document(&value, span)),
            Ok(StatedDefault::Dynamic) => self.dynamic_default_paths.push(path.to_owned()),
            Ok(StatedDefault::Unchanged) => {}
            Err(diagnostic) => self.diagnostics.push(diagnostic),
        }
        None
    }

    fn build_type(
        &mut self,
        declaration: &Declaration,
        path: &str,
        lowered: Option<&ValueSchema>,
    ) -> RustType {
        match declaration {
            Declaration::Option(inner) => RustType::Option(Box::new(self.build_type(inner, path, lowered))),
            Declaration::Presence(inner) => {
                RustType::Presence(Box::new(self.build_type(inner, path, lowered)))
            }
            Declaration::List(element) => RustType::List(self.build_element_type(element, path, lowered)),
            Declaration::Map(value) => RustType::Map(self.build_element_type(value, path, lowered)),
            Declaration::Struct(declared) => {
                let lowered = lowered.and_then(|schema| schema.ty.as_struct());
                let type_name = if declared.variants.is_some() { "union" } else { "struct" };
                RustType::new_known(type_name, self.build_struct(declared, path, lowered))
            }
            Declaration::Union(declared) => {
                let lowered = lowered.and_then(|schema| schema.ty.as_struct());
                RustType::new_known("union", self.build_union(declared, path, lowered))
            }
            Declaration::Leaf { ty, keys } => RustType::new_known(ty, Entries::from_json(keys)),
            Declaration::Decimal(precision, scale) => RustType::new_decimal(*precision, *scale),
            Declaration::Failed => RustType::Opaque,
        }
    }

    /// `path` and `lowered` are those of the collection.
    fn build_element_type(
        &mut self,
        element: &Declaration,
        path: &str,
        lowered: Option<&ValueSchema>,
    ) -> Box<RustType> {
        let lowered = lowered.and_then(|schema| get_element_schema(&schema.ty));
        Box::new(self.build_type(element, &PathSegment::AnyIndex.append_to(path), lowered))
    }

    fn into_error(self, lowering_diagnostics: Vec<Diagnostic>) -> DeclarationError {
        let format_diagnostic = |Diagnostic { span, message, hint, .. }: &Diagnostic| {
            let path = &self.paths[span.source];
            let prefix = if path.is_empty() { String::new() } else { format!("`{path}`: ") };
            let suffix = hint.as_ref().map(|hint| format!(" ({hint})")).unwrap_or_default();
            format!("{prefix}{message}{suffix}")
        };
        DeclarationError {
            problems: self.diagnostics.iter().chain(&lowering_diagnostics).map(format_diagnostic).collect(),
        }
    }
}

fn get_element_schema(ty: &Type) -> Option<&ValueSchema> {
    match ty {
        Type::List(list) => Some(&list.element),
        Type::Map(map) => Some(&map.value),
        Type::Bool { .. }
        | Type::Int(_)
        | Type::Float(_)
        | Type::Decimal(_)
        | Type::String(_)
        | Type::Binary(_)
        | Type::Json(_)
        | Type::Temporal(_)
        | Type::Enum(_)
        | Type::Struct(_) => None,
    }
}

fn remove_table_keys(definition: &mut Entries) {
    definition.take_all(&["table", "parent_key", "flatten", "prefix"]);
    if let Some(node) = definition.take("of") {
        let span = node.span;
        let mut element = Entries::from_node(node);
        remove_table_keys(&mut element);
        definition.push("of", element.into_node(span));
    }
}
