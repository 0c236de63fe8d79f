"""Two maps of up to fifteen entries."""

import json
from random import Random

from harness.values import choose_skewed, draw_below, generate_words

WORDS = generate_words(1500)
CONTRACT = {
    "fields": {
        "id": "int64",
        "labels": {"type": "map", "of": "string"},
        "counts": {"type": "map", "of": "int64"},
    }
}


def generate_record(rng: Random, index: int) -> str:
    labels = {choose_skewed(rng, WORDS): choose_skewed(rng, WORDS) for _ in range(draw_below(rng, 16))}
    counts = {choose_skewed(rng, WORDS): draw_below(rng, 1000) for _ in range(draw_below(rng, 16))}
    return json.dumps({"id": index, "labels": labels, "counts": counts}, separators=(",", ":"))
