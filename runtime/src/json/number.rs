//! Exact arithmetic on a number's digits, which never pass through a float.

use super::Cursor;

/// The parts of a JSON number.
#[derive(Debug, Clone, Copy)]
pub struct Number<'a> {
    negative: bool,
    whole: &'a [u8],
    fraction: &'a [u8],
    exponent: Option<i64>,
}

impl<'a> Number<'a> {
    /// Whether all of `text` is a JSON number.
    pub fn is_valid(text: &str) -> bool {
        Cursor::new(text).read_number().is_ok_and(|number| number.len() == text.len())
    }

    /// Takes apart text that is known to be a JSON number.
    #[inline]
    pub fn split(text: &'a str) -> Self {
        let digits =
            |bytes: &'a [u8]| bytes.split_at(bytes.iter().take_while(|byte| byte.is_ascii_digit()).count());
        let negative = text.starts_with('-');
        let (whole, rest) = digits(&text.as_bytes()[usize::from(negative)..]);
        let (fraction, rest) = digits(rest.strip_prefix(b".").unwrap_or(rest));
        let exponent = rest.get(1..).map(|exponent| {
            // Far past any type's range, and far short of overflowing the sums below.
            const LIMIT: i64 = 1 << 56;
            let digits = exponent.iter().filter(|byte| byte.is_ascii_digit());
            let size = digits.fold(0, |size, digit| LIMIT.min(size * 10 + i64::from(digit - b'0')));
            if exponent.starts_with(b"-") { -size } else { size }
        });
        Self { negative, whole, fraction, exponent }
    }

    /// Whether it is written without a fraction or an exponent.
    pub fn is_integer_literal(&self) -> bool {
        self.fraction.is_empty() && self.exponent.is_none()
    }

    /// Whether it is written with an exponent.
    pub fn has_exponent(&self) -> bool {
        self.exponent.is_some()
    }

    /// How many places it is written with before its point and after it, once any exponent is applied.
    pub fn places(&self) -> (u32, u32) {
        let (exponent, whole) =
            (self.exponent.unwrap_or(0), if self.whole == b"0" { 0 } else { self.whole.len() });
        (
            (whole as i64 + exponent).clamp(0, 999) as u32,
            (self.fraction.len() as i64 - exponent).clamp(0, 999) as u32,
        )
    }

    /// How many digits there are from the first that is not zero to the last.
    pub fn significant_digits(&self) -> usize {
        let zeros =
            |digits: &mut dyn Iterator<Item = &u8>| digits.take_while(|&&digit| digit == b'0').count();
        let all = || self.whole.iter().chain(self.fraction);
        (self.whole.len() + self.fraction.len()).saturating_sub(zeros(&mut all()) + zeros(&mut all().rev()))
    }

    /// Whether it has a minus sign.
    pub fn is_negative(&self) -> bool {
        self.negative
    }

    fn digits(&self) -> impl Iterator<Item = u8> {
        self.whole.iter().chain(self.fraction).map(|digit| digit - b'0')
    }

    /// The number times 10^`scale`, cut towards zero, and whether nothing was cut.
    ///
    /// A result too large for `i128` becomes its largest value, which is outside every type's range.
    #[inline]
    pub fn scaled(&self, scale: u32) -> (i128, bool) {
        let count = self.whole.len() + self.fraction.len();
        let shift = self.exponent.unwrap_or(0) + i64::from(scale) - self.fraction.len() as i64;
        let kept = (count as i64 + shift.min(0)).max(0) as usize;
        let digits = self.digits().take(kept);
        let size = match kept {
            ..=19 => i128::from(digits.fold(0, |size, digit| size * 10 + u64::from(digit))),
            _ => digits.fold(0_i128, |size, digit| size.saturating_mul(10).saturating_add(digit.into())),
        };
        let size = match shift {
            ..=0 => size,
            _ => size.saturating_mul(10_i128.saturating_pow(shift.min(40) as u32)),
        };
        let exact = kept == count || self.digits().skip(kept).all(|digit| digit == 0);
        (if self.negative { -size } else { size }, exact)
    }

    /// One notation for all numbers of this value.
    pub fn canonical(&self) -> String {
        let digits: String =
            self.digits().skip_while(|&digit| digit == 0).map(|digit| char::from(b'0' + digit)).collect();
        let significant = digits.trim_end_matches('0');
        if significant.is_empty() {
            return "0".to_owned();
        }
        let zeros = (digits.len() - significant.len()) as i64;
        let exponent = self.exponent.unwrap_or(0) + zeros - self.fraction.len() as i64;
        format!("{}{significant}e{exponent}", if self.negative { "-" } else { "" })
    }
}

/// Every power of ten that `u64` holds.
pub(crate) const POWERS_OF_TEN: [u64; 20] = {
    let (mut powers, mut at) = ([1; 20], 1);
    while at < 20 {
        powers[at] = powers[at - 1] * 10;
        at += 1;
    }
    powers
};

/// `value` followed by the digits that `bytes` starts with, and their count. It wraps past nineteen digits.
#[inline(always)]
pub(crate) fn parse_digits(mut value: u64, bytes: &[u8]) -> (u64, usize) {
    let mut count = 0;
    // Up to eight digits are read as one word, with no branch on how many there are.
    while let Some(word) = bytes[count..].first_chunk() {
        let word = u64::from_le_bytes(*word) ^ 0x3030_3030_3030_3030;
        let others = (word.wrapping_add(0x7676_7676_7676_7676) | word) & 0x8080_8080_8080_8080;
        let digits = others.trailing_zeros() as usize / 8;
        let word = word.unbounded_shl(64 - 8 * digits as u32);
        let pairs = (word.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
        value = value
            .wrapping_mul(POWERS_OF_TEN[digits])
            .wrapping_add(fours.wrapping_mul(10_000 << 32 | 1) >> 32);
        count += digits;
        if digits < 8 {
            return (value, count);
        }
    }
    while let Some(digit @ ..=9) = bytes.get(count).map(|byte| byte.wrapping_sub(b'0')) {
        value = value.wrapping_mul(10).wrapping_add(digit.into());
        count += 1;
    }
    (value, count)
}

/// Appends `units` / 10^`scale`, with exactly `scale` digits after the point.
pub fn write_scaled(units: i128, scale: u32, out: &mut String) {
    let mut buffer = itoa::Buffer::new();
    let digits = match u64::try_from(units.unsigned_abs()) {
        Ok(magnitude) => buffer.format(magnitude),
        Err(_) => buffer.format(units.unsigned_abs()),
    };
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale as usize));
    out.push_str(if units < 0 { "-" } else { "" });
    out.push_str(if whole.is_empty() { "0" } else { whole });
    if scale > 0 {
        out.push('.');
        out.extend(std::iter::repeat_n('0', scale as usize - fraction.len()));
        out.push_str(fraction);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scaling_is_exact_or_says_so() {
        let scaled = |text, scale| Number::split(text).scaled(scale);
        assert_eq!(scaled("1.5e2", 2), (15000, true));
        assert_eq!(scaled("-0.129", 2), (-12, false));
        assert_eq!(scaled("1200e-2", 0), (12, true));
        assert_eq!(scaled("0e99999999999999999999999", 3), (0, true));
        assert_eq!(scaled("1e-99999999999999999999999", 3), (0, false));
        assert_eq!(scaled("-1e39", 0), (-i128::MAX, true));
        assert_eq!(scaled("0.000000000000000000000000000000000000000000000001e48", 0), (1, true));
    }

    #[test]
    fn equal_values_have_one_canonical_form() {
        let canonical = |text| Number::split(text).canonical();
        assert_eq!(canonical("1.50e1"), canonical("15"));
        assert_eq!(canonical("-0.0"), canonical("0"));
        assert_ne!(canonical("9007199254740993"), canonical("9007199254740992"));
    }

    #[test]
    fn small_amounts_keep_their_zeros_and_sign() {
        let mut text = String::new();
        write_scaled(-5, 3, &mut text);
        assert_eq!(text, "-0.005");
    }
}
