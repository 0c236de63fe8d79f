"""Builds the programs that are timed."""

import json
import subprocess
from pathlib import Path

from harness import ROOT, BenchmarkError


def build_executable(program: str, options: list[str]) -> Path:
    command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics", *options]
    process = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=False)
    if process.returncode != 0:
        raise BenchmarkError(f"the release build of {program} failed")
    messages = map(json.loads, process.stdout.splitlines())
    return next(
        Path(message["executable"])
        for message in messages
        if message.get("executable") and message["target"]["name"] == program
    )
