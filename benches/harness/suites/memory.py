"""Peak memory as a function of input size."""

import math
from collections.abc import Callable
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from harness import inputs, memory_usage, payments, report, sources, variants
from harness.columnar import inputs as table_inputs
from harness.settings import Settings
from harness.sources import Source

DESCRIPTION = "Peak resident memory of `indenture admit`, with the contract's key taken out."

COPIES = 10

SAMPLE_ROWS = 1_000_000
DEFAULT_ROW_GROUP_ROWS = 2**17
MAX_ROW_GROUP_ROWS = 2**26
SHARED_STRING_ROWS = 10_000
SHARED_STRING_BYTES = 100_000
SHARED_STRING_CONTRACT = (
    "contract: shared\nversion: 1.0.0\nfields: { text: { type: string, min_length: 1 } }\n"
)

InputWriter = Callable[[Source, int, Path], Source]
WRITERS_BY_FORMAT: dict[str, InputWriter] = {
    "NDJSON": sources.write_repeated,
    "JSON array": sources.write_json_array,
}


def run_suite(settings: Settings) -> list[report.Row]:
    rows = [
        measure_growth(
            settings,
            f"{name}, {format_name}",
            inputs.ensure_contract(settings, name),
            inputs.ensure_ndjson(settings, name),
            write_input,
        )
        for name in settings.shapes
        for format_name, write_input in WRITERS_BY_FORMAT.items()
    ]
    return [
        *rows,
        measure_growth(
            settings, "payments, CSV", payments.CONTRACT, inputs.ensure_csv(settings), sources.write_repeated
        ),
        *(
            measure_parquet(settings, has_defects, is_one_row_group)
            for has_defects in (False, True)
            for is_one_row_group in (False, True)
        ),
        measure_shared_string(settings),
    ]


def measure_growth(
    settings: Settings, name: str, contract: Path, source: Source, write_input: InputWriter
) -> report.Row:
    report.print_progress(f"measuring memory on {name}")
    with settings.create_temp_directory() as temp_directory:
        keyless_contract = variants.write_without_setting("key", contract, temp_directory)
        small_peak, large_peak = (
            memory_usage.measure_admit_peak_bytes(
                settings, keyless_contract, write_input(source, copies, temp_directory)
            )
            for copies in (1, COPIES)
        )
    return {
        "Input": name,
        f"MiB at {settings.megabytes:,} MB": report.format_mebibytes(small_peak),
        f"MiB at {settings.megabytes * COPIES:,} MB": report.format_mebibytes(large_peak),
        "Growth": report.format_ratio(large_peak, small_peak),
    }


def measure_parquet(settings: Settings, has_defects: bool, is_one_row_group: bool) -> report.Row:
    """Repeats a sample of the flat table until the file is about as large as the largest text input."""
    target_bytes = settings.megabytes * COPIES * report.MEGABYTE
    sample = table_inputs.ensure_table(settings.data_directory, "flat", SAMPLE_ROWS, has_defects)
    sample_table = pq.read_table(sample.path)
    valid_count = sample.scan_valid_rows().select(pl.len()).collect().item()
    row_group_size = MAX_ROW_GROUP_ROWS if is_one_row_group else DEFAULT_ROW_GROUP_ROWS
    with settings.create_temp_directory() as temp_directory:
        path = temp_directory / "flat.parquet"
        pq.write_table(sample_table, path, row_group_size=row_group_size)
        copies = math.ceil(target_bytes / path.stat().st_size)
        pq.write_table(pa.concat_tables([sample_table] * copies), path, row_group_size=row_group_size)
        name = f"flat, Parquet, {pq.read_metadata(path).num_row_groups} row group(s)"
        name += ", 1% invalid" if has_defects else ""
        return measure_file(settings, name, sample.contract_path, Source(path, valid_count * copies))


def measure_shared_string(settings: Settings) -> report.Row:
    indices = pa.array([0] * SHARED_STRING_ROWS, pa.int32())
    table = pa.table({"text": pa.DictionaryArray.from_arrays(indices, ["x" * SHARED_STRING_BYTES])})
    with settings.create_temp_directory() as temp_directory:
        contract = temp_directory / "shared.yaml"
        contract.write_text(SHARED_STRING_CONTRACT, encoding="utf-8")
        path = temp_directory / "shared.parquet"
        # Without the Arrow schema, the column is one of plain strings, and only its encoding is a dictionary.
        pq.write_table(table, path, store_schema=False, write_statistics=False)
        name = f"{SHARED_STRING_ROWS:,} rows that share a {SHARED_STRING_BYTES // 1000} KB string, Parquet"
        return measure_file(settings, name, contract, Source(path, SHARED_STRING_ROWS))


def measure_file(settings: Settings, name: str, contract: Path, source: Source) -> report.Row:
    """`source.record_count` is the number of valid records."""
    report.print_progress(f"measuring memory on {name}")
    return {
        "Input": name,
        "Input KB": f"{source.path.stat().st_size // 1000:,}",
        "Peak MiB": report.format_mebibytes(
            memory_usage.measure_admit_peak_bytes(settings, contract, source)
        ),
    }
