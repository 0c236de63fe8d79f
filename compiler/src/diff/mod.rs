//! Comparison of two contracts: what changed, whom it breaks, and a record that demonstrates it.

mod checks;
mod columns;
mod contract;
mod csv;
mod csv_dialect;
mod differ;
mod fields;
mod formulas;
mod input_columns;
mod json;
mod rules;
mod temporal;
mod types;
mod unions;
mod widening;
mod witness;

use std::fmt;

use indenture_runtime::Contract;
use indenture_runtime::json::Document;
pub use rules::{Breakage, Bump, RULES, Rule};
use semver::Version;

/// One difference between two contracts.
#[derive(Debug, Clone)]
pub struct Change {
    /// The rule that recognised it.
    pub rule: &'static Rule,
    /// The field path, such as `items[].qty`. Empty for the contract as a whole.
    pub path: String,
    /// Whom it breaks: those that the rule names, and any others that this change breaks.
    pub breaks: Breakage,
    /// What changed.
    pub message: String,
    /// A record that demonstrates it, if one was found.
    pub witness: Option<Witness>,
}

/// A synthetic record that one contract accepts and the other rejects. It has been validated against both.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Witness {
    /// The record.
    pub record: Document,
    /// Whether it is the old contract that accepts it.
    pub old_accepts: bool,
}

/// The result of comparing two contracts.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Diff {
    /// The version bump that the changes require.
    pub bump: Bump,
    /// The differences, in the order of the fields.
    pub changes: Vec<Change>,
    /// The old and the new version, where there is such a contract.
    pub versions: [Option<String>; 2],
}

/// Compares two resolved contracts.
pub fn diff(old: &Contract, new: &Contract) -> Diff {
    Diff::new(differ::list_changes(old, new), Some(old), Some(new))
}

impl Diff {
    /// The result for a new contract, which breaks nobody.
    pub fn added(new: &Contract) -> Self {
        Self::new(vec![Change::new(&rules::CONTRACT_ADDED, "", "the contract is new")], None, Some(new))
    }

    /// The result for a deleted contract.
    pub fn deleted(old: &Contract) -> Self {
        Self::new(
            vec![Change::new(&rules::CONTRACT_DELETED, "", "the contract was deleted")],
            Some(old),
            None,
        )
    }

    fn new(changes: Vec<Change>, old: Option<&Contract>, new: Option<&Contract>) -> Self {
        let bump = changes.iter().map(Change::bump).max().unwrap_or(Bump::None);
        Self { bump, changes, versions: [old, new].map(|contract| Some(contract?.header().version.clone())) }
    }

    /// Whether the new version has at least the required bump, and is not lower than the old one.
    pub fn is_approved(&self) -> bool {
        match self.parse_versions() {
            [Some(old), Some(new)] => match self.bump {
                Bump::Major => new.major > old.major,
                Bump::Minor => (new.major, new.minor) > (old.major, old.minor),
                Bump::Patch => new.cmp_precedence(&old).is_gt(),
                Bump::None => new.cmp_precedence(&old).is_ge(),
            },
            [old, _] => old.is_none(),
        }
    }

    /// The lowest release version that has the required bump.
    pub fn get_required_version(&self) -> Option<String> {
        let [Some(old), Some(_)] = self.parse_versions() else { return None };
        let next = |number: u64| number.saturating_add(1);
        Some(match self.bump {
            Bump::Major => format!("{}.0.0", next(old.major)),
            Bump::Minor => format!("{}.{}.0", old.major, next(old.minor)),
            Bump::Patch => format!("{}.{}.{}", old.major, old.minor, next(old.patch)),
            Bump::None => old.to_string(),
        })
    }

    fn parse_versions(&self) -> [Option<Version>; 2] {
        self.versions.each_ref().map(|version| version.as_ref()?.parse().ok())
    }
}

impl Change {
    fn new(rule: &'static Rule, path: &str, message: impl Into<String>) -> Self {
        Self { rule, path: path.to_owned(), breaks: rule.breaks, message: message.into(), witness: None }
    }

    /// The version bump that this change alone requires.
    pub fn bump(&self) -> Bump {
        if self.breaks == Breakage::NOBODY { self.rule.bump } else { Bump::Major }
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "bump: {}", self.bump)?;
        for Change { rule, path, breaks, message, .. } in &self.changes {
            write!(f, "\n{} at `{path}`: {message} (breaks {breaks})", rule.id)?;
        }
        Ok(())
    }
}
