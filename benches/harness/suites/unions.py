"""A stream of ten event types to a table for each type, compared with DuckDB."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa
import yaml

from harness import activity, comparison, contract, equivalence, indenture, inputs, report, sources
from harness.peers import Plan, duckdb
from harness.settings import Settings

DESCRIPTION = """\
NDJSON with ten event types to Snappy Parquet, in seconds: a main table of the shared fields and the tag, and
a table for each type with the key and its fields. Indenture is a whole process, with every rule and the key
check on. DuckDB is timed in process, checks no rule, and counts with its fastest plan. Every plan's tables
agreed with ours, value for value."""

GENERATORS = {"first": activity.generate_tag_first, "last": activity.generate_tag_last}


@dataclass(frozen=True)
class OutputTable:
    name: str
    schema: pa.Schema
    condition: str
    """The SQL condition that selects its records."""


def run_suite(settings: Settings) -> list[report.Row]:
    return [measure_tag_position(settings, position) for position in GENERATORS]


def measure_tag_position(settings: Settings, position: str) -> report.Row:
    path = inputs.ensure_input(settings, f"tag-{position}", "ndjson", GENERATORS[position], header="")
    source = sources.scan_ndjson(path)
    tables = list_output_tables(activity.CONTRACT)
    report.print_progress(f"timing the tag {position}")
    admit = partial(indenture.run_admit, settings.binary, activity.CONTRACT, path)
    with settings.create_temp_directory() as temp_directory:
        peers = {duckdb.NAME: build_split_plans(tables)}
        results = comparison.time_tools(admit, peers, path, settings.repeat, temp_directory)
        output_directory = comparison.get_indenture_result(results).output_directory
        indenture.check_all_verdicts("accepted", source, output_directory)
        for table in tables:
            file_name = f"{table.name}.parquet"
            expected = equivalence.read_table(output_directory / file_name, table.schema, indenture.NAME)
            for peer, result in comparison.get_peer_results(results).items():
                equivalence.check_file_equals(expected, result.output_directory / file_name, peer)
    return {
        "Tag": position,
        "Input MB": report.format_megabytes(path.stat().st_size),
        **comparison.format_timings(results),
    }


def list_output_tables(contract_path: Path) -> list[OutputTable]:
    document = yaml.safe_load(contract_path.read_text(encoding="utf-8"))
    shared_fields = convert_fields(document["fields"])
    key_fields = [field for field in shared_fields if field.name in document["key"]]
    main_schema = pa.schema([*shared_fields, pa.field(document["tag"], pa.string())])
    return [OutputTable(document["contract"], main_schema, "true")] + [
        OutputTable(
            variant["table"],
            pa.schema([*key_fields, *convert_fields(variant["fields"])]),
            f"{duckdb.quote_identifier(document['tag'])} = {duckdb.format_literal(name)}",
        )
        for name, variant in document["variants"].items()
    ]


def convert_fields(declarations: contract.Declaration) -> list[pa.Field]:
    return [pa.field(name, contract.to_arrow_type(declared, {})) for name, declared in declarations.items()]


def build_split_plans(tables: list[OutputTable]) -> dict[str, Plan]:
    connection = duckdb.open_connection()
    input_schema = pa.unify_schemas([table.schema for table in tables])
    records = duckdb.build_json_scan(duckdb.format_schema(input_schema))
    plans: dict[str, Plan] = {}
    for size_label, row_group_size in duckdb.ROW_GROUP_SIZES.items():
        copies = [
            duckdb.build_copy_statement(build_table_query(table), f"{table.name}.parquet", row_group_size)
            for table in tables
        ]
        for stage in ["VIEW", "TABLE"]:
            script = "; ".join(
                [f"CREATE TEMP {stage} records AS {records}", *copies, f"DROP {stage} records"]
            )
            plans[f"{stage.lower()}, {size_label}"] = partial(duckdb.execute_script, connection, script)
    return plans


def build_table_query(table: OutputTable) -> str:
    columns = ", ".join(map(duckdb.quote_identifier, table.schema.names))
    return f"SELECT {columns} FROM records WHERE {table.condition}"
