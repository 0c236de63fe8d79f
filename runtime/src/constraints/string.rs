//! The set of constraints that a string has, and the order in which they are checked.

#[cfg(feature = "io")]
use super::OutlineTest;
use super::normalize::normalize_text;
use super::{CheckResult, LengthBounds, Normalizer, Pattern, StringFormat, Token, non_blank};
use crate::Violation;

/// The constraints of a string field, or of a map's keys.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct StringConstraints {
    /// Whether the string must have a character that is not white space.
    pub non_blank: bool,
    /// The valid length, in code points.
    pub lengths: LengthBounds,
    /// A pattern that must match some part of the string.
    pub pattern: Option<Pattern>,
    /// The syntax that the string must have.
    pub format: Option<StringFormat>,
    /// The transformations that precede the constraints: trimming, and at most one case.
    pub normalize: Vec<Normalizer>,
    /// Whether a number is accepted as its text.
    pub coerce: bool,
}

/// A constraint that a string breaks. Unlike a violation, it needs no allocation.
enum BrokenConstraint<'a> {
    Format(StringFormat),
    NonBlank,
    Length(&'a LengthBounds),
    Pattern(&'a Pattern),
}

impl BrokenConstraint<'_> {
    #[cold]
    fn make_violation(self, text: &str) -> Violation {
        match self {
            Self::Format(format) => format.make_violation(),
            Self::NonBlank => non_blank::make_violation(),
            Self::Length(lengths) => lengths.make_violation(text.chars().count(), "characters"),
            Self::Pattern(pattern) => pattern.make_violation(),
        }
    }
}

impl StringConstraints {
    /// The only list of the string constraints. Every test of a string calls it.
    #[inline(always)]
    fn find_broken_constraint(&self, text: &str) -> Option<BrokenConstraint<'_>> {
        let Self { format, non_blank, lengths, pattern, normalize: _, coerce: _ } = self;
        if let Some(format) = *format
            && !format.accepts(text)
        {
            return Some(BrokenConstraint::Format(format));
        }
        if *non_blank && !non_blank::accepts(text) {
            return Some(BrokenConstraint::NonBlank);
        }
        if !lengths.accepts_text(text) {
            return Some(BrokenConstraint::Length(lengths));
        }
        if let Some(pattern) = pattern
            && !pattern.accepts(text)
        {
            return Some(BrokenConstraint::Pattern(pattern));
        }
        None
    }

    /// Whether every string is valid and is stored unchanged, so that a string column needs no test.
    pub fn is_unconstrained(&self) -> bool {
        *self == Self { coerce: self.coerce, ..Self::default() }
    }

    /// Whether the normalized `text` is valid.
    #[inline(always)]
    pub fn accepts(&self, text: &str) -> bool {
        self.find_broken_constraint(text).is_none()
    }

    /// The strings that are valid and stored unchanged whatever the rest of their text, if there are any.
    #[cfg(feature = "io")]
    pub(crate) fn get_outline_test(&self) -> Option<OutlineTest> {
        let Self { format, non_blank, lengths, pattern, normalize, coerce: _ } = self;
        let needs_text = format.is_some() || pattern.is_some() || !normalize.is_empty();
        (!needs_text).then(|| OutlineTest::new(*lengths, *non_blank))
    }

    /// Whether all of the normalized `values` are valid.
    pub fn accepts_all<'a>(&self, values: impl IntoIterator<Item = &'a str>) -> bool {
        self.is_unconstrained() || values.into_iter().all(|text| self.accepts(text))
    }

    /// Checks the normalized `text`.
    #[inline(always)]
    pub fn check(&self, text: &str) -> CheckResult<()> {
        match self.find_broken_constraint(text) {
            Some(constraint) => Err(constraint.make_violation(text)),
            None => Ok(()),
        }
    }

    /// Converts `token` to a normalized string, which may be in `buffer`, and checks it.
    #[inline(always)]
    pub fn read<'a>(&self, token: Token<'a>, buffer: &'a mut String) -> CheckResult<&'a str> {
        let text = match token {
            Token::String(text) => text,
            Token::Number(text) if self.coerce => text,
            other => return Err(other.make_type_violation("a string")),
        };
        let text = if self.normalize.is_empty() { text } else { self.apply_normalizers(text, buffer) };
        self.check(text).map(|()| text)
    }

    /// Returns the normalized `text`, which may be in `buffer`.
    pub fn apply_normalizers<'a>(&self, text: &'a str, buffer: &'a mut String) -> &'a str {
        normalize_text(&self.normalize, text, buffer)
    }
}
