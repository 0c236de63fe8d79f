//! The orders contract without its computed columns. sonic-rs checks the types, but no constraints.

use indenture::Contract;
use serde::{Deserialize, Serialize};

#[derive(Contract, Deserialize, Serialize)]
#[contract(name = "orders", version = "1.0.0")]
pub struct Order {
    #[contract(non_blank)]
    order_id: String,
    customer: Customer,
    #[contract(required)]
    items: Option<Vec<Item>>,
    #[serde(default)]
    #[contract(of(non_blank, normalize(trim, lowercase)))]
    tags: Vec<String>,
}

#[derive(Contract, Deserialize, Serialize)]
struct Customer {
    #[contract(non_blank)]
    name: String,
    #[contract(non_blank)]
    country: Option<String>,
}

#[derive(Contract, Deserialize, Serialize)]
struct Item {
    #[contract(non_blank)]
    sku: String,
    #[contract(min = 1, max = 1_000_000)]
    qty: i64,
    #[contract(min = 0, max = 1_000_000)]
    unit_cents: i64,
}
