//! Random sparse tables, against a map of their cells.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use indenture::Contract;
use indenture::pivot::{Packed, compare};
use indenture::polars::prelude::*;

use crate::support::compile_contract;

const METRICS: [&str; 5] = ["m2", "m10", "M", "é", "a b"];
const FLOATS: [f64; 6] =
    [0.0, -0.0, f64::NAN, f64::from_bits(0xfff8_0000_0000_0001), f64::NEG_INFINITY, 5e-324];

type Index = (String, i64);
type Cell = ((Index, &'static str), Option<f64>);

pub fn compile_random_pivot(keep_order: bool) -> Contract {
    compile_contract(&format!(
        "pivot:
  index: {{ k: string, n: int64 }}
  metrics: {METRICS:?}
  values: {{ value: {{ type: float64, nullable: true, non_finite: true }} }}
  keep_order: {keep_order}"
    ))
}

/// Returns at most `count` distinct cells, in the order of an unpacked table.
pub fn generate_cells(rng: &mut Rng, count: usize) -> Vec<Cell> {
    let max_number = rng.i64(1..=count as i64);
    let generate_cell = |_| {
        let text =
            ["", "a", "a\0", "ab", "é", "a long prefix, then 1", "a long prefix, then 2"][rng.usize(..7)];
        let number = if rng.u8(..20) == 0 {
            [i64::MIN, i64::MAX][rng.usize(..2)]
        } else {
            rng.i64(-max_number..max_number)
        };
        let value = match rng.u8(..4) {
            0 => None,
            1 => rng.choice(FLOATS),
            _ => Some(f64::from_bits(rng.u64(..))),
        };
        (((text.to_owned(), number), METRICS[rng.usize(..METRICS.len())]), value)
    };
    (0..count).map(generate_cell).collect::<BTreeMap<_, _>>().into_iter().collect()
}

fn build_frame<'a>(
    index: impl Iterator<Item = &'a Index>,
    others: impl IntoIterator<Item = Column>,
) -> DataFrame {
    let (texts, numbers): (Vec<_>, Vec<_>) = index.cloned().unzip();
    let columns =
        [Column::new("k".into(), texts), Column::new("n".into(), numbers)].into_iter().chain(others);
    DataFrame::new_infer_height(columns.collect()).unwrap()
}

pub fn build_long_frame(cells: &[Cell]) -> DataFrame {
    let (metrics, values): (Vec<_>, Vec<_>) =
        cells.iter().map(|((_, metric), value)| (*metric, *value)).unzip();
    build_frame(
        cells.iter().map(|((index, _), _)| index),
        [Column::new("metric".into(), metrics), Column::new("value".into(), values)],
    )
}

fn build_wide_frames(cells: &[Cell]) -> Packed {
    let cells_by_key: BTreeMap<_, _> =
        cells.iter().map(|((index, metric), value)| ((index, *metric), *value)).collect();
    let index: BTreeSet<_> = cells_by_key.keys().map(|(index, _)| *index).collect();
    let columns = METRICS.map(|metric| {
        (metric, index.iter().map(|index| cells_by_key.get(&(*index, metric)).copied()).collect::<Vec<_>>())
    });
    let values = columns.iter().map(|(metric, cells)| {
        Column::new((*metric).into(), cells.iter().map(|cell| cell.flatten()).collect::<Vec<_>>())
    });
    let present = columns.iter().map(|(metric, cells)| {
        Column::new((*metric).into(), cells.iter().map(Option::is_some).collect::<Vec<_>>())
    });
    Packed {
        values: build_frame(index.iter().copied(), values),
        present: build_frame(index.iter().copied(), present),
    }
}

fn shuffle_rows(rng: &mut Rng, frame: &DataFrame) -> DataFrame {
    let mut order: Vec<_> = (0..frame.height() as IdxSize).collect();
    rng.shuffle(&mut order);
    frame.take(&IdxCa::from_vec("".into(), order)).unwrap()
}

fn check_both_directions(seed: u64, count: usize, threads: usize) {
    let contract = compile_random_pivot(false);
    let rng = &mut Rng::with_seed(seed);
    let reshape = contract.reshape().unwrap().threads(threads);
    let cells = generate_cells(rng, count);
    let long = build_long_frame(&cells);
    let wide = build_wide_frames(&cells);

    let packed = reshape.long(&shuffle_rows(rng, &long)).unwrap().to_packed().unwrap();
    assert_eq!(compare(&wide.values, &packed.values), Ok(()), "seed {seed}");
    assert_eq!(compare(&wide.present, &packed.present), Ok(()), "seed {seed}");
    let matrix = reshape
        .wide(&shuffle_rows(rng, &wide.values), Some((&shuffle_rows(rng, &wide.present)).into()))
        .unwrap();
    assert_eq!(compare(&long, &matrix.to_long().unwrap()), Ok(()), "seed {seed}");
    assert_eq!(matrix.cells().nulls, cells.iter().filter(|(_, value)| value.is_none()).count() as u64);

    let ordered = compile_random_pivot(true);
    let input = shuffle_rows(rng, &long);
    let packed = ordered.reshape().unwrap().threads(threads).long(&input).unwrap().to_packed().unwrap();
    assert_eq!(compare(&input, &ordered.unpack(&packed).unwrap()), Ok(()), "seed {seed}");
}

#[test]
fn small_tables_agree_with_reference_map() {
    for seed in 0..150 {
        check_both_directions(seed, 1 + seed as usize * 2, 1 + seed as usize % 4);
    }
}

#[test]
fn multi_batch_table_agrees_with_reference_map() {
    check_both_directions(1, 110_000, 3);
}

#[test]
fn round_trip_check_passes_from_long_and_wide() {
    let contract = compile_random_pivot(false);
    for seed in 0..30 {
        let rng = &mut Rng::with_seed(seed);
        let cells = generate_cells(rng, 60);
        let long = shuffle_rows(rng, &build_long_frame(&cells));
        let wide = build_wide_frames(&cells);
        let values = shuffle_rows(rng, &wide.values);
        let present = shuffle_rows(rng, &wide.present);
        let from_wide = contract.reshape().unwrap().round_trip(&values, Some((&present).into())).unwrap();
        assert_eq!(from_wide.cells.given(), cells.len() as u64);
        assert_eq!(contract.check_round_trip(&long).unwrap().cells, from_wide.cells);
        assert_eq!(contract.check_round_trip(&values).unwrap().cells.absent, 0);
    }
}
