use indenture::Contract;

struct Plain;

#[derive(Contract)]
struct Order {
    plain: Plain,
}

#[derive(Contract)]
struct Item {
    #[contract(check = is_short)]
    qty: u8,
}

fn is_short(_: &str) -> Result<(), String> {
    Ok(())
}

fn main() {}
