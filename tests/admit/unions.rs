//! Tagged unions: verdicts, tables, and the forms that each input format gives them.

use indenture::polars::prelude::*;
use indenture::{Batch, Contract};

use crate::support::{
    admit_ndjson, assert_error, assert_records, compile_contract, describe_tables, format_column,
    format_column_names, list_rejections,
};

const PAYMENT: &str = "fields:
  payment:
    type: union
    tag: kind
    fields: { cents: { type: int64, default: 0 } }
    variants:
      card: { fields: { last4: { type: string, min_length: 4 } } }
      transfer: { fields: { iban: string } }
      cash: {}";

const EVENTS: &str = "key: [id]
fields: { id: int64 }
tag: type
variants:
  click: { table: clicks, fields: { url: string, note: { type: string, nullable: true } } }
  purchase: { table: purchases, fields: { cents: int64, note: { type: string, optional: true } } }
  ping: {}";

const EVENT_RECORDS: &str = r#"{"id":1,"type":"click","url":"a","note":null}
{"cents":5,"id":2,"type":"purchase"}
{"id":3,"type":"ping"}
{"id":4,"type":"purchase","cents":6,"note":"n"}"#;

const EXTERNAL: &str = "variants: { card: { fields: { last4: string } }, cash: {} }";

/// Formats every violation of `json` as `CODE PATH`.
fn format_violations(contract: &Contract, json: &str) -> String {
    let Err(violations) = contract.check_json(json) else { return "ok".to_owned() };
    let descriptions = violations.iter().map(|violation| format!("{} {}", violation.code, violation.path));
    descriptions.map(|text| text.trim_end().to_owned()).collect::<Vec<_>>().join(", ")
}

fn get_table<'a>(batch: &'a Batch, name: &str) -> &'a DataFrame {
    batch.tables().find(|(table_name, _)| *table_name == name).unwrap().1
}

fn admit_frame(body: &str, frame: &DataFrame) -> Batch {
    compile_contract(body).admit().frame("in", frame).collect().unwrap()
}

#[test]
fn union_is_stored_as_a_tag_and_a_struct_for_each_variant_with_fields() {
    let input = r#"{"payment":{"kind":"card","last4":"1234"}}
{"payment":{"iban":"X1","cents":5,"kind":"transfer"}}
{"payment":{"kind":"cash"}}"#;
    assert_eq!(
        format_column(admit_ndjson(PAYMENT, input).main(), "payment"),
        r#"{0, "card", {"1234"}, null}, {5, "transfer", null, {"X1"}}, {0, "cash", null, null}"#
    );
}

#[test]
fn violation_is_reported_against_the_selected_variant_by_its_input_path() {
    let contract = compile_contract(PAYMENT);
    for (payment, expected) in [
        (r#"{"last4":"12","kind":"card"}"#, "length payment.last4"),
        (r#"{"last4":"1234","k\u0069nd" : "c\u0061rd"}"#, "ok"),
        (r#"{"kind":"card"}"#, "missing payment.last4"),
        (r#"{"kind":"cash","iban":"X1"}"#, "extra_key payment.iban"),
        (r#"{"kind":"other","iban":1}"#, "enum payment.kind"),
        (r#"{"iban":1,"kind":7}"#, "type payment.kind"),
        (r#"{"iban":1,"kind":null}"#, "null payment.kind"),
        (r#"{"last4":{"kind":"card"}}"#, "missing payment.kind"),
        ("{}", "missing payment.kind"),
        (r#"{"kind":"cash","kind":"card"}"#, "repeated_key payment.kind"),
        (r#"{"kind":"transfer","iban":"X1","kind":"transfer"}"#, "repeated_key payment.kind"),
        (r#"{"iban":1,"cents":"5","kind":"transfer"}"#, "type payment.cents, type payment.iban"),
        (r#""cash""#, "type payment"),
        (r#"{"kind":"cash",{}}"#, "json_syntax"),
        (r#"{"iban":tru,"kind":"transfer"}"#, "json_syntax"),
    ] {
        assert_eq!(
            format_violations(&contract, &format!(r#"{{"payment":{payment}}}"#)),
            expected,
            "{payment}"
        );
    }
}

#[test]
fn last_member_of_a_record_is_its_tag_only_at_the_top_level() {
    let contract = compile_contract("tag: t\nvariants: { a: { fields: { x: json } }, b: {} }");
    for (json, expected) in [
        (r#"{"x":1,"t":"a"}"#, "ok"),
        (r#"{"x": 1, "t": "a"} "#, "ok"),
        (r#"{"x":{"y":1,"t":"b"}}"#, "missing t"),
        (r#"{"x":"\",\"t\":\"b"}"#, "missing t"),
        (r#"{"x":1,"t":"a","x":",\"t\":\"b"}"#, "repeated_key x"),
        (r#"{"x":1,"t":"a","t":"a"}"#, "repeated_key t"),
        (r#"{"x":1,"t":"c"}"#, "enum t"),
    ] {
        assert_eq!(format_violations(&contract, json), expected, "{json}");
    }
}

#[test]
fn externally_tagged_union_has_one_key_that_names_the_variant() {
    let contract = compile_contract(EXTERNAL);
    for (json, expected) in [
        (r#"{"card":{"last4":"1"}}"#, "ok"),
        (r#"{"card":{"last4":1}}"#, "type card.last4"),
        (r#"{"cash":null}"#, "null cash"),
        (r#"{"cash":"x"}"#, "type cash"),
        (r#"{"variant":"cash"}"#, "enum"),
        ("{}", "missing"),
        (r#"{"cash":{},"cash":{}}"#, "repeated_key cash"),
        (r#"{"cash":{},"card":{"last4":"1"}}"#, "extra_key card"),
    ] {
        assert_eq!(format_violations(&contract, json), expected, "{json}");
    }
    let batch = admit_ndjson(EXTERNAL, "{\"cash\":{}}\n{\"card\":{\"last4\":\"1\"}}");
    assert_eq!(format_column_names(batch.main()), "source_file source_line variant card");
    assert_eq!(format_column(batch.main(), "variant"), r#""cash", "card""#);
}

#[test]
fn variant_with_a_table_has_a_row_there_and_no_column() {
    let batch = admit_ndjson(EVENTS, EVENT_RECORDS);
    assert_eq!(format_column_names(batch.main()), "source_file source_line id type");
    let purchases = get_table(&batch, "purchases");
    assert_eq!(format_column_names(purchases), "id cents note");
    assert_eq!(format_column(purchases, "id"), "2, 4");
    assert_eq!(format_column(get_table(&batch, "clicks"), "url"), r#""a""#);
}

#[test]
fn unknown_fields_belong_to_the_selected_variant() {
    let body = "unknown: keep\ntag: t\nvariants: { kept: {}, dropped: { unknown: drop } }";
    let batch = admit_ndjson(body, "{\"x\":1,\"t\":\"kept\"}\n{\"y\":2,\"t\":\"dropped\"}");
    assert_eq!(format_column(batch.main(), "kept"), r#"{"{\"x\":1}"}, null"#);
    assert_eq!(batch.manifest().dropped_paths, ["y"]);
}

#[test]
fn formulas_of_a_union_read_its_variants() {
    let body = format!(
        "{EVENTS}\ncomputed: {{ is_large: purchase.cents > 5 }}\nchecks: {{ has_url: click.url != \"a\" }}"
    );
    let batch = admit_ndjson(&body, EVENT_RECORDS);
    assert_eq!(list_rejections(&batch), ["1 check has_url"]);
    assert_eq!(format_column(batch.main(), "is_large"), "false, null, true");
}

#[test]
fn csv_row_fills_only_the_columns_of_its_variant() {
    let csv = "URL,cents,id,type,note\na,,1,click,\n,5,2,purchase,\n,,3,ping,\n,6,4, purchase ,n\n";
    assert_records(EVENTS, "in.csv", csv.as_bytes(), EVENT_RECORDS);

    let csv = "id,type,url,cents\n1,purchase,b,6\n2,purchase,,x\n3,other,,\n4,,,\n5,click,a,\n";
    let batch = compile_contract(EVENTS).admit().reader("in.csv", csv.as_bytes()).collect().unwrap();
    assert_eq!(
        list_rejections(&batch),
        ["2 extra_key url", "3 type cents", "4 enum type", "5 missing type", "6 missing note"]
    );
    assert_error(EVENTS, "in.csv", b"id,url\n1,a\n", &["`type`"]);
}

#[test]
fn csv_has_a_json_column_for_each_externally_tagged_variant() {
    let csv = "card,cash\n,{}\n\"{\"\"last4\"\":\"\"1\"\"}\",\n";
    assert_records(EXTERNAL, "in.csv", csv.as_bytes(), "{\"cash\":{}}\n{\"card\":{\"last4\":\"1\"}}");
}

#[test]
fn typed_table_may_have_the_fields_of_all_variants_beside_the_tag() {
    let frame = df!(
        "id" => [1_i64, 2, 3, 4],
        "type" => ["click", "purchase", "ping", "purchase"],
        "url" => [Some("a"), None, None, None],
        "cents" => [None, Some(5_i32), None, Some(6)],
        "note" => [None, None, None, Some("n")],
    )
    .unwrap();
    assert_eq!(
        describe_tables(&admit_frame(EVENTS, &frame)),
        describe_tables(&admit_ndjson(EVENTS, EVENT_RECORDS))
    );

    let frame =
        df!("id" => [1_i64, 2, 3], "type" => ["ping", "other", "click"], "cents" => [Some(1), Some(2), None]);
    assert_eq!(
        list_rejections(&admit_frame(EVENTS, &frame.unwrap())),
        ["1 extra_key cents", "2 enum type", "3 missing url"]
    );
}

#[test]
fn column_that_no_variant_accepts_is_refused() {
    for (column, expected) in [("cents", "`cents` is String"), ("other", "no field `other`")] {
        let frame = df!("id" => [1_i64], "type" => ["ping"], column => ["x"]).unwrap();
        let error = compile_contract(EVENTS).admit().frame("in", &frame).collect().map(drop).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn struct_column_of_another_variant_must_be_null() {
    let body = "tag: t\nvariants: { a: { fields: { x: int8 } }, b: {} }";
    let mut frame =
        admit_ndjson(body, "{\"t\":\"a\",\"x\":1}\n{\"t\":\"b\"}").main().select(["t", "a"]).unwrap();
    assert_eq!(list_rejections(&admit_frame(body, &frame)), [""; 0]);
    frame.with_column(Column::new("t".into(), ["b", "a"])).unwrap();
    assert_eq!(list_rejections(&admit_frame(body, &frame)), ["1 extra_key a", "2 missing x"]);
}

#[test]
fn column_named_after_its_variant_is_matched_by_its_members() {
    let body = "unknown: drop\ntag: t\nvariants: { card: { fields: { card: { type: struct, fields: { n: int8 } } } } }";
    let input = r#"{"t":"card","card":{"n":1}}"#;
    let expected = admit_ndjson(body, input);
    let flat = admit_ndjson("fields: { t: string, card: { type: struct, fields: { n: int8 } } }", input);
    for table in [&expected, &flat] {
        assert_eq!(describe_tables(&admit_frame(body, table.main())), describe_tables(&expected));
    }
}
