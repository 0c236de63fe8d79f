//! What a record type gets without Polars.

use indenture::chrono::NaiveDate;
use indenture::prelude::*;
use indenture::{Contract, Presence};

use crate::support::everything::{Everything, OriginRegion, Parcel};
use crate::support::orders::{Item, Order};
use crate::support::{SAMPLES, format_verdict};

fn parse_sample(line: usize) -> Everything {
    Everything::from_json(SAMPLES.lines().nth(line).unwrap()).unwrap()
}

#[test]
fn values_are_read_exactly() {
    let full = parse_sample(1);
    assert_eq!((full.id, full.active, full.medium), (u64::MAX, false, 1000));
    assert_eq!((full.price.units(), &*full.user_name), (12345678901234567891, "É_1"));
    assert_eq!(full.origin.region.as_str(), "007");
    assert_eq!(full.seen.unwrap().to_string(), "1969-12-31 21:59:59.999999 UTC");
    assert_eq!(full.epoch.unwrap().timestamp_millis(), -1);
    assert_eq!(full.clock.unwrap().to_string(), "07:08:09.000000001");
    assert!(full.at.unwrap().x.is_sign_negative());
    assert_eq!(full.labels, ["a", "1.50"]);
    assert_eq!(full.scores.keys().collect::<Vec<_>>(), ["b", "a\n"]);
    assert_eq!(full.payload.unwrap().as_str(), r#"{"n":[12345678901234567890123,1.50]}"#);
    assert_eq!(full.parcels.unwrap()[0].extra.as_ref().unwrap().as_str(), r#"{"note":{"k":1.10}}"#);
}

#[test]
fn default_applies_to_absent_field_but_not_to_null() {
    let minimal = parse_sample(0);
    assert_eq!(
        (minimal.active, minimal.medium, minimal.port, minimal.price.units()),
        (true, -7, Some(80), 125)
    );
    assert_eq!(minimal.labels, ["new"]);
    assert_eq!((parse_sample(1).port, parse_sample(2).tiny, parse_sample(3).tiny), (None, None, None));
}

#[test]
fn presence_distinguishes_absent_from_null() {
    let longs = [0, 1, 2].map(|line| parse_sample(line).long);
    assert_eq!(longs, [Presence::Absent, Presence::Value(9007199254740993), Presence::Null]);
    assert!(!parse_sample(0).to_json().unwrap().contains(r#""long""#));
    assert!(parse_sample(2).to_json().unwrap().contains(r#""long":null"#));
}

#[test]
fn validate_checks_modified_record() {
    let validate_changed = |change: fn(&mut Everything)| {
        let mut record = parse_sample(1);
        change(&mut record);
        format_verdict(record.validate())
    };
    assert_eq!(validate_changed(|_| {}), "ok");
    assert_eq!(
        validate_changed(|record| (record.tiny, record.labels) = (Some(6), vec![])),
        "range tiny, length labels"
    );
    assert_eq!(validate_changed(|record| record.at.as_mut().unwrap().x = f64::NAN), "range at.x");
    assert_eq!(validate_changed(|record| record.day = NaiveDate::from_ymd_opt(1999, 1, 1)), "range day");
    assert_eq!(
        validate_changed(|record| record.seen = Some(indenture::chrono::DateTime::from_timestamp_nanos(1))),
        "precision seen"
    );
    assert_eq!(
        validate_changed(|record| record.parcels.as_mut().unwrap()[1].extra = r#"{"code":1}"#.parse().ok()),
        "repeated_key parcels[1]._extra"
    );
}

#[test]
fn serde_keeps_every_digit_and_checks_the_rules() {
    for record in (0..4).map(parse_sample) {
        let json = serde_json::to_string(&record).unwrap();
        assert_eq!(json, record.to_json().unwrap());
        assert_eq!(serde_json::from_str::<Everything>(&json).unwrap(), record);
    }
    let item = Item { sku: "lamp".to_owned(), qty: 0, unit_cents: 1, line_cents: 0 };
    assert!(serde_json::to_string(&item).unwrap_err().to_string().contains("range at qty"));
    let json = serde_json::json!({ "sku": " ", "qty": 1, "unit_cents": 1 });
    assert!(serde_json::from_value::<Item>(json).unwrap_err().to_string().contains("blank at sku"));
}

#[test]
fn nested_types_implement_serde() {
    let parcel = parse_sample(1).parcels.unwrap().remove(0);
    assert_eq!(serde_json::from_str::<Parcel>(&serde_json::to_string(&parcel).unwrap()).unwrap(), parcel);
    assert_eq!(serde_json::to_string(OriginRegion::ALL).unwrap(), r#"["NO","007","north-east"]"#);
}

#[test]
fn serde_json_value_rejects_inexact_conversion() {
    #[derive(Contract)]
    #[contract(name = "any", version = "1.0.0")]
    struct Any {
        value: serde_json::Value,
    }
    assert_eq!(Any::from_json(r#"{"value":[1.5,"a"]}"#).unwrap().value, serde_json::json!([1.5, "a"]));
    assert_eq!(format_verdict(Any::from_json(r#"{"value":12345678901234567890123}"#)), "precision value");
    assert_eq!(format_verdict(Any::from_json(r#"{"value":{"a":1,"a":2}}"#)), "precision value");
}

#[test]
fn columns_have_constants() {
    assert_eq!(
        [Order::ORDER_ID, Order::ITEMS_COUNT, Order::SOURCE_LINE],
        ["order_id", "items_count", "source_line"]
    );
    assert_eq!([Item::ORDER_ID, Item::ITEMS_INDEX, Item::QTY], ["order_id", "items_index", "qty"]);
    assert_eq!([Everything::LONG, Everything::LONG_PRESENT], ["big", "big_present"]);
    assert_eq!([Everything::ORIGIN_REGION, Everything::USER_NAME], ["origin_region", "userName"]);
}

#[test]
fn validate_rejects_values_that_reading_would_change() {
    #[derive(Debug, Contract)]
    #[contract(name = "users", version = "1.0.0", serde)]
    struct User {
        #[contract(normalize(trim, lowercase), pattern = "^[a-z]+$")]
        role: String,
        #[contract(keys(normalize(trim)), of(normalize(uppercase)))]
        labels: std::collections::BTreeMap<String, String>,
        #[contract(null_values(-1))]
        age: Option<i8>,
    }
    let build_user = |role: &str, key: &str, label: &str, age| User {
        role: role.to_owned(),
        labels: [(key.to_owned(), label.to_owned())].into(),
        age: Some(age),
    };
    assert_eq!(format_verdict(build_user("admin", "k", "V", 1).validate()), "ok");
    for (user, expected) in [
        (build_user(" ADMIN ", "k", "V", 1), "format role"),
        (build_user(" 7 ", "k", "V", 1), "pattern role"),
        (build_user("admin", " k", "V", 1), "format labels[0]"),
        (build_user("admin", "k", "v", 1), "format labels[0]"),
        (build_user("admin", "k", "V", -1), "null age"),
    ] {
        assert_eq!(format_verdict(user.validate()), expected);
        assert_eq!(format_verdict(user.to_json()), expected);
        assert!(serde_json::to_string(&user).is_err(), "{user:?}");
        #[cfg(feature = "polars")]
        assert!(User::to_frame(&[user]).is_err());
    }
}

#[test]
fn stream_in_utf16_is_read() {
    #[derive(Debug, PartialEq, Contract)]
    #[contract(name = "cities", version = "1.0.0")]
    struct City {
        name: String,
    }
    let bytes: Vec<u8> =
        "\u{feff}{\"name\":\"Łódź\"}\r\n".encode_utf16().flat_map(u16::to_be_bytes).collect();
    let cities: Vec<_> = City::read(&bytes[..]).map(|city| city.unwrap().unwrap()).collect();
    assert_eq!(cities, [City { name: "Łódź".to_owned() }]);
}
