"""Synthetic column generators shared by the typed tables."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import pyarrow as pa

from harness.values import BASE_TIME, generate_words

TIMESTAMP = pl.Datetime("us", "UTC")
WORDS = pl.Series(generate_words(5000))


def choose_skewed(rng: np.random.Generator, choices: pl.Series, count: int) -> pl.Series:
    """Samples with a bias towards the start of `choices`, to model the skew of real traffic."""
    return choices.gather((rng.random(count) ** 3 * len(choices)).astype(np.uint32))


def generate_enum(rng: np.random.Generator, values: Sequence[str], count: int) -> pl.Series:
    return choose_skewed(rng, pl.Series(values, dtype=pl.Enum(values)), count)


def generate_phrases(rng: np.random.Generator, word_count: int, count: int) -> pl.Series:
    words = [choose_skewed(rng, WORDS, count) for _ in range(word_count)]
    return pl.select(pl.concat_str(words, separator=" ")).to_series()


def generate_numerals(rng: np.random.Generator, digit_count: int, count: int) -> pl.Series:
    return pl.Series(rng.integers(10 ** (digit_count - 1), 10**digit_count, count)).cast(pl.String)


def generate_timestamps(rng: np.random.Generator, ids: pl.Series) -> pl.Series:
    """About one second for each id, with jitter."""
    microseconds = (ids + int(BASE_TIME.timestamp())) * 10**6 + pl.Series(rng.integers(0, 10**7, len(ids)))
    return microseconds.cast(TIMESTAMP)


def insert_nulls(rng: np.random.Generator, values: pl.Series, null_fraction: float) -> pl.Series:
    return pl.select(pl.when(pl.Series(rng.random(len(values)) >= null_fraction)).then(values)).to_series()


def group_into_lists(elements: pl.Series, lengths: pl.Series) -> pl.Series:
    """Divides `elements` into consecutive lists with these `lengths`."""
    offsets = pa.array(np.concatenate([[0], np.cumsum(lengths.to_numpy())]))
    return pl.Series(pa.LargeListArray.from_arrays(offsets, elements.to_arrow()))
