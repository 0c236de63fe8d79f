"""Synthetic value generators shared by the shapes."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from random import Random
from typing import TypeVar

T = TypeVar("T")

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
COUNTRIES = ["US", "DE", "GB", "FR", "JP", "BR", "IN", "CA", "NL", "SE", "AU", "ES", "PL", "MX", "KR", "NA"]
BASE_TIME = datetime(2025, 1, 1, tzinfo=UTC)


def generate_words(count: int) -> list[str]:
    """Returns `count` pseudo-words, seeded by `count`."""
    rng = Random(count)
    return ["".join(rng.choices(SYLLABLES, k=rng.randint(2, 4))) for _ in range(count)]


def draw_below(rng: Random, limit: int) -> int:
    """Returns an integer in `range(limit)`. Several times faster than `randrange`."""
    return int(rng.random() * limit)


def choose_skewed(rng: Random, choices: Sequence[T]) -> T:
    """Samples with a bias towards the start of `choices`, to model the skew of real traffic."""
    return choices[int(rng.random() ** 3 * len(choices))]


def permute_index(index: int) -> int:
    """Maps `index` to an unordered 40-bit id. Both steps are invertible, so ids do not collide."""
    product = (index + 1) * 0x9E37_79B9_7F % 2**40
    return product ^ (product >> 20)


def generate_uuid(rng: Random) -> str:
    digits = f"{rng.getrandbits(120):030x}"
    return f"{digits[:8]}-{digits[8:12]}-4{digits[12:15]}-a{digits[15:18]}-{digits[18:]}"


def format_timestamp(seconds: float, zone: tzinfo = UTC, precision: str = "seconds") -> str:
    """Formats `BASE_TIME` plus `seconds` as RFC 3339."""
    instant = (BASE_TIME + timedelta(seconds=seconds)).astimezone(zone)
    return instant.isoformat(timespec=precision).replace("+00:00", "Z")
