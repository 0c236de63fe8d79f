//! Import and export of Avro schemas. The `apache-avro` crate confirms that each is valid.

use apache_avro::Schema;
use indenture_compiler::import::{ImportOptions, import_str};
use indenture_compiler::{compile_str, export};

use crate::support::{assert_verdicts, compile, import_exactly};

const ORDER: &str = r#"{"type": "record", "name": "shop.Order", "fields": [
  {"name": "state", "type": {"type": "enum", "name": "State", "symbols": ["OPEN", "PAID"]}, "default": "OPEN"},
  {"name": "previous", "type": ["null", "shop.State"], "default": null},
  {"name": "price", "type": {"type": "bytes", "logicalType": "decimal", "precision": 5, "scale": 2}, "default": "\u00ff"},
  {"name": "day", "type": {"type": "int", "logicalType": "date"}, "default": 1},
  {"name": "seen", "type": ["null", {"type": "long", "logicalType": "local-timestamp-millis"}], "default": null},
  {"name": "hash", "type": {"type": "fixed", "name": "Hash", "size": 1}, "default": "a"},
  {"name": "ids", "type": {"type": "array", "items": ["long", "string"]}, "default": []},
  {"name": "parent", "type": ["null", "Order"], "default": null}
]}"#;

#[test]
fn import_maps_named_logical_and_recursive_types() {
    Schema::parse_str(ORDER).unwrap();
    let (yaml, contract) = import_exactly(ORDER, None);
    for expected in ["contract: order", "default: -0.01", "1970-01-02", "unit: ms, zone: none", "YQ=="] {
        assert!(yaml.contains(expected), "{expected} in {yaml}");
    }
    assert_verdicts(
        &contract,
        &["{}", r#"{"previous":"PAID","ids":[1,"a"],"parent":{"parent":{"state":"PAID"}}}"#],
        &[
            r#"{"previous":"LOST"}"#,
            r#"{"ids":[true]}"#,
            r#"{"hash":"YWE="}"#,
            r#"{"parent":{"parent":{"state":1}}}"#,
            r#"{"other":1}"#,
        ],
    );
}

#[test]
fn import_lists_gaps_and_refuses_undefined_names() {
    let import_field = |avro_type: &str| {
        let schema =
            format!(r#"{{"type": "record", "name": "T", "fields": [{{"name": "a", "type": {avro_type}}}]}}"#);
        import_str(&schema, "t", &ImportOptions::default())
    };
    let wide_decimal =
        import_field(r#"{"type": "bytes", "logicalType": "decimal", "precision": 40}"#).unwrap();
    assert_eq!(wide_decimal.gaps[0].pointer, "#/fields/0/type/logicalType");
    assert!(
        import_field(r#""Missing""#).unwrap_err().starts_with("#/fields/0/type names the type `Missing`")
    );
}

#[test]
fn export_is_valid_and_imports_to_the_same_types() {
    let body = "fields:
  id: int64
  day: { type: date, optional: true, nullable: true }
  at: { type: datetime, unit: ns }
  data: binary
  state: { type: enum, values: [open, paid], default: open }
  rows: { type: list, of: { type: struct, fields: { state: { type: enum, values: [a] } } } }
  rows_state: { type: map, of: { type: struct, nullable: true, fields: { price: { type: decimal, precision: 9, scale: 2 } } } }";
    let contract = compile(body).unwrap().contract;
    let exported = export::to_avro(&contract).unwrap();
    Schema::parse_str(&exported.text).unwrap();
    assert_eq!(exported.losses, []);
    assert_eq!(import_exactly(&exported.text, None).1.fingerprint(), contract.fingerprint());
}

#[test]
fn export_lists_losses_and_refuses_invalid_names() {
    let body = "tag: kind
fields: { id: uint64, wait: duration, sign: { type: enum, values: ['+'] } }
variants: { a: { fields: { x: { type: int32, min: 1, nullable: true, default: 1 } } }, b: {} }";
    let exported = export::to_avro(&compile(body).unwrap().contract).unwrap();
    Schema::parse_str(&exported.text).unwrap();
    let paths: Vec<_> = exported.losses.iter().map(|loss| loss.path.as_str()).collect();
    assert_eq!(paths, ["", "a.x", "id", "sign", "wait"]);
    let orders = compile_str(include_str!("../../../contracts/orders.yaml"), "t.yaml").unwrap().contract;
    Schema::parse_str(&export::to_avro(&orders).unwrap().text).unwrap();
    assert!(
        export::to_avro(&compile("fields: { a b: bool }").unwrap().contract).unwrap_err().contains("a b")
    );
}
