#![no_main]

use std::sync::LazyLock;

use indenture::Contract;

const YAML: &str = "
contract: t
version: 1.0.0
unknown: keep
null_values: [NA]
fields:
  a: string
  b: { type: int16, nullable: true, optional: true }
  c: { type: float32, optional: true, non_finite: true }
  d: { type: decimal, precision: 9, scale: 2, optional: true }
  e: { type: list, of: bool, optional: true }
  f: { type: datetime, optional: true }
  g: { type: enum, values: [x], optional: true }
";

static CONTRACT: LazyLock<Contract> = LazyLock::new(|| indenture_fuzz::compile_contract(YAML));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| indenture_fuzz::check_input(&CONTRACT, "in.csv", bytes));
