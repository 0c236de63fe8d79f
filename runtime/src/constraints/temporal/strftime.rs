//! Parsing and formatting with a strftime pattern.

use chrono::format::{Fixed, Item, StrftimeItems};
use chrono::{NaiveDate, NaiveTime};

use super::NamedZone;
use super::kind::{ParsedTime, TemporalKind, Timestamp, to_chrono};
use super::specifier::{ParseState, Specifier};

/// The literal words that stand for the offset zero.
const UTC_WORDS: [&str; 3] = ["UTC", "GMT", "Z"];

/// A strftime pattern that has all the components of its type, and no others.
#[derive(Debug, Clone, PartialEq)]
pub struct Strftime {
    text: String,
    specifiers: Vec<Specifier>,
    /// Whether its text is an instant: it has an offset, `%s` or one of [`UTC_WORDS`], and its type is in UTC.
    has_offset: bool,
}

impl Strftime {
    /// Compiles the pattern `text` for the type `kind`. A datetime in UTC needs an offset, unless its field
    /// `has_named_zone`. The error describes why the pattern is invalid.
    pub fn new(text: &str, kind: TemporalKind, has_named_zone: bool) -> Result<Self, &'static str> {
        let items = StrftimeItems::new(text).parse_to_owned().map_err(|_| "it is not a strftime pattern")?;
        if items.contains(&Item::Fixed(Fixed::TimezoneName)) {
            return Err("`%Z` names a zone without giving its offset; use `%z`, or the literal `UTC`");
        }
        let specifiers = Specifier::compile_items(&items);
        let mut pattern = Self { text: text.to_owned(), specifiers, has_offset: kind.is_utc() };
        let sample = if kind == TemporalKind::Time { 0 } else { 946_684_800_000_000_000 };
        let Some(written) = pattern.format_nanos(sample, kind, None) else {
            return Err(if matches!(kind, TemporalKind::Datetime { utc: false, .. }) {
                "it has an offset, which `zone: none` doesn't allow"
            } else {
                "it has parts that this type would lose"
            });
        };
        let state = pattern.parse_fields(&written).filter(|_| pattern.parse_text(&written, kind).is_some());
        let fields = state.ok_or("it lacks parts that this type needs")?.fields;
        pattern.has_offset &=
            fields.offset().is_some() || fields.timestamp().is_some() || has_utc_word(&items);
        if kind.is_utc() && !pattern.has_offset && !has_named_zone {
            return Err(
                "it has no offset; add `%z`, a `zone` such as `Europe/Oslo`, or `zone: none` for a local time",
            );
        }
        Ok(pattern)
    }

    /// The pattern's source text.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    fn parse_fields<'a>(&self, text: &'a str) -> Option<ParseState<'a>> {
        let mut state = ParseState::new(text);
        for specifier in &self.specifiers {
            specifier.parse(&mut state)?;
        }
        state.remainder.is_empty().then_some(state)
    }

    pub(super) fn parse_text(&self, text: &str, kind: TemporalKind) -> Option<ParsedTime> {
        let ParseState { fields, is_exact, .. } = self.parse_fields(text)?;
        let datetime = match kind {
            TemporalKind::Date => fields.to_naive_date().ok()?.and_time(NaiveTime::MIN),
            TemporalKind::Time => NaiveDate::default().and_time(fields.to_naive_time().ok()?),
            TemporalKind::Datetime { .. } if fields.offset().is_some() => {
                fields.to_datetime().ok()?.naive_utc()
            }
            TemporalKind::Datetime { .. } => fields.to_naive_datetime_with_offset(0).ok()?,
            TemporalKind::Duration { .. } => return None,
        };
        let seconds = datetime.and_utc().timestamp();
        let nanos = datetime.and_utc().timestamp_subsec_nanos();
        let timestamp = Timestamp { seconds, nanos, is_exact };
        // chrono counts a leap second as extra nanoseconds.
        (nanos < 1_000_000_000).then_some(ParsedTime { timestamp, has_offset: self.has_offset })
    }

    /// Formats `nanos`, as the local time in `zone` if the pattern has no offset. The text may have lost digits.
    pub(super) fn format_nanos(
        &self,
        nanos: i128,
        kind: TemporalKind,
        zone: Option<&NamedZone>,
    ) -> Option<String> {
        // chrono reads `%#z` but can't write it.
        let lenient_offset = StrftimeItems::new("%#z").next();
        let items = self.specifiers.iter().map(|specifier| match &specifier.item {
            item if Some(item) == lenient_offset.as_ref() => &Item::Fixed(Fixed::TimezoneOffset),
            item => item,
        });
        let datetime = to_chrono(match zone {
            Some(zone) if !self.has_offset => zone.convert_to_local(Timestamp::from_nanos(nanos)).to_nanos(),
            _ => nanos,
        })?;
        let mut text = String::new();
        let written = match kind {
            TemporalKind::Date => datetime.date().format_with_items(items).write_to(&mut text),
            TemporalKind::Time => datetime.time().format_with_items(items).write_to(&mut text),
            TemporalKind::Datetime { utc: true, .. } => {
                datetime.and_utc().format_with_items(items).write_to(&mut text)
            }
            TemporalKind::Datetime { utc: false, .. } => {
                datetime.format_with_items(items).write_to(&mut text)
            }
            TemporalKind::Duration { .. } => return None,
        };
        written.ok().map(|()| text)
    }
}

/// Whether the literals among `items` have one of [`UTC_WORDS`]. One that a sign follows, as in `UTC+1`,
/// is the start of another offset.
fn has_utc_word(items: &[Item<'_>]) -> bool {
    let literals: String = items
        .iter()
        .map(|item| match item {
            Item::OwnedLiteral(text) | Item::OwnedSpace(text) => text,
            _ => "%",
        })
        .collect();
    UTC_WORDS.into_iter().flat_map(|word| literals.match_indices(word)).any(|(start, word)| {
        let rest = &literals[start + word.len()..];
        !literals[..start].ends_with(char::is_alphabetic)
            && !rest.starts_with(char::is_alphabetic)
            && !rest.trim_start().starts_with(['+', '-', '−'])
    })
}
