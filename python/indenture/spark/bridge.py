"""Conversion of frames and errors between the engine and Spark."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import polars as pl
import pyarrow as pa
from pyspark.errors import PythonException
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType

from indenture.contract import Contract
from indenture.errors import IndentureError, RefusedError

# Spark's arrays of strings have 32-bit offsets, and it holds a batch at a time.
MAX_BATCH_ROWS = 65_536


def quote_identifier(name: str) -> str:
    """Quotes a column name, since Spark would otherwise parse a dot as struct field access."""
    return f"`{name.replace('`', '``')}`"


def parse_schema(ddl: str) -> StructType:
    return cast(StructType, StructType.fromDDL(ddl))


def get_table_schema(contract: Contract, table: str) -> StructType:
    return parse_schema(contract._native.spark_schema(table))


def convert_schema(schema: StructType) -> pa.Schema:
    return to_arrow_schema(schema, timezone="UTC")


def to_spark(frame: pl.DataFrame, schema: pa.Schema) -> list[pa.RecordBatch]:
    """Casts `frame` to the types that Spark supports: strings for enums, and wider signed integers."""
    table = frame.to_arrow(compat_level=pl.CompatLevel.oldest())
    columns = [column.cast(field.type) for column, field in zip(table.columns, schema, strict=True)]
    return list(pa.Table.from_arrays(columns, schema=schema).to_batches(MAX_BATCH_ROWS))


@contextmanager
def translate_errors() -> Iterator[None]:
    """Raises an executor's error with its original type and code. Spark transfers only its text."""
    try:
        yield
    except PythonException as error:
        match = re.search(r"^indenture\.errors\.(\w+): error\[(\w+)\]: (.*)$", str(error), re.MULTILINE)
        if match is None:
            raise
        error_type = RefusedError if match[1] == RefusedError.__name__ else IndentureError
        raise error_type(match[2], match[3]) from error
