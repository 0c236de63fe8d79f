//! Unions as enums with data: generated from YAML, and derived beside serde's own derives.

use indenture::Contract;
use indenture::prelude::*;
use serde::{Deserialize, Serialize};

use crate::random::RandomGenerator;
use crate::support::{compile_contract, format_verdict};

indenture::contract!("tests/rust/contracts/events.yaml");

const EVENTS: [&str; 5] = [
    r#"{"id":1,"payment":{"kind":"card","last4":"1234"},"moves":[],"type":"click","value":"a"}"#,
    r#"{"id":2,"payment":{"kind":"+","note":[1]},"moves":[{"stop":{}}],"type":"purchase","value":60,"count":2}"#,
    r#"{"id":3,"payment":{"kind":"cash"},"moves":[{"go":{"city":"Oslo"}},{"stop":{}}],"type":"ping"}"#,
    r#"{"id":4,"moves":[],"type":"ship","city":"Bergen"}"#,
    r#"{"id":5,"moves":[],"type":"purchase","value":1,"count":1}"#,
];

#[derive(Debug, Clone, PartialEq, Contract, Serialize, Deserialize)]
#[contract(name = "shapes", version = "1.0.0")]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Shape {
    #[contract(table = "circles")]
    Circle(Circle),
    #[serde(rename_all = "camelCase")]
    #[contract(checks(is_wide = "sideA >= sideB"))]
    Rectangle {
        #[contract(min = 1)]
        side_a: u8,
        #[serde(default = "get_default_side")]
        side_b: u8,
        #[contract(check = require_short)]
        label: Option<String>,
    },
    SinglePoint,
}

#[derive(Debug, Clone, PartialEq, Contract, Serialize, Deserialize)]
struct Circle {
    radius: u8,
}

#[derive(Debug, Clone, PartialEq, Contract, Serialize, Deserialize)]
#[contract(name = "drawings", version = "1.0.0", key(id, kind))]
struct Drawing {
    id: u8,
    #[serde(flatten)]
    shape: Shape,
    fills: Vec<Fill>,
}

#[derive(Debug, Clone, PartialEq, Contract, Serialize, Deserialize)]
enum Fill {
    Solid { gray: u8 },
    Clear {},
}

fn get_default_side() -> u8 {
    2
}

fn require_short(label: &Option<String>) -> Result<(), &'static str> {
    if label.as_ref().is_some_and(|label| label.len() > 3) { Err("is too long") } else { Ok(()) }
}

fn parse_events() -> Vec<events::Events> {
    EVENTS.iter().map(|json| events::Events::from_json(json).unwrap()).collect()
}

#[test]
fn generated_union_has_the_contract_of_its_yaml() {
    let loaded = indenture::load("tests/rust/contracts/events.yaml").unwrap();
    let exported = compile_contract(&events::Events::contract().to_yaml().unwrap());
    for contract in [events::Events::contract(), &exported] {
        assert_eq!(contract.snapshot(), loaded.snapshot());
        assert_eq!(contract.fingerprint(), loaded.fingerprint());
    }
}

#[test]
fn generated_union_is_an_enum_with_data() {
    let records = parse_events();
    let purchase = events::Purchase { value: 60, count: 2, total: 120 };
    assert_eq!((&records[1].r#type, records[1].is_large), (&events::Type::Purchase(purchase), Some(true)));
    assert_eq!(
        (&records[2].r#type, &records[2].payment),
        (&events::Type::Ping, &Some(events::Payment::Cash))
    );
    assert_eq!(records[2].moves[0], events::Moves::Go(events::Address { city: "Oslo".to_owned() }));
    assert_eq!((events::Events::TYPE, events::Purchase::EVENT_ID), ("type", "event_id"));
    for (record, json) in records.iter().zip(EVENTS) {
        assert_eq!(record.to_json().unwrap(), json);
    }
}

#[test]
fn generated_union_gives_the_violations_of_its_yaml() {
    let loaded = indenture::load("tests/rust/contracts/events.yaml").unwrap();
    let mut generator = RandomGenerator::new(1);
    for line in EVENTS.iter().cycle().take(4000).map(|json| generator.corrupt_record(json)) {
        let text = String::from_utf8_lossy(&line);
        assert_eq!(events::Events::from_json(&line).map(drop), loaded.check_json(&line), "{text}");
    }
}

#[cfg(feature = "polars")]
#[test]
fn unions_round_trip_through_frame() {
    let frame = events::Events::to_frame(&parse_events()).unwrap();
    assert_eq!(**frame.schema(), events::Events::schema());
    assert_eq!(events::Events::from_frame(&frame).unwrap(), parse_events());
    assert_eq!(events::Events::split(&frame).unwrap().accepted, frame);
}

#[test]
fn derived_union_has_the_json_of_serde() {
    let rectangle = Shape::Rectangle { side_a: 3, side_b: 1, label: None };
    for shape in [Shape::Circle(Circle { radius: 1 }), rectangle, Shape::SinglePoint] {
        assert_eq!(shape.to_json().unwrap(), serde_json::to_string(&shape).unwrap());
        let drawing = Drawing { id: 1, shape, fills: vec![Fill::Solid { gray: 9 }, Fill::Clear {}] };
        assert_eq!(Drawing::from_json(serde_json::to_string(&drawing).unwrap()).unwrap(), drawing);
        assert_eq!(serde_json::from_str::<Drawing>(&drawing.to_json().unwrap()).unwrap(), drawing);
    }
}

#[test]
fn derived_variant_applies_its_rules_defaults_and_check_functions() {
    for (json, expected) in [
        (r#"{"sideA":2,"kind":"rectangle"}"#, "ok"),
        (r#"{"sideA":1,"kind":"rectangle"}"#, "check is_wide"),
        (r#"{"kind":"rectangle","sideA":0,"sideB":0}"#, "range sideA"),
        (r#"{"kind":"rectangle","sideA":2,"label":"long"}"#, "check label.require_short"),
        (r#"{"kind":"single_point","radius":1}"#, "extra_key radius"),
        (r#"{"kind":"SinglePoint"}"#, "enum kind"),
    ] {
        assert_eq!(format_verdict(Shape::from_json(json)), expected, "{json}");
        assert_eq!(format_verdict(Shape::contract().check_json(json)), expected, "{json}");
    }
    let invalid = Shape::Rectangle { side_a: 0, side_b: 0, label: None };
    assert_eq!(format_verdict(invalid.validate()), "range sideA");
}
