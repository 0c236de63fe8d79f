//! Partition directories, skipped directories and dropped columns in the commands' output.

use crate::support::Sandbox;

#[test]
fn infer_and_drift_see_partition_directories() {
    let sandbox = Sandbox::new();
    sandbox.write("in/day=2031-01-02/zip=10001/n=1/a.ndjson", "{\"id\":1}");
    sandbox.write("in/day=2031-01-03/zip=00501/n=__HIVE_DEFAULT_PARTITION__/a.ndjson", "{\"id\":2}");
    sandbox.write("in/_temporary/b.ndjson", "{\"id\":3}");
    sandbox.run("indenture infer in --name t > t.yaml", 0);
    sandbox.run("indenture drift t.yaml in", 0);
    assert!(sandbox.run("indenture admit t.yaml in --out out", 0).stdout.contains("in/_temporary/"));
    sandbox.run("indenture restore out --out restored.ndjson", 0);
    assert_eq!(
        sandbox.read("restored.ndjson"),
        "{\"id\":1,\"day\":\"2031-01-02\",\"zip\":\"10001\",\"n\":1}\n\
         {\"id\":2,\"day\":\"2031-01-03\",\"zip\":\"00501\",\"n\":null}\n"
    );
}

#[test]
fn every_pivot_command_names_dropped_columns() {
    let sandbox = Sandbox::new();
    sandbox.write_contract(
        "unknown: drop\npivot: { index: { id: int64 }, metrics: [a], values: { value: int64 } }",
    );
    sandbox.write("wide.csv", "id,a,added\n1,2,3\n");
    sandbox.write("long.ndjson", "{\"id\":1,\"metric\":\"a\",\"value\":2,\"added\":3}");
    for command in [
        "unpack t.yaml wide.csv --out long.parquet",
        "roundtrip t.yaml wide.csv",
        "pack t.yaml long.ndjson --out packed",
    ] {
        let output = sandbox.run(&format!("indenture {command}"), 0);
        assert!(
            output.stdout.contains("Dropped 1 unknown column, as the contract says: added."),
            "{command}"
        );
    }
}

#[test]
fn only_insignificant_line_breaks_in_json_values_become_spaces() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("fields: { v: json }");
    sandbox.write("in.json", "[{\"v\": {\"a\\nb\":\n[\"c\\r\\n \",\r\n1.50]}}]");
    for format in ["parquet", "ndjson"] {
        sandbox.run(&format!("indenture admit t.yaml in.json --to {format} --out {format}"), 0);
        sandbox.run(&format!("indenture restore {format} --out {format}.ndjson"), 0);
        assert_eq!(
            sandbox.read(&format!("{format}.ndjson")),
            "{\"v\":{\"a\\nb\": [\"c\\r\\n \",\r 1.50]}}\n"
        );
    }
}

/// Admits `files`, whose records all have `n` out of range, and then their raw rejects without that limit.
/// Returns the raw rejects and the restored records.
#[track_caller]
fn readmit_raw_rejects(files: &[(&str, &str)], extension: &str, options: &str) -> (String, String) {
    let sandbox = Sandbox::new();
    sandbox.write_contract(
        "fields:\n  n: { type: int8, max: 0 }\n  region: { type: string, nullable: true, optional: true }\n  \
         rate: { type: float64, default: 9 }\n",
    );
    for (path, text) in files {
        sandbox.write(&format!("in/{path}/a.{extension}"), text);
    }
    sandbox.run(&format!("indenture admit t.yaml in --out out --batch rate=3 {options}"), 1);
    assert_eq!(sandbox.run(&format!("indenture rejects out --raw > raw.{extension}"), 0).stderr, "");
    sandbox.run(
        &format!("sed -i 's/max: 0/max: 9/' t.yaml && indenture admit t.yaml raw.{extension} --out again"),
        0,
    );
    (sandbox.read(&format!("raw.{extension}")), sandbox.run("indenture restore again", 0).stdout)
}

#[test]
fn raw_rejects_include_partition_fields() {
    let directories = ["region=a%2C%22b%3B/rate=1.234", "region=__HIVE_DEFAULT_PARTITION__/rate=02"];
    let expected =
        "{\"n\":2,\"region\":null,\"rate\":2.0}\n{\"n\":1,\"region\":\"a,\\\"b;\",\"rate\":1.234}\n";
    for (extension, texts) in [
        ("ndjson", ["{\"n\":1}", "{\"n\":2,\"rate\":2}"]),
        ("json", ["[{\n\"n\":1}]", "[ {\"n\":2} ]"]),
        ("csv", ["n\n1\n", "n\n2\n"]),
        ("csv", ["\u{feff}\"n\"\r\n\"1\"\r\n", "\u{feff}\"n\"\r\n\"2\"\r\n"]),
        ("csv", ["n;RATE\n1;\n", "n;RATE\n2;2\n"]),
        ("csv", ["rate, n\n, 1\n", "rate, n\n2, 2\n"]),
    ] {
        let files = [(directories[0], texts[0]), (directories[1], texts[1])];
        for options in ["", "--keep-rejected"] {
            let (raw, restored) = readmit_raw_rejects(&files, extension, options);
            assert_eq!(restored, expected, "{raw}");
        }
    }
}

#[test]
fn raw_rejects_warn_when_a_partition_value_is_not_included() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("fields: { id: string, day: { type: int8, optional: true } }");
    sandbox.write("json/day=1/a.ndjson", "{}\n{\"id\":\"a\",\"day\":2}\n[]\n{\"id\":\n");
    sandbox.write("json/day=x/a.ndjson", "{\"id\":\"b\"}");
    sandbox.run("indenture admit t.yaml json --out json_out", 1);
    let output = sandbox.run("indenture rejects json_out --raw", 0);
    assert_eq!(
        output.stdout,
        "{\"day\":1}\n{\"id\":\"a\",\"day\":2}\n[]\n{\"day\":1,\"id\":\n{\"day\":\"x\",\"id\":\"b\"}\n"
    );
    assert!(output.stderr.starts_with("warning: 3 records may lack"), "{}", output.stderr);

    // Added cells must not turn a repeated header into a valid record.
    sandbox.write_contract("fields: { id: string, name: string, day: int8 }");
    sandbox.write("csv/day=1/a.csv", "id,name\nid,name\na,b,c\n");
    sandbox.run("indenture admit t.yaml csv --out csv_out", 1);
    let output = sandbox.run("indenture rejects csv_out --raw", 0);
    assert_eq!(output.stdout, "day,id,name\nid,name\n1,a,b,c\n");
    assert!(output.stderr.starts_with("warning: 1 record may lack"), "{}", output.stderr);
}

#[test]
fn invalid_own_value_of_a_directory_field_is_counted_in_the_warning() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("fields: { day: int8, days: int8 }");
    sandbox.write("in/day=1/a.ndjson", "{\"day\":\"x\",\"days\":1}\n{\"days\":\"x\"}\n");
    sandbox.run("indenture admit t.yaml in --out out", 1);
    let output = sandbox.run("indenture rejects out --raw", 0);
    assert!(output.stderr.starts_with("warning: 1 record may lack"), "{}", output.stderr);
}
