"""A dozen of 300 optional fields."""

import json
from random import Random

from harness.shapes.wide import COLUMNS, generate_value

OPTIONAL_FIELDS = list(COLUMNS.items())[:300]
CONTRACT = {
    "fields": {
        "id": "int64",
        **{name: {"type": type_name, "optional": True} for name, type_name in OPTIONAL_FIELDS},
    }
}


def generate_record(rng: Random, index: int) -> str:
    present_fields = [
        OPTIONAL_FIELDS[field_index] for field_index in sorted(rng.sample(range(len(OPTIONAL_FIELDS)), 12))
    ]
    return json.dumps(
        {"id": index, **{name: generate_value(rng, type_name) for name, type_name in present_fields}},
        separators=(",", ":"),
    )
