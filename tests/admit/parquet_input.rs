//! Parquet files as other programs write them: each is read exactly, or refused by name.

use bytes::Bytes;
use parquet::column::writer::ColumnWriter;
use parquet::data_type::{ByteArray, Int96};
use parquet::file::metadata::{KeyValue, ParquetMetaData, ParquetMetaDataReader, ParquetMetaDataWriter};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use crate::support::{admit_file, admit_ndjson, assert_error, assert_records, describe_tables};

const UNIX_EPOCH_JULIAN_DAY: i32 = 2_440_588;

/// The non-null values of a leaf column.
enum Values<'a> {
    Int32(&'a [i32]),
    Int64(&'a [i64]),
    /// Days since 1970, and nanoseconds since midnight.
    Int96(&'a [(i32, u64)]),
    Bytes(&'a [&'a [u8]]),
}

/// A leaf column's values, definition levels and repetition levels.
struct Leaf<'a>(Values<'a>, &'a [i16], &'a [i16]);

fn build_required_leaf(values: Values<'_>) -> Leaf<'_> {
    Leaf(values, &[], &[])
}

/// A file of one row group, whose schema has `fields`.
fn write_parquet(fields: &str, metadata: &[(&str, &str)], leaves: &[Leaf<'_>]) -> Vec<u8> {
    let schema = parse_message_type(&format!("message schema {{ {fields} }}")).unwrap();
    let metadata = metadata.iter().map(|&(key, value)| KeyValue::new(key.to_owned(), value.to_owned()));
    let properties = WriterProperties::builder()
        .set_dictionary_enabled(false)
        .set_key_value_metadata(Some(metadata.collect()));
    let mut file = SerializedFileWriter::new(Vec::new(), schema.into(), properties.build().into()).unwrap();
    let mut row_group = file.next_row_group().unwrap();
    for Leaf(values, definitions, repetitions) in leaves {
        let definitions = Some(*definitions).filter(|levels| !levels.is_empty());
        let repetitions = Some(*repetitions).filter(|levels| !levels.is_empty());
        let mut column = row_group.next_column().unwrap().unwrap();
        let result = match (column.untyped(), values) {
            (ColumnWriter::Int32ColumnWriter(writer), Values::Int32(values)) => {
                writer.write_batch(values, definitions, repetitions)
            }
            (ColumnWriter::Int64ColumnWriter(writer), Values::Int64(values)) => {
                writer.write_batch(values, definitions, repetitions)
            }
            (ColumnWriter::Int96ColumnWriter(writer), Values::Int96(values)) => {
                let encode = |&(days, nanoseconds): &(i32, u64)| {
                    let julian_day = (days + UNIX_EPOCH_JULIAN_DAY).cast_unsigned();
                    Int96::from(vec![nanoseconds as u32, (nanoseconds >> 32) as u32, julian_day])
                };
                writer.write_batch(&Vec::from_iter(values.iter().map(encode)), definitions, repetitions)
            }
            (ColumnWriter::ByteArrayColumnWriter(writer), Values::Bytes(values)) => {
                let values: Vec<_> = values.iter().map(|&bytes| bytes.into()).collect();
                writer.write_batch(&values, definitions, repetitions)
            }
            (ColumnWriter::FixedLenByteArrayColumnWriter(writer), Values::Bytes(values)) => {
                let values: Vec<_> = values.iter().map(|&bytes| ByteArray::from(bytes).into()).collect();
                writer.write_batch(&values, definitions, repetitions)
            }
            _ => panic!("the values don't have the column's physical type"),
        };
        result.unwrap();
        column.close().unwrap();
    }
    row_group.close().unwrap();
    file.into_inner().unwrap()
}

#[test]
fn legacy_lists_keep_their_elements() {
    let body = "fields: { v: { type: list, of: int32 } }";
    let expected = "{\"v\":[1,2]}\n{\"v\":[]}\n{\"v\":[3]}";
    let leaves = [Leaf(Values::Int32(&[1, 2, 3]), &[1, 1, 0, 1], &[0, 1, 0, 0])];
    for fields in ["repeated int32 v;", "required group v (LIST) { repeated int32 array; }"] {
        assert_records(body, "in.parquet", &write_parquet(fields, &[], &leaves), expected);
    }

    let body = "fields: { v: { type: list, of: { type: struct, fields: { n: int32 } } } }";
    let expected = "{\"v\":[{\"n\":1},{\"n\":2}]}\n{\"v\":[]}\n{\"v\":[{\"n\":3}]}";
    for fields in [
        "repeated group v { required int32 n; }",
        "required group v (LIST) { repeated group array { required int32 n; } }",
        "required group v (LIST) { repeated group v_tuple { required int32 n; } }",
    ] {
        assert_records(body, "in.parquet", &write_parquet(fields, &[], &leaves), expected);
    }

    let fields = "required group v (LIST) { repeated group array (LIST) { repeated int32 array; } }";
    let file = write_parquet(fields, &[], &[Leaf(Values::Int32(&[1, 2, 3]), &[2, 2, 2], &[0, 2, 1])]);
    let body = "fields: { v: { type: list, of: { type: list, of: int32 } } }";
    assert_records(body, "in.parquet", &file, r#"{"v":[[1,2],[3]]}"#);
}

#[test]
fn legacy_maps_may_name_their_members_freely() {
    let leaves = [
        Leaf(Values::Bytes(&[b"a", b"b"]), &[1, 1, 0], &[0, 1, 0]),
        Leaf(Values::Int32(&[1, 2]), &[1, 1, 0], &[0, 1, 0]),
    ];
    for annotation in ["MAP", "MAP_KEY_VALUE"] {
        let fields = format!(
            "required group v ({annotation}) {{ repeated group map {{ required binary k (UTF8); required int32 n; }} }}"
        );
        let file = write_parquet(&fields, &[], &leaves);
        assert_records(
            "fields: { v: { type: map, of: int32 } }",
            "in.parquet",
            &file,
            "{\"v\":{\"a\":1,\"b\":2}}\n{\"v\":{}}",
        );
    }
}

#[test]
fn logical_types_are_read_as_their_values() {
    let fields =
        "required binary j (JSON); required binary e (ENUM); required fixed_len_byte_array(16) u (UUID);
        required fixed_len_byte_array(2) h (FLOAT16); required fixed_len_byte_array(20) d (DECIMAL(9, 2));";
    let uuid: Vec<u8> = (0xa0..0xb0).collect();
    let values: [&[&[u8]]; 5] = [&[b"[1]"], &[b"RED"], &[&uuid], &[&[0x00, 0xbe]], &[&[0xff; 20]]];
    let file = write_parquet(fields, &[], &values.map(|bytes| build_required_leaf(Values::Bytes(bytes))));
    let body = "fields: { j: json, e: { type: enum, values: [RED] }, u: string, h: float32,
        d: { type: decimal, precision: 9, scale: 2 } }";
    let expected = r#"{"j":[1],"e":"RED","u":"a0a1a2a3-a4a5-a6a7-a8a9-aaabacadaeaf","h":-1.5,"d":-0.01}"#;
    assert_records(body, "in.parquet", &file, expected);
}

#[test]
fn invalid_utf8_is_an_error_in_every_text_type() {
    for annotation in ["UTF8", "JSON", "ENUM"] {
        let leaves = [build_required_leaf(Values::Bytes(&[b"\xff"]))];
        let file = write_parquet(&format!("required binary v ({annotation});"), &[], &leaves);
        assert_error("fields: { v: string }", "in.parquet", &file, &["`v`", "UTF-8"]);
    }
}

#[test]
fn int96_is_read_exactly_in_the_unit_of_its_field() {
    let write =
        |value| write_parquet("required int96 v;", &[], &[build_required_leaf(Values::Int96(&[value]))]);
    let microseconds = "fields: { v: datetime }";
    let nanoseconds = "fields: { v: { type: datetime, unit: ns, zone: none } }";

    let year_9999 = write((2_932_896, 1000));
    assert_records(microseconds, "in.parquet", &year_9999, r#"{"v":"9999-12-31T00:00:00.000001Z"}"#);
    assert_error(nanoseconds, "in.parquet", &year_9999, &["`v`", "too far from 1970"]);

    let year_1969 = write((-1, 1));
    assert_records(nanoseconds, "in.parquet", &year_1969, r#"{"v":"1969-12-31T00:00:00.000000001"}"#);
    assert_error(microseconds, "in.parquet", &year_1969, &["`v`", "more precise"]);
}

#[test]
fn interval_without_months_is_a_duration() {
    let write_interval = |parts: [i32; 3]| {
        let bytes = parts.map(i32::to_le_bytes).concat();
        let fields = "required fixed_len_byte_array(12) v (INTERVAL);";
        write_parquet(fields, &[], &[build_required_leaf(Values::Bytes(&[&bytes]))])
    };
    let body = "fields: { v: duration }";
    assert_records(body, "in.parquet", &write_interval([0, 2, 1500]), r#"{"v":"P2DT1.5S"}"#);
    assert_error(body, "in.parquet", &write_interval([1, 0, 0]), &["`v`", "months"]);
    assert_error(body, "in.parquet", &write_interval([0, -1, 0]), &["`v`", "negative"]);
}

#[test]
fn spark_legacy_dates_are_rebased() {
    let write = |metadata, days| {
        write_parquet("required int32 v (DATE);", &[metadata], &[build_required_leaf(Values::Int32(days))])
    };
    let body = "fields: { v: date }";
    let marker = ("org.apache.spark.legacyDateTime", "");
    for metadata in [marker, ("org.apache.spark.version", "2.4.8")] {
        let expected = "{\"v\":\"0001-01-01\"}\n{\"v\":\"1582-10-04\"}\n{\"v\":\"1582-10-15\"}";
        assert_records(body, "in.parquet", &write(metadata, &[-719_164, -141_428, -141_427]), expected);
    }
    let corrected = write(("org.apache.spark.version", "3.5.1"), &[-141_428]);
    assert_records(body, "in.parquet", &corrected, r#"{"v":"1582-10-14"}"#);
    assert_error(body, "in.parquet", &write(marker, &[-171_596]), &["`v`", "1500-02-29"]);
}

#[test]
fn spark_legacy_timestamps_before_1900_are_refused() {
    let body = "fields: { v: datetime }";
    let write_int96 = |days| {
        let metadata = [("org.apache.spark.legacyINT96", "")];
        write_parquet("required int96 v;", &metadata, &[build_required_leaf(Values::Int96(&[(days, 0)]))])
    };
    let write_int64 = |days: i32| {
        let microseconds = [i64::from(days) * 86_400_000_000];
        let metadata = [("org.apache.spark.legacyDateTime", "")];
        write_parquet(
            "required int64 v (TIMESTAMP_MICROS);",
            &metadata,
            &[build_required_leaf(Values::Int64(&microseconds))],
        )
    };
    for write in [write_int96, write_int64] {
        assert_records(body, "in.parquet", &write(-25_567), r#"{"v":"1900-01-01T00:00:00Z"}"#);
        assert_error(body, "in.parquet", &write(-25_568), &["`v`", "legacy calendar"]);
    }
}

#[test]
fn dropped_columns_and_members_are_counted_but_not_decoded() {
    let fields = "required binary text (UTF8); required fixed_len_byte_array(12) span (INTERVAL);
        optional group s { required binary text (UTF8); required int32 n; }
        optional group t { required int32 time (TIME_MILLIS); required binary text (UTF8); }";
    let leaves = [
        build_required_leaf(Values::Bytes(&[b"\xff", b"\xff"])),
        build_required_leaf(Values::Bytes(&[&[0; 12], &[0; 12]])),
        Leaf(Values::Bytes(&[b"\xff"]), &[1, 0], &[]),
        Leaf(Values::Int32(&[7]), &[1, 0], &[]),
        Leaf(Values::Int32(&[-1]), &[0, 1], &[]),
        Leaf(Values::Bytes(&[b"\xff"]), &[0, 1], &[]),
    ];
    let body = "unknown: drop\nfields:
  s: { type: struct, nullable: true, unknown: drop, fields: { n: int32 } }
  t: { type: struct, nullable: true, unknown: drop, fields: { n: { type: int32, optional: true } } }";
    let actual = admit_file(body, "in.parquet", &write_parquet(fields, &[], &leaves)).unwrap();
    let expected = admit_ndjson(
        body,
        r#"{"text":0,"span":0,"s":{"text":0,"n":7},"t":null}
        {"text":0,"span":0,"s":null,"t":{"time":0,"text":0}}"#,
    );
    assert_eq!(describe_tables(&actual), describe_tables(&expected));
    assert_eq!(actual.counts(), expected.counts());
    assert_eq!(actual.manifest().dropped_paths, expected.manifest().dropped_paths);
}

/// The offset of the footer of a Parquet file.
fn find_footer(file: &[u8]) -> usize {
    let trailer = file.last_chunk::<8>().unwrap();
    file.len() - 8 - u32::from_le_bytes(*trailer.first_chunk().unwrap()) as usize
}

#[test]
fn row_counts_are_checked_against_the_pages() {
    let file = write_parquet("required int32 v;", &[], &[build_required_leaf(Values::Int32(&[1; 37]))]);
    // Each count is a Thrift field header and a zigzag integer: the file's, the column's and the row group's.
    let offsets: Vec<_> =
        (find_footer(&file)..file.len()).filter(|&offset| file[offset..].starts_with(&[0x16, 74])).collect();
    assert_eq!(offsets.len(), 3);
    let replace_counts = |counts: [u8; 3]| {
        let mut file = file.clone();
        for (offset, count) in offsets.iter().zip(counts) {
            file[offset + 1] = count * 2;
        }
        file
    };
    let body = "fields: { v: int32 }";
    assert_records(body, "in.parquet", &replace_counts([0, 37, 37]), &"{\"v\":1}\n".repeat(37));
    assert_error(body, "in.parquet", &replace_counts([38, 37, 37]), &["38 rows", "37"]);
    assert_error(body, "in.parquet", &replace_counts([0, 37, 0]), &["0 rows", "37 values"]);
    for count in [36, 38] {
        assert_error(body, "in.parquet", &replace_counts([count; 3]), &["`v`", &format!("{count} rows")]);
    }
}

#[test]
fn page_checksums_are_verified() {
    let plain = write_parquet("required int32 v;", &[], &[build_required_leaf(Values::Int32(&[7]))]);
    let metadata = ParquetMetaDataReader::new().parse_and_finish(&Bytes::from(plain.clone())).unwrap();
    let chunk = metadata.row_group(0).column(0);
    let mut file = plain[..4 + chunk.compressed_size() as usize].to_vec();

    // The crate writes no CRC, so it is inserted as field 4 of the page header, a zigzag varint.
    let mut checksum = flate2::Crc::new();
    checksum.update(&7_i32.to_le_bytes());
    let zigzag = (checksum.sum() << 1) ^ (checksum.sum().cast_signed() >> 31).cast_unsigned();
    let varint = [0, 7, 14, 21, 28].map(|shift| (zigzag >> shift) as u8 & 0x7f | u8::from(shift < 28) << 7);
    assert_eq!(file[10], 0x2c, "field 5 follows field 3");
    file.splice(10..11, [&[0x15], &varint[..], &[0x1c]].concat());
    let value_offset = file.len() - 4;
    let chunk =
        chunk.clone().into_builder().set_total_compressed_size(file.len() as i64 - 4).build().unwrap();
    let row_group =
        metadata.row_group(0).clone().into_builder().set_column_metadata(vec![chunk]).build().unwrap();
    let metadata = ParquetMetaData::new(metadata.file_metadata().clone(), vec![row_group]);
    ParquetMetaDataWriter::new(&mut file, &metadata).finish().unwrap();

    assert_records("fields: { v: int32 }", "in.parquet", &file, r#"{"v":7}"#);
    file[value_offset] = 8;
    assert_error("fields: { v: int32 }", "in.parquet", &file, &["`v`", "CRC"]);
}
