//! Named types: declaring them, and checking those that nothing uses.

use std::collections::{BTreeMap, HashSet};

use indenture_runtime::model::{StructSchema, UnknownPolicy};

use super::context::LoweringContext;
use super::keywords::{self, BuiltInType};
use super::mapping::{Entry, Mapping};
use super::{IncludedFiles, Lowering, suggest};
use crate::Diagnostic;
use crate::limits::MAX_TYPE_DEPTH;
use crate::node::Span;

#[derive(Default)]
pub(super) struct NamedTypes<'a> {
    declared: BTreeMap<&'a str, Entry<'a>>,
    /// Whether some declarations failed to load, in which case an unknown name may be one of them.
    is_incomplete: bool,
    /// The types that were found to contain themselves.
    recursive: HashSet<&'a str>,
    /// The types that are being expanded, outermost first.
    pub expansion_stack: Vec<&'a str>,
    /// The types whose every key has been read through some use.
    pub checked: HashSet<&'a str>,
}

impl NamedTypes<'_> {
    /// Whether `name` refers to a declared type. Inside that type's own definition, it is the built-in type.
    pub fn shadows_built_in(&self, name: &str) -> bool {
        self.declared.contains_key(name) && !self.expansion_stack.contains(&name)
    }
}

impl<'a> Lowering<'a> {
    /// Gathers the `types` of the included files and then of the contract itself.
    pub(super) fn declare_types(&mut self, mapping: &Mapping<'a>, included: Option<IncludedFiles<'a>>) {
        if let (Some(entry), None) = (mapping.get("include"), included) {
            self.report(Diagnostic::new(
                entry.span,
                "only a contract that is read from a file can have `include`",
            ));
            self.types.is_incomplete = true;
        }
        self.types.is_incomplete |= included.is_some_and(|included| !included.is_complete);
        for file in included.map_or(&[][..], |included| included.files) {
            match self.read_top_level(file, keywords::TOP_LEVEL) {
                Some(mapping) => self.declare_file_types(&mapping),
                None => self.types.is_incomplete = true,
            }
        }
        self.declare_file_types(mapping);
    }

    fn declare_file_types(&mut self, file: &Mapping<'a>) {
        let previous_failure_count = self.failure_count;
        for name in file.get("include").and_then(|entry| self.read_items(entry)).unwrap_or_default() {
            self.read_text(name);
        }
        self.types.is_incomplete |= self.failure_count != previous_failure_count;
        match file.get("types").map(|entry| self.read_entries(entry)) {
            Some(Some(entries)) => {
                for entry in entries {
                    self.declare_type(entry);
                }
            }
            Some(None) => self.types.is_incomplete = true,
            None => {}
        }
    }

    fn declare_type(&mut self, entry: Entry<'a>) {
        let diagnose_conflict = |message: &str| {
            Diagnostic::new(entry.span, format!("`{}` is {message}", entry.key))
                .hint("give this type another name")
        };
        if BuiltInType::from_name(entry.key).is_some() && !keywords::SHADOWABLE_TYPES.contains(&entry.key) {
            self.report(diagnose_conflict("a built-in type"));
        } else if let Some(first) = self.types.declared.get(entry.key) {
            self.report(diagnose_conflict("defined twice").related(first.span, "first here"));
        } else {
            self.types.declared.insert(entry.key, entry);
        }
    }

    /// Returns the definition of the type `name`, used at `span`, and pushes it on the expansion stack.
    /// The caller pops it once the field is lowered.
    pub(super) fn enter_named_type(&mut self, name: &'a str, span: Span) -> Option<Entry<'a>> {
        let Some(&definition) = self.types.declared.get(name) else {
            self.report_unknown_type(name, span);
            return None;
        };
        if self.types.recursive.contains(name) {
            return None;
        }
        if let Some(start) = self.types.expansion_stack.iter().position(|enclosing| *enclosing == name) {
            // Each type of a cycle would otherwise report it from its own side.
            let cycle = self.types.expansion_stack[start..].to_vec();
            self.types.recursive.extend(&cycle);
            let cycle_path = [&cycle[..], &[name]].concat().join(" -> ");
            let diagnostic =
                Diagnostic::new(span, format!("the type `{name}` contains itself: {cycle_path}"));
            return self.fail(
                diagnostic.hint("a column's type has a fixed depth; use `json` for the part that nests"),
            );
        }
        if self.types.expansion_stack.len() == MAX_TYPE_DEPTH {
            return self
                .stop_at_limit(span, format!("named types are nested deeper than {MAX_TYPE_DEPTH} levels"));
        }
        self.charge_expansion(definition.value.memory_size(), span)?;
        self.types.expansion_stack.push(name);
        Some(definition)
    }

    fn report_unknown_type(&mut self, name: &str, span: Span) {
        if self.types.is_incomplete && suggest::find_nearest(name, keywords::list_type_names()).is_none() {
            return;
        }
        self.report_with(Diagnostic::new(span, format!("unknown type `{name}`")), |diagnostic, lowering| {
            let named = lowering.types.declared.keys().copied();
            diagnostic.hint(suggest::format_suggestion(
                name,
                keywords::list_type_names().map(|name| -> &str { name }).chain(named),
            ))
        });
    }

    /// Checks each type that no field has fully checked, as the only field of a record.
    pub(super) fn check_unused_types(&mut self) {
        let mut declared: Vec<_> = self.types.declared.values().copied().collect();
        declared.sort_by_key(|entry| entry.span);
        for entry in declared {
            if self.types.checked.insert(entry.key) {
                self.source_map = Default::default();
                self.tables = Default::default();
                self.types.expansion_stack = vec![entry.key];
                let field = self.lower_field(entry, &LoweringContext::default());
                self.check_nested_columns(&StructSchema::new(vec![field], UnknownPolicy::Reject));
            }
        }
    }
}
