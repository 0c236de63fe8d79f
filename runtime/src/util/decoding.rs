//! Converts text in any encoding to UTF-8.

use std::fmt;
use std::io::{self, Cursor, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

/// The length of the longest byte-order mark.
const MAX_MARK_BYTES: u64 = 3;
/// The number of input bytes that are decoded at a time.
const BLOCK_BYTES: usize = 1 << 16;

/// Reads a stream as UTF-8. Its encoding is that of its byte-order mark, or else the declared one.
///
/// UTF-8 passes through unchecked, with any mark, so that invalid bytes reject only their own record.
/// In any other encoding they are an error.
#[derive(Debug)]
pub struct DecodingReader<R> {
    reader: R,
    state: State,
    /// The UTF-8 that precedes whatever `state` produces next.
    output: Cursor<Vec<u8>>,
}

#[derive(Debug)]
enum State {
    /// Nothing has been read. It holds the declared encoding.
    Unread(&'static Encoding),
    Utf8,
    Decoding(Box<BlockDecoder>),
    Ended,
    Failed(String),
}

impl<R: Read> DecodingReader<R> {
    /// `declared` is the encoding of a stream without a byte-order mark. The default is UTF-8.
    pub fn new(reader: R, declared: Option<&'static Encoding>) -> Self {
        Self { reader, state: State::Unread(declared.unwrap_or(UTF_8)), output: Cursor::default() }
    }

    /// Whether the stream is UTF-8 as it is stored. It must not have been read from.
    #[cfg(feature = "io")]
    pub(crate) fn is_stored_as_utf8(&mut self) -> io::Result<bool> {
        if let State::Unread(declared) = self.state {
            self.select_encoding(declared)?;
        }
        Ok(matches!(self.state, State::Utf8))
    }

    fn select_encoding(&mut self, declared: &'static Encoding) -> io::Result<()> {
        let mut prefix = Vec::new();
        self.reader.by_ref().take(MAX_MARK_BYTES).read_to_end(&mut prefix)?;
        let encoding = Encoding::for_bom(&prefix).map_or(declared, |(encoding, _)| encoding);
        if encoding == UTF_8 {
            self.output = Cursor::new(prefix);
            self.state = State::Utf8;
            return Ok(());
        }
        let decoder = encoding.new_decoder_with_bom_removal();
        let mut decoder = BlockDecoder { decoder, input: vec![0; BLOCK_BYTES], offset: 0 };
        decoder.input[..prefix.len()].copy_from_slice(&prefix);
        self.state =
            decoder.decode_block(prefix.len(), &mut self.output).unwrap_or(State::Decoding(decoder.into()));
        Ok(())
    }
}

impl<R: Read> Read for DecodingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let byte_count = self.output.read(buffer)?;
            if byte_count > 0 || buffer.is_empty() {
                return Ok(byte_count);
            }
            match &mut self.state {
                &mut State::Unread(declared) => self.select_encoding(declared)?,
                State::Utf8 => return self.reader.read(buffer),
                State::Decoding(decoder) => {
                    let input_length = self.reader.read(&mut decoder.input)?;
                    if let Some(final_state) = decoder.decode_block(input_length, &mut self.output) {
                        self.state = final_state;
                    }
                }
                State::Ended => return Ok(0),
                State::Failed(message) => {
                    return Err(io::Error::new(io::ErrorKind::InvalidData, message.clone()));
                }
            }
        }
    }
}

struct BlockDecoder {
    decoder: Decoder,
    input: Vec<u8>,
    /// The number of input bytes that have been decoded.
    offset: u64,
}

impl BlockDecoder {
    /// Replaces `output` with the text of the first `input_length` bytes of `input`, where 0 is the end of
    /// the stream. It returns the final state if no block can follow.
    fn decode_block(&mut self, input_length: usize, output: &mut Cursor<Vec<u8>>) -> Option<State> {
        let is_last = input_length == 0;
        let max_length = self.decoder.max_utf8_buffer_length_without_replacement(input_length);
        output.set_position(0);
        let text = output.get_mut();
        text.resize(max_length.expect("a block is far shorter than `usize::MAX`"), 0);
        let (result, read_count, written_count) =
            self.decoder.decode_to_utf8_without_replacement(&self.input[..input_length], text, is_last);
        text.truncate(written_count);
        self.offset += read_count as u64;
        match result {
            DecoderResult::InputEmpty => is_last.then_some(State::Ended),
            DecoderResult::OutputFull => unreachable!("the output has the maximum length for the block"),
            DecoderResult::Malformed(malformed_count, following_count) => {
                let position = self.offset + 1 - u64::from(malformed_count + following_count);
                let name = self.decoder.encoding().name();
                Some(State::Failed(format!("it is not valid {name} at byte {position}")))
            }
        }
    }
}

impl fmt::Debug for BlockDecoder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} at offset {}", self.decoder.encoding().name(), self.offset)
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1252};

    use super::*;

    /// Returns one byte for each read, as a slow pipe may.
    struct SingleByteReader<'a>(&'a [u8]);

    impl Read for SingleByteReader<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.by_ref().take(1).read(buffer)
        }
    }

    /// Decodes `bytes`, and asserts that the result does not depend on the length of the reads.
    fn decode_bytes(bytes: &[u8], declared: Option<&'static Encoding>) -> Result<String, String> {
        let read_text = |reader: &mut dyn Read| {
            io::read_to_string(DecodingReader::new(reader, declared)).map_err(|error| error.to_string())
        };
        let result = read_text(&mut &*bytes);
        assert_eq!(read_text(&mut SingleByteReader(bytes)), result);
        result
    }

    fn encode_utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
    }

    #[test]
    fn utf16_is_decoded_in_both_byte_orders_across_blocks() {
        for text in [String::new(), "a東😀\n".repeat(BLOCK_BYTES / 4)] {
            for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
                assert_eq!(decode_bytes(&encode_utf16(&text, to_bytes), None).as_ref(), Ok(&text));
            }
        }
    }

    #[test]
    fn byte_order_mark_overrides_declared_encoding() {
        let declared = Some(WINDOWS_1252);
        assert_eq!(decode_bytes(b"", declared).unwrap(), "");
        assert_eq!(decode_bytes(b"K\xf6ln \x80", declared).unwrap(), "Köln €");
        assert_eq!(decode_bytes("\u{feff}Köln".as_bytes(), declared).unwrap(), "\u{feff}Köln");
        assert_eq!(decode_bytes(&encode_utf16("Köln", u16::to_be_bytes), declared).unwrap(), "Köln");
    }

    #[test]
    fn malformed_text_is_an_error_with_its_position() {
        let cases: [(&[u8], _, _); 3] = [
            (b"\xff\xfea\0\0\xd8b\0", None, "UTF-16LE at byte 5"),
            (b"\xfe\xff\0a\0", None, "UTF-16BE at byte 5"),
            (b"abcd\x81", Some(SHIFT_JIS), "Shift_JIS at byte 5"),
        ];
        for (bytes, declared, expected) in cases {
            assert_eq!(decode_bytes(bytes, declared), Err(format!("it is not valid {expected}")));
        }
    }
}
