//! The assertions that a type does not implement a serde trait that would use another serialized form.

use indenture_compiler::derive;
use quote::ToTokens;

/// The serde traits that the expansion of `item` forbids.
fn get_forbidden_traits(item: &str) -> &'static str {
    let expansion = derive::expand_contract(&syn::parse_str(item).unwrap()).to_token_stream().to_string();
    assert!(!expansion.contains("compile_error"), "{item}");
    match (expansion.contains("HAS_SERIALIZE"), expansion.contains("HAS_DESERIALIZE")) {
        (true, true) => "both",
        (true, false) => "Serialize",
        (false, true) => "Deserialize",
        (false, false) => "none",
    }
}

#[test]
fn conflicting_attributes_forbid_serde_traits() {
    for (expected, item) in [
        ("both", r#"struct A { #[contract(rename = "b")] a: u8 }"#),
        ("both", r#"#[contract(rename_all = "camelCase")] struct A { a_b: u8 }"#),
        ("both", r#"#[contract(rename_all = "lowercase")] enum A { B }"#),
        ("both", r#"struct A { #[contract(format = "%d/%m/%Y")] a: NaiveDate }"#),
        ("both", r#"struct A { #[contract(of(format = "epoch_s"))] a: Vec<DateTime<Utc>> }"#),
        ("both", r#"struct A { #[contract(encoded = "json")] a: u8 }"#),
        ("both", r#"struct A { #[contract(non_finite)] a: f64 }"#),
        ("both", r#"struct A { a: u8, #[contract(computed = "a + 1")] b: i64 }"#),
        ("both", r#"struct A { a: u8, #[contract(extra)] b: Option<Json> }"#),
        ("both", r#"#[contract(tag = "kind")] enum A { B }"#),
        ("both", r#"enum A { B, C(D) }"#),
        ("both", r#"struct A { a: u8, #[contract(variants)] b: B }"#),
        ("Deserialize", r#"enum A { B { #[contract(default)] c: u8 } }"#),
        ("Deserialize", r#"struct A { #[contract(default)] a: u8 }"#),
        ("Deserialize", r#"struct A { #[contract(default = 5)] a: Option<u8> }"#),
        ("Deserialize", r#"#[serde(default)] struct A { #[contract(default)] a: Option<u8> }"#),
        ("Deserialize", r#"struct A { #[contract(null_values(-1))] a: Option<i8> }"#),
        ("Serialize", r#"struct A { #[contract(non_null)] a: Option<u8> }"#),
        ("Serialize", r#"struct A { #[serde(skip_serializing_if = "f")] a: Vec<u8> }"#),
        (
            "Serialize",
            r#"struct A { #[contract(required)] #[serde(skip_serializing_if = "f")] a: Option<u8> }"#,
        ),
        (
            "Serialize",
            r#"struct A { #[contract(required)] #[serde(default, skip_serializing_if = "f")] a: Option<u8> }"#,
        ),
    ] {
        assert_eq!(get_forbidden_traits(item), expected, "{item}");
    }
}

#[test]
fn compatible_attributes_forbid_nothing() {
    for item in [
        r#"#[contract(serde)] struct A { #[contract(rename = "b", default)] a: u8 }"#,
        r#"struct A { #[contract(rename = "b")] #[serde(rename = "b")] a: u8 }"#,
        r#"#[contract(rename_all = "camelCase")] struct A { a: u8 }"#,
        r#"#[serde(rename_all = "lowercase")] enum A { B }"#,
        r#"struct A { #[contract(format = "uuid")] a: String }"#,
        r#"struct A { #[contract(default)] a: Option<u8> }"#,
        r#"struct A { #[contract(default = 5)] #[serde(default = "f")] a: u8 }"#,
        r#"struct A { #[serde(default, skip_serializing_if = "f")] a: Vec<u8> }"#,
        r#"struct A { #[contract(non_null)] #[serde(skip_serializing_if = "f")] a: Option<u8> }"#,
    ] {
        assert_eq!(get_forbidden_traits(item), "none", "{item}");
    }
}
