"""A cloud with all that its files hold."""

from __future__ import annotations

import pathlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gaussmap import _native
from gaussmap._points import Floats, Path, as_paths, as_points

if TYPE_CHECKING:
    from gaussmap._native import _Details, _Parts


@dataclass(frozen=True)
class Station:
    """A place from which a run of records was measured.

    Attributes:
        position: The sensor's position, in the cloud's coordinates.
        records: Rows of the cloud's points.
    """

    position: tuple[float, ...]
    records: range


@dataclass(eq=False, repr=False)
class Cloud:
    """Points, and what is known about them. NumPy takes it as its `points`.

    Attributes:
        points: N × 3, a row for each record of the input. An invalid record keeps its row, as NaN.
        attributes: A structured array of N rows, such as `attributes["intensity"]`; `None` if there are none.
        stations: Where the records were measured from, in the order of their rows.
        crs: The coordinate reference system, as the file states it.
        units: The unit of length, as the file states it.
        geographic: Whether x and y are longitude and latitude, in which no shapes can be measured.
        format: The file format, in words.
        paths: The files that it was read from. Results refuse to overwrite them.
        las_header: Of a cloud from LAS, the layout and scale with which it is written again.
    """

    points: Floats
    attributes: NDArray[np.void] | None = None
    stations: list[Station] = field(default_factory=list)
    crs: str | None = None
    units: str | None = None
    geographic: bool = False
    format: str = ""
    paths: list[pathlib.Path] = field(default_factory=list)
    las_header: bytes | None = None

    def __len__(self) -> int:
        return len(self.points)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.points, dtype) if copy else np.asarray(self.points, dtype)

    def __repr__(self) -> str:
        names = () if self.attributes is None else self.attributes.dtype.names or ()
        facts = [f"{len(self)} records", self.format, self.units and f"in {self.units}", ", ".join(names)]
        return f"<Cloud: {'; '.join(filter(None, facts))}>"


def read(paths: Path | Iterable[Path], *, threads: int | None = None) -> Cloud:
    """Reads one file, or several as one cloud in the order given.

    The formats are PLY, PCD, LAS, LAZ, COPC, E57, PTS, PTX, columns of text, NPY, OBJ, OFF and STL.

    Raises:
        OSError: A file cannot be opened.
        ValueError: A file is damaged or is not a cloud. The message gives the position.
    """
    names = as_paths(paths) or (as_paths(list(paths)) if isinstance(paths, Iterable) else None)
    if not names:
        raise TypeError("expected a path, or one or more paths")
    points, records, details = _native.read(names, threads)
    return Cloud(
        points,
        records.view(details["fields"]) if details["fields"] else None,
        [Station(tuple(position), range(start, stop)) for position, start, stop in details["stations"]],
        details["crs"],
        details["units"],
        details["geographic"],
        details["format"],
        [pathlib.Path(path) for path in details["paths"]],
        details["las_header"],
    )


def take_apart(cloud: Cloud) -> _Parts:
    """A cloud as the compiled module takes it."""
    fields: list[tuple[str, str]] = []
    records = np.empty(0, np.uint8)
    if cloud.attributes is not None:
        layout = cloud.attributes.dtype
        if layout.names is None:
            raise TypeError("the attributes must be a structured array, with a name for each field")
        fields = [(name, layout[name].newbyteorder("<").str) for name in layout.names]
        records = np.ascontiguousarray(cloud.attributes, fields).view(np.uint8).ravel()
    details: _Details = {
        "fields": fields,
        "stations": [(list(s.position), s.records.start, s.records.stop) for s in cloud.stations],
        "crs": cloud.crs,
        "units": cloud.units,
        "geographic": cloud.geographic,
        "format": cloud.format,
        "paths": cloud.paths,
        "las_header": cloud.las_header,
    }
    points: Any = as_points(cloud.points)
    return points, records, details
