//! A test that fails with a readable diff when a contract changes: `cargo test --example snapshot`.

use indenture::prelude::*;

#[derive(indenture::Contract)]
#[contract(name = "readings", version = "1.0.0", key(sensor))]
struct Reading {
    sensor: String,
    #[contract(max = 100)]
    humidity: Option<u8>,
}

fn main() {
    print!("{}", Reading::contract().snapshot());
}

#[test]
fn the_contract_is_as_reviewed() {
    insta::assert_snapshot!(Reading::contract().snapshot(), @r"
    contract = readings
    version = 1.0.0
    key = [sensor]
    sensor: type = string
    humidity: type = uint8
    humidity: optional = true
    humidity: nullable = true
    humidity: max = 100

    table readings
      source_file: String
      source_line: Int64
      sensor: String
      humidity: UInt8, nullable
    ");
}
