"""Markdown on standard output, and progress on standard error."""

import os
import platform
import re
import sys
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from harness.settings import Settings

Row = dict[str, str]
"""A row's cells, keyed by heading. The first cell is the label and the others are measurements."""

MEGABYTE = 1_000_000


def print_progress(message: str) -> None:
    print(f"  {message}", file=sys.stderr, flush=True)


def format_megabytes(size: int) -> str:
    return f"{size / MEGABYTE:,.1f}"


def format_mebibytes(size: int) -> str:
    return f"{size / 2**20:,.0f}"


def format_seconds(elapsed: float) -> str:
    return f"{elapsed:.3f}"


def format_milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.1f}"


def format_ratio(numerator: float, denominator: float) -> str:
    return f"{numerator / denominator:.2f}x"


def format_section(title: str, description: str, rows: list[Row]) -> str:
    """A new table starts wherever the headings change."""
    tables = [format_table(headings, group) for headings, group in groupby(rows, key=list)]
    return "\n\n".join([f"## {title}", description, *(tables or ["Nothing to measure."])])


def format_table(headings: list[str], rows: Iterable[Row]) -> str:
    alignment = ["---", *["--:"] * (len(headings) - 1)]
    lines = [headings, alignment, *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def format_environment(settings: Settings) -> str:
    memory_gib = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    versions = "".join(f"{peer.NAME} {peer.VERSION}, " for peer in settings.peers.values())
    return (
        f"{get_cpu_model()}, {os.cpu_count()} cores, {memory_gib:.0f} GiB, {platform.system()}. "
        f"{versions}Python {platform.python_version()}. Times are the best of {settings.repeat}."
    )


def get_cpu_model() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = cpuinfo.exists() and re.search(r"^model name\s*: (.+)$", cpuinfo.read_text(), re.MULTILINE)
    return model[1] if model else platform.machine()
