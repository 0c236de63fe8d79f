use crate::support::Sandbox;

fn create_published_sandbox(file: &str, input: &str, options: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_contract("fields: { s: string, n: { type: list, of: int8 } }");
    sandbox.write(file, input);
    sandbox.run(&format!("indenture admit t.yaml {file} --out out {options}"), 1);
    sandbox
}

const LINES: &str = "{\"s\":\"a\",\"n\":[]}\n{\"s\":\"é\u{9b}\",\"n\":[1, 300]}\n{\"s\":7,\"n\":[]}\n";

#[test]
fn invalid_value_is_marked_and_control_characters_are_escaped() {
    let output = create_published_sandbox("in.ndjson", LINES, "--batch night")
        .run("indenture rejects out --path 'n[]'", 0)
        .stdout;
    let expected = "error[range]: n[1]: must be at most 127\n --> night/in.ndjson:2:24\n  |\n\
        2 | {\"s\":\"é\\u009b\",\"n\":[1, 300]}\n  |                        ^^^\n\n";
    assert_eq!(output, expected);
}

#[test]
fn raw_records_can_be_admitted_again() {
    for (file, input, expected) in [
        ("in.ndjson", LINES, "{\"s\":7,\"n\":[]}\n"),
        ("in.json", "[{\"s\":\"a\",\"n\":[]},\n {\"s\":7,\n\"n\":[]}]", "{\"s\":7, \"n\":[]}\n"),
        ("in.csv", "title\nS;N\na;[]\n\"b\nc\";7\n", "S;N\n\"b\nc\";7\n"),
    ] {
        for options in ["", "--keep-rejected"] {
            assert_eq!(
                create_published_sandbox(file, input, options)
                    .run("indenture rejects out --code type --raw", 0)
                    .stdout,
                expected
            );
        }
    }
}

#[test]
fn changed_or_missing_source_prints_no_record() {
    let sandbox = create_published_sandbox("in.ndjson", LINES, "");
    for (change, expected_message) in
        [("sed -i s/7/8/ in.ndjson", "in.ndjson has changed"), ("rm in.ndjson", "can't read in.ndjson")]
    {
        let output = sandbox.run(&format!("{change} && indenture rejects out"), 2);
        assert!(output.stdout.is_empty() && output.stderr.contains(expected_message), "{}", output.stderr);
    }
}

#[test]
fn saved_records_stay_aligned_with_their_rejects() {
    let long = format!("{{\n\"s\":\"{}\",\n\"n\":[]}}\n{{\n\"s\":7,\"n\":[]}}", "x".repeat(2_000_000));
    for (file, input, expected) in [
        ("in.json", &*long, "{ \"s\":7,\"n\":[]}\n"),
        ("in.csv", "s,n\rx\ny,[]\rz,7", "s,n\nz,7\n"),
        ("in.csv", "s, n\nx, \"[\n300]\"\ny, 7\n", "s, n\ny, 7\n"),
    ] {
        let sandbox = create_published_sandbox(file, input, "--keep-rejected --max-record-bytes 100");
        assert_eq!(sandbox.run("indenture rejects out --code type --raw", 0).stdout, expected);
    }
}

#[test]
fn typed_date_that_its_format_cannot_represent_is_kept_and_rejected_again() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("unknown: drop\nfields: { v: date }");
    sandbox.write("in.ndjson", r#"{"v":"1950-01-01"}"#);
    sandbox.run("indenture admit t.yaml in.ndjson --out typed", 0);
    let field = "{ type: date, format: '%d/%m/%y', nullable: true, null_values: ['', '1950-01-01'] }";
    sandbox.write_contract(&format!("unknown: drop\nfields: {{ v: {field} }}"));
    sandbox.run("indenture admit t.yaml typed/t.parquet --out out", 1);
    let raw = sandbox.run("indenture rejects out --code precision --raw | tee again.ndjson", 0).stdout;
    assert!(raw.starts_with(r#"{"v":"1950-01-01 (ISO 8601)""#), "{raw}");
    sandbox.run("indenture admit t.yaml again.ndjson", 1);
}
