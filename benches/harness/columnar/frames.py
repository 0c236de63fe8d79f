"""A frame in memory to its valid and its invalid rows."""

import json
from functools import cache, partial
from pathlib import Path

import polars as pl

import indenture as package
from harness import cargo, indenture
from harness.columnar import digest, rules
from harness.columnar.inputs import TableInput
from harness.columnar.measurement import Outcome, Plans
from harness.peers import duckdb as duckdb_peer


@cache
def build_rust_program() -> Path:
    return cargo.build_executable("split", ["--locked", "--bench", "split"])


def build_rust_plans(table: TableInput, round_count: int) -> Plans:
    """One run of the plan makes all `round_count` calls."""
    command = [build_rust_program(), table.contract_path, table.path]

    def split_in_rust(output_directory: Path) -> Outcome:
        output_path = output_directory / "accepted.parquet"
        result = json.loads(indenture.run_command([*command, output_path, str(round_count)]))
        return Outcome(
            partial(digest.iter_parquet_batches, output_path), result["rejected_count"], result["seconds"]
        )

    return {("Rust", "split"): split_in_rust}


def build_python_plans(table: TableInput) -> Plans:
    frame = pl.read_parquet(table.path)
    contract = package.load(table.contract_path)
    schema = rules.build_dataframely_schema(table.definition)
    condition = rules.build_polars_condition(table.definition)
    sql_condition = rules.format_sql_condition(table.definition)
    connection = duckdb_peer.open_connection()
    connection.register("frame", frame)

    def split_with_indenture(_: Path) -> Outcome:
        batch = contract.admit(frame)
        return describe_split(batch.main, len(batch.rejected))

    def split_with_dataframely(_: Path) -> Outcome:
        valid_rows, failures = schema.filter(frame)
        return describe_split(valid_rows, len(failures.invalid()))

    def split_with_polars(_: Path) -> Outcome:
        is_valid = frame.lazy().select(condition).collect().to_series()
        return describe_split(frame.filter(is_valid), len(frame.filter(~is_valid)))

    def split_with_duckdb(_: Path) -> Outcome:
        valid_rows = connection.sql(f"FROM frame WHERE {sql_condition}").to_arrow_table()
        invalid_rows = connection.sql(f"FROM frame WHERE NOT ({sql_condition})").to_arrow_table()
        return Outcome(lambda: digest.iter_sorted_batches(pl.LazyFrame(valid_rows)), len(invalid_rows))

    return {
        ("Python", "admit"): split_with_indenture,
        ("dataframely", "filter"): split_with_dataframely,
        ("Polars", "filter"): split_with_polars,
        ("DuckDB", "to Arrow"): split_with_duckdb,
    }


def describe_split(valid_rows: pl.DataFrame, invalid_count: int) -> Outcome:
    return Outcome(partial(valid_rows.iter_slices, digest.BATCH_ROWS), invalid_count)
