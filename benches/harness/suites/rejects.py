"""The overhead of rejected records."""

from dataclasses import replace
from functools import partial

from harness import corruption, indenture, inputs, report, timing
from harness.settings import Settings

DESCRIPTION = f"""\
Seconds for `indenture admit` on a clean file, and on the same file with every line damaged in one of
{len(corruption.MUTATIONS)} ways."""


def run_suite(settings: Settings) -> list[report.Row]:
    return [measure_shape(settings, shape) for shape in settings.shapes]


def measure_shape(settings: Settings, shape: str) -> report.Row:
    clean = inputs.ensure_ndjson(settings, shape)
    admit = partial(indenture.run_admit, settings.binary, inputs.ensure_contract(settings, shape))
    report.print_progress(f"timing rejects on {shape}")
    with settings.create_temp_directory() as temp_directory:
        corrupted = replace(clean, path=temp_directory / clean.path.name)
        corruption.corrupt_lines(clean.path, corrupted.path)
        results = timing.time_jobs(
            {source: partial(admit, source.path) for source in (clean, corrupted)},
            settings.repeat,
            temp_directory,
        )
        indenture.check_all_verdicts("accepted", clean, results[clean].output_directory)
        indenture.check_all_verdicts("rejected", corrupted, results[corrupted].output_directory)
    return {
        "Shape": shape,
        "Clean": report.format_seconds(results[clean].seconds),
        "All bad": report.format_seconds(results[corrupted].seconds),
        "Slowdown": report.format_ratio(results[corrupted].seconds, results[clean].seconds),
    }
