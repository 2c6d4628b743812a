"""What the Python tests of all crates share. `cargo xtask test` runs them, and `--python PATTERN` only some."""

import os
import subprocess
from pathlib import Path

import pytest

TARGET = Path(__file__).parents[1] / os.environ.get("CARGO_TARGET_DIR", "target")


@pytest.fixture(scope="session")
def command():
    """Runs `gaussmap` with the given arguments, requires success, and gives its standard output."""

    def run(*arguments):
        line = [TARGET / "debug" / "gaussmap", *map(str, arguments)]
        done = subprocess.run(line, capture_output=True, encoding="utf-8", check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
