"""Pivots across executors. Rows with equal index share a partition, which the engine reshapes at once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

import polars as pl
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.types import StructField, StructType

from indenture.contract import Contract
from indenture.errors import IndentureError, RefusedError
from indenture.spark import bridge

REFUSAL_DDL = "refusal struct<rank int, code string, message string, count long>"

Reshape = Callable[..., Sequence[pl.DataFrame]]


class SparkPacked(NamedTuple):
    """The two wide tables, with the same rows, sorted by index."""

    values: DataFrame
    present: DataFrame


def pack(contract: Contract, long: DataFrame, *, partitions: int | None = None) -> SparkPacked:
    """A long table's value and presence matrices. Each of the `partitions` must fit an executor's memory."""
    return SparkPacked(
        *_reshape_frames(contract, contract.pack, {"long": long}, ["values", "present"], partitions)
    )


def unpack(
    contract: Contract,
    wide: SparkPacked | DataFrame,
    present: DataFrame | None = None,
    *,
    partitions: int | None = None,
) -> DataFrame:
    """The cells that were given, as a long table."""
    values, packed_mask = wide if isinstance(wide, SparkPacked) else (wide, None)
    mask = packed_mask if present is None else present
    inputs = {"values": values} | ({} if mask is None else {"present": mask})
    return _reshape_frames(
        contract, lambda *frames: [contract.unpack(*frames)], inputs, ["long"], partitions
    )[0]


def _reshape_frames(
    contract: Contract,
    reshape: Reshape,
    inputs: dict[str, DataFrame],
    outputs: list[str],
    partitions: int | None,
) -> list[DataFrame]:
    """Runs eagerly and checkpoints the result, since one refusal fails the entire pivot."""
    for option in ["keep_order", "roster"]:
        if contract._get_pivot_setting(option):
            raise IndentureError("usage", f"a pivot with `{option}` can't be reshaped on Spark")
    input_schemas = [{"long": contract.schema, **contract.tables}[name] for name in inputs]
    wrapped_inputs = [_wrap_rows(contract, name, frame) for name, frame in inputs.items()]
    rows = reduce(partial(DataFrame.unionByName, allowMissingColumns=True), wrapped_inputs)
    index = [f"index_{column_index}" for column_index in range(len(contract.index))]
    rows = rows.repartitionByRange(
        partitions or int(rows.sparkSession.conf.get("spark.sql.shuffle.partitions") or 200), *index
    )
    schema = StructType(
        [
            *(StructField(name, bridge.get_table_schema(contract, name).toNullable()) for name in outputs),
            *bridge.parse_schema(REFUSAL_DDL),
        ]
    )
    reshape_partition = partial(
        _reshape_partition,
        reshape,
        dict(zip(inputs, input_schemas, strict=True)),
        bridge.convert_schema(schema),
    )
    with bridge.translate_errors():
        result = rows.mapInArrow(reshape_partition, schema).localCheckpoint()
    refusals = [row["refusal"] for row in result.where("refusal is not null").select("refusal").collect()]
    if refusals:
        first = min(refusals, key=lambda refusal: refusal["rank"])
        raise RefusedError(
            first["code"],
            first["message"],
            sum(refusal["count"] for refusal in refusals if refusal["code"] == first["code"]),
        )
    if result.isEmpty():
        reshape(*(pl.DataFrame(schema=input_schema) for input_schema in input_schemas))
    return [result.select(f"{name}.*") for name in outputs]


def _wrap_rows(contract: Contract, table: str, frame: DataFrame) -> DataFrame:
    """A table's index, and its rows as one struct, once it is known to have the right columns."""
    expected = [
        (field.name, field.dataType.simpleString()) for field in bridge.get_table_schema(contract, table)
    ]
    if frame.dtypes != expected:
        raise RefusedError(
            "schema", f"the {table} table should have the columns {expected}, and has {frame.dtypes}"
        )
    columns = [sql.col(bridge.quote_identifier(name)) for name in frame.columns]
    index = [
        _build_sort_key(column, contract.schema[name]).alias(f"index_{column_index}")
        for column_index, (column, name) in enumerate(zip(columns, contract.index, strict=False))
    ]
    return frame.select(*index, sql.struct(*columns).alias(table))


def _build_sort_key(column: Column, dtype: pl.DataType) -> Column:
    """An enum sorts as its values are declared."""
    if isinstance(dtype, pl.Enum):
        return sql.array_position(sql.lit(dtype.categories.to_list()), column)
    return column


def _reshape_partition(
    reshape: Reshape, inputs: dict[str, pl.Schema], schema: pa.Schema, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    batch_list = list(batches)
    if not batch_list:
        return
    rows = pa.Table.from_batches(batch_list)
    try:
        frames = reshape(
            *(_cast_exactly(rows[name].drop_null(), input_schema) for name, input_schema in inputs.items())
        )
    except RefusedError as error:
        # Both matrices can't be empty here, so the other has rows that this one lacks.
        code = "mask_ids" if error.code == "empty_input" else error.code
        refusal = {"rank": error.rank, "code": code, "message": error.message, "count": error.count}
        yield pa.RecordBatch.from_pylist([{"refusal": refusal}], schema)
        return
    output_batches = [
        bridge.to_spark(frame.rechunk(), pa.schema(field.type))
        for frame, field in zip(frames, schema, strict=False)
    ]
    for aligned_batches in zip(*output_batches, strict=True):
        structs = [batch.to_struct_array() for batch in aligned_batches]
        yield pa.record_batch(
            [*structs, pa.nulls(len(structs[0]), schema.field("refusal").type)], schema=schema
        )


def _cast_exactly(rows: pa.ChunkedArray, schema: pl.Schema) -> pl.DataFrame:
    """Casts to `schema`. Some of Spark's types are wider, so each value must round-trip exactly."""
    frame = pl.DataFrame(pa.Table.from_struct_array(rows))
    columns = [frame[name].cast(dtype, strict=False) for name, dtype in schema.items()]
    for original, column in zip(frame, columns, strict=True):
        changed_count = (
            0
            if original.dtype == column.dtype
            else int(original.ne_missing(column.cast(original.dtype)).sum())
        )
        if changed_count:
            code = _get_cast_error_code(column.dtype)
            raise RefusedError(
                code, f"{column.name}: {column.dtype} can't hold the value", changed_count, rank=255
            )
    return pl.DataFrame(columns)


def _get_cast_error_code(dtype: pl.DataType) -> str:
    if dtype == pl.Enum:
        return "enum"
    return "precision" if dtype == pl.Datetime else "range"
