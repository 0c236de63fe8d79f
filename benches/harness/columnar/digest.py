"""Compares tables by a checksum, so that no two of them have to be in memory together."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from harness import BenchmarkError
from harness.equivalence import PROVENANCE_COLUMNS
from harness.peers import duckdb as duckdb_peer

BATCH_ROWS = 250_000


@dataclass(frozen=True)
class Digest:
    row_count: int
    checksum: int
    """Depends on every value, and on the order of the rows."""


def compute_digest(batches: Iterable[pl.DataFrame], schema: pl.Schema) -> Digest:
    """Tools differ in their types for enums and time zones, so each batch is cast to `schema`."""
    row_count = 0
    checksum = 0
    for batch in batches:
        columns = [name for name in batch.columns if name not in PROVENANCE_COLUMNS]
        if columns != schema.names():
            raise BenchmarkError(f"expected the columns {schema.names()}, found {columns}")
        hashes = batch.select(columns).cast(schema).with_row_index(offset=row_count).hash_rows()
        checksum ^= int(hashes.to_frame().select(pl.all().bitwise_xor()).item() or 0)
        row_count += len(batch)
    return Digest(row_count, checksum)


def iter_parquet_batches(path: Path) -> Iterator[pl.DataFrame]:
    return iter(pl.scan_parquet(path).collect_batches(chunk_size=BATCH_ROWS))


def iter_sorted_batches(rows: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    """For DuckDB, whose filters need not keep the order of their input."""
    return iter(rows.sort("id").collect_batches(chunk_size=BATCH_ROWS))


def iter_ndjson_batches(path: Path, parquet_path: Path) -> Iterator[pl.DataFrame]:
    """Reads the records at `path` with the column types of the file at `parquet_path`."""
    connection = duckdb_peer.open_connection()
    relation = connection.read_parquet(str(parquet_path))
    columns = duckdb_peer.format_literal(dict(zip(relation.columns, map(str, relation.types), strict=True)))
    query = f"FROM read_json(?, format = 'newline_delimited', columns = {columns})"
    for batch in connection.sql(query, params=[str(path)]).to_arrow_reader(BATCH_ROWS):
        yield pl.DataFrame(batch)
