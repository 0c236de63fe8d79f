//! Printing, number formats and grid layout. Colour is written only to a terminal that supports it.

use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
pub use indenture::tooling::text::{escape_control_chars, escape_control_chars_in_json};
use unicode_width::UnicodeWidthStr;

use crate::failure::{Failure, Result};

pub const SUCCESS: Style = AnsiColor::Green.on_default().bold();
pub const ERROR: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const PLAIN: Style = Style::new();

/// A wider cell overflows its column, and the other cells are not padded to match it.
const MAX_COLUMN_WIDTH: usize = 120;

pub fn paint_text(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Prints text that may have colour.
pub fn print_stdout(text: &str) -> Result<()> {
    check_stdout_write(anstream::stdout().write_all(text.as_bytes()))
}

/// Prints `bytes` unchanged.
pub fn print_bytes(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    check_stdout_write(stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()))
}

/// Prints JSON, escaping the control characters that JSON allows unescaped. They occur only inside strings.
pub fn print_json(json: &str) -> Result<()> {
    print_bytes(escape_control_chars_in_json(json))
}

pub fn print_json_value(value: &serde_json::Value) -> Result<()> {
    print_json(&format!("{value:#}\n"))
}

/// Prints to standard error. A failure to do so is ignored, since it can't be reported.
pub fn print_stderr(text: &str) {
    _ = writeln!(anstream::stderr(), "{}", text.trim_end());
}

/// Prints one line, which may contain text from the data, to standard error.
pub fn print_notice(text: &str) {
    print_stderr(&escape_control_chars(text));
}

/// Converts the result of a write to standard output. A closed pipe is not an error.
pub fn check_stdout_write(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Message(format!("can't write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Formats a number with thousands separators.
pub fn format_number(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// Formats a count with its noun: `1 row`, `2 rows`.
pub fn format_count(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", format_number(count), if count == 1 { "" } else { "s" })
}

/// Formats `count` as a percentage of `total`, which is never rounded to 0% or 100%.
pub fn format_percentage(count: u64, total: u64) -> String {
    let percent = count as f64 * 100.0 / total.max(1) as f64;
    match percent {
        _ if count == 0 || count == total => format!("{percent:.0}%"),
        ..0.1 => "<0.1%".to_owned(),
        99.9.. => ">99.9%".to_owned(),
        _ => format!("{percent:.1}%"),
    }
}

/// The alignment and style of a grid column.
#[derive(Clone, Copy)]
pub enum Align {
    Left(Style),
    Right(Style),
}

/// Formats indented rows whose columns align by display width. Control characters are escaped.
pub fn format_grid<const N: usize>(
    columns: [Align; N],
    heading: Option<[&str; N]>,
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let escaped_rows = rows.into_iter().map(|cells| cells.map(|cell| escape_control_chars(&cell)));
    let rows: Vec<_> =
        heading.map(|cells| cells.map(str::to_owned)).into_iter().chain(escaped_rows).collect();
    let widths: [usize; N] = std::array::from_fn(|column_index| {
        let cell_widths = rows.iter().map(|cells| cells[column_index].width());
        cell_widths.filter(|&width| width <= MAX_COLUMN_WIDTH).max().unwrap_or(0)
    });
    let mut text = String::new();
    for (row_index, cells) in rows.iter().enumerate() {
        let is_heading = row_index == 0 && heading.is_some();
        let last_index = cells.iter().rposition(|cell| !cell.is_empty()).unwrap_or(0);
        for (column_index, cell) in cells[..=last_index].iter().enumerate() {
            let padding = " ".repeat(widths[column_index].saturating_sub(cell.width()));
            let (style, padded) = match columns[column_index] {
                Align::Left(style) if column_index == last_index => (style, cell.clone()),
                Align::Left(style) => (style, format!("{cell}{padding}")),
                Align::Right(style) => (style, format!("{padding}{cell}")),
            };
            text += "  ";
            text += &paint_text(if is_heading { DIM } else { style }, padded);
        }
        text.push('\n');
    }
    text
}
