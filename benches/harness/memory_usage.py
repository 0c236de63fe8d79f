"""Measures the peak resident memory of the `indenture` command."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Protocol

from harness import indenture, peak_memory
from harness.settings import Settings
from harness.sources import Source


class LaunchableJob(Protocol):
    def __call__(self, output_directory: Path, launcher: Sequence[str | Path] = ()) -> None: ...


def measure_peak_bytes(settings: Settings, job: LaunchableJob, check_output: Callable[[Path], None]) -> int:
    """Runs `job` with an empty output directory, which is then passed to `check_output`."""
    with (
        settings.create_temp_directory() as temp_directory,
        settings.create_temp_directory() as output_directory,
    ):
        peak_file = temp_directory / "peak"
        job(output_directory, [sys.executable, "-I", "-S", peak_memory.__file__, peak_file])
        check_output(output_directory)
        return int(peak_file.read_text())


def measure_admit_peak_bytes(settings: Settings, contract: Path, source: Source) -> int:
    admit = partial(indenture.run_admit, settings.binary, contract, source.path)
    return measure_peak_bytes(settings, admit, partial(indenture.check_all_verdicts, "accepted", source))
