//! Suggestions, flag names and layout in the command's messages.

use crate::support::Sandbox;

#[test]
fn command_name_from_another_tool_suggests_the_equivalent() {
    let sandbox = Sandbox::new();
    for (name, expected) in
        [("validate", "admit"), ("init", "infer"), ("pivot", "pack"), ("unpivot", "unpack")]
    {
        let message = sandbox.run(&format!("indenture {name} t.yaml"), 2).stderr;
        assert!(message.contains(&format!("'indenture {expected}'")), "{message}");
    }
    assert!(sandbox.run("indenture admt", 2).stderr.contains("'admit'"));
}

#[test]
fn library_errors_name_flags() {
    let sandbox = Sandbox::new();
    let admit = "indenture admit contracts/orders.yaml";
    sandbox.write("in.json", r#"{"data": 1}"#);
    sandbox.run(&format!("{admit} contracts/orders.ndjson --out out --max-rejects 4"), 0);
    let pack = "indenture pack contracts/measurements.yaml contracts/measurements.csv --out wide";
    for (command, status, expected) in [
        (format!("{admit} contracts/orders.ndjson --out out"), 2, "--overwrite"),
        (format!("{admit} in.json --records data"), 2, "--records"),
        (format!("{admit} in.json --records absent"), 2, "--records"),
        (format!("{admit} contracts/measurements.csv --records data"), 2, "--records"),
        (format!("{pack} --max-cells 1"), 1, "--max-cells"),
    ] {
        let message = sandbox.run(&command, status).stderr;
        assert!(message.contains(expected), "{command}: {message}");
    }
}

#[test]
fn parameter_name_in_a_path_is_not_rewritten() {
    let message = Sandbox::new().run("mkdir '`overwrite`' && indenture infer '`overwrite`'", 2).stderr;
    assert!(message.starts_with("error: `overwrite` "), "{message}");
}

#[test]
fn grid_aligns_columns_by_display_width() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("fields: { 数量: { type: int8, rust: count }, amount: int8 }");
    sandbox.write("in.ndjson", "{\"amount\":1}\n{\"数量\":1}\n");
    let summary = sandbox.run("indenture admit t.yaml in.ndjson", 1).stdout;
    assert!(summary.contains("[\"数量\"]  line 1") && summary.contains("amount    line 2"), "{summary}");
}
