"""Detection in a survey of many files, on the workers of a Dask cluster. It needs `pip install gaussmap[dask]`."""

from __future__ import annotations

import os
import pathlib
import warnings
from collections.abc import Iterable, Sequence
from operator import getitem
from typing import TYPE_CHECKING, Any, Literal
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

from gaussmap import _native
from gaussmap._detection import Model, as_kinds
from gaussmap._input import Choices, Job
from gaussmap._points import Path, as_paths
from gaussmap._shapes import Kind

if TYPE_CHECKING:
    from distributed import Client, Future
    from typing_extensions import Unpack

__all__ = ["SurveyModel", "detect"]


class SurveyModel(Model):
    """A model with the labels of a survey, whose points stay in their files."""

    labels: NDArray[np.int32] | None
    """For each record of the files, in their order, its shape's id, or -1. `None` if they were not asked for."""

    def __init__(self, json: str, labels: NDArray[np.int32] | None) -> None:
        super().__init__(_native.decode(json))
        self.labels = labels

    def save(self, path: Path, *more: Path) -> None:
        """Writes the model. Outputs that hold a value for each point are refused, since the points are not here."""
        for name in map(os.fsdecode, (path, *more)):
            if name.lower().endswith((".ply", ".las", ".laz", ".xyz", ".npy")):
                advice = "use its `labels`, or `gaussmap.detect` with the same `max_memory`"
                raise ValueError(f"{name}: a survey's model does not hold its points; {advice}")
        super().save(path, *more)

    def __reduce__(self) -> tuple[Any, ...]:
        return SurveyModel, (self._outcome.text("json"), self.labels)


def detect(
    paths: Path | Iterable[Path],
    client: Client,
    *,
    max_memory: str | int | None = None,
    labels: bool = True,
    shapes: Kind | Iterable[Kind] | None = None,
    tolerance: float | None = None,
    min_points: int | None = None,
    method: Literal["em", "mcmc"] = "em",
    seed: int = 0,
    **choices: Unpack[Choices],
) -> SurveyModel:
    """Finds the shapes that `gaussmap detect --max-memory` finds in the same files, to the last digit.

    Args:
        paths: Files that are one cloud, or a folder, whose LAS and LAZ files are taken in the order of their names.
            Every worker must see them at the same paths.
        client: The cluster. What a lost worker held is worked out again by the others.
        max_memory: The memory of one task, such as "2GB". It sets the size of the tiles. The default is "8GB".
        labels: Whether to fetch the labels, which take 12 bytes a point here while they are put in order.
        shapes: As for `gaussmap.detect`, as are all other arguments. `threads` counts for each task.

    Raises:
        OSError: A file cannot be opened.
        ValueError: The input or an option is wrong.
    """
    job = Job.of(_files(paths), max_memory, (as_kinds(shapes), tolerance, min_points, method, seed), choices)
    _native.Tiling(job)  # A wrong option fails here, before any work.

    def step(name: str, *arguments: object) -> Any:
        # A new key, or a file that has changed would be taken for one that is known.
        return client.submit(_run, job, name, *arguments, key=f"{name}-{uuid4().hex}")

    def item(pair: Future[Any], index: int) -> Any:
        return client.submit(getitem, pair, index)

    frame, messages = step("describe").result()
    for message in messages:
        warnings.warn(message, stacklevel=2)
    planned = step("plan", [step("count", file) for file in range(len(job.paths))]).result()
    if planned is None:
        whole = step("whole", frame)
        found = np.frombuffer(item(whole, 1).result(), np.int32).copy() if labels else None
        return SurveyModel(item(whole, 0).result(), found)

    plan, count, reached = planned
    tiles = range(count)
    parts: list[list[Future[bytes]]] = [[] for _ in tiles]
    owners = []
    for file, near in enumerate(reached):
        split = step("split", plan, file)
        owners += [item(split, 0)] if labels else []
        for tile in near:
            parts[tile].append(client.submit(_part, split, tile))
    plan = step("with_noise", plan, [step("noise", parts[tile]) for tile in step("gauges", plan).result()])
    detected = [step("detect", plan, tile, parts[tile]) for tile in tiles]
    first_labels = [item(pair, 1) for pair in detected]
    merger = step("merge", plan, [item(pair, 0) for pair in detected])
    draft = step("draft", merger, [step("pick", merger, tile, parts[tile], first_labels[tile]) for tile in tiles])
    labelled = [step("label", plan, draft, tile, parts[tile], first_labels[tile]) for tile in tiles]
    json, ids = step("finish", plan, draft, [item(pair, 1) for pair in labelled], frame).result()
    if not labels:
        return SurveyModel(json, None)
    owned = [item(pair, 0).result() for pair in labelled]
    return SurveyModel(json, _weave((future.result() for future in owners), reached, owned, ids))


def _files(paths: Path | Iterable[Path]) -> list[str]:
    named = as_paths(paths if isinstance(paths, str | bytes | os.PathLike) else list(paths))
    if not named:
        raise ValueError("expected a folder, or the paths of one or more files")
    files = []
    for path in (pathlib.Path(name).absolute() for name in named):
        if not path.is_dir():
            files.append(path)
        elif held := [file for file in path.iterdir() if file.suffix.lower() in (".las", ".laz")]:
            files += sorted(held)
        else:
            raise ValueError(f"{path}: the folder has no .las or .laz files; name other files one by one")
    return [str(file) for file in files]


def _run(job: Job, name: str, *arguments: object) -> object:
    return getattr(_native.Tiling(job), name)(*arguments)


def _part(split: tuple[bytes, dict[int, bytes]], tile: int) -> bytes:
    return split[1].get(tile, b"")


def _weave(
    owners: Iterable[bytes], reached: Sequence[Sequence[int]], owned: Sequence[bytes], ids: bytes
) -> NDArray[np.int32]:
    """Puts the labels that each tile has `owned` in the order of the files, as final `ids`."""
    final = np.append(np.frombuffer(ids, np.int32), np.int32(-1))
    left = [np.frombuffer(labels, np.int32) for labels in owned]
    files = []
    for packed, near in zip(owners, reached, strict=True):
        owner = np.frombuffer(packed, np.uint32)
        files.append(np.full(len(owner), -1, np.int32))
        for tile in near:
            records = np.flatnonzero(owner == tile)
            files[-1][records], left[tile] = final[left[tile][: len(records)]], left[tile][len(records) :]
    return np.concatenate(files)
