"""Structs nested 24 deep, any of which may be null."""

from random import Random

from harness.values import choose_skewed, draw_below, generate_words

DEPTH = 24
WORDS = generate_words(500)


def build_declaration(depth: int) -> dict[str, object]:
    inner = {"child": build_declaration(depth - 1)} if depth > 1 else {}
    return {"type": "struct", "nullable": True, "fields": {"name": "string", "size": "int32", **inner}}


CONTRACT = {"fields": {"id": "int64", "root": build_declaration(DEPTH)}}


def generate_record(rng: Random, index: int) -> str:
    return f'{{"id":{index},"root":{generate_node(rng, DEPTH)}}}'


def generate_node(rng: Random, depth: int) -> str:
    if rng.random() < 0.02:
        return "null"
    inner = f',"child":{generate_node(rng, depth - 1)}' if depth > 1 else ""
    return f'{{"name":"{choose_skewed(rng, WORDS)}","size":{draw_below(rng, 5000)}{inner}}}'
