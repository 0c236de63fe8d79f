//! Parsing and formatting ISO 8601 durations. A day is 24 hours.

use std::fmt::Write;

use super::iso::parse_fraction;
use super::kind::{NANOS_PER_SECOND, SECONDS_PER_DAY, Timestamp};

/// The designators before `T`, in order, with their seconds. A year and a month have no fixed length.
const DATE_COMPONENTS: &[(char, Option<i64>)] =
    &[('Y', None), ('M', None), ('W', Some(7 * SECONDS_PER_DAY)), ('D', Some(SECONDS_PER_DAY))];
const TIME_COMPONENTS: &[(char, Option<i64>)] = &[('H', Some(3600)), ('M', Some(60)), ('S', Some(1))];

/// Parses text such as `-P1DT2H3.5S`. Each component may have its own minus sign, as pandas, Java and
/// PostgreSQL write it. Years and months must be zero.
#[inline(never)]
pub(super) fn parse_duration(text: &str) -> Option<Timestamp> {
    let (sign, text) = split_sign(text);
    let components = text.strip_prefix('P').filter(|rest| !rest.is_empty() && !rest.ends_with('T'))?;
    let (date_text, time_text) = components.split_once('T').unwrap_or((components, ""));
    let mut total_nanos = 0_i128;
    let mut is_exact = true;
    for (mut remainder, designators) in [(date_text, DATE_COMPONENTS), (time_text, TIME_COMPONENTS)] {
        for &(designator, unit_seconds) in designators {
            let Some((number, rest)) = remainder.split_once(designator) else { continue };
            let (billionths, is_number_exact) = parse_billionths(number)?;
            let unit_seconds = unit_seconds.or((billionths == 0).then_some(0))?;
            total_nanos += billionths * i128::from(unit_seconds);
            is_exact &= is_number_exact;
            remainder = rest;
        }
        if !remainder.is_empty() {
            return None;
        }
    }
    Some(Timestamp { is_exact, ..Timestamp::from_nanos(sign * total_nanos) })
}

fn split_sign(text: &str) -> (i128, &str) {
    text.strip_prefix('-').map_or((1, text), |rest| (-1, rest))
}

/// The decimal `number` times 10^9, and whether that is exact. Its integer part may have 20 digits, which
/// is past the range of every unit and keeps the sum of the components within `i128`.
fn parse_billionths(number: &str) -> Option<(i128, bool)> {
    const MAX_INTEGER: i128 = 10_i128.pow(20);
    let (sign, number) = split_sign(number);
    let (integer, fraction) = number.split_once('.').unwrap_or((number, "0"));
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    if !is_digits(integer) || !is_digits(fraction) {
        return None;
    }
    let integer = integer.parse().ok().filter(|&integer: &i128| integer < MAX_INTEGER)?;
    let (billionths, is_exact) = parse_fraction(fraction.as_bytes());
    Some((sign * (integer * i128::from(NANOS_PER_SECOND) + i128::from(billionths)), is_exact))
}

/// Appends a duration in days, hours, minutes and seconds, without the components that are zero.
pub(super) fn write_duration(nanos: i128, output: &mut String) {
    output.push_str(if nanos < 0 { "-P" } else { "P" });
    let total_seconds = nanos.unsigned_abs() / NANOS_PER_SECOND as u128;
    let fraction = nanos.unsigned_abs() % NANOS_PER_SECOND as u128;
    let days = total_seconds / SECONDS_PER_DAY as u128;
    let seconds = total_seconds % SECONDS_PER_DAY as u128;
    if days > 0 {
        _ = write!(output, "{days}D");
        if seconds == 0 && fraction == 0 {
            return;
        }
    }
    output.push('T');
    for (count, designator) in [(seconds / 3600, 'H'), (seconds / 60 % 60, 'M')] {
        if count > 0 {
            _ = write!(output, "{count}{designator}");
        }
    }
    if fraction > 0 {
        _ = write!(output, "{}.{fraction:09}", seconds % 60);
        output.truncate(output.trim_end_matches('0').len());
        output.push('S');
    } else if !seconds.is_multiple_of(60) || nanos == 0 {
        _ = write!(output, "{}S", seconds % 60);
    }
}
