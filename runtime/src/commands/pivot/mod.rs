//! Reshaping between long and wide tables, without aggregating, casting or dropping a value.
//!
//! Either form is read into a [`Matrix`], which validates it, and either form is written from one.

mod from_long;
mod from_wide;
mod index;
mod matrix;
mod paired_index;
mod publish;
mod ranked;
mod read;
mod reshape;
mod round_trip;
mod row_set;
mod scatter;
mod sort;
mod to_long;

pub use matrix::Matrix;
pub use reshape::Reshape;
pub use round_trip::{RoundTrip, Side};
