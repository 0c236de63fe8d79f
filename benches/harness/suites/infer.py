"""Schema inference from every record of a file, compared with the peers."""

from functools import partial
from pathlib import Path

import duckdb
import polars as pl

from harness import comparison, indenture, inputs, report
from harness.settings import Settings

DESCRIPTION = """\
Seconds to infer a schema from every record of an NDJSON file. Indenture is a whole process, and the peers
are timed in process."""

SHAPES = ["events", "maps", "orders", "webhooks", "wide"]


def run_suite(settings: Settings) -> list[report.Row]:
    return [measure_shape(settings, shape) for shape in settings.shapes if shape in SHAPES]


def measure_shape(settings: Settings, shape: str) -> report.Row:
    source = inputs.ensure_ndjson(settings, shape).path
    peers = {"DuckDB": {"describe": infer_with_duckdb}, "Polars": {"schema": infer_with_polars}}
    with settings.create_temp_directory() as temp_directory:
        results = comparison.time_tools(
            partial(infer_with_indenture, settings.binary, source),
            peers,
            source,
            settings.repeat,
            temp_directory,
        )
    return {"Shape": shape, **comparison.format_timings(results)}


def infer_with_indenture(binary: Path, source: Path, _: Path) -> None:
    indenture.run_command([binary, "infer", source])


def infer_with_duckdb(source: Path, _: Path, /) -> None:
    duckdb.execute(
        "DESCRIBE FROM read_json(?, format = 'newline_delimited', sample_size = -1)", [str(source)]
    )


def infer_with_polars(source: Path, _: Path, /) -> None:
    pl.scan_ndjson(source, infer_schema_length=None).collect_schema()
