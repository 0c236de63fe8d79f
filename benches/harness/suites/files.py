"""Many small files, and the files given with `--file`."""

import json
from functools import partial
from itertools import islice
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

from harness import BenchmarkError, comparison, contract, indenture, inputs, report, sources, variants
from harness.peers import duckdb as duckdb_peer
from harness.peers import polars as polars_peer
from harness.settings import Settings

DESCRIPTION = """\
NDJSON to Snappy Parquet, in seconds. First the events in 10,000 files of ten records. Then each `--file`,
repeated to the size of the other inputs: Indenture has the contract that it infers, without detail
tables, and DuckDB the columns that it infers. Only the numbers of rows are compared."""

FILE_COUNT = 10_000


def run_suite(settings: Settings) -> list[report.Row]:
    return [measure_small_files(settings), *(measure_user_file(settings, path) for path in settings.files)]


def measure_small_files(settings: Settings) -> report.Row:
    path = inputs.ensure_contract(settings, "events")
    with (
        settings.create_temp_directory() as input_directory,
        settings.create_temp_directory() as temp_directory,
    ):
        with inputs.ensure_ndjson(settings, "events").path.open("rb") as lines:
            for index in range(FILE_COUNT):
                (input_directory / f"{index:05}.ndjson").write_bytes(b"".join(islice(lines, 10)))
        peers = {
            peer.NAME: peer.build_admit_plans(contract.load_contract(path))
            for peer in (duckdb_peer, polars_peer)
        }
        admit = partial(indenture.run_admit, settings.binary, path, input_directory)
        results = comparison.time_tools(
            admit, peers, input_directory / "*.ndjson", settings.repeat, temp_directory
        )
        check_row_counts(results)
        return {"Input": f"{FILE_COUNT:,} files", **comparison.format_timings(results)}


def measure_user_file(settings: Settings, path: Path) -> report.Row:
    with settings.create_temp_directory() as temp_directory:
        copies = -(-settings.megabytes * report.MEGABYTE // path.stat().st_size)
        source = sources.write_repeated(sources.scan_ndjson(path), copies, temp_directory).path
        inferred = temp_directory / "inferred.yaml"
        inferred.write_text(indenture.run_command([settings.binary, "infer", path]), encoding="utf-8")
        columns = duckdb.execute("DESCRIBE FROM read_json(?, sample_size = -1)", [str(path)]).fetchall()
        plans = duckdb_peer.build_json_plans({name: column_type for name, column_type, *_ in columns})
        admit = partial(
            indenture.run_admit,
            settings.binary,
            variants.write_without_setting("table", inferred, temp_directory),
            source,
        )
        results = comparison.time_tools(
            admit, {duckdb_peer.NAME: plans}, source, settings.repeat, temp_directory
        )
        check_row_counts(results)
        return {"Input": path.name, **comparison.format_timings(results)}


def check_row_counts(results: comparison.Results) -> None:
    manifest_path = comparison.get_indenture_result(results).output_directory / "manifest.json"
    accepted = json.loads(manifest_path.read_bytes())["counts"]["accepted"]
    for peer, result in comparison.get_peer_results(results).items():
        row_count = sum(pq.read_metadata(file).num_rows for file in result.output_directory.glob("*.parquet"))
        if row_count != accepted:
            raise BenchmarkError(f"{peer} wrote {row_count} rows, but Indenture accepted {accepted}")
