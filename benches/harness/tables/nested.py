"""Events with a nullable struct, a list of strings and a list of structs."""

import numpy as np
import polars as pl

from harness.columnar import values
from harness.tables import Definition

KINDS = ["view", "click", "scroll", "search", "add_to_cart", "purchase"]

CONTRACT: Definition = {
    "fields": {
        "id": {"type": "int64", "min": 0},
        "kind": {"type": "enum", "values": KINDS},
        "occurred_at": {"type": "datetime"},
        "received_at": {"type": "datetime"},
        "position": {
            "type": "struct",
            "nullable": True,
            "fields": {
                "lat": {"type": "float64", "min": -90, "max": 90},
                "lon": {"type": "float64", "min": -180, "max": 180},
            },
        },
        "tags": {
            "type": "list",
            "max_length": 5,
            "of": {"type": "string", "min_length": 1, "max_length": 20},
        },
        "items": {
            "type": "list",
            "max_length": 10,
            "of": {
                "type": "struct",
                "fields": {
                    "sku": {"type": "string", "min_length": 3, "max_length": 12},
                    "quantity": {"type": "int32", "min": 1, "max": 1000},
                },
            },
        },
    },
    "checks": {"received_in_order": "received_at >= occurred_at"},
}

DEFECTS = [
    pl.struct(lat=91.0, lon=0.0).alias("position"),
    pl.lit(["gift", ""]).alias("tags"),
    pl.lit(["gift"] * 6).alias("tags"),
    pl.concat_list(pl.struct(sku=pl.lit("SKU-1"), quantity=pl.lit(0, pl.Int32))).alias("items"),
    pl.col("occurred_at").dt.offset_by("-1s").alias("received_at"),
]


def scale_row_count(row_count: int) -> int:
    return row_count


def generate_frame(rng: np.random.Generator, ids: pl.Series) -> pl.DataFrame:
    count = len(ids)
    occurred_at = values.generate_timestamps(rng, ids)
    positions = pl.DataFrame(
        {"lat": rng.uniform(-90, 90, count).round(5), "lon": rng.uniform(-180, 180, count).round(5)}
    )
    tag_counts, item_counts = (pl.Series(rng.integers(0, 4, count)) for _ in range(2))
    item_count = int(item_counts.sum())
    items = pl.DataFrame(
        {
            "sku": "SKU-" + values.generate_numerals(rng, 4, item_count),
            "quantity": rng.integers(1, 20, item_count, dtype=np.int32),
        }
    )
    return pl.DataFrame(
        {
            "id": ids,
            "kind": values.generate_enum(rng, KINDS, count),
            "occurred_at": occurred_at,
            "received_at": occurred_at + pl.Series(rng.integers(0, 10**7, count)).cast(pl.Duration("us")),
            "position": values.insert_nulls(rng, positions.to_struct(), 0.3),
            "tags": values.group_into_lists(
                values.generate_phrases(rng, 1, int(tag_counts.sum())), tag_counts
            ),
            "items": values.group_into_lists(items.to_struct(), item_counts),
        }
    )
