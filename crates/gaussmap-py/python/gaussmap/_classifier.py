"""Recognition of whole objects, in the style of scikit-learn."""

from __future__ import annotations

import copyreg
import importlib
import inspect
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gaussmap import _native
from gaussmap._input import Choices, Input, Source
from gaussmap._points import PATH_TYPES, Floats, Path
from gaussmap._record import Record

if TYPE_CHECKING:
    from typing_extensions import Unpack


class NotFittedError(ValueError, AttributeError):
    """A classifier was used before it had learnt anything."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Verdict(Record):
    """What a classifier says of one object.

    Attributes:
        label: The object's class; `None` if it is unknown.
        score: How well it fits `nearest`, from 0 to 1.
        nearest: The class that it is most like, even if it is unknown.
    """

    label: Any
    score: float
    nearest: Any


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SceneObject(Verdict):
    """One object of a scene.

    Attributes:
        position: The middle of the box from `min` to `max`, which holds its points.
        rows: The indices of those points.
    """

    position: Floats
    min: Floats = field(repr=False)
    max: Floats = field(repr=False)
    rows: NDArray[np.intp] = field(repr=False)


class Classifier:
    """Names whole objects, from histograms of the angles between pairs of their normals.

    It works with scikit-learn's cross-validation and searches, but does not need that package. Wherever `X` stands, it
    is a sequence of clouds, one for each object: paths, arrays, or anything else that `detect` takes.

    Args:
        method: "joint" uses the angles, distance and convexity of pairs; "paper", Jones and Aoun's, angles alone.
        scale_free: Ignore size, where a class comes in many sizes or the clouds have no true scale.
        bins: The bins of each angle, for "paper". By default, 6.
        threshold: The least score of a known object; with 0 nothing is unknown. By default it is learnt.
        unknown: What `predict` gives for an unknown object. By default, -1 among numbers and otherwise "unknown".
        threads: How many threads to use; by default, all cores.

    Attributes:
        classes_: The classes that it has learnt, ascending.
    """

    _estimator_type = "classifier"
    classes_: NDArray[Any]

    def __init__(
        self,
        method: Literal["joint", "paper"] = "joint",
        *,
        scale_free: bool = False,
        bins: int | None = None,
        threshold: float | None = None,
        unknown: object = None,
        threads: int | None = None,
    ) -> None:
        self.method, self.scale_free, self.bins = method, scale_free, bins
        self.threshold, self.unknown, self.threads = threshold, unknown, threads

    def fit(self, X: Iterable[Source] | Path, y: ArrayLike | None = None) -> Classifier:
        """Learns the classes `y` of the objects `X`. Without `y`, `X` is a folder, laid out as DIR/CLASS/FILE."""
        lesson: str | tuple[list[str | _native.Scan], list[str]]
        if isinstance(X, PATH_TYPES) and y is None:
            lesson = os.fsdecode(X)
        elif np.ndim(labels := np.asarray(y)) == 1:
            lesson = _objects(X), [str(label) for label in labels]
        else:
            raise ValueError("y must have a class for each object, unless X is a folder laid out as DIR/CLASS/FILE")
        self._learnt = _native.Classifier.train(lesson, self.method, self.scale_free, self.bins, self.threads)
        self.classes_ = np.array(self._learnt.classes) if y is None else np.unique(np.asarray(y))
        return self

    def predict(self, X: Iterable[Source]) -> NDArray[Any]:
        """The class of each object, or `unknown`."""
        verdicts = [self._verdict(answer) for answer in self._answers(X)]
        numeric = self.classes_.dtype.kind in "biuf"
        unknown = (-1 if numeric else "unknown") if self.unknown is None else self.unknown
        labels = [unknown if verdict["label"] is None else verdict["label"] for verdict in verdicts]
        return np.array(labels, None if numeric == isinstance(unknown, int | float) else object)

    def decision_function(self, X: Iterable[Source]) -> Floats:
        """For each object and each of `classes_`, about 1 if it is of that class and otherwise about 0.

        With two classes there is one number for each object, positive for the second class, as scikit-learn expects.
        """
        rows = [outputs for _, _, outputs in self._answers(X)]
        order = [self._learnt.classes.index(str(label)) for label in self.classes_]
        outputs: Floats = np.reshape(rows, (-1, len(order)))[:, order]
        return outputs[:, 1] - outputs[:, 0] if len(order) == 2 else outputs

    def score(self, X: Iterable[Source], y: ArrayLike) -> float:
        """The share of the objects that `predict` gets right."""
        return float(np.mean(self.predict(X) == np.asarray(y)))

    def classify(self, cloud: Source) -> Verdict:
        """The class and the score of one object."""
        return Verdict(**self._verdict(self._answers([cloud])[0]))

    def classify_scene(self, cloud: Source, **choices: Unpack[Choices]) -> list[SceneObject]:
        """Takes away floors, tables and walls, and names each object that remains. The largest comes first."""
        found = self._fitted().classify_scene(Input.of(cloud, {"threads": self.threads, **choices}), self.threshold_)
        return [
            SceneObject(
                **self._verdict(answer), position=np.array(at), min=np.array(low), max=np.array(high), rows=rows
            )
            for answer, (at, low, high), rows in found
        ]

    @property
    def threshold_(self) -> float:
        """The least score of a known object: `threshold`, or else the one that was learnt."""
        learnt = self._fitted()
        return learnt.threshold if self.threshold is None else self.threshold

    def save(self, path: Path) -> None:
        """Writes a file for `load` and for `gaussmap classify`. Classes are stored as text."""
        self._fitted().save(os.fsdecode(path), self.threshold_)

    @classmethod
    def load(cls, path: Path) -> Classifier:
        """Reads a file that `save` or `gaussmap train` wrote."""
        learnt = _native.Classifier.load(os.fsdecode(path))
        method, scale_free, bins = learnt.method
        classifier = cls(method, scale_free=scale_free, bins=bins)
        classifier._learnt, classifier.classes_ = learnt, np.array(learnt.classes)
        return classifier

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The arguments that it was made with."""
        return {name: getattr(self, name) for name in inspect.signature(Classifier).parameters}

    def set_params(self, **parameters: object) -> Classifier:
        """Changes some of those arguments."""
        if unknown := parameters.keys() - self.get_params().keys():
            raise ValueError(f"a classifier has no parameter {min(unknown)!r}")
        vars(self).update(parameters)
        return self

    def __sklearn_tags__(self) -> Any:
        utils = importlib.import_module("sklearn.utils")
        return utils.Tags("classifier", utils.TargetTags(required=True), classifier_tags=utils.ClassifierTags())

    def __repr__(self) -> str:
        defaults = Classifier().get_params()
        changed = [f"{name}={value!r}" for name, value in self.get_params().items() if value != defaults[name]]
        return f"Classifier({', '.join(changed)})"

    def _fitted(self) -> _native.Classifier:
        """What has been learnt, if it is ready for use."""
        if not hasattr(self, "_learnt"):
            raise NotFittedError("the classifier has learnt nothing yet; call fit, or Classifier.load")
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise ValueError(f"a threshold is from 0 to 1, not {self.threshold}")
        return self._learnt

    def _answers(self, X: Iterable[Source]) -> list[_native._Answer]:
        return self._fitted().classify(_objects(X), self.threads)

    def _verdict(self, answer: _native._Answer) -> dict[str, Any]:
        name, score, _ = answer
        nearest = self.classes_.tolist()[[str(label) for label in self.classes_].index(name)]
        return {"label": nearest if score >= self.threshold_ else None, "score": score, "nearest": nearest}


def _objects(X: Iterable[Source] | Path) -> list[str | _native.Scan]:
    if isinstance(X, PATH_TYPES) or (isinstance(X, np.ndarray) and X.ndim == 2):
        raise TypeError("X is a sequence of clouds, one for each object; for a single one, pass [cloud]")
    return [os.fsdecode(one) if isinstance(one, PATH_TYPES) else Input.of(one, {}).scan for one in X]


copyreg.pickle(_native.Classifier, lambda learnt: (_native.Classifier, (learnt.encode(),)))
