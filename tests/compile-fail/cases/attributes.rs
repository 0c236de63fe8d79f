use indenture::prelude::*;
use indenture::{Contract, Pivot};

#[derive(Contract)]
#[contract(name = "orders", version = "1.0.0", key(id))]
struct Order {
    #[contract(non_blnk)]
    id: String,
    item: Item,
    size: Size,
}

#[derive(Contract)]
struct Item {
    #[contract(min = 5, max = 1)]
    qty: u8,
    #[contract(of(pattern = "("))]
    tags: Vec<String>,
}

#[derive(Contract)]
enum Size {
    #[serde(alias = "s")]
    Small,
}

#[derive(Pivot)]
#[contract(name = "readings", version = "1.0.0")]
struct Reading {
    #[contract(index)]
    site: String,
    low: f64,
    high: i64,
}

fn main() {
    let _ = (Order::from_json("{}"), Order::ID, Size::Small.as_str());
    let _ = (Reading::contract(), Reading::METRICS, ReadingMetric::Low);
}
