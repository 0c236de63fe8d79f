"""Records of about 150 bytes for `contracts/activity.yaml`: ten event types in random order."""

import json
from collections.abc import Callable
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

CONTRACT = ROOT / "benches/contracts/activity.yaml"

WORDS = generate_words(3000)
PAGES = [f"/{WORDS[index % 40]}/{word}" for index, word in enumerate(generate_words(20_000))]
ENCODER = json.JSONEncoder(separators=(",", ":"))


def generate_phrase(rng: Random, word_count: int) -> str:
    return " ".join(choose_skewed(rng, WORDS) for _ in range(word_count))


VARIANT_GENERATORS: dict[str, Callable[[Random], dict[str, object]]] = {
    "view": lambda rng: {
        "page": choose_skewed(rng, PAGES),
        "referrer": choose_skewed(rng, PAGES) if rng.random() < 0.6 else None,
        "duration_ms": draw_below(rng, 60_000),
    },
    "click": lambda rng: {
        "page": choose_skewed(rng, PAGES),
        "element": choose_skewed(rng, WORDS),
        "position": {"x": draw_below(rng, 1920), "y": draw_below(rng, 1080)},
    },
    "scroll": lambda rng: {"page": choose_skewed(rng, PAGES), "depth": round(rng.random(), 3)},
    "search": lambda rng: {
        "query": generate_phrase(rng, 3),
        "result_count": draw_below(rng, 500),
        "filters": [choose_skewed(rng, WORDS) for _ in range(draw_below(rng, 4))],
    },
    "add_to_cart": lambda rng: {
        "sku": f"SKU-{draw_below(rng, 50_000):05}",
        "quantity": 1 + draw_below(rng, 5),
        "price": draw_below(rng, 20_000) / 100,
    },
    "purchase": lambda rng: {
        "order_id": generate_uuid(rng),
        "total": draw_below(rng, 90_000) / 100,
        "currency": choose_skewed(rng, ["USD", "EUR", "GBP"]),
        **({"coupon": choose_skewed(rng, WORDS)} if rng.random() < 0.2 else {}),
    },
    "refund": lambda rng: {
        "order_id": generate_uuid(rng),
        "total": draw_below(rng, 90_000) / 100,
        "reason": generate_phrase(rng, 5),
    },
    "sign_in": lambda rng: {
        "country": choose_skewed(rng, COUNTRIES),
        "is_trusted_device": rng.random() < 0.7,
    },
    "sign_out": lambda rng: {"signed_in_at": format_timestamp(draw_below(rng, 1_000_000))},
    "error": lambda rng: {
        "status": choose_skewed(rng, [404, 500, 403, 429, 503]),
        "message": generate_phrase(rng, 6),
        "is_retryable": rng.random() < 0.3,
    },
}
VARIANTS = list(VARIANT_GENERATORS)


def generate_event(rng: Random, index: int) -> tuple[str, dict[str, object]]:
    """Returns the tag and the other fields."""
    variant = choose_skewed(rng, VARIANTS)
    shared_fields = {
        "id": index,
        "at": format_timestamp(index * 0.2 + rng.random(), precision="milliseconds"),
        "user_id": 1 + draw_below(rng, 500_000),
    }
    return variant, {**shared_fields, **VARIANT_GENERATORS[variant](rng)}


def generate_tag_first(rng: Random, index: int) -> str:
    variant, fields = generate_event(rng, index)
    return ENCODER.encode({"type": variant, **fields})


def generate_tag_last(rng: Random, index: int) -> str:
    variant, fields = generate_event(rng, index)
    return ENCODER.encode({**fields, "type": variant})
