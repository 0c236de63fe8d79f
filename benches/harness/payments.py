"""Flat CSV rows of about 130 bytes: scalars of most types, quoted text and empty cells."""

import csv
import io
from random import Random

from harness import ROOT
from harness.values import (
    COUNTRIES,
    choose_skewed,
    draw_below,
    format_timestamp,
    generate_words,
    permute_index,
)

CONTRACT = ROOT / "benches/contracts/payments.yaml"
HEADER = "payment_id,account,method,status,paid_at,settled_at,amount,rate,risk,till,country,note\n"

METHODS = ["card", "wallet", "transfer", "cash", "voucher"]
STATUSES = ["settled", "pending", "refunded", "declined"]
WORDS = generate_words(3000)
NOTES = ["paid", "paid, with thanks", 'marked "urgent"', "café crème", "first line\nsecond line"]


def generate_record(rng: Random, index: int) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(generate_cells(rng, index))
    return line.getvalue().removesuffix("\r\n")


def generate_cells(rng: Random, index: int) -> list[object]:
    offset_seconds = index * 0.5 + rng.random()
    return [
        permute_index(index),
        f"AC-{draw_below(rng, 300_000):07}",
        choose_skewed(rng, METHODS),
        choose_skewed(rng, STATUSES),
        format_timestamp(offset_seconds, precision="milliseconds"),
        format_timestamp(offset_seconds + draw_below(rng, 200_000)) if rng.random() < 0.8 else None,
        f"{choose_skewed(rng, range(5000))}.{draw_below(rng, 100):02}",
        round(rng.uniform(0.5, 2), 4),
        rng.random() if rng.random() < 0.9 else None,
        draw_below(rng, 400) + 1 if rng.random() < 0.7 else None,
        choose_skewed(rng, COUNTRIES),
        f"{choose_skewed(rng, WORDS)} {choose_skewed(rng, NOTES)}" if rng.random() < 0.6 else None,
    ]
