//! Every serde serializer gets the exact value or an error.

use indenture::{Contract, Decimal, Json};
use serde::Serialize;
use serde_json::json;

#[derive(Contract)]
#[contract(name = "payments", version = "1.0.0", serde)]
struct Payment {
    amount: Decimal<38, 18>,
}

fn parse_amount(text: &str) -> Decimal<38, 18> {
    text.parse().unwrap()
}

/// Displays a value through serde's serializer for `fmt::Formatter`, which is not serde_json's.
struct Formatted<T>(T);

impl<T: Serialize> std::fmt::Display for Formatted<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.serialize(formatter)
    }
}

#[test]
fn json_text_keeps_every_digit() {
    let amount = parse_amount("1.000000000000000001");
    assert_eq!(serde_json::to_string(&amount).unwrap(), "1.000000000000000001");
    assert_eq!(serde_json::to_string_pretty(&parse_amount("19.9")).unwrap(), "19.900000000000000000");
    assert_eq!(serde_json::to_string(&Payment { amount }).unwrap(), r#"{"amount":1.000000000000000001}"#);
}

#[test]
fn to_value_is_exact_or_fails() {
    assert_eq!(serde_json::to_value(parse_amount("19.90")).unwrap(), json!(19.9));
    assert_eq!(
        serde_json::to_value(parse_amount("-9007199254740993")).unwrap(),
        json!(-9007199254740993_i64)
    );

    let amount = parse_amount("1.000000000000000001");
    assert!(serde_json::to_value(amount).unwrap_err().to_string().contains("exactly"));
    assert!(serde_json::to_value(Payment { amount }).is_err());
    for text in ["[12345678901234567890123]", "1e999", "1e-999", r#"{"a":1,"a":2}"#] {
        let json: Json = text.parse().unwrap();
        assert!(serde_json::to_value(&json).is_err(), "{text}");
        assert_eq!(serde_json::to_string(&json).unwrap(), text);
    }
}

#[test]
fn other_serializers_get_a_number_or_an_error() {
    use std::fmt::Write;

    assert_eq!(Formatted(parse_amount("19.90")).to_string(), "19.9");
    assert!(write!(String::new(), "{}", Formatted(parse_amount("1.000000000000000001"))).is_err());
}
