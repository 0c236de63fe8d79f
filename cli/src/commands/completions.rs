use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::arguments::Arguments;
use crate::failure::{Outcome, Result};
use crate::terminal::print_bytes;

/// Print a script that completes these commands in a shell
#[derive(Args)]
#[command(
    after_help = "Example:\n  indenture completions bash > ~/.local/share/bash-completion/completions/indenture"
)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "indenture", &mut script);
        print_bytes(script).map(|()| Outcome::Success)
    }
}
