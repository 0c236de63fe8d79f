"""A job's input, split into partitions that are numbered in the order that one machine would read them."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from indenture import _native
from indenture.errors import IndentureError
from indenture.spark import bridge

MIN_PARTITION_BYTES = 8 << 20
MAX_PARTITION_BYTES = 256 << 20

InputAdder = Callable[[_native.Admission, int, pa.RecordBatch], None]
"""Adds inputs to an admission, given a partition's index and some of its rows."""


@dataclass(frozen=True)
class PartitionedInput:
    """`rows` has the columns `partition_index` and `row_index`, and whatever `add_inputs` needs."""

    rows: DataFrame
    count: int
    add_inputs: InputAdder
    skipped: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class FileSplit:
    """An entire file, or its lines that start within a range of bytes."""

    name: str
    path: str
    version: tuple[int, int]
    """The size and modification time that every task must find."""
    span: tuple[int, int] | None = None
    lines_before: int = 0

    @property
    def byte_count(self) -> int:
        start, end = self.span or (0, self.version[0])
        return end - start


def _create_partition_rows(spark: SparkSession, count: int) -> DataFrame:
    """Returns one row in each of `count` Spark partitions."""
    return spark.range(count, numPartitions=count).select(
        sql.col("id").cast("int").alias("partition_index"), sql.lit(0).cast("long").alias("row_index")
    )


def plan_paths(
    spark: SparkSession, paths: list[str], format: str | None, allow_splits: bool, partition_bytes: int | None
) -> PartitionedInput:
    """Partitions files that every executor can open by the same path."""
    files, skipped = _native.list_job_files(paths, format)
    total_bytes = sum(size for _, (size, _), _ in files)
    bytes_per_core = math.ceil(total_bytes / spark.sparkContext.defaultParallelism)
    partition_bytes = partition_bytes or min(max(bytes_per_core, MIN_PARTITION_BYTES), MAX_PARTITION_BYTES)
    plan: list[list[FileSplit]] = [[]]
    remaining_bytes = partition_bytes
    for name, version, is_splittable in files:
        file = FileSplit(name, str(Path(name).absolute()), version)
        for split in _split_file(file, partition_bytes) if allow_splits and is_splittable else [file]:
            if plan[-1] and split.byte_count > remaining_bytes:
                plan.append([])
                remaining_bytes = partition_bytes
            plan[-1].append(split)
            remaining_bytes -= split.byte_count
    add_inputs = partial(_add_file_splits, _assign_line_numbers(spark, plan))
    return PartitionedInput(_create_partition_rows(spark, len(plan)), len(plan), add_inputs, skipped)


def _split_file(file: FileSplit, max_bytes: int) -> list[FileSplit]:
    size = file.byte_count
    if size <= max_bytes:
        return [file]
    return [replace(file, span=(start, min(start + max_bytes, size))) for start in range(0, size, max_bytes)]


def _assign_line_numbers(spark: SparkSession, plan: list[list[FileSplit]]) -> list[list[FileSplit]]:
    """Sets `lines_before`. The executors count the lines of each split, and return only the counts."""
    ranges = [(split, split.span) for splits in plan for split in splits if split.span]
    if not ranges:
        return plan

    def count_lines(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for index in batch["partition_index"].to_pylist():
                split, span = ranges[index]
                yield pa.record_batch({"index": [index], "lines": [_native.count_lines(split.path, *span)]})

    rows = _create_partition_rows(spark, len(ranges)).mapInArrow(count_lines, "index long, lines long")
    line_counts = {row["index"]: row["lines"] for row in rows.collect()}
    file_line_counts: Counter[str] = Counter()
    lines_before: dict[FileSplit, int] = {}
    for index, (split, _) in enumerate(ranges):
        lines_before[split] = file_line_counts[split.name]
        file_line_counts[split.name] += line_counts[index]
    return [[replace(split, lines_before=lines_before.get(split, 0)) for split in splits] for splits in plan]


def _add_file_splits(
    plan: list[list[FileSplit]], admission: _native.Admission, partition_index: int, _: pa.RecordBatch
) -> None:
    for split in plan[partition_index]:
        lines = (*split.span, split.lines_before) if split.span else None
        admission.add_partition(split.name, split.path, split.version, lines)


def plan_column(frame: DataFrame, column: str, name: str) -> PartitionedInput:
    """Keeps the partitions of `frame`. Its rows are checkpointed, since every pass needs the same order."""
    column = bridge.quote_identifier(column) if column in frame.columns else column
    if frame.select(column).dtypes[0][1] != "string":
        raise IndentureError("usage", "a column of JSON must hold strings")
    # The low 33 bits of this id are the row's index in its partition.
    row_index = sql.monotonically_increasing_id().bitwiseAND((1 << 33) - 1)
    rows = frame.select(
        sql.spark_partition_id().alias("partition_index"),
        row_index.alias("row_index"),
        frame[column].alias("json"),
    ).localCheckpoint()
    return PartitionedInput(rows, max(rows.rdd.getNumPartitions(), 1), partial(_add_json_column, name))


def _add_json_column(
    name: str, admission: _native.Admission, partition_index: int, rows: pa.RecordBatch
) -> None:
    admission.add_json_column(
        f"{name}/{partition_index}", rows.select(["json"]), rows["row_index"][0].as_py()
    )
