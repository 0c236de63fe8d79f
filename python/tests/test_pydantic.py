"""Generated Pydantic models, and imported Pydantic schemas, give the verdicts of the contract."""

import datetime
import decimal
import json
import random
import runpy
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic
import pytest
from conftest import CommandRunner

REPLACEMENTS: list[Any] = [
    None,
    True,
    0,
    -1,
    1.0,
    0.5,
    300,
    "",
    " a",
    "A",
    "1",
    "2031-02-29",
    "YQ==",
    [],
    {},
    [1, 1],
]

RECORDS = """
fields:
  class: { type: int8, multiple_of: 2, coerce: true }
  model_name: { type: string, non_blank: true, pattern: '^[a-z]+$', normalize: [trim, lowercase] }
  "1 a": { type: string, format: ipv6, optional: true }
  host: { type: string, format: hostname, nullable: true, null_values: [0] }
  ratio: { type: float64, exclusive_min: 0, max: 1, multiple_of: 0.25 }
  price: { type: decimal, precision: 9, scale: 2, default: 1.5 }
  datetime: { type: datetime, unit: ms, min: "2000-01-01T00:00:00Z" }
  day: { type: date, min: 2000-01-01, default: 2024-05-01 }
  data: { type: binary, max_length: 4 }
  tags: { type: list, unique: true, of: { type: enum, values: [A, '"'], nullable: true } }
  counts: { type: map, keys: { min_length: 1 }, of: uint8, encoded: json }
  id: { type: json, one_of: [int8, { type: struct, fields: { a: bool } }, { type: json, constants: [0, A] }] }
  shape: { type: union, variants: { dot: {}, box: { fields: { side: uint8 } } } }
"""

EVENTS = """
tag: type
fields: { id: uint16 }
variants:
  click: { fields: { at: { type: struct, unknown: keep, fields: { x: int8 } } } }
  view: { unknown: drop }
"""


def mutate_value(value: object, rng: random.Random) -> object:
    """Replaces, adds or removes a value at a random path."""
    if isinstance(value, dict) and value and rng.random() < 0.9:
        key = rng.choice([*value, "other"])
        others = {name: item for name, item in value.items() if name != key}
        return others if rng.random() < 0.2 else {**others, key: mutate_value(value.get(key), rng)}
    if isinstance(value, list) and value and rng.random() < 0.7:
        return [*value, rng.choice([value[0], mutate_value(value[0], rng)])]
    return rng.choice(REPLACEMENTS)


def assert_same_verdicts(run_command: CommandRunner, model: type[pydantic.BaseModel]) -> None:
    rng = random.Random(1)
    samples = run_command("sample", "t.yaml", "-n", "1500").splitlines()
    lines = [
        json.dumps(mutate_value(json.loads(line), rng)) if index % 3 else line
        for index, line in enumerate(samples)
    ]
    Path("in.ndjson").write_text("\n".join(lines), encoding="utf-8")
    run_command("admit", "t.yaml", "in.ndjson", "--out", "out", "--max-rejects", str(len(lines)))
    rejections = Path("out/rejected.ndjson").read_text(encoding="utf-8").splitlines()
    rejected_lines = {json.loads(rejection)["line"] for rejection in rejections}
    assert 0 < len(rejected_lines) < len(lines)
    for number, line in enumerate(lines, start=1):
        if number in rejected_lines:
            with pytest.raises(pydantic.ValidationError):
                model.model_validate_json(line)
        else:
            model.model_validate_json(line)


@pytest.mark.parametrize("body", [RECORDS, EVENTS], ids=["records", "events"])
def test_generated_model_has_same_verdicts(run_command: CommandRunner, body: str) -> None:
    Path("t.yaml").write_text(f"contract: t\nversion: 1.0.0{body}", encoding="utf-8")
    run_command("generate", "t.yaml", "--to", "pydantic", "--out", "models.py")
    assert_same_verdicts(run_command, runpy.run_path("models.py")["T"])


class Cat(pydantic.BaseModel):
    kind: Literal["cat"] = "cat"
    lives: Annotated[int, pydantic.Field(le=9)]


class Dog(pydantic.BaseModel):
    kind: Literal["dog"]
    pups: list["Dog"] = pydantic.Field(default_factory=list)


class Owner(pydantic.BaseModel):
    pet: Annotated[Cat | Dog, pydantic.Field(discriminator="kind")]
    born: datetime.date | None = None
    fee: decimal.Decimal
    point: tuple[int, str]


def test_pydantic_schema_imports_exactly(run_command: CommandRunner) -> None:
    Path("owner.json").write_text(json.dumps(Owner.model_json_schema()), encoding="utf-8")
    contract = run_command("import", "owner.json")
    assert "NOT EXACT" not in contract
    assert "tag: kind" in contract
    Path("t.yaml").write_text(contract, encoding="utf-8")
    valid = {"pet": {"kind": "dog", "pups": [{"kind": "dog"}]}, "fee": "1.50", "point": [1, "a"]}
    changes = [
        {},
        {"pet": {"kind": "cat", "lives": 10}},
        {"pet": {"kind": "dog", "pups": [{}]}},
        {"point": [1]},
    ]
    Path("in.ndjson").write_text(
        "\n".join(json.dumps(valid | change) for change in changes), encoding="utf-8"
    )
    run_command("admit", "t.yaml", "in.ndjson", "--out", "out", "--max-rejects", "9")
    rejections = Path("out/rejected.ndjson").read_text(encoding="utf-8").splitlines()
    assert [json.loads(rejection)["line"] for rejection in rejections] == [2, 3, 4]
