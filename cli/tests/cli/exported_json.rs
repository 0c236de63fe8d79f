//! The commands on JSON as Python, Spark and delivery streams write it.

use crate::support::Sandbox;

#[test]
fn files_without_an_extension_are_read_under_from() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("fields: { id: int64 }");
    sandbox.write("in/part-00000", r#"{"id":1}{"id":2}"#);
    sandbox.write("in/part-00001", r#"{"id":3}"#);
    sandbox.write("in/_SUCCESS", "done");
    sandbox.write("in/notes.txt", "text");
    sandbox.run("gzip in/part-00001", 0);
    assert!(sandbox.run("indenture admit t.yaml in", 2).stderr.contains("if --from is set"));

    let output = sandbox.run("indenture admit t.yaml in --from json --json", 0);
    let manifest: serde_json::Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(manifest["counts"]["accepted"], 3);
    assert_eq!(manifest["skipped"], serde_json::json!(["in/_SUCCESS", "in/notes.txt"]));
    assert!(sandbox.run("indenture drift t.yaml in --from json", 0).stdout.contains("3 records"));
}

#[test]
fn inferred_contract_accepts_bare_nan() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in.ndjson",
        "{\"x\": NaN, \"y\": -1, \"s\": \"a\"}\n{\"x\": 1, \"y\": -Infinity, \"s\": NaN}\n",
    );
    sandbox.run("indenture infer in.ndjson > t.yaml && indenture admit t.yaml in.ndjson --out out", 0);
    assert_eq!(
        sandbox.run("indenture restore out", 0).stdout,
        "{\"x\":\"NaN\",\"y\":-1.0,\"s\":\"a\"}\n{\"x\":1.0,\"y\":\"-Infinity\",\"s\":null}\n"
    );
}

#[test]
fn drift_and_rejects_locate_a_violation_after_bare_nan() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("fields: { x: { type: float64, non_finite: true }, id: int64 }");
    sandbox.write("in.ndjson", r#"{"x":NaN,"id":"seven"}"#);
    let output = sandbox.run("indenture drift t.yaml in.ndjson --json", 1);
    let drift: serde_json::Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(drift["changes"][0]["path"], "id");
    sandbox.run("indenture admit t.yaml in.ndjson --out out --max-rejects 1", 0);
    assert!(sandbox.run("indenture rejects out", 0).stdout.contains(" ^^^^^^^\n"));
}
