use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;
use indenture::Sampler;
use indenture::tooling::contracts::compile_file;

use crate::failure::{Outcome, Result};
use crate::terminal::{check_stdout_write, escape_control_chars_in_json, format_count, print_notice};

/// Print random records that a contract accepts, as NDJSON
#[derive(Args)]
#[command(after_help = "Example:\n  indenture sample orders.yaml -n 1000 --seed 7 > orders.ndjson")]
pub struct Sample {
    /// The contract. A pivot gives the rows of its long table
    contract: PathBuf,
    /// How many records
    #[arg(short = 'n', value_name = "N", default_value_t = 10)]
    count: u64,
    /// The same seed gives the same records
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

impl Sample {
    pub fn run(self) -> Result {
        let contract = compile_file(&self.contract)?.contract;
        let mut sampler = Sampler::new(&contract, self.seed);
        let mut stdout = BufWriter::new(io::stdout().lock());
        for record_index in 0..self.count {
            let record = match sampler.record() {
                Ok(record) => escape_control_chars_in_json(&record.to_string()),
                Err(violation) => {
                    let records = format_count(record_index, "record");
                    print_notice(&format!(
                        "After {records}, no other valid one was found. The last attempt had {violation}"
                    ));
                    return check_stdout_write(stdout.flush()).map(|()| Outcome::Finding);
                }
            };
            if let Err(error) = writeln!(stdout, "{record}") {
                return check_stdout_write(Err(error)).map(|()| Outcome::Success);
            }
        }
        check_stdout_write(stdout.flush()).map(|()| Outcome::Success)
    }
}
