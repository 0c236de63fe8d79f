"""Forty fields, in random order in each record."""

import json
from random import Random

from harness.shapes.wide import COLUMNS, generate_value

FIELDS = dict(list(COLUMNS.items())[:39])
CONTRACT = {"fields": {"id": "int64", **FIELDS}}


def generate_record(rng: Random, index: int) -> str:
    entries = [("id", index), *((name, generate_value(rng, type_name)) for name, type_name in FIELDS.items())]
    rng.shuffle(entries)
    return json.dumps(dict(entries), separators=(",", ":"))
