"""Generates long tables for the pivot benchmarks from a fixed seed, and caches them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import yaml

from harness import cache, values

INDEX_COLUMNS = ["sample", "run"]
NAME_COLUMN = "metric"
VALUE_COLUMN = "value"

LONG_FILE = "long.parquet"
VALUES_FILE = "values.parquet"
PRESENT_FILE = "present.parquet"

RUNS_PER_SAMPLE = 10
NULL_FRACTION = 0.01
WORD_COUNT = 50_000


@dataclass(frozen=True)
class Case:
    width: int = 20
    density: float = 0.9
    value_type: str = "float64"
    shuffled: bool = True

    @property
    def metrics(self) -> list[str]:
        return [f"m_{index:04}" for index in range(self.width)]


CASES = {
    "grouped": Case(shuffled=False),
    "shuffled": Case(),
    "3-metrics": Case(width=3),
    "2000-metrics": Case(width=2000),
    "strings": Case(value_type="string"),
    "sparse": Case(density=0.05),
}


def ensure_case_files(data_directory: Path, name: str, cell_count: int) -> tuple[Path, Path]:
    """Returns the contract and long table paths. `cell_count` is approximate and includes absent cells."""
    case = CASES[name]
    stem = f"pivot-{name}-{cell_count}-{cache.compute_fingerprint(__file__, values.__file__)}"
    return (
        cache.ensure_file(
            data_directory / f"{stem}.yaml",
            lambda path: path.write_text(generate_contract(case), encoding="utf-8"),
        ),
        cache.ensure_file(
            data_directory / f"{stem}.parquet",
            lambda path: pq.write_table(generate_table(case, cell_count), path),
        ),
    )


def generate_contract(case: Case) -> str:
    pivot = {
        "index": {"sample": "string", "run": {"type": "int64", "min": 1}},
        "names": NAME_COLUMN,
        "metrics": case.metrics,
        "values": {VALUE_COLUMN: {"type": case.value_type, "nullable": True}},
    }
    return yaml.safe_dump({"contract": "measurements", "version": "1.0.0", "pivot": pivot}, sort_keys=False)


def generate_table(case: Case, cell_count: int) -> pa.Table:
    """Unless `case.shuffled` is set, rows are grouped by index, and the groups are unsorted."""
    rng = np.random.default_rng(0)
    row_count = max(cell_count // case.width, 1)
    present_indices = np.flatnonzero(rng.random(row_count * case.width) < case.density)
    if case.shuffled:
        rng.shuffle(present_indices)
    ids, metrics = np.divmod(present_indices, case.width)
    samples = pa.array(
        f"S-{values.permute_index(index):010X}" for index in range(row_count // RUNS_PER_SAMPLE + 1)
    )
    return pa.table(
        {
            "sample": samples.take(ids // RUNS_PER_SAMPLE),
            "run": ids % RUNS_PER_SAMPLE + 1,
            NAME_COLUMN: pa.array(case.metrics).take(metrics),
            VALUE_COLUMN: generate_cell_values(case, rng, len(present_indices)),
        }
    )


def generate_cell_values(case: Case, rng: np.random.Generator, count: int) -> pa.Array:
    nulls = rng.random(count) < NULL_FRACTION
    if case.value_type == "string":
        return pa.array(values.generate_words(WORD_COUNT)).take(
            pa.array(rng.integers(WORD_COUNT, size=count), mask=nulls)
        )
    return pa.array(rng.normal(100, 15, count), mask=nulls)
