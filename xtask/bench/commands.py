"""The time of every command and every output format."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from .timing import Bench, Seconds, header, row

CLASSES = ("house", "coupling", "cone-cylinder")
SAMPLES = 4
CLOUD_FORMATS = ("ply", "las", "laz")
MODEL_FORMATS = ("json", "gmap", "csv", "step", "dxf", "obj", "html")


def save_pipe(count: int) -> None:
    """Writes `pipe.npy`: a cloud that is one cylinder."""
    around, along, off = np.random.default_rng(0).uniform([0, 0, 0.99], [3, 5, 1.01], (count, 3)).T
    np.save("pipe.npy", np.c_[off * np.cos(around), off * np.sin(around), along])


def prepare(bench: Bench, count: int) -> None:
    """Writes the inputs. The samples for recognition hold `count` points between them."""
    bench.once(f"generate office --points {count} -o scan.ply")
    bench.once("detect scan.ply -o model.gmap")
    save_pipe(count)
    each = count // (len(CLASSES) * SAMPLES)
    for name in CLASSES:
        Path("things", name).mkdir(parents=True, exist_ok=True)
        for seed in range(SAMPLES):
            bench.once(f"generate {name} --points {each} --seed {seed} -o things/{name}/{seed}.ply")


def command_lines(count: int) -> Iterator[str]:
    yield from ("info scan.ply", "detect scan.ply", "fit cylinder pipe.npy", "normals scan.ply -o out.npy")
    yield from (f"cluster scan.ply --method {method}" for method in ("gmm", "em", "mcmc"))
    yield f"generate office --points {count} -o out.ply"
    yield f"export model.gmap --points {count} -o out.ply"
    yield from ("train things -o out.classifier", "evaluate things", "describe things -o out.csv")
    yield from ("classify out.classifier scan.ply", "classify out.classifier scan.ply --scene")


def output_lines() -> Iterator[str]:
    yield "detect scan.ply"
    yield from (f"detect scan.ply -o out.{extension}" for extension in (*MODEL_FORMATS, "npy", *CLOUD_FORMATS))
    yield from (f"normals scan.ply -o out.{extension}" for extension in ("npy", "csv", "xyz", *CLOUD_FORMATS))


def tabulate(bench: Bench, lines: Callable[[int], Iterator[str]]) -> None:
    rows: dict[str, list[Seconds]] = {}
    for count in bench.sizes:
        prepare(bench, count)
        for line in lines(count):
            rows.setdefault(line.replace(str(count), "N"), []).append(bench.command(line))
    header("Seconds, by number of points", *bench.sizes)
    for line, times in rows.items():
        row(f"`{line}`", *times)


def commands(bench: Bench) -> None:
    """the time of every command"""
    tabulate(bench, command_lines)


def outputs(bench: Bench) -> None:
    """the time with every output format"""
    tabulate(bench, lambda _: output_lines())
