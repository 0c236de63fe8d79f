"""Work on Parquet files: checking one into another, verifying one, and writing one as NDJSON."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl

import indenture as package
from harness import indenture
from harness.columnar import digest, rules
from harness.columnar.inputs import TableInput
from harness.columnar.measurement import Outcome, Plans
from harness.equivalence import PROVENANCE_COLUMNS
from harness.peers import duckdb as duckdb_peer


def build_admit_plans(binary: Path, table: TableInput) -> Plans:
    contract = package.load(table.contract_path)
    schema = rules.build_dataframely_schema(table.definition)
    condition = rules.build_polars_condition(table.definition)
    query = f"FROM read_parquet($source) WHERE {rules.format_sql_condition(table.definition)}"
    connection = duckdb_peer.open_connection()

    def run_plan(write: Callable[[Path], object], output_directory: Path) -> Outcome:
        path = output_directory / f"{table.name}.parquet"
        write(path)
        if write is write_with_duckdb:
            return Outcome(lambda: digest.iter_sorted_batches(pl.scan_parquet(path)))
        return Outcome(partial(digest.iter_parquet_batches, path))

    def write_with_duckdb(path: Path) -> None:
        statement = f"COPY ({query}) TO $target (FORMAT parquet, COMPRESSION snappy)"
        connection.execute(statement, {"source": str(table.path), "target": str(path)})

    writers: dict[tuple[str, str], Callable[[Path], object]] = {
        ("CLI", "admit"): lambda path: indenture.run_admit(
            binary, table.contract_path, table.path, path.parent
        ),
        ("Python", "admit"): lambda path: contract.admit(table.path, out=path.parent, max_rejects="100%"),
        ("dataframely", "eager"): lambda path: schema.filter(
            pl.read_parquet(table.path)
        ).result.write_parquet(path, compression="snappy"),
        ("dataframely", "lazy"): lambda path: schema.filter(pl.scan_parquet(table.path)).result.sink_parquet(
            path, compression="snappy"
        ),
        ("Polars", "lazy"): lambda path: (
            pl.scan_parquet(table.path).filter(condition).sink_parquet(path, compression="snappy")
        ),
        ("DuckDB", "COPY"): write_with_duckdb,
    }
    return {key: partial(run_plan, write) for key, write in writers.items()}


def build_verify_plans(binary: Path, table: TableInput, published_directory: Path) -> Plans:
    path = published_directory / f"{table.name}.parquet"
    schema = rules.build_dataframely_schema(table.definition)
    count_invalid_rows = (~rules.build_polars_condition(table.definition)).sum()
    query = f"SELECT count(*) FROM read_parquet(?) WHERE NOT ({rules.format_sql_condition(table.definition)})"
    connection = duckdb_peer.open_connection()

    def verify_with_indenture(_: Path) -> Outcome:
        indenture.run_command([binary, "verify", published_directory])
        return Outcome(invalid_count=0)

    def verify_with_dataframely(read: Callable[[Path], pl.DataFrame | pl.LazyFrame], _: Path) -> Outcome:
        return Outcome(invalid_count=0 if schema.is_valid(read(path)) else table.row_count)

    return {
        ("CLI", "verify"): verify_with_indenture,
        ("dataframely", "eager"): partial(verify_with_dataframely, pl.read_parquet),
        ("dataframely", "lazy"): partial(verify_with_dataframely, pl.scan_parquet),
        ("Polars", "lazy"): lambda _: Outcome(
            invalid_count=pl.scan_parquet(path).select(count_invalid_rows).collect(engine="streaming").item()
        ),
        ("DuckDB", "count"): lambda _: Outcome(
            invalid_count=connection.execute(query, [str(path)]).fetchall()[0][0]
        ),
    }


def build_restore_plans(binary: Path, table: TableInput, published_directory: Path) -> Plans:
    source = published_directory / f"{table.name}.parquet"
    query = f"SELECT * EXCLUDE ({', '.join(PROVENANCE_COLUMNS)}) FROM read_parquet($source)"
    connection = duckdb_peer.open_connection()

    def run_plan(write: Callable[[Path], object], output_directory: Path) -> Outcome:
        path = output_directory / "records.ndjson"
        write(path)
        return Outcome(partial(digest.iter_ndjson_batches, path, table.path))

    writers: dict[tuple[str, str], Callable[[Path], object]] = {
        ("CLI", "restore"): lambda path: indenture.run_command(
            [binary, "restore", published_directory, "--out", path]
        ),
        ("Polars", "sink_ndjson"): lambda path: (
            pl.scan_parquet(source).drop(PROVENANCE_COLUMNS).sink_ndjson(path)
        ),
        ("DuckDB", "COPY"): lambda path: connection.execute(
            f"COPY ({query}) TO $target (FORMAT json)", {"source": str(source), "target": str(path)}
        ),
    }
    return {key: partial(run_plan, write) for key, write in writers.items()}
