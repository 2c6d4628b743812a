"""What all results share."""

import html
import os
from functools import cached_property

from gaussmap import _native
from gaussmap._input import Input
from gaussmap._points import Path

FRAME = '<iframe title="gaussmap report" style="width: 100%; height: 720px; border: 0" srcdoc="{}"></iframe>'


class Result:
    """A result that can be saved. `str` gives the table that the command prints."""

    _outcome: _native.Outcome

    def save(self, path: Path, *more: Path) -> None:
        """Writes one or more files, all or none. Each extension chooses its file's content, as for the command.

        Raises:
            OSError: A file cannot be written.
            ValueError: An extension is unknown, or a path is one of the inputs.
        """
        self._outcome.save([os.fsdecode(one) for one in (path, *more)])

    def __str__(self) -> str:
        return self._outcome.table().rstrip()


class Report(Result):
    """A result that shows its report in a notebook."""

    def _repr_html_(self) -> str:
        return FRAME.format(html.escape(self._outcome.text("html")))


class Repeatable(Result):
    """A result that is pickled with its values and its input. To be saved after that, it is worked out again."""

    _input: Input
    _VALUES: tuple[str, ...]

    def _run(self) -> _native.Outcome:
        raise NotImplementedError

    @cached_property
    def _outcome(self) -> _native.Outcome:  # type: ignore[override]
        return self._run()

    def __getstate__(self) -> dict[str, object]:
        state = {name: getattr(self, name) for name in (*self.__dict__, *self._VALUES)}
        state.pop("_outcome", None)
        return state
