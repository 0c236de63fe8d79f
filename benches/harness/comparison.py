"""Times Indenture and every plan of each peer."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from harness import indenture, report, timing
from harness.peers import Plan

BASELINE_PEER = "DuckDB"
INDENTURE_KEY = (indenture.NAME, "command")

Results = dict[tuple[str, str], timing.Result]
"""Keyed by tool name and plan name."""


def time_tools(
    indenture_job: timing.Job,
    peers: Mapping[str, dict[str, Plan]],
    source: Path,
    repeat: int,
    temp_directory: Path,
) -> Results:
    jobs = {INDENTURE_KEY: indenture_job}
    for peer, plans in peers.items():
        jobs |= {(peer, name): partial(plan, source) for name, plan in plans.items()}
    results = timing.time_jobs(jobs, repeat, temp_directory)
    for (tool, plan), result in results.items():
        report.print_progress(f"  {report.format_seconds(result.seconds)} s  {tool} ({plan})")
    return results


def get_indenture_result(results: Results) -> timing.Result:
    return results[INDENTURE_KEY]


def get_peer_results(results: Results) -> dict[str, timing.Result]:
    return {f"{tool} ({plan})": result for (tool, plan), result in results.items() if tool != indenture.NAME}


def get_tool_results(results: Results, tool: str) -> list[timing.Result]:
    return [result for (name, _), result in results.items() if name == tool]


def format_timings(results: Results, peers: Iterable[str] = ()) -> report.Row:
    """Formats each tool's minimum time and the speed ratios. A peer without a result gets a dash."""
    min_seconds = {
        tool: min(result.seconds for result in get_tool_results(results, tool)) for tool, _ in results
    }
    row = dict.fromkeys([indenture.NAME, *peers], "-")
    row |= {tool: report.format_seconds(seconds) for tool, seconds in min_seconds.items()}
    indenture_seconds = min_seconds.pop(indenture.NAME)
    if BASELINE_PEER in min_seconds:
        row[f"Speed against {BASELINE_PEER}"] = report.format_ratio(
            min_seconds[BASELINE_PEER], indenture_seconds
        )
    if min_seconds:
        row["Speed against the fastest peer"] = report.format_ratio(
            min(min_seconds.values()), indenture_seconds
        )
    return row
