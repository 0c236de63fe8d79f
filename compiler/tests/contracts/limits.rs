//! Without its limit, each of these would run out of memory or stack.

use indenture_compiler::limits::{MAX_DIAGNOSTICS, MAX_SOURCE_BYTES, MAX_TYPE_DEPTH};

use crate::support::{compile, get_only_message};

#[track_caller]
fn assert_exceeds_limit(body: &str, limit: &str) {
    let message = get_only_message(compile(body));
    assert!(message.contains(limit), "{message}");
}

#[test]
fn rejects_exponential_alias_expansion() {
    let levels: String =
        (0..60).map(|index| format!("    - &a{} [*a{index}, *a{index}]\n", index + 1)).collect();
    assert_exceeds_limit(
        &format!("fields: {{ a: int8 }}\nexamples:\n  accept:\n    - &a0 [x]\n{levels}"),
        "64 MiB",
    );
}

#[test]
fn rejects_exponential_named_type_even_if_unused() {
    let levels: String = (0..50)
        .map(|index| {
            format!("  t{}: {{ type: struct, fields: {{ a: t{index}, b: t{index} }} }}\n", index + 1)
        })
        .collect();
    for used in ["t50", "int8"] {
        assert_exceeds_limit(&format!("types:\n  t0: int8\n{levels}fields: {{ a: {used} }}"), "100000");
    }
}

#[test]
fn nesting_is_limited() {
    let lists = |depth: usize| {
        format!("fields: {{ a: {}int8{} }}", "{ type: list, of: ".repeat(depth - 1), " }".repeat(depth - 1))
    };
    compile(&lists(MAX_TYPE_DEPTH)).unwrap();
    assert_exceeds_limit(&lists(MAX_TYPE_DEPTH + 1), "64 levels");
    assert_exceeds_limit(&format!("fields: {}", "[".repeat(100_000)), "250 levels");
}

#[test]
fn size_is_limited() {
    assert_exceeds_limit(&format!("fields: {{ a: int8 }} # {}", "x".repeat(MAX_SOURCE_BYTES)), "4 MiB");
    let names =
        |count, suffix| (0..count).map(|index| format!("n{index}{suffix}")).collect::<Vec<_>>().join(", ");
    let (metrics, values) = (names(1000, ""), names(101, ": int8"));
    assert_exceeds_limit(
        &format!("pivot: {{ index: {{ k: int8 }}, metrics: [{metrics}], values: {{ {values} }} }}"),
        "100000 columns",
    );
}

#[test]
fn checking_stops_at_the_diagnostic_limit() {
    let fields: String = (0..1000).map(|index| format!("  f{index}: strng\n")).collect();
    let count = compile(&format!("fields:\n{fields}")).unwrap_err().diagnostics().len();
    assert!((MAX_DIAGNOSTICS..=MAX_DIAGNOSTICS + 1).contains(&count), "{count}");
}

#[test]
fn patterns_share_one_limit() {
    let fields: String = (0..3000)
        .map(|index| format!("  a{index}: {{ type: string, pattern: '\\w{{100}}{index}' }}\n"))
        .collect();
    assert_eq!(
        get_only_message(compile(&format!("fields:\n{fields}"))),
        "the patterns take more than 256 MiB once compiled"
    );
}
