//! JSON text: scanning it, writing it, and small documents that keep order and digits.

mod cursor;
mod document;
mod lines;
mod non_finite;
mod number;
mod serialize;
mod strings;
mod writer;
mod yaml;

pub use cursor::{Cursor, KeyToken, MAX_DEPTH, SyntaxError};
pub use document::Document;
pub use number::{Number, write_scaled};
pub(crate) use number::{POWERS_OF_TEN, parse_digits};

#[cfg(feature = "io")]
pub(crate) use lines::BYTE_ORDER_MARK;
pub(crate) use lines::{MAX_RECORD_BYTES, find_line_body};
#[cfg(feature = "io")]
pub(crate) use writer::PreparedKey;
pub(crate) use writer::join_lines_from;
pub use writer::{JsonWriter, write_string};
