"""Clouds that other libraries write are read alike."""

import json

import numpy as np


def test_numpy_arrays(command, tmp_path):
    points = np.random.default_rng(1).normal(size=(50, 3))
    np.save(tmp_path / "cloud.npy", points)
    info = json.loads(command("info", tmp_path / "cloud.npy", "--json"))
    assert (info["points"], info["min"], info["max"]) == (50, list(points.min(0)), list(points.max(0)))
