//! CSV as people and spreadsheets save it.

use crate::support::Sandbox;

const FIELDS: &str = "fields: { id: int64, name: string, price: { type: float64, nullable: true } }";

/// Each accepted record without its source, and then each reject's code and message.
pub fn admit_csv(body: &str, csv: impl AsRef<[u8]>, options: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.write_contract(body);
    sandbox.write("in.csv", csv);
    sandbox
        .run(&format!("indenture admit t.yaml in.csv --to ndjson --max-rejects 100% --out out {options}"), 0);
    let record = |line: &str| line.splitn(3, ',').last().unwrap().trim_end_matches('}').to_owned();
    let reject = |line: &str| {
        let reject: serde_json::Value = serde_json::from_str(line).unwrap();
        ["code", "message"].map(|key| reject[key].as_str().unwrap()).join(": ")
    };
    let accepted = sandbox.read("out/accepted.ndjson");
    let rejected = sandbox.read("out/rejected.ndjson");
    accepted.lines().map(record).chain(rejected.lines().map(reject)).collect()
}

/// What each cell of a field becomes: its value, or the code that rejects it.
#[track_caller]
pub fn assert_cells(field: &str, separator: char, options: &str, cells: &[(&str, &str)]) {
    for (cell, expected) in cells {
        let actual = admit_csv(
            &format!("fields: {{ n: int8, a: {field} }}"),
            format!("n{separator}a\n1{separator}{cell}\n"),
            options,
        )
        .concat();
        let verdict =
            actual.strip_prefix(r#""n":1,"a":"#).unwrap_or_else(|| actual.split(':').next().unwrap());
        assert_eq!(verdict, *expected, "{cell}");
    }
}

#[test]
fn every_dialect_gives_the_same_records() {
    let saved = [
        "id,name,price\n1,Zoë,1.5\n2,\"Bolt, \"\"hex\"\"\n5\",\n",
        "id, name, price\n1, Zoë, 1.5\n2, \"Bolt, \"\"hex\"\"\n5\", \n",
        "\u{feff}Stock;;\r\n;;\r\nPRICE;Name ;Id\r\n1,5;Zoë;1\r\n;;\r\n;\"Bolt, \"\"hex\"\"\n5\";2",
        "\"id\"\t\"name\"\t\"price\"\t\n\"1\"\t\"Zoë\"\t\"1.5\"\t\n 2 \t\"Bolt, \"\"hex\"\"\n5\"\t\t\n",
    ];
    for csv in saved {
        let expected =
            [r#""id":1,"name":"Zoë","price":1.5"#, r#""id":2,"name":"Bolt, \"hex\"\n5","price":null"#];
        assert_eq!(admit_csv(FIELDS, csv, ""), expected, "{csv}");
    }
}

#[test]
fn string_cell_is_read_verbatim() {
    let cells =
        [(" x ", r#"" x ""#), ("NA", r#""NA""#), ("007", r#""007""#), (r#""""#, r#""""#), ("", "null")];
    assert_cells("{ type: string, nullable: true }", ',', "", &cells);
    assert_eq!(
        admit_csv(FIELDS, "id, name, price\n1, \" x\", 1\n", ""),
        [r#""id":1,"name":" x","price":1.0"#]
    );
}

#[test]
fn number_is_read_exactly_or_rejected() {
    let integers = [
        ("9007199254740993", "9007199254740993"),
        ("1E+05", "100000"),
        ("+3.0", "3"),
        ("2.5", "precision"),
        ("1.23457E+15", "precision"),
        ("\"1,234\"", "format"),
        ("007", "type"),
        ("", "missing"),
    ];
    assert_cells("int64", ',', "", &integers);
    assert_cells(
        "float64",
        ';',
        "",
        &[("1,234", "1.234"), ("1.5", "1.5"), ("1.234", "format"), ("1.234,5", "format")],
    );
    assert_cells("float64", ';', "--decimal-mark point", &[("1.234", "1.234"), ("1,5", "format")]);
    assert_cells("bool", ',', "", &[("TRUE", "true"), ("1", "true"), ("2", "type")]);
}

#[test]
fn possible_null_marker_suggests_null_values() {
    let csv = "id,name,price\n1,x,\"\"\n2,NA,NA\n";
    for reject in admit_csv(FIELDS, csv, "") {
        assert!(reject.starts_with("type: ") && reject.contains("`null_values"), "{reject}");
    }
    assert_eq!(
        admit_csv(&format!("null_values: [\"\", NA]\n{FIELDS}"), csv, ""),
        [r#""id":1,"name":"x","price":null"#, r#""id":2,"name":"NA","price":null"#]
    );
}

#[test]
fn malformed_row_does_not_affect_other_rows() {
    let actual = admit_csv(FIELDS, b"id,name,price\n1,x\n2,\"x\"y,1\n3,Zo\xeb,1\n4,5\" nail,1\n", "");
    assert_eq!(actual[0], r#""id":4,"name":"5\" nail","price":1.0"#);
    assert_eq!(actual[1..].iter().filter(|reject| reject.starts_with("csv_syntax")).count(), 3, "{actual:?}");
}

#[test]
fn ambiguous_file_structure_stops_the_run() {
    let sandbox = Sandbox::new();
    sandbox.write_contract(FIELDS);
    for (csv, cause) in [
        ("id,name\n1,x\n", "lacks `price`"),
        ("1,x,2\nid,name,price\n", "may be data"),
        ("id,name,price,ID\n", "twice"),
        ("id,name,price\n1,\"x,2\n3,y,4\n", "quote"),
    ] {
        sandbox.write("in.csv", csv);
        let error = sandbox.run("indenture admit t.yaml in.csv", 2).stderr;
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn first_row_determines_the_line_ending() {
    let strings = "fields: { a: string, b: string }";
    for csv in ["a,b\r1,x\r2,\"y\nz\"\n", "a,b\r\r\n1,x\r\r\n2,\"y\nz\"\r\r\n"] {
        assert_eq!(admit_csv(strings, csv, ""), [r#""a":"1","b":"x""#, r#""a":"2","b":"y\nz""#]);
    }
    let sandbox = Sandbox::new();
    sandbox.write_contract("unknown: drop\nfields: { a: string }");
    sandbox.write("in.csv", "title\na,b\r1,x\r2,y\r");
    assert!(
        sandbox
            .run("indenture admit t.yaml in.csv", 2)
            .stderr
            .contains("some lines end in CR and others in LF")
    );
}

#[test]
fn integer_rounded_by_a_spreadsheet_is_rejected() {
    let cells = [
        ("1.23E+15", "precision"),
        ("1E+15", "precision"),
        ("1.5e+12", "1500000000000"),
        ("1E+05", "100000"),
    ];
    assert_cells("int64", ',', "", &cells);
}

#[test]
fn line_ending_of_another_kind_is_never_part_of_a_value() {
    for csv in ["a\rx\ny\n", "a\nx\ry\r", "a\n\rx\n"] {
        assert_eq!(
            admit_csv("fields: { a: string }", csv, ""),
            ["csv_syntax: it has a CR or an LF outside quotes; the file mixes line endings"]
        );
    }
}

#[test]
fn null_value_matches_whether_or_not_the_contract_quotes_it() {
    assert_cells(
        "{ type: float64, nullable: true, null_values: ['-999'] }",
        ',',
        "",
        &[("-999.00", "null"), ("-99", "-99.0")],
    );
    assert_cells("{ type: string, nullable: true, null_values: [-999] }", ',', "", &[("-999", "null")]);
}

const NULLABLE_FIELDS: &str =
    "fields: { a: { type: int64, nullable: true }, b: { type: int64, nullable: true } }";
const TEXT_FIELDS: &str = "fields: { id: int64, text: string }";
const MERGED_ROWS: &str = "id\ttext\n1\t\"Wait\n2\tfor me\n3\there.\"\n";

#[test]
fn empty_row_that_is_a_valid_record_requires_an_option() {
    let csv = "a,b\n1,2\n,\n\n,,\n";
    let rows = admit_csv(NULLABLE_FIELDS, csv, "");
    assert_eq!(rows.len(), 2, "{rows:?}");
    assert!(rows[1].starts_with("csv_syntax: ") && rows[1].contains("empty_rows: keep"), "{rows:?}");

    let admit_with =
        |policy| admit_csv(&format!("csv: {{ empty_rows: {policy} }}\n{NULLABLE_FIELDS}"), csv, "");
    assert_eq!(admit_with("keep"), [r#""a":1,"b":2"#, r#""a":null,"b":null"#]);
    assert_eq!(admit_with("skip"), [r#""a":1,"b":2"#]);
}

#[test]
fn empty_row_that_the_contract_would_reject_is_skipped() {
    let checked = format!("{NULLABLE_FIELDS}\nchecks: {{ has_a: '!is_null(a)' }}");
    for body in ["fields: { a: int64, b: { type: int64, nullable: true } }", &checked] {
        for option in ["", "csv: { empty_rows: keep }\n"] {
            assert_eq!(admit_csv(&format!("{option}{body}"), "a,b\n1,2\n,\n , \n", ""), [r#""a":1,"b":2"#]);
        }
    }
}

#[test]
fn empty_rows_keep_reads_defaults_nulls_and_white_space_in_one_column() {
    for (field, csv, expected) in [
        ("{ type: int64, nullable: true }", "a\n\n", r#""a":null"#),
        ("{ type: int64, default: 7 }", "a\r\n\r\n", r#""a":7"#),
        ("string", "a\n\n \n", r#""a":" ""#),
    ] {
        let body = format!("fields: {{ a: {field} }}");
        assert!(admit_csv(&body, csv, "").concat().contains("empty_rows"), "{field}");
        assert_eq!(admit_csv(&format!("csv: {{ empty_rows: keep }}\n{body}"), csv, ""), [expected]);
    }
}

#[test]
fn quote_that_merges_rows_requires_an_option() {
    let unquoted = format!("csv: {{ quote: none }}\n{TEXT_FIELDS}");
    for csv in [MERGED_ROWS, &MERGED_ROWS.replace('\t', ","), &MERGED_ROWS.replace('\n', "\r\n")] {
        let rows = admit_csv(TEXT_FIELDS, csv, "");
        assert!(matches!(&rows[..], [reject] if reject.contains("quote: none")), "{rows:?}");
        assert_eq!(
            admit_csv(&unquoted, csv, ""),
            [r#""id":1,"text":"\"Wait""#, r#""id":2,"text":"for me""#, r#""id":3,"text":"here.\"""#]
        );
    }
    assert_eq!(
        admit_csv(&format!("csv: {{ quote: '\"' }}\n{TEXT_FIELDS}"), MERGED_ROWS, ""),
        [r#""id":1,"text":"Wait\n2\tfor me\n3\there.""#]
    );
}

#[test]
fn ordinary_quoted_line_break_requires_no_option() {
    for (csv, expected) in [
        ("id\ttext\n1\t\"a\nb\"\n", r#""id":1,"text":"a\nb""#),
        ("\"id\",\"text\"\n1,\"a\nb,c\"\n", r#""id":1,"text":"a\nb,c""#),
        ("id,text\n1,\"Main St\nSalem, OR\"\n", r#""id":1,"text":"Main St\nSalem, OR""#),
    ] {
        assert_eq!(admit_csv(TEXT_FIELDS, csv, ""), [expected]);
    }
}

#[test]
fn drift_and_rejects_apply_the_csv_options() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", "a,b\n1,2\n,\n");
    sandbox.write_contract(NULLABLE_FIELDS);
    assert!(sandbox.run("indenture drift t.yaml in.csv", 1).stdout.contains("empty_rows"));
    sandbox.run("indenture admit t.yaml in.csv --max-rejects 1 --out empty", 0);
    assert_eq!(sandbox.run("indenture rejects empty --raw", 0).stdout, "a,b\n,\n");
    for (policy, expected) in [("keep", "2 records"), ("skip", "1 record")] {
        sandbox.write_contract(&format!("csv: {{ empty_rows: {policy} }}\n{NULLABLE_FIELDS}"));
        assert!(sandbox.run("indenture drift t.yaml in.csv", 0).stdout.contains(expected));
    }

    sandbox.write("in.tsv", "text\tid\n\"Wait\toops\nfor me\t2\n");
    sandbox.write_contract(&format!("csv: {{ quote: none }}\n{TEXT_FIELDS}"));
    assert!(sandbox.run("indenture drift t.yaml in.tsv", 1).stdout.contains("2 records"));
    sandbox.run("indenture admit t.yaml in.tsv --max-rejects 1 --out quoted", 0);
    let annotated = sandbox.run("indenture rejects quoted", 0).stdout;
    assert!(annotated.contains(" ^^^^") && !annotated.contains("^^^^^"), "{annotated}");
}

#[test]
fn diff_reads_data_with_the_csv_options_of_each_contract() {
    let sandbox = Sandbox::new();
    for (fields, csv, options, expected) in [
        (NULLABLE_FIELDS, "a,b\n,\n1,2\n", ["empty_rows: keep", "empty_rows: skip"], "1 newly rejected"),
        (NULLABLE_FIELDS, "a,b\n,\n1,2\n", ["empty_rows: skip", "empty_rows: keep"], "1 newly accepted"),
        (TEXT_FIELDS, MERGED_ROWS, ["empty_rows: skip", "quote: none"], "3 newly accepted"),
        (TEXT_FIELDS, MERGED_ROWS, ["quote: none", "empty_rows: skip"], "3 newly rejected"),
    ] {
        sandbox.write("in.csv", csv);
        sandbox.write_contract(&format!("csv: {{ {} }}\n{fields}", options[0]));
        sandbox
            .write("new.yaml", format!("contract: t\nversion: 2.0.0\ncsv: {{ {} }}\n{fields}", options[1]));
        let report = sandbox.run("indenture diff t.yaml new.yaml --data in.csv", 0).stdout;
        assert!(report.contains(expected), "{report}");
    }
}

#[test]
fn pivot_skips_empty_rows_and_applies_the_quote_option() {
    let sandbox = Sandbox::new();
    let pivot = "pivot: { index: { id: int64 }, metrics: [text], values: { value: string } }";
    sandbox.write("in.tsv", format!("{MERGED_ROWS}\t\n"));
    sandbox.write_contract(pivot);
    assert!(
        sandbox.run("indenture unpack t.yaml in.tsv --out long.ndjson", 1).stderr.contains("quote: none")
    );
    sandbox.write_contract(&format!("csv: {{ quote: none }}\n{pivot}"));
    sandbox.run("indenture unpack t.yaml in.tsv --out long.ndjson", 0);
    let long_table = sandbox.read("long.ndjson");
    assert!(long_table.lines().count() == 3 && long_table.contains(r#""\"Wait""#), "{long_table}");
}

#[test]
fn header_in_another_encoding_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("unknown: drop\nfields: { id: int64, größe: { type: int64, optional: true } }");
    let utf16: Vec<u8> = "id,x\n1,2\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, encoding) in [(b"id,gr\xf6\xdfe\n1,2\n".to_vec(), "Windows-1252"), (utf16, "UTF-16")] {
        sandbox.write("in.csv", bytes);
        for command in ["admit t.yaml", "drift t.yaml", "infer"] {
            let error = sandbox.run(&format!("indenture {command} in.csv"), 2).stderr;
            assert!(error.contains(encoding) && error.contains("not UTF-8"), "{error}");
        }
    }
}

#[test]
fn decimal_mark_hint_names_both_marks() {
    for csv in ["id;name;price\n1;x;1.234\n", "id,name,price\n1,x,\"1,234\"\n"] {
        let reject = admit_csv(FIELDS, csv, "").concat();
        assert!(reject.contains("`point` reads 1.5") && reject.contains("`comma` reads 1,5"), "{reject}");
    }
}

#[test]
fn integer_that_may_have_a_thousands_separator_is_rejected() {
    assert_cells("int64", ';', "", &[("1,000", "format"), ("1,00", "1")]);
    assert_cells("int64", '\t', "", &[("1.000", "format")]);
    assert_cells("int64", '\t', "--decimal-mark point", &[("1.000", "1")]);
    assert_cells("int64", ',', "", &[("1.000", "1")]);
}

#[test]
fn repeated_header_is_not_a_record() {
    let rows = admit_csv("fields: { a: string, b: string }", "a,b\n\u{feff}a,b\n\"a\",b\n", "");
    assert_eq!(rows[0], r#""a":"a","b":"b""#);
    assert!(matches!(&rows[1..], [reject] if reject.contains("repeats the header")), "{rows:?}");
}

#[test]
fn quoted_empty_cell_is_empty_where_the_header_is_quoted() {
    let csv = "\"id\",\"name\",\"price\"\n\"1\",\"\",\"\"\n\"\",\"x\",\"2\"\n";
    assert_eq!(
        admit_csv(FIELDS, csv, ""),
        [r#""id":1,"name":"","price":null"#, "missing: a required field is absent"]
    );
}
