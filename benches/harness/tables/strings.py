"""Five string columns with lengths and patterns, of which one is not ASCII."""

import numpy as np
import polars as pl

from harness.columnar import values
from harness.tables import Definition
from harness.values import COUNTRIES

CONTRACT: Definition = {
    "fields": {
        "id": {"type": "int64", "min": 0},
        "reference": {"type": "string", "pattern": "^REF-[0-9]{10}$"},
        "email": {"type": "string", "max_length": 64, "pattern": "^[a-z0-9.]+@[a-z]+[.]example$"},
        "country": {"type": "string", "pattern": "^[A-Z]{2}$"},
        # dataframely counts bytes, not characters, so every value is on one side of the bound by both.
        "name": {"type": "string", "min_length": 1, "max_length": 40},
        "comment": {"type": "string", "min_length": 1, "max_length": 200, "nullable": True},
    },
    "checks": {"comment_differs": "comment != name"},
}

DEFECTS = [
    pl.lit("REF-123").alias("reference"),
    pl.col("email").str.replace("@", " at "),
    pl.lit("usa").alias("country"),
    pl.lit("é" * 41).alias("name"),
    pl.col("name").alias("comment"),
]


def scale_row_count(row_count: int) -> int:
    return row_count


def generate_frame(rng: np.random.Generator, ids: pl.Series) -> pl.DataFrame:
    count = len(ids)
    users = values.generate_phrases(rng, 1, count) + values.generate_numerals(rng, 3, count)
    return pl.DataFrame(
        {
            "id": ids,
            "reference": "REF-" + values.generate_numerals(rng, 10, count),
            "email": users + "@" + values.generate_phrases(rng, 1, count) + ".example",
            "country": values.choose_skewed(rng, pl.Series(COUNTRIES), count),
            "name": values.generate_phrases(rng, 2, count).str.replace_all("e", "é"),
            "comment": values.insert_nulls(rng, values.generate_phrases(rng, 6, count), 0.3),
        }
    )
