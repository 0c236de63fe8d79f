"""Times the tools on one kind of work, and checks what each produced."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from harness import BenchmarkError, report
from harness.columnar import digest
from harness.columnar.inputs import TableInput
from harness.settings import Settings

# A short run is repeated more often, since one interruption is a large part of it.
MAX_SHORT_RUN_CELLS = 1_000_000
SHORT_RUN_FACTOR = 5


@dataclass(frozen=True)
class Outcome:
    """What a plan produced. A plan leaves out what its work does not produce."""

    read_valid_rows: Callable[[], Iterable[pl.DataFrame]] | None = None
    invalid_count: int | None = None
    seconds: float | None = None
    """The time, if the plan has measured it itself."""


Plan = Callable[[Path], Outcome]
"""One implementation of the work. It may write into the given empty directory."""

Plans = dict[tuple[str, str], Plan]
"""Keyed by tool name and plan name."""


def count_rounds(settings: Settings, table: TableInput) -> int:
    is_short = table.row_count * len(table.definition["fields"]) <= MAX_SHORT_RUN_CELLS
    return settings.repeat * (SHORT_RUN_FACTOR if is_short else 1)


def time_plans(settings: Settings, table: TableInput, plans: Plans, round_count: int) -> dict[str, float]:
    """Returns the minimum time of each tool. Plans take turns, and only one output exists at a time."""
    valid_rows = table.scan_valid_rows()
    schema = valid_rows.collect_schema()
    expected = digest.compute_digest(valid_rows.collect_batches(chunk_size=digest.BATCH_ROWS), schema)
    times: dict[tuple[str, str], list[float]] = {key: [] for key in plans}
    for round_index in range(round_count):
        for key, plan in plans.items():
            with settings.create_temp_directory() as output_directory:
                start = time.perf_counter()
                outcome = plan(output_directory)
                times[key].append(outcome.seconds or time.perf_counter() - start)
                if round_index == 0:
                    check_outcome("{} ({})".format(*key), outcome, table, expected, schema)
                del outcome
    for (tool, plan_name), seconds in times.items():
        report.print_progress(f"  {report.format_milliseconds(min(seconds))} ms  {tool} ({plan_name})")
    return {tool: min(min(times[key]) for key in times if key[0] == tool) for tool, _ in times}


def check_outcome(
    label: str, outcome: Outcome, table: TableInput, expected: digest.Digest, schema: pl.Schema
) -> None:
    expected_invalid_count = table.row_count - expected.row_count
    if outcome.invalid_count not in (None, expected_invalid_count):
        raise BenchmarkError(
            f"{label} found {outcome.invalid_count} invalid rows in {table.path}, "
            f"expected {expected_invalid_count}"
        )
    if (
        outcome.read_valid_rows
        and (actual := digest.compute_digest(outcome.read_valid_rows(), schema)) != expected
    ):
        raise BenchmarkError(
            f"the valid rows that {label} found in {table.path} have {actual}, expected {expected}"
        )
