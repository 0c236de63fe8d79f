"""500 columns of bounded numbers and short strings, with as many cells as the flat table."""

import numpy as np
import polars as pl

from harness.columnar import values
from harness.tables import Definition, flat

COLUMN_COUNT = 500
MAX_UNSCALED_ROWS = 10_000

FIELDS_BY_PREFIX: dict[str, Definition] = {
    "count": {"type": "int64", "min": 0, "max": 10_000},
    "ratio": {"type": "float64", "min": 0, "max": 1},
    "level": {"type": "int32", "min": 0, "max": 100, "nullable": True},
    "reading": {"type": "float64", "min": -1000, "max": 1000, "nullable": True},
    "label": {"type": "string", "min_length": 1, "max_length": 16},
}
COLUMNS = [(prefix, f"{prefix}_{index}") for index in range(COLUMN_COUNT) for prefix in FIELDS_BY_PREFIX][
    : COLUMN_COUNT - 1
]

CONTRACT: Definition = {
    "fields": {"id": {"type": "int64", "min": 0}}
    | {name: FIELDS_BY_PREFIX[prefix] for prefix, name in COLUMNS},
    "checks": {
        "counts_within_total": "count_0 + count_1 <= 2500",
        "ratios_within_total": "ratio_0 + ratio_1 <= 1",
    },
}

DEFECTS = [
    pl.lit(-1, pl.Int64).alias("count_7"),
    pl.lit(1.5).alias("ratio_50"),
    pl.lit(101, pl.Int32).alias("level_99"),
    pl.lit("").alias("label_20"),
    pl.lit(2501, pl.Int64).alias("count_1"),
]


def scale_row_count(row_count: int) -> int:
    return max(row_count * len(flat.CONTRACT["fields"]) // COLUMN_COUNT, min(row_count, MAX_UNSCALED_ROWS))


def generate_frame(rng: np.random.Generator, ids: pl.Series) -> pl.DataFrame:
    count = len(ids)
    generators = {
        "count": lambda: pl.Series(rng.integers(0, 1000, count)),
        "ratio": lambda: pl.Series(rng.random(count) / 2),
        "level": lambda: values.insert_nulls(
            rng, pl.Series(rng.integers(0, 100, count, dtype=np.int32)), 0.3
        ),
        "reading": lambda: values.insert_nulls(rng, pl.Series(rng.integers(-9999, 9999, count) / 10), 0.05),
        "label": lambda: values.generate_phrases(rng, 1, count),
    }
    return pl.DataFrame({"id": ids} | {name: generators[prefix]() for prefix, name in COLUMNS})
