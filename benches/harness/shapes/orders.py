"""Small nested records, about 210 bytes each."""

from random import Random

from harness import ROOT
from harness.values import COUNTRIES, choose_skewed, draw_below, generate_words, permute_index

CONTRACT = ROOT / "contracts/orders.yaml"

TAGS = ["gift", "express", "returning", "wholesale", "coupon", "fragile", "pickup", "subscription"]
PRODUCTS = [
    (f"{word.upper()}-{index:05}", 99 + permute_index(index) % 600 * 50)
    for index, word in enumerate(generate_words(5000))
]


def generate_record(rng: Random, index: int) -> str:
    order_id = f"ORDER-2025-{permute_index(index):010X}"
    customer = generate_customer(rng)
    items = generate_items(rng)
    tags = generate_tags(rng)
    return f'{{"order_id":"{order_id}","customer":{customer},"items":{items}{tags}}}'


def generate_customer(rng: Random) -> str:
    name = f'"name":"Customer {draw_below(rng, 200_000)}"'
    sample = rng.random()
    if sample < 0.15:
        return f"{{{name}}}"
    country = "null" if sample < 0.2 else f'"{choose_skewed(rng, COUNTRIES)}"'
    return f'{{{name},"country":{country}}}'


def generate_items(rng: Random) -> str:
    if rng.random() < 0.02:
        return "null"
    return f"[{','.join([generate_item(rng) for _ in range(draw_below(rng, 5))])}]"


def generate_item(rng: Random) -> str:
    sku, cents = choose_skewed(rng, PRODUCTS)
    return f'{{"sku":"{sku}","qty":{choose_skewed(rng, range(1, 21))},"unit_cents":{cents}}}'


def generate_tags(rng: Random) -> str:
    if rng.random() < 0.3:
        return ""
    elements = ",".join([f'"{choose_skewed(rng, TAGS)}"' for _ in range(draw_below(rng, 4))])
    return f',"tags":[{elements}]'
