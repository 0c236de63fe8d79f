"""Long tables to wide and back, compared with the peers."""

from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from harness import comparison, equivalence, indenture, long_tables, memory_usage, report
from harness.long_tables import INDEX_COLUMNS, LONG_FILE, NAME_COLUMN, PRESENT_FILE, VALUE_COLUMN, VALUES_FILE
from harness.settings import Settings

DESCRIPTION = """\
Parquet to Snappy Parquet, in seconds. Indenture is a whole process that makes every check, and writes or
reads both matrices. The peers are timed in process with their fastest plan, check nothing, and have only the
value matrix. Their sorted outputs agreed with ours, but for the explicit nulls that their unpivots drop, and
our round trip gave back every cell. The tables' size is that of input and output together, in Arrow."""


def run_suite(settings: Settings) -> list[report.Row]:
    return [row for case in settings.cases for row in measure_case(settings, case)]


def measure_case(settings: Settings, case: str) -> list[report.Row]:
    report.print_progress(f"timing pivots on {case}")
    contract, source = long_tables.ensure_case_files(settings.data_directory, case, settings.cells)
    metrics = long_tables.CASES[case].metrics
    pivot_plans = {peer.NAME: peer.build_pivot_plans(metrics) for peer in settings.peers.values()}
    unpivot_plans = {peer.NAME: peer.build_unpivot_plans(metrics) for peer in settings.peers.values()}
    with (
        settings.create_temp_directory() as pack_directory,
        settings.create_temp_directory() as unpack_directory,
    ):
        pack = partial(indenture.run_pack, settings.binary, contract, source)
        pack_results = comparison.time_tools(pack, pivot_plans, source, settings.repeat, pack_directory)
        packed_directory = comparison.get_indenture_result(pack_results).output_directory
        unpack = partial(indenture.run_unpack, settings.binary, packed_directory)
        unpack_results = comparison.time_tools(
            unpack, unpivot_plans, packed_directory / VALUES_FILE, settings.repeat, unpack_directory
        )

        cells = pq.read_table(source).sort_by([(name, "ascending") for name in [*INDEX_COLUMNS, NAME_COLUMN]])
        matrix = read_with_string_columns(packed_directory / VALUES_FILE)
        mask = read_with_string_columns(packed_directory / PRESENT_FILE)
        check_peer_outputs(pack_results, VALUES_FILE, matrix)
        check_peer_outputs(unpack_results, LONG_FILE, cells.filter(pc.is_valid(cells[VALUE_COLUMN])))
        pack_peak = memory_usage.measure_peak_bytes(
            settings, pack, partial(check_output, PRESENT_FILE, mask, indenture.NAME)
        )
        unpack_peak = memory_usage.measure_peak_bytes(
            settings, unpack, partial(check_output, LONG_FILE, cells, indenture.NAME)
        )
    table_bytes = cells.nbytes + matrix.nbytes + mask.nbytes
    return [
        {
            "Case": f"{case}, {step}",
            "Long rows": f"{len(cells):,}",
            **comparison.format_timings(results),
            **format_memory(peak_bytes, table_bytes),
        }
        for step, results, peak_bytes in [
            ("pack", pack_results, pack_peak),
            ("unpack", unpack_results, unpack_peak),
        ]
    ]


def read_with_string_columns(path: Path) -> pa.Table:
    """Casts text to `pa.string()`, as in the long table, so that the size is independent of the writer."""
    table = pq.read_table(path)
    string_types = (pa.string_view(), pa.large_string())
    return table.cast(
        pa.schema(
            field.with_type(pa.string()) if field.type in string_types else field for field in table.schema
        )
    )


def check_peer_outputs(results: comparison.Results, name: str, expected: pa.Table) -> None:
    for tool, result in comparison.get_peer_results(results).items():
        check_output(name, expected, tool, result.output_directory)


def check_output(name: str, expected: pa.Table, tool: str, output_directory: Path) -> None:
    equivalence.check_file_equals(expected, output_directory / name, tool)


def format_memory(peak_bytes: int, table_bytes: int) -> report.Row:
    return {
        "Peak MiB": report.format_mebibytes(peak_bytes),
        "Tables' MiB": report.format_mebibytes(table_bytes),
        "Peak against tables": report.format_ratio(peak_bytes, table_bytes),
    }
