//! The `definitions` of a `json` value, and the references to them.

use std::sync::Arc;

use indenture_runtime::model::{JsonDefinitions, JsonReference, Type, ValueSchema};

use crate::Diagnostic;
use crate::lower::context::LoweringContext;
use crate::lower::mapping::Entry;
use crate::lower::{Lowering, suggest};

impl<'a> Lowering<'a> {
    /// Lowers `definitions`, and leaves their names in scope.
    pub(super) fn lower_definitions(
        &mut self,
        entry: Entry<'a>,
        context: &LoweringContext,
    ) -> Arc<JsonDefinitions> {
        let entries = self.read_entries(entry).unwrap_or_default();
        let definitions = Arc::new_cyclic(|definitions| {
            let references = entries.iter().enumerate().map(|(index, entry)| {
                (
                    entry.key,
                    JsonReference { name: entry.key.to_owned(), index, definitions: definitions.clone() },
                )
            });
            self.json_references = Some(references.collect());
            entries
                .iter()
                .map(|&entry| (entry.key.to_owned(), self.lower_inner_schema(entry, context)))
                .collect()
        });
        if let Some(index) = find_endless_definition(&definitions) {
            let Entry { key, span, .. } = entries[index];
            let diagnostic =
                Diagnostic::new(span, format!("`{key}` leads to a cycle of references to the same value"));
            self.report(diagnostic.hint("a recursive reference must be inside a struct, a list or a map"));
        }
        definitions
    }

    pub(super) fn lower_reference(&mut self, entry: Entry<'a>) -> Option<JsonReference> {
        let name = self.read_text(entry)?;
        let diagnostic = Diagnostic::new(entry.value.span, format!("there is no definition `{name}`"));
        let hint = match &self.json_references {
            Some(references) if let Some(reference) = references.get(name) => return Some(reference.clone()),
            Some(references) => suggest::format_suggestion(name, references.keys().copied()),
            None => "add `definitions` to this `json` value or to one that contains it".to_owned(),
        };
        self.fail(diagnostic.hint(hint))
    }
}

/// The index of the first definition whose check would never reach a nested value or an end.
fn find_endless_definition(definitions: &JsonDefinitions) -> Option<usize> {
    let mut referrers = vec![Vec::new(); definitions.len()];
    let mut pending_counts = Vec::new();
    for (index, (_, schema)) in definitions.iter().enumerate() {
        let mut targets = Vec::new();
        collect_direct_references(schema, &mut targets);
        pending_counts.push(targets.len());
        for target in targets {
            // A reference inside nested `definitions`, which are reported, has another list's index.
            if let Some(referrers) = referrers.get_mut(target) {
                referrers.push(index);
            }
        }
    }
    // A topological sort leaves exactly the definitions that reach a cycle.
    let mut resolved: Vec<_> = (0..definitions.len()).filter(|&index| pending_counts[index] == 0).collect();
    while let Some(index) = resolved.pop() {
        for &referrer in &referrers[index] {
            pending_counts[referrer] -= 1;
            if pending_counts[referrer] == 0 {
                resolved.push(referrer);
            }
        }
    }
    pending_counts.iter().position(|&count| count > 0)
}

/// Appends the indices of the definitions that a value of `schema` itself is compared with.
fn collect_direct_references(schema: &ValueSchema, targets: &mut Vec<usize>) {
    let Type::Json(constraints) = &schema.ty else { return };
    targets.extend(constraints.reference.as_ref().map(|reference| reference.index));
    for alternative in constraints.iter_alternatives() {
        collect_direct_references(alternative, targets);
    }
}
