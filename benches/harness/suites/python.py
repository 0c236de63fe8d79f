"""The Python package, from files or frames to frames."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import dataframely as dy
import polars as pl

import indenture as package
from harness import BenchmarkError, contract, inputs, long_tables, report, timing, variants
from harness.long_tables import INDEX_COLUMNS, NAME_COLUMN, VALUE_COLUMN
from harness.peers import duckdb as duckdb_peer
from harness.peers import polars as polars_peer
from harness.settings import Settings

DESCRIPTION = """\
Seconds in one process, to frames in memory. Indenture has every rule and the key check on, and `pack`
also makes the presence matrix. DuckDB's `read_json` to Arrow and Polars' sorted `pivot` check nothing.
dataframely is given the orders' rules, on the two tables that Polars makes. The numbers of rows agreed."""


class Order(dy.Schema):
    order_id = dy.String(primary_key=True, regex=r"\S")
    customer = dy.Struct({"name": dy.String(regex=r"\S"), "country": dy.String(nullable=True, regex=r"\S")})
    items_count = dy.UInt32(nullable=True)
    tags = dy.List(dy.String(regex=r"\S"))


class Item(dy.Schema):
    order_id = dy.String()
    items_index = dy.UInt32()
    sku = dy.String(regex=r"\S")
    qty = dy.Int64(min=1, max=1_000_000)
    unit_cents = dy.Int64(min=0, max=1_000_000)


def run_suite(settings: Settings) -> list[report.Row]:
    admissions = [
        measure_admit(settings, shape)
        for shape in settings.shapes
        if shape in ("events", "orders", "webhooks")
    ]
    return [row for rows in admissions for row in rows] + [
        measure_pack(settings, case) for case in settings.cases[:2]
    ]


def measure_admit(settings: Settings, shape: str) -> list[report.Row]:
    source = inputs.ensure_ndjson(settings, shape).path
    with settings.create_temp_directory() as temp_directory:
        path = variants.write_without_setting(
            "computed", inputs.ensure_contract(settings, shape), temp_directory
        )
        indenture_contract = package.load(path)
        peer_contract = contract.load_contract(path)
    connection = duckdb_peer.open_connection()
    column_types = duckdb_peer.format_column_types(peer_contract)
    query = f"FROM read_json(?, format = 'newline_delimited', columns = {column_types})"
    peers: dict[str, Callable[[], int]] = {
        "DuckDB": lambda: len(connection.sql(query, params=[str(source)]).to_arrow_table())
    }
    if shape == "orders":
        peers["Polars + dataframely"] = lambda: admit_with_dataframely(peer_contract, source)
    return [
        time_against_peer(
            settings, f"admit {shape}", partial(admit_with_indenture, indenture_contract, source), peer, call
        )
        for peer, call in peers.items()
    ]


def admit_with_indenture(indenture_contract: package.Contract, source: Path) -> int:
    batch = indenture_contract.admit(source)
    tables = [batch.table(name) for name in batch.table_names]
    return len(tables[0])


def admit_with_dataframely(peer_contract: contract.Contract, source: Path) -> int:
    records = pl.read_ndjson(source, schema=polars_peer.to_polars_schema(peer_contract)).lazy()
    orders = records.select(
        polars_peer.build_main_column(peer_contract, name) for name in peer_contract.schema.names
    ).collect()
    Item.filter(
        polars_peer.build_detail_table(peer_contract, peer_contract.details["items"], records).collect()
    )
    return len(Order.filter(orders)[0])


def measure_pack(settings: Settings, case: str) -> report.Row:
    path, source = long_tables.ensure_case_files(settings.data_directory, case, settings.cells)
    indenture_contract = package.load(path)
    long_table = pl.read_parquet(source)

    def pivot_with_polars() -> int:
        return len(
            long_table.pivot(
                NAME_COLUMN,
                indenture_contract.metrics,
                index=INDEX_COLUMNS,
                values=VALUE_COLUMN,
                aggregate_function="first",
            ).sort(INDEX_COLUMNS)
        )

    return time_against_peer(
        settings,
        f"pack {case}",
        lambda: len(indenture_contract.pack(long_table).values),
        "Polars",
        pivot_with_polars,
    )


def time_against_peer(
    settings: Settings,
    workload: str,
    indenture_call: Callable[[], int],
    peer: str,
    peer_call: Callable[[], int],
) -> report.Row:
    if indenture_call() != peer_call():
        raise BenchmarkError(f"{peer} and Indenture returned different row counts for {workload}")
    times = timing.time_calls({"Indenture": indenture_call, peer: peer_call}, settings.repeat)
    return {
        "Work": workload,
        "Peer": peer,
        "Indenture": report.format_seconds(times["Indenture"]),
        "The peer": report.format_seconds(times[peer]),
        "Speed against it": report.format_ratio(times[peer], times["Indenture"]),
    }
