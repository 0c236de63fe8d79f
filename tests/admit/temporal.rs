//! Dates, times and datetimes: their ranges, precision and strftime formats.

use crate::support::{assert_verdicts, restore_input};

/// Checks each text against a field of `type_keys` with the strftime `format`.
#[track_caller]
fn assert_format_verdicts(type_keys: &str, format: &str, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_verdicts(
            &format!("type: {type_keys}, format: '{format}'"),
            &[(&format!("{text:?}"), expected)],
        );
    }
}

#[test]
fn offsets_are_applied_and_invalid_times_are_rejected() {
    assert_verdicts(
        "type: datetime",
        &[
            ("\"2031-05-06T08:00:00+08:00\"", "2031-05-06 00:00:00 UTC"),
            ("\"2031-05-06T00:00:00\"", "!format"),
        ],
    );
    assert_verdicts(
        "type: datetime",
        &[("\"2031-02-29T00:00:00Z\"", "!format"), ("\"2031-05-06T00:00:00.0000001Z\"", "!precision")],
    );
    assert_verdicts(
        "type: datetime",
        &[("\"2016-12-31T23:59:60Z\"", "!format"), ("\"9999-12-31T23:59:59-01:00\"", "!range")],
    );
    assert_verdicts(
        "type: datetime, unit: ns",
        &[("\"2300-01-01T00:00:00Z\"", "!range"), ("\"2031-05-06T00:00:00.0000000001Z\"", "!precision")],
    );
    assert_verdicts(
        "type: datetime, zone: none",
        &[("\"2031-05-06T07:00:00\"", "2031-05-06 07:00:00"), ("\"2031-05-06T07:00:00Z\"", "!format")],
    );
    assert_verdicts(
        "type: datetime, unit: ms, format: epoch_s",
        &[("-1.5", "1969-12-31 23:59:58.500 UTC"), ("0.0001", "!precision"), ("1e15", "!range")],
    );
    assert_verdicts(
        "type: date, format: '%d/%m/%Y'",
        &[("\"06/05/2031\"", "2031-05-06"), ("\"31/04/2031\"", "!format")],
    );
    assert_verdicts(
        "type: time, format: '%H%M%S%.f'",
        &[("\"070809.5\"", "07:08:09.500"), ("\"070809.0000000001\"", "!precision")],
    );
}

#[test]
fn instant_that_format_cannot_represent_in_utc_is_rejected() {
    assert_verdicts(
        "type: datetime, format: '%y-%m-%d %H:%M %z'",
        &[
            ("\"70-01-01 00:30 +0100\"", "!precision"),
            ("\"70-01-01 01:30 +0100\"", "1970-01-01 00:30:00 UTC"),
        ],
    );
    assert_verdicts("type: time, format: '%H:%M:%S%.3f'", &[("\"01:02:03.1234\"", "!format")]);
}

#[test]
fn percent_f_is_a_decimal_fraction() {
    assert_format_verdicts(
        "time",
        "%H:%M:%S.%f",
        &[
            ("03:04:05.5", "03:04:05.500"),
            ("03:04:05.123000", "03:04:05.123"),
            ("03:04:05.0000000010", "03:04:05.000000001"),
            ("03:04:05.0000000001", "!precision"),
            ("03:04:05.", "!format"),
            ("03:04:05. 5", "!format"),
        ],
    );
    assert_format_verdicts(
        "time",
        "%T,%f",
        &[("03:04:05,25", "03:04:05.250"), ("03:04:05,0000000001", "!precision")],
    );
    assert_format_verdicts("time", "%H%M%S%f", &[("03040525", "03:04:05.250")]);
    assert_format_verdicts(
        "time",
        "%f%H%M%S",
        &[("250000000030405", "03:04:05.250"), ("25030405", "!format")],
    );
    assert_format_verdicts(
        "datetime, zone: none, unit: ms",
        "%F %T.%f",
        &[("2031-01-02 03:04:05.1234", "!precision")],
    );
    assert_format_verdicts("datetime, unit: ns", "%+", &[("2031-01-02T03:04:05.0000000001Z", "!precision")]);
}

#[test]
fn years_require_every_digit() {
    assert_format_verdicts(
        "date",
        "%d/%m/%Y",
        &[
            ("1/5/2024", "2024-05-01"),
            ("01/05/0024", "0024-05-01"),
            ("01/05/24", "!format"),
            ("01/05/202", "!format"),
            ("01/05/+24", "!format"),
            ("01/05/20245", "!format"),
        ],
    );
    assert_format_verdicts("date", "%F", &[("24-05-01", "!format")]);
    assert_format_verdicts("date", "%D", &[("05/01/04", "2004-05-01"), ("05/01/4", "!format")]);
    assert_format_verdicts("date", "%G-W%V-%u", &[("2024-W01-1", "2024-01-01"), ("24-W01-1", "!format")]);
    assert_format_verdicts(
        "datetime",
        "%+",
        &[("2024-05-01T00:00:00Z", "2024-05-01 00:00:00 UTC"), ("24-05-01T00:00:00Z", "!format")],
    );
}

#[test]
fn adjacent_numbers_require_their_full_width() {
    let times = [("0130", "01:30:00"), ("130", "!format"), ("01 30", "!format"), (" 130", "!format")];
    assert_format_verdicts("time", "%H%M", &times);
    assert_format_verdicts("time", "%-H%M", &times);
    assert_format_verdicts(
        "time",
        "at %k%M",
        &[("at  130", "01:30:00"), ("at 1330", "13:30:00"), ("at 130", "!format")],
    );
    assert_format_verdicts("time", "%H %M", &[("1 30", "01:30:00"), ("130", "!format")]);
    assert_format_verdicts("time", "%I:%M %p", &[("1:30PM", "13:30:00"), ("13:30 PM", "!format")]);
    assert_format_verdicts("date", "%Y%m%d", &[("20240111", "2024-01-11"), ("2024111", "!format")]);
    assert_format_verdicts("date", "%Y%j", &[("2024032", "2024-02-01"), ("202432", "!format")]);
    assert_format_verdicts("date", "%b %e %Y", &[("May  1 2024", "2024-05-01"), ("May 12024", "!format")]);
}

#[test]
fn restored_dates_have_the_widths_that_parsing_requires() {
    for (type_keys, text, expected) in [
        ("time, format: '%-H%-M'", "0105", "0105"),
        ("time, format: 'at %k%M'", "at 0105", "at  105"),
        ("time, format: '%T.%f'", "01:02:03.05", "01:02:03.050000000"),
        ("date, format: '%-d/%-m/%-Y'", "01/05/0024", "1/5/0024"),
    ] {
        assert_restored(&format!("type: {type_keys}"), &format!("{text:?}"), &format!("{expected:?}"));
    }
}

#[track_caller]
fn assert_restored(field: &str, json: &str, expected: &str) {
    let input = format!("{{\"v\":{json}}}");
    let restored = restore_input(&format!("fields: {{ v: {{ {field} }} }}"), "in", input.as_bytes());
    assert_eq!(restored, format!("{{\"v\":{expected}}}\n"));
}

#[test]
fn listed_formats_must_agree_on_a_value() {
    assert_verdicts(
        "type: date, format: ['%d/%m/%Y', '%m/%d/%Y', iso8601]",
        &[
            ("\"13/01/2031\"", "2031-01-13"),
            ("\"01/13/2031\"", "2031-01-13"),
            ("\"02/02/2031\"", "2031-02-02"),
            ("\"2031-01-02\"", "2031-01-02"),
            ("\"02/01/2031\"", "!format"),
            ("\"2031/01/02\"", "!format"),
            ("20310102", "!type"),
        ],
    );
    assert_verdicts(
        "type: datetime, format: [iso8601, epoch_s]",
        &[("60", "1970-01-01 00:01:00 UTC"), ("\"60\"", "!format"), ("true", "!type")],
    );
}

#[test]
fn value_is_restored_in_the_first_format_that_is_exact_and_unambiguous() {
    let dates = "type: date, format: ['%d/%m/%Y', '%m/%d/%Y', iso8601]";
    assert_restored(dates, "\"01/13/2031\"", "\"13/01/2031\"");
    assert_restored(dates, "\"2031-01-02\"", "\"2031-01-02\"");
    let datetimes = "type: datetime, format: ['%F %R UTC', epoch_ms]";
    assert_restored(datetimes, "60000", "\"1970-01-01 00:01 UTC\"");
    assert_restored(datetimes, "60001", "60001");
}

#[test]
fn literal_utc_is_the_offset_of_a_format() {
    assert_format_verdicts(
        "datetime",
        "%F %T UTC",
        &[("2031-01-02 03:04:05 UTC", "2031-01-02 03:04:05 UTC")],
    );
    assert_format_verdicts("datetime", "%Y%m%dT%H%MZ", &[("20310102T0304Z", "2031-01-02 03:04:00 UTC")]);
    assert_format_verdicts(
        "datetime",
        "%F %R UTC%z",
        &[("2031-01-02 03:04 UTC+0100", "2031-01-02 02:04:00 UTC")],
    );
    assert_format_verdicts("datetime, zone: none", "%F %RZ", &[("2031-01-02 03:04Z", "2031-01-02 03:04:00")]);
}

#[test]
fn epoch_finer_than_the_unit_must_be_exact() {
    assert_verdicts(
        "type: datetime, format: epoch_ns",
        &[
            ("-1000", "1969-12-31 23:59:59.999999 UTC"),
            ("1001", "!precision"),
            ("1e60", "!range"),
            ("-1e60", "!range"),
            ("\"1000\"", "!type"),
        ],
    );
    assert_verdicts(
        "type: datetime, format: epoch_us, coerce: true",
        &[
            ("\"1000001\"", "1970-01-01 00:00:01.000001 UTC"),
            ("\"1.5\"", "!precision"),
            ("\"soon\"", "!type"),
        ],
    );
    assert_restored(
        "type: datetime, unit: ns, format: epoch_ns, coerce: true",
        "\"9007199254740993\"",
        "9007199254740993",
    );
}
