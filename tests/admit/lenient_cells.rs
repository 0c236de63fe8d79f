//! The notations of Booleans, dates and timestamps that only a cell may have.

use crate::support::{admit_file, assert_verdicts, format_column};

fn admit_cell(field: &str, cell: &str) -> indenture::Batch {
    let body = format!("fields: {{ id: int8, v: {{ {field} }} }}");
    admit_file(&body, "in.csv", format!("id,v\n1,{cell}\n").as_bytes()).unwrap()
}

/// Admits each cell as `field`, and asserts its stored value. `!CODE` expects a rejection.
#[track_caller]
fn assert_cell_verdicts(field: &str, cases: &[(&str, &str)]) {
    for (cell, expected) in cases {
        let batch = admit_cell(field, cell);
        let actual = match batch.rejected().first() {
            Some(rejection) => format!("!{}", rejection.code()),
            None => format_column(batch.main(), "v"),
        };
        assert_eq!(actual, *expected, "{cell} as {field}");
    }
}

#[test]
fn booleans_have_the_notations_of_databases_and_forms() {
    for (cells, expected) in [
        (&["t", "T", "yes", "YES", "y", "1", " True "][..], "true"),
        (&["f", "F", "no", "No", "N", "0", "FALSE"], "false"),
        (&["2", "-1", "1.0", "01", "on", "tr", "maybe"], "!type"),
    ] {
        assert_cell_verdicts("type: bool", &cells.iter().map(|&cell| (cell, expected)).collect::<Vec<_>>());
    }
    let field = "type: bool, nullable: true, null_values: [0, N]";
    assert_cell_verdicts(field, &[("0", "null"), ("N", "null"), ("f", "false")]);
}

#[test]
fn year_first_dates_may_have_slashes_and_unpadded_parts() {
    assert_cell_verdicts(
        "type: date, max: 2040-01-01",
        &[
            ("2031/01/02", "2031-01-02"),
            ("2031-1-2", "2031-01-02"),
            ("2031/12/3", "2031-12-03"),
            ("2041/1/2", "!range"),
            ("2031/2/29", "!format"),
            ("2031/1/32", "!format"),
            ("2031/13/1", "!format"),
            ("2031/1-2", "!format"),
            ("2031/001/2", "!format"),
            ("31/1/2", "!format"),
            ("2031/1/2 00:00", "!format"),
        ],
    );
    assert_cell_verdicts("type: date, nullable: true, null_values: [1900-01-01]", &[("1900/1/1", "null")]);
    assert_cell_verdicts("type: date, format: '%d.%m.%Y'", &[("2031/01/02", "!format")]);
}

#[test]
fn timestamps_may_have_the_offsets_of_databases() {
    assert_cell_verdicts(
        "type: datetime",
        &[
            ("2031-01-02 03:04:05+00", "2031-01-02 03:04:05 UTC"),
            ("2031-01-02 03:04:05.5-08", "2031-01-02 11:04:05.500 UTC"),
            ("2031-01-02T06:04:05+0530", "2031-01-02 00:34:05 UTC"),
            ("2031-01-02 03:04:05 +01:00", "2031-01-02 02:04:05 UTC"),
            ("1890-01-02 03:04:05+00:53:28", "1890-01-02 02:10:37 UTC"),
            ("2031-01-02 03:04:05.123456 UTC", "2031-01-02 03:04:05.123456 UTC"),
            ("2031/1/2 3:04Z", "2031-01-02 03:04:00 UTC"),
            ("2031-01-02 03:04:05.1234567+00", "!precision"),
            ("9999-12-31 23:59:59-01", "!range"),
            ("2031-01-02 03:04:05", "!format"),
            ("2031-01-02 03:04:05 CET", "!format"),
            ("2031-01-02 03:04:05+530", "!format"),
            ("2031-01-02 03:04:05+24", "!format"),
            ("2031-01-02 23:59:60+00", "!format"),
            ("0044-03-15 00:00:00+00 BC", "!format"),
        ],
    );
    let local_cases = [("2031/1/2 3:04", "2031-01-02 03:04:00"), ("2031-01-02 03:04:05+00", "!format")];
    assert_cell_verdicts("type: datetime, zone: none", &local_cases);
    let zoned_cases = [("2031/1/2 3:04", "2031-01-02 02:04:00 UTC"), ("2031/3/30 2:30", "!format")];
    assert_cell_verdicts("type: datetime, zone: Europe/Oslo", &zoned_cases);
    assert_cell_verdicts(
        "type: time",
        &[("3:04:05", "03:04:05"), ("24:00:00", "!format"), ("3:4", "!format")],
    );
}

#[test]
fn date_with_its_year_last_is_rejected_with_both_formats() {
    for (field, cell, formats) in [
        ("type: date", "01/02/2031", "%d/%m/%Y or %m/%d/%Y"),
        ("type: date", "1.2.31", "%d.%m.%y or %m.%d.%y"),
        ("type: datetime, zone: none", "1/2/2031 3:04 PM", "%d/%m/%Y %I:%M %p or %m/%d/%Y %I:%M %p"),
    ] {
        let batch = admit_cell(field, cell);
        let message = &batch.rejected()[0].violations.first().message;
        assert!(message.ends_with(formats), "{message}");
    }
}

#[test]
fn cell_is_read_by_every_listed_format() {
    let cases = [("2031/1/13", "2031-01-13"), ("2031/13/1", "2031-01-13"), ("2031/1/2", "!format")];
    assert_cell_verdicts("type: date, format: [iso8601, '%Y/%d/%m']", &cases);
    let cases = [("60", "1970-01-01 00:01:00 UTC"), ("2031-01-02 03:04:05+00", "2031-01-02 03:04:05 UTC")];
    assert_cell_verdicts("type: datetime, format: [epoch_s, iso8601]", &cases);
    assert_cell_verdicts(
        "type: datetime, zone: none, format: ['%Y%m%d%H%M', epoch_ms]",
        &[("203101020304", "!format")],
    );
}

#[test]
fn json_stays_strict() {
    assert_verdicts("type: bool, coerce: true", &[("\"t\"", "!type"), ("\"yes\"", "!type"), ("1", "!type")]);
    assert_verdicts("type: date", &[("\"2031/01/02\"", "!format"), ("\"2031-1-2\"", "!format")]);
    assert_verdicts("type: datetime", &[("\"2031-01-02 03:04:05+00\"", "!format")]);
    assert_cell_verdicts("type: list, of: date", &[(r#""[""2031/01/02""]""#, "!format")]);
}
