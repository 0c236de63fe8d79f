use crate::support::Sandbox;

#[test]
fn check_distinguishes_invalid_contract_from_failed_example() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("indenture check contracts", 0).stdout.contains("ok  contracts/orders.yaml"));
    sandbox.write_contract("fields: { a: int8 }\nexamples: { accept: [{ a: 300 }] }");
    assert!(sandbox.run("indenture check t.yaml", 1).stderr.contains("t.yaml:4:"));
    sandbox.write_contract("fields:\n  a: { type: string, max_lenght: 3 }");
    let output = sandbox.run("indenture check t.yaml contracts", 2);
    assert!(
        output.stderr.contains("t.yaml:4:22")
            && output.stderr.contains("max_length")
            && output.stdout.contains("orders")
    );
    assert!(sandbox.run("indenture check t.yaml --json", 2).stdout.contains("\"status\": \"invalid\""));
}

#[test]
fn generated_code_is_stale_once_the_contract_changes() {
    let sandbox = Sandbox::new();
    let generate = "indenture generate t.yaml --to rust";
    sandbox.write_contract("fields: { a: int8 }");
    sandbox.run(&format!("{generate} --out t.rs --check"), 1);
    sandbox.run(&format!("{generate} --out t.rs && {generate} --out t.rs --check"), 0);
    assert_eq!(sandbox.run(generate, 0).stdout, sandbox.read("t.rs"));
    sandbox.write_contract("fields: { a: int16 }");
    assert!(sandbox.run(&format!("{generate} --out t.rs --check"), 1).stderr.contains("t.rs is stale"));
    sandbox.run(&format!("{generate} --out t.yaml"), 2);
}

#[test]
fn every_target_escapes_control_characters() {
    let sandbox = Sandbox::new();
    sandbox.write_contract(r#"fields: { "a\e\x9b\u202e": { type: enum, column: a, values: ["b\x9b\u202e"], description: "\e\x9b\u202e" } }"#);
    for target in ["rust", "snapshot", "polars", "json-schema", "odcs", "spark", "byzer", "markdown"] {
        let output = sandbox.run(&format!("indenture generate t.yaml --to {target}"), 0);
        assert!(!(output.stdout + &output.stderr).contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{target}");
    }
}

#[test]
fn oversized_name_does_not_break_the_grid() {
    let sandbox = Sandbox::new();
    sandbox.write_contract(&format!("fields:\n  ? {}\n  : {{ type: int8, min: 0 }}", "a".repeat(70_000)));
    assert!(sandbox.run("indenture generate t.yaml --to polars", 0).stderr.ends_with("aaa  min\n"));
}
