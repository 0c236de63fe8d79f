use indenture::Contract;

type Count = u32;

#[derive(Contract)]
#[contract(name = "orders", version = "1.0.0", key(item.weight))]
struct Order {
    item: Item,
    #[contract(non_blank)]
    boxes: Count,
    #[contract(required)]
    pallets: Count,
    #[contract(extra)]
    rest: String,
}

#[derive(Contract)]
struct Item {
    weight: f64,
}

fn main() {}
