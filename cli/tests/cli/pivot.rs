use std::fs;

use crate::support::Sandbox;

const CONTRACT: &str = "contracts/measurements.yaml";

/// A sandbox with the sample packed into `wide`.
fn create_packed_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let summary =
        sandbox.run(&format!("indenture pack {CONTRACT} contracts/measurements.csv --out wide"), 0).stdout;
    let words = summary.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains("values 8 66.7% explicit nulls 1 8.3% absent 3 25.0%"), "{summary}");
    sandbox
}

#[test]
fn every_format_packs_to_the_same_files() {
    let sandbox = create_packed_sandbox();
    for format in ["parquet", "arrow", "ndjson"] {
        sandbox.run(&format!("indenture unpack wide --out long.{format}"), 0);
        assert!(
            sandbox
                .run(&format!("indenture roundtrip {CONTRACT} long.{format}"), 0)
                .stdout
                .contains("Exact.")
        );
        sandbox.run(
            &format!("cat long.{format} | indenture pack {CONTRACT} - --from {format} --out {format}"),
            0,
        );
        sandbox.run(
            &format!("cmp {{wide,{format}}}/values.parquet && cmp {{wide,{format}}}/present.parquet"),
            0,
        );
    }
    let long = sandbox.read("long.ndjson");
    assert_eq!(
        long.lines().skip(6).collect::<Vec<_>>(),
        [
            r#"{"sample":"well","run":1,"metric":"nitrate","value":0.0}"#,
            r#"{"sample":"well","run":1,"metric":"ph","value":6.9}"#,
            r#"{"sample":"well","run":1,"metric":"turbidity","value":null}"#,
        ]
    );
}

#[test]
fn wide_round_trip_requires_the_presence_matrix() {
    let sandbox = create_packed_sandbox();
    let line = format!("indenture roundtrip {CONTRACT} wide/values.parquet");
    assert!(
        sandbox
            .run(&format!("{line} --present wide/present.parquet --json"), 0)
            .stdout
            .contains(r#""side": "wide""#)
    );
    assert!(sandbox.run(&line, 1).stderr.starts_with("error[mask_ids]"));
}

#[test]
fn refusal_names_its_rows_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("twice.csv", sandbox.read("contracts/measurements.csv") + "well,1,ph,6.9\n");
    assert_eq!(
        sandbox.run(&format!("indenture pack {CONTRACT} twice.csv --out wide"), 1).stderr,
        "error[duplicate_key]: an earlier row has the same index and the metric \"ph\" (1 time, at row 11)\n"
    );
    let limited = format!("indenture pack {CONTRACT} contracts/measurements.csv --max-cells 11 --out wide");
    assert!(sandbox.run(&limited, 1).stderr.starts_with("error[too_large]"));
    assert_eq!(sandbox.find_entries("wide"), [""; 0]);
}

#[test]
fn damaged_directory_is_not_unpacked() {
    let sandbox = create_packed_sandbox();
    fs::remove_file(sandbox.path("wide/present.parquet")).unwrap();
    assert!(sandbox.run("indenture unpack wide --out long.parquet", 1).stderr.starts_with("error[mask_ids]"));
    assert_eq!(sandbox.find_entries("long"), [""; 0]);
}

#[test]
fn unpack_refuses_csv_output_and_its_own_input() {
    let sandbox = create_packed_sandbox();
    assert!(sandbox.run("indenture unpack wide --out long.csv", 2).stderr.contains("CSV can't carry types"));
    assert!(
        sandbox.run("indenture unpack wide --out wide/values.parquet", 2).stderr.contains("also an input")
    );
}

#[test]
fn roster_is_written_beside_the_long_table() {
    let sandbox = Sandbox::new();
    sandbox
        .write_contract("pivot: { index: { k: string }, metrics: [a], values: { v: int8 }, roster: true }");
    sandbox.write("long.csv", "k,metric,v\nx,a,1\n");
    sandbox.write("all.csv", "k\nx\ny\n");
    sandbox.run("indenture pack t.yaml long.csv --roster all.csv --out wide && indenture unpack wide --out back.ndjson", 0);
    assert_eq!(sandbox.read("back.roster.ndjson"), "{\"k\":\"y\"}\n");
    sandbox.run("indenture pack t.yaml back.ndjson --roster back.roster.ndjson --out again && cmp {wide,again}/present.parquet", 0);
}

#[test]
fn damaged_table_is_an_error_and_never_a_crash() {
    let sandbox = create_packed_sandbox();
    for format in ["parquet", "arrow"] {
        sandbox.run(&format!("indenture unpack wide --out long.{format}"), 0);
        let original = fs::read(sandbox.path(&format!("long.{format}"))).unwrap();
        let name = format!("bad.{format}");
        let line = format!("indenture roundtrip {CONTRACT} {name}");
        sandbox.write(&name, &original[..original.len() / 2]);
        assert!(sandbox.run(&line, 2).stderr.starts_with(&format!("error: can't read {name}")));
        for offset in (0..original.len()).step_by(original.len() / 25) {
            let mut bytes = original.clone();
            bytes[offset] ^= 0xff;
            sandbox.write(&name, bytes);
            // Neither format has a checksum, so some damage reads as other values.
            assert!(!sandbox.run(&format!("{line}; test $? -le 2"), 0).stderr.contains("panicked"));
        }
    }
}

#[test]
fn unpack_refuses_colliding_outputs_and_the_packed_directory() {
    let sandbox = create_packed_sandbox();
    assert!(
        sandbox
            .run("indenture unpack wide --out wide/long.parquet", 2)
            .stderr
            .contains("would be in a published")
    );
    sandbox.write_contract("pivot: { index: { k: int8 }, metrics: [a], values: { v: int8 }, roster: true }");
    let line = "indenture unpack t.yaml in.csv --out x.parquet --roster wide/../x.parquet";
    assert!(sandbox.run(line, 2).stderr.contains("the same file"));
}

#[test]
fn malformed_index_cell_is_not_taken_for_a_null() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("pivot: { index: { k: int8 }, metrics: [a], values: { v: int8 } }");
    let line =
        "printf 'k,metric,v\\nx,a,1\\n' | gzip > in.CSV.GZ && indenture pack t.yaml in.CSV.GZ --out out";
    assert!(sandbox.run(line, 1).stderr.contains("error[type]"));
}

#[test]
fn unpack_refuses_to_replace_the_sources_of_pack() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("pivot: { index: { k: int8 }, metrics: [a], values: { v: int8 }, roster: true }");
    let sources = [
        ("long.ndjson", "{\"k\":2, \"metric\":\"a\", \"v\":1}\n"),
        ("all.roster.ndjson", "{\"k\":1}\n{\"k\":2}\n"),
    ];
    for (name, text) in sources {
        sandbox.write(name, text);
    }
    sandbox.run("indenture pack t.yaml long.ndjson --roster all.roster.ndjson --out wide", 0);
    let manifest = indenture::publish::Manifest::read(sandbox.path("wide")).unwrap();
    let recorded: Vec<_> =
        manifest.sources.iter().map(|source| (source.name.as_str(), source.lines)).collect();
    assert_eq!(recorded, [("long.ndjson", 1), ("all.roster.ndjson", 2)]);
    for command in [
        "indenture unpack wide --out long.ndjson",
        "indenture unpack wide --out all.ndjson",
        "cd contracts && indenture unpack ../wide --out ../long.ndjson",
        "indenture report wide --out long.ndjson",
    ] {
        assert!(sandbox.run(command, 2).stderr.contains("a source of the published run"), "{command}");
    }
    for (name, text) in sources {
        assert_eq!(sandbox.read(name), text);
    }
}

#[test]
fn binary_and_duration_columns_are_sorted_and_round_trip() {
    let sandbox = Sandbox::new();
    sandbox.write_contract(
        "pivot: { index: { id: binary, lag: duration }, metrics: [a, b], values: { raw: binary, wait: duration } }",
    );
    let rows = [
        r#"{"id":"AA==","lag":"-PT1S","metric":"a","raw":"/w==","wait":"P1D"}"#,
        r#"{"id":"AA==","lag":"PT2S","metric":"b","raw":"","wait":"PT0S"}"#,
        r#"{"id":"AAA=","lag":"-PT5S","metric":"a","raw":"AP8=","wait":"-PT1M"}"#,
    ];
    sandbox.write("long.ndjson", [rows[2], rows[1], rows[0]].join("\n"));
    sandbox.run("indenture roundtrip t.yaml long.ndjson", 0);
    sandbox.run("indenture pack t.yaml long.ndjson --out wide && indenture verify wide", 0);
    sandbox.run("indenture unpack wide --out sorted.ndjson", 0);
    assert_eq!(sandbox.read("sorted.ndjson"), rows.join("\n") + "\n");
}
