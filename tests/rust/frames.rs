//! Records to frames and back, and splitting external frames.

use indenture::polars::prelude::*;
use indenture::prelude::*;
use indenture::{Error, RefusalCode};

use crate::random::{RandomGenerator, Variant};
use crate::support::everything::Everything;
use crate::support::orders::Order;
use crate::support::{SAMPLES, compile_contract};

fn parse_samples() -> Vec<Everything> {
    SAMPLES.lines().map(|line| Everything::from_json(line).unwrap()).collect()
}

/// Splits a frame of the one column `a`, whose field has `definition`.
fn split_column(definition: &str, column: Series) -> indenture::Result<indenture::Split> {
    let contract = compile_contract(&format!("contract: t\nversion: 1.0.0\nfields:\n  a: {definition}"));
    contract.split(&column.with_name("a".into()).into_frame())
}

fn describe_schema_refusal<T: std::fmt::Debug>(result: indenture::Result<T>) -> String {
    match result {
        Err(Error::Refused(refusal)) if refusal.code == RefusalCode::Schema => refusal.to_string(),
        other => panic!("expected a schema refusal, and found {other:?}"),
    }
}

fn build_column(values: &[i64], dtype: DataType) -> Series {
    Series::new("a".into(), values).cast(&dtype).unwrap()
}

#[test]
fn records_round_trip_through_frame() {
    for records in [&parse_samples()[..], &parse_samples()[..1], &[]] {
        let frame = Everything::to_frame(records).unwrap();
        assert_eq!(**frame.schema(), Everything::schema());
        assert_eq!(Everything::from_frame(&frame).unwrap(), records);
        assert_eq!(Everything::split(&frame).unwrap().accepted, frame);
    }
}

#[test]
fn sliced_and_chunked_frames_give_their_own_rows() {
    let records = parse_samples();
    let frame = Everything::to_frame(&parse_samples()).unwrap();
    let chunked = frame.slice(3, 1).vstack(&frame.slice(1, 2)).unwrap();
    assert_eq!(Everything::from_frame(&frame.slice(2, 2)).unwrap(), records[2..]);
    assert_eq!(Everything::from_frame(&chunked).unwrap(), [&records[3..], &records[1..3]].concat());
    assert_eq!(Everything::split(&chunked).unwrap().accepted, chunked);
}

#[test]
fn to_frame_reports_row_of_invalid_record() {
    let order = Order::from_json(r#"{"order_id":"A","customer":{"name":"n"},"items":[]}"#).unwrap();
    let mut orders = vec![order; 20_000];
    orders[17_000].customer.name.clear();
    let Err(Error::Rejected(rejection)) = Order::to_frame(&orders) else { panic!("it was accepted") };
    assert_eq!((rejection.line, rejection.path()), (17_001, "customer.name"));
}

#[test]
fn split_keeps_valid_rows_and_reports_violations() {
    let names = df!("name" => ["a", " ", "c", "d"]).unwrap().into_struct("customer".into()).into_series();
    let items = Series::new_null("items".into(), 4);
    let frame =
        df!("items" => items, "customer" => names, "order_id" => [Some("A"), Some("B"), None, Some("A")]);
    let split = Order::split(&frame.unwrap()).unwrap();
    let rejected = split
        .rejected
        .iter()
        .map(|rejection| format!("{} {} {}", rejection.line, rejection.code(), rejection.path()));
    assert_eq!(
        rejected.collect::<Vec<_>>(),
        ["2 blank customer.name", "3 null order_id", "4 duplicate_key order_id"]
    );
    let expected = Order::from_json(r#"{"order_id":"A","customer":{"name":"a"},"items":null}"#).unwrap();
    assert_eq!(split.accepted, Order::to_frame(&[expected]).unwrap());
}

#[test]
fn narrower_columns_widen_exactly() {
    let millis = DataType::Datetime(TimeUnit::Milliseconds, None);
    for (definition, narrow) in [
        ("int64", build_column(&[0, 4294967295], DataType::UInt32)),
        ("float64", build_column(&[-2147483648], DataType::Int32)),
        ("float64", Series::new("a".into(), [0.1_f32])),
        ("{ type: decimal, precision: 9, scale: 2 }", build_column(&[-32768], DataType::Int16)),
        ("{ type: decimal, precision: 9, scale: 2 }", build_column(&[-12], DataType::Decimal(4, 1))),
        ("{ type: datetime, zone: none }", build_column(&[-1], millis)),
        ("{ type: enum, values: [x, y] }", Series::new("a".into(), ["y"])),
        ("{ type: int8, nullable: true }", Series::full_null("a".into(), 2, &DataType::String)),
    ] {
        let accepted = split_column(definition, narrow.clone()).unwrap().accepted;
        let wide = accepted.column("a").unwrap().as_materialized_series();
        assert!(wide.equals_missing(&narrow.cast(wide.dtype()).unwrap()), "{definition}: {wide}");
    }
}

#[test]
fn column_of_another_kind_is_refused() {
    let order = df!("order_id" => ["A"], "items" => Series::new_null("".into(), 1)).unwrap();
    let refusals = [
        ("int64", build_column(&[1], DataType::Float64)),
        ("int64", build_column(&[1], DataType::String)),
        ("datetime", build_column(&[1], DataType::Datetime(TimeUnit::Microseconds, None))),
        ("{ type: list, of: int64 }", build_column(&[1], DataType::Int64)),
        ("{ type: map, of: int64 }", build_column(&[1], DataType::List(Box::new(DataType::Int64)))),
        (
            "{ type: struct, fields: { b: bool } }",
            df!("b" => [true], "c" => [1]).unwrap().into_struct("".into()).into_series(),
        ),
    ]
    .map(|(definition, column)| describe_schema_refusal(split_column(definition, column)));
    insta::assert_snapshot!(
        [&refusals[..], &[describe_schema_refusal(Order::from_frame(&order))]].concat().join("\n")
    );
}

#[test]
fn presence_flag_must_agree_with_its_value() {
    let field = "a: { type: int32, optional: true, nullable: true, track_presence: true }";
    let frame = df!(
        "a" => [Some(1), None, None, Some(1), None],
        "a_present" => [Some(true), Some(true), Some(false), Some(false), None],
    )
    .unwrap();
    let split = compile_contract(&format!("contract: t\nversion: 1.0.0\nfields: {{ {field} }}"))
        .split(&frame)
        .unwrap();
    assert_eq!((split.accepted, split.rejected.len()), (frame.head(Some(3)), 2));
}

#[test]
fn json_column_cannot_inject_other_fields() {
    let split = split_column("json", Series::new("a".into(), ["[1]", r#"1,"b":2"#])).unwrap();
    assert_eq!((split.accepted.height(), split.rejected[0].code().as_str()), (1, "json_syntax"));
}

#[test]
fn split_accepts_every_admitted_frame() {
    for seed in 0..150 {
        let mut generator = RandomGenerator::new(seed);
        let definition = generator.generate_contract();
        let records = generator.generate_valid_records(&definition, 12);
        let body = definition.format_body(Variant::SingleTable);
        let contract = compile_contract(&format!("contract: t\nversion: 1.0.0\n{body}"));
        let batch = contract.admit().reader("in", records.join("\n").as_bytes()).collect().unwrap();
        let frame = batch.main().drop_many(["source_file", "source_line"]).slice(3, 7);
        let split = contract.split(&frame).unwrap_or_else(|error| panic!("{error}\n{body}"));
        assert_eq!(split.rejected, [], "{body}");
        assert_eq!(split.accepted, frame, "{body}");
    }
}

#[test]
fn frame_from_to_frame_round_trips_despite_swapped_column_names() {
    #[derive(Debug, PartialEq, indenture::Contract)]
    #[contract(name = "t", version = "1.0.0")]
    struct SwappedColumns {
        #[contract(encoded = "json", column = "b")]
        a: String,
        #[contract(column = "a")]
        b: indenture::Json,
    }
    let records = [SwappedColumns::from_json("{\"a\":\"\\\"null\\\"\",\"b\":[\n]}").unwrap()];
    assert_eq!(SwappedColumns::from_frame(&SwappedColumns::to_frame(&records).unwrap()).unwrap(), records);
    assert_eq!(records[0].to_json().unwrap(), r#"{"a":"\"null\"","b":[ ]}"#);
}
