"""Copies of a contract with one setting removed."""

from collections.abc import Iterator
from pathlib import Path

import yaml

from harness import BenchmarkError


def write_without_setting(setting: str, contract: Path, directory: Path) -> Path:
    """Edits the YAML node tree, so all other scalars keep their source text."""
    document = parse_yaml(contract)
    for declaration in iter_declarations(document):
        declaration.value = [(key, value) for key, value in declaration.value if key.value != setting]
    variant_path = directory / f"{contract.stem}-without-{setting}.yaml"
    variant_path.write_text(yaml.serialize(document), encoding="utf-8")
    return variant_path


def has_setting(setting: str, contract: Path) -> bool:
    return any(
        key.value == setting for node in iter_declarations(parse_yaml(contract)) for key, _ in node.value
    )


def parse_yaml(contract: Path) -> yaml.Node:
    document: yaml.Node | None = yaml.compose(contract.read_text(encoding="utf-8"))
    if document is None:
        raise BenchmarkError(f"{contract} is empty")
    return document


def iter_declarations(node: yaml.Node) -> Iterator[yaml.MappingNode]:
    """Yields the root mapping and every field, element and named type declaration in it."""
    if not isinstance(node, yaml.MappingNode):
        return
    yield node
    for key, value in node.value:
        if key.value == "of":
            yield from iter_declarations(value)
        elif key.value in ("fields", "types"):
            for _, child in value.value:
                yield from iter_declarations(child)
