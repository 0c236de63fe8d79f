"""The parsed command-line options."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.peers import Peer
from harness.shapes import Shape


@dataclass(frozen=True)
class Settings:
    binary: Path
    data_directory: Path
    shapes: dict[str, Shape]
    peers: dict[str, Peer]
    cases: list[str]
    tables: list[str]
    workloads: list[str]
    interfaces: list[str]
    row_counts: list[int]
    files: list[Path]
    megabytes: int
    cells: int
    repeat: int

    @contextmanager
    def create_temp_directory(self) -> Iterator[Path]:
        """Creates the directory in `data_directory`, because the system default may be a tmpfs."""
        with TemporaryDirectory(prefix="tmp-", dir=self.data_directory) as directory:
            yield Path(directory)
