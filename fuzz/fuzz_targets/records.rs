#![no_main]

use std::sync::LazyLock;

use indenture::{Code, Contract};

static CONTRACT: LazyLock<Contract> = LazyLock::new(|| {
    indenture_fuzz::compile_contract(include_str!("../../compiler/tests/contracts/everything.yaml"))
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let verdict = CONTRACT.check_json(bytes).err();
    let is_syntax_error = verdict.is_some_and(|violations| {
        violations.first().code == Code::JsonSyntax && violations.first().path.is_empty()
    });
    // serde_json also rejects numbers and depths beyond its limits, so only its acceptance is compared.
    assert!(!(is_syntax_error && serde_json::from_slice::<serde_json::Value>(bytes).is_ok()));
    // An admission run costs as much as a thousand calls of `check_json`.
    if bytes.len() % 16 < 2 {
        indenture_fuzz::check_input(&CONTRACT, ["in.ndjson", "in.json"][bytes.len() % 2], bytes);
    }
});
