//! Rust values and frame rows get the verdicts that their JSON gets.

use indenture::prelude::*;
use indenture::{Contract, Json};

use crate::support::format_verdict;

#[test]
fn json_field_depth_is_counted_from_record_root() {
    #[derive(Debug, Contract)]
    #[contract(name = "events", version = "1.0.0")]
    struct Event {
        payloads: Vec<Json>,
    }
    for (depth, expected) in [(126, "ok"), (127, "too_deep ")] {
        let payload = "[".repeat(depth) + &"]".repeat(depth);
        let event = Event { payloads: vec![payload.parse().unwrap()] };
        let from_text = Event::from_json(format!(r#"{{"payloads":[{payload}]}}"#)).map(drop);
        assert_eq!(event.validate(), from_text);
        assert_eq!(format_verdict(from_text), expected);
    }
}

#[cfg(feature = "polars")]
mod frames {
    use indenture::polars::df;

    use crate::support::{compile_contract, format_verdict};

    #[test]
    fn float64_beyond_float32_range_is_not_stored_as_infinity() {
        let fields = "a: { type: float32, coerce: true, non_finite: true }";
        let contract = compile_contract(&format!("contract: t\nversion: 1.0.0\nfields: {{ {fields} }}"));
        let split = contract.split(&df!("a" => [0.1, 1e300, f64::INFINITY]).unwrap()).unwrap();
        assert_eq!(split.accepted, df!("a" => [0.1, f32::INFINITY]).unwrap());
        assert_eq!(split.rejected[0].violations, contract.check_json(r#"{"a":1e300}"#).unwrap_err());
    }

    #[test]
    fn value_without_json_representation_is_first_violation() {
        let contract =
            compile_contract("contract: t\nversion: 1.0.0\nfields: { a: { type: int32, min: 1 }, b: json }");
        let mut split = contract.split(&df!("a" => [0], "b" => ["{"]).unwrap()).unwrap();
        assert_eq!(format_verdict::<()>(Err(split.rejected.remove(0).violations)), "json_syntax b, range a");
    }

    #[test]
    fn null_value_of_encoded_field_is_null_in_decoded_column() {
        let fields = "a: { type: int32, encoded: json, nullable: true, null_values: [-1] }";
        let contract = compile_contract(&format!("contract: t\nversion: 1.0.0\nfields: {{ {fields} }}"));
        let expected = df!("a" => [None, Some(2)]).unwrap();
        assert_eq!(contract.split(&df!("a" => [-1, 2]).unwrap()).unwrap().accepted, expected);
        assert_eq!(contract.split(&df!("a" => ["-1", "2"]).unwrap()).unwrap().accepted, expected);
    }
}

#[test]
fn date_that_its_format_cannot_represent_is_precision() {
    #[derive(Debug, Contract)]
    #[contract(name = "people", version = "1.0.0")]
    struct Person {
        #[contract(format = "%d/%m/%y", null_values(""))]
        born: Option<indenture::chrono::NaiveDate>,
    }
    let person = Person { born: Some("1950-01-01".parse().unwrap()) };
    assert_eq!(format_verdict(person.to_json()), "precision born");
}
