//! User-defined check functions.

use indenture::Contract;
use indenture::prelude::*;

use crate::support::format_verdict;

#[derive(Debug, Contract)]
#[contract(name = "bookings", version = "1.0.0", key(seats))]
struct Booking {
    #[contract(check = is_even)]
    seats: u8,
    stays: Vec<Stay>,
}

#[derive(Debug, Contract)]
#[contract(check = Stay::is_in_order)]
struct Stay {
    from: u8,
    to: u8,
}

fn is_even(seats: &u8) -> Result<(), &'static str> {
    if seats.is_multiple_of(2) { Ok(()) } else { Err("seats come in pairs") }
}

impl Stay {
    fn is_in_order(&self) -> Result<(), String> {
        if self.from <= self.to { Ok(()) } else { Err("ends before it starts".to_owned()) }
    }
}

const LINES: [&str; 4] = [
    r#"{"seats":3,"stays":[]}"#,
    r#"{"seats":2,"stays":[{"from":1,"to":2},{"from":2,"to":1}]}"#,
    r#"{"seats":2,"stays":[{"from":2,"to":"x"}]}"#,
    r#"{"seats":2,"stays":[{"from":1,"to":2}]}"#,
];
const VERDICTS: [&str; 4] = ["check seats.is_even", "check stays[1].is_in_order", "type stays[0].to", "ok"];

#[test]
fn reading_runs_check_functions_on_valid_values() {
    assert_eq!(LINES.map(|line| format_verdict(Booking::from_json(line))), VERDICTS);
    assert_eq!(LINES.map(|line| format_verdict(Booking::contract().check_json(line))), VERDICTS);
    assert_eq!(Booking::from_json(LINES[0]).unwrap_err().first().message, "seats come in pairs");
}

#[test]
fn validate_runs_check_functions() {
    assert_eq!(format_verdict(Booking { seats: 3, stays: vec![] }.validate()), VERDICTS[0]);
}

#[cfg(feature = "polars")]
#[test]
fn admission_and_frames_run_check_functions() {
    let batch = Booking::admit().reader("in", LINES.join("\n").as_bytes()).collect().unwrap();
    let rejected =
        batch.rejected().iter().map(|rejection| format_verdict::<()>(Err(rejection.violations.clone())));
    assert_eq!(rejected.collect::<Vec<_>>(), VERDICTS[..3]);

    assert!(Booking::to_frame(&[Booking { seats: 3, stays: vec![] }]).is_err());
    let mut frame = Booking::to_frame(&[Booking { seats: 2, stays: vec![] }]).unwrap();
    frame.apply("seats", |seats| seats + 1).unwrap();
    assert!(Booking::from_frame(&frame).is_err());
    assert_eq!(Booking::split(&frame).unwrap().rejected[0].path(), "seats.is_even");
}

#[test]
fn to_yaml_error_names_each_check_function() {
    let message = Booking::contract().to_yaml().unwrap_err().to_string();
    assert!(message.contains("`is_even`") && message.contains("`is_in_order`"), "{message}");
}

#[test]
fn check_function_runs_for_absent_field() {
    fn is_given(value: &Option<u8>) -> Result<(), &'static str> {
        value.map(drop).ok_or("must be given")
    }
    fn is_present(value: &indenture::Presence<u8>) -> Result<(), &'static str> {
        if value.is_absent() { Err("must be present") } else { Ok(()) }
    }
    #[derive(Contract)]
    #[contract(name = "trips", version = "1.0.0")]
    struct Trip {
        legs: Vec<Leg>,
    }
    #[derive(Contract)]
    struct Leg {
        #[contract(check = is_given)]
        seat: Option<u8>,
        #[contract(check = is_present)]
        gate: indenture::Presence<u8>,
    }
    let expected = "check legs[0].seat.is_given, check legs[0].gate.is_present";
    assert_eq!(format_verdict(Trip::from_json(r#"{"legs":[{}]}"#)), expected);
    assert_eq!(format_verdict(Trip::from_json(r#"{"legs":[{"seat":1,"gate":null}]}"#)), "ok");
    let trip = Trip { legs: vec![Leg { seat: Some(1), gate: indenture::Presence::Absent }] };
    assert_eq!(format_verdict(trip.validate()), "check legs[0].gate.is_present");
}
