"""Tables as PyArrow writes them, and published tables as it reads them."""

from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import ContractLoader
from pyarrow import feather

import indenture

NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("field", "value", "dtype"),
    [
        ("time", time(9, 30), pa.time32("s")),
        ("time", time(9, 30), pa.time64("us")),
        ("date", date(2030, 1, 1), pa.date64()),
        ("datetime", NOON, pa.timestamp("s", "+05:30")),
        (
            "{ type: list, of: { type: decimal, precision: 8, scale: 2 } }",
            [Decimal("-1.25")],
            pa.list_(pa.decimal32(8, 2)),
        ),
        ("json", "[1]", pa.json_()),
        ("{ type: list, of: time }", [time(0, 1)], pa.list_(pa.time32("s"))),
        (
            "{ type: map, of: time }",
            [{"key": "k", "value": time(0, 1)}],
            pa.map_(pa.string(), pa.time32("s")),
        ),
        ("{ type: map, of: string }", [{"value": "v", "key": "k"}], None),
    ],
)
def test_value_is_equal_in_every_input_format(
    load_contract: ContractLoader, field: str, value: object, dtype: pa.DataType
) -> None:
    table = pa.table({"a": pa.array([value], dtype)})
    pq.write_table(table, "in.parquet")
    feather.write_feather(table, "in.arrow")
    for source in [table, "in.parquet", "in.arrow"]:
        assert load_contract(f"fields: {{ a: {field} }}").admit(source).main["a"].to_list() == [value]


@pytest.mark.parametrize(
    ("table", "problem"),
    [
        (pa.table({"a": pa.array([86_400_000_000], pa.time64("us"))}), "a time outside the day"),
        (pa.table({"a": pa.array([2**62], pa.timestamp("s"))}), "too far from 1970"),
        (pa.table({"a": pa.array([[1]], pa.list_(pa.decimal256(50, 2)))}), "Decimal256"),
        (pa.chunked_array([pa.array([{"a": 7}, None])]), "a whole row is null"),
    ],
)
def test_what_polars_would_change_is_refused(
    load_contract: ContractLoader, table: pa.Table, problem: str
) -> None:
    with pytest.raises(indenture.IndentureError, match=problem):
        load_contract("fields: { a: { type: json, nullable: true } }").admit(table)


def test_old_timestamp_is_never_clamped(load_contract: ContractLoader) -> None:
    last = pa.table({"a": [datetime(9999, 12, 31, tzinfo=UTC)]})
    pq.write_table(last, "in.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    with pytest.raises(indenture.IndentureError, match="too far from 1970"):
        load_contract("fields: { a: { type: datetime, zone: none, unit: ns } }").admit("in.parquet")


def test_date_beyond_any_calendar_is_rejected(load_contract: ContractLoader) -> None:
    batch = load_contract("fields: { a: json }").admit(pa.table({"a": pa.array([2**31 - 1], pa.date32())}))
    assert batch.rejected["code"].to_list() == ["range"]


def test_pyarrow_can_filter_a_published_table(load_contract: ContractLoader) -> None:
    fields = "fields: { n: int64, e: { type: enum, values: [x, z] }, l: { type: list, of: string } }"
    load_contract(fields).admit(pa.table({"n": [1, 2], "e": ["x", "z"], "l": [["a"], ["b"]]}), out="out")
    actual = pq.read_table("out/t.parquet", filters=[("n", "=", 2)]).sort_by("source_file")
    assert actual.select(["e", "l"]).to_pylist() == [{"e": "z", "l": ["b"]}]
