"""Normals, and how far they can be trusted."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gaussmap import _native
from gaussmap._input import Choices, Input, Source
from gaussmap._result import Repeatable

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Normals(Repeatable):
    """A normal for each row of the input; NaN where there is none. NumPy takes it as its `directions`.

    It saves as `.ply`, `.las`, `.laz`, `.npy`, `.csv` or `.xyz`.
    """

    _VALUES = ("_table",)

    def __init__(self, source: Input) -> None:
        self._input = source
        self._outcome = self._run()

    def _run(self) -> _native.Outcome:
        return _native.normals(self._input)

    @cached_property
    def _table(self) -> NDArray[np.float32]:
        return self._outcome.normals()

    @property
    def directions(self) -> NDArray[np.float32]:
        """Unit vectors, N × 3. They face the sensor if its position is known; otherwise their signs mean nothing."""
        return self._table[:, :3]

    @property
    def sigma_deg(self) -> NDArray[np.float32]:
        """The standard error of each direction."""
        return self._table[:, 3]

    @property
    def spacing(self) -> NDArray[np.float32]:
        """The usual distance between points around each one."""
        return self._table[:, 4]

    @property
    def noise(self) -> NDArray[np.float32]:
        """The standard deviation of the points about their surface, around each one."""
        return self._table[:, 5]

    def __len__(self) -> int:
        return len(self._table)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.directions, dtype) if copy else np.asarray(self.directions, dtype)

    def __repr__(self) -> str:
        return f"<Normals: {np.isfinite(self.sigma_deg).sum()} for {len(self)} records>"


def normals(cloud: Source, **choices: Unpack[Choices]) -> Normals:
    """Estimates a normal for each point, from a neighbourhood as wide as the noise calls for and the edges allow.

    Args:
        cloud: As for `detect`, as are `crop`, `classes`, `units` and `threads`.
    """
    return Normals(Input.of(cloud, choices))
