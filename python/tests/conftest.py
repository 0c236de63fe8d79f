"""The tests run on the installed package, and compare it with the command that cargo built."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

import indenture

ROOT = Path(__file__).resolve().parents[2]
COMMAND = os.environ.get("INDENTURE", ROOT / "target/debug/indenture")

CommandRunner = Callable[..., str]
ContractLoader = Callable[[str], indenture.Contract]


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    shutil.copytree(ROOT / "contracts", tmp_path / "contracts")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run_command() -> CommandRunner:
    def run(*arguments: str | Path) -> str:
        process = subprocess.run([COMMAND, *arguments], capture_output=True, text=True, check=False)
        assert process.returncode in (0, 1), process.stderr
        return process.stdout

    return run


@pytest.fixture
def load_contract() -> ContractLoader:
    """Writes `t.yaml` with a body, and loads it."""

    def load(body: str) -> indenture.Contract:
        Path("t.yaml").write_text(f"contract: t\nversion: 1.0.0\n{body}", encoding="utf-8")
        return indenture.load("t.yaml")

    return load


@pytest.fixture(scope="session")
def spark(tmp_path_factory: pytest.TempPathFactory) -> Iterator[SparkSession]:
    """Two executors in processes of their own, with everything bound to loopback."""
    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="127.0.0.1", PYSPARK_PYTHON=sys.executable
    )
    home = tmp_path_factory.mktemp("spark")
    os.environ.update(SPARK_WORKER_DIR=str(home))
    settings: dict[str, bool | float | int | str | None] = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "3",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(home / "warehouse"),
        "spark.sql.execution.arrow.maxRecordsPerBatch": "100",
    }
    session = SparkSession.builder.master("local-cluster[2,1,2048]").config(map=settings).getOrCreate()
    yield session
    session.stop()


def run_examples(page: str) -> None:
    """Runs a manual page's Python as one program."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    examples = re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert examples
    exec(compile("".join(examples), page, "exec"), {})
