//! Parquet's hybrid of run-length encoding and bit packing.

/// The number of bits that `value` needs.
pub fn get_bit_width(value: u64) -> u32 {
    u64::BITS - value.leading_zeros()
}

/// Appends `value` as ULEB128.
pub fn write_varint(mut value: u64, output: &mut Vec<u8>) {
    while value >= 0x80 {
        output.push(value as u8 | 0x80);
        value >>= 7;
    }
    output.push(value as u8);
}

/// Appends one run: `value`, repeated `run_length` times.
pub fn write_run(value: u64, run_length: usize, bit_width: u32, output: &mut Vec<u8>) {
    write_varint((run_length as u64) << 1, output);
    output.extend(&value.to_le_bytes()[..bit_width.div_ceil(8) as usize]);
}

/// Appends `values`: long runs by their length, and the rest bit-packed in groups of eight.
pub fn write_hybrid<T: Copy + PartialEq + Into<u64>>(values: &[T], bit_width: u32, output: &mut Vec<u8>) {
    // A shorter run saves less than the two headers that it costs.
    let min_run_length = (32 / bit_width.max(1) as usize).max(8);
    let mut written_count = 0;
    let mut index = 0;
    while let Some(window) = values.get(index..index + min_run_length) {
        let first = window[0];
        // Unlike `all`, this has no branch and is vectorized.
        let is_run = window.iter().fold(true, |is_run, &value| is_run & (value == first));
        if is_run {
            let run_length = values[index..].iter().take_while(|&&value| value == first).count();
            write_bit_packed(&values[written_count..index], bit_width, output);
            write_run(first.into(), run_length, bit_width, output);
            index += run_length;
            written_count = index;
        } else {
            index += 8;
        }
    }
    write_bit_packed(&values[written_count..], bit_width, output);
}

/// Appends each value in `bit_width` bits, least significant bit first, padded to a multiple of eight values.
#[inline]
fn write_bit_packed<T: Copy + Into<u64>>(values: &[T], bit_width: u32, output: &mut Vec<u8>) {
    if values.is_empty() {
        return;
    }
    let group_count = values.len().div_ceil(8);
    write_varint((group_count as u64) << 1 | 1, output);
    let end = output.len() + group_count * bit_width as usize;
    let mut word = 0_u64;
    let mut used_bits = 0;
    for &value in values {
        let value: u64 = value.into();
        word |= value << used_bits;
        used_bits += bit_width;
        if used_bits >= 64 {
            output.extend(word.to_le_bytes());
            used_bits -= 64;
            word = value.unbounded_shr(bit_width - used_bits);
        }
    }
    output.extend(&word.to_le_bytes()[..used_bits.div_ceil(8) as usize]);
    output.resize(end, 0);
}
