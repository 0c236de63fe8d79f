//! The binary type, which text formats hold as base64.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{CheckResult, LengthBounds, Token};
use crate::{Code, Violation};

/// The constraints of a binary field.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct BinaryConstraints {
    /// The valid length, in bytes.
    pub lengths: LengthBounds,
}

impl BinaryConstraints {
    /// Whether every value is valid, so that a binary column needs no test.
    pub fn is_unconstrained(&self) -> bool {
        *self == Self::default()
    }

    /// Whether `bytes` is valid.
    #[inline]
    pub fn accepts(&self, bytes: &[u8]) -> bool {
        let Self { lengths } = self;
        lengths.accepts(bytes.len())
    }

    /// Checks `bytes`.
    #[inline]
    pub fn check(&self, bytes: &[u8]) -> CheckResult<()> {
        let Self { lengths } = self;
        lengths.check(bytes.len(), "bytes")
    }

    /// Decodes the base64 string `token` into `buffer`, and checks the bytes. Only the canonical encoding
    /// is accepted, so each value has one text.
    pub fn read<'a>(&self, token: Token<'_>, buffer: &'a mut Vec<u8>) -> CheckResult<&'a [u8]> {
        let Token::String(text) = token else { return Err(token.make_type_violation("a base64 string")) };
        buffer.clear();
        if STANDARD.decode_vec(text, buffer).is_err() {
            let message = "expected base64 in the standard alphabet, with `=` padding and no white space";
            return Err(Violation::new(Code::Format, message));
        }
        self.check(buffer).map(|()| &buffer[..])
    }
}

/// Appends the base64 text of `bytes`.
pub fn write_base64(bytes: &[u8], output: &mut String) {
    STANDARD.encode_string(bytes, output);
}
