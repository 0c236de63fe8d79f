//! The parameters that error messages refer to.
//!
//! A message formats a [`Parameter`] and never writes its name as text. A program whose users set the
//! parameter under another name, as the CLI does with flags, installs a formatter once at startup.

use std::fmt;
use std::sync::OnceLock;

/// Returns the text for a parameter, with the value to give it if the message has one.
pub type ParameterFormatter = fn(Parameter, Option<&str>) -> String;

static FORMATTER: OnceLock<ParameterFormatter> = OnceLock::new();

/// A parameter that the caller can set. It is exhaustive, so that a formatter must name each one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Parameter {
    /// The character between CSV cells.
    Delimiter,
    /// The character that starts an escape sequence in CSV.
    Escape,
    /// The format of every input.
    Format,
    /// Whether CSV input has a header.
    Header,
    /// The index columns of an inferred pivot.
    Index,
    /// Whether rejected records are saved in the output directory.
    KeepRejected,
    /// The limit on the cells of a wide table.
    MaxCells,
    /// The limit on rejected records.
    MaxRejects,
    /// The column of metric names of an inferred pivot.
    Names,
    /// The ODCS object to import.
    Object,
    /// Whether a previous run is replaced.
    Overwrite,
    /// The path of the array of records in a JSON wrapper.
    Records,
    /// The sheet of a workbook.
    Sheet,
}

impl Parameter {
    /// Installs the formatter for every later message of this process. Only the first call has an effect.
    pub fn set_formatter(formatter: ParameterFormatter) {
        FORMATTER.get_or_init(|| formatter);
    }

    /// The name in the library, such as `max_rejects`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Returns the text that tells the caller to set this parameter to `value`.
    pub fn format_assignment(self, value: &str) -> String {
        self.format_reference(Some(value))
    }

    fn format_reference(self, value: Option<&str>) -> String {
        match (FORMATTER.get(), value) {
            (Some(formatter), _) => formatter(self, value),
            (None, Some(value)) => format!("`{}={value}`", self.name()),
            (None, None) => format!("`{}`", self.name()),
        }
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.format_reference(None))
    }
}

#[cfg(test)]
mod tests {
    use super::Parameter;

    #[test]
    fn default_format_is_the_library_name() {
        assert_eq!(Parameter::MaxRejects.to_string(), "`max_rejects`");
        assert_eq!(Parameter::KeepRejected.format_assignment("false"), "`keep_rejected=false`");
    }
}
