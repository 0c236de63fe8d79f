"""The subset of a contract that a peer needs to write the same tables: types and detail tables.

Constraints and computed columns are omitted.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import yaml

from harness import BenchmarkError

Declaration = dict[str, Any]

# Peers read an enum as a string, because checking its values is a constraint.
NAMED_TYPES = {"enum": pa.string(), "date": pa.date32(), "datetime": pa.timestamp("us", "UTC")}
UNSUPPORTED_KEYS = {"column", "encoded", "flatten", "parent_key", "track_presence", "unit", "zone"}
TOP_LEVEL_ONLY_KEYS = {"default", "table"}


@dataclass(frozen=True)
class DetailTable:
    """A top-level list of structs that becomes a table."""

    table: str
    field: str

    @property
    def count_column(self) -> str:
        return f"{self.field}_count"

    @property
    def index_column(self) -> str:
        return f"{self.field}_index"


@dataclass(frozen=True)
class Contract:
    name: str
    key: list[str]
    schema: pa.Schema
    """The schema of an input record."""
    defaults: dict[str, Any]
    details: dict[str, DetailTable]
    """Keyed by the name of the list field."""

    @property
    def has_maps(self) -> bool:
        return any(pa.types.is_map(field.type) for field in self.schema)

    def build_table_schemas(self) -> dict[str, pa.Schema]:
        """Returns the schema of each table, without `source_file` and `source_line`."""
        main_fields = [
            pa.field(self.details[field.name].count_column, pa.uint32())
            if field.name in self.details
            else field
            for field in self.schema
        ]
        details = {detail.table: self.build_detail_schema(detail) for detail in self.details.values()}
        return {self.name: pa.schema(main_fields), **details}

    def build_detail_schema(self, detail: DetailTable) -> pa.Schema:
        key = [self.schema.field(name) for name in self.key]
        element = self.schema.field(detail.field).type.value_type
        return pa.schema([*key, pa.field(detail.index_column, pa.uint32()), *element])


def load_contract(path: Path) -> Contract:
    document = yaml.safe_load(path.read_text(encoding="utf-8"))
    types = document.get("types", {})
    fields = {name: resolve_declaration(field, types) for name, field in document["fields"].items()}
    return Contract(
        name=document["contract"],
        key=document["key"],
        schema=pa.schema(
            {name: to_arrow_type(field, types, is_top_level=True) for name, field in fields.items()}
        ),
        defaults={name: field["default"] for name, field in fields.items() if "default" in field},
        details={
            name: DetailTable(field["table"], name) for name, field in fields.items() if "table" in field
        },
    )


def resolve_declaration(declared: Declaration | str, types: Declaration) -> Declaration:
    """Expands the shorthand syntax and named types."""
    field = {"type": declared} if isinstance(declared, str) else declared
    if field["type"] not in types:
        return field
    named = resolve_declaration(types[field["type"]], types)
    return {**named, **field, "type": named["type"]}


def to_arrow_type(declared: Declaration | str, types: Declaration, is_top_level: bool = False) -> pa.DataType:
    field = resolve_declaration(declared, types)
    if unsupported := field.keys() & (
        UNSUPPORTED_KEYS if is_top_level else UNSUPPORTED_KEYS | TOP_LEVEL_ONLY_KEYS
    ):
        raise BenchmarkError(f"the peers' plans do not support `{min(unsupported)}` at this nesting level")
    match field["type"]:
        case "struct":
            return pa.struct({name: to_arrow_type(child, types) for name, child in field["fields"].items()})
        case "list":
            return pa.list_(to_arrow_type(field["of"], types))
        case "map":
            return pa.map_(pa.string(), to_arrow_type(field["of"], types))
        case "decimal":
            return pa.decimal128(field["precision"], field["scale"])
        case name:
            return NAMED_TYPES.get(name) or pa.type_for_alias(name)
