//! What a run reports about unknown fields and long lists of violations.

use indenture::Violations;

use crate::support::{admit_ndjson, compile_contract, list_rejections};

#[test]
fn dropped_fields_are_named_by_path() {
    let body = "unknown: drop\nfields: { items: { type: list, of: { type: struct, fields: { a: int64 } } } }";
    let input = "{\"items\":[{\"a\":1,\"b\":2}],\"note\":1}\n{\"items\":[],\"ann@example.com\":1,\"note\":2}";
    for chunk_bytes in [1, 1 << 20] {
        let manifest = compile_contract(body)
            .admit()
            .reader("in", input.as_bytes())
            .chunk_bytes(chunk_bytes)
            .report()
            .unwrap();
        assert_eq!(manifest.dropped_keys, 4);
        assert_eq!(manifest.dropped_paths, ["[?]", "items[].b", "note"]);
    }
}

#[test]
fn unknown_field_is_redacted_but_unknown_column_is_named() {
    let batch = admit_ndjson("fields: { id: int64 }", "{\"id\":1,\"Ann Lee\":1}\n{\"id\":1,\"discount\":1}");
    assert_eq!(list_rejections(&batch), ["1 extra_key [?]", "2 extra_key discount"]);

    let csv = "id,Order Date\n1,x\n".as_bytes();
    let batch = compile_contract("fields: { id: int64 }").admit().reader("in.csv", csv).collect().unwrap();
    assert_eq!(list_rejections(&batch), [r#"2 extra_key ["Order Date"]"#]);
}

#[test]
fn truncated_violation_list_is_marked() {
    for (element_count, is_truncated) in [(Violations::MAX, false), (Violations::MAX + 1, true)] {
        let input = format!("{{\"l\":[{}]}}", vec!["true"; element_count].join(","));
        let batch = admit_ndjson("fields: { l: { type: list, of: int64 } }", input);
        let rejection = &batch.rejected()[0];
        let mut json = String::new();
        rejection.write_json(&mut json);
        assert_eq!(rejection.violations.len(), Violations::MAX);
        assert_eq!(rejection.violations.is_truncated(), is_truncated);
        assert_eq!(rejection.to_string().ends_with("violations are listed)"), is_truncated);
        assert_eq!(json.ends_with(",\"truncated\":true}"), is_truncated);
    }
}
