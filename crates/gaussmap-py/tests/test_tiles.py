import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gaussmap

OUTPUTS = ["model.json", "labels.npy", "labelled.laz", "report.html"]


def test_files_beyond_the_memory_give_what_the_command_gives(scan, found, tmp_path, monkeypatch):
    outputs = [word for name in OUTPUTS for word in ("-o", tmp_path / name)]
    command = [sys.executable, "-m", "gaussmap", "detect", scan, "--max-memory=1MB", "--units=mm", *outputs]
    subprocess.run(command, check=True, capture_output=True, cwd=Path(gaussmap.__file__).parents[1])

    monkeypatch.chdir(scan.parent)
    with pytest.warns(UserWarning, match="taking it as mm"):
        tiled = gaussmap.detect(scan.name, max_memory="1MB", units="mm")
    (tmp_path / "python").mkdir()
    monkeypatch.chdir(tmp_path / "python")
    assert not np.array_equal(tiled.labels, found.labels)
    for result in (tiled, pickle.loads(pickle.dumps(tiled))):
        result.save(*OUTPUTS)
        assert all(Path(name).read_bytes() == (tmp_path / name).read_bytes() for name in OUTPUTS)
        assert np.array_equal(result.labels, np.load(tmp_path / "labels.npy"))
        assert np.array_equal(result.points, found.points)
        on_first = result.labels == 0
        assert np.array_equal(result.distances[on_first], result[0].distance(found.points[on_first]))


def test_a_file_that_has_changed_is_not_labelled(truth, tmp_path):
    np.save(tmp_path / "scan.npy", truth.points)
    os.utime(tmp_path / "scan.npy", (0, 0))
    tiled = gaussmap.detect(tmp_path / "scan.npy", max_memory=1_000_000)
    np.save(tmp_path / "scan.npy", truth.points[::-1])
    with pytest.raises((OSError, ValueError), match="has changed"):
        tiled.save(tmp_path / "labelled.ply")
    assert len(tiled.labels) == len(truth.points)


def test_a_limit_on_memory_is_refused_for_an_array(truth):
    with pytest.raises(ValueError, match="is for files"):
        gaussmap.detect(truth.points, max_memory="2GB")
