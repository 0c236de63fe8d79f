//! Text that is not UTF-8.

use crate::support::Sandbox;

fn encode_utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn utf16_is_read_in_every_text_format_compressed_or_piped() {
    let inputs = [
        ("tsv", "id\tname\r\n1\tŁódź\r\nx\t東京\r\n", "id\tname\nx\t東京\n"),
        ("ndjson", "{\"id\":1,\"name\":\"Łódź\"}\r\n{\"name\":\"東京\"}\r\n", "{\"name\":\"東京\"}\n"),
        ("json", "[{\"id\":1,\"name\":\"Łódź\"},\r\n{\"name\":\"東京\"}]", "{\"name\":\"東京\"}\n"),
    ];
    for (format, text, expected_rejects) in inputs {
        let sandbox = Sandbox::new();
        sandbox.write(
            "t.yaml",
            encode_utf16("contract: t\r\nversion: 1.0.0\r\nfields: { id: int64, name: string }"),
        );
        sandbox.write(&format!("in.{format}"), encode_utf16(text));
        sandbox.run(&format!("gzip -k in.{format}"), 0);
        for input in
            [format!("in.{format}"), format!("in.{format}.gz"), format!("- --from {format} < in.{format}")]
        {
            sandbox.run(&format!("indenture admit t.yaml --out out --overwrite --max-rejects 1 {input}"), 0);
            assert_eq!(sandbox.run("indenture restore out", 0).stdout, "{\"id\":1,\"name\":\"Łódź\"}\n");
            assert_eq!(sandbox.run("indenture rejects out --raw", 0).stdout, expected_rejects);
            assert!(sandbox.run(&format!("indenture infer {input}"), 0).stdout.contains("name: string"));
            assert!(sandbox.run(&format!("indenture drift t.yaml {input}"), 1).stdout.contains("2 records"));
        }
    }
}

#[test]
fn utf16_pivot_table_is_packed() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("pivot: { index: { city: string }, metrics: [a], values: { value: int8 } }");
    sandbox.write("long.csv", encode_utf16("city,metric,value\r\nŁódź,a,1\r\n"));
    sandbox.run("indenture pack t.yaml long.csv --out wide && indenture unpack wide --out back.ndjson", 0);
    assert_eq!(sandbox.read("back.ndjson"), "{\"city\":\"Łódź\",\"metric\":\"a\",\"value\":1}\n");
}

#[test]
fn truncated_utf16_stops_the_run() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("fields: { id: int64 }");
    sandbox.write("in.csv", &encode_utf16("id\n12")[..11]);
    let output = sandbox.run("indenture admit t.yaml in.csv --out out", 2);
    assert_eq!(output.stderr, "error: can't read in.csv: it is not valid UTF-16LE at byte 11\n");
    assert!(sandbox.find_entries("out").is_empty());
}

#[test]
fn rejects_of_a_declared_encoding_can_be_admitted_again() {
    for (block, flag) in [("csv: { encoding: windows-1252 }", ""), ("", "--encoding latin1")] {
        let sandbox = Sandbox::new();
        sandbox.write_contract(&format!("{block}\nfields: {{ größe: int64, ort: string }}"));
        sandbox.write("in.csv", b"gr\xf6\xdfe,ort\n1,Bonn\nx,K\xf6ln\n");
        sandbox.run(&format!("indenture admit t.yaml in.csv --out out --max-rejects 1 {flag}"), 0);
        sandbox.run("indenture rejects out --raw | sed s/^x/2/ > again.csv", 0);
        sandbox.run(&format!("indenture admit t.yaml again.csv --out again {flag}"), 0);
        assert_eq!(sandbox.run("indenture restore again", 0).stdout, "{\"größe\":2,\"ort\":\"Köln\"}\n");
    }
}
