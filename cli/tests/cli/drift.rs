use crate::support::Sandbox;

#[test]
fn three_changes_are_named_and_only_the_safe_one_is_proposed() {
    let sandbox = Sandbox::new();
    let order = |id: u8, customer: &str, qty: &str, more: &str| {
        format!(
            r#"{{"order_id":"A{id}","customer":{customer},"items":[{{"sku":"a","qty":{qty},"unit_cents":1}}]{more}}}"#
        )
    };
    let one = r#"{"name":"C"}"#;
    let records = [
        order(1, one, "1", ""),
        order(2, one, "1", r#","discount":5"#),
        order(3, one, r#""1""#, ""),
        order(4, r#"[{"name":"C"}]"#, "1", ""),
    ];
    sandbox.write("records.ndjson", records.join("\n"));
    let before = sandbox.read("contracts/orders.yaml");

    let drift: serde_json::Value = serde_json::from_str(
        &sandbox.run("indenture drift contracts/orders.yaml records.ndjson --json", 1).stdout,
    )
    .unwrap();
    let format_change = |change: &serde_json::Value| {
        ["kind", "path", "count", "share", "line"].map(|key| change[key].to_string()).join(" ")
    };
    assert_eq!(
        drift["changes"].as_array().unwrap().iter().map(format_change).collect::<Vec<_>>(),
        [
            r#""new_key" "discount" 1 0.25 2"#,
            r#""changed_type" "items[].qty" 1 0.25 3"#,
            r#""changed_structure" "customer" 1 0.25 4"#
        ]
    );

    let proposal = sandbox.run("indenture drift contracts/orders.yaml records.ndjson --propose", 1);
    assert_eq!(
        proposal.stdout,
        before.replace("\ncomputed:", "\n  discount: { type: int64, optional: true }\ncomputed:")
    );
    assert!(
        proposal.stderr.contains("items[].qty")
            && proposal.stderr.contains("customer")
            && !proposal.stderr.contains("discount")
    );
    assert_eq!(sandbox.read("contracts/orders.yaml"), before);
    sandbox.write("new.yaml", proposal.stdout);
    sandbox.run("indenture admit new.yaml records.ndjson --out out", 1);
    assert_eq!(sandbox.run("indenture rejects out --raw", 0).stdout, records[2..].join("\n") + "\n");
}

#[track_caller]
fn propose_contract(body: &str, file: &str, input: &str) -> (String, String) {
    let sandbox = Sandbox::new();
    sandbox.write_contract(body);
    sandbox.write("shared.yaml", "types: { small: { type: int8, max: 1 } }");
    sandbox.write(file, input);
    let output = sandbox.run(&format!("indenture drift t.yaml {file} --propose"), 1);
    if output.stderr.is_empty() {
        sandbox.write("new.yaml", &output.stdout);
        sandbox.run(&format!("indenture admit new.yaml {file}"), 0);
    }
    (output.stdout.splitn(3, '\n').last().unwrap().to_owned(), output.stderr)
}

#[test]
fn edits_preserve_the_yaml_layout() {
    let before = "types:\n  kind: { type: enum, values: [a] } # shared\nfields:\n  # first\n  a: int8 # short\n  b:\n    type: float64\n    exclusive_min: 0 # low\n  c:\n    type: enum\n    values:\n    - x\n  d: { type: list, of: { type: struct, fields: { k: kind } }, max_length: 1,\n    # }\n  }\n";
    let after = "types:\n  kind: { type: enum, values: [a, \"no\"] } # shared\nfields:\n  # first\n  a: { type: int8, nullable: true } # short\n  b:\n    type: float64\n    min: -2.5 # low\n    optional: true\n  c:\n    type: enum\n    values:\n    - x\n    - \"y: z\"\n  d: { type: list, of: { type: struct, fields: { k: kind, \"+1\": { type: bool, optional: true, rust: plus_1 } } }, max_length: 2,\n    # }\n  }\n  e: { type: date, optional: true }\n";
    let input = r#"{"a":null,"b":-2.5,"c":"y: z","d":[{"k":"no"},{"k":"a","+1":true}],"e":"2031-01-01"}
        {"a":1,"b":-1,"c":"x","d":[]}
        {"a":1,"c":"x","d":[]}"#;
    assert_eq!(propose_contract(before, "in.ndjson", input), (after.to_owned(), String::new()));
    assert_eq!(
        propose_contract(&before.replace('\n', "\r\n"), "in.ndjson", input).0,
        after.replace('\n', "\r\n")
    );
}

#[test]
fn proposal_lists_changes_that_it_cannot_apply() {
    let body = "include: [shared.yaml]\nkey: [k]\nfields: { k: string, s: small, a: &a { type: int8, max: 1 }, b: *a, w: int8 }";
    let (proposal, unresolved) =
        propose_contract(body, "in.ndjson", r#"{"k":null,"s":2,"a":1,"b":2,"w":300}"#);
    assert_eq!(proposal, body);
    assert_eq!(
        ["can't be in the primary key", "shared with an alias", "needs a manual edit"]
            .map(|why| unresolved.matches(why).count()),
        [1, 2, 1]
    );
}

#[test]
fn drift_supports_csv() {
    let (proposal, _) =
        propose_contract("fields:\n  a: int8\n  gone: string\n", "in.csv", "A;new\n1;x\n2;y\n");
    assert_eq!(
        proposal,
        "fields:\n  a: int8\n  gone: { type: string, optional: true }\n  new: { type: string, optional: true }\n"
    );
}

#[test]
fn new_column_has_the_type_that_infer_would_give_it() {
    let (proposal, unresolved) =
        propose_contract("fields:\n  a: int8\n", "in.csv", "a;zip;k;x\n1;00501;NA;1,5\n2;10001;5;2\n");
    let na = "{ type: int64, nullable: true, null_values: [NA], optional: true, track_presence: true }";
    let fields = format!(
        "  zip: {{ type: string, optional: true }}\n  k: {na}\n  x: {{ type: float64, optional: true }}\n"
    );
    assert_eq!((proposal, unresolved), (format!("fields:\n  a: int8\n{fields}"), String::new()));

    let sandbox = Sandbox::new();
    sandbox.write_contract("fields: { a: int64, d: { type: decimal, precision: 9, scale: 2 }, s: { type: struct, fields: { b: bool, c: time } } }");
    sandbox.run("indenture sample t.yaml -n 1 --seed 1 | indenture admit t.yaml - --out out", 0);
    sandbox.write_contract("fields: { a: int64, s: { type: struct, fields: { b: bool } } }");
    sandbox.run("indenture drift t.yaml out/t.parquet --propose > new.yaml", 1);
    assert!(!sandbox.read("new.yaml").contains("source_line"));
    sandbox.run("indenture admit new.yaml out/t.parquet && sed -i 's/type: time/type: string/' new.yaml", 0);
    assert!(sandbox.run("indenture drift new.yaml out/t.parquet", 1).stdout.contains("`s.c` is Time"));
}

#[test]
fn proposal_lists_violations_that_appear_after_its_edits() {
    let body = "fields: { a: { type: int8, max: 5 } }\nchecks: { c: a != 9 }\nexamples: { reject: [{ record: { a: 6 }, code: range }] }";
    let (_, unresolved) = propose_contract(body, "in.ndjson", r#"{"a":9}"#);
    assert!(
        unresolved.contains("`a != 9` must hold; that shows once")
            && unresolved.contains("should be rejected"),
        "{unresolved}"
    );
}

#[test]
fn every_rejection_of_admit_is_drift() {
    for (field, cell, options) in [
        ("json", "hello", ""),
        ("{ type: int64, coerce: true }", "1.23457E+15", ""),
        ("string", "0123456789", "--max-record-bytes 9"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write_contract(&format!("fields: {{ a: {field} }}"));
        sandbox.write("in.csv", format!("a\n{cell}\n"));
        sandbox.run(&format!("indenture admit t.yaml in.csv {options}"), 1);
        sandbox.run(&format!("indenture drift t.yaml in.csv {options}"), 1);
    }
}

#[test]
fn edit_changes_only_its_own_span() {
    let listed = "fields:\n  a:\n    type: enum\n    values:\n      - # the well-known one\n        x\n";
    assert_eq!(propose_contract(listed, "in.ndjson", r#"{"a":"z"}"#).0, format!("{listed}      - z\n"));
    let shared = "fields: { a: &a { type: int8, max: 1 }, b: *a }";
    assert_eq!(propose_contract(shared, "in.ndjson", r#"{"a":2,"b":1}"#).0, shared);
}

#[test]
fn drift_of_typed_table_matches_admit() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("fields: { s: string, n: date }");
    sandbox.run(r#"echo '{"s":"hello","n":"2031-01-02"}' | indenture admit t.yaml - --out out"#, 0);
    for (fields, expected) in
        [("s: json, n: date", "broken_rule  s"), ("s: string, n: string", "`n` is Date")]
    {
        sandbox.write_contract(&format!("unknown: drop\nfields: {{ {fields} }}"));
        let output = sandbox.run("indenture drift t.yaml out/t.parquet", 1).stdout;
        assert!(output.contains(expected), "{output}");
    }
}

#[test]
fn fields_that_share_a_type_share_its_edits() {
    let body = "types: { q: { type: struct, fields: { n: { type: int8, max: 3 }, e: { type: enum, values: [x] } } } }\nfields: { a: q, b: q }";
    let (proposal, unresolved) =
        propose_contract(body, "in.ndjson", r#"{"a":{"n":9,"e":"z","k":true},"b":{"n":5,"e":"z","k":true}}"#);
    let edited =
        body.replace("max: 3", "max: 9").replace("[x] }", "[x, z] }, k: { type: bool, optional: true }");
    assert_eq!((proposal, unresolved), (edited, String::new()));
    let (_, unresolved) =
        propose_contract("fields: { a: { type: enum, values: [x] } }", "in.ndjson", r#"{"a":"X"}"#);
    assert!(unresolved.contains("would both be `X` in Rust"), "{unresolved}");
}

#[test]
fn rounded_number_is_reported_and_not_inferred_as_exact() {
    let input = "a\n9007199254740993\n1E+15\n";
    let (_, unresolved) = propose_contract("fields: { a: int64 }", "in.csv", input);
    assert!(
        unresolved.contains("a spreadsheet has rounded") && !unresolved.contains("changed_type"),
        "{unresolved}"
    );
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", input);
    assert!(sandbox.run("indenture infer in.csv", 0).stdout.contains("a: string"));
}
