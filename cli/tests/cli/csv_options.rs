//! The `csv` block, and the flags that override it.

use crate::csv::{admit_csv, assert_cells};
use crate::support::Sandbox;

const FIELDS: &str = "fields: { id: int64, note: { type: string, nullable: true } }";
const DUMP_OPTIONS: &str = r#"header: false, delimiter: "\t", quote: none, escape: "\\""#;

fn admit_with_options(options: &str, csv: impl AsRef<[u8]>) -> Vec<String> {
    admit_csv(&format!("csv: {{ {options} }}\n{FIELDS}"), csv, "")
}

fn read_manifest(sandbox: &Sandbox) -> serde_json::Value {
    serde_json::from_str(&sandbox.read("out/manifest.json")).unwrap()
}

#[test]
fn each_option_works_in_the_contract_and_as_a_flag() {
    for (key, value, csv) in [
        ("delimiter", "~", "id~note\n1~a,b\n"),
        ("delimiter", " ", "id note\n1 a,b\n"),
        ("quote", "%", "id,note\n1,%a,b%\n"),
        ("escape", "\\", "id,note\n1,\"a\\,b\"\n"),
        ("header", "false", "\u{feff}\"1\",\"a,b\"\n"),
        ("comment", "#", "#id,note\n#,\"\nid,note\n# 5\" nails,\"\n1,\"a,b\"\n#"),
        ("skip_footer", "2", "id,note\r\n1,\"a,b\"\r\n\"Total\r\n\r\n2,x\r\n\r\n"),
    ] {
        let expected = [r#""id":1,"note":"a,b""#];
        assert_eq!(admit_with_options(&format!("{key}: '{value}'"), csv), expected, "{key}");
        assert_eq!(
            admit_csv(FIELDS, csv, &format!("--{} '{value}'", key.replace('_', "-"))),
            expected,
            "{key}"
        );
    }
}

#[test]
fn flag_overrides_only_its_own_option() {
    let body = format!("csv: {{ delimiter: '~', comment: '#', skip_footer: 1 }}\n{FIELDS}");
    let records = admit_csv(&body, "note\tid\n#a\t1\nend\n", "--delimiter tab --comment none");
    assert_eq!(records, [r##""id":1,"note":"#a""##]);
}

#[test]
fn pipe_and_sep_line_need_no_option() {
    for csv in ["id|note\n1|a,b\n", "\u{feff}sep=~\r\nid~note\r\n1~a,b\r\n", "\"sep=;\"\nid;note\n1;a,b\n"] {
        assert_eq!(admit_csv(FIELDS, csv, ""), [r#""id":1,"note":"a,b""#]);
    }
}

#[test]
fn dump_has_escapes_and_a_null_marker() {
    let records = admit_with_options(
        DUMP_OPTIONS,
        "1\t\\N\n2\t\n3\t\\\\N\n4\t\"a\\tb\\\tc\r\\\nd\n5\tC:\\dir\n\\N\tx\n",
    );
    assert_eq!(
        records[..4],
        [
            r#""id":1,"note":null"#,
            r#""id":2,"note":"""#,
            r#""id":3,"note":"\\N""#,
            r#""id":4,"note":"\"a\tb\tc\r\nd""#
        ]
    );
    assert!(records[4].starts_with("csv_syntax: cell 2 has an unknown escape sequence"), "{records:?}");
    assert!(records[5].starts_with("missing"), "{records:?}");
}

#[test]
fn escape_applies_only_inside_quotes_where_cells_may_be_quoted() {
    assert_eq!(
        admit_with_options(r#"escape: "\\""#, "id,note\n1,C:\\new\\\n2,\"\\\"a\\\\\"\n3,\\N\n"),
        [r#""id":1,"note":"C:\\new\\""#, r#""id":2,"note":"\"a\\""#, r#""id":3,"note":null"#]
    );
    assert!(admit_csv(FIELDS, "id,note\n1,\"\\\"a\\\"\"\n", "").concat().contains("escape: '\\'"));
}

#[test]
fn thousands_separator_must_group_three_digits() {
    let decimal = "{ type: decimal, precision: 12, scale: 2 }";
    let cells =
        [("-1.234.567,5", "-1234567.50"), ("1234,5", "1234.50"), ("12.34,5", "format"), ("0.123", "format")];
    assert_cells(decimal, '\t', "--thousands-separator .", &cells);
    assert_cells(
        "int64",
        ';',
        "--thousands-separator ,",
        &[("1,000", "1000"), ("1,5", "format"), ("1,000,", "format")],
    );
    assert_cells(
        "float64",
        ';',
        "--thousands-separator ' '",
        &[("1\u{202f}234,5", "1234.5"), ("1'234", "format")],
    );
}

#[test]
fn invalid_options_are_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", "id,note\n");
    for (options, cause) in [
        ("delimiter: ab", "`delimiter` can't be `ab`"),
        ("encoding: latin-99", "windows-1252"),
        ("skip_footer: -1", "a number of lines"),
        ("delimiter: '#', comment: '#'", "`delimiter` and `comment` can't both be `#`"),
        ("decimal_mark: comma, thousands_separator: ','", "can't both be `,`"),
    ] {
        sandbox.write_contract(&format!("csv: {{ {options} }}\n{FIELDS}"));
        let error = sandbox.run("indenture check t.yaml", 2).stderr;
        assert!(error.contains(cause), "{error}");
    }
    sandbox.write_contract(&format!("csv: {{ comment: '#' }}\n{FIELDS}"));
    assert!(sandbox.run("indenture admit t.yaml in.csv --quote '#'", 2).stderr.contains("can't both be"));
    assert!(sandbox.run("indenture admit t.yaml in.csv --delimiter é", 2).stderr.contains("ASCII"));
}

#[test]
fn file_without_a_header_needs_one_separator_that_fits() {
    let sandbox = Sandbox::new();
    sandbox.write_contract(&format!("csv: {{ header: false }}\n{FIELDS}"));
    for csv in ["1,a,b\n", "1;a,b\n"] {
        sandbox.write("in.csv", csv);
        assert!(sandbox.run("indenture admit t.yaml in.csv", 2).stderr.contains("--delimiter"), "{csv}");
    }
    sandbox.write("in.csv", "");
    sandbox.run("indenture admit t.yaml in.csv", 0);
    let strings = "csv: { header: false }\nfields: { a: string, b: string }";
    assert!(admit_csv(strings, "a,b\n", "").concat().contains("names the fields"));
}

#[test]
fn file_without_a_header_may_omit_its_partition_columns() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("csv: { header: false }\nfields: { id: int8, year: int16, note: string }");
    sandbox.write("in/year=2030/a.csv", "1,a\n");
    sandbox.write("in/year=2031/a.csv", "2,2031,b\n");
    assert_eq!(
        sandbox.run("indenture admit t.yaml in --out out >&2 && indenture restore out", 0).stdout,
        "{\"id\":1,\"year\":2030,\"note\":\"a\"}\n{\"id\":2,\"year\":2031,\"note\":\"b\"}\n"
    );
}

#[test]
fn comments_and_footer_count_as_blank_lines_in_a_file_of_any_length() {
    let sandbox = Sandbox::new();
    sandbox.write_contract(&format!("csv: {{ comment: '#', skip_footer: 1 }}\n{FIELDS}"));
    let long_row = format!("1,{}\n", "x".repeat(1000));
    for row_count in [0, 3000] {
        sandbox.write(
            "in.csv",
            format!("id,note\n# checked\n{}({row_count} rows)\n\n", long_row.repeat(row_count)),
        );
        sandbox.run("indenture admit t.yaml in.csv --out out --overwrite && indenture verify out", 0);
        let manifest = read_manifest(&sandbox);
        assert_eq!(
            manifest["counts"],
            serde_json::json!({ "accepted": row_count, "rejected": 0, "blank": 3 })
        );
        assert_eq!(manifest["sources"][0]["lines"], row_count + 4);
    }
    assert!(
        sandbox.run("indenture admit t.yaml in.csv --skip-footer 2000", 2).stderr.contains("limit of 1 MiB")
    );
}

#[test]
fn rejects_reads_the_source_with_the_flags_of_the_run() {
    let sandbox = Sandbox::new();
    sandbox.write_contract(FIELDS);
    sandbox.write("in.csv", "1~a\noops~\"b\nc\"\nend\n");
    for saving in ["--keep-rejected=false", "--keep-rejected"] {
        let flags = "--header false --delimiter '~' --skip-footer 1";
        sandbox.run(
            &format!("indenture admit t.yaml in.csv {flags} {saving} --max-rejects 1 --out out --overwrite"),
            0,
        );
        let raw = sandbox.run("indenture rejects out --raw", 0);
        assert_eq!(raw.stdout, "oops~\"b\nc\"\n");
        assert!(raw.stderr.contains("--skip-footer 0"), "{}", raw.stderr);
        let annotated = sandbox.run("indenture rejects out", 0).stdout;
        assert!(annotated.contains(" ^^^^") && !annotated.contains("^^^^^"), "{annotated}");
    }
    sandbox.write("in.csv", "sep=~\nid~note\n1~a\nx~a\n");
    sandbox.run("indenture admit t.yaml in.csv --max-rejects 1 --out out --overwrite", 0);
    assert_eq!(sandbox.run("indenture rejects out --raw", 0).stdout, "sep=~\nid~note\nx~a\n");
}

#[test]
fn infer_writes_the_options_that_it_used() {
    let sandbox = Sandbox::new();
    for (csv, flags, expected) in [
        ("id,tags\n1,a|b|c\n", "", "null"),
        ("tags\na|b\nc|d\n", "", "null"),
        ("id\tpath\n1\tC:\\new\\table\n", "", "null"),
        ("id~note\n1~a\n", "--delimiter '~'", r#"{"delimiter":"~"}"#),
        ("1|a\n2|b\n", "--header false", r#"{"delimiter":"|","header":false}"#),
        ("1\ta\\nb\n2\tc\n", "", r#"{"delimiter":"\t","header":false,"quote":"none","escape":"\\"}"#),
        ("id,note\n1,\"\\\"a\\\"\"\n", "", r#"{"escape":"\\"}"#),
        ("id,note\n1,\"a,\\\\b\"\n", "", "null"),
        ("id,note\n1,\"a\nb,c\"\n2,\"d,e\"\n", "", r#"{"quote":"\""}"#),
        ("id,note\n1,\\N\n", "--escape none", r#"{"escape":"none"}"#),
        ("1,2\n3,4\n", "--header true", r#"{"header":true}"#),
        ("a,b\n", "--header false", r#"{"delimiter":",","header":false}"#),
        (
            "# report\nid;price\n1;1.234,5\nsum\n",
            "--comment '#' --skip-footer 1 --thousands-separator .",
            r##"{"comment":"#","skip_footer":1,"thousands_separator":"."}"##,
        ),
    ] {
        sandbox.write("in.csv", csv);
        sandbox.run(&format!("cat in.csv | indenture infer - --from csv --name t {flags} > t.yaml"), 0);
        sandbox
            .run("indenture admit t.yaml in.csv --out out --overwrite && indenture drift t.yaml in.csv", 0);
        let expected: serde_json::Value = serde_json::from_str(expected).unwrap();
        assert_eq!(read_manifest(&sandbox)["contract"]["csv"], expected, "{csv}");
    }
}

#[test]
fn infer_decides_once_for_all_part_files() {
    let sandbox = Sandbox::new();
    for (index, csv) in ["", "1,a\n", "2,\"\\\"b\\\"\"\n"].iter().enumerate() {
        sandbox.write(&format!("in/{index}.csv"), csv);
    }
    sandbox.run("indenture infer in --name t > t.yaml && indenture admit t.yaml in --out out", 0);
    assert_eq!(
        sandbox.run("indenture restore out", 0).stdout,
        "{\"column_1\":1,\"column_2\":\"a\"}\n{\"column_1\":2,\"column_2\":\"\\\"b\\\"\"}\n"
    );
}

#[test]
fn diff_reads_numbers_with_each_contract_and_refuses_other_rows() {
    let sandbox = Sandbox::new();
    let fields = "fields: { id: int8, price: float64 }";
    sandbox.write("in.csv", "id;price\n1;1,500\n2;2\n");
    sandbox.write_contract(fields);
    let diff_with = |options: &str, status| {
        sandbox.write("new.yaml", format!("contract: t\nversion: 2.0.0\ncsv: {{ {options} }}\n{fields}"));
        sandbox.run("indenture diff t.yaml new.yaml --data in.csv --json", status)
    };
    let report = diff_with("thousands_separator: ','", 0).stdout;
    assert!(report.contains("csv_dialect_changed") && report.contains("in.csv:2"), "{report}");
    assert!(diff_with("skip_footer: 1", 2).stderr.contains("`csv.skip_footer`"));
}

#[test]
fn pivot_applies_the_flags() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("pivot: { index: { id: int64 }, metrics: [a], values: { value: int64 } }");
    sandbox.write("in.csv", "1~a~1,000\n");
    let flags = "--header false --delimiter '~' --thousands-separator ,";
    sandbox.run(
        &format!(
            "indenture pack t.yaml in.csv {flags} --out wide && indenture unpack wide --out long.ndjson"
        ),
        0,
    );
    assert_eq!(sandbox.read("long.ndjson"), "{\"id\":1,\"metric\":\"a\",\"value\":1000}\n");
}
