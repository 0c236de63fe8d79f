//! How records become tables.

use std::fmt::Write;

use indenture::polars::prelude::df;
use indenture::{Compression, Output};

use crate::support::{
    admit_ndjson, compile_contract, describe_columns, format_column, format_column_names, list_rejections,
    read_table,
};

#[test]
fn detail_table_distinguishes_empty_list_from_null() {
    let body = "key: [id]\nfields: { id: string, items: { type: list, nullable: true, table: items, of: { type: struct, fields: { qty: int8 } } } }";
    let input = r#"{"id":"a","items":null}
{"id":"b","items":[{"qty":9},{"qty":"half read"}]}
{"id":"c","items":[{"qty":2},{"qty":1}]}
{"id":"d","items":[]}"#;
    let batch = admit_ndjson(body, input);
    assert_eq!(format_column_names(batch.main()), "source_file source_line id items_count");
    assert_eq!(format_column(batch.main(), "items_count"), "null, 2, 0");
    let items = batch.table("items").unwrap();
    assert_eq!(
        ["id", "items_index", "qty"].map(|name| format_column(items, name)),
        [r#""c", "c""#, "0, 1", "2, 1"]
    );
}

#[test]
fn sibling_and_nested_lists_get_separate_tables() {
    let body = "fields:
  notes: { type: list, table: notes, of: { type: string, nullable: true } }
  load:
    type: struct
    nullable: true
    fields:
      boxes:
        type: list
        table: boxes
        parent_key: [file, line]
        of: { type: struct, fields: { parts: { type: list, table: parts, of: int8 } } }";
    let input = r#"{"notes":[],"load":null}
{"notes":["a",null],"load":{"boxes":[{"parts":[]},{"parts":[5,6]}]}}"#;
    let batch = admit_ndjson(body, input);
    assert_eq!(format_column(batch.main(), "load"), "null, {2}");
    assert_eq!(format_column(batch.table("notes").unwrap(), "value"), "\"a\", null");
    assert_eq!(format_column_names(batch.table("boxes").unwrap()), "file line boxes_index parts_count");
    let parts = batch.table("parts").unwrap();
    assert_eq!(
        ["source_line", "boxes_index", "parts_index", "value"].map(|name| format_column(parts, name)),
        ["2, 2", "1, 1", "0, 1", "5, 6"]
    );
}

#[test]
fn flatten_and_track_presence_distinguish_absent_null_and_empty() {
    let body = "fields:
  who:
    type: struct
    nullable: true
    flatten: true
    fields:
      zip: { type: string, optional: true, nullable: true, track_presence: true }
      home: { type: struct, optional: true, flatten: true, column: at, fields: { floor: int8 } }";
    let input = "{\"who\":null}\n{\"who\":{}}\n{\"who\":{\"zip\":null,\"home\":{\"floor\":0}}}\n{\"who\":{\"zip\":\"\"}}";
    let batch = admit_ndjson(body, input);
    assert_eq!(
        format_column_names(batch.main()),
        "source_file source_line has_who who_zip who_zip_present has_who_at who_at_floor"
    );
    assert_eq!(format_column(batch.main(), "has_who"), "false, true, true, true");
    assert_eq!(format_column(batch.main(), "who_zip"), "null, null, null, \"\"");
    assert_eq!(format_column(batch.main(), "who_zip_present"), "false, false, true, true");
    assert_eq!(format_column(batch.main(), "who_at_floor"), "null, null, 0, null");
}

#[test]
fn maps_json_fields_and_kept_fields_are_stored_unchanged() {
    let body = "unknown: keep\nfields: { m: { type: map, of: int8, nullable: true }, j: json }";
    let batch = admit_ndjson(
        body,
        "{\"m\":{\"b\":1,\"a\":2},\"j\": [1e2, 2] }\n{\"x\":[1.50],\"m\":{},\"j\":0,\"y\":null}\n{\"m\":null,\"j\":{}}",
    );
    assert_eq!(format_column(batch.main(), "m"), r#"[{"b", 1}, {"a", 2}], [], null"#);
    assert_eq!(format_column(batch.main(), "j"), r#""[1e2, 2]", "0", "{}""#);
    assert_eq!(format_column(batch.main(), "_extra"), r#"null, "{\"x\":[1.50],\"y\":null}", null"#);
}

/// Dictionaries and runs are chosen only for longer columns than the other tests have.
#[test]
fn every_encoding_and_codec_reads_back() {
    let contract = compile_contract(
        "fields: { rising: int64, dense: int16, few: int64, any: int64, big: uint64, edge: uint32, span: int32, word: string, text: string,
          price: float64, real: float32, rare: { type: bool, optional: true }, wide: { type: decimal, precision: 30, scale: 0 } }",
    );
    let mut rng = fastrand::Rng::with_seed(1);
    let mut input = String::new();
    for row in 0..5003 {
        let rare = if row % 1000 > 990 { "\"rare\":true," } else { "" };
        let dense = rng.i16(-50..50);
        let few = rng.i64(-3..3) << 50;
        let any = rng.i64(..);
        let big = u64::MAX - rng.u64(..1 << 40);
        let edge = rng.u32((1 << 31) - 99_999..(1 << 31) + 99_999);
        let span = rng.i32(..);
        write!(input, r#"{{{rare}"rising":{},"dense":{dense},"few":{few},"any":{any},"big":{big},"edge":{edge},"span":{span},"#, row * 7919).unwrap();
        writeln!(
            input,
            r#""word":"w{}","text":"{any:x}","price":{dense}.25,"real":{},"wide":{any}9}}"#,
            row % 300,
            rng.f32()
        )
        .unwrap();
    }
    let build_admission = || contract.admit().reader("in", input.as_bytes()).chunk_bytes(100_000);
    let batch = build_admission().collect().unwrap();
    assert_eq!(batch.counts().accepted, 5003);
    let expected = describe_columns(batch.main());
    for &codec in <Compression as strum::VariantArray>::VARIANTS {
        let directory = tempfile::tempdir().unwrap();
        build_admission().output(Output::Parquet(codec)).publish(&directory).unwrap();
        assert!(describe_columns(&read_table(directory.path(), "t")) == expected, "{codec:?}");
    }
}

#[test]
fn output_bytes_are_independent_of_thread_count() {
    let contract = compile_contract("key: [id]\nfields: { id: int32 }");
    let input: String =
        (0..300_000).map(|row| format!("{{\"id\":{}}}\n", if row % 50_000 == 7 { 1 } else { row })).collect();
    let [single_threaded, multi_threaded] = [1, 5].map(|threads| {
        let directory = tempfile::tempdir().unwrap();
        let published = contract
            .admit()
            .reader("in", input.as_bytes())
            .threads(threads)
            .keep_rejected(false)
            .publish(&directory)
            .unwrap();
        assert_eq!(read_table(directory.path(), "t").height(), 300_000 - 6);
        published.manifest
    });
    assert_eq!(single_threaded, multi_threaded);
}

#[test]
fn null_values_match_non_finite_floats_of_a_table() {
    let frame = df!("v" => [Some(f64::NAN), Some(2.0), None, Some(f64::INFINITY)]).unwrap();
    for (type_keys, expected) in [("float64", "null, 2.0, null"), ("int8, coerce: numbers", "null, 2, null")]
    {
        let contract = compile_contract(&format!(
            "fields: {{ v: {{ type: {type_keys}, nullable: true, null_values: [NaN] }} }}"
        ));
        let batch = contract.admit().frame("in", &frame).collect().unwrap();
        assert_eq!(format_column(batch.main(), "v"), expected);
        assert_eq!(list_rejections(&batch), ["4 range v"]);
    }
}

#[test]
fn flatten_without_prefix_keeps_outer_prefixes_and_its_own_flag() {
    let body = "key: [data.id]
fields:
  data:
    type: struct
    flatten: true
    prefix: false
    fields:
      id: int8
      tags: { type: list, table: tags, of: string }
      home:
        type: struct
        flatten: true
        fields: { geo: { type: struct, optional: true, flatten: true, prefix: false, fields: { lat: int8 } } }";
    let batch = admit_ndjson(body, r#"{"data":{"id":1,"tags":["a"],"home":{"geo":{"lat":59}}}}"#);
    let names: Vec<_> = batch.tables().map(|(_, table)| format_column_names(table)).collect();
    assert_eq!(names, ["source_file source_line id tags_count has_home_geo home_lat", "id tags_index value"]);
    assert_eq!(format_column(batch.main(), "home_lat"), "59");
}
