//! A cache of what has been computed from the strings of one array.

const MAX_INDEX_BITS: u32 = 12;
/// No valid view has every bit set.
const VACANT: u128 = u128::MAX;

/// Strings that were decoded from one dictionary entry have the same view, so a small direct-mapped cache
/// of views finds most repeats without reading their text.
pub(super) struct ViewCache<T> {
    slots: Vec<(u128, T)>,
    index_bits: u32,
}

impl<T: Copy + Default> ViewCache<T> {
    /// A cache for `lookup_count` lookups.
    pub fn new(lookup_count: usize) -> Self {
        let index_bits = lookup_count.max(16).ilog2().min(MAX_INDEX_BITS);
        Self { slots: vec![(VACANT, T::default()); 1 << index_bits], index_bits }
    }

    #[inline(always)]
    pub fn get_or_insert_with(&mut self, view: u128, compute: impl FnOnce() -> T) -> T {
        let hash = (view as u64 ^ ((view >> 64) as u64).rotate_left(29)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let slot = &mut self.slots[(hash >> (u64::BITS - self.index_bits)) as usize];
        if slot.0 != view {
            *slot = (view, compute());
        }
        slot.1
    }
}
