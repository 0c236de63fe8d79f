import polars as pl
import pytest
from conftest import ContractLoader

import indenture

PIVOT = """pivot:
  index: { k: string }
  metrics: [a, b]
  values: { value: { type: float64, nullable: true } }
  roster: true
"""
LONG = pl.DataFrame({"k": ["y", "x", "x"], "metric": ["a", "b", "a"], "value": [None, -0.0, 1.5]})


def test_null_stays_apart_from_absent(load_contract: ContractLoader) -> None:
    pivot = load_contract(PIVOT)
    packed = pivot.pack(LONG.lazy(), roster=pl.DataFrame({"k": ["z"]}))
    assert packed.values.rows() == [("x", 1.5, -0.0), ("y", None, None), ("z", None, None)]
    assert packed.present.rows() == [("x", True, True), ("y", True, False), ("z", False, False)]
    assert pivot.unpack(packed).equals(LONG.sort(pivot.keys))
    assert pivot.roster(packed).rows() == [("z",)]
    assert pivot.check_round_trip(packed) == ("wide", 3, 2, 1, 3, [])


def test_refusal_has_its_code_count_and_rows(load_contract: ContractLoader) -> None:
    with pytest.raises(indenture.RefusedError) as raised:
        load_contract(PIVOT).pack(pl.concat([LONG, LONG.head(2)]))
    assert (raised.value.code, raised.value.count, raised.value.rows) == ("duplicate_key", 2, [4, 5])
