"""Measures the wall-clock time of jobs."""

import shutil
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from timeit import timeit
from typing import TypeVar

Name = TypeVar("Name")

Job = Callable[[Path], None]
"""Writes its output into the given empty directory."""


@dataclass(frozen=True)
class Result:
    seconds: float
    output_directory: Path


def time_jobs(jobs: Mapping[Name, Job], repeat: int, temp_directory: Path) -> dict[Name, Result]:
    """Returns each job's minimum time. Runs are interleaved, so background load affects all jobs equally."""
    directories = {name: temp_directory / f"out-{index}" for index, name in enumerate(jobs)}
    rounds = [{name: time_job(job, directories[name]) for name, job in jobs.items()} for _ in range(repeat)]
    return {name: Result(min(times[name] for times in rounds), directories[name]) for name in jobs}


def time_job(job: Job, output_directory: Path) -> float:
    if output_directory.exists():
        shutil.rmtree(output_directory)
    output_directory.mkdir()
    start = time.perf_counter()
    job(output_directory)
    return time.perf_counter() - start


def time_calls(jobs: Mapping[Name, Callable[[], object]], repeat: int) -> dict[Name, float]:
    """Like `time_jobs`, for jobs without an output directory."""
    rounds = [{name: timeit(job, number=1) for name, job in jobs.items()} for _ in range(repeat)]
    return {name: min(times[name] for times in rounds) for name in jobs}
