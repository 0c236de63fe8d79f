//! The `binary` type: base64 in text, and bytes in tables.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, BinaryArray, BinaryViewArray, FixedSizeBinaryArray, LargeBinaryArray, RecordBatch,
};
use indenture::Batch;

use crate::arrow_input::write_each_format;
use crate::support::{
    admit_file, admit_ndjson, assert_error, assert_records, assert_verdicts, list_rejections, restore_input,
};

fn list_values(batch: &Batch) -> Vec<Option<&[u8]>> {
    batch.main().column("v").unwrap().binary().unwrap().iter().collect()
}

#[test]
fn base64_is_stored_as_bytes_and_restored_unchanged() {
    let body = "fields: { v: { type: binary, nullable: true } }";
    let input = "{\"v\":\"AP8=\"}\n{\"v\":null}\n{\"v\":\"\"}\n{\"v\":\"+/+/\"}\n";
    let expected: [Option<&[u8]>; 4] = [Some(b"\x00\xff"), None, Some(b""), Some(b"\xfb\xff\xbf")];
    assert_eq!(list_values(&admit_ndjson(body, input)), expected);
    assert_eq!(restore_input(body, "in.ndjson", input.as_bytes()), input);
}

#[test]
fn only_canonical_base64_within_the_byte_lengths_is_accepted() {
    let cases = [
        ("\"AP8\"", "!format"),
        ("\"AP9=\"", "!format"),
        ("\"-_-_\"", "!format"),
        ("\"AP8=\\n\"", "!format"),
        ("\"é===\"", "!format"),
        ("1234", "!type"),
        ("[0,255]", "!type"),
        ("\"AA==\"", "!length"),
        ("\"AAAA\"", "!length"),
    ];
    assert_verdicts("type: binary, min_length: 2, max_length: 2", &cases);
}

#[test]
fn quoted_empty_cell_is_empty_and_unquoted_empty_cell_is_null() {
    let body = "fields: { id: int8, v: { type: binary, nullable: true } }";
    for header in ["id,v", "\"id\",\"v\""] {
        let csv = format!("{header}\n1,\"\"\n2,\n3,1234\n");
        let expected: [Option<&[u8]>; 3] = [Some(b""), None, Some(b"\xd7\x6d\xf8")];
        assert_eq!(list_values(&admit_file(body, "in.csv", csv.as_bytes()).unwrap()), expected);
    }
}

#[test]
fn every_arrow_layout_is_read_as_bytes_and_never_as_a_string() {
    let values: [Option<&[u8]>; 2] = [Some(b"\x00\xff"), None];
    let arrays: [ArrayRef; 4] = [
        Arc::new(BinaryArray::from_iter(values)),
        Arc::new(LargeBinaryArray::from_iter(values)),
        Arc::new(BinaryViewArray::from_iter(values)),
        Arc::new(FixedSizeBinaryArray::try_from_sparse_iter_with_size(values.into_iter(), 2).unwrap()),
    ];
    for array in arrays {
        for (name, file) in write_each_format(&RecordBatch::try_from_iter([("v", array)]).unwrap()) {
            let expected = "{\"v\":\"AP8=\"}\n{\"v\":null}";
            assert_records("fields: { v: { type: binary, nullable: true } }", name, &file, expected);
            assert_error("fields: { v: { type: string, nullable: true } }", name, &file, &["`v` is Binary"]);
            let batch = admit_file("fields: { v: { type: binary, max_length: 1 } }", name, &file).unwrap();
            assert_eq!(list_rejections(&batch), ["1 length v", "2 null v"]);
        }
    }
}

#[test]
fn key_fields_with_zero_bytes_are_not_confused() {
    let body = "key: [a, b]\nfields: { a: binary, b: binary }";
    // The bytes are 00 | 00, then 00 00 | empty, empty | 00 00, ff | empty, and the first again.
    let keys = [("AA==", "AA=="), ("AAA=", ""), ("", "AAA="), ("/w==", ""), ("AA==", "AA==")];
    let input = keys.map(|(a, b)| format!("{{\"a\":\"{a}\",\"b\":\"{b}\"}}\n")).concat();
    assert_eq!(list_rejections(&admit_ndjson(body, input)), ["5 duplicate_key a"]);
}

#[test]
fn unique_and_is_null_read_binary_values() {
    let body =
        "fields: { v: { type: binary, optional: true }, all: { type: list, of: binary, unique: true } }
checks: { given: '!is_null(v)' }";
    let input = r#"{"v":"","all":["AA==","AAA="]}
        {"v":"","all":["AA==","AA=="]}
        {"all":[]}"#;
    assert_eq!(list_rejections(&admit_ndjson(body, input)), ["2 unique all", "3 check given"]);
}

#[test]
fn declared_type_takes_precedence_over_the_built_in_of_that_name() {
    let body = "types: { binary: { type: int8, min: 0, max: 1 }, duration: { type: duration, unit: ms } }
fields: { a: binary, b: duration }";
    let input = "{\"a\":1,\"b\":\"PT1S\"}\n{\"a\":\"AA==\",\"b\":\"PT1S\"}\n{\"a\":0,\"b\":\"PT0.0001S\"}";
    assert_eq!(list_rejections(&admit_ndjson(body, input)), ["2 type a", "3 precision b"]);
}
