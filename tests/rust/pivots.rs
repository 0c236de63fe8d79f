//! Pivot types, derived and generated.

use indenture::Decimal;
use indenture::chrono::NaiveDate;
use indenture::polars::prelude::*;
use indenture::prelude::*;

indenture::contract!("contracts/measurements.yaml");
indenture::contract!("tests/rust/contracts/assays.yaml");

#[derive(indenture::Pivot)]
#[contract(name = "measurements", version = "1.0.0")]
struct Measurement {
    #[contract(index, non_blank)]
    sample: String,
    #[contract(index, min = 1)]
    run: i64,
    nitrate: Option<f64>,
    ph: Option<f64>,
    temperature: Option<f64>,
    turbidity: Option<f64>,
}

#[derive(indenture::Pivot)]
#[contract(name = "assays", version = "1.0.0", unknown = "drop", names = "analyte", keep_order, allow_empty)]
struct Assay {
    #[contract(index)]
    day: NaiveDate,
    #[contract(index)]
    site: Site,
    lead: Reading,
    #[contract(rename = "PM2.5")]
    dust: Reading,
}

#[derive(indenture::Contract)]
#[contract(rename_all = "lowercase")]
enum Site {
    North,
    South,
}

#[derive(indenture::Contract)]
struct Reading {
    #[contract(min = 0)]
    level: Option<Decimal<6, 2>>,
    flagged: bool,
}

fn format_column_names(schema: Schema) -> String {
    schema.iter_names().map(PlSmallStr::as_str).collect::<Vec<_>>().join(" ")
}

#[test]
fn loaded_generated_and_derived_pivots_are_equal() {
    for (path, generated, derived) in [
        ("contracts/measurements.yaml", measurements::Measurements::contract(), Measurement::contract()),
        ("tests/rust/contracts/assays.yaml", assays::Assay::contract(), Assay::contract()),
    ] {
        let loaded = indenture::load(path).unwrap();
        assert_eq!(generated.snapshot(), loaded.snapshot());
        assert_eq!(derived.fingerprint(), loaded.fingerprint());
        assert_eq!(
            crate::support::compile_contract(&derived.to_yaml().unwrap()).snapshot(),
            derived.snapshot()
        );
    }
}

#[test]
fn names_are_constants_and_metrics_an_enum() {
    assert_eq!((Measurement::INDEX, Measurement::RUN), (["sample", "run"], "run"));
    assert_eq!((Assay::KEYS, Assay::METRICS), (["day", "site", "analyte"], ["lead", "PM2.5"]));
    assert_eq!(AssayMetric::ALL, [AssayMetric::Lead, AssayMetric::Dust]);
    assert_eq!(assays::Metric::Pm25.as_str(), "PM2.5");
}

#[test]
fn several_values_each_have_a_column() {
    assert_eq!(format_column_names(Assay::long_schema()), "day site analyte level flagged");
    assert_eq!(
        format_column_names(Assay::wide_schema()),
        "day site lead_level lead_flagged PM2.5_level PM2.5_flagged"
    );
    let packed = Assay::pack(&DataFrame::empty_with_schema(&Assay::long_schema())).unwrap();
    assert_eq!(**packed.values.schema(), Assay::wide_schema());
    assert_eq!(**packed.present.schema(), Assay::mask_schema());
}

#[test]
fn long_table_round_trips() {
    let long = df!(
        "sample" => ["a", "a", "b"],
        "run" => [1_i64, 1, 2],
        "metric" => ["nitrate", "ph", "ph"],
        "value" => [Some(0.0), None, Some(7.0)],
    )
    .unwrap();
    let packed = Measurement::pack(&long).unwrap();
    assert_eq!(**long.schema(), Measurement::long_schema());
    assert_eq!(
        packed.present.column(Measurement::NITRATE).unwrap(),
        &Column::new("nitrate".into(), [true, false])
    );
    assert_eq!(Measurement::unpack(&packed).unwrap(), long);
    assert_eq!(Measurement::check_round_trip(&long).unwrap().rows, 2);
}

#[test]
fn constraint_on_struct_of_values_is_declaration_error() {
    #[derive(indenture::Contract)]
    struct Reading {
        level: i8,
    }
    #[derive(indenture::Pivot)]
    #[contract(name = "t", version = "1.0.0", each(min = 0))]
    struct Row {
        #[contract(index)]
        site: i8,
        lead: Reading,
    }
    assert!(Row::try_contract().unwrap_err().to_string().contains("put them on its fields"));
}
