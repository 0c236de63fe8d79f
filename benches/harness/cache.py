"""Caches generated inputs on disk."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory


def ensure_file(path: Path, write: Callable[[Path], object]) -> Path:
    """Creates `path` if it is missing. The rename is atomic, so an interruption leaves no partial file."""
    if not path.exists():
        with TemporaryDirectory(prefix="tmp-", dir=path.parent) as directory:
            temporary_path = Path(directory, path.name)
            write(temporary_path)
            temporary_path.rename(path)
    return path


def compute_fingerprint(*source_paths: str) -> str:
    """Hashes the generator's source files, so that a code change invalidates the cached input."""
    return hashlib.sha256(b"".join(Path(source).read_bytes() for source in source_paths)).hexdigest()[:8]
