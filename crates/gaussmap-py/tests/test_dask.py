import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import laspy
import numpy as np
import pytest
from distributed import Client, LocalCluster, WorkerPlugin

import gaussmap
import gaussmap.dask


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A scene in three LAZ files side by side."""
    folder = tmp_path_factory.mktemp("survey")
    gaussmap.generate("demo", points=80_000).save(folder / "all.las")
    whole = laspy.read(folder / "all.las")
    (folder / "all.las").unlink()
    for index, rows in enumerate(np.array_split(np.argsort(whole.y), 3)):
        laspy.LasData(whole.header, whole.points[rows]).write(folder / f"{index}.laz")
    return folder


@pytest.fixture
def client(tmp_path):
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options, local_directory=tmp_path) as cluster, Client(cluster) as client:
        yield client


def assert_same_as_the_command(found, folder, tmp_path, *options):
    outputs = ["-o", tmp_path / "model.json", "-o", tmp_path / "labels.npy"]
    command = [sys.executable, "-m", "gaussmap", "detect", *sorted(folder.iterdir()), *outputs, *options]
    subprocess.run(command, check=True, capture_output=True, cwd=Path(gaussmap.__file__).parents[1])
    assert len(found) > 0
    assert found.to_dict() == json.loads((tmp_path / "model.json").read_text())
    assert np.array_equal(found.labels, np.load(tmp_path / "labels.npy"))


def test_it_finds_what_the_command_finds(folder, client, tmp_path):
    found = gaussmap.dask.detect(folder, client, max_memory="2MB", units="m")
    assert_same_as_the_command(pickle.loads(pickle.dumps(found)), folder, tmp_path, "--max-memory=2MB", "--units=m")
    assert_same_as_the_command(gaussmap.dask.detect(sorted(folder.iterdir()), client), folder, tmp_path)
    planes = gaussmap.dask.detect(folder, client, max_memory=2_000_000, shapes="plane", labels=False)
    assert ({shape.kind for shape in planes}, planes.labels) == ({"plane"}, None)

    with pytest.raises(ValueError, match="does not hold its points"):
        found.save(tmp_path / "survey.step", tmp_path / "labelled.LAZ")
    assert not (tmp_path / "survey.step").exists()
    with pytest.raises(FileNotFoundError):
        gaussmap.dask.detect(folder / "missing.laz", client)
    with pytest.raises(ValueError, match="such as 2GB"):
        gaussmap.dask.detect(folder, client, max_memory="plenty")
    with pytest.raises(ValueError, match=r"no \.las or \.laz"):
        gaussmap.dask.detect(tmp_path, client)


def test_a_worker_that_dies_changes_nothing(folder, client, tmp_path):
    class DieOnceATileIsDone(WorkerPlugin):
        def transition(self, key, start, finish, **_):
            if finish == "memory" and str(key).startswith("detect-") and not mark.exists():
                mark.touch()
                os._exit(1)

    mark = tmp_path / "died"
    client.register_plugin(DieOnceATileIsDone())
    found = gaussmap.dask.detect(folder, client, max_memory="2MB")
    assert mark.exists()
    assert_same_as_the_command(found, folder, tmp_path, "--max-memory=2MB")
