//! Strict parsing of the specifiers of a strftime pattern.
//!
//! chrono accepts any digit count up to a specifier's width, and reads `%f` as an integer. This module
//! decides which digits belong to each specifier, and chrono validates and combines their values.

use chrono::format::{Fixed, Item, Numeric, Pad, Parsed, StrftimeItems, parse_and_remainder};

use super::iso::parse_fraction;

/// One item of a pattern, with the constraints that its neighbours imply.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Specifier {
    /// The item that writes text which [`Self::parse`] accepts.
    pub item: Item<'static>,
    /// Whether no separator delimits it from the digits of the previous or the next item.
    is_adjacent: bool,
}

/// The state of parsing one value.
pub(super) struct ParseState<'a> {
    text: &'a str,
    /// The suffix of `text` that no specifier has consumed.
    pub remainder: &'a str,
    pub fields: Parsed,
    /// Whether all fractional digits past the ninth are zero.
    pub is_exact: bool,
}

impl<'a> ParseState<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, remainder: text, fields: Parsed::new(), is_exact: true }
    }

    /// Parses `item` from the next `length` bytes, and returns the text that it consumed.
    fn consume_item(&mut self, item: &Item<'_>, length: usize) -> Option<&'a str> {
        let input = self.remainder.get(..length)?;
        let unused = parse_and_remainder(&mut self.fields, input, std::iter::once(item)).ok()?;
        Some(self.consume_bytes(length - unused.len()))
    }

    fn consume_bytes(&mut self, length: usize) -> &'a str {
        let (consumed, remainder) = self.remainder.split_at(length);
        self.remainder = remainder;
        consumed
    }

    fn count_next_digits(&self) -> usize {
        self.remainder.bytes().take_while(u8::is_ascii_digit).count()
    }

    fn is_between_digits(&self) -> bool {
        let consumed = &self.text[..self.text.len() - self.remainder.len()];
        consumed.ends_with(is_digit) && self.remainder.starts_with(is_digit)
    }
}

impl Specifier {
    /// Returns a specifier for each of `items`.
    pub fn compile_items(items: &[Item<'static>]) -> Vec<Self> {
        let mut specifiers: Vec<Self> = Vec::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            let follows_digit = items[..index].last().is_some_and(ends_with_digit);
            let precedes_digit = items.get(index + 1).is_some_and(starts_with_digit);
            // `%f` has a variable width unless a digit follows it.
            let is_fraction = matches!(item, Item::Numeric(Numeric::Nanosecond, _));
            let is_adjacent = precedes_digit || follows_digit && !is_fraction;
            let item = match item {
                Item::Numeric(numeric, pad)
                    if is_fraction || is_year(numeric) || is_adjacent && *pad == Pad::None =>
                {
                    Item::Numeric(numeric.clone(), Pad::Zero)
                }
                other => other.clone(),
            };
            // White space must not consume the padding that gives the next number its width.
            if is_adjacent
                && matches!(item, Item::Numeric(_, Pad::Space))
                && let Some(previous) = specifiers.last_mut()
                && let Item::OwnedSpace(space) = &previous.item
            {
                previous.item = Item::OwnedLiteral(space.clone());
            }
            specifiers.push(Self { item, is_adjacent });
        }
        specifiers
    }

    /// Consumes this specifier's text, or returns `None` if the remainder does not start with it.
    pub fn parse(&self, state: &mut ParseState<'_>) -> Option<()> {
        match &self.item {
            Item::Numeric(Numeric::Nanosecond, _) => self.parse_bare_fraction(state),
            Item::Numeric(numeric, pad) if let Some(width) = get_width(numeric) => {
                self.parse_number(state, width, is_year(numeric), *pad)
            }
            Item::Space(_) | Item::OwnedSpace(_) if state.is_between_digits() => None,
            Item::Fixed(Fixed::RFC3339) if state.count_next_digits() != 4 => None,
            item => {
                let consumed = state.consume_item(item, state.remainder.len())?;
                // chrono ignores the digits of a fraction past the ninth.
                if matches!(item, Item::Fixed(Fixed::Nanosecond | Fixed::RFC3339))
                    && let Some((_, fraction)) = consumed.split_once('.')
                {
                    let digit_count = fraction.bytes().take_while(u8::is_ascii_digit).count();
                    state.is_exact &= parse_fraction(&fraction.as_bytes()[..digit_count]).1;
                }
                Some(())
            }
        }
    }

    fn parse_number(&self, state: &mut ParseState<'_>, width: usize, is_year: bool, pad: Pad) -> Option<()> {
        let mut padding_length = 0;
        if !self.is_adjacent {
            state.remainder = state.remainder.trim_start();
        } else if pad == Pad::Space {
            padding_length = state.remainder.bytes().take(width).take_while(|&byte| byte == b' ').count();
            state.remainder = &state.remainder[padding_length..];
        }
        let digit_count = state.count_next_digits().min(width - padding_length);
        if (self.is_adjacent || is_year) && padding_length + digit_count < width {
            return None;
        }
        state.consume_item(&self.item, digit_count).map(drop)
    }

    /// `%f` is a decimal fraction of a second. Directly before another number, it has nine digits.
    fn parse_bare_fraction(&self, state: &mut ParseState<'_>) -> Option<()> {
        let available_count = state.count_next_digits();
        let digit_count = if self.is_adjacent { 9 } else { available_count.max(1) };
        if available_count < digit_count {
            return None;
        }
        let (nanos, is_exact) = parse_fraction(state.consume_bytes(digit_count).as_bytes());
        state.is_exact &= is_exact;
        state.fields.set_nanosecond(nanos.into()).ok()
    }
}

/// The digit count of a padded number. `%s` and `%f` have no fixed width.
fn get_width(numeric: &Numeric) -> Option<usize> {
    match numeric {
        Numeric::Timestamp | Numeric::Nanosecond => None,
        Numeric::Year | Numeric::IsoYear => Some(4),
        Numeric::Ordinal => Some(3),
        Numeric::Quarter | Numeric::NumDaysFromSun | Numeric::WeekdayFromMon => Some(1),
        _ => Some(2),
    }
}

/// Whether `numeric` is a year or a part of one, where a missing digit would change the century or decade.
fn is_year(numeric: &Numeric) -> bool {
    use Numeric::{IsoYear, IsoYearDiv100, IsoYearMod100, Year, YearDiv100, YearMod100};
    matches!(numeric, Year | YearDiv100 | YearMod100 | IsoYear | IsoYearDiv100 | IsoYearMod100)
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

/// Whether `item` is written as digits alone.
fn is_numeric(item: &Item<'_>) -> bool {
    let is_fraction = |pattern| StrftimeItems::new(pattern).next().as_ref() == Some(item);
    matches!(item, Item::Numeric(..)) || ["%3f", "%6f", "%9f"].into_iter().any(is_fraction)
}

fn starts_with_digit(item: &Item<'_>) -> bool {
    is_numeric(item) || matches!(item, Item::OwnedLiteral(text) if text.starts_with(is_digit))
}

fn ends_with_digit(item: &Item<'_>) -> bool {
    is_numeric(item) || matches!(item, Item::OwnedLiteral(text) if text.ends_with(is_digit))
}
