"""Plain records, filled from the JSON that the command writes."""

from dataclasses import fields
from typing import Any, ClassVar, TypeVar

import numpy as np

R = TypeVar("R", bound="Record")


class Record:
    """A frozen dataclass that compares by value, arrays included, and prints briefly."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @classmethod
    def _from_json(cls: type[R], data: dict[str, Any], **parts: object) -> R:
        """Lists of numbers become arrays. `parts` stand in for the values of the same names."""
        values = {**data, **parts}
        given = {field.name: values[field.name] for field in fields(cls) if field.name in values}
        return cls(**{name: np.array(value) if isinstance(value, list) else value for name, value in given.items()})

    def to_dict(self) -> dict[str, Any]:
        """Its fields as plain lists, numbers and strings, without those that are `None`."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: _plain(value) for name, value in values.items() if value is not None}

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and isinstance(other, Record) and other.to_dict() == self.to_dict()

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        values = [(field.name, getattr(self, field.name)) for field in fields(self) if field.repr]
        shown = ", ".join(f"{name}={_brief(value)}" for name, value in values if value is not None)
        return f"{type(self).__name__}({shown})"


def _plain(value: object) -> object:
    if isinstance(value, Record):
        return value.to_dict()
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray) else value


def _brief(value: object) -> str:
    if isinstance(value, np.ndarray):
        if value.ndim > 1:
            return f"<{len(value)} corners>"
        # Components far below the largest are noise.
        return f"[{', '.join(_brief(0 if abs(x) < 1e-9 * abs(value).max() else x) for x in value.tolist())}]"
    if isinstance(value, float):
        # Survey coordinates keep their millimetres.
        return f"{value:.3f}" if abs(value) >= 10 else f"{value:.4g}"
    return repr(value)
