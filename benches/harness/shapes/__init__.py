"""The record shapes of the benchmark inputs. Each module in this package is a `Shape`."""

from pathlib import Path
from random import Random
from typing import Any, Protocol


class Shape(Protocol):
    CONTRACT: Path | dict[str, Any]
    """The path of the contract, or its body, to which the primary key `id` is added."""

    def generate_record(self, rng: Random, index: int) -> str:
        """Returns a line of JSON that the contract accepts, with a primary key unique to `index`.

        The peers apply defaults but no normalizers, so strings must already be normalized.
        """
