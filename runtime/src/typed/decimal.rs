//! Exact decimal numbers.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::{Declaration, FieldCodec};
use crate::Violation;
use crate::constraints::{CheckResult, DecimalConstraints, Token};
use crate::json::{Document, write_scaled};
use crate::model::{Value, ValueSchema, ValueVisitor};
use crate::validate::{DecodeResult, ValueDecoder};

/// A number of at most `PRECISION` digits, `SCALE` of them after the point. It is never rounded:
/// a serde serializer that can't represent the value exactly returns an error.
///
/// ```
/// # use indenture_runtime::typed::Decimal;
/// let price: Decimal<9, 2> = "19.9".parse()?;
/// assert_eq!((price.units(), price.to_string()), (1990, "19.90".to_owned()));
/// assert!("19.999".parse::<Decimal<9, 2>>().is_err());
/// # Ok::<(), indenture_runtime::Violation>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Default)]
pub struct Decimal<const PRECISION: u32, const SCALE: u32>(i128);

impl<const PRECISION: u32, const SCALE: u32> Decimal<PRECISION, SCALE> {
    /// The largest value.
    pub const MAX: Self = Self(10_i128.pow(PRECISION) - 1);
    /// The smallest value.
    pub const MIN: Self = Self(-Self::MAX.0);

    /// The number that is `units` / 10^`SCALE`, unless that has too many digits.
    pub const fn from_units(units: i128) -> Option<Self> {
        if Self::MIN.0 <= units && units <= Self::MAX.0 { Some(Self(units)) } else { None }
    }

    /// The number times 10^`SCALE`: its cents, where the scale is 2.
    pub const fn units(self) -> i128 {
        self.0
    }
}

impl<const PRECISION: u32, const SCALE: u32> fmt::Display for Decimal<PRECISION, SCALE> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut digits = String::new();
        write_scaled(self.0.abs(), SCALE, &mut digits);
        formatter.pad_integral(self.0 >= 0, "", &digits)
    }
}

impl<const PRECISION: u32, const SCALE: u32> fmt::Debug for Decimal<PRECISION, SCALE> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// Reads a JSON number.
impl<const PRECISION: u32, const SCALE: u32> FromStr for Decimal<PRECISION, SCALE> {
    type Err = Violation;

    fn from_str(text: &str) -> CheckResult<Self> {
        DecimalConstraints { coerce: true, ..DecimalConstraints::new(PRECISION, SCALE) }
            .read(Token::String(text))
            .map(Self)
    }
}

impl<const PRECISION: u32, const SCALE: u32> Serialize for Decimal<PRECISION, SCALE> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Document::Number(self.to_string()).serialize(serializer)
    }
}

impl<'de, const PRECISION: u32, const SCALE: u32> Deserialize<'de> for Decimal<PRECISION, SCALE> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Document::deserialize(deserializer)?.to_string().parse().map_err(D::Error::custom)
    }
}

impl<const PRECISION: u32, const SCALE: u32> FieldCodec for Decimal<PRECISION, SCALE> {
    const DECLARATION: &'static Declaration = &Declaration::Decimal(PRECISION, SCALE);

    fn placeholder() -> Self {
        Self(0)
    }

    #[inline]
    fn read_value(&mut self, decoder: &mut ValueDecoder<'_>, schema: &ValueSchema) -> DecodeResult<()> {
        self.0 = decoder.decode_scaled(schema)?;
        Ok(())
    }

    fn visit_value(&self, _: &ValueSchema, visit: &mut ValueVisitor<'_>) {
        visit(Value::Scaled { units: self.0, scale: SCALE });
    }
}
