//! A record that was not admitted.

use std::fmt;

use crate::json::JsonWriter;
use crate::{Code, Violation, Violations};

/// The location and violations of a rejected record. It contains none of the record's values.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rejection {
    /// Its input, as `source_file` would name it.
    pub source: std::sync::Arc<str>,
    /// Its line, from 1.
    pub line: u64,
    /// Its byte offset in the decompressed input.
    pub offset: Option<u64>,
    /// The SHA-256 of its bytes, with their line ending.
    pub sha256: Option<[u8; 32]>,
    /// The rules that it broke.
    pub violations: Violations,
}

impl Rejection {
    /// The code of its first violation.
    pub fn code(&self) -> Code {
        self.violations.first().code
    }

    /// The path of its first violation.
    pub fn path(&self) -> &str {
        &self.violations.first().path
    }

    /// Appends its line of `rejected.ndjson`, without the line ending.
    pub fn write_json(&self, output: &mut String) {
        JsonWriter::new(output).write_object(|object| {
            object.write_plain_key("source").write_string(&self.source);
            object.write_plain_key("line").write_integer(self.line);
            match self.offset {
                Some(offset) => object.write_plain_key("offset").write_integer(offset),
                None => object.write_plain_key("offset").write_null(),
            }
            match self.sha256 {
                Some(hash) => object.write_plain_key("sha256").write_string(&hex::encode(hash)),
                None => object.write_plain_key("sha256").write_null(),
            }
            write_violation(self.violations.first(), object);
            object.write_plain_key("also").write_array(|array| {
                for violation in &self.violations[1..] {
                    array.write_object(|object| write_violation(violation, object));
                }
            });
            if self.violations.is_truncated() {
                object.write_plain_key("truncated").write_bool(true);
            }
        });
    }
}

fn write_violation(violation: &Violation, object: &mut JsonWriter<'_>) {
    object.write_plain_key("code").write_string(violation.code.as_str());
    object.write_plain_key("path").write_string(&violation.path);
    object.write_plain_key("message").write_string(&violation.message);
}

impl fmt::Display for Rejection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}: {}", self.source, self.line, self.violations)
    }
}

impl std::error::Error for Rejection {}
