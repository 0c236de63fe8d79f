"""Other Parquet readers get exactly the admitted values from a table of every type."""

import base64
import json
import random
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any
from unittest.mock import ANY

import duckdb
import fastparquet
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import indenture

ROW_COUNT = 6000
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

Columns = dict[str, list[Any]]


@dataclass(frozen=True)
class ColumnType:
    """A field's `definition` in YAML, its `extremes`, and a generator of other values."""

    definition: str
    extremes: list[Any]
    generate_value: Callable[[random.Random], Any]


def round_to_float32(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


def define_integer(bit_count: int, is_signed: bool) -> ColumnType:
    minimum = -(1 << (bit_count - 1)) if is_signed else 0
    maximum = minimum + (1 << bit_count) - 1
    name = f"int{bit_count}" if is_signed else f"uint{bit_count}"
    return ColumnType(f"type: {name}", [minimum, maximum, 0], lambda rng: rng.randint(minimum, maximum))


def define_decimal(precision: int, scale: int) -> ColumnType:
    limit = 10**precision - 1
    return ColumnType(
        f"type: decimal, precision: {precision}, scale: {scale}, coerce: true",
        [Decimal(f"{units}e-{scale}") for units in (-limit, limit, -1)],
        lambda rng: Decimal(f"{rng.randint(-limit, limit)}e-{scale}"),
    )


def generate_list(rng: random.Random) -> list[int | None]:
    return [rng.choice([None, rng.getrandbits(40)]) for _ in range(rng.randrange(4))]


def generate_struct(rng: random.Random) -> dict[str, Any]:
    return {"number": rng.getrandbits(40), "text": rng.choice([None, rng.randbytes(4).hex()])}


LIST = "type: list, of: { type: int64, nullable: true }"
STRUCT = "type: struct, fields: { number: int64, text: { type: string, nullable: true } }"
COLUMN_TYPES = {
    "bool": ColumnType("type: bool", [False, True], lambda rng: rng.random() < 0.5),
    **{f"int{bits}": define_integer(bits, is_signed=True) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": define_integer(bits, is_signed=False) for bits in (8, 16, 32, 64)},
    # A narrow range of distinct values, for which a writer could choose a delta encoding.
    "id": ColumnType("type: int64", [], lambda rng: 10**15 + rng.getrandbits(40)),
    "float32": ColumnType(
        "type: float32",
        [round_to_float32(value) for value in (3.4028234e38, -3.4028234e38, 1e-45, -0.0)],
        lambda rng: round_to_float32(rng.random()),
    ),
    "float64": ColumnType(
        "type: float64, non_finite: true",
        [1.7976931348623157e308, 5e-324, -0.0, float("inf"), float("-inf")],
        lambda rng: rng.random(),
    ),
    "decimal9": define_decimal(9, 2),
    "decimal18": define_decimal(18, 4),
    "decimal38": define_decimal(38, 10),
    "string": ColumnType("type: string", ["", "é😀\n", "x" * 300], lambda rng: rng.randbytes(6).hex()),
    "binary": ColumnType("type: binary", [b"", b"\x00", b"\xff" * 300], lambda rng: rng.randbytes(6)),
    "enum": ColumnType("type: enum, values: [b, a, unused]", [], lambda rng: rng.choice("ab")),
    "json": ColumnType("type: json, encoded: json", ["{}"], lambda rng: f"[{rng.getrandbits(40)}]"),
    "date": ColumnType(
        "type: date", [date.min, date.max], lambda rng: date(1900, 1, 1) + timedelta(rng.randrange(90_000))
    ),
    "time": ColumnType(
        "type: time",
        [time.min, time.max],
        lambda rng: (EPOCH + timedelta(microseconds=rng.getrandbits(36))).time(),
    ),
    "datetime_ms": ColumnType(
        "type: datetime, unit: ms",
        [datetime(1, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, tzinfo=UTC)],
        lambda rng: EPOCH + timedelta(milliseconds=rng.getrandbits(41)),
    ),
    "datetime_us": ColumnType(
        "type: datetime, zone: none",
        [datetime.min, datetime.max],
        lambda rng: datetime(1900, 1, 1) + timedelta(microseconds=rng.getrandbits(52)),
    ),
    "datetime_ns": ColumnType(
        "type: datetime, unit: ns",
        [datetime(1678, 1, 1, tzinfo=UTC), datetime(2262, 1, 1, tzinfo=UTC)],
        lambda rng: EPOCH + timedelta(microseconds=rng.getrandbits(51)),
    ),
    "duration": ColumnType(
        "type: duration",
        [timedelta(0), timedelta(days=-100_000), timedelta(days=100_000)],
        lambda rng: timedelta(microseconds=rng.getrandbits(44)),
    ),
    "list": ColumnType(LIST, [[], [None]], generate_list),
    "struct": ColumnType(STRUCT, [], generate_struct),
    "map": ColumnType(
        "type: map, of: int64", [[]], lambda rng: [{"key": key, "value": rng.getrandbits(40)} for key in "ba"]
    ),
    "list_of_lists": ColumnType(
        f"type: list, of: {{ {LIST} }}", [[], [[]]], lambda rng: [generate_list(rng), generate_list(rng)]
    ),
    "list_of_structs": ColumnType(
        f"type: list, of: {{ {STRUCT} }}", [[]], lambda rng: [generate_struct(rng)]
    ),
}
# fastparquet has no representation for a list of lists or of structs, whichever program wrote it.
FASTPARQUET_UNSUPPORTED = {"map", "list_of_lists", "list_of_structs"}


@dataclass(frozen=True)
class Table:
    path: Path
    distribution: str
    expected: Columns


def generate_column(column_type: ColumnType, distribution: str) -> list[Any]:
    rng = random.Random(1)
    values = column_type.extremes + [column_type.generate_value(rng) for _ in range(ROW_COUNT)]
    match distribution:
        case "distinct":
            return values[:ROW_COUNT]
        case "distinct_with_nulls":
            return [None if index % 7 == 6 else value for index, value in enumerate(values[:ROW_COUNT])]
        case "repeated":
            return rng.choices([None, *values[:300]], k=ROW_COUNT)
        case "runs":
            return [values[index // 1000] for index in range(ROW_COUNT)]
        case _:
            return [None] * ROW_COUNT


def to_json_value(name: str, value: Any) -> Any:  # noqa: ANN401
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return f"P{value.days}DT{value.seconds}.{value.microseconds:06}S"
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, Decimal):
        return f"{value:f}"
    if value in (float("inf"), float("-inf")):
        return json.dumps(value)
    if name == "map" and value is not None:
        return {entry["key"]: entry["value"] for entry in value}
    return value


@pytest.fixture(scope="module", params=["distinct", "distinct_with_nulls", "repeated", "runs", "null"])
def table(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Table:
    directory = tmp_path_factory.mktemp("readers")
    expected = {name: generate_column(ty, request.param) for name, ty in COLUMN_TYPES.items()}
    fields = [f"  {name}: {{ {ty.definition}, nullable: true }}\n" for name, ty in COLUMN_TYPES.items()]
    (directory / "t.yaml").write_text("contract: t\nversion: 1.0.0\nfields:\n" + "".join(fields))
    with (directory / "in.ndjson").open("w") as lines:
        for index in range(ROW_COUNT):
            record = {name: to_json_value(name, values[index]) for name, values in expected.items()}
            print(json.dumps(record), file=lines)
    indenture.load(directory / "t.yaml").admit(directory / "in.ndjson", out=directory / "out")
    return Table(directory / "out/t.parquet", request.param, expected)


def assert_same_columns(actual: Columns, expected: Columns) -> None:
    for name, expected_values in expected.items():
        for index, (value, expected_value) in enumerate(zip(actual[name], expected_values, strict=True)):
            assert value == expected_value, f"{name}[{index}]"
            if isinstance(expected_value, float):
                # `==` ignores the sign of zero.
                assert value.hex() == expected_value.hex(), f"{name}[{index}]"


def test_pyarrow_reads_every_value(table: Table) -> None:
    assert_same_columns(pq.read_table(table.path).to_pydict(), table.expected)


def test_polars_reads_every_value(table: Table) -> None:
    assert_same_columns(pl.read_parquet(table.path).to_dict(as_series=False), table.expected)


def count_microseconds(durations: list[timedelta | None]) -> list[int | None]:
    """Parquet has no duration type, so a reader that ignores the Arrow schema gets the count of units."""
    return [None if value is None else value // timedelta(microseconds=1) for value in durations]


def test_duckdb_reads_every_value(table: Table) -> None:
    with duckdb.connect() as connection:
        connection.execute("SET TimeZone = 'UTC'")
        actual = connection.read_parquet(str(table.path)).to_arrow_table().to_pydict()
    assert_same_columns(actual, table.expected | {"duration": count_microseconds(table.expected["duration"])})


def to_fastparquet_value(value: Any) -> Any:  # noqa: ANN401
    """Converts to fastparquet's types: naive timestamps, a time in nanoseconds, and a decimal as a float."""
    match value:
        case datetime():
            return value.replace(tzinfo=None)
        case date():
            # Its dates are nanosecond timestamps, which wrap outside the years 1677 to 2262.
            return datetime.combine(value, time.min) if 1677 < value.year < 2262 else ANY
        case time():
            return (datetime.combine(EPOCH, value, UTC) - EPOCH) // timedelta(microseconds=1) * 1000
        case Decimal():
            return pytest.approx(float(value), rel=1e-15, abs=0)
        case _:
            return value


def test_fastparquet_reads_every_value(table: Table) -> None:
    expected: Columns = {}
    for name, values in table.expected.items():
        if name == "struct":
            for member in ("number", "text"):
                expected[f"struct.{member}"] = [value and value[member] for value in values]
        elif name == "duration":
            expected[name] = count_microseconds(values)
        elif name not in FASTPARQUET_UNSUPPORTED:
            expected[name] = [to_fastparquet_value(value) for value in values]
    with table.path.open("rb") as file:
        frame = fastparquet.ParquetFile(file).to_pandas(list(expected))
    assert_same_columns(frame.astype(object).where(frame.notna(), None).to_dict("list"), expected)


def list_encodings(path: Path) -> Iterator[tuple[str, set[str]]]:
    metadata = pq.read_metadata(path)
    for group_index in range(metadata.num_row_groups):
        for column_index in range(metadata.num_columns):
            chunk = metadata.row_group(group_index).column(column_index)
            yield chunk.path_in_schema, set(chunk.encodings)


def test_only_portable_encodings_are_written(table: Table) -> None:
    for name, encodings in list_encodings(table.path):
        assert encodings <= {"PLAIN", "RLE", "RLE_DICTIONARY"}, name
        if name in ("id", "string", "float64", "decimal38"):
            assert ("RLE_DICTIONARY" in encodings) == (table.distribution in ("repeated", "runs")), name


@pytest.mark.parametrize("times", ["int64", "int96"])
def test_fastparquet_timestamps_are_admitted(
    load_contract: Callable[[str], indenture.Contract], times: str
) -> None:
    values = pd.to_datetime(["2031-01-02T03:04:05.123456789", None]).as_unit("ns")
    fastparquet.write("in.parquet", pd.DataFrame({"at": values}), times=times)
    records = load_contract("fields: { at: { type: datetime, unit: ns, zone: none, nullable: true } }")
    assert records.admit("in.parquet").main["at"].cast(pl.Int64).to_list() == [values[0].value, None]
