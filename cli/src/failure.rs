//! How a command ends: its exit status and its error message.

use std::process::ExitCode;

use indenture::{ContractError, Error};

use crate::terminal::{ERROR, escape_control_chars, format_count, paint_text, print_stderr};

/// The outcome of a command that ran to its end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// Exit status 0.
    Success,
    /// Exit status 1: the command found what it checks for, such as rejects or a stale file.
    Finding,
}

impl Outcome {
    pub fn from_success(is_success: bool) -> Self {
        if is_success { Self::Success } else { Self::Finding }
    }
}

impl From<Outcome> for ExitCode {
    fn from(outcome: Outcome) -> Self {
        Self::from(u8::from(outcome == Outcome::Finding))
    }
}

/// Why a command has no result.
#[derive(Debug)]
pub enum Failure {
    Contract(ContractError),
    Run(Error),
    /// The data failed the command's check. This is the only failure with exit status 1.
    Finding(Error),
    Message(String),
}

pub type Result<T = Outcome> = std::result::Result<T, Failure>;

impl Failure {
    /// Classifies an error of a command that checks an entire table, for which a refusal is a finding.
    pub fn from_check_error(error: Error) -> Self {
        if let Error::Refused(_) | Error::RoundTrip(_) | Error::Verification(_) = error {
            Self::Finding(error)
        } else {
            Self::Run(error)
        }
    }

    /// Prints the message to standard error, and returns the exit status.
    pub fn print_error(&self) -> ExitCode {
        print_stderr(&self.format_message());
        ExitCode::from(if let Self::Finding(_) = self { 1 } else { 2 })
    }

    fn format_message(&self) -> String {
        match self {
            Self::Contract(error) => error.render_styled(),
            Self::Run(Error::Refused(refusal)) | Self::Finding(Error::Refused(refusal)) => {
                format_error(Some(refusal.code.as_str()), &refusal.to_string())
            }
            Self::Finding(Error::RoundTrip(differences)) => {
                let count = format_count(differences.count as u64, "difference");
                let mut text = format_error(Some("round_trip"), &format!("the table came back with {count}"));
                for difference in &differences.first {
                    text += &format!("  {}\n", escape_control_chars(difference));
                }
                text
            }
            Self::Finding(Error::Verification(errors)) => {
                errors.iter().map(|error| format_error(Some(error.code), &error.message)).collect()
            }
            Self::Run(error) | Self::Finding(error) => format_error(None, &error.to_string()),
            Self::Message(message) => format_error(None, message),
        }
    }
}

fn format_error(code: Option<&str>, message: &str) -> String {
    let label = code.map_or_else(|| "error".to_owned(), |code| format!("error[{code}]"));
    format!("{}: {}\n", paint_text(ERROR, label), escape_control_chars(message))
}

impl From<ContractError> for Failure {
    fn from(error: ContractError) -> Self {
        Self::Contract(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Run(error)
    }
}
