//! `typed-bench FILE ROUNDS` reads each line of orders NDJSON into a struct with three parsers, on one core,
//! and prints each parser's minimum time in seconds as a JSON object.

mod checked;
mod orders;

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;
use std::{env, fs};

use indenture::prelude::*;
use serde_json::{json, to_string};

use crate::orders::Order;

const VALID_ORDER: &str = r#"{"order_id":"A1","customer":{"name":"N","country":"DE"},"items":[{"sku":"S","qty":2,"unit_cents":3}],"tags":["t"]}"#;

/// Replacements that each make `VALID_ORDER` violate one constraint.
const INVALID_REPLACEMENTS: [(&str, &str); 13] = [
    (r#""A1""#, r#"" ""#),
    (r#""N""#, r#"" ""#),
    (r#""DE""#, r#"" ""#),
    (r#""S""#, r#"" ""#),
    (r#""t""#, r#"" ""#),
    (":2", ":0"),
    (":2", ":1000001"),
    (":3", ":-1"),
    (":3", ":1000001"),
    (r#""tags""#, r#""extra""#),
    (r#""country""#, r#""extra""#),
    (r#""sku""#, r#""extra":1,"sku""#),
    (r#""items":[{"sku":"S","qty":2,"unit_cents":3}],"#, ""),
];

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, rounds] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: typed-bench FILE ROUNDS".into());
    };
    let text = fs::read_to_string(path)?;
    let lines: Vec<&str> = text.lines().collect();
    check_constraints()?;
    lines.iter().try_for_each(|line| check_values(line).map_err(|error| format!("{error}, in {line}")))?;

    let [mut indenture_seconds, mut garde_seconds, mut sonic_seconds] = [f64::INFINITY; 3];
    for _ in 0..rounds.parse::<u32>()? {
        indenture_seconds = indenture_seconds.min(time_parser(&lines, Order::from_json));
        garde_seconds = garde_seconds.min(time_parser(&lines, checked::parse_order));
        sonic_seconds = sonic_seconds.min(time_parser(&lines, sonic_rs::from_str::<Order>));
    }
    println!(
        "{}",
        json!({ "Indenture": indenture_seconds, "serde_json + garde": garde_seconds, "sonic-rs": sonic_seconds })
    );
    Ok(())
}

/// Fails unless both validating parsers enforce every constraint.
fn check_constraints() -> Result<(), Box<dyn Error>> {
    check_values(VALID_ORDER)?;
    for (valid, invalid) in INVALID_REPLACEMENTS {
        let line = VALID_ORDER.replace(valid, invalid);
        if Order::from_json(&line).is_ok() || checked::parse_order(&line).is_ok() {
            return Err(format!("a reader accepted {line}").into());
        }
    }
    Ok(())
}

fn check_values(line: &str) -> Result<(), Box<dyn Error>> {
    let expected = to_string(&Order::from_json(line)?)?;
    for actual in [to_string(&checked::parse_order(line)?)?, to_string(&sonic_rs::from_str::<Order>(line)?)?]
    {
        if actual != expected {
            return Err(format!("Indenture read {expected} and a peer read {actual}").into());
        }
    }
    Ok(())
}

fn time_parser<'a, T>(lines: &[&'a str], parse: impl Fn(&'a str) -> T) -> f64 {
    let start = Instant::now();
    for &line in lines {
        black_box(parse(black_box(line)));
    }
    start.elapsed().as_secs_f64()
}
