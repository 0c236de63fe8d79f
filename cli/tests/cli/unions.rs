//! Event streams through every command.

use serde_json::Value;

use crate::support::Sandbox;

const CONTRACT: &str = "key: [id]
fields: { id: int64 }
tag: type
variants:
  click:
    table: clicks
    unknown: keep
    fields:
      value: string
      targets:
        type: list
        table: targets
        of: { type: union, variants: { link: { table: links, fields: { url: string } }, page: {} } }
  purchase: { fields: { value: { type: int64, max: 9 } }, computed: { double: value * 2 } }
  ping: {}
";

const RECORDS: &str = r#"{"id":1,"type":"click","value":"a","targets":[{"page":{}},{"link":{"url":"u"}}],"x":[1]}
{"id":2,"type":"purchase","value":5}
{"id":3,"type":"ping"}
{"id":4,"type":"click","value":"b","targets":[{"link":{"url":"v"}}]}
"#;

fn create_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_contract(CONTRACT);
    sandbox.write("in.ndjson", RECORDS);
    sandbox
}

/// Returns `count` records of each of `kinds`, which is the value of the tag and the other members.
fn generate_events(kinds: &[(&str, &str)], count: usize) -> String {
    let records = kinds.iter().cycle().take(kinds.len() * count).enumerate();
    records.map(|(id, (kind, members))| format!("{{\"id\":{id},{members}\"what\":\"{kind}\"}}\n")).collect()
}

#[track_caller]
fn assert_inferred_contract_restores(sandbox: &Sandbox, inputs: &str) {
    sandbox.run(
        &format!("indenture admit t.yaml {inputs} --out out && indenture restore out --out back.ndjson"),
        0,
    );
    sandbox.run("indenture generate t.yaml --to rust", 0);
    let parse_lines =
        |text: &str| Vec::from_iter(text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    let input = sandbox.run(&format!("cat {inputs}"), 0).stdout;
    assert_eq!(parse_lines(&sandbox.read("back.ndjson")), parse_lines(&input));
}

#[test]
fn published_union_verifies_and_restores() {
    for format in ["parquet", "ndjson"] {
        let sandbox = create_sandbox();
        sandbox.run(
            &format!("indenture admit t.yaml in.ndjson --out out --to {format} && indenture verify out"),
            0,
        );
        sandbox.run("indenture restore out --out back.ndjson && indenture report out --out report.html", 0);
        assert_eq!(sandbox.read("back.ndjson"), RECORDS);
    }
}

#[test]
fn partition_directory_supplies_the_tag() {
    let sandbox = create_sandbox();
    sandbox.write("in/type=purchase/a.ndjson", "{\"value\":5,\"id\":2}\n");
    sandbox.write("in/type=ping/a.csv", "id\n3\n");
    sandbox.run("indenture admit t.yaml in --out out && indenture restore out --out back.ndjson", 0);
    assert_eq!(
        sandbox.read("back.ndjson"),
        "{\"id\":3,\"type\":\"ping\"}\n{\"id\":2,\"type\":\"purchase\",\"value\":5}\n"
    );
}

#[test]
fn csv_cell_is_read_as_the_field_of_its_variant() {
    let sandbox = create_sandbox();
    let rows =
        "1,007,[],click\n2, 5 ,,purchase\n3,,,ping\n4,x,,purchase\n5,,[],ping\n6,a,[,click\n7,a,,pong\n";
    sandbox.write("header.csv", format!("id,VALUE,targets,type\n{rows}"));
    sandbox.run("indenture admit t.yaml header.csv --out out --max-rejects 4", 0);
    sandbox.run("indenture verify out && indenture restore out --out back.ndjson", 0);
    let expected = r#"{"id":1,"type":"click","value":"007","targets":[]}
{"id":2,"type":"purchase","value":5}
{"id":3,"type":"ping"}
"#;
    assert_eq!(sandbox.read("back.ndjson"), expected);
    let format_reject = |line: &str| {
        let reject: Value = serde_json::from_str(line).unwrap();
        format!("{} {}", reject["code"].as_str().unwrap(), reject["path"].as_str().unwrap())
    };
    assert_eq!(
        Vec::from_iter(sandbox.read("out/rejected.ndjson").lines().map(format_reject)),
        ["type value", "extra_key targets", "json_syntax targets", "enum type"]
    );

    sandbox.write("no_header.csv", "1,click,007,[]\n2,purchase,5,\n3,ping,,\n");
    sandbox.write_contract(&format!("csv: {{ header: false }}\n{CONTRACT}"));
    sandbox.run("indenture drift t.yaml no_header.csv && indenture admit t.yaml no_header.csv --out out2", 0);
    sandbox.run("indenture restore out2 --out back2.ndjson", 0);
    assert_eq!(sandbox.read("back2.ndjson"), expected);
}

#[test]
fn csv_of_an_externally_tagged_union_has_a_column_for_each_variant() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("variants: { card: { fields: { last4: string } }, cash: {} }");
    sandbox.write("in.csv", "card,cash\n\"{\"\"last4\"\":\"\"1\"\"}\",\n,{}\n");
    sandbox.run("indenture admit t.yaml in.csv --out out && indenture restore out --out back.ndjson", 0);
    assert_eq!(sandbox.read("back.ndjson"), "{\"card\":{\"last4\":\"1\"}}\n{\"cash\":{}}\n");
}

#[test]
fn odcs_export_imports_as_the_same_union() {
    let sandbox = create_sandbox();
    sandbox.run("indenture generate t.yaml --to odcs > odcs.yaml; indenture import odcs.yaml > back.yaml", 0);
    assert!(sandbox.run("indenture diff t.yaml back.yaml --json", 0).stdout.contains("\"none\""));
}

#[test]
fn infer_finds_the_tag_by_the_fields_that_it_determines() {
    let sandbox = Sandbox::new();
    let kinds =
        [("page view", r#""url":"u","#), ("id", r#""cents":5,"#), ("+", r#""cents":"x","#), ("ping", "")];
    sandbox.write("in.ndjson", generate_events(&kinds, 3));
    sandbox.run("indenture infer in.ndjson --name t > t.yaml", 0);
    let contract = sandbox.read("t.yaml");
    let expected_start = "tag: what\nfields:\n  id: int64\nvariants:\n  page view:\n    table: page_view\n";
    assert!(contract.contains(expected_start) && contract.ends_with("  ping: {}\n"), "{contract}");
    assert_inferred_contract_restores(&sandbox, "in.ndjson");
}

#[test]
fn infer_finds_the_tag_of_a_file_for_each_variant() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ndjson", generate_events(&[("a", r#""payload":{"url":"u"},"#)], 40_000));
    sandbox.write("b.ndjson", generate_events(&[("b", r#""payload":{"cents":5},"#)], 40_000));
    sandbox.run("indenture infer a.ndjson b.ndjson --name t > t.yaml", 0);
    let contract = sandbox.read("t.yaml");
    assert!(contract.contains("tag: what") && !contract.contains("optional"), "{contract}");
    assert_inferred_contract_restores(&sandbox, "a.ndjson b.ndjson");
}

#[test]
fn infer_keeps_a_struct_where_a_status_only_adds_fields() {
    let sandbox = Sandbox::new();
    sandbox.write("in.ndjson", generate_events(&[("open", ""), ("shipped", r#""carrier":"x","#)], 20));
    assert!(!sandbox.run("indenture infer in.ndjson", 0).stdout.contains("variants"));
}

#[test]
fn drift_proposes_changes_to_variants_and_new_variants() {
    let sandbox = create_sandbox();
    let drifted = r#"{"id":5,"type":"purchase","value":50}
{"id":6,"type":"ping","host":"h"}
{"reason":"r","id":7,"type":"refund"}
"#;
    sandbox.write("new.ndjson", drifted);
    let report = sandbox.run("indenture drift t.yaml new.ndjson", 1).stdout;
    assert!(
        ["purchase.value", "ping.host", "new_enum_value"].iter().all(|text| report.contains(text)),
        "{report}"
    );
    sandbox.run("indenture drift t.yaml new.ndjson --propose > new.yaml", 1);
    assert!(
        sandbox.read("new.yaml").ends_with("  refund:\n    fields:\n      reason: string\n"),
        "{}",
        sandbox.read("new.yaml")
    );
    sandbox.run("indenture admit new.yaml in.ndjson new.ndjson", 0);
}
