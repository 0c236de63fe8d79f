//! Each refusal, with its count and rows, and the precedence among refusals.

use indenture::polars::prelude::*;

use crate::support::{FLOAT_VALUES, compile_pivot, describe_refusal, open_csv, open_ndjson, read_long};

type Cell<'a> = (Option<&'a str>, Option<&'a str>, Option<i64>);

const BOUNDED_VALUES: &str = "values: { value: { type: int64, max: 9 } }";

fn build_cell<'a>(key: &'a str, metric: &'a str, value: i64) -> Cell<'a> {
    (Some(key), Some(metric), Some(value))
}

/// Returns the refusal of a long table, which must be the same as a frame, as NDJSON and as CSV.
#[track_caller]
fn describe_long_refusal(cells: &[Cell<'_>]) -> String {
    let contract = compile_pivot(BOUNDED_VALUES);
    let frame = df!(
        "k" => cells.iter().map(|cell| cell.0).collect::<Vec<_>>(),
        "metric" => cells.iter().map(|cell| cell.1).collect::<Vec<_>>(),
        "value" => cells.iter().map(|cell| cell.2).collect::<Vec<_>>(),
    );
    let frame_refusal = describe_refusal(read_long(&contract, &frame.unwrap()));

    let format_json_line = |(key, metric, value): &Cell<'_>| {
        format!("{}\n", serde_json::json!({ "k": key, "metric": metric, "value": value }))
    };
    assert_eq!(
        describe_refusal(read_long(
            &contract,
            open_ndjson(&cells.iter().map(format_json_line).collect::<String>())
        )),
        frame_refusal,
        "NDJSON"
    );

    let format_csv_row = |(key, metric, value): &Cell<'_>| {
        format!(
            "{},{},{}\n",
            key.unwrap_or(""),
            metric.unwrap_or(""),
            value.map_or(String::new(), |value| value.to_string())
        )
    };
    let text = format!("k,metric,value\n{}", cells.iter().map(format_csv_row).collect::<String>());
    let mut from_csv = read_long(&contract, open_csv(&text));
    if let Err(indenture::Error::Refused(refusal)) = &mut from_csv {
        // The header is the first line.
        for line in &mut refusal.rows {
            *line -= 1;
        }
    }
    assert_eq!(describe_refusal(from_csv), frame_refusal, "CSV");
    frame_refusal
}

#[track_caller]
fn describe_wide_refusal(keys: &str, wide: &str, mask: Option<&str>) -> String {
    describe_refusal(compile_pivot(keys).reshape().unwrap().wide(open_csv(wide), mask.map(open_csv)))
}

#[test]
fn long_table_refusals_count_their_rows() {
    assert_eq!(describe_long_refusal(&[]), "empty_input 0 []");
    assert_eq!(
        describe_long_refusal(&[
            build_cell("x", "a", 1),
            (None, Some("a"), Some(1)),
            (Some("x"), None, Some(1))
        ]),
        "null_key 2 [2, 3]"
    );
    assert_eq!(describe_long_refusal(&[build_cell("x", "a", 1); 8]), "duplicate_key 7 [2, 3, 4, 5, 6]");
    assert_eq!(
        describe_long_refusal(&[build_cell("x", "A", 1), build_cell("x", "a", 1), build_cell("x", "c", 1)]),
        "unknown_metric 2 [1, 3]"
    );
    assert_eq!(describe_long_refusal(&[build_cell("x", "a", 9), build_cell("x", "b", 10)]), "range 1 [2]");
    assert_eq!(describe_long_refusal(&[build_cell("x", "a", 9), (Some("x"), Some("b"), None)]), "null 1 [2]");
}

#[test]
fn refusal_code_takes_precedence_over_row_order() {
    let cells = [
        build_cell("x", "a", 10),
        build_cell("x", "c", 1),
        build_cell("x", "a", 1),
        (None, Some("a"), Some(1)),
    ];
    let expected = ["range 1 [1]", "unknown_metric 1 [2]", "duplicate_key 1 [3]", "null_key 1 [4]"];
    for (last, expected) in expected.into_iter().enumerate() {
        assert_eq!(describe_long_refusal(&cells[..=last]), expected);
    }
}

#[test]
fn first_invalid_row_determines_violation_code() {
    let build_null_cell = |key| (Some(key), Some("a"), None);
    assert_eq!(
        describe_long_refusal(&[build_null_cell("x"), build_cell("y", "a", 10), build_null_cell("z")]),
        "null 2 [1, 3]"
    );
    assert_eq!(describe_long_refusal(&[build_cell("x", "a", 10), build_null_cell("y")]), "range 1 [1]");
}

#[test]
fn mismatched_column_type_or_order_is_refused() {
    let contract = compile_pivot(FLOAT_VALUES);
    let describe_error =
        |frame: PolarsResult<DataFrame>| contract.pack(&frame.unwrap()).unwrap_err().to_string();
    assert_eq!(
        describe_error(df!("k" => ["x"], "metric" => ["a"], "value" => [1_i64])),
        "the frame: `value` is Int64, not Float64"
    );
    assert_eq!(
        describe_error(df!("metric" => ["a"], "k" => ["x"], "value" => [1.0])),
        "the frame: column 1 is `metric`, not `k`"
    );
    assert_eq!(
        describe_error(df!("k" => ["x"], "name" => ["a"], "value" => [1.0])),
        "the frame: it lacks `metric`; it should not have `name`"
    );
    let empty = df!("k" => [""; 0], "metric" => [""; 0], "value" => [0_f32; 0]).unwrap();
    assert_eq!(describe_refusal(contract.pack(&empty)), "schema 0 []");
    assert_eq!(describe_refusal(read_long(&contract, open_csv("k,value\nx,1\n"))), "schema 0 []");
}

#[test]
fn non_finite_float_requires_non_finite_option() {
    let frame = df!("k" => ["x", "y"], "metric" => ["a", "a"], "value" => [f64::NAN, f64::INFINITY]).unwrap();
    assert_eq!(describe_refusal(compile_pivot(FLOAT_VALUES).pack(&frame)), "range 2 [1, 2]");
    assert_eq!(
        compile_pivot("values: { value: { type: float64, non_finite: true } }")
            .check_round_trip(&frame)
            .unwrap()
            .rows,
        2
    );
}

#[test]
fn unreadable_line_refuses_table() {
    let contract = compile_pivot(BOUNDED_VALUES);
    assert_eq!(describe_refusal(read_long(&contract, open_csv("k,metric,value\nx,a\n"))), "csv_syntax 1 [2]");
    assert_eq!(
        describe_refusal(read_long(&contract, open_csv("k,metric,value\nx,a,1\n\nx,b,one\n"))),
        "type 1 [4]"
    );
    assert_eq!(describe_refusal(read_long(&contract, open_ndjson("\n{\"k\":"))), "json_syntax 1 [2]");
    assert_eq!(
        describe_refusal(read_long(&contract, open_ndjson(r#"{"k": "x", "metric": "a"}"#))),
        "missing 1 [1]"
    );
    assert_eq!(
        describe_refusal(read_long(&contract, open_ndjson(r#"{"k": 1, "metric": "a", "value": 1}"#))),
        "type 1 [1]"
    );
}

#[test]
fn max_cells_limits_rows_times_metrics() {
    let contract = compile_pivot(BOUNDED_VALUES);
    let reshape = contract.reshape().unwrap();
    let input = "k,metric,value\nx,a,1\ny,a,1\n";
    assert_eq!(reshape.max_cells(4).long(open_csv(input)).unwrap().rows(), 2);
    assert_eq!(
        describe_refusal(reshape.max_cells(3).long(open_csv(&format!("{input},a,1\n")))),
        "too_large 0 []"
    );
    assert_eq!(
        describe_refusal(reshape.max_cells(3).wide(open_csv("k,a,b\nx,1,1\ny,1,1\n"), None)),
        "too_large 0 []"
    );
}

#[test]
fn wide_table_refusals_count_their_rows() {
    assert_eq!(describe_wide_refusal(FLOAT_VALUES, "k,b,a\n", None), "empty_input 0 []");
    assert_eq!(describe_wide_refusal(FLOAT_VALUES, "k,b,a\nx,1,1\n,1,1\n", None), "null_key 1 [3]");
    assert_eq!(
        describe_wide_refusal(FLOAT_VALUES, "k,b,a\nx,1,\ny,1,1\nx,,1\n", None),
        "duplicate_key 1 [4]"
    );
    assert_eq!(describe_wide_refusal(BOUNDED_VALUES, "k,b,a\nx,1,1\ny,,\n", None), "null 2 [3]");
    assert_eq!(describe_wide_refusal(BOUNDED_VALUES, "k,b,a\nx,1,10\n", None), "range 1 [2]");
    assert_eq!(
        describe_wide_refusal(&format!("{BOUNDED_VALUES}, sparse: true"), "k,b,a\nx,1,\ny,,\n", None),
        "empty_row 1 [3]"
    );
    assert_eq!(
        describe_wide_refusal(&format!("{BOUNDED_VALUES}, sparse: true"), "k,b,a\nx,10,\n", None),
        "range 1 [2]"
    );
}

#[test]
fn mask_refusals_have_fixed_precedence() {
    let contract = compile_pivot("values: { value: { type: int32, max: 9 } }");
    let values = df!("k" => ["x", "y"], "b" => [Some(10), None], "a" => [Some(1), None]).unwrap();
    let describe_mask_refusal = |keys: [&str; 2], b_flags: [Option<bool>; 2], a_flags: [bool; 2]| {
        let mask = df!("k" => keys, "b" => b_flags, "a" => a_flags).unwrap();
        describe_refusal(contract.reshape().unwrap().wide(&values, Some((&mask).into())))
    };
    let present = Some(true);
    let absent = Some(false);
    assert_eq!(describe_mask_refusal(["x", "x"], [present, None], [false, false]), "duplicate_key 1 [2]");
    assert_eq!(describe_mask_refusal(["x", "z"], [present, None], [false, false]), "mask_ids 2 [2]");
    assert_eq!(describe_mask_refusal(["x", "y"], [present, None], [false, false]), "null_mask 1 [2]");
    assert_eq!(describe_mask_refusal(["x", "y"], [present, absent], [false, false]), "empty_row 1 [2]");
    assert_eq!(describe_mask_refusal(["x", "y"], [present, present], [false, false]), "hidden_value 1 [1]");
    assert_eq!(describe_mask_refusal(["x", "y"], [present, present], [true, false]), "range 1 [1]");
}

#[test]
fn invalid_mask_cell_is_refused_with_its_own_code() {
    assert_eq!(
        describe_wide_refusal(FLOAT_VALUES, "k,b,a\nx,1,1\n", Some("k,b,a\nx,true,\n")),
        "null_mask 1 [2]"
    );
    assert_eq!(
        describe_wide_refusal(FLOAT_VALUES, "k,b,a\nx,1,1\n", Some("k,b,a\nx,true,maybe\n")),
        "type 1 [2]"
    );
    let contract = compile_pivot(FLOAT_VALUES);
    let values = df!("k" => ["x"], "b" => [1.0], "a" => [1.0]).unwrap();
    assert_eq!(
        describe_refusal(contract.reshape().unwrap().wide(&values, Some(open_csv("k,b,a\nx,true,maybe\n")))),
        "type 1 [2]"
    );
}

#[test]
fn row_numbers_belong_to_present_cells_and_are_distinct() {
    let describe_mask_refusal = |mask: &str| {
        describe_wide_refusal(
            &format!("{FLOAT_VALUES}, keep_order: true"),
            "k,b,a\nx,1,\n",
            Some(&format!("k,b,a,b_row,a_row\n{mask}")),
        )
    };
    assert_eq!(describe_mask_refusal("x,true,true,1,"), "null_mask 1 [2]");
    assert_eq!(describe_mask_refusal("x,true,false,1,2"), "hidden_value 1 [2]");
    assert_eq!(describe_mask_refusal("x,true,true,1,1"), "duplicate_key 1 [2]");
}

#[test]
fn refusal_counts_span_batches_for_any_thread_count() {
    let mut keys: Vec<_> = (0..140_000).map(|row| row.to_string()).collect();
    for row in [70_000, 139_999] {
        keys[row] = "5".to_owned();
    }
    let frame =
        df!("k" => &keys, "metric" => vec!["a"; keys.len()], "value" => vec![1_i64; keys.len()]).unwrap();
    let contract = compile_pivot(BOUNDED_VALUES);
    for threads in [1, 3] {
        assert_eq!(
            describe_refusal(contract.reshape().unwrap().threads(threads).long(&frame)),
            "duplicate_key 2 [70001, 140000]"
        );
    }
}
