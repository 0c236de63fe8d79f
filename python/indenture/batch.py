"""The result of an admission run."""

import json
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import polars as pl

from indenture.errors import IndentureError

FrameT = TypeVar("FrameT")


class Counts(NamedTuple):
    """Every record and blank line is in exactly one of these."""

    accepted: int
    rejected: int
    blank: int


class Tables(Generic[FrameT]):
    """A contract's tables by name, each loaded on first access."""

    def __init__(self, loaders: Mapping[str, Callable[[], FrameT]]) -> None:
        self._loaders = loaders
        self._cache: dict[str, FrameT] = {}

    @property
    def table_names(self) -> list[str]:
        """The main table, then the detail tables."""
        return list(self._loaders)

    @property
    def main(self) -> FrameT:
        """A row for each accepted record."""
        return self.table(self.table_names[0])

    def table(self, name: str) -> FrameT:
        if name not in self._loaders:
            raise IndentureError("usage", f"there is no table {name!r}, only {self.table_names}")
        if name not in self._cache:
            self._cache[name] = self._loaders[name]()
        return self._cache[name]


class Batch(Tables[pl.DataFrame]):
    """The tables and rejects of one run."""

    def __init__(
        self,
        loaders: Mapping[str, Callable[[], pl.DataFrame]],
        load_rejected: Callable[[], pl.DataFrame],
        manifest: str,
        directory: Path | None = None,
        external_rejects: Path | None = None,
    ) -> None:
        super().__init__(loaders)
        self._load_rejected = load_rejected
        self.manifest: dict[str, Any] = json.loads(manifest)
        self.counts = Counts(**self.manifest["counts"])
        self.passed: bool = self.manifest["passed"]
        """Whether the rejects were within `max_rejects`."""
        self.folder = directory
        """The output directory. A failed run is written beside a previous run and never replaces it."""
        self.external_rejects = external_rejects
        """The file beside `folder` that holds the rejected records of piped input, if there are any."""

    @cached_property
    def rejected(self) -> pl.DataFrame:
        """The lines of `rejected.ndjson`: where each record is and why, but none of its values."""
        return self._load_rejected()

    def __repr__(self) -> str:
        return f"<Batch of {', '.join(self.table_names)}: {self.counts}>"
