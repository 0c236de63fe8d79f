//! CSV gives the same rows, rejections and counts a column at a time as it does a row at a time.

use fastrand::Rng;
use indenture::{Batch, Contract, ReadOptions};

use crate::support::{compile_contract, describe_columns, list_seeds};

/// A field's type, with its default, its valid cells, and cells that are rare or invalid. `¦` separates cells.
const FIELD_TYPES: [(&str, &str, &str, &str); 16] = [
    ("int32, min: -5", "7", "0¦12¦-5¦2147483647", "-6¦2147483648¦007¦+3¦3.0¦1e2¦2.5¦-0¦-¦1,000¦1.000¦1 "),
    ("uint64", "7", "1¦9223372036854775807", "18446744073709551615¦18446744073709551616¦-1¦1E+15"),
    ("int64, multiple_of: 2", "4", "2¦-40", "3¦9223372036854775808"),
    (
        "float64, max: 1e6",
        "0.5",
        "1¦-0.0¦0.1¦0.12345678901234567¦1e-7",
        "1,5¦1.234¦1e7¦.5¦1.¦NaN¦1.5e¦-9007199254740993",
    ),
    ("float32, non_finite: true", "0.5", "0.1¦3", "16777217¦1e39¦inf¦-Infinity¦1,25"),
    ("decimal, precision: 6, scale: 2", "1", "1.50¦-3¦0.1", "1.505¦1.500¦10000¦1e2¦1,5¦1,234.5¦1.234,5"),
    ("decimal, precision: 30, scale: 4", "1", "1.5¦1234567890123456789", "12345678901234567890123.5¦1.00001"),
    ("bool", "true", "true¦false¦t¦0", "TRUE¦Yes¦ f¦2¦tru"),
    ("string", "x", "a¦é¦a b¦NA¦a,b¦a\"b¦a\nb¦a\\b", " a¦\"¦a\r\nb¦a\rb¦#a¦\\N¦a\nb,c¦a;b|c\td"),
    (
        "string, pattern: '^[a-z]+$', max_length: 3, normalize: [trim, lowercase]",
        "x",
        "a¦ABC¦ b ",
        "abcd¦1¦é",
    ),
    ("enum, values: [a, NA, 'a\"b', 'a\"\"b', ' c', '']", "a", "a¦NA¦a\"b¦a\"\"b", " a¦ c¦c¦A"),
    (
        "date, min: 2000-01-01",
        "2031-01-02",
        "2031-01-02¦2031/1/2",
        "1999-12-31¦2031-02-30¦01/02/2031¦ 2031-01-02",
    ),
    (
        "datetime, zone: Europe/Oslo",
        "'2031-01-02T03:04:05Z'",
        "2031-01-02T03:04:05Z¦2031-01-02 03:04:05.5+00¦2031-01-02 03:04:05",
        "2031-03-30 02:30:00¦2031-01-02T03:04:05.1234567Z¦2031-01-02¦0000-01-01 00:00:00+01",
    ),
    ("datetime, format: epoch_ms", "0", "1¦1700000000000", "1.5¦x¦1e20"),
    (
        "struct, unknown: drop, fields: { x: int8 }",
        "{ x: 1 }",
        "{\"x\":1}",
        "{\"x\":1,\"y\":2}¦{\"x\":300}¦{¦null¦{}",
    ),
    ("list, of: int8, unique: true, encoded: json", "[]", "[1,2]¦[]", "[1,1]¦[1¦1¦null"),
];
const COMMON_CELLS: [&str; 5] = ["", "", " ", "NA", "-5"];
const CORRUPTIONS: [&str; 10] = ["\"", "\"\"", ",", ";", "\t", "\n", "\r", "\\", "#", "\n\n"];

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Plain,
    QuoteAll,
    Spaced,
    Semicolons,
    Escaped,
    Dump,
}

impl Dialect {
    const ALL: [Self; 6] =
        [Self::Plain, Self::QuoteAll, Self::Spaced, Self::Semicolons, Self::Escaped, Self::Dump];

    fn get_options(self) -> &'static str {
        match self {
            Self::Plain | Self::Spaced | Self::Semicolons => "",
            Self::QuoteAll => "thousands_separator: ','",
            Self::Escaped => "escape: '\\', comment: '#'",
            Self::Dump => "escape: '\\', quote: none, delimiter: tab",
        }
    }

    fn format_row<'a>(self, cells: impl IntoIterator<Item = &'a str>) -> String {
        let separator = match self {
            Self::Plain | Self::QuoteAll | Self::Escaped => ",",
            Self::Spaced => ", ",
            Self::Semicolons => ";",
            Self::Dump => "\t",
        };
        let format_cell = |text: &str| match self {
            Self::Dump if text.is_empty() => "\\N".to_owned(),
            Self::Dump => text.replace('\\', "\\\\").replace('\n', "\\n").replace('\t', "\\t"),
            _ if self != Self::QuoteAll
                && !text.contains(['"', '\n', '\r', char::from(separator.as_bytes()[0])]) =>
            {
                text.to_owned()
            }
            Self::Escaped => format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
            _ => format!("\"{}\"", text.replace('"', "\"\"")),
        };
        cells.into_iter().map(format_cell).collect::<Vec<_>>().join(separator)
    }
}

struct Case {
    body: String,
    file_name: String,
    csv: String,
}

impl Case {
    fn generate(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let dialect = rng.choice(Dialect::ALL).unwrap();
        let mut fields = vec!["id: int64".to_owned()];
        // Each column's name, and its index in `FIELD_TYPES`.
        let mut columns = Vec::new();
        for field_index in 0..rng.usize(1..7) {
            let type_index = rng.usize(..FIELD_TYPES.len());
            let (definition, default, ..) = FIELD_TYPES[type_index];
            let (presence, may_be_absent) = match rng.u8(..7) {
                0 => (String::new(), false),
                1 => (", nullable: true, null_values: [NA]".to_owned(), false),
                2 => (", optional: true".to_owned(), true),
                3 => (", optional: true, nullable: true, track_presence: true".to_owned(), true),
                4 if !definition.contains("encoded") => (format!(", default: {default}"), true),
                _ => (", nullable: true".to_owned(), false),
            };
            let definition = if presence.contains("[NA]") {
                definition.replace(" NA,", "")
            } else {
                definition.to_owned()
            };
            fields.push(format!("f{field_index}: {{ type: {definition}{presence} }}"));
            if !may_be_absent || rng.u8(..4) > 0 {
                columns.push((format!("f{field_index}"), type_index));
            }
        }
        let mut body = format!("csv: {{ {} }}\n", dialect.get_options());
        let mut file_name = "in.csv".to_owned();
        for setting in [
            "null_values: [NA, '-5']\n",
            "key: [id]\n",
            "checks: { low: id < 290 }\ncomputed: { next: id + 1 }\n",
        ] {
            if rng.u8(..4) == 0 {
                body += setting;
            }
        }
        if rng.u8(..4) == 0 {
            body += rng.choice(["unknown: drop\n", "unknown: drop\n", "unknown: keep\n"]).unwrap();
            columns.push(("extra".to_owned(), 0));
        }
        if rng.u8(..4) == 0 {
            fields.push("year: int16".to_owned());
            file_name = "year=2031/in.csv".to_owned();
        }
        rng.shuffle(&mut columns);
        let csv = generate_csv(rng, dialect, &columns);
        Self { body: format!("{body}fields: {{ {} }}", fields.join(", ")), file_name, csv }
    }

    fn admit_csv(&self, contract: &Contract, decodes_csv_by_row: bool) -> Result<Batch, String> {
        let mut options = ReadOptions::default();
        options.threads = 1;
        options.decodes_csv_by_row = decodes_csv_by_row;
        let admission = contract.admit().read_options(options).reader(&self.file_name, self.csv.as_bytes());
        admission.collect().map_err(|error| error.to_string())
    }
}

fn generate_csv(rng: &mut Rng, dialect: Dialect, columns: &[(String, usize)]) -> String {
    let newline = rng.choice(["\n", "\r\n"]).unwrap();
    let unnamed_column = (rng.u8(..4) == 0).then_some("");
    let names = columns.iter().map(|(name, _)| name.as_str());
    let header = dialect.format_row(["id"].into_iter().chain(names).chain(unnamed_column));
    let mut lines = vec![header.clone()];
    // One cell or row in this many is unusual.
    let rarity = rng.choice([4, 40, 2000]).unwrap();
    for id in 0..rng.choice([5, 60, 300]).unwrap() {
        let id = if rng.usize(..rarity) == 0 { 0 } else { id }.to_string();
        let mut cells = vec![id.as_str()];
        for &(_, type_index) in columns {
            let (_, _, valid_cells, other_cells) = FIELD_TYPES[type_index];
            let choices: Vec<_> = match rng.usize(..rarity) {
                0 => other_cells.split('¦').collect(),
                1 => COMMON_CELLS.to_vec(),
                _ => valid_cells.split('¦').collect(),
            };
            cells.push(rng.choice(choices).unwrap());
        }
        cells.extend(unnamed_column.map(|empty| if rng.usize(..rarity) == 0 { "x" } else { empty }));
        let mut line = dialect.format_row(cells.iter().copied());
        match rng.usize(..rarity * 4) {
            0 => line.insert_str(
                line.floor_char_boundary(rng.usize(..=line.len())),
                rng.choice(CORRUPTIONS).unwrap(),
            ),
            1 => line = dialect.format_row(vec![""; cells.len()]),
            2 => line = header.clone(),
            _ => {}
        }
        lines.push(line);
    }
    lines.join(newline)
}

#[test]
fn columns_and_rows_give_the_same_outcome() {
    let (mut accepted_count, mut rejected_count) = (0, 0);
    for seed in list_seeds(400) {
        let case = Case::generate(seed);
        let contract = compile_contract(&case.body);
        let [by_column, by_row] = [false, true].map(|by_row| case.admit_csv(&contract, by_row));
        let (Ok(by_column), Ok(by_row)) = (&by_column, &by_row) else {
            assert_eq!(by_column.err(), by_row.err(), "seed {seed}");
            continue;
        };
        assert_eq!(by_column.rejected(), by_row.rejected(), "seed {seed}\n{}", case.body);
        assert_eq!(by_column.manifest(), by_row.manifest(), "seed {seed}\n{}", case.body);
        assert_eq!(
            describe_columns(by_column.main()),
            describe_columns(by_row.main()),
            "seed {seed}\n{}",
            case.body
        );
        accepted_count += by_row.main().height();
        rejected_count += by_row.rejected().len();
    }
    assert!(accepted_count > 20_000 && rejected_count > 3000, "{accepted_count} and {rejected_count}");
}
