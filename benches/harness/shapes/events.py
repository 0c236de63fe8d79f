"""Wide, irregular records of about 450 bytes: floats, timestamps, escapes, spaces and shuffled keys."""

import json
from datetime import timedelta, timezone
from random import Random

from harness import ROOT
from harness.values import (
    COUNTRIES,
    choose_skewed,
    draw_below,
    format_timestamp,
    generate_uuid,
    generate_words,
)

CONTRACT = ROOT / "benches/contracts/events.yaml"

KINDS = ["view", "click", "scroll", "search", "add_to_cart", "purchase", "sign_in", "error"]
PLATFORMS = ["web", "android", "ios", "desktop"]
ZONES = [timezone(timedelta(hours=hours)) for hours in (0, -5, 1, -8, 2, 9, 5.5, -3)]
PRECISIONS = ["milliseconds", "microseconds", "seconds"]
WORDS = generate_words(3000)
PAGES = [f"/{WORDS[index % 40]}/{word}" for index, word in enumerate(generate_words(20_000))]
MESSAGES = [
    "ok",
    'said "retry"',
    "line one\nline two",
    "C:\\temp\\cache",
    "café crème",
    "検索結果",
    "done 🎉",
]

# Some producers write non-ASCII text as UTF-8, and some as `\u` escapes.
ENCODERS = [json.JSONEncoder(ensure_ascii=escaped).encode for escaped in (False, True)]


def generate_record(rng: Random, index: int) -> str:
    event = generate_fields(rng, index)
    if rng.random() < 0.2:
        event = dict(sorted(event.items(), key=lambda _: rng.random()))
    return choose_skewed(rng, ENCODERS)(event)


def generate_fields(rng: Random, index: int) -> dict[str, object]:
    offset_seconds = index * 0.2 + rng.random()
    return {
        "event_id": generate_uuid(rng),
        "kind": choose_skewed(rng, KINDS),
        "occurred_at": format_timestamp(
            offset_seconds, choose_skewed(rng, ZONES), choose_skewed(rng, PRECISIONS)
        ),
        "received_at": format_timestamp(offset_seconds + rng.random() * 3, precision="milliseconds"),
        "user_id": draw_below(rng, 500_000) + 1 if rng.random() < 0.85 else None,
        "session": f"s-{draw_below(rng, 2000) + index // 20:08x}",
        "platform": choose_skewed(rng, PLATFORMS),
        "country": choose_skewed(rng, COUNTRIES),
        "page": choose_skewed(rng, PAGES),
        "position": generate_coordinates(rng) if rng.random() < 0.8 else None,
        "duration_ms": round(rng.expovariate(1 / 400), 1 + draw_below(rng, 3)),
        "score": rng.random(),
        "amount": draw_below(rng, 50_000) / 100 if rng.random() < 0.3 else None,
        "retries": choose_skewed(rng, range(6)),
        "cached": rng.random() < 0.4,
        "message": f"{choose_skewed(rng, WORDS)} {choose_skewed(rng, MESSAGES)}"
        if rng.random() < 0.7
        else None,
    }


def generate_coordinates(rng: Random) -> dict[str, float]:
    digits = 3 + draw_below(rng, 5)
    return {"lat": round(rng.uniform(-90, 90), digits), "lon": round(rng.uniform(-180, 180), digits)}
