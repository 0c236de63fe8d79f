"""An input file with its record count, and conversions to other sizes and formats."""

import csv
import shutil
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Source:
    path: Path
    record_count: int


def scan_ndjson(path: Path) -> Source:
    with path.open("rb") as lines:
        return Source(path, sum(1 for _ in lines))


def scan_csv(path: Path) -> Source:
    with path.open(encoding="utf-8", newline="") as lines:
        return Source(path, sum(1 for _ in csv.reader(lines)) - 1)


def write_repeated(source: Source, copies: int, directory: Path) -> Source:
    """Writes the records of an NDJSON or CSV `source` `copies` times."""
    path = directory / f"{copies}x-{source.path.name}"
    with source.path.open("rb") as original, path.open("wb") as file:
        header = original.readline() if path.suffix == ".csv" else b""
        file.write(header)
        for _ in range(copies):
            original.seek(len(header))
            shutil.copyfileobj(original, file)
    return Source(path, source.record_count * copies)


def write_json_array(ndjson: Source, copies: int, directory: Path) -> Source:
    """Writes a single-line array, as an API does, so that no reader can split records at newlines."""
    path = directory / f"{copies}x-{ndjson.path.stem}.json"
    with ndjson.path.open("rb") as lines, path.open("wb") as file:
        separator = b"["
        for _ in range(copies):
            lines.seek(0)
            for line in lines:
                file.write(separator + line.rstrip())
                separator = b","
        file.write(b"]")
    return Source(path, ndjson.record_count * copies)
