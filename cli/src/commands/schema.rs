use clap::Args;
use indenture::tooling::contracts::export::CONTRACT_SCHEMA;

use crate::failure::{Outcome, Result};
use crate::terminal::print_bytes;

/// Print the JSON Schema of contract files, for editors
#[derive(Args)]
#[command(after_help = "Example:\n  indenture schema > contract.schema.json")]
pub struct Schema;

impl Schema {
    pub fn run(self) -> Result {
        print_bytes(CONTRACT_SCHEMA).map(|()| Outcome::Success)
    }
}
