//! Utilities that are independent of contracts.

pub mod decoding;
#[cfg(feature = "io")]
pub(crate) mod encoded_keys;
pub mod escape;
pub(crate) mod interner;
#[cfg(feature = "io")]
pub(crate) mod key_index;
pub(crate) mod keys;
pub(crate) mod name_table;
#[cfg(feature = "io")]
pub(crate) mod parallel;
pub mod parameter;
pub(crate) mod simd;
