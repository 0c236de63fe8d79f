"""Translates a typed table's contract into each peer's notation, so that all check the same rules."""

from collections.abc import Callable
from functools import partial
from types import new_class
from typing import Any

import dataframely as dy
import polars as pl

from harness.tables import Definition

BOUND_OPERATORS = {"min": ">=", "max": "<="}
LENGTH_OPERATORS = {"min_length": ">=", "max_length": "<="}
POLARS_OPERATORS = {">=": pl.Expr.ge, "<=": pl.Expr.le}

DATAFRAMELY_COLUMNS: dict[str, Callable[..., dy.Column]] = {
    "bool": dy.Bool,
    "int32": dy.Int32,
    "int64": dy.Int64,
    "float64": dy.Float64,
    "string": dy.String,
    "enum": dy.Enum,
    "datetime": partial(dy.Datetime, time_zone="UTC"),
    "struct": dy.Struct,
    "list": dy.List,
}
DATAFRAMELY_OPTIONS = {"pattern": "regex", "values": "categories"}


def build_dataframely_schema(contract: Definition) -> type[dy.Schema]:
    columns = {name: build_dataframely_column(field) for name, field in contract["fields"].items()}
    checks = {name: build_dataframely_rule(source) for name, source in contract["checks"].items()}
    return new_class("Rules", (dy.Schema,), exec_body=lambda namespace: namespace.update(columns | checks))


def build_dataframely_rule(source: str) -> object:
    condition = pl.sql_expr(source)
    return dy.rule()(lambda _schema: condition)


def build_dataframely_column(field: Definition) -> dy.Column:
    options: dict[str, Any] = {DATAFRAMELY_OPTIONS.get(key, key): value for key, value in field.items()}
    if "fields" in options:
        members = options.pop("fields")
        options["inner"] = {name: build_dataframely_column(member) for name, member in members.items()}
    if "of" in options:
        options["inner"] = build_dataframely_column(options.pop("of"))
    return DATAFRAMELY_COLUMNS[options.pop("type")](**options)


def build_polars_condition(contract: Definition) -> pl.Expr:
    """True for each valid row, and never null."""
    return pl.all_horizontal(
        *(build_polars_test(pl.col(name), field) for name, field in contract["fields"].items()),
        *(pl.sql_expr(source).fill_null(True) for source in contract["checks"].values()),
    )


def build_polars_test(value: pl.Expr, field: Definition) -> pl.Expr:
    """An enum needs no test, since its values are part of the column's type."""
    length = value.list.len() if field["type"] == "list" else value.str.len_chars()
    tests = [
        POLARS_OPERATORS[operator](operand, field[key])
        for operand, operators in [(value, BOUND_OPERATORS), (length, LENGTH_OPERATORS)]
        for key, operator in operators.items()
        if key in field
    ]
    if field["type"] == "float64":
        tests.append(value.is_finite())
    if "pattern" in field:
        tests.append(value.str.contains(field["pattern"]))
    if "of" in field:
        tests.append(value.list.eval(build_polars_test(pl.element(), field["of"])).list.all())
    for name, member in field.get("fields", {}).items():
        tests.append(build_polars_test(value.struct.field(name), member))
    if field.get("nullable"):
        return value.is_null() | pl.all_horizontal(tests) if tests else pl.lit(True)
    return pl.all_horizontal(value.is_not_null(), *tests)


def format_sql_condition(contract: Definition) -> str:
    """True for each valid row, and never null."""
    return " AND ".join(
        [
            *(format_sql_test(f'"{name}"', field) for name, field in contract["fields"].items()),
            *(f"({source}) IS NOT FALSE" for source in contract["checks"].values()),
        ]
    )


def format_sql_test(value: str, field: Definition) -> str:
    tests = [
        f"{operand} {operator} {field[key]}"
        for operand, operators in [(value, BOUND_OPERATORS), (f"length({value})", LENGTH_OPERATORS)]
        for key, operator in operators.items()
        if key in field
    ]
    if field["type"] == "float64":
        tests.append(f"isfinite({value})")
    if "values" in field:
        tests.append(f"{value} IN {tuple(field['values'])}")
    if "pattern" in field:
        tests.append(f"regexp_matches({value}, '{field['pattern']}')")
    if "of" in field:
        tests.append(
            f"length(list_filter({value}, lambda item: NOT {format_sql_test('item', field['of'])})) = 0"
        )
    for name, member in field.get("fields", {}).items():
        tests.append(format_sql_test(f'{value}."{name}"', member))
    if field.get("nullable"):
        return f"({value} IS NULL OR {' AND '.join(tests) or 'TRUE'})"
    return f"({' AND '.join([f'{value} IS NOT NULL', *tests])})"
