"""PyArrow: a reader with an explicit schema, then `write_table`."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as pv
import pyarrow.json as pj
import pyarrow.parquet as pq

from harness.contract import Contract, DetailTable
from harness.peers import Plan

NAME = "PyArrow"
VERSION: str = pa.__version__


def build_admit_plans(contract: Contract) -> dict[str, Plan]:
    # PyArrow's JSON reader does not support maps.
    if contract.has_maps:
        return {}
    return {"staged": partial(convert_ndjson, contract)}


def convert_ndjson(contract: Contract, source: Path, output_directory: Path) -> None:
    options = pj.ParseOptions(explicit_schema=contract.schema, unexpected_field_behavior="ignore")
    records = pj.read_json(source, parse_options=options)
    tables = {
        detail.table: build_detail_table(contract, detail, records) for detail in contract.details.values()
    }
    tables[contract.name] = pa.table(
        dict(build_main_column(contract, name, records) for name in records.schema.names)
    )
    # The writer uses one thread, so the tables are written concurrently.
    with ThreadPoolExecutor() as pool:
        paths = [output_directory / f"{name}.parquet" for name in tables]
        list(pool.map(partial(pq.write_table, compression="snappy"), tables.values(), paths))


def build_main_column(contract: Contract, name: str, records: pa.Table) -> tuple[str, pa.ChunkedArray]:
    column = records[name]
    if name in contract.defaults:
        column = column.fill_null(pa.scalar(contract.defaults[name], column.type))
    if detail := contract.details.get(name):
        return detail.count_column, pc.list_value_length(column).cast(pa.uint32())
    return name, column


def build_detail_table(contract: Contract, detail: DetailTable, records: pa.Table) -> pa.Table:
    lists = records[detail.field]
    parents = pc.list_parent_indices(lists).to_numpy()
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    starts = lengths.cumsum() - lengths
    index = (np.arange(len(parents)) - starts[parents]).astype(np.uint32)
    key = records.select(contract.key).take(parents).columns
    return pa.table(
        [*key, index, *pc.list_flatten(lists).flatten()], schema=contract.build_detail_schema(detail)
    )


def build_csv_plans(contract: Contract) -> dict[str, Plan]:
    return {"staged": partial(convert_csv, contract)}


def convert_csv(contract: Contract, source: Path, output_directory: Path) -> None:
    convert_options = pv.ConvertOptions(
        column_types=contract.schema, null_values=[""], strings_can_be_null=True
    )
    table = pv.read_csv(
        source, parse_options=pv.ParseOptions(newlines_in_values=True), convert_options=convert_options
    )
    pq.write_table(table, output_directory / f"{contract.name}.parquet", compression="snappy")


def build_pivot_plans(metrics: list[str]) -> dict[str, Plan]:
    """PyArrow has no pivot or unpivot operation."""
    return {}


build_unpivot_plans = build_pivot_plans
