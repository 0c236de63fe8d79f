//! Typed input that is validated a column at a time, and passes through where it is clean.

use std::path::Path;
use std::sync::Arc;

use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{
    Array, ArrayRef, DictionaryArray, Float64Array, Int32Array, Int64Array, ListArray, RecordBatch,
    StringArray, StringViewArray, TimestampNanosecondArray, UInt64Array,
};
use bytes::Bytes;
use indenture::tooling::profile::InputScanner;
use indenture::{Batch, Compression, MaxRejects, Output};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression as Codec;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::properties::{WriterProperties, WriterVersion};

use crate::support::{
    admit_ndjson, compile_contract, describe_columns, describe_tables, format_column, list_rejections,
    read_table,
};

fn build_batch<const N: usize>(columns: [(&str, ArrayRef); N]) -> RecordBatch {
    RecordBatch::try_from_iter_with_nullable(columns.map(|(name, array)| (name, array, true))).unwrap()
}

fn build_integers<const N: usize>(values: [impl Into<Option<i64>>; N]) -> ArrayRef {
    Arc::new(values.into_iter().map(Into::into).collect::<Int64Array>())
}

fn build_strings<const N: usize>(values: [Option<&str>; N]) -> ArrayRef {
    Arc::new(StringViewArray::from_iter(values))
}

fn admit_batch(body: &str, batch: RecordBatch) -> Batch {
    compile_contract(body).admit().table("in", batch.into()).collect().unwrap()
}

fn write_parquet(batch: &RecordBatch, properties: WriterProperties) -> Vec<u8> {
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties)).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

fn read_metadata(directory: &Path) -> ParquetMetaData {
    let file = Bytes::from(std::fs::read(directory.join("t.parquet")).unwrap());
    ParquetMetaDataReader::new().parse_and_finish(&file).unwrap()
}

#[test]
fn wider_column_is_judged_by_its_values() {
    let check = |field: &str, array: ArrayRef, expected_values: &str, expected_rejections: &[&str]| {
        let batch = admit_batch(&format!("fields: {{ v: {field} }}"), build_batch([("v", array)]));
        assert_eq!(format_column(batch.main(), "v"), expected_values, "{field}");
        assert_eq!(list_rejections(&batch), expected_rejections, "{field}");
    };
    check("int32", build_integers([1, 1 << 31, -(1 << 31)]), "1, -2147483648", &["2 range v"]);
    check("uint8", build_integers([255, 256, -1]), "255", &["2 range v", "3 range v"]);
    check("int64", Arc::new(UInt64Array::from(vec![u64::MAX, 7])), "7", &["1 range v"]);
    check("float64", build_integers([1 << 53, (1 << 53) + 1]), "9007199254740992.0", &["2 precision v"]);
    check("{ type: decimal, precision: 4, scale: 2 }", build_integers([99, 100]), "99.00", &["2 range v"]);
    let floats = Float64Array::from(vec![0.1, 0.123_456_789_012, 1e300, 16_777_217.0]);
    check("float32", Arc::new(floats), "0.1", &["2 precision v", "3 range v", "4 precision v"]);
    let nanoseconds = TimestampNanosecondArray::from(vec![1_000, 1_001]).with_timezone("UTC");
    let batch = admit_batch("fields: { v: datetime }", build_batch([("v", Arc::new(nanoseconds))]));
    assert_eq!(list_rejections(&batch), ["2 precision v"]);
}

#[test]
fn location_columns_are_left_out_and_named() {
    let columns = [
        ("source_file", build_strings([Some("a.ndjson")])),
        ("source_line", build_integers([9])),
        ("n", build_integers([5])),
        ("__index_level_0__", build_integers([3])),
    ];
    let batch = admit_batch("fields: { n: int64 }", build_batch(columns));
    assert_eq!(format_column(batch.main(), "source_line"), "1");
    assert_eq!(batch.manifest().ignored_columns, ["__index_level_0__", "source_file", "source_line"]);

    let named_index =
        build_batch([("n", build_integers([5])), ("__index_level_0__", build_strings([Some("a")]))]);
    let error = compile_contract("fields: { n: int64 }")
        .admit()
        .table("in", named_index.into())
        .report()
        .unwrap_err();
    assert!(error.to_string().contains("no field `__index_level_0__`"), "{error}");
}

#[test]
fn schema_error_lists_every_mismatched_column() {
    let text = build_strings([Some("x")]);
    let batch =
        build_batch([("a", text.clone()), ("b", text.clone()), ("ok", text.clone()), ("other", text)]);
    let contract = compile_contract("fields: { a: int64, b: bool, c: date, ok: string }");
    let message = contract.admit().table("in", batch.into()).report().unwrap_err().to_string();
    for expected in ["`a` is String", "`b` is String", "no column `c`", "no field `other`"] {
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn clean_columns_share_the_buffers_of_their_input() {
    let input = build_batch([
        ("n", build_integers([1, 2])),
        ("s", build_strings([Some("a string that is not inline"), None])),
    ]);
    let contract = compile_contract(
        "fields: { n: { type: int64, min: 1 }, s: { type: string, nullable: true, pattern: a } }",
    );
    let (accepted, rejections) = contract.split_table(input.clone().into()).unwrap();
    assert_eq!(rejections, []);
    for (output, input) in accepted.batches[0].columns().iter().zip(input.columns()) {
        assert!(output.to_data().ptr_eq(&input.to_data()));
    }
}

#[test]
fn conversions_and_defaults_give_the_values_of_json() {
    let body = "unknown: drop
key: [id]
fields:
  id: int64
  code: { type: string, normalize: [trim, uppercase], max_length: 2 }
  level: { type: enum, values: [low, high], default: high }
  amount: { type: int64, nullable: true, null_values: [-1] }
  country: { type: string, default: 'NO' }
  tags: { type: list, of: int64, unique: true, default: [7] }";
    let tags = [Some(vec![1, 2]), None, Some(vec![3, 3]), Some(vec![]), Some(vec![4])];
    let tags = ListArray::from_iter_primitive::<Int64Type, _, _>(
        tags.map(|tags| tags.map(|tags| tags.into_iter().map(Some))),
    );
    let batch = admit_batch(
        body,
        build_batch([
            ("id", build_integers([1, 2, 3, 4, 1])),
            ("code", build_strings([" no ", "SE", "dk", "fi", "is"].map(Some))),
            ("level", build_strings([Some("low"), None, None, None, None])),
            ("amount", build_integers([Some(-1), Some(2), None, None, None])),
            ("tags", Arc::new(tags)),
            ("note", build_integers([0; 5])),
        ]),
    );
    let expected = admit_ndjson(
        body,
        r#"{"id":1,"code":"NO","level":"low","amount":null,"tags":[1,2]}
           {"id":2,"code":"SE","amount":2}
           {"id":4,"code":"FI","amount":null,"tags":[]}"#,
    );
    assert_eq!(list_rejections(&batch), ["3 unique tags", "5 duplicate_key id"]);
    assert_eq!(
        describe_columns(&batch.main().drop_many(["source_file", "source_line"])),
        describe_tables(&expected)[0]
    );
    assert_eq!(format_column(batch.main(), "source_line"), "1, 2, 4");
    assert_eq!(
        (batch.manifest().dropped_keys, &batch.manifest().dropped_paths[..]),
        (3, &["note".to_owned()][..])
    );
}

const COPY_CONTRACT: &str = "fields:
  id: { type: int64, min: 0 }
  name: { type: string, nullable: true }
  narrow: int32
  scores: { type: list, of: int32, nullable: true }";

fn build_copy_input(first_id: i64) -> RecordBatch {
    let scores = [Some(vec![Some(5), Some(-2)]), None, Some(vec![])];
    build_batch([
        ("scores", Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(scores))),
        ("id", build_integers([first_id, 30, 20])),
        ("name", Arc::new(StringArray::from(vec![Some("é"), None, Some("a name of more than 12 bytes")]))),
        ("narrow", build_integers([1, 2, 3])),
    ])
}

/// Publishes `file`, checks it against the same rows in memory, and returns whether each leaf has the input's codec.
fn publish_gzip_input(
    input: &RecordBatch,
    version: WriterVersion,
    output: Option<Output>,
) -> (Vec<bool>, ParquetMetaData) {
    let properties = WriterProperties::builder()
        .set_compression(Codec::GZIP(Default::default()))
        .set_writer_version(version);
    let file = write_parquet(input, properties.build());
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("out");
    let contract = compile_contract(COPY_CONTRACT);
    let admission = contract.admit().reader("in.parquet", &file[..]).max_rejects(MaxRejects::Count(1));
    admission.output(output).publish(&path).unwrap();
    let expected = contract.admit().table("in.parquet", input.clone().into()).collect().unwrap();
    assert_eq!(describe_columns(&read_table(&path, "t")), describe_columns(expected.main()));
    let metadata = read_metadata(&path);
    let is_gzip =
        metadata.row_group(0).columns().iter().map(|chunk| matches!(chunk.compression(), Codec::GZIP(_)));
    (is_gzip.skip(2).collect(), metadata)
}

#[test]
fn clean_column_chunks_are_copied_with_new_statistics() {
    let (is_copied, metadata) = publish_gzip_input(&build_copy_input(10), WriterVersion::PARQUET_1_0, None);
    assert_eq!(is_copied, [true, true, false, true]);
    let get_statistics = |index: usize| {
        let statistics = metadata.row_group(0).column(index).statistics().unwrap();
        (
            statistics.min_bytes_opt().unwrap(),
            statistics.max_bytes_opt().unwrap(),
            statistics.null_count_opt().unwrap(),
        )
    };
    assert_eq!(get_statistics(2), (&10_i64.to_le_bytes()[..], &30_i64.to_le_bytes()[..], 0));
    assert_eq!(get_statistics(3), ("a name of more than 12 bytes".as_bytes(), "é".as_bytes(), 1));
    assert_eq!(get_statistics(5), (&(-2_i32).to_le_bytes()[..], &5_i32.to_le_bytes()[..], 2));
}

#[test]
fn chunks_are_encoded_again_after_a_reject_or_for_another_codec_or_page_layout() {
    let snappy = Some(Output::Parquet(Compression::Snappy));
    for (first_id, version, output) in [
        (-1, WriterVersion::PARQUET_1_0, None),
        (10, WriterVersion::PARQUET_1_0, snappy),
        (10, WriterVersion::PARQUET_2_0, None),
    ] {
        assert_eq!(publish_gzip_input(&build_copy_input(first_id), version, output).0, [false; 4]);
    }
}

#[test]
fn row_group_gives_the_same_rows_in_slices_at_any_thread_count() {
    let keys = Int32Array::from_iter_values((0..5000).map(|row| row % 3));
    let names = DictionaryArray::new(keys, Arc::new(StringArray::from(vec!["a", "bb", "ccc"])));
    let input =
        build_batch([("id", Arc::new(Int64Array::from_iter_values(0..5000))), ("name", Arc::new(names))]);
    let file = write_parquet(&input, WriterProperties::builder().set_data_page_row_count_limit(700).build());
    let contract = compile_contract("fields: { id: int64, name: { type: string, max_length: 2 } }");
    let expected = contract.admit().table("in.parquet", input.into()).collect().unwrap();
    assert_eq!(expected.counts().rejected, 1666);
    for thread_count in [1, 5] {
        let admission =
            contract.admit().reader("in.parquet", &file[..]).threads(thread_count).chunk_bytes(300);
        let mut chunk_count = 0;
        admission
            .stream_arrow(|_, _| {
                chunk_count += 1;
                Ok(())
            })
            .unwrap();
        assert!(chunk_count > 20, "{chunk_count} chunks");
        let admission =
            contract.admit().reader("in.parquet", &file[..]).threads(thread_count).chunk_bytes(300);
        let batch = admission.collect().unwrap();
        assert_eq!(describe_columns(batch.main()), describe_columns(expected.main()));
        assert_eq!(batch.rejected(), expected.rejected());
    }
}

#[test]
fn impact_on_typed_rows_is_that_on_their_json() {
    let input = build_batch([
        ("id", build_integers([1, 2, 3, 3, 2, 6])),
        ("n", build_integers([1, 50, 2, 3, 4, -1])),
        ("s", build_strings(["a", "b", "c", "d", "e", "F"].map(Some))),
    ]);
    let parquet = write_parquet(&input, WriterProperties::default());
    let ndjson = r#"{"id":1,"n":1,"s":"a"}
                    {"id":2,"n":50,"s":"b"}
                    {"id":3,"n":2,"s":"c"}
                    {"id":3,"n":3,"s":"d"}
                    {"id":2,"n":4,"s":"e"}
                    {"id":6,"n":-1,"s":"F"}"#;
    let old = compile_contract("key: [id]\nfields: { id: uint64, n: int64, s: string }");
    for (new, expected_counts) in [
        ("key: [id]\nfields: { id: uint64, n: { type: int32, max: 9 }, s: string }", [1, 1, 0]),
        ("fields: { id: uint64, n: int64, s: { type: string, normalize: [lowercase] } }", [0, 2, 1]),
        ("key: [id]\nfields: { id: uint64, n: bool, s: string }", [4, 0, 0]),
    ] {
        let new = compile_contract(new);
        for (name, file) in [("in.parquet", &parquet[..]), ("in.ndjson", ndjson.as_bytes())] {
            let impact = InputScanner::default().reader(name, file).measure_impact(&old, &new).unwrap();
            let counts = [impact.newly_rejected, impact.newly_accepted, impact.changed_values]
                .map(|records| records.count);
            assert_eq!((impact.records, counts), (6, expected_counts), "{name}");
        }
    }
}
