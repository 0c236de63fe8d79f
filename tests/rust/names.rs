//! Names that need escaping in Rust, among items that shadow the prelude's.

use indenture::prelude::*;

#[allow(dead_code, non_camel_case_types)]
mod shadowed {
    pub struct Result;
    pub struct Option;
    pub struct Ok;
    pub struct Err;
    pub struct Some;
    pub struct None;
    pub struct String;
    pub struct Default;
    pub struct str;
    mod core {}
    mod std {}

    indenture::contract!("tests/rust/contracts/awkward.yaml");

    #[derive(indenture::Contract)]
    #[contract(name = "derived", version = "1.0.0", key(r#type), serde)]
    pub struct Derived {
        pub r#type: Kind,
        #[contract(default)]
        pub r#gen: u8,
    }

    #[derive(indenture::Contract)]
    #[contract(serde)]
    pub enum Kind {
        Ok,
        None,
    }

    #[derive(indenture::Pivot)]
    #[contract(name = "wide", version = "1.0.0")]
    pub struct Wide {
        #[contract(index)]
        pub index: u8,
        pub r#type: f64,
        pub keys: f64,
    }
}

#[test]
fn keywords_digits_and_non_latin_names_become_fields() {
    use shadowed::r#match::{Match, MatchResult, Sign};
    let json = concat!(
        r#"{"type":"t","self":1,"gen":2,"2nd":3,"重量":4,"_rev":5,"rev":6,"all":7,"contract":8,"#,
        r#""string":{"a":"b"},"option":{},"result":"self","vec":[{"box":9}],"sign":"+"}"#
    );
    let record = Match::from_json(json).unwrap();
    assert_eq!(
        [record.self_, record.r#gen, record._2nd, record.重量, record.revision, record.rev],
        [1, 2, 3, 4, 5, 6]
    );
    assert_eq!((&*record.r#type, record.result, record.sign), ("t", MatchResult::Self_, Sign::Plus));
    assert_eq!([Match::TYPE, Match::SELF, Match::_2ND, Match::重量], ["type", "self", "2nd", "重量"]);
    assert_eq!(record.to_json().unwrap(), json);
    assert_eq!(
        Match::contract().snapshot(),
        indenture::load("tests/rust/contracts/awkward.yaml").unwrap().snapshot()
    );
}

#[test]
fn derives_need_nothing_from_the_prelude() {
    let record = shadowed::Derived::from_json(r#"{"type":"None"}"#).unwrap();
    assert_eq!(record.to_json().unwrap(), r#"{"type":"None","gen":0}"#);
    assert_eq!(shadowed::Wide::METRICS, ["type", "keys"]);
}

#[test]
fn invalid_rust_name_is_contract_error() {
    let describe_error = |fields: &str| {
        let yaml = format!("contract: t\nversion: 1.0.0\nfields: {fields}\n");
        let compiled = indenture_compiler::compile_str(&yaml, "t.yaml").unwrap();
        indenture_compiler::rust::generate_module(&compiled).unwrap_err().to_string()
    };
    insta::assert_snapshot!(
        [
            "{ rev: int8, _rev: int8 }",
            "{ sign: { type: enum, values: ['+', a] } }",
            "{ size: { type: enum, values: [a_b, a-b] } }",
            "{ '%': int8 }",
            "{ a: { type: int8, rust: self } }",
        ]
        .map(describe_error)
        .join("\n\n")
    );
}
