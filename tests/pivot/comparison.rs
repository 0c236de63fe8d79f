//! `compare` detects every difference between two frames.

use fastrand::Rng;
use indenture::pivot::compare;
use indenture::polars::prelude::*;

use crate::properties::{build_long_frame, compile_random_pivot, generate_cells};

/// Returns the smallest possible changes of `value`.
fn list_minimal_changes(value: &AnyValue<'_>, dtype: &DataType) -> Vec<AnyValue<'static>> {
    let changed = match *value {
        AnyValue::Null => return vec![AnyValue::Int32(0).cast(dtype).into_static()],
        AnyValue::Boolean(flag) => vec![AnyValue::Boolean(!flag)],
        AnyValue::Int64(number) => vec![AnyValue::Int64(number ^ 1)],
        AnyValue::Float64(number) => {
            [1, 1 << 63].map(|bit| AnyValue::Float64(f64::from_bits(number.to_bits() ^ bit))).to_vec()
        }
        _ => vec![AnyValue::StringOwned(format!("{} ", value.get_str().unwrap()).into())],
    };
    [changed, vec![AnyValue::Null]].concat()
}

fn replace_column(frame: &DataFrame, column: Column) -> DataFrame {
    frame.clone().with_column(column).unwrap().clone()
}

#[test]
fn compare_detects_any_changed_cell_flag_or_type() {
    let contract = compile_random_pivot(false);
    let reshape = contract.reshape().unwrap();
    for seed in 0..4 {
        let long = build_long_frame(&generate_cells(&mut Rng::with_seed(seed), 10));
        let packed = contract.pack(&long).unwrap();
        for frame in [&long, &packed.values, &packed.present] {
            reshape.compare(frame, &frame.reverse()).unwrap();
            for column in frame.columns() {
                let cells: Vec<_> = (0..frame.height()).map(|row| column.get(row).unwrap()).collect();
                for row in 0..frame.height() {
                    for changed_value in list_minimal_changes(&cells[row], column.dtype()) {
                        let cells = [&cells[..row], &[changed_value], &cells[row + 1..]].concat();
                        let series = Series::from_any_values_and_dtype(
                            column.name().clone(),
                            &cells,
                            column.dtype(),
                            true,
                        );
                        let changed = replace_column(frame, series.unwrap().into_column());
                        let differences = compare(frame, &changed).unwrap_err();
                        assert_eq!(differences.count, 1);
                        assert!(differences.first[0].starts_with(&format!(
                            "row {} of `{}`",
                            row + 1,
                            column.name()
                        )));
                        assert!(reshape.compare(frame, &changed).is_err());
                    }
                }
                assert!(
                    reshape
                        .compare(frame, &replace_column(frame, column.cast(&DataType::Float32).unwrap()))
                        .is_err()
                );
            }
        }
    }
}

#[test]
fn differences_are_described_with_exact_values() {
    let expected = df!("k" => ["a", "b"], "x" => [Some(0.1), None]).unwrap();
    let describe_differences = |actual: DataFrame| compare(&expected, &actual).unwrap_err().to_string();
    assert_eq!(
        describe_differences(df!("k" => ["a", "b"], "x" => [0.10000000000000002, 0.0]).unwrap()),
        "2 differences: row 1 of `x` is 0.10000000000000002, not 0.1; row 2 of `x` is 0.0, not null"
    );
    assert_eq!(describe_differences(expected.head(Some(1))), "1 difference: the number of rows is 1, not 2");
    assert_eq!(
        describe_differences(expected.select(["x", "k"]).unwrap()),
        "1 difference: column 1 is `x`, not `k`"
    );
    assert_eq!(describe_differences(expected.select(["k"]).unwrap()), "1 difference: it lacks `x`");
}

#[test]
fn keep_order_makes_row_order_significant() {
    let long = build_long_frame(&generate_cells(&mut Rng::with_seed(0), 10));
    assert!(compile_random_pivot(true).reshape().unwrap().compare(&long, &long.reverse()).is_err());
}

#[test]
fn lists_differ_by_their_items_lengths_and_nulls_in_any_row() {
    let build_frame = |last: [Option<&[f64]>; 2]| {
        let lists = std::iter::repeat_n(Some(&[1.0][..]), 20_000).chain(last);
        let lists: ListChunked =
            lists.map(|items| items.map(|items| Series::new("".into(), items))).collect();
        lists.with_name("x".into()).into_series().into_frame()
    };
    let expected = build_frame([Some(&[0.0, 2.0]), Some(&[])]);
    assert_eq!(compare(&expected, &build_frame([Some(&[0.0, 2.0]), Some(&[])])), Ok(()));
    for (actual, count, row) in [
        (build_frame([Some(&[-0.0, 2.0]), Some(&[])]), 1, 20_000),
        (build_frame([Some(&[0.0]), Some(&[2.0])]), 2, 20_000),
        (build_frame([Some(&[0.0, 2.0]), None]), 1, 20_001),
    ] {
        let differences = compare(&expected, &actual).unwrap_err();
        assert_eq!((differences.count, differences.first_row), (count, Some(row)));
    }
}

#[test]
fn compare_accepts_null_and_int128_columns() {
    let build_frame = |last_value: i128| {
        let numbers = Series::new("number".into(), [0, last_value]).into_column();
        let nulls = Column::full_null("null".into(), 2, &DataType::Null);
        let members = DataFrame::new(2, vec![numbers, nulls.clone()]).unwrap();
        DataFrame::new(2, vec![nulls, members.into_struct("struct".into()).into_column()]).unwrap()
    };
    assert_eq!(compare(&build_frame(i128::MAX), &build_frame(i128::MAX)), Ok(()));
    let differences = compare(&build_frame(1), &build_frame(2)).unwrap_err();
    assert_eq!(differences.first, ["row 2 of `struct` is {2, null}, not {1, null}"]);
}

#[test]
fn compare_ignores_chunk_boundaries() {
    let build_frame = |chunks: &[&[i64]]| {
        let mut frames = chunks.iter().map(|chunk| df!("x" => *chunk).unwrap());
        let first_frame = frames.next().unwrap();
        frames.fold(first_frame, |stacked, frame| stacked.vstack(&frame).unwrap())
    };
    let expected = build_frame(&[&[1], &[2, 3, 4], &[5]]);
    assert_eq!(compare(&expected, &build_frame(&[&[1, 2], &[3, 4, 5]])), Ok(()));
    let differences = compare(&expected, &build_frame(&[&[1, 2], &[3, 0, 5]])).unwrap_err();
    assert_eq!(differences.first, ["row 4 of `x` is 0, not 4"]);
}

#[test]
fn column_name_with_nul_is_an_error() {
    let frame = df!("a\0b" => [1]).unwrap();
    assert!(compile_random_pivot(false).pack(&frame).unwrap_err().to_string().contains("NUL"));
}
