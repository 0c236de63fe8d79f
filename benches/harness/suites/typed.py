"""JSON to Rust structs, compared with serde_json + garde and sonic-rs."""

import json

from harness import ROOT, cargo, indenture, inputs, report
from harness.settings import Settings

DESCRIPTION = """\
Seconds to read each line of the orders into a struct, from memory, on one core and the system allocator.
Indenture and serde_json + garde apply every rule, and sonic-rs none. Computed columns are left out.
All are built from this checkout for this processor, as sonic-rs asks, and their structs agreed."""

BUILD_OPTIONS = [
    *("--manifest-path", str(ROOT / "benches/typed/Cargo.toml")),
    *("--target-dir", str(ROOT / "target/typed")),
    *("--config", 'build.rustflags = ["-C", "target-cpu=native"]'),
]


def run_suite(settings: Settings) -> list[report.Row]:
    source = inputs.ensure_ndjson(settings, "orders")
    program = cargo.build_executable("typed-bench", BUILD_OPTIONS)
    report.print_progress("timing typed readers")
    min_seconds: dict[str, float] = json.loads(
        indenture.run_command([program, source.path, str(settings.repeat)])
    )
    return [
        {
            "Reader": reader,
            "Seconds": report.format_seconds(seconds),
            "MB a second": report.format_megabytes(round(source.path.stat().st_size / seconds)),
            "Indenture's speed against it": report.format_ratio(seconds, min_seconds[indenture.NAME]),
        }
        for reader, seconds in min_seconds.items()
    ]
