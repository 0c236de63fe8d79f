"""NDJSON to Parquet, compared with the peers."""

from pathlib import Path

from harness import admission, comparison, contract, indenture, inputs, report, variants
from harness.comparison import BASELINE_PEER, Results, get_tool_results
from harness.settings import Settings

DESCRIPTION = """\
NDJSON to Snappy Parquet, in seconds. Indenture is a whole process, with every rule and the key check on.
The peers are timed in process, check no rule, and count with their fastest plan (DuckDB's size is that of
its smallest). Every plan's tables agreed with ours, value for value. Computed columns are left out.
A peer that can't read a shape has a dash."""


def run_suite(settings: Settings) -> list[report.Row]:
    return [measure_shape(settings, shape) for shape in settings.shapes]


def measure_shape(settings: Settings, shape: str) -> report.Row:
    source = inputs.ensure_ndjson(settings, shape)
    report.print_progress(f"timing {shape}")
    with settings.create_temp_directory() as temp_directory:
        contract_path = variants.write_without_setting(
            "computed", inputs.ensure_contract(settings, shape), temp_directory
        )
        peer_contract = contract.load_contract(contract_path)
        plans = {peer.NAME: peer.build_admit_plans(peer_contract) for peer in settings.peers.values()}
        results = admission.time_and_verify(settings, contract_path, source, plans, temp_directory)
        return {
            "Shape": shape,
            "Input MB": report.format_megabytes(source.path.stat().st_size),
            **comparison.format_timings(results, plans),
            **format_output_sizes(results),
        }


def format_output_sizes(results: Results) -> report.Row:
    min_bytes = {
        tool: min(sum_parquet_bytes(result.output_directory) for result in get_tool_results(results, tool))
        for tool, _ in results
    }
    row = {"Output MB": report.format_megabytes(min_bytes[indenture.NAME])}
    if BASELINE_PEER in min_bytes:
        row[f"{BASELINE_PEER}'s MB"] = report.format_megabytes(min_bytes[BASELINE_PEER])
        row[f"Size against {BASELINE_PEER}"] = report.format_ratio(
            min_bytes[indenture.NAME], min_bytes[BASELINE_PEER]
        )
    return row


def sum_parquet_bytes(output_directory: Path) -> int:
    return sum(contract_path.stat().st_size for contract_path in output_directory.glob("*.parquet"))
