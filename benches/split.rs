//! `split CONTRACT INPUT OUTPUT ROUNDS` times `Contract::split` on the frame in the Parquet file `INPUT`.
//!
//! It writes the accepted rows to `OUTPUT`, and prints the minimum time in seconds and the number of rejected
//! rows as a JSON object. `benches/run columnar` builds and runs it.

use std::error::Error;
use std::fs::File;
use std::hint::black_box;
use std::time::Instant;

use indenture::polars::prelude::*;
use serde_json::json;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, contract_path, input_path, output_path, round_count] = &std::env::args().collect::<Vec<_>>()[..]
    else {
        return Err("usage: split CONTRACT INPUT OUTPUT ROUNDS".into());
    };
    let contract = indenture::load(contract_path)?;
    let frame = ParquetReader::new(File::open(input_path)?).finish()?;

    let mut min_seconds = f64::INFINITY;
    for _ in 0..round_count.parse::<u32>()? {
        let start = Instant::now();
        let split = contract.split(&frame)?;
        min_seconds = min_seconds.min(start.elapsed().as_secs_f64());
        black_box(split);
    }

    let mut split = contract.split(&frame)?;
    ParquetWriter::new(File::create(output_path)?).finish(&mut split.accepted)?;
    println!("{}", json!({ "seconds": min_seconds, "rejected_count": split.rejected.len() }));
    Ok(())
}
