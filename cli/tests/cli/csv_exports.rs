//! One table as real programs export it, through `infer` and `admit`. `csv-exports/source.sql` defines it.

use serde_json::{Value, json};

use crate::support::{Sandbox, get_repository_root};

const COLUMN_NAMES: &str = "id small price ratio paid day at local clock name note zip uid doc";

/// The values of some columns of the source table, as `restore` writes them.
fn create_expected_columns() -> Value {
    json!({
        "id": [1, 9_007_199_254_740_993_i64, -3, 4, 5, 6],
        "small": [10, null, 0, 7, 8, 9],
        "price": [19.99, 0.1, -1_234_567.0, 5.0, 6.5, 7.25],
        "ratio": [0.1, 1e-7, 1.5e300, 2.0, 123_456_789.125, -0.5],
        "paid": [true, false, null, true, false, true],
        "day": ["2031-01-02", "1999-12-31", null, "2031-02-28", "2031-03-01", "2031-03-02"],
        "at": [
            "2031-01-02T03:04:05.500Z", "2031-06-02T23:59:59.123456Z", null,
            "1970-01-01T00:00:00Z", "2031-03-01T12:00:00Z", "2031-03-02T12:00:00Z",
        ],
        "local": [
            "2031-01-02T03:04:05", "1999-12-31T23:59:59.250", null,
            "2031-02-28T00:00:00", "2031-03-01T12:00:00", "2031-03-02T12:00:00",
        ],
        "name": ["Zoë", "Bolt, \"hex\"", "\"quoted\" start", "tab\there | pipe; semi", "C:\\new\\table", "東京"],
        "note": ["plain", "two\nlines", null, "", "NA", "a, b\\"],
        "zip": ["00501", "10001", "99999", "00000", "12345", "54321"],
        "doc": [
            r#"{"a":1,"b":"x"}"#, r#"{"a":2,"b":"q\"r"}"#, null,
            r#"{"a":3,"b":""}"#, r#"{"a":4,"b":"\\"}"#, r#"{"a":5,"b":"y"}"#,
        ],
    })
}

/// Asserts that the export `file_name` has no reject under its inferred contract, and the `expected` columns.
#[track_caller]
fn assert_export(file_name: &str, expected: &Value) {
    let sandbox = Sandbox::new();
    let path = get_repository_root().join("cli/tests/csv-exports").join(file_name);
    // Nothing but its first row shows that such a file has no header.
    let options = if file_name.ends_with("headerless.csv") { "--header false" } else { "" };
    sandbox.run(&format!("indenture infer '{}' --name t {options} > t.yaml", path.display()), 0);
    sandbox.run(&format!("indenture admit t.yaml '{}' --out out", path.display()), 0);
    let restored = sandbox.run("indenture restore out", 0).stdout;
    let records: Vec<Value> = restored.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    // Spark has no time type.
    let names = COLUMN_NAMES.split(' ').filter(|name| *name != "clock" || !file_name.starts_with("spark"));
    for (number, name) in (1..).zip(names).filter(|(_, name)| expected.get(name).is_some()) {
        let get_value = |record: &Value| record.get(name).or(record.get(format!("column_{number}"))).cloned();
        let actual: Option<Value> = records.iter().map(get_value).collect();
        assert_eq!(actual.as_ref(), expected.get(name), "{name} of {file_name}");
    }
}

#[test]
fn postgresql_duckdb_and_polars_exports_keep_their_values() {
    for file_name in [
        "postgresql.csv",
        "postgresql-headerless.csv",
        "postgresql-text.tsv",
        "postgresql-text-header.tsv",
        "duckdb.csv",
        "polars.csv",
    ] {
        assert_export(file_name, &create_expected_columns());
    }
}

#[test]
fn sqlite_export_keeps_its_values() {
    let mut expected = create_expected_columns();
    // SQLite stores a Boolean as an integer.
    expected["paid"] = json!([1, 0, null, 1, 0, 1]);
    assert_export("sqlite.csv", &expected);
}

#[test]
fn pandas_export_keeps_its_values() {
    let mut expected = create_expected_columns();
    // pandas holds integers with a null as floats, and writes the empty string as it writes null.
    expected["small"] = json!([10.0, null, 0.0, 7.0, 8.0, 9.0]);
    expected["note"][3] = Value::Null;
    assert_export("pandas.csv", &expected);
}

#[test]
fn spark_export_keeps_its_values() {
    let mut expected = create_expected_columns();
    // Spark writes milliseconds.
    expected["at"][1] = json!("2031-06-02T23:59:59.123Z");
    assert_export("spark", &expected);
    assert_export("spark-header", &expected);
}

#[test]
fn numbers_with_nan_or_an_infinity_are_floats() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", "ratio,name\n1.5,Ada\n-Infinity,Nan\ninf,Bob\nNaN,Eve\nNA,Ian\n");
    sandbox.run("indenture infer in.csv --name t > t.yaml && indenture admit t.yaml in.csv", 0);
    let yaml = sandbox.read("t.yaml");
    assert!(yaml.contains("ratio: { type: float64, non_finite: true, nullable: true }"), "{yaml}");
    assert!(yaml.contains("name: string"), "{yaml}");
}
