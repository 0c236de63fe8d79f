//! The `duration` type: ISO 8601 in text, and a count of units in tables.

use std::sync::Arc;

use arrow_array::{ArrayRef, DurationNanosecondArray, DurationSecondArray, RecordBatch};

use crate::arrow_input::write_each_format;
use crate::support::{
    admit_file, admit_ndjson, assert_records, assert_verdicts, list_rejections, restore_input,
};

#[test]
fn iso_8601_is_stored_exactly_and_restored_in_canonical_form() {
    let body = "fields: { v: { type: duration, unit: ms } }";
    for (text, milliseconds, canonical) in [
        ("PT0S", 0, "PT0S"),
        ("-P0D", 0, "PT0S"),
        ("P1DT2H3M4.5S", 93_784_500, "P1DT2H3M4.5S"),
        ("PT90M", 5_400_000, "PT1H30M"),
        ("PT0.25H", 900_000, "PT15M"),
        ("P2W", 1_209_600_000, "P14D"),
        ("P0Y0M1D", 86_400_000, "P1D"),
        ("PT10.010000000000S", 10_010, "PT10.01S"),
        ("-PT0.001S", -1, "-PT0.001S"),
        ("PT-0.5S", -500, "-PT0.5S"),
        ("P-1DT23H59M59S", -1000, "-PT1S"),
        ("PT9223372036854775.807S", i64::MAX, "P106751991167DT7H12M55.807S"),
    ] {
        let input = format!("{{\"v\":{text:?}}}");
        let batch = admit_ndjson(body, &input);
        let stored = batch.main().column("v").unwrap().to_physical_repr();
        assert_eq!(stored.i64().unwrap().get(0), Some(milliseconds), "{text}");
        assert_eq!(restore_input(body, "in.ndjson", input.as_bytes()), format!("{{\"v\":{canonical:?}}}\n"));
    }
}

#[test]
fn inexact_or_malformed_duration_is_rejected() {
    let malformed = [
        "", "P", "PT", "P1DT", "P1", "P1Y", "P1M", "P1H", "PT1D", "PT1S1M", "PT1H1H", "PT.5S", "PT1.S",
        "PT+1S", "1s",
    ];
    for text in malformed {
        assert_verdicts("type: duration", &[(&format!("{text:?}"), "!format")]);
    }
    let cases = [
        ("5", "!type"),
        ("\"PT0.0000001S\"", "!precision"),
        ("\"PT1.0000000001S\"", "!precision"),
        ("\"PT9223372036854.775808S\"", "!range"),
        ("\"-PT9223372036854.775808S\"", "!range"),
        ("\"P99999999999999999999W\"", "!range"),
    ];
    assert_verdicts("type: duration", &cases);
}

#[test]
fn arrow_duration_is_converted_to_the_unit_only_if_that_is_exact() {
    let columns: [(_, ArrayRef); 2] = [
        ("coarse", Arc::new(DurationSecondArray::from(vec![-61]))),
        ("fine", Arc::new(DurationNanosecondArray::from(vec![1]))),
    ];
    for (name, file) in write_each_format(&RecordBatch::try_from_iter(columns).unwrap()) {
        let body = "fields: { coarse: duration, fine: { type: duration, unit: ns } }";
        assert_records(body, name, &file, r#"{"coarse":"-PT1M1S","fine":"PT0.000000001S"}"#);
        let batch = admit_file("fields: { coarse: duration, fine: duration }", name, &file).unwrap();
        assert_eq!(list_rejections(&batch), ["1 precision fine"]);
    }
}

#[test]
fn checks_compare_durations_across_units() {
    let body = "fields: { elapsed: { type: duration, unit: ns }, timeout: { type: duration, unit: ms } }
checks: { in_time: elapsed <= timeout, short: 'timeout < \"P1D\"' }";
    let input = r#"{"elapsed":"PT1S","timeout":"PT1S"}
        {"elapsed":"PT1.000000001S","timeout":"PT1S"}
        {"elapsed":"PT1S","timeout":"PT24H"}"#;
    assert_eq!(list_rejections(&admit_ndjson(body, input)), ["2 check in_time", "3 check short"]);
}
