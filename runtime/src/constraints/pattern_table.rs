//! A DFA transition table that matches a pattern against short ASCII strings.
//!
//! For such a string, setting up a `regex_automata` search costs more than running the table.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use regex_automata::hybrid::dfa::DFA;

/// The table is built after this many searches, so that a small input does not pay for it.
const SEARCHES_BEFORE_BUILD: u32 = 2000;
/// On longer strings, the literal searches and early exits of `regex_automata` are faster.
const MAX_TEXT_BYTES: usize = 128;
const MAX_STATES: usize = 256;

/// The absorbing state after a match.
const MATCHED_STATE: usize = 1;
/// The absorbing state after a byte that is not ASCII.
const NON_ASCII_STATE: usize = 2;

/// The table of one pattern, which is built once the pattern has been used often.
#[derive(Debug, Default)]
pub(super) struct LazyTable {
    search_count: AtomicU32,
    table: OnceLock<Option<Box<TransitionTable>>>,
}

impl LazyTable {
    /// Whether `pattern` matches `text`, or `None` if the table can't decide. `pattern` must never change.
    #[inline(always)]
    pub fn try_match(&self, pattern: &str, text: &str) -> Option<bool> {
        let Some(table) = self.table.get() else {
            if self.search_count.fetch_add(1, Ordering::Relaxed) >= SEARCHES_BEFORE_BUILD {
                self.table.get_or_init(|| TransitionTable::new(pattern).map(Box::new));
            }
            return None;
        };
        table.as_ref().filter(|_| text.len() <= MAX_TEXT_BYTES)?.try_match(text)
    }
}

/// Each lookup depends on the previous one, so a transition consumes two bytes.
#[derive(Debug)]
struct TransitionTable {
    /// Bytes with the same transitions share a class. The last class stands for an absent byte.
    byte_classes: [u8; 256],
    class_count: usize,
    /// A row for each state, with the offset of the next state's row for each pair of classes.
    transitions: Vec<u16>,
    /// At the offset of each row, whether a string that ends in that state matches.
    results: Vec<Option<bool>>,
}

impl TransitionTable {
    /// Returns `None` for a pattern with too many states.
    fn new(pattern: &str) -> Option<Self> {
        // Clearing the cache would renumber the states, so it is configured to be an error.
        let config = DFA::config().unicode_word_boundary(true).minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build(pattern).ok()?;
        let mut cache = dfa.create_cache();
        // The two absorbing states have no state in `dfa`.
        let mut states = vec![Some(dfa.start_state_forward(&mut cache, &"".into()).ok()?), None, None];
        let mut byte_transitions = Vec::new();
        let mut results = Vec::new();
        while let Some(&state) = states.get(byte_transitions.len()) {
            if states.len() > MAX_STATES {
                return None;
            }
            let state_index = byte_transitions.len();
            let Some(state) = state else {
                results.push((state_index == MATCHED_STATE).then_some(true));
                byte_transitions.push([state_index; 256]);
                continue;
            };
            results.push(Some(dfa.next_eoi_state(&mut cache, state).ok()?.is_match()));
            let mut row = [NON_ASCII_STATE; 256];
            for byte in 0..128 {
                let next_state = dfa.next_state(&mut cache, state, byte).ok()?;
                row[usize::from(byte)] = if next_state.is_match() {
                    MATCHED_STATE
                } else {
                    find_or_push(&mut states, Some(next_state))
                };
            }
            byte_transitions.push(row);
        }
        Self::from_byte_transitions(&byte_transitions, &results)
    }

    fn from_byte_transitions(byte_transitions: &[[usize; 256]], results: &[Option<bool>]) -> Option<Self> {
        let state_count = byte_transitions.len();
        // For each class, the next state of each state.
        let mut classes: Vec<Vec<usize>> = Vec::new();
        let byte_classes = std::array::from_fn(|byte| {
            find_or_push(&mut classes, byte_transitions.iter().map(|row| row[byte]).collect()) as u8
        });
        classes.push((0..state_count).collect());
        let row_length = classes.len().pow(2);
        let mut transitions = Vec::with_capacity(u16::try_from(state_count * row_length).ok()?.into());
        for state in 0..state_count {
            for first_class in &classes {
                for second_class in &classes {
                    transitions.push((second_class[first_class[state]] * row_length) as u16);
                }
            }
        }
        let results = results.iter().flat_map(|result| std::iter::repeat_n(*result, row_length)).collect();
        Some(Self { byte_classes, class_count: classes.len(), transitions, results })
    }

    #[inline(always)]
    fn try_match(&self, text: &str) -> Option<bool> {
        let get_class = |byte: &u8| usize::from(self.byte_classes[usize::from(*byte)]);
        let get_next_row = |row: usize, first_class, second_class| {
            usize::from(self.transitions[row + (first_class * self.class_count + second_class)])
        };
        let (pairs, remainder) = text.as_bytes().as_chunks();
        let mut row = 0;
        for [first, second] in pairs {
            row = get_next_row(row, get_class(first), get_class(second));
        }
        let absent_class = self.class_count - 1;
        self.results[get_next_row(row, remainder.first().map_or(absent_class, get_class), absent_class)]
    }
}

/// Returns the index of `item` in `items`, to which it is appended if it is new.
fn find_or_push<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|existing| *existing == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}

#[cfg(test)]
mod tests {
    use regex_automata::meta::Regex;

    use super::*;

    #[test]
    fn table_agrees_with_regex() {
        const ALPHABET: [&str; 7] = ["", "a", "B", "1", " ", "\n", "é"];
        let make_text =
            |number: usize| (0..5).map(|power| ALPHABET[number / 7_usize.pow(power) % 7]).collect::<String>();
        for pattern in [
            "",
            "^$",
            "a",
            r"^\w+$",
            r"\ba\b",
            r"a\B",
            r"(?-u:\B)",
            "(?m)^a$",
            "(?i)^b?1{2,3}$",
            "a|aB1",
            r"a.*?1\z",
            "[^a]$",
            "é",
            r"\d\b{end}",
        ] {
            let table = TransitionTable::new(pattern).unwrap();
            let regex = Regex::new(pattern).unwrap();
            for text in (0..7_usize.pow(5)).map(make_text) {
                match table.try_match(&text) {
                    Some(is_match) => assert_eq!(is_match, regex.is_match(&text), "{pattern} on {text:?}"),
                    None => assert!(!text.is_ascii(), "{pattern} on {text:?}"),
                }
            }
        }
        assert!(TransitionTable::new("a[ab]{12}$").is_none());
    }
}
