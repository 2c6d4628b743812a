"""What the Python tests of all crates share. `cargo xtask test` runs them, and `--python PATTERN` only some."""

import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def built():
    """The folder in which cargo has put the command and the libraries."""
    return Path(__file__).parents[1] / os.environ.get("CARGO_TARGET_DIR", "target") / "debug"


@pytest.fixture(scope="session")
def command(built):
    """Runs `gaussmap` with the given arguments, requires success, and gives its standard output."""

    def run(*arguments):
        line = [built / "gaussmap", *map(str, arguments)]
        done = subprocess.run(line, capture_output=True, encoding="utf-8", check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
