import gzip
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from conftest import CommandRunner, ContractLoader, run_examples
from pyspark import TaskContext
from pyspark.sql import DataFrame, SparkSession

import indenture
import indenture.spark

RECORDS = """key: [id, land]
fields:
  id: { type: uint64, max: 200 }
  land: { type: enum, values: [NO, SE] }
  at: { type: datetime, unit: ms, min: 2000-01-01T00:00:00Z, max: 2100-01-01T00:00:00Z,
    description: "it's ${a}; \\\\" }
  wait: { type: duration, min: -P9D, max: P9D }
  raw: { type: binary, nullable: true }
  by: { type: map, nullable: true,
    of: { type: struct, fields: { e: { type: enum, values: [a, b], nullable: true }, n: uint8 } } }
  rows: { type: list, table: rows, of: { type: decimal, precision: 9, scale: 2 } }
"""


def generate_mixed_lines(run_command: CommandRunner, seed: int) -> list[str]:
    """Records whose primary keys also occur under other seeds, with invalid and blank lines among them."""
    lines = run_command("sample", "t.yaml", "-n", "150", "--seed", str(seed)).splitlines()
    rng = Random(seed)
    return [
        rng.choice([line, line, line, line[:-9], line.replace('"rows":[', '"rows":[true,'), "", lines[0]])
        for line in lines
    ]


def list_rows(frame: DataFrame | pl.DataFrame) -> list[str]:
    polars_frame = frame if isinstance(frame, pl.DataFrame) else pl.DataFrame(frame.toArrow())
    normalized = polars_frame.with_columns(pl.col("^id$").cast(pl.Int64))
    return sorted(json.dumps(row, default=str) for row in normalized.to_dicts())


def assert_matches_directory(batch: indenture.spark.SparkBatch, directory: str) -> None:
    for name in batch.table_names:
        assert list_rows(batch.table(name)) == list_rows(pl.read_parquet(f"{directory}/{name}.parquet"))
    assert list_rows(batch.rejected) == sorted(
        json.dumps(json.loads(line) | {"truncated": b'"truncated":true' in line})
        for line in Path(directory, "rejected.ndjson").read_bytes().splitlines()
    )
    assert batch.counts._asdict() == json.loads(Path(directory, "manifest.json").read_bytes())["counts"]


def test_rows_and_rejects_of_many_files_match_the_cli(
    spark: SparkSession, load_contract: ContractLoader, run_command: CommandRunner
) -> None:
    records = load_contract(RECORDS)
    Path("raw/more").mkdir(parents=True)
    for seed in range(5):
        Path(f"raw/{seed}.ndjson").write_text(
            "\r\n".join(generate_mixed_lines(run_command, seed)[: 150 if seed % 2 else 9]), encoding="utf-8"
        )
    Path("raw/more/0.ndjson.gz").write_bytes(
        gzip.compress("\n".join(generate_mixed_lines(run_command, 5)).encode())
    )
    run_command("admit", "t.yaml", "raw", "--out", "out", "--batch", "night", "--max-rejects", "100%")
    batch = indenture.spark.admit(spark, records, "raw", batch="night", share_bytes=7000)
    assert batch.rejected.where("code = 'duplicate_key'").count() > 50
    assert_matches_directory(batch, "out")

    def fail_once(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        yield from batches
        task = TaskContext.get()
        if task and task.attemptNumber() == 0 and task.partitionId() < 2:
            raise RuntimeError("the first attempt fails once it has given its rows")

    assert list_rows(batch.main.mapInArrow(fail_once, batch.main.schema)) == list_rows(
        pl.read_parquet("out/t.parquet")
    )

    for statement in run_command("generate", "t.yaml", "--to", "spark").split(";")[:-1]:
        spark.sql(statement)
    assert spark.table("t").schema["at"].metadata["comment"] == "it's ${a}; \\"
    assert list_rows(
        spark.read.schema(spark.table("t").schema).parquet(str(Path("out/t.parquet").absolute()))
    ) == list_rows(batch.main)

    through_hadoop = indenture.spark.admit(spark, records, Path("raw").absolute().as_uri())
    assert list_rows(through_hadoop.main.drop("source_file")) == list_rows(batch.main.drop("source_file"))


def test_column_duplicates_match_a_local_run(
    spark: SparkSession, load_contract: ContractLoader, run_command: CommandRunner
) -> None:
    records = load_contract(RECORDS)
    texts = [text or None for seed in range(3) for text in generate_mixed_lines(run_command, seed)]
    frame = spark.createDataFrame(
        spark.sparkContext.parallelize([(text,) for text in texts], 2), "body string"
    )
    batch = indenture.spark.admit_column(records, frame, "body")
    local = records.admit(pl.Series(texts))
    source_columns = ["source_file", "source_line"]
    assert list_rows(batch.main.drop(*source_columns)) == list_rows(local.main.drop(source_columns))
    lines = [
        row["line"] + (len(texts) // 2 if row["source"] == "body/1" else 0)
        for row in batch.rejected.collect()
    ]
    assert sorted(lines) == local.rejected["line"].to_list()


def test_bad_input_raises_with_its_code(spark: SparkSession, load_contract: ContractLoader) -> None:
    Path("in.csv").write_text("other\n1\n", encoding="utf-8")
    for body, path, code in [
        (RECORDS, "in.csv", "schema"),
        (RECORDS, "nowhere", "io"),
        ("fields: { a: time }", "in.csv", "schema"),
    ]:
        with pytest.raises(indenture.IndentureError) as raised:
            indenture.spark.admit(spark, load_contract(body), path)
        assert raised.value.code == code


def test_pivot_is_the_same_as_on_one_machine(
    spark: SparkSession, load_contract: ContractLoader, run_command: CommandRunner
) -> None:
    pivot = load_contract(
        "pivot: { index: { a.b: uint8 }, metrics: [x, z, w], "
        "values: { value: { type: enum, values: [p, q], nullable: true } } }"
    )
    Path("long.ndjson").write_text(run_command("sample", "t.yaml", "-n", "400"), encoding="utf-8")
    local = pivot.pack("long.ndjson")
    long = spark.createDataFrame(pivot.unpack(local).rows(), "`a.b` smallint, metric string, value string")
    packed = indenture.spark.pack(pivot, long)
    assert [[tuple(row) for row in matrix.collect()] for matrix in packed] == [
        matrix.rows() for matrix in local
    ]
    assert indenture.spark.unpack(pivot, packed).collect() == long.collect()
    with pytest.raises(indenture.RefusedError, match="mask_ids"):
        indenture.spark.unpack(pivot, packed, packed.present.limit(1))
    invalid_cells = {
        "duplicate_key": [(1, "x", "p"), (1, "x", "p"), (200, "unlisted", "p")],
        "range": [(300, "x", "p")],
        "empty_input": [],
    }
    for code, cells in invalid_cells.items():
        with pytest.raises(indenture.RefusedError) as raised:
            indenture.spark.pack(pivot, spark.createDataFrame(cells, long.schema))
        assert raised.value.code == code


@pytest.mark.usefixtures("spark")
def test_documented_examples_run() -> None:
    run_examples("spark.md")


def test_file_is_validated_again_in_each_job(spark: SparkSession, load_contract: ContractLoader) -> None:
    keyed = load_contract("key: [id]\nfields: { id: int8 }")
    for second, counts in [(1, (1, 1, 0)), (2, (2, 0, 0))]:
        Path("in.ndjson").write_text(f'{{"id":1}}\n{{"id":{second}}}', encoding="utf-8")
        assert indenture.spark.admit(spark, keyed, "in.ndjson").counts == counts


def test_uri_lists_the_same_files_as_a_path(spark: SparkSession, load_contract: ContractLoader) -> None:
    records = load_contract("fields: { id: int8 }")
    uri = f"file://{Path.cwd()}/raw"
    Path("raw/_old").mkdir(parents=True)
    for index, name in enumerate(["d1.ndjson", "d[1].ndjson", "a b%20.ndjson", "_old/c.ndjson", "notes.txt"]):
        Path("raw", name).write_text(f'{{"id":{index}}}', encoding="utf-8")
    Path("raw/empty.ndjson").touch()
    records.admit("raw/d1.ndjson", out="raw/out")
    for suffix, ids in [("", [0, 1, 2]), ("/d[1].ndjson", [1]), ("/empty.ndjson", [])]:
        assert (
            sorted(row["id"] for row in indenture.spark.admit(spark, records, uri + suffix).main.collect())
            == ids
        )
    Path("raw/_b.ndjson").write_text("{}", encoding="utf-8")
    for suffix, problem in [("", "won't read"), ("/nowhere", "no such file")]:
        with pytest.raises(indenture.IndentureError, match=problem):
            indenture.spark.admit(spark, records, uri + suffix)


def test_enum_index_sorts_as_it_is_declared(spark: SparkSession, load_contract: ContractLoader) -> None:
    pivot = load_contract(
        "pivot: { index: { k: { type: enum, values: [z, a] } }, metrics: [m], values: { v: int8 } }"
    )
    long = spark.createDataFrame([("a", "m", 1), ("z", "m", 2)], "k string, metric string, v tinyint")
    assert [row["k"] for row in indenture.spark.pack(pivot, long, partitions=2).values.collect()] == [
        "z",
        "a",
    ]


@pytest.mark.parametrize("scheme", ["", "file://"])
def test_directories_are_listed_as_on_one_machine(
    spark: SparkSession, load_contract: ContractLoader, scheme: str
) -> None:
    records = load_contract("fields: { id: int64, region: string }")
    for name in ["raw/region=a%2Fb/0.ndjson", "raw/_temporary/0.ndjson", "delta/_delta_log/0.json"]:
        Path(name).parent.mkdir(parents=True)
        Path(name).write_text('{"id":1}')
    batch = indenture.spark.admit(spark, records, f"{scheme}{Path('raw').absolute()}")
    assert [tuple(row) for row in batch.main.select("id", "region").collect()] == [(1, "a/b")]
    assert [Path(path).name for path in batch.skipped] == ["_temporary"]

    Path("raw/region=a%2Fb/0.ndjson").write_text('{"id":12}')
    with pytest.raises(indenture.IndentureError, match="changed during the run"):
        _ = batch.counts
    with pytest.raises(indenture.IndentureError, match="Delta Lake"):
        indenture.spark.admit(spark, records, f"{scheme}{Path('delta').absolute()}")


def test_utf16_part_files_are_not_split(spark: SparkSession, load_contract: ContractLoader) -> None:
    records = load_contract("fields: { name: string }")
    Path("raw").mkdir()
    Path("raw/_SUCCESS").touch()
    Path("raw/part-00000").write_text('{"name":"Łódź"}\r\n' * 20, encoding="utf-16")
    for path in ["raw", f"file://{Path.cwd()}/raw"]:
        batch = indenture.spark.admit(spark, records, path, format="ndjson", share_bytes=100)
        assert [row["name"] for row in batch.main.collect()] == ["Łódź"] * 20


def test_sheet_selects_the_same_rows_as_on_one_machine(
    spark: SparkSession, load_contract: ContractLoader
) -> None:
    records = load_contract("fields: { id: int64 }")
    with xlsxwriter.Workbook("in.xlsx") as workbook:
        for name, value in [("January", 1), ("February", 2)]:
            workbook.add_worksheet(name).write_column(0, 0, ["id", value])
    with pytest.raises(indenture.IndentureError, match="`sheet`"):
        records.admit("in.xlsx")
    assert records.admit("in.xlsx", sheet="February").main["id"].to_list() == [2]
    batch = indenture.spark.admit(spark, records, "in.xlsx", sheet="February")
    assert [row["id"] for row in batch.main.collect()] == [2]
