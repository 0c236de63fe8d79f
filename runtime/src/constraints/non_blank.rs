//! `non_blank`.

use crate::{Code, Violation};

/// Whether `text` has a character that is not Unicode white space.
#[inline(always)]
pub(super) fn accepts(text: &str) -> bool {
    text.as_bytes().first().is_some_and(u8::is_ascii_graphic) || !text.chars().all(char::is_whitespace)
}

pub(super) fn make_violation() -> Violation {
    Violation::new(Code::Blank, "must not be blank")
}
