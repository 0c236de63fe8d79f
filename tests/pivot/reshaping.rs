//! What packing and unpacking give, for each option of the contract.

use indenture::pivot::{Cells, Side};
use indenture::polars::prelude::*;

use crate::support::{
    FLOAT_VALUES, compile_contract, compile_pivot, describe_refusal, format_rows, open_csv, open_ndjson,
    read_long,
};

#[test]
fn zero_null_and_absent_cells_stay_distinct() {
    let contract = compile_pivot(FLOAT_VALUES);
    let input = df!(
        "k" => ["z", "y", "z", "x"],
        "metric" => ["b", "a", "a", "b"],
        "value" => [None, Some(-0.0), Some(0.0), Some(1.5)],
    );
    let packed = contract.pack(&input.unwrap()).unwrap();
    assert_eq!(format_rows(&packed.values), "k b a | x 1.5 null | y null -0.0 | z null 0.0");
    assert_eq!(format_rows(&packed.present), "k b a | x true false | y false true | z true true");
    let unpacked = contract.unpack(&packed).unwrap();
    assert_eq!(format_rows(&unpacked), "k metric value | x b 1.5 | y a -0.0 | z a 0.0 | z b null");
    let round_trip = contract.check_round_trip(&unpacked).unwrap();
    assert_eq!(
        (round_trip.side, round_trip.rows, round_trip.cells),
        (Side::Long, 3, Cells { values: 3, nulls: 1, absent: 2 })
    );
}

#[test]
fn metric_without_cells_has_typed_column() {
    let contract = compile_pivot("values: { value: uint8 }");
    let packed = read_long(&contract, open_csv("k,metric,value\nx,a,1\n")).unwrap().to_packed().unwrap();
    assert_eq!(format_rows(&packed.values), "k b a | x null 1");
    assert_eq!(packed.values.dtypes(), [DataType::String, DataType::UInt8, DataType::UInt8]);
}

#[test]
fn numbers_sort_by_value_and_strings_by_their_bytes() {
    let contract =
        compile_contract("pivot: { index: { k: string, n: int8 }, metrics: [a], values: { v: bool } }");
    let input = "k,n,metric,v\né,1,a,true\na,10,a,true\nZ,1,a,true\na,2,a,true\na,-1,a,true\n";
    let values = read_long(&contract, open_csv(input)).unwrap().to_packed().unwrap().values;
    assert_eq!(format_rows(&values.drop("a").unwrap()), "k n | Z 1 | a -1 | a 2 | a 10 | é 1");
}

#[test]
fn index_columns_are_compared_separately() {
    let contract =
        compile_contract("pivot: { index: { k: string, l: string }, metrics: [a], values: { v: int8 } }");
    let input = "k,l,metric,v\nab,c,a,1\na,bc,a,2\nabc,\"\",a,3\n\"\",abc,a,4\na\0,bc,a,5\n";
    let values = read_long(&contract, open_csv(input)).unwrap().to_packed().unwrap().values;
    assert_eq!(format_rows(&values.select(["a"]).unwrap()), "a | 4 | 2 | 5 | 1 | 3");
}

#[test]
fn several_values_share_one_presence_flag() {
    let contract = compile_pivot(
        "values: { n: { type: int64, nullable: true }, note: { type: string, nullable: true } }",
    );
    let matrix =
        read_long(&contract, open_csv("k,metric,n,note\nx,a,9007199254740995,\nx,b,,\ny,b,,late\n")).unwrap();
    assert_eq!(matrix.cells(), Cells { values: 2, nulls: 1, absent: 1 });
    let packed = matrix.to_packed().unwrap();
    assert_eq!(
        format_rows(&packed.values),
        "k b_n b_note a_n a_note | x null null 9007199254740995 null | y null late null null"
    );
    assert_eq!(format_rows(&packed.present), "k b a | x true true | y true false");
    assert_eq!(
        format_rows(&contract.unpack(&packed).unwrap()),
        "k metric n note | x a 9007199254740995 null | x b null null | y b null late"
    );
}

#[test]
fn wide_table_without_mask_has_every_cell_unless_sparse() {
    let unpack = |keys: &str, wide| {
        format_rows(&compile_pivot(keys).reshape().unwrap().wide(wide, None).unwrap().to_long().unwrap())
    };
    let sparse = format!("{FLOAT_VALUES}, sparse: true");
    assert_eq!(unpack(FLOAT_VALUES, open_csv("k,a,b\nx,0,\n")), "k metric value | x a 0.0 | x b null");
    assert_eq!(unpack(&sparse, open_csv("k,a,b\nx,0,\n")), "k metric value | x a 0.0");
    assert_eq!(unpack(&sparse, open_ndjson(r#"{"k": "x", "a": 0}"#)), "k metric value | x a 0.0");
}

#[test]
fn sparse_pivot_packs_explicit_null() {
    let contract = compile_pivot(&format!("{FLOAT_VALUES}, sparse: true"));
    let packed = read_long(&contract, open_csv("k,metric,value\nx,a,\n")).unwrap().to_packed().unwrap();
    assert_eq!(format_rows(&contract.unpack(&packed).unwrap()), "k metric value | x a null");
}

#[test]
fn matrices_are_matched_by_index() {
    let contract = compile_pivot(FLOAT_VALUES);
    let mask = open_csv("k,b,a\ny,true,false\nx,true,true\n");
    let matrix = contract.reshape().unwrap().wide(open_csv("k,b,a\nx,,1\ny,2,\n"), Some(mask)).unwrap();
    assert_eq!(format_rows(&matrix.to_long().unwrap()), "k metric value | x a 1.0 | x b null | y b 2.0");
}

#[test]
fn keep_order_numbers_the_cells_in_the_presence_matrix() {
    let contract = compile_pivot("values: { value: int8 }, keep_order: true");
    let packed = read_long(&contract, open_csv("k,metric,value\nz,b,7\n\ny,a,8\nz,a,9\n"))
        .unwrap()
        .to_packed()
        .unwrap();
    assert_eq!(format_rows(&packed.present), "k b a b_row a_row | y false true null 2 | z true true 1 3");
    assert_eq!(format_rows(&contract.unpack(&packed).unwrap()), "k metric value | z b 7 | y a 8 | z a 9");
}

#[test]
fn row_numbers_with_gaps_give_order_but_fail_round_trip() {
    let contract = compile_pivot("values: { value: int8 }, keep_order: true");
    let reshape = contract.reshape().unwrap();
    let wide = "k,b,a\nx,8,9\n";
    let mask = "k,b,a,b_row,a_row\nx,true,true,1,40\n";
    let matrix = reshape.wide(open_csv(wide), Some(open_csv(mask))).unwrap();
    assert_eq!(format_rows(&matrix.to_long().unwrap()), "k metric value | x b 8 | x a 9");
    let differences = reshape.round_trip(open_csv(wide), Some(open_csv(mask))).unwrap_err();
    assert_eq!(differences.to_string(), "1 difference: row 1 of `a_row` is 2, not 40");
}

#[test]
fn roster_keeps_rows_without_cells() {
    let contract = compile_pivot("values: { value: int8 }, roster: true");
    let reshape = contract.reshape().unwrap();
    let matrix =
        reshape.long_with_roster(open_csv("k,metric,value\ny,a,1\nz,b,2\n"), open_csv("k\ny\nx\n")).unwrap();
    let packed = matrix.to_packed().unwrap();
    assert_eq!(format_rows(&packed.present), "k b a | x false false | y false true | z true false");
    let unpacked = reshape.wide(&packed.values, Some((&packed.present).into())).unwrap();
    assert_eq!(format_rows(&unpacked.to_long().unwrap()), "k metric value | y a 1 | z b 2");
    assert_eq!(format_rows(&unpacked.roster().unwrap()), "k | x");
    assert_eq!(reshape.round_trip(&packed.values, Some((&packed.present).into())).unwrap().rows, 3);
    assert_eq!(
        describe_refusal(
            reshape.long_with_roster(open_csv("k,metric,value\ny,a,1\n"), open_csv("k\nx\nx\n"))
        ),
        "duplicate_key 1 [3]"
    );
}

#[test]
fn wide_table_with_only_roster_rows_round_trips() {
    let contract = compile_pivot("values: { value: int8 }, roster: true, sparse: true, allow_empty: true");
    assert_eq!(
        contract.reshape().unwrap().round_trip(open_csv("k,b,a\nx,,\n"), None).unwrap().cells.absent,
        2
    );
}

#[test]
fn allowed_empty_table_keeps_its_columns() {
    let contract = compile_pivot(&format!("{FLOAT_VALUES}, allow_empty: true"));
    let packed = read_long(&contract, open_csv("k,metric,value\n")).unwrap().to_packed().unwrap();
    assert_eq!(format_rows(&packed.values), "k b a");
    let unpacked = contract.unpack(&packed).unwrap();
    assert_eq!(unpacked.dtypes(), [DataType::String, DataType::String, DataType::Float64]);
    assert_eq!(contract.check_round_trip(&unpacked).unwrap().rows, 0);
}

#[test]
fn other_columns_are_ignored_only_where_the_contract_drops_them() {
    let body = "pivot: { index: { k: string }, metrics: [a], values: { value: int32 } }";
    let frame = df!("k" => ["x"], "note" => ["n"], "metric" => ["a"], "value" => [1]).unwrap();
    let strict = compile_contract(body);
    let lenient = compile_contract(&format!("unknown: drop\n{body}"));
    for open_table in
        [|frame: &DataFrame| frame.into(), |_: &DataFrame| open_csv("k,note,metric,value\nx,n,a,1\n")]
    {
        assert!(describe_refusal(read_long(&strict, open_table(&frame))).starts_with("schema"));
        assert_eq!(
            format_rows(&read_long(&lenient, open_table(&frame)).unwrap().to_packed().unwrap().values),
            "k a | x 1"
        );
    }
}

#[test]
fn null_values_match_nan_without_non_finite() {
    let contract = compile_pivot("values: { value: { type: float64, nullable: true, null_values: [NaN] } }");
    let input = df!("k" => ["x", "x"], "metric" => ["a", "b"], "value" => [f64::NAN, 1.5]);
    assert_eq!(format_rows(&contract.pack(&input.unwrap()).unwrap().values), "k b a | x 1.5 null");
}
