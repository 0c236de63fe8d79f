"""Builds and runs the `indenture` command."""

import json
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from harness import BenchmarkError, cargo, long_tables
from harness.sources import Source

NAME = "Indenture"
EXIT_CHECK_FAILED = 1


def build_binary() -> Path:
    return cargo.build_executable("indenture", ["--locked", "--package", "indenture-cli"])


def run_admit(
    binary: Path, contract: Path, source: Path, output_directory: Path, launcher: Sequence[str | Path] = ()
) -> None:
    """Rejected records do not fail the run, so call `check_all_verdicts` afterwards."""
    command = [
        *launcher,
        binary,
        "admit",
        contract,
        source,
        "--out",
        output_directory,
        "--max-rejects",
        "100%",
    ]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    if process.returncode not in (0, EXIT_CHECK_FAILED) or not (output_directory / "manifest.json").exists():
        raise BenchmarkError(f"indenture exited with {process.returncode} on {source}:\n{process.stderr}")


def check_all_verdicts(
    verdict: Literal["accepted", "rejected"], source: Source, output_directory: Path
) -> None:
    """Raises `BenchmarkError` unless the manifest counts every record of `source` as `verdict`."""
    counts = json.loads((output_directory / "manifest.json").read_bytes())["counts"]
    if counts[verdict] != source.record_count:
        raise BenchmarkError(
            f"all {source.record_count} records of {source.path} should be {verdict}, "
            f"but the counts are {counts}"
        )


def run_pack(
    binary: Path, contract: Path, source: Path, output_directory: Path, launcher: Sequence[str | Path] = ()
) -> None:
    run_command([*launcher, binary, "pack", contract, source, "--out", output_directory])


def run_unpack(
    binary: Path, packed_directory: Path, output_directory: Path, launcher: Sequence[str | Path] = ()
) -> None:
    run_command(
        [*launcher, binary, "unpack", packed_directory, "--out", output_directory / long_tables.LONG_FILE]
    )


def run_command(command: Sequence[str | Path]) -> str:
    """Returns the standard output of `command`. Raises `BenchmarkError` on a nonzero exit code."""
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    if process.returncode != 0:
        raise BenchmarkError(
            f"`{shlex.join(map(str, command))}` exited with {process.returncode}:\n{process.stderr}"
        )
    return process.stdout
