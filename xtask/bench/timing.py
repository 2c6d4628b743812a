"""Times whole processes and Python statements, and prints tables."""

import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

TIMED = """{setup}
import time
start = time.perf_counter(), time.process_time()
{statement}
print(time.perf_counter() - start[0], time.process_time() - start[1])
"""


class Seconds(NamedTuple):
    """On the clock, and of all threads on the processors."""

    clock: float
    processor: float

    def __str__(self) -> str:
        return f"{figure(self.clock)} ({figure(self.processor)})"

    def over(self, other: "Seconds") -> str:
        return f"{self.clock / other.clock:.2f} ({self.processor / other.processor:.2f})"


def figure(value: float) -> str:
    """Three digits, but none past the third decimal."""
    return f"{value:.{3 if value < 1 else 2 if value < 10 else 1}f}"


def least(times: Iterable[Seconds]) -> Seconds:
    return Seconds(*map(min, zip(*times, strict=True)))


def total(times: Iterable[Seconds]) -> Seconds:
    return Seconds(*map(sum, zip(*times, strict=True)))


def process(words: Sequence[str | Path], limit: float = 3600) -> Seconds:
    """Runs a program, for at most `limit` seconds. What it prints goes to the file `printed`."""
    with Path("printed").open("w") as printed, Path("warned").open("w") as warned:
        start = time.perf_counter()
        child = subprocess.Popen(words, stdout=printed, stderr=warned)
        alarm = threading.Timer(limit, child.kill)
        alarm.start()
        try:
            _, status, usage = os.wait4(child.pid, 0)
            clock = time.perf_counter() - start
        finally:
            alarm.cancel()
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise ChildProcessError(f"{words} ended with status {child.returncode}: {Path('warned').read_text()}")
    return Seconds(clock, usage.ru_utime + usage.ru_stime)


@dataclass
class Bench:
    """What is measured, and how. Each time is the least of `runs`."""

    release: Path
    runs: int
    sizes: list[int]
    cgal: Path

    def once(self, line: str) -> Seconds:
        """Runs gaussmap with these arguments."""
        return process([self.release / "gaussmap", *line.split()])

    def command(self, line: str) -> Seconds:
        return least(self.once(line) for _ in range(self.runs))

    def statement(self, setup: str, statement: str) -> Seconds:
        """Times a statement in a new interpreter, after its imports."""
        words = [sys.executable, "-c", TIMED.format(setup=setup, statement=statement)]
        return least(Seconds(*map(float, subprocess.check_output(words).split()[-2:])) for _ in range(self.runs))

    def peak_bytes(self, line: str) -> float:
        """NaN without GNU time. A direct child's peak would include the memory of this process."""
        if sys.platform != "linux" or not shutil.which("time"):
            return float("nan")
        process(["time", "--format=%M", "--output=peak", self.release / "gaussmap", *line.split()])
        return 1024 * float(Path("peak").read_text())


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in cells), "|", flush=True)


def header(*names: object) -> None:
    print()
    row(*names)
    print("|---" * len(names) + "|")
