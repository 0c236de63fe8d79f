"""Every command and Python call, from a tiny input to a large one."""

import subprocess
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import polars as pl

import indenture as package
from harness import BenchmarkError, inputs, long_tables, report, sources, timing, variants
from harness.settings import Settings

DESCRIPTION = """\
Seconds for each command as a whole process, and for each Python call. The records are the orders without
their key, one in a thousand of them bad. The pivots are the shuffled case, whose long table takes about
that much memory. The largest size is timed once."""

BYTES_PER_CELL = 40


def run_suite(settings: Settings) -> list[report.Row]:
    sizes = {
        "1 KB": 1000,
        "10 MB": 10 * report.MEGABYTE,
        f"{settings.megabytes / 100:g} GB": settings.megabytes * 10 * report.MEGABYTE,
    }
    times = {name: measure_calls(settings, size) for name, size in sizes.items()}
    return [
        {"Call": call, **{size: report.format_seconds(times[size][call]) for size in sizes}}
        for call in times["1 KB"]
    ]


def measure_calls(settings: Settings, size: int) -> dict[str, float]:
    report.print_progress(f"timing every command on {size:,} bytes")
    with settings.create_temp_directory() as temp_directory:
        record_contract = variants.write_without_setting(
            "key", inputs.ensure_contract(settings, "orders"), temp_directory
        )
        source = write_orders(settings, size, temp_directory)
        pivot_contract, long_table = long_tables.ensure_case_files(
            settings.data_directory, "shuffled", size // BYTES_PER_CELL
        )
        output_directory = temp_directory / "records"
        packed_directory = temp_directory / "wide"
        commands: dict[str, list[str | Path]] = {
            "check": [record_contract],
            "generate": [record_contract, "--to", "rust"],
            "admit": [
                record_contract,
                source,
                "--out",
                output_directory,
                "--overwrite",
                "--max-rejects",
                "100%",
            ],
            "verify": [output_directory],
            "restore": [output_directory],
            "rejects": [output_directory],
            "report": [output_directory, "--out", temp_directory / "report.html"],
            "infer": [source],
            "drift": [record_contract, source],
            "diff": [record_contract, record_contract, "--data", source],
            "pack": [pivot_contract, long_table, "--out", packed_directory, "--overwrite"],
            "unpack": [packed_directory, "--out", temp_directory / "long.parquet"],
            "roundtrip": [pivot_contract, long_table],
        }
        calls: dict[str, Callable[[], object]] = {
            f"`{name}`": partial(run_command, settings.binary, name, *arguments)
            for name, arguments in commands.items()
        }
        calls["Python `admit`"] = partial(package.load(record_contract).admit, source)
        calls["Python `pack`"] = partial(package.load(pivot_contract).pack, pl.read_parquet(long_table))
        return timing.time_calls(calls, settings.repeat if size < 1000 * report.MEGABYTE else 1)


def write_orders(settings: Settings, size: int, temp_directory: Path) -> Path:
    all_orders = inputs.ensure_ndjson(settings, "orders")
    sample_path = temp_directory / "orders.ndjson"
    fraction = min(size / all_orders.path.stat().st_size, 1)
    with all_orders.path.open("rb") as lines, sample_path.open("wb") as file:
        for index, line in enumerate(islice(lines, round(all_orders.record_count * fraction))):
            file.write(line if index % 1000 else line.replace(b'"name":', b'"nmae":'))
    return sources.write_repeated(
        sources.scan_ndjson(sample_path), max(round(size / sample_path.stat().st_size), 1), temp_directory
    ).path


def run_command(*arguments: str | Path) -> None:
    process = subprocess.run(
        arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False
    )
    # `drift` exits with 1 because the input has invalid records.
    expected_codes = (0, 1) if arguments[1] == "drift" else (0,)
    if process.returncode not in expected_codes:
        raise BenchmarkError(f"{arguments[1]} exited with {process.returncode}:\n{process.stderr}")
