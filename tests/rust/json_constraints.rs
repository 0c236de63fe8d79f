//! `multiple_of`, the constraints of `json` values and `unknown_fields` in derived and generated types.

use indenture::prelude::*;
use indenture::{Contract, Json};

use crate::support::format_verdict;

indenture::contract!("tests/rust/json_constraints.yaml");

#[derive(Debug, Contract)]
#[contract(name = "settings", version = "1.0.0", unknown_fields = { type: map, of: bool })]
struct Settings {
    #[contract(multiple_of = 5)]
    step: i32,
    #[contract(any_of({ type: int64, min: -1 }, { type: string, format: uri }))]
    id: Json,
    #[contract(reference = "node", definitions = { node: { type: list, of: { type: json, reference: node } } })]
    tree: Json,
    #[contract(extra)]
    extra: Option<Json>,
}

#[test]
fn derived_and_generated_types_enforce_the_same_constraints() {
    let expected = indenture::load("tests/rust/json_constraints.yaml").unwrap().fingerprint();
    assert_eq!(Settings::contract().fingerprint(), expected);
    assert_eq!(settings::Settings::contract().fingerprint(), expected);
    for (json, verdict) in [
        (r#"{"step":5,"id":"a:b","tree":[[]],"x":true}"#, "ok"),
        (r#"{"step":6,"id":-2,"tree":[1],"x":1}"#, "range step, range id, type tree[0], type _extra[0]"),
    ] {
        assert_eq!(format_verdict(Settings::from_json(json)), verdict);
        assert_eq!(format_verdict(settings::Settings::from_json(json)), verdict);
    }
}

#[test]
fn record_may_have_no_fields() {
    #[derive(Debug, Contract)]
    #[contract(name = "pings", version = "1.0.0")]
    struct Ping {}
    assert_eq!(format_verdict(Ping::from_json("{}")), "ok");
    assert_eq!(format_verdict(Ping::from_json(r#"{"a":1}"#)), "extra_key a");
}
