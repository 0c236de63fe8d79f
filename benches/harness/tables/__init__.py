"""The typed tables of the `columnar` suite. Each module in this package is a `Table`."""

from typing import Any, Protocol

import numpy as np
import polars as pl

Definition = dict[str, Any]
"""A contract, or a field of one, as in its YAML."""


class Table(Protocol):
    CONTRACT: Definition
    """Its `fields` and `checks`. Each check is also valid SQL, which is how the peers are given it."""

    DEFECTS: list[pl.Expr]
    """Each replaces one column, so that a row breaks one rule."""

    def scale_row_count(self, row_count: int) -> int:
        """The number of rows that the table has for `--rows`."""

    def generate_frame(self, rng: np.random.Generator, ids: pl.Series) -> pl.DataFrame:
        """A valid row for each of `ids`."""
