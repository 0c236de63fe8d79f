//! The notations of a Boolean in a CSV or workbook cell.

/// A pair of words for true and false.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BoolNotation {
    /// `true` and `false`.
    Literal,
    /// `t` and `f`, as PostgreSQL exports them.
    Initial,
    /// `yes` and `no`, or `y` and `n`.
    YesNo,
    /// `1` and `0`, as MySQL and SQLite export them.
    Digit,
}

/// The Boolean in the trimmed `cell`, which may be in any letter case, and its notation.
#[inline]
pub(crate) fn parse_bool_cell(cell: &str) -> Option<(bool, BoolNotation)> {
    let equals = |word: &str| cell.eq_ignore_ascii_case(word);
    Some(match cell.as_bytes() {
        [b't' | b'T'] => (true, BoolNotation::Initial),
        [b'f' | b'F'] => (false, BoolNotation::Initial),
        [b'y' | b'Y'] => (true, BoolNotation::YesNo),
        [b'n' | b'N'] => (false, BoolNotation::YesNo),
        [b'1'] => (true, BoolNotation::Digit),
        [b'0'] => (false, BoolNotation::Digit),
        _ if equals("true") => (true, BoolNotation::Literal),
        _ if equals("false") => (false, BoolNotation::Literal),
        _ if equals("yes") => (true, BoolNotation::YesNo),
        _ if equals("no") => (false, BoolNotation::YesNo),
        _ => return None,
    })
}
