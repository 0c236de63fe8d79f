"""Checks that two tools wrote the same tables."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from harness import BenchmarkError
from harness.contract import Contract

PROVENANCE_COLUMNS = {"source_file", "source_line"}


def check_tables_equal(
    contract: Contract, expected_directory: Path, actual_directory: Path, peer: str
) -> None:
    """Raises `BenchmarkError` unless both directories have the same columns and rows, in the same order."""
    for table, schema in contract.build_table_schemas().items():
        check_file_equals(
            read_table(expected_directory / f"{table}.parquet", schema, "Indenture"),
            actual_directory / f"{table}.parquet",
            peer,
        )


def check_file_equals(expected: pa.Table, path: Path, tool: str) -> None:
    if difference := find_first_difference(expected, read_table(path, expected.schema, tool)):
        raise BenchmarkError(f"{tool} wrote a {path.name} that differs: {difference}")


def read_table(path: Path, schema: pa.Schema, tool: str) -> pa.Table:
    table = pq.read_table(path)
    columns = [name for name in table.column_names if name not in PROVENANCE_COLUMNS]
    if columns != schema.names:
        raise BenchmarkError(f"{tool} wrote {path.name} with the columns {columns}, not {schema.names}")
    # Tools differ in their Arrow types for strings, enums and lists. A cast that would change a value fails.
    return table.select(columns).cast(pa.schema(map(convert_map_to_list, schema)))


def convert_map_to_list(field: pa.Field) -> pa.Field:
    if not pa.types.is_map(field.type):
        return field
    return field.with_type(pa.list_(pa.struct({"key": field.type.key_type, "value": field.type.item_type})))


def find_first_difference(expected: pa.Table, actual: pa.Table) -> str | None:
    if expected.num_rows != actual.num_rows:
        return f"expected {expected.num_rows} rows, found {actual.num_rows}"
    for name in expected.column_names:
        if not expected[name].equals(actual[name]):
            pairs = enumerate(zip(expected[name], actual[name], strict=True))
            row = next(row for row, (expected_value, value) in pairs if not expected_value.equals(value))
            return f"in row {row}, {name} is {actual[name][row]}, expected {expected[name][row]}"
    return None
