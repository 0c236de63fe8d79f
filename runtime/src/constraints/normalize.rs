//! `normalize`.

/// A transformation that is applied to a string before its constraints are checked.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
#[strum(serialize_all = "lowercase")]
pub enum Normalizer {
    /// Removes Unicode white space from both ends.
    Trim,
    /// Converts to Unicode lower case.
    Lowercase,
    /// Converts to Unicode upper case.
    Uppercase,
}

/// Returns `text` after `normalizers`, which have at most one case. A change of case is written to `buffer`.
#[inline]
pub(super) fn normalize_text<'a>(
    normalizers: &[Normalizer],
    text: &'a str,
    buffer: &'a mut String,
) -> &'a str {
    let text =
        if normalizers.contains(&Normalizer::Trim) && !has_graphic_ends(text) { text.trim() } else { text };
    let is_lowercase = match normalizers.iter().max() {
        Some(Normalizer::Lowercase) => true,
        Some(Normalizer::Uppercase) => false,
        Some(Normalizer::Trim) | None => return text,
    };
    let opposite_case = if is_lowercase { b'A'..=b'Z' } else { b'a'..=b'z' };
    if text.bytes().all(|byte| byte.is_ascii() && !opposite_case.contains(&byte)) {
        return text;
    }
    if text.is_ascii() {
        text.clone_into(buffer);
        if is_lowercase { buffer.make_ascii_lowercase() } else { buffer.make_ascii_uppercase() }
    } else {
        *buffer = if is_lowercase { text.to_lowercase() } else { text.to_uppercase() };
    }
    buffer
}

#[inline(always)]
fn has_graphic_ends(text: &str) -> bool {
    let bytes = text.as_bytes();
    bytes.first().is_some_and(u8::is_ascii_graphic) && bytes.last().is_some_and(u8::is_ascii_graphic)
}
