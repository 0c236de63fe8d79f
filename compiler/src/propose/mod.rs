//! Edits the source text of a contract so that it admits the safe changes in some data.

mod editor;

use std::collections::HashMap;
use std::path::Path;

use indenture_runtime::json::Document;
use indenture_runtime::profile::{Change, SuggestedBound, SuggestedFix, ValueProfile};
use indenture_runtime::violation::path::PathSegment;

use self::editor::YamlEditor;
use crate::draft::Draft;
use crate::infer::{AllowedFeatures, infer_definition, infer_variant, list_null_values};
use crate::lower::keywords::BuiltInType;
use crate::node::{Node, Value};
use crate::{Compiled, Error, compile_with, files, rust, yaml};

/// An amended contract.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Proposal<'a> {
    /// The text of the file, with its comments and layout preserved.
    pub yaml: String,
    /// The result of compiling `yaml`.
    pub compiled: Compiled,
    /// The changes that it doesn't admit, each with the reason.
    pub unresolved: Vec<(&'a Change, String)>,
}

impl Compiled {
    /// Amends the text of this contract's root file. An edit is kept only if the result compiles, and
    /// still generates Rust if this contract does.
    pub fn propose<'a>(&self, changes: &'a [Change]) -> Proposal<'a> {
        let mut proposal =
            Proposal { yaml: self.text().to_owned(), compiled: self.clone(), unresolved: Vec::new() };
        proposal.apply_fixes(&plan_fixes(self.text(), changes), rust::check_names(self).is_ok());
        proposal
    }
}

impl<'a> Proposal<'a> {
    /// Compiling is the slow step, so `fixes` are applied together, and bisected if the result is invalid.
    fn apply_fixes(&mut self, fixes: &[(&'a Change, SuggestedFix)], requires_rust: bool) {
        let mut yaml = self.yaml.clone();
        let mut unresolved = Vec::new();
        for (change, fix) in fixes {
            match apply_fix(&yaml, &change.path, fix) {
                Ok(amended) => yaml = amended,
                Err(reason) => unresolved.push((*change, reason)),
            }
        }
        match (self.compile_amended(&yaml, requires_rust), fixes) {
            (Ok(compiled), _) => {
                self.yaml = yaml;
                self.compiled = compiled;
                self.unresolved.extend(unresolved);
            }
            (Err(_), []) => {}
            (Err(error), [(change, _)]) => {
                self.unresolved.push((change, format!("with the edit, {}", error.diagnostics()[0].message)));
            }
            (Err(_), _) => {
                for half in fixes.chunks(fixes.len().div_ceil(2)) {
                    self.apply_fixes(half, requires_rust);
                }
            }
        }
    }

    /// Compiles the contract with `yaml` as the text of its root file.
    fn compile_amended(&self, yaml: &str, requires_rust: bool) -> Result<Compiled, Error> {
        let root_path = &self.compiled.files()[0];
        let read_source =
            |path: &Path| if path == root_path { Ok(yaml.to_owned()) } else { files::read_source(path) };
        let compiled = compile_with(root_path, &read_source)?;
        if requires_rust {
            rust::check_names(&compiled)?;
        }
        Ok(compiled)
    }
}

/// Pairs each change with its fix. Fields that share a named type share its bounds, so each gets the widest.
fn plan_fixes<'a>(yaml: &str, changes: &'a [Change]) -> Vec<(&'a Change, SuggestedFix)> {
    let source = SourceFile::parse(yaml).ok();
    let find_definition_offset =
        |change: &Change| Some(source.as_ref()?.find_target(&change.path, Target::Type)?.span.start);
    let mut bounds_by_definition = HashMap::<_, Vec<&SuggestedBound>>::new();
    for change in changes {
        if let SuggestedFix::Bounds(bounds) = &change.suggested_fix {
            bounds_by_definition.entry(find_definition_offset(change)).or_default().extend(bounds);
        }
    }
    let mut fixes = Vec::new();
    for change in changes {
        let mut fix = change.suggested_fix.clone();
        if let SuggestedFix::Bounds(bounds) = &mut fix {
            let shared_bounds = &bounds_by_definition[&find_definition_offset(change)];
            for bound in bounds {
                for &shared_bound in shared_bounds {
                    if shared_bound.is_wider_than(bound) {
                        *bound = shared_bound.clone();
                    }
                }
            }
        }
        fixes.push((change, fix));
    }
    fixes
}

/// Returns `yaml` with `fix` applied at `path`. An enum value or a field that already exists was added
/// through a shared type, and is left unchanged.
fn apply_fix(yaml: &str, path: &str, fix: &SuggestedFix) -> Result<String, String> {
    match fix {
        SuggestedFix::Manual => Err("it needs a manual edit".to_owned()),
        SuggestedFix::Unneeded => Ok(yaml.to_owned()),
        SuggestedFix::Flag(key) => edit_definition(yaml, path, Target::Field, |editor, field| {
            editor.set_entry(field, &[key], "true")
        }),
        SuggestedFix::Field { parent, key, values } => {
            edit_definition(yaml, parent, Target::Type, |editor, parent| {
                let Some(fields) = parent.get("fields") else {
                    // It is a variant that has had no fields.
                    let field = build_optional_field(key, values, parent);
                    return editor.set_entry(parent, &["fields"], &field.to_document().to_inline_yaml());
                };
                if fields.get(key).is_some() {
                    return Some(yaml.to_owned());
                }
                editor.append_fields(fields, &build_optional_field(key, values, fields))
            })
        }
        SuggestedFix::Values(values) => values.iter().try_fold(yaml.to_owned(), |yaml, value| {
            edit_definition(&yaml, path, Target::Type, |editor, definition| {
                editor.append_enum_value(definition.get("values")?, value)
            })
        }),
        SuggestedFix::Variants { union, variants } => {
            variants.iter().try_fold(yaml.to_owned(), |yaml, (name, values)| {
                edit_definition(&yaml, union, Target::Type, |editor, union| {
                    let variants = union.get("variants")?;
                    if variants.get(name).is_some() {
                        return Some(yaml.clone());
                    }
                    editor.append_fields(variants, &build_variant(name, values, union))
                })
            })
        }
        SuggestedFix::Bounds(bounds) => bounds.iter().try_fold(yaml.to_owned(), |yaml, bound| {
            let keys = [bound.key, &format!("exclusive_{}", bound.key)];
            edit_definition(&yaml, path, Target::Type, |editor, definition| {
                editor.set_entry(definition, &keys, &bound.text)
            })
        }),
    }
}

/// Applies `edit` to the definition at `path`, unless that would also change another definition.
fn edit_definition(
    yaml: &str,
    path: &str,
    target: Target,
    edit: impl FnOnce(YamlEditor<'_>, &Node) -> Option<String>,
) -> Result<String, String> {
    let source = SourceFile::parse(yaml)?;
    // An edit under an anchor also appears in each of its aliases.
    let is_isolated = |amended: &String| {
        !yaml.contains('&')
            || SourceFile::parse(amended).is_ok_and(|amended| {
                count_differences(&source.root.to_document(), &amended.root.to_document()) <= 1
            })
    };
    source
        .find_target(path, target)
        .and_then(|definition| edit(source.editor, definition))
        .filter(is_isolated)
        .ok_or_else(|| "it is in an include, or shared with an alias".to_owned())
}

/// The number of subtrees in which two documents differ.
fn count_differences(old: &Document, new: &Document) -> usize {
    match (old, new) {
        (Document::Object(old), Document::Object(new))
            if old.iter().map(|(key, _)| key).eq(new.iter().map(|(key, _)| key)) =>
        {
            old.iter().zip(new).map(|((_, old), (_, new))| count_differences(old, new)).sum()
        }
        _ => usize::from(old != new),
    }
}

/// A mapping with one optional field, `name`, whose generated names don't collide with those of `siblings`.
fn build_optional_field(name: &str, values: &ValueProfile, siblings: &Node) -> Draft {
    let mut field = infer_definition(values, AllowedFeatures::NO_TABLES);
    let null_values = list_null_values(values, AllowedFeatures::NO_TABLES);
    if !null_values.is_empty() {
        field.set("null_values", Document::from_iter(null_values));
    }
    field.set("optional", Document::Bool(true));
    field.set_flag_if("track_presence", field.get("nullable").is_some());
    let sibling_names = match &siblings.value {
        Value::Map(entries) => entries.iter().filter_map(|(name, _)| name.text()).collect(),
        _ => Vec::new(),
    };
    Draft::from_iter([(name, field)]).with_names_distinct_from(&sibling_names)
}

/// A mapping with one variant, `name`, which has the fields of the objects `values` that `union` doesn't declare.
fn build_variant(name: &str, values: &ValueProfile, union: &Node) -> Draft {
    let is_own = |key: &str| {
        union.get("tag").and_then(Node::text) != Some(key)
            && union.get("fields").and_then(|fields| fields.get(key)).is_none()
    };
    let mut variant = infer_variant(values, is_own, AllowedFeatures::NO_TABLES);
    variant.assign_names();
    Draft::from_iter([(name, variant)])
}

/// The definition that an edit applies to, for a field that uses a named type.
#[derive(Clone, Copy)]
enum Target {
    /// The field's own, which has flags such as `optional`.
    Field,
    /// The named type's, which has the constraints.
    Type,
}

/// One parsed contract file. Definitions in includes or behind aliases are not found.
struct SourceFile<'a> {
    root: Node,
    editor: YamlEditor<'a>,
}

impl<'a> SourceFile<'a> {
    fn parse(text: &'a str) -> Result<Self, String> {
        let root = yaml::parse_document(text, 0, &mut 0).map_err(|diagnostic| diagnostic.message)?;
        Ok(Self { root, editor: YamlEditor::new(text) })
    }

    fn find_target(&self, path: &str, target: Target) -> Option<&Node> {
        let field = self.find_definition(&self.root, "", path)?;
        match target {
            Target::Field => Some(field),
            Target::Type => self.resolve_type(field),
        }
    }

    /// Searches for `target_path` within `definition`, which is at `path`.
    fn find_definition<'n>(
        &'n self,
        definition: &'n Node,
        path: &str,
        target_path: &str,
    ) -> Option<&'n Node> {
        if path == target_path {
            return Some(definition);
        }
        if !target_path.starts_with(path) {
            return None;
        }
        let definition = self.resolve_type(definition)?;
        if let Some(element) = definition.get("of") {
            return self.find_definition(element, &PathSegment::AnyIndex.append_to(path), target_path);
        }
        let sections = ["fields", "variants"].into_iter().filter_map(|key| definition.get(key));
        let mut members = sections.filter(|section| !self.editor.is_alias(section)).flat_map(|section| {
            match &section.value {
                Value::Map(entries) => &entries[..],
                _ => &[],
            }
        });
        members.find_map(|(name, field)| {
            self.find_definition(field, &PathSegment::Key(name.text()?).append_to(path), target_path)
        })
    }

    /// Follows named types to the definition that has the constraints.
    fn resolve_type<'n>(&'n self, definition: &'n Node) -> Option<&'n Node> {
        if self.editor.is_alias(definition) {
            return None;
        }
        let Some(name) = definition.get("type").unwrap_or(definition).text() else { return Some(definition) };
        match self.root.get("types").and_then(|types| types.get(name)) {
            // A type that shadows a built-in type may be defined in terms of it.
            Some(named) if !std::ptr::eq(named, definition) => self.resolve_type(named),
            _ => BuiltInType::from_name(name).map(|_| definition),
        }
    }
}
