//! Generation of strings with a given length, format and pattern.

use std::net::Ipv4Addr;
use std::rc::Rc;

use indenture_runtime::constraints::{
    CheckResult, LengthBounds, StringConstraints, StringFormat, Token, write_base64,
};
use indenture_runtime::json::Document;

use super::ValueGenerator;
use super::pattern::{PatternGenerator, compute_possible_lengths};

impl ValueGenerator {
    /// Generates a valid string, of exactly `length` characters if that is given.
    pub fn generate_valid_string(
        &mut self,
        constraints: &StringConstraints,
        length: Option<usize>,
    ) -> CheckResult<String> {
        let lengths = length.map_or(constraints.lengths, |length| LengthBounds { min: length, max: length });
        self.retry(|generator| {
            let text = generator.generate_string(constraints, length)?;
            lengths.check(
                constraints.read(Token::String(&text), &mut String::new())?.chars().count(),
                "characters",
            )?;
            Ok(text)
        })
    }

    /// Generates a string that is likely to be valid.
    pub(super) fn generate_string(
        &mut self,
        constraints: &StringConstraints,
        length: Option<usize>,
    ) -> CheckResult<String> {
        // `compute_possible_lengths` accounts for `non_blank` and `lengths`.
        let StringConstraints { non_blank: _, lengths: _, pattern, format, normalize: _, coerce: _ } =
            constraints;
        let pattern_generator = pattern.as_ref().and_then(|pattern| {
            let cached = self.pattern_generators.entry(pattern.as_str().to_owned());
            cached.or_insert_with(|| PatternGenerator::new(pattern.as_str()).map(Rc::new)).clone()
        });
        let mut lengths = compute_possible_lengths(constraints, pattern_generator.as_deref());
        if !self.uses_full_range
            && let Some(affix) = format.and_then(get_example_affix)
        {
            lengths.min = lengths.min.max(lengths.max.min(affix.len() + 1));
        }
        let random_length = self.choose_string_length(lengths);
        let length = length.unwrap_or(random_length);
        self.charge_budget(length)?;
        Ok(match (*format, pattern_generator) {
            (None, None) => self.generate_letters(length),
            (Some(format), None) => self.generate_formatted(format, length),
            (Some(format), Some(_)) if self.rng.bool() => self.generate_formatted(format, length),
            (_, Some(pattern_generator)) => pattern_generator.generate(self, length),
        })
    }

    /// Generates the base64 string of `length` random bytes.
    pub fn generate_binary(&mut self, length: usize) -> CheckResult<Document> {
        self.charge_budget(length)?;
        let bytes: Vec<_> = (0..length).map(|_| self.rng.u8(..)).collect();
        let mut text = String::new();
        write_base64(&bytes, &mut text);
        Ok(Document::String(text))
    }

    pub(super) fn choose_string_length(&mut self, lengths: LengthBounds) -> usize {
        let max_extra_length = if self.uses_full_range { 24 } else { 8 };
        let length = if self.is_minimal {
            lengths.min.max(1)
        } else {
            lengths.min.saturating_add(self.rng.u8(..=max_extra_length).into())
        };
        if length > lengths.max { self.choose_between(lengths.min, lengths.max) } else { length }
    }

    pub(super) fn choose_between(&mut self, min: usize, max: usize) -> usize {
        self.rng.u64(min as u64..=max.max(min) as u64) as usize
    }

    pub(super) fn generate_letters(&mut self, length: usize) -> String {
        (0..length).map(|_| self.rng.lowercase()).collect()
    }

    /// Generates a string in `format`. It has `length` characters where that is possible.
    fn generate_formatted(&mut self, format: StringFormat, length: usize) -> String {
        let affix = get_example_affix(format).filter(|affix| affix.len() < length).unwrap_or_default();
        let name_length = length - affix.len();
        match format {
            StringFormat::Email if affix.is_empty() || name_length > 64 => {
                let local_length = (length / 2).clamp(1, 64);
                let domain = self.generate_labels(length.saturating_sub(local_length + 1));
                format!("{}@{domain}", self.generate_letters(local_length))
            }
            StringFormat::Email => self.generate_letters(name_length) + affix,
            StringFormat::Hostname => self.generate_labels(name_length) + affix,
            StringFormat::Uri | StringFormat::Iri if affix.is_empty() => {
                self.generate_letters(length.saturating_sub(1)) + ":"
            }
            StringFormat::Uri
            | StringFormat::UriReference
            | StringFormat::Iri
            | StringFormat::IriReference => affix.to_owned() + &self.generate_letters(name_length),
            StringFormat::Date => format!("2030-{:02}-{:02}", self.rng.u8(1..=12), self.rng.u8(1..=28)),
            StringFormat::DateTime => {
                let date = self.generate_formatted(StringFormat::Date, 10);
                let fraction =
                    if length > 21 { format!(".{}", "0".repeat(length - 21)) } else { String::new() };
                format!("{date}T{:02}:{:02}:00{fraction}Z", self.rng.u8(..24), self.rng.u8(..60))
            }
            StringFormat::Uuid => {
                let version_4 = self.rng.u128(..) & !(0xf << 76 | 0x3 << 62) | 0x4 << 76 | 0x2 << 62;
                let hex = format!("{version_4:032x}");
                [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &hex[part]).join("-")
            }
            StringFormat::Ipv4 => {
                let digits =
                    [0, 1, 2, 3].map(|part| ((length.saturating_sub(3) + part) / 4).clamp(1, 3) as u32);
                Ipv4Addr::from(
                    digits.map(|digits| {
                        self.rng.u32(10_u32.pow(digits - 1)..10_u32.pow(digits).min(256)) as u8
                    }),
                )
                .to_string()
            }
            // The full form has eight groups, or six and an IPv4 address. A shorter address omits groups.
            StringFormat::Ipv6 if length > 39 => {
                format!(
                    "{}:{}",
                    self.generate_hex_groups(6, 29),
                    self.generate_formatted(StringFormat::Ipv4, length - 30)
                )
            }
            StringFormat::Ipv6 if length >= 15 => self.generate_hex_groups(8, length),
            StringFormat::Ipv6 => {
                self.generate_hex_groups(
                    length.saturating_sub(1).div_ceil(5).min(length.saturating_sub(2)),
                    length.saturating_sub(2),
                ) + "::"
            }
        }
    }

    /// Generates dot-separated labels of a host name, with a total of `length` characters.
    fn generate_labels(&mut self, length: usize) -> String {
        let is_separator = |index: usize| index % 32 == 31 && index + 1 < length;
        (0..length).map(|index| if is_separator(index) { '.' } else { self.rng.lowercase() }).collect()
    }

    /// Generates `count` colon-separated groups of hex digits, with a total of `length` characters.
    fn generate_hex_groups(&mut self, count: usize, length: usize) -> String {
        let generate_group = |index: usize| {
            (0..(length + 1 - count + index) / count).map(|_| self.rng.digit(16)).collect::<String>()
        };
        (0..count).map(generate_group).collect::<Vec<_>>().join(":")
    }
}

/// The part of a sampled address that puts it in the domain reserved for examples.
fn get_example_affix(format: StringFormat) -> Option<&'static str> {
    match format {
        StringFormat::Email => Some("@example.com"),
        StringFormat::Hostname => Some(".example.com"),
        StringFormat::Uri | StringFormat::UriReference | StringFormat::Iri | StringFormat::IriReference => {
            Some("https://example.com/")
        }
        StringFormat::Uuid
        | StringFormat::Ipv4
        | StringFormat::Ipv6
        | StringFormat::Date
        | StringFormat::DateTime => None,
    }
}
