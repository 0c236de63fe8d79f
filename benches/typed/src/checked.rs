//! The orders contract, with the same constraints, in idiomatic serde_json and garde.

use std::error::Error;

use garde::Validate;
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Deserialize, Serialize, Validate)]
#[serde(deny_unknown_fields)]
pub struct Order {
    #[garde(custom(check_non_blank))]
    order_id: String,
    #[garde(dive)]
    customer: Customer,
    // Naming the function stops serde from treating a missing field as null.
    #[serde(deserialize_with = "Option::deserialize")]
    #[garde(dive)]
    items: Option<Vec<Item>>,
    #[serde(default, deserialize_with = "deserialize_normalized_tags")]
    #[garde(inner(custom(check_non_blank)))]
    tags: Vec<String>,
}

#[derive(Deserialize, Serialize, Validate)]
#[serde(deny_unknown_fields)]
struct Customer {
    #[garde(custom(check_non_blank))]
    name: String,
    #[garde(inner(custom(check_non_blank)))]
    country: Option<String>,
}

#[derive(Deserialize, Serialize, Validate)]
#[serde(deny_unknown_fields)]
struct Item {
    #[garde(custom(check_non_blank))]
    sku: String,
    #[garde(range(min = 1, max = 1_000_000))]
    qty: i64,
    #[garde(range(min = 0, max = 1_000_000))]
    unit_cents: i64,
}

pub fn parse_order(line: &str) -> Result<Order, Box<dyn Error>> {
    let order: Order = serde_json::from_str(line)?;
    order.validate()?;
    Ok(order)
}

fn check_non_blank(text: &str, _context: &()) -> garde::Result {
    if text.trim().is_empty() { Err(garde::Error::new("must not be blank")) } else { Ok(()) }
}

/// Trims and lowercases, with no second allocation for a tag that needs neither.
fn deserialize_normalized_tags<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let mut tags = Vec::<String>::deserialize(deserializer)?;
    for tag in &mut tags {
        if tag.is_ascii() && tag.trim().len() == tag.len() {
            tag.make_ascii_lowercase();
        } else {
            *tag = tag.trim().to_lowercase();
        }
    }
    Ok(tags)
}
