//! Generators for the property tests of splitting.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Dialect;

pub fn create_config() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        cases: 2000,
        failure_persistence: None,
        ..Default::default()
    }
}

pub fn generate_dialect() -> impl Strategy<Value = Dialect> {
    any::<[bool; 4]>().prop_map(|[spaced, has_quote, has_escape, has_comment]| Dialect {
        separator: b',',
        newline: b'\n',
        spaced,
        quote: has_quote.then_some(b'"'),
        escape: has_escape.then_some(b'\\'),
        comment: has_comment.then_some(b'#'),
    })
}

/// Cells that are mostly well-formed, so that entire blocks are, with some arbitrary ones between them.
pub fn generate_text() -> impl Strategy<Value = String> {
    let cell = prop_oneof![
        12 => "[aé ]{0,30}[,,,\n]",
        6 => "\"([aé ,\n]|\"\"){0,30}\"[,,,\n]",
        1 => "[a,\"\\\\# \nN]{0,6}",
    ];
    prop::collection::vec(cell, 0..20).prop_map(|cells| cells.concat())
}
