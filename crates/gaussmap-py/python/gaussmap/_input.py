"""What a job works on."""

from __future__ import annotations

import copyreg
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from gaussmap import _native
from gaussmap._cloud import Cloud, take_apart
from gaussmap._points import Path, PointsLike, as_paths
from gaussmap._shapes import Kind

Source: TypeAlias = Path | Iterable[Path] | Cloud | PointsLike
Units: TypeAlias = Literal["m", "mm", "cm", "km", "in", "ft", "us-ft"]
Options: TypeAlias = tuple[list[Kind] | None, float | None, int | None, str, int]
"""The shapes, tolerance, min_points, method and seed of `detect`."""


class Choices(TypedDict, total=False):
    """What every job on a cloud may be told: see `detect`."""

    crop: ArrayLike | None
    classes: int | Iterable[int] | None
    units: Units | None
    threads: int | None


@dataclass(frozen=True)
class Input:
    """A scan, and which of its points to work on."""

    scan: _native.Scan
    crop: list[float] | None
    classes: list[int]
    threads: int | None

    @staticmethod
    def of(source: Source, choices: Choices) -> Input:
        """Reads or copies `source`."""
        box, classes = selection(choices)
        units, threads = choices.get("units"), choices.get("threads")
        if isinstance(source, Iterator):
            source = list(source)
        if paths := as_paths(source):
            scan = _native.Scan.read(paths, bool(classes), units, threads)
        else:
            cloud = source if isinstance(source, Cloud) else Cloud(source, _classification(source) if classes else None)  # type: ignore[arg-type]
            scan = _native.Scan(*take_apart(cloud), False, units, threads)
        return Input(scan, box, classes, threads)


@dataclass(frozen=True)
class Job:
    """Detection in files, which may be larger than the memory."""

    paths: list[str]
    max_memory: str | None
    shapes: list[Kind] | None
    tolerance: float | None
    min_points: int | None
    method: str
    seed: int
    crop: list[float] | None
    classes: list[int]
    units: str | None
    threads: int | None

    @staticmethod
    def of(paths: list[str], max_memory: str | int | None, options: Options, choices: Choices) -> Job:
        memory = None if max_memory is None else str(max_memory)
        return Job(paths, memory, *options, *selection(choices), choices.get("units"), choices.get("threads"))

    def run(self) -> _native.Outcome:
        """Does all of it in this process."""
        return _native.Tiling(self).at_once()


def selection(choices: Choices) -> tuple[list[float] | None, list[int]]:
    """The box and the classes to work on."""
    if unknown := choices.keys() - Choices.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    crop, wanted = choices.get("crop"), choices.get("classes")
    classes = [] if wanted is None else list(wanted) if isinstance(wanted, Iterable) else [wanted]
    if not all(number in range(256) for number in classes):
        raise ValueError(f"classes are whole numbers from 0 to 255, not {wanted!r}")
    return None if crop is None else np.ravel(crop).astype(float).tolist(), [int(number) for number in classes]


def _classification(source: PointsLike) -> Any:
    """The classes of a laspy cloud or of a table, as a cloud's attributes."""
    found = getattr(source, "classification", None)
    return None if found is None else np.array(found, np.uint8).view([("classification", np.uint8)])


copyreg.pickle(_native.Scan, lambda scan: (_native.Scan, (*scan.parts(), scan.partial, None, None)))
