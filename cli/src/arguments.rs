//! The command line, and the names that its users know the library's parameters by.

use clap::Parser;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use indenture::tooling::Parameter;

use crate::commands::Command;

/// Command names from other tools, each with the command that does the same job here.
const COMMAND_SUGGESTIONS: [(&str, &str); 4] = [
    ("validate", "to validate data, use 'indenture admit'; to validate a contract, use 'indenture check'"),
    ("init", "to write a first contract from data, use 'indenture infer'"),
    ("pivot", "to turn a long table into a wide one, use 'indenture pack'"),
    ("unpivot", "to turn a wide table into a long one, use 'indenture unpack'"),
];

/// Data contracts: check them, generate code from them, and validate data against them.
#[derive(Parser)]
#[command(
    name = "indenture",
    version,
    after_help = "Exit status: 0 success, 1 a finding, 2 the command could not run."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

/// Parses the arguments of the process, or exits with a usage error.
pub fn parse_arguments() -> Arguments {
    Arguments::try_parse().unwrap_or_else(|mut error| {
        if let Some(suggestion) = find_suggestion(&error) {
            error.remove(ContextKind::SuggestedSubcommand);
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![suggestion.into()]));
        }
        error.exit()
    })
}

fn find_suggestion(error: &clap::Error) -> Option<&'static str> {
    let (ErrorKind::InvalidSubcommand, Some(ContextValue::String(command))) =
        (error.kind(), error.get(ContextKind::InvalidSubcommand))
    else {
        return None;
    };
    COMMAND_SUGGESTIONS.iter().find(|(name, _)| name == command).map(|(_, suggestion)| *suggestion)
}

/// Formats a parameter in a library message as the flag that sets it.
pub fn format_flag(parameter: Parameter, value: Option<&str>) -> String {
    let flag = match parameter {
        Parameter::Delimiter => "--delimiter",
        Parameter::Escape => "--escape",
        Parameter::Format => "--from",
        Parameter::Header => "--header",
        Parameter::Index => "--index",
        Parameter::KeepRejected => "--keep-rejected",
        Parameter::MaxCells => "--max-cells",
        Parameter::MaxRejects => "--max-rejects",
        Parameter::Names => "--names",
        Parameter::Object => "--object",
        Parameter::Overwrite => "--overwrite",
        Parameter::Records => "--records",
        Parameter::Sheet => "--sheet",
    };
    match value {
        None => flag.to_owned(),
        // The value of this flag is optional, so it requires the equals sign.
        Some(value) if parameter == Parameter::KeepRejected => format!("{flag}={value}"),
        Some(value) => format!("{flag} {value}"),
    }
}
