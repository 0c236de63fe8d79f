"""Flat records of 1,000 columns."""

import json
from random import Random

from harness.values import choose_skewed, draw_below, generate_words

TYPES = ["int64", "float64", "string", "bool"]
WORDS = generate_words(3000)
COLUMNS = {f"{word}_{index}": TYPES[index % 4] for index, word in enumerate(generate_words(999))}
CONTRACT = {"fields": {"id": "int64", **COLUMNS}}


def generate_record(rng: Random, index: int) -> str:
    cells = {name: generate_value(rng, type_name) for name, type_name in COLUMNS.items()}
    return json.dumps({"id": index, **cells}, separators=(",", ":"))


def generate_value(rng: Random, type_name: str) -> object:
    match type_name:
        case "int64":
            return draw_below(rng, 100_000)
        case "float64":
            return draw_below(rng, 1_000_000) / 100
        case "string":
            return choose_skewed(rng, WORDS)
        case _:
            return rng.random() < 0.5
