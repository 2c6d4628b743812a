from collections.abc import Sequence
from os import PathLike
from typing import Literal, TypeAlias, TypedDict, final, type_check_only

import numpy as np
from numpy.typing import NDArray

from gaussmap._input import Input

__all__ = [
    "VERSION",
    "Classifier",
    "Outcome",
    "Scan",
    "cluster",
    "command",
    "decode",
    "detect",
    "distances",
    "fit",
    "generate",
    "load",
    "normals",
    "read",
    "restore",
]

VERSION: str

_Points: TypeAlias = NDArray[np.float64] | NDArray[np.float32]
_Answer: TypeAlias = tuple[str, float, list[float]]
_Parts: TypeAlias = tuple[NDArray[np.float64], NDArray[np.uint8], _Details]

@type_check_only
class _Details(TypedDict):
    fields: list[tuple[str, str]]
    stations: list[tuple[list[float], int, int]]
    crs: str | None
    units: str | None
    geographic: bool
    format: str
    paths: Sequence[PathLike[str]]
    las_header: bytes | None

@type_check_only
class _Changes(TypedDict):
    points: int | None
    sampling: str | None
    noise: float | None
    outliers: float | None
    warp: float | None
    rounding: float | None
    seed: int | None

@final
class Scan:
    def __new__(
        cls,
        points: _Points,
        attributes: NDArray[np.uint8],
        details: _Details,
        partial: bool,
        units: str | None,
        threads: int | None,
    ) -> Scan: ...
    @staticmethod
    def read(paths: Sequence[str], attributes: bool, units: str | None, threads: int | None) -> Scan: ...
    @property
    def partial(self) -> bool: ...
    def points(self) -> NDArray[np.float64]: ...
    def parts(self) -> _Parts: ...

@final
class Outcome:
    @property
    def scan(self) -> Scan: ...
    def save(self, paths: Sequence[str]) -> None: ...
    def text(self, extension: str) -> str: ...
    def table(self) -> str: ...
    def labels(self) -> NDArray[np.int32]: ...
    def distances(self) -> NDArray[np.float64]: ...
    def normals(self) -> NDArray[np.float32]: ...
    def sample(self, points: int | None, seed: int) -> Outcome: ...

@final
class Classifier:
    def __new__(cls, content: bytes) -> Classifier: ...
    def encode(self) -> bytes: ...
    @staticmethod
    def load(path: str) -> Classifier: ...
    def save(self, path: str, threshold: float) -> None: ...
    @staticmethod
    def train(
        lesson: str | tuple[Sequence[str | Scan], Sequence[str]],
        method: str,
        scale_free: bool,
        bins: int | None,
        threads: int | None,
    ) -> Classifier: ...
    def classify(self, objects: Sequence[str | Scan], threads: int | None) -> list[_Answer]: ...
    def classify_scene(
        self, input: Input, threshold: float
    ) -> list[tuple[_Answer, list[list[float]], NDArray[np.intp]]]: ...
    @property
    def classes(self) -> list[str]: ...
    @property
    def threshold(self) -> float: ...
    @property
    def method(self) -> tuple[Literal["joint", "paper"], bool, int | None]: ...

def read(paths: Sequence[str], threads: int | None) -> _Parts: ...
def detect(
    input: Input,
    shapes: Sequence[str] | None,
    tolerance: float | None,
    min_points: int | None,
    method: str,
    seed: int,
) -> Outcome: ...
def fit(input: Input, kind: str, radius: float | None) -> Outcome: ...
def cluster(input: Input, method: str, seed: int) -> Outcome: ...
def normals(input: Input) -> Outcome: ...
def generate(scene: str, changes: _Changes, threads: int | None) -> Outcome: ...
def load(path: str) -> Outcome: ...
def decode(json: str) -> Outcome: ...
def restore(scan: Scan, json: str, labels: NDArray[np.int32]) -> Outcome: ...
def distances(surface: str, points: _Points) -> NDArray[np.float64]: ...
def command(arguments: Sequence[str]) -> int: ...
