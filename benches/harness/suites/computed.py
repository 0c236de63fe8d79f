"""The overhead of computed columns."""

from functools import partial

from harness import indenture, inputs, report, timing, variants
from harness.settings import Settings

DESCRIPTION = "Seconds for `indenture admit` on the shapes that have computed columns, without and with them."


def run_suite(settings: Settings) -> list[report.Row]:
    return [
        measure_shape(settings, name)
        for name in settings.shapes
        if variants.has_setting("computed", inputs.ensure_contract(settings, name))
    ]


def measure_shape(settings: Settings, shape: str) -> report.Row:
    source = inputs.ensure_ndjson(settings, shape)
    with_computed = inputs.ensure_contract(settings, shape)
    report.print_progress(f"timing computed columns on {shape}")
    with settings.create_temp_directory() as temp_directory:
        without_computed = variants.write_without_setting("computed", with_computed, temp_directory)
        jobs = {
            path: partial(indenture.run_admit, settings.binary, path, source.path)
            for path in (without_computed, with_computed)
        }
        results = timing.time_jobs(jobs, settings.repeat, temp_directory)
        for result in results.values():
            indenture.check_all_verdicts("accepted", source, result.output_directory)
    return {
        "Shape": shape,
        "Without": report.format_seconds(results[without_computed].seconds),
        "With": report.format_seconds(results[with_computed].seconds),
        "Slowdown": report.format_ratio(results[with_computed].seconds, results[without_computed].seconds),
    }
