use std::sync::Arc;

use arrow_array::{ArrayRef, Date32Array, RecordBatch, TimestampMillisecondArray};
use arrow_ipc::writer::FileWriter;

use crate::support::Sandbox;

/// Infers a contract, checks that it admits everything and generates Rust, and gives what follows its header.
#[track_caller]
fn infer_contract(sandbox: &Sandbox, file: &str, input: &str) -> String {
    sandbox.write(file, input);
    sandbox.run(&format!("indenture infer {file} --name t > t.yaml"), 0);
    sandbox.run(
        &format!(
            "rm -rf out && indenture admit t.yaml {file} --out out && indenture generate t.yaml --to rust"
        ),
        0,
    );
    sandbox.read("t.yaml").lines().skip(3).map(|line| format!("{line}\n")).collect()
}

#[test]
fn each_path_gets_the_first_type_that_holds_every_value_exactly() {
    let sandbox = Sandbox::new();
    for (first, second, expected) in [
        ("true", "false", "bool"),
        ("-1", "9223372036854775807", "int64"),
        ("1", "9223372036854775808", "uint64"),
        ("-1", "9223372036854775808", "{ type: decimal, precision: 38, scale: 0 }"),
        ("1", "2.5e300", "float64"),
        ("0.5", "9007199254740993", "{ type: decimal, precision: 38, scale: 1 }"),
        ("0.5", "0.1234567890123456789012", "{ type: decimal, precision: 38, scale: 22 }"),
        ("0.10000000000000001", "90.28571428571429", "float64"),
        ("0.5", "9007199254740993.0", "{ type: decimal, precision: 38, scale: 1 }"),
        ("0.5", "0.12345678901234567", "{ type: decimal, precision: 38, scale: 17 }"),
        ("1", "1e999", "json  # numbers that no type represents exactly"),
        (r#""2031-01-02""#, r#""1999-12-31""#, "date"),
        (r#""2031-01-02""#, r#""1873-00-00""#, "string"),
        (r#""2031-01-02T03:04:05Z""#, r#""1500-01-01T00:00:00.25Z""#, "datetime"),
        (
            r#""2031-01-02T03:04:05""#,
            r#""2031-01-02T03:04:05.000000001""#,
            "{ type: datetime, unit: ns, zone: none }",
        ),
        (
            r#""2031-01-02T03:04:05Z""#,
            r#""2031-01-02T03:04:05+02:00""#,
            "string  # `datetime` would keep these instants, but not their offsets",
        ),
        (r#""00501""#, r#""10001""#, "string"),
        ("1", r#""1""#, "json  # values of mixed types"),
        ("null", "null", "{ type: json, nullable: true }  # always null"),
        ("{}", "{}", "json  # always {}"),
        ("[]", "[]", "json  # always []"),
        ("[]", "[1,null]", "{ type: list, of: { type: int64, nullable: true } }"),
        (r#""[1]""#, r#""[]""#, "{ type: list, encoded: json, of: int64 }"),
        (r#""[1]""#, r#""[oops""#, "string"),
    ] {
        assert_eq!(
            infer_contract(&sandbox, "in.ndjson", &format!("{{\"a\":{first}}}\n{{\"a\":{second}}}")),
            format!("fields:\n  a: {expected}\n")
        );
    }
}

#[test]
fn csv_cells_are_inferred_in_the_notations_that_admit_reads() {
    let sandbox = Sandbox::new();
    for (first, second, expected) in [
        ("t", "f", "bool"),
        ("Yes", "N", "bool"),
        ("0", "1", "int64"),
        ("F", "N", "string"),
        ("2031/01/02", "2031-1-2", "date"),
        ("01/02/2031", "03/04/2031", "string"),
        ("2031-01-02 03:04:05+00", "2031-01-02 03:04:05.5 UTC", "datetime"),
        ("2031-01-02T03:04:05.000000001+0000", "2031-01-02T03:04:05Z", "{ type: datetime, unit: ns }"),
        ("2031/1/2 3:04", "2031-01-02T03:04:05", "{ type: datetime, zone: none }"),
        (
            "2031-01-02 03:04:05+00",
            "2031-01-02 03:04:05+02",
            "string  # `datetime` would keep these instants, but not their offsets",
        ),
    ] {
        let contract = infer_contract(&sandbox, "in.csv", &format!("id,value\n1,{first}\n2,{second}\n"));
        assert!(contract.ends_with(&format!("  value: {expected}\n")), "{contract}");
    }
}

#[test]
fn field_on_the_last_line_is_found_with_any_thread_count() {
    let sandbox = Sandbox::new();
    sandbox.write("in.ndjson", "{\"a\":1}\n".repeat(999_999) + r#"{"a":1,"late":true}"#);
    let yaml = sandbox.run("indenture infer in.ndjson", 0).stdout;
    assert!(yaml.ends_with("  late: { type: bool, optional: true }  # in only 1 of 1000000\n"), "{yaml}");
    assert_eq!(sandbox.run("indenture infer in.ndjson --threads 1", 0).stdout, yaml);
}

#[test]
fn fixed_keys_are_a_struct_and_ids_are_a_map() {
    let record = |line: usize| {
        let fixed: Vec<_> = (0..40).map(|key| format!("\"k{key}\":{key}")).collect();
        format!("{{\"fixed\":{{{}}},\"by_id\":{{\"u{line}\":1,\"v{line}\":2}}}}\n", fixed.join(","))
    };
    for lines in [5, 3000] {
        let yaml = infer_contract(&Sandbox::new(), "in.ndjson", &(0..lines).map(record).collect::<String>());
        assert!(yaml.contains("      k39: int64\n  by_id: { type: map, of: int64 }"), "{yaml}");
    }
}

#[test]
fn colliding_names_are_renamed_and_the_records_restore() {
    let sandbox = Sandbox::new();
    let records = concat!(
        r#"{"+1":1,"-1":2,"net-kg":3,"net_kg":4,"source_line":5,"":6,"a\u0000\nb":7,"t":[{"t":[{"t_index":8}],"source_file":9}],"#,
        r#""t_count":1,"a":{"b_c":{"x":1}},"a_b":{"c":{"y":1}},"x":null,"x_present":1}"#,
        "\n",
        r#"{"+1":1,"-1":2,"net-kg":3,"net_kg":4,"source_line":5,"":6,"a\u0000\nb":7,"t":[],"t_count":1}"#,
        "\n"
    );
    let yaml = infer_contract(&sandbox, "in.ndjson", records);
    assert!(
        yaml.contains("\"-1\": { type: int64, rust: minus_1 }\n") && yaml.contains("\n  net_kg: int64\n"),
        "{yaml}"
    );
    assert_eq!(sandbox.run("indenture restore out", 0).stdout, records);
}

#[test]
fn malformed_lines_are_counted_and_do_not_affect_the_contract() {
    let sandbox = Sandbox::new();
    sandbox.write("in.ndjson", b"{\"a\":1}\n{\"a\":\"x\",\"b\":\n[1]\n{\"c\":1,\"c\":1}\n\xff\n\n{\"a\":2}");
    let output = sandbox.run("indenture infer in.ndjson", 0);
    assert!(output.stdout.ends_with("fields:\n  a: int64\n"));
    assert!(output.stderr.starts_with("Skipped 4 malformed lines, the first at in.ndjson:2"));
    assert!(sandbox.run("indenture infer - < /dev/null", 2).stderr.contains("no contract can be inferred"));
}

#[test]
fn every_csv_dialect_gives_the_same_contract() {
    let sandbox = Sandbox::new();
    let clean = infer_contract(
        &sandbox,
        "in.csv",
        "zip,phone,land,n,x,ok\n00501,+4712,NA,1,1.5,true\n10001,+4713,SE,NA,,false\n",
    );
    let fields = "zip: string\n  phone: string\n  land: string\n  \"n\": { type: int64, nullable: true }\n  x: { type: float64, nullable: true }";
    assert_eq!(clean, format!("null_values: [NA]\nfields:\n  {fields}\n  ok: bool\n"));
    let saved = "\u{feff}Export;;;;;\r\n\r\nzip;phone;land;n;x;ok\r\n00501;+4712;NA;1;1,5;TRUE\r\n;;;;;\r\n10001;+4713;SE;NA;;FALSE";
    assert_eq!(infer_contract(&sandbox, "in.csv", saved), clean);
}

#[test]
fn typed_table_keeps_its_types() {
    let sandbox = Sandbox::new();
    sandbox.write_contract(
        "fields: { a: int8, b: { type: float32, non_finite: true }, c: string, d: { type: list, of: time } }",
    );
    sandbox.write("in.ndjson", r#"{"a":1,"b":"NaN","c":"2031-01-01","d":[]}"#);
    sandbox.run("indenture admit t.yaml in.ndjson --out out && indenture infer out/t.parquet > u.yaml && indenture admit u.yaml out/t.parquet", 0);
    assert!(sandbox.read("u.yaml").ends_with(
        "  a: int8\n  b: { type: float32, non_finite: true }\n  c: string\n  d: { type: list, of: time }\n"
    ));
}

#[test]
fn pivot_is_inferred_from_either_form() {
    let sandbox = Sandbox::new();
    sandbox.write("long.csv", "id,week,rank\n01,w1,5\n01,w 2,NA\n02,w1,7\n");
    sandbox.write("wide.csv", "id,w1,w 2\n01,5,NA\n02,7,NA\n");
    for table in ["long.csv", "wide.csv"] {
        sandbox.run(&format!("indenture infer {table} --index id --names week --values rank > t.yaml && indenture roundtrip t.yaml {table}"), 0);
        let yaml = sandbox.read("t.yaml");
        assert!(
            yaml.contains("    id: string\n  names: week\n  metrics: [w1, w 2]\n")
                && yaml.ends_with("rank: { type: int64, nullable: true }\n"),
            "{yaml}"
        );
    }
    assert!(
        sandbox
            .run("indenture infer long.csv --index id --names weak --values rank", 2)
            .stderr
            .contains("did you mean `week`")
    );
}

#[test]
fn row_of_data_never_becomes_the_header() {
    let sandbox = Sandbox::new();
    for (csv, expected_message) in [
        ("id,name,,\n1,a,b,c\n2,d,e,f\n", "several columns that the header doesn't name"),
        (",,v\nx,y,1\nz,w,2\n", "several columns that the header doesn't name"),
        ("a,b,c\n1,2,3,4\n5,6,7,8\n", "the header has 3 cells, and this row has 4"),
    ] {
        sandbox.write("in.csv", csv);
        assert!(sandbox.run("indenture infer in.csv", 2).stderr.contains(expected_message), "{csv}");
    }
}

#[test]
fn single_column_is_read_as_admit_will_read_it() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", "name\na\nb,\"");
    assert!(sandbox.run("indenture infer in.csv", 2).stderr.contains("never closed"));
    sandbox.write("in.csv", "a,\"b\n\nA;\n\n;\n");
    assert!(
        sandbox.run("indenture infer in.csv", 2).stderr.contains("the header has 1 cell, and this row has 2")
    );
}

#[test]
fn unnamed_index_column_is_a_field_beside_empty_columns() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", ",a,b,,\n0,x,1,,\n1,y,2,,\n");
    sandbox.write("in.yaml", &sandbox.run("indenture infer in.csv", 0).stdout);
    sandbox.run("indenture admit in.yaml in.csv --out out", 0);
    let restored = sandbox.run("indenture restore out", 0).stdout;
    assert_eq!(restored, "{\"\":0,\"a\":\"x\",\"b\":1}\n{\"\":1,\"a\":\"y\",\"b\":2}\n");
}

#[test]
fn row_of_numbers_is_not_taken_for_the_header() {
    let output = Sandbox::new().run("printf 'id,\\n0,5\\n1,6\\n' | indenture infer - --from csv", 2);
    assert!(output.stderr.contains("row 1 may be a title or the header"), "{}", output.stderr);
}

#[test]
fn column_with_no_name_is_a_field_only_if_it_has_a_value() {
    for (csv, has_field) in [(",x,y\n1,a,b\n\"\",b,c\n", true), ("\"\",x,y\n\"\",a,b\n ,b,c\n", false)] {
        let sandbox = Sandbox::new();
        sandbox.write("in.csv", csv);
        sandbox.run("indenture infer in.csv > t.yaml && indenture admit t.yaml in.csv", 0);
        assert_eq!(sandbox.read("t.yaml").contains("unnamed"), has_field);
    }
}

#[test]
fn inferred_pivot_round_trips_its_input() {
    for (file, input, expected) in [
        ("in.ndjson", "{\"id\":1,\"a\":1}\n{\"id\":2,\"b\":2}", "sparse: true"),
        ("in.csv", "id,metric,value\n1.1,a,5\n1.10,b,6\n", "id: string"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, input);
        sandbox.run(
            &format!("indenture infer {file} --index id > t.yaml && indenture roundtrip t.yaml {file}"),
            0,
        );
        assert!(sandbox.read("t.yaml").contains(expected));
    }
    let line = "printf 'id,Metric,Value\\n1,a,6\\n' | indenture infer - --from csv --index id";
    assert!(Sandbox::new().run(line, 2).stderr.contains("--names Metric"));
}

#[test]
fn column_of_only_na_is_null() {
    let sandbox = Sandbox::new();
    infer_contract(&sandbox, "in.csv", "id,week1,week2\n1,5,NA\n2,NA,NA\n");
    assert_eq!(
        sandbox.run("indenture restore out", 0).stdout,
        "{\"id\":1,\"week1\":5,\"week2\":null}\n{\"id\":2,\"week1\":null,\"week2\":null}\n"
    );
}

#[test]
fn quoting_every_cell_does_not_change_the_types() {
    let sandbox = Sandbox::new();
    let rows = ["id,price,zip,day,ok", "1,2.5,00501,2031-01-02,", "2,,10001,,true"];
    let unquoted = infer_contract(&sandbox, "in.csv", &rows.join("\n"));
    let expected_records = sandbox.run("indenture restore out", 0).stdout;
    let quoted_rows = rows.map(|row| format!("\"{}\"", row.replace(',', "\",\"")));
    let quoted = infer_contract(&sandbox, "in.csv", &quoted_rows.join("\n"));
    assert_eq!(quoted, format!("null_values: [\"\"]\n{unquoted}"));
    assert_eq!(sandbox.run("indenture restore out", 0).stdout, expected_records);
}

#[test]
fn inferred_contract_keeps_empty_rows_that_are_valid_records() {
    for (csv, record_count) in
        [("a,b\n1,\n,\n,2\n", 3), ("a,b\n1,2\n,\n", 1), ("a\nx\n \n", 2), ("a\n1\nNA\n\n", 3)]
    {
        let sandbox = Sandbox::new();
        let yaml = infer_contract(&sandbox, "in.csv", csv);
        assert_eq!(yaml.contains("empty_rows: keep"), record_count > 1, "{yaml}");
        assert_eq!(sandbox.run("indenture restore out", 0).stdout.lines().count(), record_count, "{csv}");
    }
}

#[test]
fn first_row_that_resembles_the_others_needs_the_header_option() {
    let sandbox = Sandbox::new();
    for csv in [
        "1,2031-01-02,3.5\n2,2031-01-03,4.5\n",
        "Ada;1,5\nBob;2,5\n",
        "Ada,1990,2020\nBob,1985,2021\n",
        "Ada,true\nBob,false\n",
        "Ada,Paris\nBob,Paris\n",
        "7\n8\n",
        "t\nf\n",
    ] {
        sandbox.write("in.csv", csv);
        assert!(sandbox.run("indenture infer in.csv", 2).stderr.contains("--header false"), "{csv}");
        let output = sandbox.run("indenture infer in.csv --header false", 0);
        assert!(output.stdout.contains("2 records") && output.stdout.contains("header: false"), "{csv}");
        sandbox.write("first.csv", "name\nAda\n");
        assert!(
            sandbox.run("indenture infer first.csv in.csv", 2).stderr.contains("--header false"),
            "{csv}"
        );
    }
}

#[test]
fn header_may_have_numbers_or_dates_as_names() {
    let sandbox = Sandbox::new();
    for csv in [
        "country,1999,2000\nPeru,745,2666\n",
        "id,1,2\n7,5,6\n",
        "city,2031-01-01\nRome,4.5\n",
        ",0,1\n0,5,6\n",
    ] {
        infer_contract(&sandbox, "in.csv", csv);
        assert_eq!(sandbox.run("indenture restore out", 0).stdout.lines().count(), 1, "{csv}");
    }
    sandbox.write("in.csv", "drug,0.1,10\nx,4,5\n");
    assert!(sandbox.run("indenture infer in.csv --index drug", 0).stdout.contains(r#"["0.1", "10"]"#));
}

#[test]
fn typed_year_outside_the_range_of_date_is_an_error() {
    let sandbox = Sandbox::new();
    let build_dates = |day: i32| -> ArrayRef { Arc::new(Date32Array::from(vec![0, day])) };
    let build_datetimes =
        |milliseconds: i64| -> ArrayRef { Arc::new(TimestampMillisecondArray::from(vec![0, milliseconds])) };
    let last_day = 2_932_896;
    let end_milliseconds = i64::from(last_day + 1) * 86_400_000;
    for (column, status) in [
        (build_dates(last_day), 0),
        (build_dates(last_day + 1), 2),
        (build_dates(-800_000), 2),
        (build_datetimes(end_milliseconds - 1), 0),
        (build_datetimes(end_milliseconds), 2),
    ] {
        let batch = RecordBatch::try_from_iter([("until", column)]).unwrap();
        let mut writer = FileWriter::try_new(Vec::new(), &batch.schema()).unwrap();
        writer.write(&batch).unwrap();
        sandbox.write("in.arrow", writer.into_inner().unwrap());
        let error = sandbox
            .run("indenture infer in.arrow > t.yaml && indenture admit t.yaml in.arrow", status)
            .stderr;
        assert_eq!(error.contains("`until` has a value outside the years"), status == 2, "{error}");
    }
}
