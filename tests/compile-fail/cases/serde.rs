use indenture::Contract;
use serde::{Deserialize, Serialize};

#[derive(Contract, Serialize, Deserialize)]
#[contract(rename_all = "camelCase")]
struct Account {
    account_id: u32,
    #[contract(default = 5)]
    seats: u8,
    #[contract(non_null)]
    email: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags: Vec<String>,
}

#[derive(Contract, Serialize)]
enum Plan {
    #[contract(rename = "free")]
    Free,
}

fn main() {}
