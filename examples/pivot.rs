//! A lossless round trip from a long table to a wide one: `cargo run --example pivot`.

use indenture::polars::df;
use indenture::prelude::*;
use measurements::{Measurements, Metric};

indenture::contract!("contracts/measurements.yaml");

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The well's nitrate is zero, its turbidity is unknown, and its pH was never measured.
    let long = df!(
        Measurements::SAMPLE => ["river", "well", "well"],
        Measurements::RUN => [1_i64, 1, 1],
        "metric" => [Metric::Ph, Metric::Nitrate, Metric::Turbidity].map(|metric| metric.as_str()),
        "value" => [Some(7.4), Some(0.0), None],
    )?;
    let packed = Measurements::pack(&long)?;
    println!("Values:\n{}\nPresent:\n{}", packed.values, packed.present);
    assert_eq!(Measurements::unpack(&packed)?, long);
    Ok(())
}
