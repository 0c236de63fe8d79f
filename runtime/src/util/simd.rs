//! SIMD searches, each with a portable version that the tests compare it with, and prefetching.
#![allow(unsafe_code)]

/// The index of the first quote, backslash or control character at or after `start`, or `bytes.len()`.
#[inline(always)]
pub fn find_plain_text_end(bytes: &[u8], mut start: usize) -> usize {
    while let Some(block) = bytes.get(start..).and_then(<[u8]>::first_chunk) {
        let mask = match_special_bytes(block);
        if mask != 0 {
            return start + mask.trailing_zeros() as usize;
        }
        start += 16;
    }
    // The last block overlaps bytes already passed, whose bits are shifted away.
    let mask = match bytes.last_chunk() {
        Some(block) => match_special_bytes(block) >> (start + 16 - bytes.len()),
        None => match_special_bytes_portable(&bytes[start..]),
    };
    bytes.len().min(start + mask.trailing_zeros() as usize)
}

/// A bit for each byte that is `expected`, once the bits of `ignored_bits` are set in it.
#[cfg(all(feature = "io", target_arch = "x86_64"))]
#[inline(always)]
pub fn match_byte(block: &[u8; 64], expected: u8, ignored_bits: u8) -> u64 {
    use std::arch::x86_64::*;
    // SAFETY: as in `match_special_bytes`.
    let match_lane = |bytes: &[u8; 16]| unsafe {
        let bytes = _mm_or_si128(_mm_loadu_si128(bytes.as_ptr().cast()), _mm_set1_epi8(ignored_bits as i8));
        _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(expected as i8))) as u64
    };
    block.as_chunks().0.iter().rev().fold(0, |bits, bytes| bits << 16 | match_lane(bytes))
}

#[cfg(all(feature = "io", not(target_arch = "x86_64")))]
pub use match_byte_portable as match_byte;

#[cfg(all(feature = "io", any(test, not(target_arch = "x86_64"))))]
#[inline]
pub fn match_byte_portable(block: &[u8; 64], expected: u8, ignored_bits: u8) -> u64 {
    block.iter().rev().fold(0, |bits, byte| bits << 1 | u64::from(byte | ignored_bits == expected))
}

/// Each set bit toggles itself and every higher bit. From a mask of quotes, that gives the quoted bytes.
#[cfg(feature = "io")]
#[inline(always)]
pub fn compute_prefix_xor(mask: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].iter().fold(mask, |bits, shift| bits ^ bits << shift)
}

/// Calls `work`, compiled for AVX2 if the processor has it. That applies only to the code that is inlined
/// into it. The baseline of x86-64 can't compare vectors of 64-bit integers.
#[cfg(feature = "io")]
#[inline(always)]
pub fn run_with_wide_vectors<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn run_with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the processor has AVX2.
        return unsafe { run_with_avx2(work) };
    }
    work()
}

/// Prefetches the cache line of `value`.
#[cfg(feature = "io")]
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch reads and writes nothing.
    unsafe {
        std::arch::x86_64::_mm_prefetch(std::ptr::from_ref(value).cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

/// A bit for each byte that is a quote, a backslash or a control character.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn match_special_bytes(block: &[u8; 16]) -> u32 {
    use std::arch::x86_64::*;
    // SAFETY: every x86-64 processor has SSE2, and the unaligned load reads exactly `block`.
    unsafe {
        let block = _mm_loadu_si128(block.as_ptr().cast());
        let quotes = _mm_cmpeq_epi8(block, _mm_set1_epi8(b'"' as i8));
        let backslashes = _mm_cmpeq_epi8(block, _mm_set1_epi8(b'\\' as i8));
        let controls = _mm_cmpeq_epi8(_mm_min_epu8(block, _mm_set1_epi8(0x1f)), block);
        _mm_movemask_epi8(_mm_or_si128(_mm_or_si128(quotes, backslashes), controls)) as u32
    }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn match_special_bytes(block: &[u8; 16]) -> u32 {
    match_special_bytes_portable(block)
}

#[inline]
fn match_special_bytes_portable(block: &[u8]) -> u32 {
    let is_special = |byte: u8| u32::from(matches!(byte, b'"' | b'\\' | ..0x20));
    block.iter().enumerate().fold(0, |bits, (index, &byte)| bits | is_special(byte) << index)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn match_special_bytes_agrees_with_portable_version() {
        for (byte, lane) in (0..=255).flat_map(|byte| (0..16).map(move |lane| (byte, lane))) {
            let mut block = [b'a'; 16];
            block[lane] = byte;
            assert_eq!(match_special_bytes(&block), match_special_bytes_portable(&block));
        }
    }

    #[test]
    #[cfg(feature = "io")]
    fn match_byte_agrees_with_portable_version() {
        for start in 0..=255_u8 {
            let block = std::array::from_fn(|index| start.wrapping_add(index as u8));
            for (expected, ignored_bits) in [(b'"', 0), (b'{', 0x20)] {
                assert_eq!(
                    match_byte(&block, expected, ignored_bits),
                    match_byte_portable(&block, expected, ignored_bits)
                );
            }
        }
    }

    #[test]
    fn plain_text_end_is_found_at_any_offset() {
        for (len, quote_index) in (0..50).flat_map(|len| (0..=len).map(move |quote_index| (len, quote_index)))
        {
            let bytes: Vec<u8> =
                (0..len).map(|index| if index == quote_index { b'"' } else { 0xe9 }).collect();
            for start in 0..=len {
                assert_eq!(
                    find_plain_text_end(&bytes, start),
                    if start <= quote_index { quote_index } else { len }
                );
            }
        }
    }
}
