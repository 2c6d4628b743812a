"""Each function gives what the command gives."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gaussmap

MODELS = ["json", "gmap", "csv", "step", "dxf", "obj", "html"]
CLOUDS = ["npy", "ply", "las", "laz"]


@pytest.fixture
def same_as_command(command, tmp_path):
    def check(result, extensions, *line):
        (tmp_path / "ours").mkdir()
        names = [f"out.{extension}" for extension in extensions]
        table = command(*line, *[word for name in names for word in ("-o", tmp_path / name)])
        result.save(*[tmp_path / "ours" / name for name in names])
        assert [
            name for name in names if (tmp_path / "ours" / name).read_bytes() != (tmp_path / name).read_bytes()
        ] == []
        assert str(result) == table.rstrip()

    return check


@pytest.mark.parametrize("take", [Path, gaussmap.read])
def test_detect(same_as_command, scan, tmp_path, take):
    with pytest.warns(UserWarning, match="taking it as mm"):
        found = gaussmap.detect(take(scan), units="mm")
    same_as_command(found, MODELS + CLOUDS, "detect", scan, "--units=mm")
    model = json.loads((tmp_path / "out.json").read_text())
    assert [shape.to_dict() for shape in found.shapes] == model["shapes"]
    assert [list(family.shapes) for family in found.families] == [family["shapes"] for family in model["families"]]
    np.testing.assert_array_equal(found.labels, np.load(tmp_path / "out.npy"), strict=True)


def test_detect_with_options(same_as_command, scan, truth):
    least, greatest = truth.points.min(0), np.percentile(truth.points, 90, axis=0)
    options = {"shapes": ["plane", "cone"], "tolerance": 0.05, "min_points": 300, "method": "mcmc", "seed": 3}
    found = gaussmap.detect([scan, scan], crop=(least, greatest), classes=0, threads=1, **options)
    line = ["--shapes=plane,cone", "--tolerance=0.05", "--min-points=300", "--method=mcmc", "--seed=3", "--classes=0"]
    same_as_command(
        found, ["json", "npy"], "detect", scan, scan, *line, "--crop", ",".join(map(str, [*least, *greatest]))
    )
    assert found.shapes


def test_fit(same_as_command, tmp_path):
    around, along = np.random.default_rng(1).uniform(0, 3, (2, 500))
    pipe = np.c_[2 * np.cos(around), 2 * np.sin(around), along]
    np.save(tmp_path / "pipe.npy", pipe)
    assert gaussmap.fit("cylinder", pipe).shapes[0].radius == pytest.approx(2)
    held = gaussmap.fit("cylinder", pipe, radius=2.1)
    same_as_command(held, ["json", "npy"], "fit", "cylinder", tmp_path / "pipe.npy", "--radius=2.1")


@pytest.mark.parametrize("options", [{}, {"method": "gmm"}, {"method": "em", "seed": 2}])
def test_cluster(same_as_command, scan, tmp_path, options):
    found = gaussmap.cluster(scan, **options)
    line = [f"--{name}={value}" for name, value in options.items()]
    same_as_command(found, ["json", "csv", "html", "npy", "ply"], "cluster", scan, *line)
    assert [cluster.to_dict() for cluster in found.clusters] == json.loads((tmp_path / "out.json").read_text())[
        "clusters"
    ]
    np.testing.assert_array_equal(found.labels, np.load(tmp_path / "out.npy"))


def test_normals(same_as_command, scan, tmp_path):
    found = gaussmap.normals(scan)
    same_as_command(found, [*CLOUDS, "csv"], "normals", scan)
    np.testing.assert_array_equal(
        np.c_[np.asarray(found), found.sigma_deg, found.spacing, found.noise], np.load(tmp_path / "out.npy")
    )


def test_generate(same_as_command):
    changes = {
        "points": 999,
        "sampling": "scan",
        "noise": 0.01,
        "outliers": 0.1,
        "warp": 0.02,
        "rounding": 0.001,
        "seed": 4,
    }
    line = [f"--{name}={value}" for name, value in changes.items()]
    same_as_command(gaussmap.generate("house", **changes), ["json", "npy", "ply"], "generate", "house", *line)


@pytest.mark.filterwarnings("ignore:STEP needs a unit")
def test_saved_models(same_as_command, found, tmp_path):
    found.save(tmp_path / "model.gmap")
    model = gaussmap.load(tmp_path / "model.gmap")
    same_as_command(model, ["json", "csv", "step", "ply"], "export", tmp_path / "model.gmap")
    assert model.shapes == found.shapes
    sample = model.sample(2000, seed=1)
    assert sample.points.shape == (2000, 3)
    assert abs(sample.distances).max() < 1e-5


def test_read(command, scan):
    cloud, info = gaussmap.read(scan), json.loads(command("info", scan, "--json"))
    assert [len(cloud), list(cloud.points.min(0)), cloud.format] == [info["points"], info["min"], info["format"]]
    assert list(cloud.attributes.dtype.names) == info["attributes"]


def test_the_package_is_also_the_command(command, scan):
    def run(*line):
        environment = {**os.environ, "PYTHONPATH": str(Path(gaussmap.__file__).parents[1])}
        done = subprocess.run(
            [sys.executable, "-m", "gaussmap", *line], capture_output=True, text=True, env=environment
        )
        return done.returncode, done.stdout

    assert run("detect", scan) == (0, command("detect", scan))
    assert run("--version") == (0, f"gaussmap {gaussmap.__version__}\n")
    assert [run("detect", "absent.ply"), run("detect")] == [(1, ""), (2, "")]
