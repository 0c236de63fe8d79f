"""Eleven columns with bounds, lengths, an enum and two cross-field checks."""

from datetime import timedelta

import numpy as np
import polars as pl

from harness.columnar import values
from harness.tables import Definition

STATUSES = ["placed", "paid", "shipped", "delivered", "returned"]

CONTRACT: Definition = {
    "fields": {
        "id": {"type": "int64", "min": 0},
        "customer_id": {"type": "int64", "min": 1},
        "sku": {"type": "string", "min_length": 3, "max_length": 12},
        "title": {"type": "string", "min_length": 1, "max_length": 40},
        "status": {"type": "enum", "values": STATUSES},
        "quantity": {"type": "int32", "min": 1, "max": 1000},
        "price": {"type": "float64", "min": 0, "max": 100_000},
        "discount": {"type": "float64", "min": 0},
        "ordered_at": {"type": "datetime"},
        "shipped_at": {"type": "datetime", "nullable": True},
        "is_gift": {"type": "bool"},
    },
    "checks": {"discount_within_price": "discount <= price", "shipped_in_order": "shipped_at >= ordered_at"},
}

DEFECTS = [
    pl.lit(0, pl.Int32).alias("quantity"),
    pl.lit("X").alias("sku"),
    pl.lit(None, pl.String).alias("title"),
    pl.lit(float("nan")).alias("price"),
    (pl.col("price") + 1).alias("discount"),
    (pl.col("ordered_at") - timedelta(days=1)).alias("shipped_at"),
]


def scale_row_count(row_count: int) -> int:
    return row_count


def generate_frame(rng: np.random.Generator, ids: pl.Series) -> pl.DataFrame:
    count = len(ids)
    cents = rng.integers(100, 50_000, count)
    ordered_at = values.generate_timestamps(rng, ids)
    delays = pl.Series(rng.integers(0, 10**11, count)).cast(pl.Duration("us"))
    return pl.DataFrame(
        {
            "id": ids,
            "customer_id": rng.integers(1, 200_000, count),
            "sku": "SKU-" + values.generate_numerals(rng, 4, count),
            "title": values.generate_phrases(rng, 2, count),
            "status": values.generate_enum(rng, STATUSES, count),
            "quantity": rng.integers(1, 20, count, dtype=np.int32),
            "price": cents / 100,
            "discount": cents * rng.integers(0, 4, count) // 10 / 100,
            "ordered_at": ordered_at,
            "shipped_at": values.insert_nulls(rng, ordered_at + delays, 0.2),
            "is_gift": rng.random(count) < 0.1,
        }
    )
