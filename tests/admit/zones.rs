//! Named time zones.

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, TimestampMicrosecondArray, TimestampMillisecondArray};

use crate::arrow_input::write_each_format;
use crate::support::{
    admit_file, assert_error, assert_verdicts, format_column, list_rejections, restore_input,
};

#[test]
fn local_time_is_stored_in_utc_unless_it_is_skipped_or_repeated() {
    assert_verdicts(
        "type: datetime, zone: Europe/Oslo",
        &[
            ("\"2031-01-02T03:04:05\"", "2031-01-02 02:04:05 UTC"),
            ("\"2031-07-02T03:04:05\"", "2031-07-02 01:04:05 UTC"),
            ("\"2031-03-30T01:59:59.999999\"", "2031-03-30 00:59:59.999999 UTC"),
            ("\"2031-03-30T02:00:00\"", "!format"),
            ("\"2031-03-30T03:00:00\"", "2031-03-30 01:00:00 UTC"),
            ("\"2031-10-26T02:00:00\"", "!format"),
            ("\"2031-10-26T02:59:59.999999\"", "!format"),
            ("\"2031-10-26T03:00:00\"", "2031-10-26 02:00:00 UTC"),
            ("\"2031-10-26T02:30:00+01:00\"", "2031-10-26 01:30:00 UTC"),
            ("\"9999-12-31T23:59:59\"", "9999-12-31 22:59:59 UTC"),
            ("\"0000-01-01T00:00:00\"", "!range"),
        ],
    );
    assert_verdicts("type: datetime, zone: UTC", &[("\"2031-01-02 03:04:05\"", "2031-01-02 03:04:05 UTC")]);
}

#[test]
fn format_that_gives_an_instant_ignores_the_zone() {
    for (format, json) in [("epoch_s", "3600"), ("'%s'", "\"3600\""), ("'%F %RZ'", "\"1970-01-01 01:00Z\"")] {
        let field = format!("type: datetime, zone: Asia/Tokyo, format: {format}");
        assert_verdicts(&field, &[(json, "1970-01-01 01:00:00 UTC")]);
    }
}

#[test]
fn bound_without_an_offset_is_in_the_zone() {
    assert_verdicts(
        "type: datetime, zone: Europe/Oslo, format: '%d.%m.%Y %R', min: 2031-01-01T00:00:00",
        &[("\"01.01.2031 00:00\"", "2030-12-31 23:00:00 UTC"), ("\"31.12.2030 23:59\"", "!range")],
    );
}

#[test]
fn restored_text_is_admitted_to_the_same_instant() {
    for (keys, text, expected) in [
        ("", "2031-07-02T03:04:05", "2031-07-02T07:04:05Z"),
        ("format: '%m/%d/%Y %R'", "07/02/2031 03:04", "07/02/2031 03:04"),
        ("format: '%m/%d/%Y %R'", "07/02/1850 03:04", "07/02/1850 03:04"),
        // The local time occurs twice, so only the second format can represent it.
        ("format: ['%m/%d/%Y %R', iso8601]", "2031-11-02T01:30:00-05:00", "2031-11-02T06:30:00Z"),
    ] {
        let body = format!("fields: {{ v: {{ type: datetime, zone: America/New_York, {keys} }} }}");
        let restored = restore_input(&body, "in.ndjson", format!("{{\"v\":{text:?}}}").as_bytes());
        assert_eq!(restored, format!("{{\"v\":{expected:?}}}\n"));
    }
}

#[test]
fn typed_column_without_a_zone_is_local_time() {
    // 00:30 and 02:30 on 2031-10-26, when 02:30 occurs twice in Oslo.
    let seconds = [1_950_741_000_i64, 1_950_748_200];
    let micros = TimestampMicrosecondArray::from_iter_values(seconds.map(|second| second * 1_000_000));
    let millis = TimestampMillisecondArray::from_iter_values(seconds.map(|second| second * 1000));
    let write_column =
        |array: ArrayRef| write_each_format(&RecordBatch::try_from_iter([("v", array)]).unwrap());
    let body = "fields: { v: { type: datetime, zone: Europe/Oslo } }";
    for (name, file) in [write_column(Arc::new(micros.clone())), write_column(Arc::new(millis))].concat() {
        let batch = admit_file(body, name, &file).unwrap();
        assert_eq!(format_column(batch.main(), "v"), "2031-10-25 22:30:00 UTC");
        assert_eq!(list_rejections(&batch), ["2 format v"]);
        assert_error("fields: { v: datetime }", name, &file, &["`v` is Datetime"]);
    }
    for (name, file) in write_column(Arc::new(micros.with_timezone("UTC"))) {
        let batch = admit_file(body, name, &file).unwrap();
        assert_eq!(format_column(batch.main(), "v"), "2031-10-26 00:30:00 UTC, 2031-10-26 02:30:00 UTC");
    }
}
