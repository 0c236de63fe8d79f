//! A YAML contract, the types generated from it, and the same contract written as derives.

use std::collections::BTreeMap;

use indenture::chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Utc};
use indenture::prelude::*;
use indenture::{Contract, Decimal, Json, Presence};

use crate::random::RandomGenerator;
use crate::support::everything::Everything;
use crate::support::{SAMPLES, compile_contract};

/// Every type, with every option.
#[derive(Contract)]
#[contract(name = "everything", version = "2.1.0", key(id, origin.region), null_values("NA"))]
#[contract(rename_all = "camelCase", checks(affordable = "cost < 1e30"))]
struct DerivedEverything {
    #[contract(computed = "price * byte")]
    cost: Decimal<38, 2>,
    /// Unique within a region.
    id: u64,
    #[contract(flatten)]
    origin: Origin,
    #[contract(coerce, default = true)]
    active: bool,
    #[contract(required, min = -5, max = 5, null_values(-1, ""))]
    tiny: Option<i8>,
    #[contract(exclusive_min = 0)]
    short: Option<i16>,
    #[contract(coerce, default = -7)]
    medium: i32,
    #[contract(column = "big")]
    long: Presence<i64>,
    #[contract(default)]
    byte: u8,
    #[contract(default = 80)]
    port: Option<u16>,
    #[contract(non_null, exclusive_max = 4_000_000_000)]
    count: Option<u32>,
    #[contract(min = -0.5, default = 1.25)]
    price: Decimal<20, 2>,
    #[contract(normalize(trim, uppercase), non_blank, min_length = 2, max_length = 8, pattern = r"^\w+$")]
    user_name: String,
    #[contract(non_null, format = "%d/%m/%Y", min = "2000-01-01")]
    day: Option<NaiveDate>,
    #[contract(non_null, max = "23:00:00")]
    clock: Option<NaiveTime>,
    #[contract(non_null)]
    seen: Option<DateTime<Utc>>,
    #[contract(non_null, unit = "ns")]
    local: Option<NaiveDateTime>,
    #[contract(non_null, format = "epoch_ms", unit = "ms")]
    epoch: Option<DateTime<Utc>>,
    #[contract(non_null, zone = "Europe/Oslo", format("%d.%m.%Y %H:%M", "epoch_us"), coerce)]
    wall: Option<DateTime<Utc>>,
    #[contract(non_null, unit = "ms", max = "P7D")]
    elapsed: Option<indenture::chrono::TimeDelta>,
    #[contract(default = "AP8=", max_length = 4)]
    digest: indenture::Binary,
    at: Option<Box<Point>>,
    #[contract(default, max_length = 3)]
    route: Vec<Option<Point>>,
    #[contract(unique, min_length = 1, default = ["new"], of(coerce))]
    labels: Vec<String>,
    #[contract(non_null, of(of(max = 9)))]
    grid: Option<Vec<Vec<u8>>>,
    #[contract(default, max_length = 2, keys(max_length = 3))]
    scores: BTreeMap<String, Option<f64>>,
    #[contract(encoded = "json", default = ["1"], of(encoded = "json"))]
    packed: Vec<i8>,
    payload: Option<Json>,
    #[contract(required, table = "parcels", parent_key(owner, region))]
    parcels: Option<Vec<Parcel>>,
    #[contract(computed = "len(parcels[0].scans)>0")]
    scanned: Option<bool>,
}

#[derive(Contract)]
#[contract(unknown = "drop")]
struct Origin {
    region: Region,
    #[contract(non_null, format = "ipv4")]
    host: Option<String>,
}

#[derive(Contract)]
#[contract(rename_all = "kebab-case")]
enum Region {
    #[contract(rename = "NO")]
    Norway,
    #[contract(rename = "007")]
    Secret,
    NorthEast,
}

#[derive(Contract)]
#[contract(checks(off_the_line = "x != 89.25"))]
struct Point {
    #[contract(min = -90, exclusive_max = 90.5)]
    x: f64,
    #[contract(exclusive_min = 0, non_finite)]
    y: f32,
}

#[derive(Contract)]
struct Parcel {
    #[contract(format = "uuid")]
    code: String,
    #[contract(default, table = "scans")]
    scans: Vec<NaiveDate>,
    #[contract(extra)]
    rest: Option<Json>,
    #[contract(computed = "max(scans)")]
    last_scan: Option<NaiveDate>,
}

fn load_contract() -> Contract {
    indenture::load("tests/rust/contracts/everything.yaml").unwrap()
}

/// Returns the samples, followed by corrupted copies of them.
fn generate_lines() -> Vec<Vec<u8>> {
    let mut generator = RandomGenerator::new(4);
    let corrupted = SAMPLES.lines().cycle().take(8000).map(|line| generator.corrupt_record(line));
    SAMPLES.lines().map(Vec::from).chain(corrupted).collect()
}

#[test]
fn loaded_generated_and_derived_contracts_are_equal() {
    let loaded = load_contract();
    let exported = compile_contract(&DerivedEverything::contract().to_yaml().unwrap());
    for contract in [Everything::contract(), DerivedEverything::contract(), &exported] {
        assert_eq!(contract.snapshot(), loaded.snapshot());
        assert_eq!(contract.fingerprint(), loaded.fingerprint());
        #[cfg(feature = "polars")]
        assert_eq!(contract.schema(), loaded.schema());
    }
}

#[test]
fn loaded_generated_and_derived_contracts_give_same_violations() {
    let loaded = load_contract();
    let mut codes = std::collections::HashSet::new();
    for line in generate_lines() {
        let expected = loaded.check_json(&line);
        let text = String::from_utf8_lossy(&line);
        assert_eq!(Everything::from_json(&line).map(drop), expected, "{text}");
        assert_eq!(DerivedEverything::from_json(&line).map(drop), expected, "{text}");
        codes.insert(expected.err().map(|violations| violations.first().code));
    }
    assert!(codes.contains(&None) && codes.len() > 8, "{codes:?}");
}

#[test]
fn accepted_record_round_trips_through_json() {
    for record in generate_lines().iter().filter_map(|line| Everything::from_json(line).ok()) {
        let json = record.to_json().unwrap();
        assert_eq!(Everything::from_json(&json).unwrap(), record, "{json}");
    }
}

#[cfg(feature = "polars")]
#[test]
fn typed_reader_and_admission_give_same_rejections() {
    let input = [&b"\xef\xbb\xbf"[..], &generate_lines().join(&b"\r\n \n"[..])].concat();
    let batch = load_contract().admit().reader("in", &input[..]).collect().unwrap();
    let verdicts = Everything::read(&input[..]).named("in").map(Result::unwrap);
    assert_eq!(verdicts.filter_map(Result::err).collect::<Vec<_>>(), batch.rejected());
    assert!(batch.rejected().iter().any(|rejection| rejection.code() == indenture::Code::DuplicateKey));
}
