//! Lines, files, directories and their limits.

use std::fs;
use std::io::Write;

use sha2::{Digest, Sha256};

use crate::support::{admit_ndjson, assert_records, compile_contract, format_column, list_rejections};

const JSON_FIELD: &str = "fields: { v: json }";

fn compress_gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn ndjson_accepts_byte_order_mark_crlf_and_blank_lines() {
    let batch = admit_ndjson(JSON_FIELD, "\u{feff}{\"v\":1}\r\n\r\n \t\n{ \"v\" :\t2 }\r\n{}\r\n{\"v\":3}");
    assert_eq!(format_column(batch.main(), "source_line"), "1, 4, 6");
    assert_eq!(batch.counts().blank, 2);
    let rejection = &batch.rejected()[0];
    assert_eq!(
        (rejection.line, rejection.offset, rejection.sha256),
        (5, Some(30), Some(Sha256::digest("{}\r\n").into()))
    );
}

#[test]
fn oversize_record_is_hashed_and_kept_for_every_chunk_size() {
    let build_record = |length: usize| format!("{{\"v\":\"{}\"}}", "x".repeat(length - 8));
    let lines = [
        build_record(100) + "\r\n",
        build_record(101) + "\n",
        build_record(10) + "\n",
        build_record(9000) + "\r\n",
        build_record(10) + "\n",
        build_record(500),
    ];
    let contract = compile_contract(JSON_FIELD);
    let input = lines.concat();
    for chunk_bytes in [1, 7, 101, 1 << 20] {
        let build_admission =
            || contract.admit().reader("in", input.as_bytes()).max_record_bytes(100).chunk_bytes(chunk_bytes);
        let batch = build_admission().collect().unwrap();
        assert_eq!(list_rejections(&batch), ["2 too_long", "4 too_long", "6 too_long"]);
        assert_eq!(format_column(batch.main(), "source_line"), "1, 3, 5");
        for rejection in batch.rejected() {
            let index = rejection.line as usize - 1;
            assert_eq!(rejection.sha256, Some(Sha256::digest(&lines[index]).into()));
            assert_eq!(rejection.offset, Some(lines[..index].concat().len() as u64));
        }
        let directory = tempfile::tempdir().unwrap();
        build_admission().keep_rejected(true).publish(&directory).unwrap();
        assert_eq!(
            fs::read_to_string(directory.path().join("rejected.raw")).unwrap(),
            [&*lines[1], &lines[3], &lines[5], "\n"].concat()
        );
    }
}

#[test]
fn directory_input_reads_data_files_in_name_order() {
    let directory = tempfile::tempdir().unwrap();
    let write_file = |name: &str, bytes: &[u8]| fs::write(directory.path().join(name), bytes).unwrap();
    fs::create_dir(directory.path().join("c")).unwrap();
    write_file("d.ndjson", b"");
    write_file("c/x.NDJSON.zst", &zstd::encode_all(&b"{\"v\":4}"[..], 1).unwrap());
    write_file("b.jsonl.gz", &[compress_gzip("{\"v\":2}\n"), compress_gzip("{\"v\":3}\n")].concat());
    write_file("a.ndjson", b"{\"v\":1}");
    write_file(".hidden.ndjson", b"{\"v\":0}");
    write_file("notes.txt", b"not data");
    let batch = compile_contract(JSON_FIELD).admit().file(directory.path()).collect().unwrap();
    assert_eq!(format_column(batch.main(), "v"), r#""1", "2", "3", "4""#);
    assert_eq!(format_column(batch.main(), "source_line"), "1, 1, 2, 1");
    assert_eq!(batch.manifest().sources.iter().map(|source| source.lines).collect::<Vec<_>>(), [1, 2, 1, 0]);
    assert_eq!(batch.manifest().skipped, [directory.path().join("notes.txt").to_str().unwrap()]);

    let error = compile_contract(JSON_FIELD)
        .admit()
        .file(directory.path())
        .file(directory.path().join("./a.ndjson"))
        .report()
        .unwrap_err();
    assert!(error.to_string().contains("a.ndjson is given twice"), "{error}");
}

#[test]
fn truncated_archive_stops_run_and_publishes_nothing() {
    let text: String = (0..5000).map(|row| format!("{{\"v\":{row}}}\n")).collect();
    for (name, bytes) in
        [("in.gz", compress_gzip(&text)), ("in.zst", zstd::encode_all(text.as_bytes(), 1).unwrap())]
    {
        for length in [0, 5, bytes.len() / 2, bytes.len() - 1] {
            let directory = tempfile::tempdir().unwrap();
            let error = compile_contract(JSON_FIELD)
                .admit()
                .reader(name, &bytes[..length])
                .publish(directory.path().join("out"))
                .unwrap_err();
            assert!(error.to_string().starts_with(&format!("can't read {name}: ")), "{error}");
            assert_eq!(fs::read_dir(&directory).unwrap().count(), 0);
        }
    }
}

#[test]
fn rejections_are_counted_by_path_up_to_a_limit() {
    let input: String = (0..1500)
        .map(|row| format!("{{\"l\":[1,{}\"x\"]}}\n{{\"l\":[],\"k{row}\":1}}\n", "1,".repeat(row % 3)))
        .collect();
    let batch = admit_ndjson("fields: { l: { type: list, of: int8 } }", input);
    let rejection_counts = &batch.manifest().rejections;
    assert_eq!(
        rejection_counts[..2].iter().map(|entry| (&*entry.path, entry.count)).collect::<Vec<_>>(),
        [("l[]", 1500), ("*", 501)]
    );
    assert_eq!(rejection_counts.iter().map(|entry| entry.count).sum::<u64>(), 3000);
}

#[test]
fn zstd_input_may_have_a_long_window() {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.window_log(28).unwrap();
    encoder.write_all(br#"{"v":1}"#).unwrap();
    // A flush writes the frame header before the size is known, so that the window is not reduced.
    encoder.flush().unwrap();
    assert_records("fields: { v: int32 }", "in.ndjson.zst", &encoder.finish().unwrap(), r#"{"v":1}"#);
}
