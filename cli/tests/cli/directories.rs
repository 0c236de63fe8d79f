use crate::support::Sandbox;

fn create_published_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("indenture admit contracts/orders.yaml contracts/orders.ndjson --out out --batch night", 1);
    sandbox
}

#[test]
fn restored_records_pass_their_contract() {
    let sandbox = create_published_sandbox();
    assert!(
        sandbox.run("indenture verify out", 1).stderr.contains("4 of 12 records, more than --max-rejects")
    );
    assert!(sandbox.run("indenture verify out --json", 1).stdout.contains("\"passed\": false"));
    assert!(
        sandbox
            .run("indenture restore out | indenture admit contracts/orders.yaml -", 0)
            .stdout
            .contains("8 records")
    );
    sandbox.run("indenture restore out --out back.ndjson && indenture restore out | cmp - back.ndjson", 0);
    sandbox.run("indenture restore out --out out/items.parquet", 2);
}

#[test]
fn damaged_directory_is_a_finding_and_restores_nothing() {
    let sandbox = create_published_sandbox();
    sandbox.run("echo >> out/rejected.ndjson", 0);
    assert!(
        sandbox.run("indenture verify out", 1).stderr.starts_with("error[file]: rejected.ndjson has changed")
    );
    assert!(sandbox.run("indenture verify out --json", 1).stdout.contains("\"verified\": false"));
    sandbox.run("indenture restore out --out back.ndjson", 1);
    assert!(!sandbox.path("back.ndjson").exists());
    sandbox.run("indenture verify contracts", 2);
}

#[test]
fn packed_directory_verifies() {
    let sandbox = Sandbox::new();
    sandbox.run("indenture pack contracts/measurements.yaml contracts/measurements.csv --out wide && indenture verify wide", 0);
    assert!(sandbox.run("indenture restore wide", 2).stderr.contains("`unpack`"));
}

/// These directories are never made again. A release that can't open them has broken its users' data.
#[test]
fn directories_of_format_1_verify_and_restore() {
    let sandbox = Sandbox::new();
    let fixtures = crate::support::get_repository_root().join("cli/tests/format-1");
    sandbox.run(&format!("cp -r '{}'/* .", fixtures.display()), 0);
    for directory in ["tables", "lines"] {
        sandbox.run(&format!("indenture verify {directory} && indenture report {directory} --out r.html"), 0);
        assert_eq!(
            sandbox.run(&format!("indenture restore {directory}"), 0).stdout,
            sandbox.read("records.ndjson")
        );
        assert_eq!(sandbox.run(&format!("indenture rejects {directory} --raw"), 0).stdout, "{\"id\":0}\n");
    }
    sandbox.run("indenture verify pivot && indenture unpack pivot --out back.ndjson", 0);
    assert_eq!(sandbox.read("back.ndjson"), sandbox.read("long.ndjson"));
}

#[test]
fn restore_writes_and_names_a_record_that_a_corrected_rule_rejects() {
    let sandbox = Sandbox::new();
    let input = "{\"n\":1}\n{\"n\":7}\n{\"n\":2}\n";
    sandbox.write("in.ndjson", input);
    sandbox.write_contract("fields: { n: { type: int8, max: 9 } }");
    sandbox.run("indenture admit t.yaml in.ndjson --out out", 0);
    sandbox.write_contract("fields: { n: { type: int8, max: 5 } }");
    let corrected = indenture::load(sandbox.path("t.yaml")).unwrap();
    let mut manifest = indenture::publish::Manifest::read(sandbox.path("out")).unwrap();
    manifest.fingerprint = corrected.fingerprint();
    manifest.contract = corrected.to_document();
    sandbox.write("out/manifest.json", manifest.to_json());
    assert!(sandbox.run("indenture verify out", 1).stderr.starts_with("error[range]: record 2"));
    assert!(
        sandbox
            .run("indenture restore out --out back.ndjson", 0)
            .stderr
            .starts_with("warning[range]: record 2")
    );
    assert_eq!(sandbox.read("back.ndjson"), input);
}
