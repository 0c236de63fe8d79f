"""An Excel workbook, beside Polars' `read_excel`."""

from functools import partial
from pathlib import Path

import polars as pl
import yaml

from harness import (
    cache,
    comparison,
    contract,
    equivalence,
    indenture,
    inputs,
    memory_usage,
    payments,
    report,
)
from harness.peers import Plan
from harness.peers import polars as polars_peer
from harness.settings import Settings
from harness.sources import Source

DESCRIPTION = """\
The payments as a sheet of typed cells, to Snappy Parquet: seconds, and Indenture's peak resident memory, with
every rule and the key check on. Polars calls `read_excel` with its default engine, casts the columns and
checks no rule. The tables agreed, value for value."""

# A sheet holds about a million rows, and Python takes minutes to write that many.
MAX_ROW_COUNT = 250_000


def run_suite(settings: Settings) -> list[report.Row]:
    peer_contract = contract.load_contract(payments.CONTRACT)
    schema = polars_peer.to_polars_schema(peer_contract)
    source = ensure_workbook(settings, schema)
    plan: Plan = partial(convert_workbook, peer_contract.name, schema)
    plans = {polars_peer.NAME: {"read_excel": plan}}
    report.print_progress("timing payments as a workbook")
    with settings.create_temp_directory() as temp_directory:
        contract_file = write_zoned_contract(temp_directory)
        admit = partial(indenture.run_admit, settings.binary, contract_file, source.path)
        results = comparison.time_tools(admit, plans, source.path, settings.repeat, temp_directory)
        output_directory = comparison.get_indenture_result(results).output_directory
        indenture.check_all_verdicts("accepted", source, output_directory)
        for peer, result in comparison.get_peer_results(results).items():
            equivalence.check_tables_equal(peer_contract, output_directory, result.output_directory, peer)
        peak_bytes = memory_usage.measure_admit_peak_bytes(settings, contract_file, source)
    return [
        {
            "Input": f"payments, {source.record_count:,} rows",
            "Input MB": report.format_megabytes(source.path.stat().st_size),
            **comparison.format_timings(results),
            "Peak MiB": report.format_mebibytes(peak_bytes),
        }
    ]


def ensure_workbook(settings: Settings, schema: pl.Schema) -> Source:
    csv_source = inputs.ensure_csv(settings)
    row_count = min(csv_source.record_count, MAX_ROW_COUNT)

    def write_workbook(path: Path) -> None:
        report.print_progress(f"generating {path.name}")
        rows = pl.scan_csv(csv_source.path, schema=schema).head(row_count)
        # Excel has no zones, and its resolution is a millisecond.
        local_times = pl.col(pl.Datetime("us", "UTC")).dt.truncate("1ms").dt.replace_time_zone(None)
        rows.with_columns(local_times).collect().write_excel(path)

    path = csv_source.path.with_suffix(f".{cache.compute_fingerprint(__file__)}.xlsx")
    return Source(cache.ensure_file(path, write_workbook), row_count)


def write_zoned_contract(directory: Path) -> Path:
    """The contract of the payments, with its date cells read as UTC."""
    document = yaml.safe_load(payments.CONTRACT.read_text(encoding="utf-8"))
    for field in document["fields"].values():
        if field["type"] == "datetime":
            field["zone"] = "Etc/UTC"
    path = directory / payments.CONTRACT.name
    path.write_text(yaml.safe_dump(document, sort_keys=False), encoding="utf-8")
    return path


def convert_workbook(table: str, schema: pl.Schema, source: Path, output_directory: Path) -> None:
    pl.read_excel(source).cast(schema).write_parquet(
        output_directory / f"{table}.parquet", compression="snappy"
    )
