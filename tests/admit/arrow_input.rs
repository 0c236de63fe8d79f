//! Arrow types, in Arrow files and streams and in Parquet: each is read exactly, or refused by name.

use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::{
    ArrayRef, Date32Array, Date64Array, Decimal32Array, Decimal64Array, Decimal256Array, DictionaryArray,
    DurationSecondArray, FixedSizeListArray, Int8Array, Int32Array, ListArray, ListViewArray, RecordBatch,
    RunArray, StringArray, StructArray, Time32SecondArray, TimestampSecondArray,
};
use arrow_buffer::{OffsetBuffer, i256};
use arrow_ipc::writer::{FileWriter, StreamWriter};
use arrow_schema::{DataType, Field};
use parquet::arrow::ArrowWriter;

use crate::support::{admit_file, assert_error, assert_records, compile_contract, list_rejections};

fn write_arrow_stream(batches: &[RecordBatch]) -> Vec<u8> {
    let mut writer = StreamWriter::try_new(Vec::new(), &batches[0].schema()).unwrap();
    for batch in batches {
        writer.write(batch).unwrap();
    }
    writer.into_inner().unwrap()
}

/// `batch` as an Arrow file, an Arrow stream and a Parquet file, each with a file name.
pub fn write_each_format(batch: &RecordBatch) -> [(&'static str, Vec<u8>); 3] {
    let mut arrow = FileWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    arrow.write(batch).unwrap();
    let mut parquet = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    parquet.write(batch).unwrap();
    [
        ("in.arrow", arrow.into_inner().unwrap()),
        ("in.arrows", write_arrow_stream(std::slice::from_ref(batch))),
        ("in.parquet", parquet.into_inner().unwrap()),
    ]
}

#[test]
fn unsupported_type_is_refused_by_name_unless_dropped() {
    let columns: [(_, ArrayRef); 2] = [
        ("n", Arc::new(Int32Array::from(vec![1]))),
        ("elapsed", Arc::new(DurationSecondArray::from(vec![1]))),
    ];
    for (name, file) in write_each_format(&RecordBatch::try_from_iter(columns).unwrap()) {
        assert_error("fields: { n: int32, elapsed: int64 }", name, &file, &["`elapsed`", "Duration"]);
        assert_records("unknown: drop\nfields: { n: int32 }", name, &file, r#"{"n":1}"#);
    }
}

#[test]
fn arrow_layouts_are_read_as_their_values() {
    let item = Arc::new(Field::new_list_field(DataType::Int32, true));
    let items = Arc::new(Int32Array::from(vec![1, 2, 3, 4]));
    let words = StringArray::from(vec![Some("a"), None]);
    let columns: [(_, ArrayRef); 10] = [
        (
            "fixed",
            Arc::new(FixedSizeListArray::new(item.clone(), 2, items.clone(), Some(vec![false, true].into()))),
        ),
        (
            "view",
            Arc::new(ListViewArray::new(item, vec![2, 1].into(), vec![2, 2].into(), items.clone(), None)),
        ),
        (
            "runs",
            Arc::new(RunArray::try_new(&Int32Array::from(vec![2]), &StringArray::from(vec!["r"])).unwrap()),
        ),
        ("numbers", Arc::new(DictionaryArray::new(Int8Array::from(vec![3, 0]), items))),
        ("words", Arc::new(DictionaryArray::new(Int8Array::from(vec![1, 0]), Arc::new(words)))),
        ("d32", Arc::new(Decimal32Array::from(vec![1, -1]).with_precision_and_scale(5, 1).unwrap())),
        (
            "d256",
            Arc::new(
                Decimal256Array::from(vec![i256::ONE, i256::MINUS_ONE])
                    .with_precision_and_scale(5, 1)
                    .unwrap(),
            ),
        ),
        ("date", Arc::new(Date64Array::from(vec![0, 86_400_000]))),
        ("time", Arc::new(Time32SecondArray::from(vec![0, 86_399]))),
        ("instant", Arc::new(TimestampSecondArray::from(vec![0, 1]).with_timezone("+02:00"))),
    ];
    let body = "fields:
  fixed: { type: list, of: int32, nullable: true }
  view: { type: list, of: int32 }
  runs: string
  numbers: int32
  words: { type: string, nullable: true }
  d32: { type: decimal, precision: 5, scale: 1 }
  d256: { type: decimal, precision: 5, scale: 1 }
  date: date
  time: time
  instant: datetime";
    let expected = [
        r#"{"fixed":null,"view":[3,4],"runs":"r","numbers":4,"words":null,"d32":0.1,"d256":0.1,"#,
        r#""date":"1970-01-01","time":"00:00:00","instant":"1970-01-01T00:00:00Z"}"#,
        "\n",
        r#"{"fixed":[3,4],"view":[2,3],"runs":"r","numbers":1,"words":"a","d32":-0.1,"d256":-0.1,"#,
        r#""date":"1970-01-02","time":"23:59:59","instant":"1970-01-01T00:00:01Z"}"#,
    ];
    for (name, file) in write_each_format(
        &RecordBatch::try_from_iter_with_nullable(columns.map(|(name, array)| (name, array, true))).unwrap(),
    ) {
        assert_records(body, name, &file, &expected.concat());
    }
}

#[test]
fn negative_decimal_scale_becomes_trailing_zeros() {
    let hundreds: ArrayRef =
        Arc::new(Decimal64Array::from(vec![12]).with_precision_and_scale(3, -2).unwrap());
    let file = write_arrow_stream(&[RecordBatch::try_from_iter([("v", hundreds)]).unwrap()]);
    assert_records(
        "fields: { v: { type: decimal, precision: 5, scale: 0 } }",
        "in.arrows",
        &file,
        r#"{"v":1200}"#,
    );
}

#[test]
fn arrow_stream_may_replace_a_dictionary() {
    let batches = ["a", "b"].map(|word| {
        let words: ArrayRef = Arc::new(DictionaryArray::<Int8Type>::from_iter([word]));
        RecordBatch::try_from_iter([("v", words)]).unwrap()
    });
    let stream = write_arrow_stream(&batches);
    let body = "fields: { v: string }";
    assert_records(body, "in.arrow", &stream, "{\"v\":\"a\"}\n{\"v\":\"b\"}");
    assert_error(body, "in.arrow", &stream[..stream.len() - 12], &["truncated"]);
    assert_error(body, "in.arrow", &stream.repeat(2), &["end-of-stream"]);
}

#[test]
fn corrupted_file_never_panics() {
    let columns: [(_, ArrayRef); 2] = [
        ("n", Arc::new(Int32Array::from(vec![Some(1), None]))),
        ("s", Arc::new(DictionaryArray::<Int8Type>::from_iter(["a", "b"]))),
    ];
    let contract = compile_contract("fields: { n: { type: int32, nullable: true }, s: string }");
    for (name, file) in write_each_format(&RecordBatch::try_from_iter(columns).unwrap()) {
        let mut error_count = 0;
        for offset in (0..file.len()).step_by(3) {
            let mut corrupted = file.clone();
            corrupted[offset] ^= 0x55;
            error_count +=
                usize::from(contract.admit().reader(name, corrupted.as_slice()).collect().is_err());
        }
        assert!(error_count > 0, "{name}");
        assert!(contract.admit().reader(name, &file[..file.len() - 9]).collect().is_err(), "{name}");
    }
}

fn build_batch<const N: usize>(columns: [(&str, ArrayRef); N]) -> RecordBatch {
    RecordBatch::try_from_iter(columns).unwrap()
}

fn build_struct<const N: usize>(members: [(&str, ArrayRef); N]) -> ArrayRef {
    Arc::new(StructArray::from(build_batch(members)))
}

fn build_dictionary(text: &str) -> ArrayRef {
    Arc::new(DictionaryArray::<Int8Type>::from_iter([text]))
}

#[test]
fn date_that_its_format_cannot_represent_is_rejected_and_never_null() {
    // 2000-01-01, 1950-01-01 and 10000-01-01.
    let batch = build_batch([("v", Arc::new(Date32Array::from(vec![10_957, -7305, 2_932_897])))]);
    for options in ["", r#"nullable: true, null_values: ["", "1950-01-01"]"#, "encoded: json"] {
        let body = format!("fields: {{ v: {{ type: date, format: '%d/%m/%y', {options} }} }}");
        for (name, file) in write_each_format(&batch) {
            let rejections = list_rejections(&admit_file(&body, name, &file).unwrap());
            assert_eq!(rejections, ["2 precision v", "3 range v"], "{name}: {options}");
        }
    }
}

#[test]
fn dictionary_of_strings_is_read_like_plain_strings() {
    let entries =
        build_struct([("key", build_dictionary("k")), ("value", Arc::new(Int32Array::from(vec![1])))]);
    let entry_field = Arc::new(Field::new_list_field(entries.data_type().clone(), true));
    let batch = build_batch([
        ("json", build_dictionary(r#"{"a":1}"#)),
        ("object", build_dictionary(r#"{"a":1}"#)),
        ("text", build_dictionary(r#""x""#)),
        ("encoded_enum", build_dictionary(r#""x""#)),
        ("decoded_enum", build_dictionary("x")),
        ("map", Arc::new(ListArray::new(entry_field, OffsetBuffer::from_lengths([1]), entries, None))),
        ("_extra", build_dictionary(r#"{"other":1}"#)),
    ]);
    let body = "unknown: keep
fields:
  json: json
  object: { type: struct, encoded: json, fields: { a: int64 } }
  text: { type: string, encoded: json }
  encoded_enum: { type: enum, values: [x], encoded: json }
  decoded_enum: { type: enum, values: [x], encoded: json }
  map: { type: map, of: int32 }";
    let expected = [
        r#"{"json":{"a":1},"object":"{\"a\":1}","text":"\"x\"","encoded_enum":"\"x\"","#,
        r#""decoded_enum":"\"x\"","map":{"k":1},"other":1}"#,
    ];
    for (name, file) in write_each_format(&batch) {
        assert_records(body, name, &file, &expected.concat());
    }
}

#[test]
fn stream_truncated_between_messages_is_refused() {
    let batch = build_batch([("v", Arc::new(Int32Array::from(vec![1])))]);
    let stream = write_arrow_stream(&[batch.clone(), batch]);
    let body = "fields: { v: int32 }";
    assert_error(body, "in.arrows", &stream[..stream.len() - 8], &["no end-of-stream marker", "truncated"]);
    for length in 1..stream.len() {
        assert!(admit_file(body, "in.arrows", &stream[..length]).is_err(), "{length}");
    }
}

#[test]
fn duplicate_member_names_are_refused_unless_dropped() {
    let numbers: ArrayRef = Arc::new(Int32Array::from(vec![1]));
    let duplicates = build_struct([("a", numbers.clone()), ("a", numbers.clone())]);
    for (name, file) in write_each_format(&build_batch([("v", numbers), ("x", duplicates)])) {
        assert_records("unknown: drop\nfields: { v: int32 }", name, &file, r#"{"v":1}"#);
        for body in ["unknown: keep\nfields: { v: int32 }", "fields: { v: int32, x: json }"] {
            assert_error(body, name, &file, &["two columns", "`x.a`"]);
        }
    }
}

#[test]
fn int128_column_is_refused_by_name() {
    let mut stream = write_arrow_stream(&[build_batch([("wide", Arc::new(Int32Array::from(vec![1])))])]);
    // The schema's `bitWidth` is followed by `is_signed` after padding.
    let bit_width_offset = stream.windows(8).position(|bytes| bytes == [32, 0, 0, 0, 0, 0, 0, 1]).unwrap();
    stream[bit_width_offset] = 128;
    assert_error("fields: { wide: int64 }", "in.arrows", &stream, &["`wide`", "Int128", "cast it"]);
}

#[test]
fn invalid_time_is_ignored_only_under_a_null() {
    let times: ArrayRef = Arc::new(Time32SecondArray::from(vec![1, -1]));
    let field = Arc::new(Field::new("a", times.data_type().clone(), true));
    let write_stream = |validity: [bool; 2]| {
        let nulls = Some(validity.to_vec().into());
        let structs = StructArray::new(vec![field.clone()].into(), vec![times.clone()], nulls.clone());
        let lists = ListArray::new(field.clone(), OffsetBuffer::from_lengths([1, 1]), times.clone(), nulls);
        write_arrow_stream(&[build_batch([("object", Arc::new(structs)), ("list", Arc::new(lists))])])
    };
    let body = "fields:
  object: { type: struct, nullable: true, fields: { a: time } }
  list: { type: list, nullable: true, of: time }";
    let expected = r#"{"object":{"a":"00:00:01"},"list":["00:00:01"]}
{"object":null,"list":null}"#;
    assert_records(body, "in.arrows", &write_stream([true, false]), expected);
    assert_error(body, "in.arrows", &write_stream([false, true]), &["`object.a`", "outside the day"]);
}
