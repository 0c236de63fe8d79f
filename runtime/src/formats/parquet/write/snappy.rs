//! Snappy compression that uses every thread for a large page, and skips a page that would barely shrink.

use std::io;

use rayon::prelude::*;

use super::rle::write_varint;

/// The number of input bytes that one task compresses.
const BLOCK_BYTES: usize = 1 << 18;

const SAMPLE_BYTES: usize = 4096;

/// The tag of a literal whose length, less one, follows in four bytes.
const LONG_LITERAL_TAG: u8 = 63 << 2;

/// A Snappy stream is a length followed by elements that only refer backwards, so the elements of
/// separately compressed blocks can be concatenated.
pub fn compress_in_blocks(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut stream = Vec::new();
    write_varint(bytes.len() as u64, &mut stream);
    if !is_compressible(bytes)? {
        stream.push(LONG_LITERAL_TAG);
        stream.extend((bytes.len() as u32 - 1).to_le_bytes());
        stream.extend_from_slice(bytes);
        return Ok(stream);
    }
    let header_length = stream.len();
    // A few blocks at a time, so that their buffers are reused while they are in the cache.
    for batch in bytes.chunks(BLOCK_BYTES * 4 * rayon::current_num_threads()) {
        for block in batch.par_chunks(BLOCK_BYTES).map(compress_block).collect::<io::Result<Vec<_>>>()? {
            if stream.len() == header_length {
                stream.reserve(block.len() * bytes.len().div_ceil(BLOCK_BYTES) * 9 / 8);
            }
            let varint_length = 1 + block.iter().take_while(|&&byte| byte >= 0x80).count();
            stream.extend_from_slice(&block[varint_length..]);
        }
    }
    Ok(stream)
}

/// `bytes` as a complete Snappy stream.
fn compress_block(bytes: &[u8]) -> io::Result<Vec<u8>> {
    Ok(snap::raw::Encoder::new().compress_vec(bytes)?)
}

/// Whether Snappy saves a sixth of two samples. Where it does not, as on identifiers and measurements,
/// its search for matches is the slowest part of writing the column.
fn is_compressible(bytes: &[u8]) -> io::Result<bool> {
    if bytes.len() < 8 * SAMPLE_BYTES {
        return Ok(true);
    }
    let sample = [1, 2].map(|third| &bytes[third * bytes.len() / 3..][..SAMPLE_BYTES]).concat();
    Ok(compress_block(&sample)?.len() < sample.len() * 5 / 6)
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;

    #[test]
    fn spliced_and_literal_streams_decompress_to_their_input() {
        let repetitive: Vec<u8> = (0..3 * BLOCK_BYTES + 5).map(|index| (index % 251) as u8).collect();
        let random: Vec<u8> =
            (0..20_000_u32).flat_map(|index| xxh3_64(&index.to_le_bytes()).to_le_bytes()).collect();
        assert!(is_compressible(&repetitive).unwrap());
        assert!(!is_compressible(&random).unwrap());
        for input in [&repetitive[..], &repetitive[..1], &random] {
            let stream = compress_in_blocks(input).unwrap();
            assert!(snap::raw::Decoder::new().decompress_vec(&stream).unwrap() == input);
        }
    }
}
