//! The ways in which data deviates from a contract.

use std::cmp::Ordering;

use serde::Serialize;

use super::{ValueProfile, VariantProfiles};

/// How some input deviates from a contract.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Drift {
    /// How many records were read.
    pub records: u64,
    /// The deviations, in order of first occurrence.
    pub changes: Vec<Change>,
}

/// A kind of deviation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    /// A field that the contract doesn't name, whatever `unknown` does with it.
    NewKey,
    /// A required field is absent.
    MissingKey,
    /// Null where there was none.
    NewNull,
    /// A scalar of another type.
    ChangedType,
    /// An object, an array or a scalar, where another of the three is expected.
    ChangedStructure,
    /// A string that the enum doesn't list.
    NewEnumValue,
    /// A value or a length is outside its bounds.
    BrokenBound,
    /// Any other rule is broken.
    BrokenRule,
    /// A line is not a record at all.
    BrokenLine,
}

/// The records that deviate in one way at one path.
#[derive(Debug, Clone, Serialize)]
pub struct Change {
    /// The kind of deviation.
    pub kind: ChangeKind,
    /// Where, such as `items[].qty`.
    pub path: String,
    /// How many records.
    pub count: u64,
    /// Their fraction of all records, from 0 to 1.
    pub share: f64,
    /// The first one's input.
    pub source: String,
    /// The first one's line.
    pub line: u64,
    /// The first one's deviation, in words.
    pub message: String,
    /// What would admit them.
    #[serde(skip)]
    pub suggested_fix: SuggestedFix,
}

/// An edit to the contract that admits a deviation, and changes nothing that is stored today.
#[derive(Debug, Clone)]
pub enum SuggestedFix {
    /// No edit can be derived automatically.
    Manual,
    /// It is admitted already, under `unknown: drop` or `keep`.
    Unneeded,
    /// Set `optional` or `nullable`.
    Flag(&'static str),
    /// Add a field with this name and these values to the struct at this path.
    Field {
        /// The struct's path.
        parent: String,
        /// The field's name.
        key: String,
        /// Its values.
        values: Box<ValueProfile>,
    },
    /// Add these values to the enum.
    Values(Vec<String>),
    /// Add these variants to a union.
    Variants {
        /// The union's path.
        union: String,
        /// The objects of each variant, including the union's own fields.
        variants: VariantProfiles,
    },
    /// Widen these bounds.
    Bounds(Vec<SuggestedBound>),
}

/// The tightest bound that admits a value.
#[derive(Debug, Clone)]
pub struct SuggestedBound {
    /// Its key, such as `max` or `min_length`.
    pub key: &'static str,
    /// Its value, as YAML.
    pub text: String,
    /// Orders the values of one key: units, or else a float.
    pub(super) order: (i128, f64),
}

impl SuggestedBound {
    /// Whether it is the same bound as `other`, and admits more.
    pub fn is_wider_than(&self, other: &Self) -> bool {
        let wider = if self.key.starts_with("min") { Ordering::Less } else { Ordering::Greater };
        self.key == other.key && self.order.partial_cmp(&other.order) == Some(wider)
    }
}

impl SuggestedFix {
    /// More new enum values than this mean that the field is no longer an enum.
    const MAX_VALUES: usize = 50;

    /// Extends it to admit what `other` admits.
    pub(crate) fn merge(&mut self, other: Self) {
        match (&mut *self, other) {
            (_, Self::Manual) => *self = Self::Manual,
            (Self::Field { values, .. }, Self::Field { values: later, .. }) => values.merge(*later),
            (Self::Values(values), Self::Values(later)) => {
                let new: Vec<_> = later.into_iter().filter(|value| !values.contains(value)).collect();
                values.extend(new);
                if values.len() > Self::MAX_VALUES {
                    *self = Self::Manual;
                }
            }
            (Self::Variants { variants, .. }, Self::Variants { variants: later, .. }) => {
                for (name, values) in later {
                    variants.entry(name).or_default().merge(values);
                }
                if variants.len() > Self::MAX_VALUES {
                    *self = Self::Manual;
                }
            }
            (Self::Bounds(bounds), Self::Bounds(later)) => {
                for bound in later {
                    match bounds.iter_mut().find(|existing| existing.key == bound.key) {
                        Some(existing) if bound.is_wider_than(existing) => *existing = bound,
                        Some(_) => {}
                        None => bounds.push(bound),
                    }
                }
            }
            _ => {}
        }
    }
}

impl std::fmt::Display for ChangeKind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}
