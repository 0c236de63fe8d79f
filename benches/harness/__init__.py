"""Indenture's benchmarks. A suite, a shape or a peer is one module in the package of that name."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class BenchmarkError(Exception):
    """The measurements are invalid: a tool failed, or the outputs of the tools differ."""
