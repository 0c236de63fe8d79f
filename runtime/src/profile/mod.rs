//! Statistics about records: what they hold, and how they deviate from a contract.

mod candidates;
mod change;
mod csv;
mod impact;
mod object;
mod partition;
mod suggestion;
mod tags;
mod value;

pub use candidates::TypeCandidates;
pub use change::{Change, ChangeKind, Drift, SuggestedBound, SuggestedFix};
pub use csv::CsvProfile;
pub use impact::{AffectedRecords, Impact};
pub use object::ObjectProfile;
pub use tags::VariantProfiles;
pub use value::{InputProfile, ValueProfile};
#[cfg(feature = "io")]
pub(crate) use {
    suggestion::{classify_violation, suggest_length_bound},
    value::ObserveError,
};
