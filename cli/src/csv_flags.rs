//! The flags that override a contract's `csv` block.

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use indenture::CsvOptions;

/// Each option's key, value name and help. The length makes a missing option a compile error.
const FLAGS: [(&str, &str, &str); CsvOptions::KEYS.len()] = [
    ("delimiter", "CHAR", "The character between cells, or `tab` [default: `,` `;` `|` or a tab, as found]"),
    ("header", "BOOL", "Whether a row names the columns; `false` reads the fields in order [default: true]"),
    ("quote", "CHAR", "The character that encloses a cell, or `none` [default: \"]"),
    ("escape", "CHAR", "The character that starts an escape sequence, as `\\` does in a database dump"),
    ("comment", "CHAR", "Skip the lines that start with this character"),
    ("skip_footer", "N", "Skip the last N lines of each file that are not blank"),
    ("encoding", "NAME", "The encoding, such as windows-1252 [default: by its byte-order mark, else UTF-8]"),
    ("decimal_mark", "MARK", "`point` or `comma` [default: a comma where `;` separates, else a point]"),
    ("thousands_separator", "CHAR", "The character between groups of three digits"),
    ("empty_rows", "POLICY", "`keep` or `skip` a row of empty cells that would be a valid record"),
];

pub struct CsvFlags(pub CsvOptions);

impl Args for CsvFlags {
    fn augment_args(command: Command) -> Command {
        command.args(FLAGS.map(|(key, value_name, help)| {
            let parse_value = move |value: &str| {
                let mut options = CsvOptions::default();
                options.set_option(key, value).map(|()| options)
            };
            Arg::new(key)
                .long(&*key.replace('_', "-").leak())
                .value_name(value_name)
                .help(help)
                .help_heading("CSV options, which override the contract's")
                .value_parser(parse_value)
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for CsvFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = CsvOptions::KEYS.iter().filter_map(|key| matches.get_one(key).copied());
        Ok(Self(given.fold(CsvOptions::default(), CsvOptions::with_fallback)))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0 = Self::from_arg_matches(matches)?.0.with_fallback(self.0);
        Ok(())
    }
}
