"""Six strings, each with a `pattern` constraint."""

import json
from random import Random

from harness.values import COUNTRIES, choose_skewed, draw_below, generate_words

WORDS = generate_words(4000)
PATTERNS = {
    "email": r"^[\w.+-]+@[\w-]+(\.[\w-]+)+$",
    "phone": r"^\+\d{1,3} \d{6,12}$",
    "iban": r"^[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}$",
    "url": r"^https?://[^\s/]+(/\S*)?$",
    "version": r"^v?\d+\.\d+\.\d+(-[0-9A-Za-z.]+)?$",
    "colour": r"^#[0-9a-fA-F]{6}$",
}
CONTRACT = {
    "fields": {
        "id": "int64",
        **{name: {"type": "string", "pattern": pattern} for name, pattern in PATTERNS.items()},
    }
}


def generate_record(rng: Random, index: int) -> str:
    first, last, host = (choose_skewed(rng, WORDS) for _ in range(3))
    strings = {
        "email": f"{first}.{last}@{host}.example",
        "phone": f"+{draw_below(rng, 99) + 1} {draw_below(rng, 10**9):09}",
        "iban": f"{choose_skewed(rng, COUNTRIES)}{draw_below(rng, 10**15):018}",
        "url": f"https://{host}.example/{first}/{draw_below(rng, 10**6)}",
        "version": f"{draw_below(rng, 5)}.{draw_below(rng, 30)}.{draw_below(rng, 9)}",
        "colour": f"#{draw_below(rng, 2**24):06x}",
    }
    return json.dumps({"id": index, **strings}, separators=(",", ":"))
