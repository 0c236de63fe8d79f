//! Admission to frames, then a Polars query: `cargo run --example frames`.

use indenture::polars::prelude::*;
use indenture::prelude::*;
use orders::{Item, Order};

indenture::contract!("contracts/orders.yaml");

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let batch = Order::admit().file("contracts/orders.ndjson").collect()?;
    batch.rejected().iter().for_each(|rejection| println!("{rejection}"));

    let items = batch.table("items").ok_or("the contract has no table of items")?;
    let multi_unit_items = items.filter(&items.column(Item::QTY)?.i64()?.gt(1))?;
    let descending = SortMultipleOptions::new().with_order_descending(true);
    println!("Bought more than once:\n{}", multi_unit_items.sort([Item::UNIT_CENTS], descending)?);
    Ok(())
}
