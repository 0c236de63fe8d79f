//! The value of `format`.

use std::fmt;

use super::Strftime;

/// The representation of a temporal value in the input.
#[derive(Debug, Clone, PartialEq)]
pub enum TemporalFormat {
    /// ISO 8601, and for datetimes its RFC 3339 profile.
    Iso,
    /// A number of seconds, or of a fraction of a second, since 1970.
    Epoch {
        /// The fractional digits of a second in the number's integer part: 0, 3, 6 or 9.
        digits: u32,
    },
    /// A strftime pattern.
    Strftime(Strftime),
    /// Two or more of the other formats, with at most one epoch. Those that read a value must agree.
    List(Box<[TemporalFormat]>),
}

impl TemporalFormat {
    /// The formats that have a keyword. All but the first are for datetimes only.
    pub const KEYWORDS: [(&str, Self); 5] = [
        ("iso8601", Self::Iso),
        ("epoch_s", Self::Epoch { digits: 0 }),
        ("epoch_ms", Self::Epoch { digits: 3 }),
        ("epoch_us", Self::Epoch { digits: 6 }),
        ("epoch_ns", Self::Epoch { digits: 9 }),
    ];

    /// The formats in a list, or else this format alone.
    #[inline]
    pub fn alternatives(&self) -> &[Self] {
        if let Self::List(formats) = self { formats } else { std::slice::from_ref(self) }
    }

    /// Whether ISO 8601 is among the alternatives.
    #[inline]
    pub fn has_iso(&self) -> bool {
        self.alternatives().iter().any(|format| matches!(format, Self::Iso))
    }

    /// Whether an epoch is among the alternatives, so that a value may be a number.
    #[inline]
    pub fn has_epoch(&self) -> bool {
        self.alternatives().iter().any(|format| matches!(format, Self::Epoch { .. }))
    }

    /// Whether a strftime pattern is among the alternatives.
    pub fn has_pattern(&self) -> bool {
        self.alternatives().iter().any(|format| matches!(format, Self::Strftime(_)))
    }
}

/// The keyword or pattern of each alternative, joined by "or".
impl fmt::Display for TemporalFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Iso | Self::Epoch { .. } => {
                let keyword = Self::KEYWORDS.into_iter().find(|(_, format)| format == self);
                formatter.write_str(keyword.map_or("epoch", |(keyword, _)| keyword))
            }
            Self::Strftime(pattern) => formatter.write_str(pattern.as_str()),
            Self::List(formats) => {
                let names: Vec<_> = formats.iter().map(Self::to_string).collect();
                formatter.write_str(&names.join(" or "))
            }
        }
    }
}
