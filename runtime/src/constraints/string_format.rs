//! `format` on a string.

use std::net::{Ipv4Addr, Ipv6Addr};

use email_address::EmailAddress;
use fluent_uri::{Iri, IriRef, Uri, UriRef};

use super::{TemporalKind, TimeUnit};
use crate::{Code, Violation};

/// A standard syntax that a string must have.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum StringFormat {
    /// 8-4-4-4-12 hex digits, in either case.
    Uuid,
    /// A dotted IPv4 address.
    Ipv4,
    /// An IPv6 address.
    Ipv6,
    /// An ASCII mailbox of RFC 5321, without a display name.
    Email,
    /// A host name of RFC 1123.
    Hostname,
    /// A URI of RFC 3986, which has a scheme.
    Uri,
    /// A URI or a relative reference.
    UriReference,
    /// An IRI of RFC 3987: a URI that may have non-ASCII characters.
    Iri,
    /// An IRI or a relative reference.
    IriReference,
    /// A date of RFC 3339.
    Date,
    /// A datetime of RFC 3339, with `T` and an offset, other than a leap second.
    DateTime,
}

impl StringFormat {
    /// The format's name in a contract.
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub(super) fn accepts(self, text: &str) -> bool {
        match self {
            Self::Uuid => text.as_bytes().try_into().is_ok_and(is_uuid),
            Self::Ipv4 => text.parse::<Ipv4Addr>().is_ok(),
            Self::Ipv6 => text.parse::<Ipv6Addr>().is_ok(),
            Self::Email => is_email(text),
            Self::Hostname => is_hostname(text),
            Self::Uri => Uri::parse(text).is_ok(),
            Self::UriReference => UriRef::parse(text).is_ok(),
            Self::Iri => Iri::parse(text).is_ok(),
            Self::IriReference => IriRef::parse(text).is_ok(),
            Self::Date => TemporalKind::Date.parse_iso(text).is_some(),
            Self::DateTime => {
                let kind = TemporalKind::Datetime { unit: TimeUnit::Nanoseconds, utc: true };
                kind.parse_iso(text).is_some() && !text.contains(' ')
            }
        }
    }

    pub(super) fn make_violation(self) -> Violation {
        let message = match self {
            Self::Uuid => "expected a UUID",
            Self::Ipv4 => "expected an IPv4 address",
            Self::Ipv6 => "expected an IPv6 address",
            Self::Email => "expected an e-mail address",
            Self::Hostname => "expected a host name",
            Self::Uri => "expected a URI with a scheme",
            Self::UriReference => "expected a URI or a relative reference",
            Self::Iri => "expected an IRI with a scheme",
            Self::IriReference => "expected an IRI or a relative reference",
            Self::Date => "expected a real date as YYYY-MM-DD",
            Self::DateTime => "expected a real RFC 3339 datetime, with an offset",
        };
        Violation::new(Code::Format, message)
    }
}

/// Counts the hex digits without branches, so that the loop is vectorized.
fn is_uuid(bytes: &[u8; 36]) -> bool {
    let is_hex_digit = |byte: u8| (byte.wrapping_sub(b'0') < 10) | ((byte | 0x20).wrapping_sub(b'a') < 6);
    bytes.iter().map(|&byte| u8::from(is_hex_digit(byte))).sum::<u8>() == 32
        && [8, 13, 18, 23].iter().all(|&index| bytes[index] == b'-')
}

/// `email_address` alone would also accept non-ASCII text, a display name and an IPv6 literal without its tag.
fn is_email(text: &str) -> bool {
    let Some((local_part, domain)) = text.rsplit_once('@') else { return false };
    let is_valid_domain = match domain.strip_prefix('[').and_then(|literal| literal.strip_suffix(']')) {
        Some(literal) => match literal.split_once(':') {
            Some((tag, address)) => tag.eq_ignore_ascii_case("IPv6") && address.parse::<Ipv6Addr>().is_ok(),
            None => literal.parse::<Ipv4Addr>().is_ok(),
        },
        None => is_hostname(domain),
    };
    is_valid_domain && local_part.is_ascii() && EmailAddress::is_valid_local_part(local_part)
}

/// A label that starts with `xn--` is not decoded.
fn is_hostname(text: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
            && !label.starts_with('-')
            && !label.ends_with('-')
    };
    text.len() <= 253 && text.split('.').all(is_label)
}
