"""Input other than NDJSON."""

from functools import partial

from harness import (
    admission,
    comparison,
    contract,
    equivalence,
    indenture,
    inputs,
    memory_usage,
    payments,
    report,
    sources,
    timing,
)
from harness.settings import Settings
from harness.shapes import events

DESCRIPTION = """\
Seconds to Snappy Parquet, and Indenture's peak resident memory, with every rule and the key check on. First
the same events as NDJSON and as one JSON array, then flat CSV beside the peers, which are given its schema,
check no rule, and count with their fastest plan. All tables agreed, value for value."""


def run_suite(settings: Settings) -> list[report.Row]:
    return [*measure_json_formats(settings), measure_csv(settings)]


def measure_json_formats(settings: Settings) -> list[report.Row]:
    ndjson = inputs.ensure_ndjson(settings, "events")
    admit = partial(indenture.run_admit, settings.binary, events.CONTRACT)
    report.print_progress("timing events as NDJSON and as a JSON array")
    with settings.create_temp_directory() as temp_directory:
        array = sources.write_json_array(ndjson, 1, temp_directory)
        formats = {"NDJSON": ndjson, "JSON array": array}
        results = timing.time_jobs(
            {source: partial(admit, source.path) for source in formats.values()},
            settings.repeat,
            temp_directory,
        )
        equivalence.check_tables_equal(
            contract.load_contract(events.CONTRACT),
            results[ndjson].output_directory,
            results[array].output_directory,
            "Indenture (JSON array)",
        )
        return [
            {
                "Input": f"events, {format_name}",
                "Input MB": report.format_megabytes(source.path.stat().st_size),
                indenture.NAME: report.format_seconds(results[source].seconds),
                "Time against NDJSON": report.format_ratio(results[source].seconds, results[ndjson].seconds),
                "Peak MiB": report.format_mebibytes(
                    memory_usage.measure_admit_peak_bytes(settings, events.CONTRACT, source)
                ),
            }
            for format_name, source in formats.items()
        ]


def measure_csv(settings: Settings) -> report.Row:
    source = inputs.ensure_csv(settings)
    peer_contract = contract.load_contract(payments.CONTRACT)
    plans = {peer.NAME: peer.build_csv_plans(peer_contract) for peer in settings.peers.values()}
    report.print_progress("timing payments as CSV")
    with settings.create_temp_directory() as temp_directory:
        results = admission.time_and_verify(settings, payments.CONTRACT, source, plans, temp_directory)
    return {
        "Input": "payments, CSV",
        "Input MB": report.format_megabytes(source.path.stat().st_size),
        **comparison.format_timings(results),
        "Peak MiB": report.format_mebibytes(
            memory_usage.measure_admit_peak_bytes(settings, payments.CONTRACT, source)
        ),
    }
