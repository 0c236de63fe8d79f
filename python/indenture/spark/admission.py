"""Admission across executors.

Each step is a pure function of its input partition, so a task that is retried produces the same rows.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import groupby
from typing import Any, Unpack
from uuid import UUID, uuid4

import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql
from pyspark.sql.types import StructType

from indenture import _native
from indenture.batch import Counts, Tables
from indenture.contract import Contract, Format, PathLike
from indenture.csv_options import CsvOptions, format_csv_options
from indenture.errors import IndentureError
from indenture.spark import bridge, partitions, uris
from indenture.spark.partitions import PartitionedInput

VIOLATION_DDL = "code string, path string, message string"
REJECTED_DDL = (
    f"source string, line long, offset long, sha256 string, {VIOLATION_DDL}, "
    f"also array<struct<{VIOLATION_DDL}>>, truncated boolean"
)
# Every input partition sends a row to every bucket.
MAX_BUCKET_COUNT = 2000

RowProducer = Callable[[int, _native.Admission], Iterable[pa.RecordBatch]]
"""Converts the admission of one input partition to rows."""


def admit(
    spark: SparkSession,
    contract: Contract,
    paths: PathLike | Sequence[PathLike],
    *,
    format: Format | None = None,
    records: str | None = None,
    sheet: str | None = None,
    batch: str | None = None,
    max_record_bytes: int | None = None,
    share_bytes: int | None = None,
    **csv: Unpack[CsvOptions],
) -> "SparkBatch":
    """Admits files or directories with the options of `indenture admit`. Tasks read about `share_bytes`."""
    names = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    options = {
        "format": format,
        "records": records,
        "sheet": sheet,
        "csv": format_csv_options(csv),
        "batch": batch,
        "max_record_bytes": max_record_bytes,
    }
    with bridge.translate_errors():
        if any("://" in name or name.startswith("file:") for name in names):
            return SparkBatch(contract, uris.plan_uris(spark, names, format), options)
        return SparkBatch(
            contract, partitions.plan_paths(spark, names, format, records is None, share_bytes), options
        )


def admit_column(
    contract: Contract, frame: DataFrame, column: str, *, name: str | None = None
) -> "SparkBatch":
    """Admits a column of JSON strings. A row's `source_file` is `name/PARTITION`."""
    with bridge.translate_errors():
        return SparkBatch(contract, partitions.plan_column(frame, column, name or column), {})


class SparkBatch(Tables[DataFrame]):
    """The tables and rejects of a job. Like any DataFrame, each reads the input whenever it is used."""

    def __init__(self, contract: Contract, source: PartitionedInput, options: dict[str, Any]) -> None:
        if "index" in contract._names:
            raise IndentureError(
                "usage", f"{contract.name} is a pivot contract, so its tables are packed, not admitted"
            )
        schemas = {name: bridge.get_table_schema(contract, name) for name in contract._names["tables"]}
        super().__init__(
            {
                name: partial(self._build_table, index, schema)
                for index, (name, schema) in enumerate(schemas.items())
            }
        )
        # One thread, because Spark already runs a task on each core.
        self._create_admission = partial(_native.Admission, contract._native, threads=1, **options)
        self.skipped = source.skipped
        """The files and subdirectories of input directories that are not read."""
        self._source = source
        self._rows = source.rows
        if contract._names["key"]:
            self._rows = self._attach_duplicate_rows()

    @cached_property
    def rejected(self) -> DataFrame:
        """The columns of `rejected.ndjson`."""
        schema = bridge.parse_schema(REJECTED_DDL)
        return self._map_partitions(partial(_produce_rejected_rows, bridge.convert_schema(schema)), schema)

    @cached_property
    def counts(self) -> Counts:
        """The record counts, which a separate Spark job computes."""
        with bridge.translate_errors():
            partition_counts = self._map_partitions(
                _produce_counts, bridge.parse_schema(", ".join(f"{name} long" for name in Counts._fields))
            )
            return Counts(*(total or 0 for total in partition_counts.groupBy().sum().collect()[0]))

    def _build_table(self, table_index: int, schema: StructType) -> DataFrame:
        return self._map_partitions(
            partial(_produce_table_rows, table_index, bridge.convert_schema(schema)), schema
        )

    def _map_partitions(self, produce_rows: RowProducer, schema: StructType) -> DataFrame:
        return self._rows.mapInArrow(
            partial(_run_partitions, self._create_admission, self._source.add_inputs, produce_rows), schema
        )

    def _attach_duplicate_rows(self) -> DataFrame:
        """The input's rows, each partition's preceded by its records with a duplicate primary key."""
        bucket_count = min(self._source.count, MAX_BUCKET_COUNT)
        keys = self._map_partitions(
            partial(_produce_key_buckets, bucket_count), bridge.parse_schema("bucket int, keys binary")
        )
        duplicate_rows = (
            keys.repartitionById(bucket_count, "bucket")
            .mapInArrow(partial(_find_duplicate_rows, uuid4()), "partition_index int, duplicate_rows binary")
            .persist()
        )
        if duplicate_rows.count() == 0:
            duplicate_rows.unpersist()
            return self._rows
        combined = self._rows.unionByName(
            duplicate_rows.withColumn("row_index", sql.lit(-1).cast("long")), allowMissingColumns=True
        )
        return combined.repartitionById(self._source.count, "partition_index").sortWithinPartitions(
            "row_index"
        )


def _run_partitions(
    create_admission: Callable[[], _native.Admission],
    add_inputs: partitions.InputAdder,
    produce_rows: RowProducer,
    batches: Iterable[pa.RecordBatch],
) -> Iterator[pa.RecordBatch]:
    duplicate_rows = b""
    for batch in batches:
        duplicate_lists = (
            batch["duplicate_rows"].drop_null().to_pylist() if "duplicate_rows" in batch.column_names else []
        )
        duplicate_rows += b"".join(duplicate_lists)
        start = len(duplicate_lists)
        for partition_index, group in groupby(batch["partition_index"][start:].to_pylist()):
            length = len(list(group))
            admission = create_admission()
            add_inputs(admission, partition_index, batch.slice(start, length))
            admission.reject_duplicate_rows(duplicate_rows)
            yield from produce_rows(partition_index, admission)
            start += length


def _produce_table_rows(
    table_index: int, schema: pa.Schema, _: int, admission: _native.Admission
) -> Iterator[pa.RecordBatch]:
    for chunk in admission.stream():
        yield from bridge.to_spark(pl.DataFrame(chunk.tables()[table_index]), schema)


def _produce_rejected_rows(
    schema: pa.Schema, _: int, admission: _native.Admission
) -> Iterator[pa.RecordBatch]:
    for chunk in admission.stream():
        if chunk.has_rejected():
            yield from bridge.to_spark(pl.DataFrame(chunk.rejected()), schema)


def _produce_counts(_: int, admission: _native.Admission) -> Iterator[pa.RecordBatch]:
    yield pa.RecordBatch.from_pylist([json.loads(admission.report())["counts"]])


def _produce_key_buckets(
    bucket_count: int, partition_index: int, admission: _native.Admission
) -> Iterator[pa.RecordBatch]:
    yield pa.record_batch(
        {
            "bucket": pa.array(range(bucket_count), pa.int32()),
            "keys": pa.array(admission.partition_keys(partition_index, bucket_count), pa.binary()),
        }
    )


def _find_duplicate_rows(_job: UUID, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """`_job` keeps Spark from answering with the cached rows of an earlier job on the same paths."""
    duplicate_rows = _native.find_duplicate_rows(
        [keys for batch in batches for keys in batch["keys"].to_pylist()]
    )
    yield pa.record_batch(
        {
            "partition_index": pa.array(list(duplicate_rows), pa.int32()),
            "duplicate_rows": pa.array(list(duplicate_rows.values()), pa.binary()),
        }
    )
