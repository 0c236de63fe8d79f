//! The commands on Excel workbooks.

use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook};
use serde_json::{Value, json};

use crate::support::Sandbox;

/// Writes `in.xlsx` from an object of sheets, each an array of rows. A string that starts with `#` is an
/// error, and one that starts with `@` is a date or a time.
fn write_workbook(sandbox: &Sandbox, sheets: &Value) {
    let mut workbook = Workbook::new();
    let date_format = Format::new().set_num_format("yyyy-mm-dd hh:mm");
    for (name, rows) in sheets.as_object().unwrap() {
        let sheet = workbook.add_worksheet().set_name(name).unwrap();
        for (row, cells) in (0..).zip(rows.as_array().unwrap()) {
            for (column, cell) in (0..).zip(cells.as_array().unwrap()) {
                let result = match cell {
                    Value::String(text) if let Some(date) = text.strip_prefix('@') => sheet
                        .write_with_format(
                            row,
                            column,
                            ExcelDateTime::parse_from_str(date).unwrap(),
                            &date_format,
                        ),
                    Value::String(text) if text.starts_with('#') => {
                        sheet.write(row, column, Formula::new("=Z99").set_result(text))
                    }
                    Value::String(text) => sheet.write(row, column, text),
                    Value::Number(number) => sheet.write(row, column, number.as_f64().unwrap()),
                    Value::Bool(value) => sheet.write(row, column, *value),
                    _ => continue,
                };
                result.unwrap();
            }
        }
    }
    workbook.save(sandbox.path("in.xlsx")).unwrap();
}

fn run_json(sandbox: &Sandbox, line: &str, status: i32) -> Value {
    serde_json::from_str(&sandbox.run(line, status).stdout).unwrap()
}

#[test]
fn inferred_contract_keeps_the_types_of_the_cells() {
    let sandbox = Sandbox::new();
    let rows = json!([
        [null, "Orders"],
        [null, "id", "zip", "code", "price", "paid", "day", "at", "opens", "long"],
        [null, 1, "10001", 7, 1.5, true, "@2031-01-02", "@2031-01-02", "@08:30", 1e18],
        [null, 2, "10002", "A7", "NA", false, null, "@2031-01-02 03:04:05", "@09:00", 1],
    ]);
    write_workbook(&sandbox, &json!({ "Notes": [["For review"]], "Orders": rows }));
    let output =
        sandbox.run("indenture infer in.xlsx > t.yaml && indenture admit t.yaml in.xlsx --out out", 0);
    assert!(output.stdout.contains("from in.xlsx, sheet Orders"), "{}", output.stdout);
    assert_eq!(
        run_json(&sandbox, "indenture restore out | sed -n 1p", 0),
        json!({
            "id": 1, "zip": "10001", "code": "7", "price": 1.5, "paid": true, "day": "2031-01-02",
            "at": "2031-01-02T00:00:00", "opens": "08:30:00", "long": 1e18,
        })
    );
    assert!(sandbox.read("t.yaml").contains("long: float64  # Excel rounds"));
    sandbox.run("indenture drift t.yaml in.xlsx && indenture verify out", 0);
}

#[test]
fn several_sheets_that_fit_need_the_flag() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("fields: { id: int64 }");
    write_workbook(&sandbox, &json!({ "A": [["id"], [1]], "B": [["id"], [2], ["x"]] }));
    for command in ["admit t.yaml", "drift t.yaml", "infer"] {
        let error = sandbox.run(&format!("indenture {command} in.xlsx"), 2).stderr;
        assert!(error.contains("`A`, `B`") && error.contains("--sheet"), "{error}");
        sandbox.run(&format!("indenture {command} - --from xlsx --sheet A < in.xlsx"), 0);
    }
    sandbox.run("indenture admit t.yaml in.xlsx --sheet B --out out --max-rejects 1", 0);
    assert_eq!(sandbox.run("indenture rejects out --raw", 0).stdout, "{\"id\":\"x\"}\n");
}

#[test]
fn rejects_are_the_same_from_the_source_and_from_the_saved_copy() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("key: [id]\nfields: { id: int64, name: string }");
    let rows =
        json!([["id", "name"], [1, "a"], [1, "b"], [2, "#N/A"], [2.5, "c"], [3, 501], [4, "d", "note"], [5]]);
    write_workbook(&sandbox, &json!({ "Data": rows }));
    sandbox.run("indenture admit t.yaml in.xlsx --out out --max-rejects 9", 0);
    sandbox.run("indenture admit t.yaml in.xlsx --out kept --max-rejects 9 --keep-rejected", 0);
    let rejects = run_json(&sandbox, "indenture rejects out --json", 0);
    assert_eq!(rejects, run_json(&sandbox, "indenture rejects kept --json", 0));
    let codes: Vec<_> =
        rejects.as_array().unwrap().iter().map(|reject| &reject["violations"][0]["code"]).collect();
    assert_eq!(codes, ["duplicate_key", "type", "precision", "type", "extra_key", "missing"]);
    assert_eq!(rejects[1]["record"], r##"{"id":2,"name":"#N/A"}"##);
}

#[test]
fn drift_reports_cells_and_proposes_a_new_column() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("fields:\n  id: int64\n  name: string\n  size: int64\n");
    let rows = json!([["id", "name", "day"], ["x", "#REF!", "@2031-01-02"]]);
    write_workbook(&sandbox, &json!({ "Data": rows, "Other": [["id", "a"], [1, 2]] }));
    let drift = run_json(&sandbox, "indenture drift t.yaml in.xlsx --json", 1);
    let mut paths: Vec<_> =
        drift["changes"].as_array().unwrap().iter().map(|change| change["path"].as_str().unwrap()).collect();
    paths.sort_unstable();
    assert_eq!(paths, ["day", "id", "name", "size"]);
    assert!(sandbox.run("indenture drift t.yaml in.xlsx --propose", 1).stdout.contains("day: { type: date"));
}

#[test]
fn diff_reads_the_cells_under_both_contracts() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "old.yaml",
        "contract: t\nversion: 1.0.0\nfields: { id: int8, code: { type: string, coerce: true } }",
    );
    sandbox.write("new.yaml", "contract: t\nversion: 2.0.0\nfields: { code: string, id: int8 }");
    write_workbook(&sandbox, &json!({ "Data": [["id", "code"], [1, "a"], [2, "@2031-01-02"]] }));
    let report = run_json(&sandbox, "indenture diff old.yaml new.yaml --data in.xlsx --json", 0).to_string();
    assert!(report.contains(r#""newly_rejected":{"count":1,"first":"in.xlsx:3"}"#), "{report}");
}

#[test]
fn pivot_reads_long_and_wide_sheets() {
    let sandbox = Sandbox::new();
    sandbox.write_contract(
        "pivot: { index: { id: string }, metrics: ['2030', '2031'], values: { value: float64 } }",
    );
    let long = json!([["id", "metric", "value"], ["a", 2030, 1.5], ["a", 2031, 2]]);
    write_workbook(&sandbox, &json!({ "Long": long, "Wide": [["id", 2030, 2031], ["a", 1.5, 2]] }));
    sandbox.run("indenture pack t.yaml in.xlsx --out wide && indenture unpack wide --out first.ndjson", 0);
    assert!(sandbox.read("wide/manifest.json").contains(r#""sheet": "Long""#));
    sandbox.run("indenture unpack t.yaml in.xlsx --out second.ndjson", 0);
    assert_eq!(sandbox.read("first.ndjson"), sandbox.read("second.ndjson"));
    assert_eq!(sandbox.read("first.ndjson").lines().count(), 2);
    sandbox.run("indenture pack t.yaml in.xlsx --sheet Wide --out other", 1);
    for sheet in ["Long", "Wide"] {
        sandbox.run(&format!("indenture infer in.xlsx --index id --sheet {sheet} > p.yaml"), 0);
        sandbox.run(&format!("indenture roundtrip p.yaml in.xlsx --sheet {sheet}"), 0);
    }
}

#[test]
fn lock_file_in_a_directory_is_skipped() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("fields: { id: int64 }");
    write_workbook(&sandbox, &json!({ "Data": [["id"], [1]] }));
    sandbox.write("raw/~$in.xlsx", "lock");
    let manifest = run_json(&sandbox, "mv in.xlsx raw && indenture admit t.yaml raw --json", 0);
    assert_eq!(
        (&manifest["counts"]["accepted"], &manifest["skipped"]),
        (&json!(1), &json!(["raw/~$in.xlsx"]))
    );
}
