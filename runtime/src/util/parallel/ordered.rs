//! The ordered parallel map: inputs are mapped on every thread, and the results are used in input order.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;

use rayon::prelude::*;

use super::lock;

/// A result, and whether it is the last of its group.
pub(crate) struct GroupItem<T> {
    pub value: T,
    pub ends_group: bool,
}

/// Forms groups of a fixed number of results.
pub(crate) struct GroupCounter {
    group_size: usize,
    item_count: usize,
}

impl GroupCounter {
    /// Groups of `items_per_thread` results for each thread of the current pool.
    pub fn new(items_per_thread: usize) -> Self {
        Self { group_size: items_per_thread * rayon::current_num_threads(), item_count: 0 }
    }

    pub fn add_item<T>(&mut self, value: T) -> GroupItem<T> {
        self.item_count += 1;
        GroupItem { value, ends_group: self.item_count.is_multiple_of(self.group_size) }
    }
}

/// Calls `map` with each index below `count` on any thread, and `consume` with the results in order.
/// Only a few results for each thread are in memory at a time.
pub(crate) fn map_ordered<T: Send, E: Send>(
    count: usize,
    map: impl Fn(usize) -> Result<T, E> + Sync,
    mut consume: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E> {
    let mut groups = GroupCounter::new(1);
    map_in_groups(
        (0..count).map(Ok),
        rayon::current_num_threads(),
        map,
        |value| Ok(groups.add_item(value)),
        |group| group.into_iter().try_for_each(&mut consume),
    )
}

/// Maps `inputs` on every thread of the current pool.
///
/// Each thread takes its own inputs, so that they are still in its cache when it calls `map`.
/// `accept` receives the results in input order and divides them into groups. `consume` receives
/// one group while the next is being mapped. Mapping pauses while a complete group is waiting, or
/// while `max_pending` results wait for an earlier one, which bounds memory.
///
/// An error takes effect in input order: every earlier result is consumed, and no later one is.
///
/// `inputs` and `accept` run under a lock, so they must not wait on the pool.
pub(crate) fn map_in_groups<Input, Output: Send, T: Send, E: Send>(
    inputs: impl Iterator<Item = Result<Input, E>> + Send,
    max_pending: usize,
    map: impl Fn(Input) -> Result<Output, E> + Sync,
    accept: impl FnMut(Output) -> Result<GroupItem<T>, E> + Send,
    mut consume: impl FnMut(Vec<T>) -> Result<(), E> + Send,
) -> Result<(), E> {
    let inputs = Mutex::new(InputQueue { inputs: Some(inputs), next_index: 0 });
    let buffer = Mutex::new(ReorderBuffer::new(accept, max_pending));
    let map_until_paused = |_| {
        while !lock(&buffer).is_paused() {
            let Some((index, input)) = lock(&inputs).take_input() else { break };
            let output = input.and_then(&map);
            lock(&buffer).insert_result(index, output);
        }
    };
    let map_next_group = || {
        (0..rayon::current_num_threads()).into_par_iter().with_max_len(1).for_each(map_until_paused);
    };
    let mut group = None;
    loop {
        let (consumed, ()) = rayon::join(|| group.map_or(Ok(()), &mut consume), map_next_group);
        consumed?;
        let is_input_exhausted = lock(&inputs).inputs.is_none();
        let mut buffer = lock(&buffer);
        let has_ended = is_input_exhausted || buffer.error.is_some();
        group = buffer.take_group(has_ended);
        if has_ended && group.is_none() {
            return buffer.error.take().map_or(Ok(()), Err);
        }
    }
}

/// Numbers the inputs, and stops after the first error.
struct InputQueue<Inputs> {
    inputs: Option<Inputs>,
    next_index: u64,
}

impl<Input, E, Inputs: Iterator<Item = Result<Input, E>>> InputQueue<Inputs> {
    fn take_input(&mut self) -> Option<(u64, Result<Input, E>)> {
        let input = self.inputs.as_mut()?.next();
        if !matches!(input, Some(Ok(_))) {
            self.inputs = None;
        }
        let index = self.next_index;
        self.next_index += 1;
        Some((index, input?))
    }
}

/// Takes results in any order, and gives groups of them in input order.
struct ReorderBuffer<Output, T, E, Accept> {
    accept: Accept,
    /// The results that wait for an earlier one, by input index.
    pending: BTreeMap<u64, Result<Output, E>>,
    max_pending: usize,
    next_index: u64,
    open_group: Vec<T>,
    complete_groups: VecDeque<Vec<T>>,
    error: Option<E>,
}

impl<Output, T, E, Accept> ReorderBuffer<Output, T, E, Accept>
where
    Accept: FnMut(Output) -> Result<GroupItem<T>, E>,
{
    fn new(accept: Accept, max_pending: usize) -> Self {
        Self {
            accept,
            pending: BTreeMap::new(),
            max_pending,
            next_index: 0,
            open_group: Vec::new(),
            complete_groups: VecDeque::new(),
            error: None,
        }
    }

    fn is_paused(&self) -> bool {
        self.error.is_some() || !self.complete_groups.is_empty() || self.pending.len() >= self.max_pending
    }

    fn insert_result(&mut self, index: u64, result: Result<Output, E>) {
        self.pending.insert(index, result);
        while self.error.is_none()
            && let Some(result) = self.pending.remove(&self.next_index)
        {
            self.next_index += 1;
            match result.and_then(&mut self.accept) {
                Ok(item) => self.push_item(item),
                Err(error) => self.error = Some(error),
            }
        }
    }

    fn push_item(&mut self, item: GroupItem<T>) {
        self.open_group.push(item.value);
        if item.ends_group {
            self.complete_groups.push_back(std::mem::take(&mut self.open_group));
        }
    }

    /// The next group. Once the map `has_ended`, that includes the last, incomplete one.
    fn take_group(&mut self, has_ended: bool) -> Option<Vec<T>> {
        if self.complete_groups.is_empty() && has_ended && !self.open_group.is_empty() {
            return Some(std::mem::take(&mut self.open_group));
        }
        self.complete_groups.pop_front()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::util::parallel::run_in_pool;

    const THREAD_COUNTS: [usize; 3] = [1, 2, 7];

    #[test]
    fn groups_are_independent_of_the_thread_count() {
        let numbers: Vec<usize> = (0..1003).collect();
        for thread_count in THREAD_COUNTS {
            let mut groups = Vec::new();
            let accept = |value: usize| Ok(GroupItem { value, ends_group: value % 10 == 9 });
            let consume = |group| {
                groups.push(group);
                Ok::<(), ()>(())
            };
            let run = || map_in_groups(numbers.iter().copied().map(Ok), 4, Ok, accept, consume);
            assert_eq!(run_in_pool(thread_count, run).unwrap(), Ok(()));
            assert_eq!(groups, numbers.chunks(10).collect::<Vec<_>>());
        }
    }

    #[test]
    fn earliest_error_is_returned_after_all_earlier_results() {
        for thread_count in THREAD_COUNTS {
            let mut consumed = Vec::new();
            let map = |index| if index < 57 { Ok(index) } else { Err(index) };
            let consume = |index| {
                consumed.push(index);
                Ok(())
            };
            assert_eq!(run_in_pool(thread_count, || map_ordered(200, map, consume)).unwrap(), Err(57));
            assert_eq!(consumed, Vec::from_iter(0..57));
        }
    }

    #[test]
    fn mapping_stays_a_bounded_distance_ahead_of_consuming() {
        for thread_count in THREAD_COUNTS {
            let mapped_count = AtomicUsize::new(0);
            let map = |index| {
                mapped_count.fetch_add(1, Ordering::Relaxed);
                Ok::<usize, ()>(index)
            };
            let consume = |index| {
                assert!(mapped_count.load(Ordering::Relaxed) <= index + 6 * thread_count);
                Ok(())
            };
            assert_eq!(run_in_pool(thread_count, || map_ordered(2000, map, consume)).unwrap(), Ok(()));
        }
    }
}
