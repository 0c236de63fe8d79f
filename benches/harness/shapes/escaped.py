"""Strings of about 2 KB, with quotes, line breaks and `\\u` escapes."""

import json
from random import Random

from harness.values import draw_below, generate_words

TOKENS = [*generate_words(400), *['"', "\n", "\\", "\t", "é", "ø", "→", "😀"] * 8]
CONTRACT = {"fields": {"id": "int64", "body": {"type": "string", "non_blank": True, "max_length": 10_000}}}


def generate_record(rng: Random, index: int) -> str:
    return json.dumps(
        {"id": index, "body": "> " + " ".join(rng.choices(TOKENS, k=50 + draw_below(rng, 500)))}
    )
