//! The `csv` block in derived and generated types.

use indenture::prelude::*;
use indenture::{Contract, Pivot};

use crate::support::compile_contract;

indenture::contract!("tests/rust/csv_options.yaml");

#[test]
fn record_fingerprints_include_csv_options() {
    #[derive(Contract)]
    #[contract(name = "notes", version = "1.0.0")]
    #[contract(csv(
        delimiter = "tab",
        quote = "none",
        escape = "\\",
        header = false,
        comment = "#",
        skip_footer = 1,
        encoding = "windows-1252",
        decimal_mark = ",",
        thousands_separator = ".",
        empty_rows = "keep",
    ))]
    struct Note {
        text: Option<String>,
    }
    let expected = indenture::load("tests/rust/csv_options.yaml").unwrap().fingerprint();
    assert_eq!(Note::contract().fingerprint(), expected);
    assert_eq!(notes::Notes::contract().fingerprint(), expected);
}

#[test]
fn pivot_fingerprint_includes_csv_options() {
    #[derive(Pivot)]
    #[contract(name = "weather", version = "1.0.0", csv(quote = "\""))]
    struct Weather {
        #[contract(index)]
        station: String,
        rain: f64,
    }
    let expected = compile_contract(
        "contract: weather\nversion: 1.0.0\ncsv: { quote: '\"' }\n\
         pivot: { index: { station: string }, metrics: [rain], values: { value: float64 } }",
    );
    assert_eq!(Weather::contract().fingerprint(), expected.fingerprint());
}

#[test]
#[cfg(feature = "io")]
fn options_of_a_run_override_the_contract_and_are_checked() {
    let admit_with = |options| {
        notes::Notes::contract().admit().reader("in.csv", &b"#a\nb\nend\n"[..]).csv(options).report()
    };
    let mut options = indenture::CsvOptions::default();
    assert_eq!(admit_with(options).unwrap().counts.accepted, 1);
    options.comment = Some(indenture::CsvSymbol::None);
    assert_eq!(admit_with(options).unwrap().counts.accepted, 2);
    options.delimiter = Some('é');
    assert!(admit_with(options).unwrap_err().to_string().contains("`delimiter` can't be"));
}
