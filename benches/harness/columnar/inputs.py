"""Generates typed tables from a fixed seed, and caches them as Parquet."""

import inspect
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import yaml

from harness import cache, registry, report, tables
from harness.columnar import values
from harness.tables import Definition, Table

BLOCK_ROWS = 1_000_000
ROWS_PER_DEFECT = 100

HAS_DEFECT = pl.col("id") % ROWS_PER_DEFECT == ROWS_PER_DEFECT // 2


@dataclass(frozen=True)
class TableInput:
    name: str
    definition: Definition
    contract_path: Path
    path: Path
    row_count: int
    has_defects: bool

    def scan_valid_rows(self) -> pl.LazyFrame:
        """The rows that the generator left valid, found without evaluating any rule."""
        rows = pl.scan_parquet(self.path)
        return rows.filter(~HAS_DEFECT) if self.has_defects else rows


def ensure_table(directory: Path, name: str, row_count: int, has_defects: bool) -> TableInput:
    table: Table = registry.load_modules(tables, [name])[name]
    row_count = table.scale_row_count(row_count)
    contract_path = directory / f"table-{name}.yaml"
    document = {"contract": name, "version": "1.0.0", **table.CONTRACT}
    contract_path.write_text(yaml.dump(document, Dumper=AliasFreeDumper, sort_keys=False), encoding="utf-8")
    fingerprint = cache.compute_fingerprint(inspect.getfile(table.generate_frame), values.__file__, __file__)
    path = (
        directory / f"table-{name}-{row_count}-{'invalid' if has_defects else 'valid'}-{fingerprint}.parquet"
    )
    cache.ensure_file(path, partial(write_table, table, row_count, has_defects))
    return TableInput(name, table.CONTRACT, contract_path, path, row_count, has_defects)


class AliasFreeDumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def write_table(table: Table, row_count: int, has_defects: bool, path: Path) -> None:
    report.print_progress(f"generating {path.name}")
    blocks = []
    for start in range(0, row_count, BLOCK_ROWS):
        ids = pl.int_range(start, min(start + BLOCK_ROWS, row_count), eager=True)
        block = table.generate_frame(np.random.default_rng(start), ids)
        blocks.append(add_defects(block, table.DEFECTS) if has_defects else block)
    pl.concat(blocks).write_parquet(path, compression="snappy")


def add_defects(frame: pl.DataFrame, defects: list[pl.Expr]) -> pl.DataFrame:
    """Applies each of `defects` in turn to the rows that `HAS_DEFECT` selects."""
    for index, defect in enumerate(defects):
        is_selected = HAS_DEFECT & (pl.col("id") // ROWS_PER_DEFECT % len(defects) == index)
        frame = frame.with_columns(pl.when(is_selected).then(defect).otherwise(defect.meta.output_name()))
    return frame
