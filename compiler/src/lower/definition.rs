//! Resolves the definition of a field or element through named types to a built-in type.

use super::keywords::{self, BuiltInType, COMMON_KEYS};
use super::mapping::{Entry, Mapping};
use super::{Lowering, suggest};
use crate::Diagnostic;
use crate::node::Value;

/// The definition of one value, merged with the named types that it refers to.
pub(super) struct Definition<'a> {
    /// The name of its built-in type, unless that is unknown.
    pub built_in: Option<&'a str>,
    /// Its own entries, then those of each named type. The first entry for a key takes precedence.
    pub mapping: Mapping<'a>,
    /// The name for its Rust type, if it comes from a named type.
    pub type_name: Option<String>,
}

impl<'a> Lowering<'a> {
    /// Resolves the definition under `entry`. The named types that it refers to stay on the expansion stack.
    pub(super) fn resolve_definition(&mut self, entry: Entry<'a>) -> Definition<'a> {
        let mut mapping = self.read_definition_mapping(entry);
        let ty = mapping.get("type").and_then(|ty| Some((self.read_text(ty)?, ty.value.span)));
        if let Some((name, _)) = ty
            && let Some(built_in) = BuiltInType::from_name(name)
            && !self.types.shadows_built_in(name)
        {
            let allowed: Vec<_> = built_in.list_keys().chain(COMMON_KEYS.iter().copied()).collect();
            self.retain_allowed_keys(&mut mapping, &allowed, |entry| {
                diagnose_inapplicable_key(entry, name, built_in)
            });
            return Definition { built_in: Some(name), mapping, type_name: None };
        }
        match ty.and_then(|(name, span)| self.enter_named_type(name, span)) {
            Some(named) => self.resolve_named_type(named, mapping),
            None => {
                let allowed: Vec<_> =
                    COMMON_KEYS.iter().copied().chain(keywords::list_type_specific_keys()).collect();
                self.retain_allowed_keys(&mut mapping, &allowed, |_| None);
                Definition { built_in: None, mapping, type_name: None }
            }
        }
    }

    /// `name: TYPE` is short for `name: { type: TYPE }`.
    fn read_definition_mapping(&mut self, entry: Entry<'a>) -> Mapping<'a> {
        let entries = match &entry.value.value {
            Value::Map(_) => {
                self.read_entries(entry).and_then(|entries| self.require_type_key(entry, entries))
            }
            value if matches!(value, Value::List(_)) || entry.value.is_blank() => {
                self.report_mismatch(entry, "a type")
            }
            _ => Some(vec![Entry { key: "type", ..entry }]),
        };
        Mapping { span: entry.span, entries: entries.unwrap_or_default() }
    }

    /// Requires a `type` key, possibly misspelled. Without one, the other keys can't be checked.
    fn require_type_key(&mut self, subject: Entry<'a>, entries: Vec<Entry<'a>>) -> Option<Vec<Entry<'a>>> {
        if entries.iter().any(|entry| suggest::find_nearest(entry.key, ["type"]).is_some()) {
            return Some(entries);
        }
        let suggest_type = |key: &str| match key {
            "fields" => Some("add `type: struct`"),
            "tag" | "variants" => Some("add `type: union`"),
            "of" => Some("add `type: list` or `type: map`"),
            "values" => Some("add `type: enum`"),
            _ => None,
        };
        let hint = entries.iter().find_map(|entry| suggest_type(entry.key));
        self.fail(Diagnostic::new(subject.span, format!("`{}` needs `type`", subject.key)).hint(
            hint.unwrap_or("add one, as in `type: string`; a nested object is `type: struct` with `fields`"),
        ))
    }

    fn resolve_named_type(&mut self, named: Entry<'a>, mut mapping: Mapping<'a>) -> Definition<'a> {
        self.retain_allowed_keys(&mut mapping, COMMON_KEYS, |entry| {
            diagnose_constraint_on_reference(entry, named)
        });
        let Definition { built_in, mapping: mut inner, type_name } = self.resolve_definition(named);
        // In a named type, `rust` names the type and not the fields that use it.
        let type_name =
            self.read_optional_text(&inner, "rust").or(type_name).or_else(|| Some(named.key.to_owned()));
        inner.entries.retain(|entry| !matches!(entry.key, "rust" | "type"));
        if !inner.entries.iter().any(|entry| mapping.contains_key(entry.key)) {
            self.types.checked.insert(named.key);
        }
        inner.entries.splice(..0, mapping.entries);
        Definition { built_in, mapping: inner, type_name }
    }
}

fn diagnose_inapplicable_key(entry: Entry<'_>, name: &str, built_in: &BuiltInType) -> Option<Diagnostic> {
    keywords::list_type_specific_keys().find(|key| *key == entry.key)?;
    let type_keys = built_in.list_keys();
    let hint = match suggest::find_nearest(entry.key, type_keys.clone()) {
        Some(_) => suggest::format_suggestion(entry.key, type_keys),
        None if type_keys.clone().next().is_none() => format!("`{name}` takes no constraints"),
        None => format!("`{name}` takes {}", suggest::format_alternatives(type_keys)),
    };
    Some(Diagnostic::new(entry.span, format!("`{}` doesn't apply to `{name}`", entry.key)).hint(hint))
}

fn diagnose_constraint_on_reference(entry: Entry<'_>, named: Entry<'_>) -> Option<Diagnostic> {
    keywords::list_type_specific_keys().find(|key| *key == entry.key)?;
    let diagnostic =
        Diagnostic::new(entry.span, format!("a use of the type `{}` can't add `{}`", named.key, entry.key));
    Some(
        diagnostic
            .related(named.span, "defined here")
            .hint("put it in the definition, or define another type"),
    )
}
