"""Benchmark Indenture against its peers, and print the results as Markdown."""

import argparse
import sys
from pathlib import Path

from harness import (
    ROOT,
    BenchmarkError,
    columnar,
    indenture,
    long_tables,
    peers,
    registry,
    report,
    shapes,
    suites,
    tables,
)
from harness.settings import Settings


def parse_positive_int(text: str) -> int:
    number = int(text)
    if number < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return number


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/run", description=__doc__)
    known_suites = registry.list_modules(suites)
    add_argument = parser.add_argument
    add_argument(
        "suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(known_suites)} (default: all)"
    )
    add_argument(
        "--shape", action="append", choices=registry.list_modules(shapes), help="repeatable (default: all)"
    )
    add_argument(
        "--peer", action="append", choices=registry.list_modules(peers), help="repeatable (default: all)"
    )
    add_argument(
        "--case", action="append", choices=long_tables.CASES, help="of pivot; repeatable (default: all)"
    )
    for option, choices in [
        ("--table", registry.list_modules(tables)),
        ("--work", columnar.WORKLOADS),
        ("--interface", columnar.INTERFACES),
    ]:
        add_argument(option, action="append", choices=choices, help="of columnar; repeatable (default: all)")
    add_argument(
        "--rows",
        action="append",
        type=parse_positive_int,
        metavar="N",
        help="of each table of columnar; repeatable (default: 10000 and 3000000)",
    )
    add_argument("--file", action="append", type=Path, default=[], help="NDJSON file for `files`; repeatable")
    add_argument(
        "--cells",
        type=parse_positive_int,
        default=5_000_000,
        metavar="N",
        help="of each pivot (default: 5000000)",
    )
    add_argument(
        "--megabytes",
        type=parse_positive_int,
        default=200,
        metavar="N",
        help="size of each input (default: 200)",
    )
    add_argument(
        "--repeat",
        type=parse_positive_int,
        default=3,
        metavar="N",
        help="take the best of N runs (default: 3)",
    )
    add_argument("--binary", type=Path, metavar="PATH", help="time this binary instead of building one")
    add_argument(
        "--data", type=Path, default=ROOT / "target/bench", metavar="DIR", help="input cache directory"
    )
    arguments = parser.parse_args()
    # Before Python 3.12, `choices` rejects an empty list of positional arguments.
    if unknown := [name for name in arguments.suites if name not in known_suites]:
        parser.error(f"unknown suite {unknown[0]!r} (choose from {', '.join(known_suites)})")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    arguments.data.mkdir(parents=True, exist_ok=True)
    settings = Settings(
        binary=arguments.binary.resolve(strict=True) if arguments.binary else indenture.build_binary(),
        data_directory=arguments.data.resolve(),
        shapes=registry.load_modules(shapes, arguments.shape),
        peers=registry.load_modules(peers, arguments.peer),
        cases=arguments.case or list(long_tables.CASES),
        tables=arguments.table or registry.list_modules(tables),
        workloads=arguments.work or columnar.WORKLOADS,
        interfaces=arguments.interface or columnar.INTERFACES,
        row_counts=arguments.rows or [10_000, 3_000_000],
        files=arguments.file,
        cells=arguments.cells,
        megabytes=arguments.megabytes,
        repeat=arguments.repeat,
    )
    print(report.format_environment(settings), flush=True)
    selected_suites: dict[str, suites.Suite] = registry.load_modules(suites, arguments.suites)
    for name, suite in selected_suites.items():
        print(f"\n{report.format_section(name, suite.DESCRIPTION, suite.run_suite(settings))}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError) as error:
        sys.exit(f"error: {error}")
