"""Twelve amounts, of 9 to 38 digits."""

from random import Random

from harness.values import draw_below

PRECISIONS_AND_SCALES = [(9, 2), (18, 4), (38, 6)] * 4
AMOUNTS = {
    f"amount_{index}": {"type": "decimal", "precision": precision, "scale": scale}
    for index, (precision, scale) in enumerate(PRECISIONS_AND_SCALES)
}
CONTRACT = {"fields": {"id": "int64", **AMOUNTS}}


def generate_record(rng: Random, index: int) -> str:
    amounts = [
        f'"{name}":{draw_below(rng, 10**7)}.{draw_below(rng, 10**scale):0{scale}}'
        for name, (_, scale) in zip(AMOUNTS, PRECISIONS_AND_SCALES, strict=True)
    ]
    return f'{{"id":{index},{",".join(amounts)}}}'
