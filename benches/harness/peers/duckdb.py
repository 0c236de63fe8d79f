"""DuckDB: one `COPY` for each table, from a reader with explicit columns."""

from functools import partial
from pathlib import Path

import duckdb
import pyarrow as pa

from harness.contract import Contract, DetailTable
from harness.long_tables import INDEX_COLUMNS, LONG_FILE, NAME_COLUMN, VALUE_COLUMN, VALUES_FILE
from harness.peers import Plan

NAME = "DuckDB"
VERSION = duckdb.__version__

# Row groups are written in parallel, and large records don't fill even one of the default size.
ROW_GROUP_SIZES = {"default row groups": 122_880, "small row groups": 8192}

SOURCE_VARIABLE = "getvariable('source')"
PARQUET_SCAN = f"read_parquet({SOURCE_VARIABLE})"


def build_admit_plans(contract: Contract) -> dict[str, Plan]:
    connection = open_connection()
    records = build_json_scan(format_column_types(contract))
    # A view reads the input once for each table. A table reads it once, but materializes it.
    stages = ["VIEW", "TABLE"] if contract.details else ["VIEW"]
    return {
        f"{stage.lower()}, {size_label}": partial(
            execute_script, connection, build_admit_script(contract, records, stage, row_group_size)
        )
        for stage in stages
        for size_label, row_group_size in ROW_GROUP_SIZES.items()
    }


def build_json_plans(columns: dict[str, str]) -> dict[str, Plan]:
    query = build_json_scan(format_literal(columns))
    return build_single_table_plans(query, "records.parquet")


def build_json_scan(column_types: str) -> str:
    return f"FROM read_json({SOURCE_VARIABLE}, format = 'newline_delimited', columns = {column_types})"


def build_csv_plans(contract: Contract) -> dict[str, Plan]:
    dialect = """auto_detect = false, header = true, delim = ',', quote = '"', escape = '"'"""
    query = f"FROM read_csv({SOURCE_VARIABLE}, {dialect}, columns = {format_column_types(contract)})"
    return build_single_table_plans(query, f"{contract.name}.parquet")


def build_pivot_plans(metrics: list[str]) -> dict[str, Plan]:
    names = ", ".join(map(format_literal, metrics))
    index = ", ".join(INDEX_COLUMNS)
    query = (
        f"PIVOT {PARQUET_SCAN} ON {NAME_COLUMN} IN ({names}) USING first({VALUE_COLUMN}) "
        f"GROUP BY {index} ORDER BY {index}"
    )
    return build_single_table_plans(query, VALUES_FILE)


def build_unpivot_plans(metrics: list[str]) -> dict[str, Plan]:
    columns = ", ".join(map(quote_identifier, metrics))
    order = ", ".join([*INDEX_COLUMNS, NAME_COLUMN])
    query = (
        f"UNPIVOT {PARQUET_SCAN} ON {columns} INTO NAME {NAME_COLUMN} VALUE {VALUE_COLUMN} ORDER BY {order}"
    )
    return build_single_table_plans(query, LONG_FILE)


def build_single_table_plans(query: str, file_name: str) -> dict[str, Plan]:
    connection = open_connection()
    return {
        size_label: partial(
            execute_script, connection, build_copy_statement(query, file_name, row_group_size)
        )
        for size_label, row_group_size in ROW_GROUP_SIZES.items()
    }


def open_connection() -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
    return connection


def build_copy_statement(query: str, file_name: str, row_group_size: int) -> str:
    options = f"FORMAT parquet, COMPRESSION snappy, ROW_GROUP_SIZE {row_group_size}"
    return f"COPY ({query}) TO (getvariable('out') || '/{file_name}') ({options})"


def execute_script(
    connection: duckdb.DuckDBPyConnection, statements: str, source: Path, output_directory: Path
) -> None:
    connection.execute(
        f"SET VARIABLE source = {format_literal(str(source))}; "
        f"SET VARIABLE out = {format_literal(str(output_directory))}"
    )
    connection.execute(statements)


def build_admit_script(contract: Contract, records: str, stage: str, row_group_size: int) -> str:
    copies = [
        build_copy_statement(query, f"{table}.parquet", row_group_size)
        for table, query in build_queries(contract).items()
    ]
    return "; ".join([f"CREATE TEMP {stage} records AS {records}", *copies, f"DROP {stage} records"])


def format_column_types(contract: Contract) -> str:
    return format_schema(contract.schema)


def format_schema(schema: pa.Schema) -> str:
    types = open_connection().from_arrow(schema.empty_table()).types
    return format_literal(
        {name: str(column_type) for name, column_type in zip(schema.names, types, strict=True)}
    )


def build_queries(contract: Contract) -> dict[str, str]:
    columns = ", ".join(build_main_column(contract, name) for name in contract.schema.names)
    details = {detail.table: build_detail_query(contract, detail) for detail in contract.details.values()}
    return {contract.name: f"SELECT {columns} FROM records", **details}


def build_main_column(contract: Contract, name: str) -> str:
    column = quote_identifier(name)
    if name in contract.defaults:
        column = f"coalesce({column}, {format_literal(contract.defaults[name])})"
    if detail := contract.details.get(name):
        return f"len({column})::UINTEGER AS {quote_identifier(detail.count_column)}"
    return f"{column} AS {quote_identifier(name)}"


def build_detail_query(contract: Contract, detail: DetailTable) -> str:
    key = ", ".join(map(quote_identifier, contract.key))
    elements = quote_identifier(detail.field)
    index = f"unnest(range(len({elements})))::UINTEGER AS {quote_identifier(detail.index_column)}"
    return f"SELECT {key}, {index}, unnest({elements}, max_depth := 2) FROM records"


def quote_identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def format_literal(value: object) -> str:
    return str(duckdb.ConstantExpression(value))
