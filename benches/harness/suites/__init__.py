"""The benchmark suites. Each module in this package is a `Suite`."""

from typing import Protocol

from harness.report import Row
from harness.settings import Settings


class Suite(Protocol):
    DESCRIPTION: str

    def run_suite(self, settings: Settings) -> list[Row]: ...
