#![no_main]

const YAML_PREFIX: &str = "
contract: t
version: 1.0.0
fields:
  i: int64
  f: { type: float32, nullable: true }
  d: { type: decimal, precision: 38, scale: 9 }
  s: string
  t: { type: datetime, unit: ms }
  l: { type: list, of: { type: struct, fields: { u: uint64, e: { type: enum, values: [x] } } } }
";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let section = ["checks", "computed"][text.len() % 2];
    indenture_fuzz::check_contract(&format!(
        "{YAML_PREFIX}{section}: {{ x: {} }}",
        serde_json::Value::from(text)
    ));
});
