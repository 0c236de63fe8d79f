//! A contract written as Rust types: `cargo run --example derive`.

use indenture::chrono::NaiveDate;
use indenture::prelude::*;
use indenture::{Contract, Decimal, Presence};

/// One record is one invoice.
#[derive(Debug, Contract)]
#[contract(name = "invoices", version = "1.0.0", key(number), rename_all = "camelCase")]
struct Invoice {
    #[contract(pattern = r"^INV-\d+$")]
    number: String,
    status: Status,
    /// Absent if it was never discussed, and null if it was waived.
    due_on: Presence<NaiveDate>,
    #[contract(min_length = 1, table = "lines")]
    lines: Vec<Line>,
}

#[derive(Debug, Contract)]
#[contract(rename_all = "lowercase")]
enum Status {
    Draft,
    Sent,
}

#[derive(Debug, Contract)]
struct Line {
    #[contract(non_blank, normalize(trim))]
    what: String,
    #[contract(min = 0)]
    amount: Decimal<9, 2>,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let valid_json =
        r#"{"number":"INV-1","status":"sent","dueOn":null,"lines":[{"what":" lamp ","amount":19.9}]}"#;
    println!("{:#?}\n", Invoice::from_json(valid_json)?);

    let invalid_json = r#"{"number":"1","status":"paid","lines":[{"what":"lamp","amount":19.999}]}"#;
    if let Err(violations) = Invoice::from_json(invalid_json) {
        violations.iter().for_each(|violation| println!("{violation}"));
    }

    println!("\nFor the command line:\n{}", Invoice::contract().to_yaml()?);
    Ok(())
}
