"""Typed input, compared with dataframely, Polars and DuckDB under the same rules."""

from harness import indenture, report
from harness.columnar import INTERFACES, files, frames, inputs
from harness.columnar.inputs import TableInput
from harness.columnar.measurement import Plans, count_rounds, time_plans
from harness.settings import Settings

DESCRIPTION = """\
Milliseconds on typed tables. Every tool checks the same rules, and a peer counts with its fastest plan.
`frame` splits a Polars frame into valid and invalid rows, and `parquet` writes the valid rows of a file
as Snappy Parquet. With `-rejects`, 1% of the rows are invalid. `verify` checks the published file, where
only Indenture also checks hashes, and `restore` writes it as NDJSON. The CLI is a whole process, and the
others are timed in process. Every output had exactly the generator's valid rows, and in order
unless DuckDB filtered them."""

PEERS = ["dataframely", "Polars", "DuckDB"]


def run_suite(settings: Settings) -> list[report.Row]:
    rows = []
    for row_count in settings.row_counts:
        for workload in settings.workloads:
            for name in settings.tables:
                table = inputs.ensure_table(
                    settings.data_directory, name, row_count, workload.endswith("-rejects")
                )
                label = f"{workload}, {name}, {table.row_count:,} rows"
                report.print_progress(f"timing {label}")
                rows += format_rows(
                    label, measure_workload(settings, workload.removesuffix("-rejects"), table)
                )
    return rows


def measure_workload(settings: Settings, workload: str, table: TableInput) -> dict[str, float]:
    round_count = count_rounds(settings, table)

    def time_selected_plans(plans: Plans) -> dict[str, float]:
        selected = {key: plan for key, plan in plans.items() if key[0] in (*settings.interfaces, *PEERS)}
        return time_plans(settings, table, selected, round_count)

    if workload == "frame":
        # The Rust program has its own copy of the frame, so it ends before this process reads one.
        has_rust = "Rust" in settings.interfaces
        rust_times = (
            time_plans(settings, table, frames.build_rust_plans(table, round_count), 1) if has_rust else {}
        )
        return rust_times | time_selected_plans(frames.build_python_plans(table))
    if workload == "parquet":
        return time_selected_plans(files.build_admit_plans(settings.binary, table))
    build_plans = files.build_verify_plans if workload == "verify" else files.build_restore_plans
    with settings.create_temp_directory() as published_directory:
        indenture.run_admit(settings.binary, table.contract_path, table.path, published_directory)
        return time_selected_plans(build_plans(settings.binary, table, published_directory))


def format_rows(label: str, times: dict[str, float]) -> list[report.Row]:
    """A row for each of Indenture's interfaces. A peer that can't do the work has a dash."""
    peer_times = {peer: times[peer] for peer in PEERS if peer in times}
    return [
        {
            "Work": label,
            "From": interface,
            indenture.NAME: report.format_milliseconds(times[interface]),
            **{peer: report.format_milliseconds(times[peer]) if peer in times else "-" for peer in PEERS},
            "Speed against dataframely": (
                report.format_ratio(times["dataframely"], times[interface]) if "dataframely" in times else "-"
            ),
            "Speed against the fastest peer": report.format_ratio(min(peer_times.values()), times[interface]),
        }
        for interface in INTERFACES
        if interface in times
    ]
