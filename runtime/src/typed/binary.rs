//! Byte strings.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::{Declaration, FieldCodec};
use crate::Violation;
use crate::constraints::{BinaryConstraints, CheckResult, Token, write_base64};
use crate::model::{Value, ValueSchema, ValueVisitor};
use crate::validate::{DecodeResult, ValueDecoder};

/// The bytes of a `binary` field, whose text is base64. A plain `Vec<u8>` is a list of `uint8`.
///
/// ```
/// # use indenture_runtime::typed::Binary;
/// let digest: Binary = "AP8=".parse()?;
/// assert_eq!(digest.0, [0x00, 0xff]);
/// assert_eq!(digest.to_string(), "AP8=");
/// # Ok::<(), indenture_runtime::Violation>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Default)]
pub struct Binary(pub Vec<u8>);

impl Deref for Binary {
    type Target = Vec<u8>;

    fn deref(&self) -> &Vec<u8> {
        &self.0
    }
}

impl DerefMut for Binary {
    fn deref_mut(&mut self) -> &mut Vec<u8> {
        &mut self.0
    }
}

impl From<Vec<u8>> for Binary {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }
}

impl From<Binary> for Vec<u8> {
    fn from(binary: Binary) -> Self {
        binary.0
    }
}

impl fmt::Display for Binary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        write_base64(&self.0, &mut text);
        formatter.pad(&text)
    }
}

impl FromStr for Binary {
    type Err = Violation;

    fn from_str(text: &str) -> CheckResult<Self> {
        let mut bytes = Vec::new();
        BinaryConstraints::default().read(Token::String(text), &mut bytes)?;
        Ok(Self(bytes))
    }
}

impl Serialize for Binary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Binary {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }
}

impl FieldCodec for Binary {
    const DECLARATION: &'static Declaration = &Declaration::from_name("binary");

    fn placeholder() -> Self {
        Self::default()
    }

    fn read_value(&mut self, decoder: &mut ValueDecoder<'_>, schema: &ValueSchema) -> DecodeResult<()> {
        self.0 = decoder.decode_binary(schema)?.to_vec();
        Ok(())
    }

    fn visit_value(&self, _: &ValueSchema, visit: &mut ValueVisitor<'_>) {
        visit(Value::Binary(&self.0));
    }
}
