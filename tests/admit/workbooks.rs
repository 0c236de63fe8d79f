//! Excel workbooks: cells, headers and the choice of a sheet.

use indenture::{Batch, CsvOptions};
use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};

use crate::support::{
    admit_file, assert_error, assert_records, compile_contract, format_column, list_rejections,
};

/// 2031-01-02 in the 1900 date system.
const SERIAL: f64 = 47_850.0;
const DATE_FORMAT: &str = "yyyy-mm-dd hh:mm:ss";

#[derive(Debug, Clone, Copy)]
enum Cell<'a> {
    Empty,
    Text(&'a str),
    Number(f64),
    Bool(bool),
    /// A number with a number format.
    Formatted(f64, &'a str),
    /// A formula with this result.
    Calculated(&'a str),
}

use Cell::{Bool, Calculated, Empty, Formatted, Number, Text};

type Rows<'a> = &'a [&'a [Cell<'a>]];

fn write_cell(sheet: &mut Worksheet, row: u32, column: u16, cell: Cell<'_>) {
    let result = match cell {
        Empty => return,
        Text(text) => sheet.write(row, column, text),
        Number(number) => sheet.write(row, column, number),
        Bool(value) => sheet.write(row, column, value),
        Formatted(number, format) => {
            sheet.write_with_format(row, column, number, &Format::new().set_num_format(format))
        }
        Calculated(result) => sheet.write(row, column, Formula::new("=Z99").set_result(result)),
    };
    result.unwrap();
}

fn build_workbook(sheets: &[(&str, Rows<'_>)]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    for (name, rows) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap();
        for (row, cells) in (0..).zip(*rows) {
            for (column, cell) in (0..).zip(*cells) {
                write_cell(sheet, row, column, *cell);
            }
        }
    }
    workbook.save_to_buffer().unwrap()
}

fn admit_rows(body: &str, rows: Rows<'_>) -> Batch {
    admit_file(body, "in.xlsx", &build_workbook(&[("Data", rows)])).unwrap()
}

/// Admits each cell as `field`, and asserts its stored value. `!CODE` expects a rejection.
#[track_caller]
fn assert_cells(field: &str, cases: &[(Cell<'_>, &str)]) {
    let body = format!("null_values: [NA, '-999']\nfields: {{ id: int8, v: {{ type: {field} }} }}");
    for &(cell, expected) in cases {
        let batch = admit_rows(&body, &[&[Text("id"), Text("v")], &[Number(1.0), cell]]);
        let rejection = batch.rejected().first().map(|rejection| format!("!{}", rejection.code()));
        assert_eq!(
            rejection.unwrap_or_else(|| format_column(batch.main(), "v")),
            expected,
            "{cell:?} as {field}"
        );
    }
}

#[test]
fn float_keeps_the_double_and_decimal_has_fifteen_digits() {
    let sum = Number(0.1 + 0.2);
    let long_id = Number(1_234_567_890_123_456.0);
    assert_cells(
        "float64",
        &[(sum, "0.30000000000000004"), (long_id, "1234567890123456.0"), (Bool(true), "!type")],
    );
    assert_cells("float32", &[(sum, "0.3"), (Number(16_777_217.0), "!precision"), (Number(1e300), "!range")]);
    assert_cells(
        "decimal, precision: 30, scale: 2",
        &[
            (sum, "0.30"),
            (Formatted(19.999, "0.00"), "!precision"),
            (long_id, "!precision"),
            (Text("1234567890123456.78"), "1234567890123456.78"),
        ],
    );
    assert_cells(
        "int64",
        &[
            (Number(-999_999_999_999_999.0), "-999999999999999"),
            (Number(1e15), "!precision"),
            (long_id, "!precision"),
            (Text(" 1234567890123456789"), "1234567890123456789"),
            (Number((0.1 + 0.2) * 10.0), "3"),
            (Number(2.5), "!precision"),
            (Text("1.000"), "!format"),
            (Formatted(SERIAL, DATE_FORMAT), "!type"),
        ],
    );
}

#[test]
fn string_takes_other_cells_only_under_coerce() {
    let zip_code = Formatted(501.0, "00000");
    let date = Formatted(SERIAL, DATE_FORMAT);
    assert_cells(
        "string",
        &[(Text(" 00501"), "\" 00501\""), (Text("NA"), "\"NA\""), (zip_code, "!type"), (date, "!type")],
    );
    assert_cells(
        "string, coerce: true",
        &[
            (zip_code, "\"501\""),
            (date, "\"2031-01-02\""),
            (Bool(true), "\"TRUE\""),
            (Number(1e15), "!precision"),
        ],
    );
    assert_cells("enum, values: ['1', a]", &[(Number(1.0), "\"1\""), (Number(2.0), "!enum")]);
    assert_cells(
        "bool",
        &[(Bool(false), "false"), (Number(1.0), "true"), (Text("yes"), "true"), (Number(2.0), "!type")],
    );
    assert_cells(
        "list, of: int8",
        &[(Text("[1, 2]"), "[1, 2]"), (Text("[1"), "!json_syntax"), (Number(1.0), "!type")],
    );
}

#[test]
fn temporal_cells_need_a_field_of_their_kind() {
    let midnight = Formatted(SERIAL, DATE_FORMAT);
    let morning = Formatted(SERIAL + 0.25 + 0.123 / 86_400.0, DATE_FORMAT);
    let noon = Formatted(0.5, "hh:mm");
    let elapsed = Formatted(1.5, "[h]:mm");
    assert_cells(
        "date",
        &[
            (midnight, "2031-01-02"),
            (Text("2031/1/2"), "2031-01-02"),
            (morning, "!precision"),
            (noon, "!type"),
            (Number(SERIAL), "!type"),
            (Formatted(60.0, DATE_FORMAT), "!format"),
        ],
    );
    assert_cells(
        "date, format: '%d%m%Y'",
        &[(midnight, "2031-01-02"), (Number(10_022_031.0), "2031-02-10"), (Number(1_022_031.0), "!type")],
    );
    assert_cells("time", &[(noon, "12:00:00"), (elapsed, "!type"), (morning, "!type")]);
    assert_cells("duration", &[(noon, "12h"), (elapsed, "1d 12h"), (midnight, "!type")]);
    assert_cells(
        "datetime, zone: none",
        &[(midnight, "2031-01-02 00:00:00"), (morning, "2031-01-02 06:00:00.123")],
    );
    assert_cells("datetime, zone: Europe/Oslo", &[(midnight, "2031-01-01 23:00:00 UTC")]);
    assert_cells(
        "datetime",
        &[(midnight, "!format"), (Text("2031-01-02T03:04:05Z"), "2031-01-02 03:04:05 UTC")],
    );
    assert_cells("datetime, format: epoch_s", &[(Number(1.5), "1970-01-01 00:00:01.500 UTC")]);
}

#[test]
fn error_cells_are_violations_unless_they_mean_null() {
    for field in ["string, coerce: true", "float64, nullable: true", "json"] {
        assert_cells(field, &[(Calculated("#DIV/0!"), "!type")]);
    }
    assert_cells(
        "int64, nullable: true, null_values: ['#N/A']",
        &[
            (Calculated("#N/A"), "null"),
            (Calculated("7"), "7"),
            (Number(-999.0), "null"),
            (Text("NA"), "null"),
            (Text(" "), "null"),
            (Empty, "null"),
        ],
    );
    assert_cells("int64", &[(Empty, "!missing")]);
}

#[test]
fn header_is_found_below_a_title_and_lines_are_row_numbers() {
    let rows: Rows<'_> = &[
        &[],
        &[Empty, Text("Prices, \"net\"\nof 2031")],
        &[Empty, Text(" ID "), Number(2031.0)],
        &[Empty, Number(1.0), Number(5.0)],
        &[],
        &[Empty, Number(2.0), Number(6.0), Empty, Text("note")],
        &[Empty, Text(" ID "), Number(2031.0)],
        &[Empty, Number(3.0), Number(7.0)],
    ];
    let batch = admit_rows("fields: { id: int8, '2031': int8 }", rows);
    assert_eq!(format_column(batch.main(), "source_line"), "4, 8");
    assert_eq!(list_rejections(&batch), ["6 extra_key [\"column E\"]", "7 csv_syntax"]);
    assert_eq!(batch.counts().blank, 3);
}

#[test]
fn unknown_columns_follow_the_policy() {
    let rows: Rows<'_> =
        &[&[Text("id"), Text("a"), Text("b")], &[Number(1.0), Number(0.5), Calculated("#REF!"), Bool(true)]];
    let batch = admit_rows("unknown: keep\nfields: { id: int8 }", rows);
    assert_eq!(
        format_column(batch.main(), "_extra"),
        format!("{:?}", r##"{"a":0.5,"b":"#REF!","column D":true}"##)
    );
    assert_eq!(admit_rows("unknown: drop\nfields: { id: int8 }", rows).counts().accepted, 1);
}

#[test]
fn row_of_a_union_fills_the_columns_of_its_variant() {
    let body =
        "tag: kind\nvariants: { sale: { fields: { day: date } }, refund: { fields: { amount: int8 } } }";
    let rows: Rows<'_> = &[
        &[Text("Day"), Text("kind"), Text("amount")],
        &[Formatted(SERIAL, DATE_FORMAT), Text("sale")],
        &[Text(" "), Text("refund"), Number(5.0)],
    ];
    let expected = "{\"kind\":\"sale\",\"day\":\"2031-01-02\"}\n{\"kind\":\"refund\",\"amount\":5}";
    assert_records(body, "in.xlsx", &build_workbook(&[("Data", rows)]), expected);
    let batch = admit_rows(body, &[rows[0], &[Formatted(SERIAL, DATE_FORMAT), Text("refund"), Number(5.0)]]);
    assert_eq!(list_rejections(&batch), ["2 extra_key Day"]);
}

#[test]
fn empty_row_that_is_a_valid_record_needs_empty_rows() {
    let rows: Rows<'_> = &[&[Text("v")], &[Number(1.0)], &[], &[Number(2.0)]];
    let fields = "fields: { v: { type: int8, nullable: true } }";
    assert_eq!(list_rejections(&admit_rows(fields, rows)), ["3 csv_syntax"]);
    for (policy, expected) in [("keep", "1, null, 2"), ("skip", "1, 2")] {
        let batch = admit_rows(&format!("csv: {{ empty_rows: {policy} }}\n{fields}"), rows);
        assert_eq!(format_column(batch.main(), "v"), expected);
    }
}

#[test]
fn sheet_without_a_header_and_with_a_footer_is_read_in_any_chunk_size() {
    let rows: Rows<'_> = &[
        &[Empty, Number(1.0)],
        &[],
        &[Text("b"), Number(2.0)],
        &[],
        &[Text("Total"), Number(3.0)],
        &[],
        &[Text("End")],
    ];
    let file = build_workbook(&[("Data", rows)]);
    let contract = compile_contract("fields: { name: { type: string, nullable: true }, v: int8 }");
    let mut options = CsvOptions::default();
    options.header = Some(false);
    options.skip_footer = Some(2);
    for chunk_bytes in [1, 1 << 20] {
        let batch = contract
            .admit()
            .reader("in.xlsx", &file[..])
            .csv(options)
            .chunk_bytes(chunk_bytes)
            .collect()
            .unwrap();
        assert_eq!(format_column(batch.main(), "source_line"), "1, 3");
        assert_eq!(format_column(batch.main(), "name"), "null, \"b\"");
        assert_eq!((batch.counts().rejected, batch.counts().blank), (0, 5));
    }
}

#[test]
fn sheet_is_the_only_one_that_fits() {
    let body = "fields: { id: int8 }";
    let notes: Rows<'_> = &[&[Text("author")], &[Text("Ada")]];
    let january: Rows<'_> = &[&[Text("id")], &[Number(1.0)]];
    let file = build_workbook(&[("Notes", notes), ("January", january), ("Unused", &[])]);
    assert_records(body, "in.xlsx", &file, r#"{"id":1}"#);
    assert_error("fields: { author: string, day: date }", "in.xlsx", &file, &["`Notes`", "lacks `day`"]);

    // A sheet that names the fields counts even if its header is invalid.
    let february: Rows<'_> = &[&[Text("id"), Text("ID")]];
    let file = build_workbook(&[("January", january), ("February", february)]);
    assert_error(body, "in.xlsx", &file, &["`January`, `February`", "`sheet`"]);
    let contract = compile_contract(body);
    let admit_sheet = |name| contract.admit().reader("in.xlsx", &file[..]).sheet(name).report();
    assert_eq!(admit_sheet("january").unwrap().sources[0].sheet.as_deref(), Some("January"));
    assert!(admit_sheet("February").unwrap_err().to_string().contains("twice"));
    assert!(admit_sheet("March").unwrap_err().to_string().contains("`January`, `February`"));
}

#[test]
fn row_over_max_record_bytes_is_too_long() {
    let file = build_workbook(&[("Data", &[&[Text("long name")], &[Text("123456")], &[Text("12345")]])]);
    let contract = compile_contract("fields: { long name: string }");
    let batch = contract.admit().reader("in.xlsx", &file[..]).max_record_bytes(5).collect().unwrap();
    assert_eq!(list_rejections(&batch), ["2 too_long"]);
    assert_eq!(batch.counts().accepted, 1);
}

/// xlwt wrote the first file and openpyxl the second. The last row of the second has a formula.
#[test]
fn files_of_other_writers_are_read_in_the_1904_date_system() {
    let body = "fields: { id: int8, day: date, paid: bool, name: string }";
    let files: [(&[u8], &[&str]); 2] = [
        (include_bytes!("workbooks/from-1904.xls"), &[]),
        (include_bytes!("workbooks/from-1904.xlsx"), &["4 type id"]),
    ];
    for (file, expected_rejections) in files {
        let batch = admit_file(body, "in.xls", file).unwrap();
        let values =
            ["source_line", "id", "day", "paid", "name"].map(|name| format_column(batch.main(), name));
        assert_eq!(values, ["3", "1", "2031-01-02", "true", "\"Łódź\""]);
        assert_eq!(list_rejections(&batch), expected_rejections);
    }
}

#[test]
fn damaged_workbook_is_an_error_and_never_another_table() {
    let body = "fields: { id: int64 }";
    assert_error(body, "in.xlsx", b"", &["not an Excel workbook"]);
    assert_error(body, "in.xls", b"id\n1\n", &["not an Excel workbook"]);
    let file = build_workbook(&[("Data", &[&[Text("id")], &[Number(123_456.0)]])]);
    assert_error(body, "in.xlsx", &file[..file.len() / 2], &["damaged"]);
    let contract = compile_contract(body);
    for offset in (0..file.len()).step_by(101) {
        let mut damaged = file.clone();
        damaged[offset] ^= 1;
        if let Ok(batch) = contract.admit().reader("in.xlsx", &damaged[..]).collect() {
            assert_eq!(format_column(batch.main(), "id"), "123456", "byte {offset}");
        }
    }
}
