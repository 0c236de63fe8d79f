"""Polars: a lazy scan with a schema, then `sink_parquet`."""

from functools import partial
from pathlib import Path
from typing import Literal

import polars as pl
import pyarrow as pa

from harness.contract import Contract, DetailTable
from harness.long_tables import INDEX_COLUMNS, LONG_FILE, NAME_COLUMN, VALUE_COLUMN, VALUES_FILE
from harness.peers import Plan

NAME = "Polars"
VERSION = pl.__version__

Engine = Literal["streaming", "in-memory"]
ENGINES: list[Engine] = ["streaming", "in-memory"]


def build_admit_plans(contract: Contract) -> dict[str, Plan]:
    # Polars' JSON reader supports neither maps nor JSON numbers as decimals.
    if contract.has_maps or any(pa.types.is_decimal(field.type) for field in contract.schema):
        return {}
    schema = to_polars_schema(contract)
    return {
        "streamed": partial(convert_ndjson, contract, schema, staged=False),
        "staged": partial(convert_ndjson, contract, schema, staged=True),
    }


def to_polars_schema(contract: Contract) -> pl.Schema:
    return pl.DataFrame(contract.schema.empty_table()).schema


def convert_ndjson(
    contract: Contract, schema: pl.Schema, source: Path, output_directory: Path, *, staged: bool
) -> None:
    records = pl.scan_ndjson(source, schema=schema)
    if staged:
        records = records.collect().lazy()
    tables = {
        detail.table: build_detail_table(contract, detail, records) for detail in contract.details.values()
    }
    tables[contract.name] = records.select(build_main_column(contract, name) for name in schema)
    pl.collect_all(
        table.sink_parquet(output_directory / f"{name}.parquet", compression="snappy", lazy=True)
        for name, table in tables.items()
    )


def build_main_column(contract: Contract, name: str) -> pl.Expr:
    column = pl.col(name)
    if name in contract.defaults:
        column = column.fill_null(contract.defaults[name])
    if detail := contract.details.get(name):
        return column.list.len().alias(detail.count_column)
    return column


def build_detail_table(contract: Contract, detail: DetailTable, records: pl.LazyFrame) -> pl.LazyFrame:
    length = pl.col(detail.field).list.len()
    index = pl.int_ranges(length, dtype=pl.UInt32).alias(detail.index_column)
    lists = records.filter(length > 0).select(*contract.key, index, detail.field)
    return lists.explode(detail.index_column, detail.field).unnest(detail.field)


def build_csv_plans(contract: Contract) -> dict[str, Plan]:
    return {
        engine: partial(convert_csv, contract.name, to_polars_schema(contract), engine) for engine in ENGINES
    }


def convert_csv(table: str, schema: pl.Schema, engine: Engine, source: Path, output_directory: Path) -> None:
    pl.scan_csv(source, schema=schema).sink_parquet(
        output_directory / f"{table}.parquet", compression="snappy", engine=engine
    )


def build_pivot_plans(metrics: list[str]) -> dict[str, Plan]:
    return {engine: partial(pivot_table, metrics, engine) for engine in ENGINES}


def pivot_table(metrics: list[str], engine: Engine, source: Path, output_directory: Path) -> None:
    wide = pl.scan_parquet(source).pivot(
        NAME_COLUMN, metrics, index=INDEX_COLUMNS, values=VALUE_COLUMN, aggregate_function="first"
    )
    wide.sort(INDEX_COLUMNS).sink_parquet(output_directory / VALUES_FILE, compression="snappy", engine=engine)


def build_unpivot_plans(metrics: list[str]) -> dict[str, Plan]:
    return {engine: partial(unpivot_table, metrics, engine) for engine in ENGINES}


def unpivot_table(metrics: list[str], engine: Engine, source: Path, output_directory: Path) -> None:
    long = pl.scan_parquet(source).unpivot(
        metrics, index=INDEX_COLUMNS, variable_name=NAME_COLUMN, value_name=VALUE_COLUMN
    )
    long.drop_nulls(VALUE_COLUMN).sort(*INDEX_COLUMNS, NAME_COLUMN).sink_parquet(
        output_directory / LONG_FILE, compression="snappy", engine=engine
    )
