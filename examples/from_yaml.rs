//! Types from a YAML contract, read from a stream: `cargo run --example from_yaml`.

use std::fs::File;

use indenture::prelude::*;

indenture::contract!("contracts/orders.yaml");

fn main() -> std::io::Result<()> {
    let path = "contracts/orders.ndjson";
    for verdict in orders::Order::read(File::open(path)?).named(path) {
        match verdict? {
            Ok(order) => println!("{} is for {}", order.order_id, order.customer.name),
            Err(rejection) => println!("{rejection}"),
        }
    }
    Ok(())
}
