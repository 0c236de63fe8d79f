"""Generates record files from a fixed seed, and caches them."""

import inspect
import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random

import yaml

from harness import cache, payments, registry, report, shapes, sources, values
from harness.settings import Settings
from harness.sources import Source

SAMPLE_RECORDS = 1000
BLOCK_RECORDS = 2000

RecordGenerator = Callable[[Random, int], str]


def ensure_ndjson(settings: Settings, shape: str) -> Source:
    generate_record = registry.load_modules(shapes, [shape])[shape].generate_record
    return sources.scan_ndjson(ensure_input(settings, shape, "ndjson", generate_record, header=""))


def ensure_contract(settings: Settings, shape: str) -> Path:
    definition = registry.load_modules(shapes, [shape])[shape].CONTRACT
    if isinstance(definition, Path):
        return definition
    path = settings.data_directory / f"{shape}.yaml"
    document = {"contract": shape, "version": "1.0.0", "key": ["id"], **definition}
    path.write_text(yaml.safe_dump(document, sort_keys=False), encoding="utf-8")
    return path


def ensure_csv(settings: Settings) -> Source:
    return sources.scan_csv(
        ensure_input(settings, "payments", "csv", payments.generate_record, payments.HEADER)
    )


def ensure_input(
    settings: Settings, name: str, extension: str, generate_record: RecordGenerator, header: str
) -> Path:
    fingerprint = cache.compute_fingerprint(inspect.getfile(generate_record), values.__file__, __file__)
    path = settings.data_directory / f"{name}-{settings.megabytes}mb-{fingerprint}.{extension}"
    return cache.ensure_file(
        path, partial(write_records, generate_record, header, settings.megabytes * report.MEGABYTE)
    )


def write_records(generate_record: RecordGenerator, header: str, target_bytes: int, path: Path) -> None:
    report.print_progress(f"generating {path.name}")
    record_count = (
        target_bytes * SAMPLE_RECORDS // len(generate_block(generate_record, range(SAMPLE_RECORDS)))
    )
    blocks = [
        range(start, min(start + BLOCK_RECORDS, record_count))
        for start in range(0, record_count, BLOCK_RECORDS)
    ]
    # The peers have started threads by now, which makes forking unsafe.
    with (
        ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool,
        path.open("wb") as file,
    ):
        file.write(header.encode())
        file.writelines(pool.map(partial(generate_block, generate_record), blocks))


def generate_block(generate_record: RecordGenerator, indices: range) -> bytes:
    """Each block has its own seed, so the output does not depend on the worker count."""
    rng = Random(indices.start)
    return "".join([f"{generate_record(rng, index)}\n" for index in indices]).encode()
