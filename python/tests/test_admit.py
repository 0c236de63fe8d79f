import json
import os
import pickle
import runpy
import signal
import threading
from collections.abc import Callable
from pathlib import Path

import polars as pl
import pytest
from conftest import ROOT, CommandRunner, ContractLoader, run_examples
from polars.testing import assert_frame_equal

import indenture

EVERYTHING = ROOT / "compiler/tests/contracts/everything.yaml"


def test_documented_examples_run(run_command: CommandRunner) -> None:
    run_examples("python.md")
    run_command(
        "admit",
        "contracts/orders.yaml",
        "contracts/orders.ndjson",
        "--out",
        "out",
        "--max-rejects",
        "4",
        "--overwrite",
    )
    run_examples("recipes.md")


@pytest.mark.parametrize("out", [None, "actual"])
def test_tables_and_rejects_match_the_cli(run_command: CommandRunner, out: str | None) -> None:
    lines = run_command("sample", EVERYTHING, "-n", "300").splitlines()
    Path("in.ndjson").write_text("\n".join([*lines, "{", "", lines[0], '{"id":0}']), encoding="utf-8")
    run_command("admit", EVERYTHING, "in.ndjson", "--out", "expected")
    everything = pickle.loads(pickle.dumps(indenture.load(EVERYTHING)))
    batch = everything.admit("in.ndjson", out=out)
    assert (batch.counts, batch.passed) == ((300, 3, 1), False)
    for name, schema in everything.tables.items():
        expected = pl.read_parquet(f"expected/{name}.parquet.failed")
        assert_frame_equal(batch.table(name), expected, check_exact=True)
        assert batch.table(name).schema == schema
    # The file has `truncated` only where it is true.
    rejected_lines = Path("expected/rejected.ndjson").read_bytes().splitlines()
    assert batch.rejected.to_dicts() == [{"truncated": False} | json.loads(line) for line in rejected_lines]


def test_generated_schemas_match_the_parquet_files(run_command: CommandRunner) -> None:
    run_command("generate", EVERYTHING, "--to", "polars", "--out", "records.py")
    run_command("generate", "contracts/measurements.yaml", "--to", "polars", "--out", "pivot.py")
    records = runpy.run_path("records.py")
    pivot = runpy.run_path("pivot.py")
    run_command("admit", EVERYTHING, os.devnull, "--out", "out")
    assert records["TABLES"] == {
        file.stem: pl.read_parquet(file).schema for file in Path("out").glob("*.parquet")
    }
    assert records["SCHEMA"] == indenture.load(EVERYTHING).schema
    run_command("pack", "contracts/measurements.yaml", "contracts/measurements.csv", "--out", "wide")
    run_command("unpack", "wide", "--out", "long.parquet")
    files = {"LONG_SCHEMA": "long", "WIDE_SCHEMA": "wide/values", "MASK_SCHEMA": "wide/present"}
    assert all(pivot[name] == pl.read_parquet(f"{file}.parquet").schema for name, file in files.items())


def test_lazy_frame_is_read_once_and_by_row(load_contract: ContractLoader) -> None:
    reads: list[int] = []

    def record_read(frame: pl.DataFrame) -> pl.DataFrame:
        reads.append(frame.height)
        return frame

    parts = [
        pl.DataFrame({"n": [n, -1], "e": ["a", "a"]}, {"n": pl.Int8, "e": pl.Categorical}) for n in (1, 2)
    ]
    lazy = pl.concat(parts, rechunk=False).slice(1).lazy().map_batches(record_read)
    batch = load_contract("fields: { n: { type: int64, min: 0 }, e: { type: enum, values: [a] } }").admit(
        lazy
    )
    assert batch.main.rows() == [("frame", 2, 2, "a")]
    assert batch.rejected.select("line", "code").rows() == [(1, "range"), (3, "range")]
    assert reads == [3]


def test_each_string_of_a_series_is_one_record(load_contract: ContractLoader) -> None:
    texts = pl.Series("body", ['{\n"a": "x"}', None, "", '{"a": "\n"}', '{"a":"y"}\n{"a":"z"}', '{"a": "w"}'])
    batch = load_contract("fields: { a: string }").admit(texts)
    assert batch.main.rows() == [("body", 1, "x"), ("body", 6, "w")]
    assert batch.rejected["code"].to_list() == [
        "object_required",
        "json_syntax",
        "json_syntax",
        "json_syntax",
    ]


@pytest.mark.parametrize(
    "dtype", [pl.Float64, pl.String, pl.Duration, pl.Binary, pl.Array(pl.Int8, 1), pl.Float16, pl.Object]
)
def test_column_that_does_not_widen_is_refused(load_contract: ContractLoader, dtype: pl.DataType) -> None:
    value = [1] if dtype == pl.Array else 1
    column = (
        pl.Series("a", [value], dtype=pl.Object)
        if dtype == pl.Object
        else pl.Series("a", [value]).cast(dtype)
    )
    with pytest.raises(indenture.RefusedError) as raised:
        load_contract("fields: { a: int64 }").admit(column.to_frame())
    assert raised.value.code == "schema"


def test_errors_carry_their_code(load_contract: ContractLoader) -> None:
    with pytest.raises(indenture.ContractError, match=r"t\.yaml:3:14"):
        load_contract("fields: { a: int9 }")
    records = load_contract("fields: { a: int8 }")
    calls: list[Callable[[], object]] = [
        lambda: records.admit("nowhere"),
        lambda: records.admit("t.yaml", max_rejects="many"),
        lambda: records.metrics,
    ]
    for code, call in zip(["io", "usage", "usage"], calls, strict=True):
        with pytest.raises(indenture.IndentureError) as raised:
            call()
        assert pickle.loads(pickle.dumps(raised.value)).code == code


def test_batch_refuses_a_replaced_directory(load_contract: ContractLoader) -> None:
    records = load_contract("fields: { a: int64 }")
    first = records.admit(pl.DataFrame({"a": [1]}), out="out")
    assert records.admit(pl.DataFrame({"a": [2]}), out="out", overwrite=True).main["a"].to_list() == [2]
    with pytest.raises(indenture.IndentureError, match="replaced"):
        first.table("t")


def test_failed_run_has_no_table_for_a_glob(load_contract: ContractLoader) -> None:
    batch = load_contract("fields: { a: int64 }").admit(pl.DataFrame({"a": [1, None]}), out="out")
    assert not batch.passed
    assert not list(Path("out").glob("*.parquet"))
    assert batch.main["a"].to_list() == [1]


def test_output_does_not_replace_an_input(load_contract: ContractLoader) -> None:
    records = load_contract("unknown: drop\nfields: { a: int64 }")
    records.admit(pl.DataFrame({"a": [1, 2]}), out="out")
    with pytest.raises(indenture.IndentureError, match=r"`overwrite` .* discard its 2 rows"):
        records.admit(pl.DataFrame({"a": [3]}), out="out")
    with pytest.raises(indenture.IndentureError, match="also an input"):
        records.admit("out/t.parquet", out="out", overwrite=True)


def test_piped_rejects_are_saved_beside_the_directory(load_contract: ContractLoader) -> None:
    os.mkfifo("pipe")
    writer = threading.Thread(target=Path("pipe").write_bytes, args=(b'{"a":"PRIVATE"}\n',), daemon=True)
    writer.start()
    batch = load_contract("fields: { a: int64 }").admit("pipe", out="out", max_rejects=1)
    assert batch.external_rejects == Path("out.rejected.raw").absolute()
    assert Path("out.rejected.raw").read_bytes() == b'{"a":"PRIVATE"}\n'
    assert not any(b"PRIVATE" in path.read_bytes() for path in Path("out").iterdir())


def test_other_threads_run_and_ctrl_c_cleans_up(load_contract: ContractLoader) -> None:
    # A background job of a shell inherits an ignored SIGINT, and Python then installs no handler.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.mkfifo("endless")

    def write_records() -> None:
        with pytest.raises(BrokenPipeError), Path("endless").open("wb", buffering=0) as pipe:
            for iteration in range(100_000):
                pipe.write(b'{"a":1}\n' * 10_000)
                if iteration == 20:
                    os.kill(os.getpid(), signal.SIGINT)

    writer = threading.Thread(target=write_records)
    writer.start()
    with pytest.raises(KeyboardInterrupt):
        load_contract("fields: { a: int8 }").admit("endless", out="out")
    writer.join()
    assert not list(Path().glob("*out*"))


def test_no_input_is_an_error_and_not_an_empty_table(load_contract: ContractLoader) -> None:
    with pytest.raises(indenture.IndentureError, match="no input"):
        load_contract("fields: { a: int8 }").admit([], out="out", overwrite=True)


def test_csv_options_override_the_contract(load_contract: ContractLoader) -> None:
    contract = load_contract("csv: { comment: '#' }\nfields: { id: int64, note: string }")
    Path("in.csv").write_text("# title\n1.000~a\nend\n")
    batch = contract.admit("in.csv", delimiter="~", header=False, skip_footer=1, thousands_separator=".")
    assert batch.main.select("id", "note").rows() == [(1000, "a")]
    with pytest.raises(indenture.IndentureError, match="`delimiter` can't be"):
        contract.admit("in.csv", delimiter="~~")
    with pytest.raises(TypeError, match="separator"):
        contract.admit("in.csv", separator="~")  # type: ignore[call-arg]
