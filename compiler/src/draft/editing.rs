//! Combines and inspects the definitions that an importer builds.

use super::{Draft, Entry};

/// The keys whose value is one definition for JSON text, or a mapping of such definitions.
const JSON_DEFINITION_KEYS: &[&str] = &["unknown_fields", "key_patterns", "rest", "definitions"];

impl Draft {
    /// Appends the list of definitions `items` under `key`.
    pub fn with_list(mut self, key: &str, items: Vec<Self>) -> Self {
        self.entries.push((key.to_owned(), Entry::List(items)));
        self
    }

    /// Removes and returns the list of definitions under `key`.
    pub fn take_list(&mut self, key: &str) -> Vec<Self> {
        match self.entries.extract_if(.., |(name, _)| name == key).next() {
            Some((_, Entry::List(items))) => items,
            _ => Vec::new(),
        }
    }

    /// Appends the comments of `other`, and those of its entries whose keys are new.
    pub fn append(&mut self, other: Self) {
        self.comments.extend(other.comments);
        for (key, entry) in other.entries {
            if self.entries.iter().all(|(existing, _)| *existing != key) {
                self.entries.push((key, entry));
            }
        }
    }

    pub fn retain_keys(&mut self, keys: &[&str]) {
        self.entries.retain(|(key, _)| keys.contains(&key.as_str()));
    }

    pub fn list_keys(&self) -> Vec<&str> {
        self.entries.iter().map(|(key, _)| key.as_str()).collect()
    }

    pub fn get_nested(&self, key: &str) -> Option<&Self> {
        self.entries.iter().find_map(|(name, entry)| match entry {
            Entry::Nested(nested) if name == key => Some(nested),
            Entry::Value(_) | Entry::Nested(_) | Entry::List(_) => None,
        })
    }

    /// Whether it or any mapping inside it has a comment.
    pub fn has_any_comment(&self) -> bool {
        !self.comments.is_empty()
            || self.entries.iter().flat_map(|(_, entry)| entry.children()).any(Self::has_any_comment)
    }

    /// Takes the comments of `discarded` and of every mapping inside it, other than those that it already has.
    pub fn adopt_all_comments(&mut self, discarded: &mut Self) {
        for comment in discarded.comments.drain(..) {
            if !self.comments.contains(&comment) {
                self.comments.push(comment);
            }
        }
        for child in discarded.iter_children_mut() {
            self.adopt_all_comments(child);
        }
    }

    /// Removes each `unknown` that only repeats the policy which its struct inherits.
    pub fn remove_inherited_policies(&mut self, inherited: &str) {
        let policy = self.get_str("unknown").map(str::to_owned);
        if policy.as_deref() == Some(inherited) {
            self.remove("unknown");
        }
        for child in self.iter_children_mut() {
            child.remove_inherited_policies(policy.as_deref().unwrap_or(inherited));
        }
    }

    pub(super) fn iter_children_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        self.entries.iter_mut().flat_map(|(_, entry)| entry.children_mut())
    }

    /// The parts of this definition that only validate JSON text.
    pub(super) fn iter_json_definitions_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        let is_json =
            |key: &str, entry: &Entry| matches!(entry, Entry::List(_)) || JSON_DEFINITION_KEYS.contains(&key);
        self.entries
            .iter_mut()
            .filter(move |(key, entry)| is_json(key, entry))
            .flat_map(|(_, entry)| entry.children_mut())
    }
}

impl Entry {
    fn children(&self) -> &[Draft] {
        match self {
            Self::Value(_) => &[],
            Self::Nested(nested) => std::slice::from_ref(nested),
            Self::List(items) => items,
        }
    }

    fn children_mut(&mut self) -> &mut [Draft] {
        match self {
            Self::Value(_) => &mut [],
            Self::Nested(nested) => std::slice::from_mut(nested),
            Self::List(items) => items,
        }
    }
}
