"""Mutations that invalidate any record at its start, middle or end, and roughly preserve its length."""

import re
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

FIRST_KEY = re.compile(rb'"\w+":')
FIRST_STRING = re.compile(rb': ?"(?:[^"\\]|\\.)*"')


def remove_closing_brace(record: bytes) -> bytes:
    return record[:-1]


def append_trailing_text(record: bytes) -> bytes:
    return record + b","


def insert_invalid_utf8(record: bytes) -> bytes:
    middle = len(record) // 2
    return record[:middle] + b"\xff" + record[middle + 1 :]


def wrap_in_array(record: bytes) -> bytes:
    return b"[" + record + b"]"


def add_unknown_field(record: bytes) -> bytes:
    return record[:-1] + b',"zz":1}'


def uppercase_first_key(record: bytes) -> bytes:
    return FIRST_KEY.sub(lambda key: key[0].upper(), record, count=1)


def replace_string_with_bool(record: bytes) -> bytes:
    return FIRST_STRING.sub(lambda value: b":true".ljust(len(value[0])), record, count=1)


MUTATIONS: list[Callable[[bytes], bytes]] = [
    remove_closing_brace,
    append_trailing_text,
    insert_invalid_utf8,
    wrap_in_array,
    add_unknown_field,
    uppercase_first_key,
    replace_string_with_bool,
]


def corrupt_lines(input_path: Path, output_path: Path) -> None:
    with input_path.open("rb") as lines, output_path.open("wb") as file:
        file.writelines(mutate(line.rstrip()) + b"\n" for line, mutate in zip(lines, cycle(MUTATIONS)))
