//! The constraints on single values, one to a file, and the set of them that each type has.
//!
//! Each set has the same entry points, and no other module tests a constraint's parameters itself:
//!
//! - `accepts` is the scalar test. It allocates nothing, and the fast paths call it.
//! - `accepts_all` is the block test, for the values of a column.
//! - `check` is the scalar test with a violation as its error.
//! - `read` converts a [`Token`] to the type, and then checks it.
//!
//! The tests destructure their set without `..`, so a new constraint does not compile until each applies it.

mod binary;
mod boolean;
mod decimal;
mod enum_values;
mod float;
mod float_bound;
mod integer;
mod length;
mod multiple_of;
mod non_blank;
mod normalize;
#[cfg(feature = "io")]
mod outline;
mod pattern;
mod pattern_table;
mod range;
mod string;
mod string_format;
mod temporal;
mod token;

pub use binary::{BinaryConstraints, write_base64};
pub(crate) use boolean::{BoolNotation, parse_bool_cell};
pub use decimal::DecimalConstraints;
pub use enum_values::{EnumValue, EnumValues};
pub use float::FloatConstraints;
#[cfg(feature = "io")]
pub(crate) use float::get_non_finite_name;
pub use float_bound::{FloatBound, IntegerBound};
pub use integer::{IntConstraints, IntWidth};
pub use length::LengthBounds;
pub use multiple_of::MultipleOf;
pub use normalize::Normalizer;
#[cfg(feature = "io")]
pub(crate) use outline::OutlineTest;
pub use pattern::Pattern;
pub use range::Bounds;
pub use string::StringConstraints;
pub use string_format::StringFormat;
pub use temporal::{NamedZone, Strftime, TemporalConstraints, TemporalFormat, TemporalKind, TimeUnit};
pub use token::Token;

/// A valid value, or the violation of the first constraint that it breaks.
pub type CheckResult<T> = Result<T, crate::Violation>;
