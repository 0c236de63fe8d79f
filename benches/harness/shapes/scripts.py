"""Strings of about 2 KB in Cyrillic, Chinese and Devanagari, as UTF-8."""

from random import Random

from harness.shapes import escaped
from harness.values import draw_below, generate_words

BASE_CODE_POINTS = [0x430, 0x4E00, 0x915]
WORDS = [
    "".join(chr(BASE_CODE_POINTS[index % 3] + ord(letter) - ord("a")) for letter in word)
    for index, word in enumerate(generate_words(2000))
]
CONTRACT = escaped.CONTRACT


def generate_record(rng: Random, index: int) -> str:
    return f'{{"id":{index},"body":"{" ".join(rng.choices(WORDS, k=20 + draw_below(rng, 200)))}"}}'
