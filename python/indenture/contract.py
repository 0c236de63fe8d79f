"""A loaded contract, and its admission and pivot operations."""

import json
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias, Unpack, cast

import polars as pl

from indenture import _native
from indenture.batch import Batch
from indenture.csv_options import CsvOptions, format_csv_options
from indenture.errors import IndentureError

PathLike: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = pl.DataFrame | pl.LazyFrame | PathLike
Source: TypeAlias = Table | pl.Series
Format: TypeAlias = Literal["ndjson", "json", "csv", "tsv", "parquet", "arrow", "xlsx", "xls"]


class Packed(NamedTuple):
    """The two wide tables, with the same rows, sorted by index."""

    values: pl.DataFrame
    present: pl.DataFrame


class RoundTrip(NamedTuple):
    """A table that came back exactly: the form that it was given in, the wide rows, and their cells."""

    side: Literal["long", "wide"]
    rows: int
    values: int
    nulls: int
    absent: int
    dropped_columns: list[str]
    """The columns that `unknown: drop` left out, which were not compared."""


def load(path: PathLike) -> "Contract":
    """Compiles a contract file, or raises `ContractError` with all of its diagnostics."""
    return Contract(_native.Contract.load(path))


class Contract:
    """A contract for records or for a pivot. `load` creates one."""

    def __init__(self, native: _native.Contract) -> None:
        self._native = native
        self._names = native.names()
        self.name: str = self._names["name"]
        self.version: str = self._names["version"]
        self.fingerprint: str = self._names["fingerprint"]

    def __repr__(self) -> str:
        return f"<Contract {self.name} {self.version}>"

    @property
    def schema(self) -> pl.Schema:
        """The records, nested as they are declared, or a pivot's long table."""
        return pl.DataFrame(self._native.schema(None)).schema

    @property
    def tables(self) -> dict[str, pl.Schema]:
        """Each table's schema. A pivot has `values` and `present`."""
        return {name: pl.DataFrame(self._native.schema(name)).schema for name in self._names["tables"]}

    def admit(
        self,
        source: Source | Sequence[PathLike],
        *,
        out: PathLike | None = None,
        overwrite: bool = False,
        max_rejects: int | str = 0,
        format: Format | None = None,
        records: str | None = None,
        sheet: str | None = None,
        batch: str | None = None,
        compression: str | None = None,
        keep_rejected: bool | None = None,
        max_record_bytes: int | None = None,
        threads: int = 0,
        **csv: Unpack[CsvOptions],
    ) -> Batch:
        """Validates files, directories, a frame's rows or a series of JSON strings.

        With `out`, it publishes a directory, and the batch reads its tables from there. The other
        options are those of `indenture admit`.
        """
        admission = _native.Admission(
            self._native,
            format=format,
            records=records,
            sheet=sheet,
            csv=format_csv_options(csv),
            batch=batch,
            max_rejects=str(max_rejects),
            max_record_bytes=max_record_bytes,
            threads=threads,
        )
        _add_source(admission, source)
        names = self._names["tables"]
        if out is None:
            result = admission.collect()
            frames = {
                name: partial(pl.DataFrame, frame) for name, frame in zip(names, result.tables(), strict=True)
            }
            return Batch(frames, lambda: pl.DataFrame(result.rejected()), cast("str", result.manifest))
        directory, manifest, external_rejects = admission.publish(out, overwrite, compression, keep_rejected)
        return _open_published_batch(
            directory.absolute(), manifest, names, external_rejects and external_rejects.absolute()
        )

    @property
    def index(self) -> list[str]:
        """The columns that identify a pivot's wide row."""
        return list(self._get_pivot_setting("index"))

    @property
    def names(self) -> str:
        """The long table's column of metric names."""
        return str(self._get_pivot_setting("names"))

    @property
    def keys(self) -> list[str]:
        """The columns that identify a long row."""
        return [*self.index, self.names]

    @property
    def metrics(self) -> list[str]:
        """The metrics, in the order of their columns."""
        return list(self._get_pivot_setting("metrics"))

    @property
    def values(self) -> list[str]:
        """The long table's value columns."""
        return list(self._get_pivot_setting("values"))

    def pack(self, long: Table, *, roster: Table | None = None) -> Packed:
        """A long table's value and presence matrices. `roster` lists index values that may have no cells."""
        values, present = self._native.pack(_collect_table(long), _collect_table(roster))
        return Packed(pl.DataFrame(values), pl.DataFrame(present))

    def unpack(self, wide: Packed | Table, present: Table | None = None) -> pl.DataFrame:
        """The cells that were given, as a long table."""
        return pl.DataFrame(self._native.unpack(*_collect_matrices(wide, present))[0])

    def roster(self, wide: Packed | Table, present: Table | None = None) -> pl.DataFrame:
        """The index values that have no cells, which `unpack` has no row for."""
        return pl.DataFrame(self._native.unpack(*_collect_matrices(wide, present))[1])

    def check_round_trip(self, table: Packed | Table, present: Table | None = None) -> RoundTrip:
        """Reshapes a table to the other form and back, and raises unless the result is bit-identical."""
        return RoundTrip(*self._native.round_trip(*_collect_matrices(table, present)))

    def _get_pivot_setting(self, key: str) -> Any:  # noqa: ANN401
        if key not in self._names:
            raise IndentureError("usage", f"{self.name} has `fields`, so it is not a pivot contract")
        return self._names[key]


def _add_source(admission: _native.Admission, source: Source | Sequence[PathLike]) -> None:
    if isinstance(source, pl.Series):
        admission.add_json_column(source.name, source.to_frame("json"), 0)
    elif isinstance(source, pl.DataFrame | pl.LazyFrame) or hasattr(source, "__arrow_c_stream__"):
        admission.add_frame("frame", _collect_table(source))
    else:
        for path in [source] if isinstance(source, str | os.PathLike) else source:
            admission.add_path(path)


def _collect_table(table: object) -> object:
    frame = table.collect() if isinstance(table, pl.LazyFrame) else table
    if isinstance(frame, pl.DataFrame) and any("\0" in name for name in frame.columns):
        raise IndentureError("usage", "a column's name can't contain NUL")
    return frame


def _collect_matrices(wide: Packed | Table, present: Table | None) -> tuple[object, object]:
    if isinstance(wide, Packed):
        return _collect_table(wide.values), _collect_table(wide.present if present is None else present)
    return _collect_table(wide), _collect_table(present)


def _open_published_batch(
    directory: Path, manifest: str, names: list[str], external_rejects: Path | None
) -> Batch:
    def check_manifest() -> None:
        try:
            is_current = (directory / "manifest.json").read_text(encoding="utf-8") == manifest
        except FileNotFoundError:
            is_current = False
        if not is_current:
            raise IndentureError("io", f"{directory} has been removed, or replaced by another run")

    def read_file(name: str, read: Callable[[Path], pl.DataFrame]) -> pl.DataFrame:
        # Another run can replace the directory before or during the read.
        check_manifest()
        try:
            return read(directory / name)
        finally:
            check_manifest()

    def read_table(path: Path) -> pl.DataFrame:
        return pl.read_parquet(path, glob=False, hive_partitioning=False)

    def read_rejections(path: Path) -> pl.DataFrame:
        return pl.DataFrame(_native.read_rejections(path))

    suffix = "" if json.loads(manifest)["passed"] else ".failed"
    tables = {name: partial(read_file, f"{name}.parquet{suffix}", read_table) for name in names}
    rejected = partial(read_file, "rejected.ndjson", read_rejections)
    return Batch(tables, rejected, manifest, directory, external_rejects)
