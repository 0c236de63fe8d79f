//! The error messages of the Arrow and Parquet libraries, shortened for users.

use std::fmt::Display;

/// What each layer of those libraries prepends to the error that it wraps.
const PREFIXES: [&str; 9] = [
    "External: ",
    "External error: ",
    "Arrow: ",
    "Parquet argument error: ",
    "Parquet error: ",
    "Parser error: ",
    "Ipc error: ",
    "Io error: ",
    "Invalid argument error: ",
];

/// The first line of `error`, without the libraries' prefixes. Later lines are a trace.
pub(super) fn summarize_library_error(error: impl Display) -> String {
    let message = error.to_string();
    let mut summary = message.lines().next().unwrap_or_default();
    while let Some(remainder) = PREFIXES.iter().find_map(|prefix| summary.strip_prefix(prefix)) {
        summary = remainder;
    }
    summary.trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_and_trace_are_removed() {
        let error = "External: Parquet error: Range is out of bounds.\n\twhile verifying a field\n";
        assert_eq!(summarize_library_error(error), "Range is out of bounds");
    }
}
