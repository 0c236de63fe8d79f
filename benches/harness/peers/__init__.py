"""The tools that Indenture is compared with. Each module in this package is a `Peer`."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from harness.contract import Contract

Plan = Callable[[Path, Path], None]
"""Reads an input file, and writes each table into an output directory as Snappy Parquet."""


class Peer(Protocol):
    """A plan is one idiomatic implementation of a job. All plans are timed, and the fastest is reported."""

    NAME: str
    VERSION: str

    def build_admit_plans(self, contract: Contract) -> dict[str, Plan]:
        """NDJSON to the contract's tables, in the input's order."""

    def build_csv_plans(self, contract: Contract) -> dict[str, Plan]:
        """CSV to a flat contract's table, in the input's order."""

    def build_pivot_plans(self, metrics: list[str]) -> dict[str, Plan]:
        """A long table to its value matrix, sorted by index."""

    def build_unpivot_plans(self, metrics: list[str]) -> dict[str, Plan]:
        """A value matrix to its cells that aren't null, sorted by index and metric."""
