//! Typed records from a stream of NDJSON, one at a time.

use std::io::{self, BufRead, BufReader, Read};
use std::marker::PhantomData;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::Record;
use crate::json::MAX_RECORD_BYTES;
use crate::model::ValueSchema;
use crate::util::decoding::DecodingReader;
use crate::util::keys::DuplicateKeyIndex;
use crate::validate::{ValidationContext, make_too_long_violation};
use crate::{Rejection, Violations};

/// The verdict on each line of a stream. See [`Record::read`].
#[derive(Debug)]
pub struct Records<T, R> {
    reader: Option<BufReader<DecodingReader<R>>>,
    source: Arc<str>,
    /// The record's schema, with its key fields remembered.
    root: ValueSchema,
    context: ValidationContext,
    keys: DuplicateKeyIndex,
    line: Vec<u8>,
    lines: u64,
    offset: u64,
    record: PhantomData<fn() -> T>,
}

impl<T: Record, R: Read> Records<T, R> {
    pub(super) fn new(reader: R) -> Self {
        Self {
            reader: Some(BufReader::with_capacity(1 << 16, DecodingReader::new(reader, None))),
            source: "-".into(),
            root: T::contract().clone_root_capturing_key(),
            context: ValidationContext::default(),
            keys: DuplicateKeyIndex::default(),
            line: Vec::new(),
            lines: 0,
            offset: 0,
            record: PhantomData,
        }
    }

    /// What rejections call the stream. The default is `-`.
    pub fn named(self, source: &str) -> Self {
        Self { source: source.into(), ..self }
    }

    fn read_verdict(
        &mut self,
        reader: &mut BufReader<DecodingReader<R>>,
    ) -> io::Result<Option<Result<T, Rejection>>> {
        // A byte-order mark and a line ending don't count towards the limit.
        let read_line_part = |reader: &mut BufReader<DecodingReader<R>>, line: &mut Vec<u8>| {
            line.clear();
            reader.take(MAX_RECORD_BYTES as u64 + 5).read_until(b'\n', line).map(|count| count as u64)
        };
        loop {
            let start = self.offset;
            let count = read_line_part(reader, &mut self.line)?;
            if count == 0 {
                return Ok(None);
            }
            self.lines += 1;
            self.offset += count;
            let violations = match self.decode_line(start == 0) {
                Ok(None) => continue,
                Ok(Some(record)) => return Ok(Some(Ok(record))),
                Err(violations) => violations,
            };
            let mut hash = Sha256::new_with_prefix(&self.line);
            while self.line.len() > MAX_RECORD_BYTES && !self.line.ends_with(b"\n") {
                self.offset += read_line_part(reader, &mut self.line)?;
                hash.update(&self.line);
            }
            let source = self.source.clone();
            let sha256 = Some(hash.finalize().into());
            return Ok(Some(Err(Rejection {
                source,
                line: self.lines,
                offset: Some(start),
                sha256,
                violations,
            })));
        }
    }

    /// The record on the current line, unless it is blank.
    fn decode_line(&mut self, is_first: bool) -> Result<Option<T>, Violations> {
        let json = &self.line[crate::json::find_line_body(&self.line, is_first)];
        if json.len() > MAX_RECORD_BYTES {
            return Err(make_too_long_violation(MAX_RECORD_BYTES));
        }
        if json.iter().all(|byte| matches!(byte, b' ' | b'\t' | b'\r')) {
            return Ok(None);
        }
        let (contract, mut record) = (T::contract(), T::placeholder());
        self.context.validate_record_bytes(json, |reader| record.read_value(reader, &self.root))?;
        match contract.duplicate_key_violation().filter(|_| !self.keys.insert_key(self.context.key(contract)))
        {
            Some(violation) => Err(violation.clone().into()),
            None => Ok(Some(record)),
        }
    }
}

impl<T: Record, R: Read> Iterator for Records<T, R> {
    /// The outer error is the stream's, and ends the iteration.
    type Item = io::Result<Result<T, Rejection>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut reader = self.reader.take()?;
        let verdict = self.read_verdict(&mut reader).transpose()?;
        self.reader = verdict.is_ok().then_some(reader);
        Some(verdict)
    }
}
