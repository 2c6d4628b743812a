"""Whatever holds points is a cloud, and whatever does not raises an exception that names the cause."""

import os

import laspy
import numpy as np
import pandas as pd
import pytest
import trimesh

import gaussmap

GRID = np.mgrid[1:41, 1:31].reshape(2, -1).T
CORNER = np.vstack([np.insert(GRID, 2, 0, axis=1), np.insert(GRID, 0, 0, axis=1)]).astype(float)


def unaligned(points):
    records = np.zeros(len(points), [("flag", "u1"), ("xyz", "f8", 3)])
    records["xyz"] = points
    return records["xyz"]


def as_las(points):
    las = laspy.create(point_format=6)
    las.header.scales = [0.25] * 3
    las.xyz = points
    return las


@pytest.mark.parametrize(
    "arrange",
    [
        *[lambda p, kind=kind: p.astype(kind) for kind in ("f2", "f4", ">f4", ">f8", "g", "u1", "i8", object)],
        np.asfortranarray,
        unaligned,
        lambda p: p[::-1, ::-1].copy()[::-1, ::-1],
        lambda p: np.repeat(np.c_[p, p], 2, axis=0)[::2, 3:],
        lambda p: np.frombuffer(p.tobytes()).reshape(-1, 3),
        lambda p: p.tolist(),
        lambda p: map(tuple, p),
        lambda p: np.rec.fromarrays([p[:, 2], p[:, 0], p[:, 1]], names="Z,x,y"),
        lambda p: pd.DataFrame({"z": p[:, 2], "name": "kerb", "X": p[:, 0], "y": p[:, 1]}),
        pd.DataFrame,
        as_las,
        trimesh.PointCloud,
        gaussmap.Cloud,
    ],
)
def test_any_array_gives_the_same_result(arrange):
    found, expected = gaussmap.detect(arrange(CORNER)), gaussmap.detect(CORNER)
    np.testing.assert_array_equal(found.points, CORNER)
    assert found.shapes == expected.shapes
    assert len(found.shapes) == 2


def test_open3d_clouds_and_meshes():
    open3d = pytest.importorskip("open3d")
    points = open3d.utility.Vector3dVector(CORNER)
    mesh = open3d.geometry.TriangleMesh(points, open3d.utility.Vector3iVector([[0, 1, 2]]))
    tensors = [open3d.t.geometry.PointCloud(CORNER), open3d.t.geometry.TriangleMesh.from_legacy(mesh)]
    for cloud in [open3d.geometry.PointCloud(points), mesh, *tensors]:
        np.testing.assert_array_equal(gaussmap.detect(cloud).points, CORNER)
    for empty in [open3d.geometry.PointCloud(), open3d.t.geometry.PointCloud()]:
        assert gaussmap.detect(empty).shapes == []
    assert len(open3d.utility.Vector3dVector(gaussmap.normals(CORNER).directions)) == len(CORNER)


def test_rows_that_are_masked_or_of_another_class_get_no_shape():
    wall = CORNER[:, 0] == 0
    las = as_las(CORNER)
    las.classification = np.where(wall, 6, 2)
    masked = np.ma.masked_array(CORNER, np.c_[wall, wall, wall])
    for found in (gaussmap.detect(masked), gaussmap.detect(las, classes=2)):
        np.testing.assert_array_equal(found.labels, np.where(wall, -1, 0))


@pytest.mark.parametrize("points", [np.empty((0, 3)), np.ones((2, 3)), np.full((50, 3), np.nan)])
def test_too_few_points_give_nothing(points):
    assert gaussmap.detect(points).shapes == gaussmap.cluster(points).clusters == []
    assert np.isnan(gaussmap.normals(points).directions).all()


def test_a_cloud_may_be_changed_before_it_is_used(scan, tmp_path):
    cloud = gaussmap.read(scan)
    cloud.points[:, 2] += 1
    cloud.attributes = np.rec.fromarrays([np.arange(len(cloud), dtype=">i4"), cloud.points[:, 0] > 0], names="row,east")
    gaussmap.detect(cloud).save(tmp_path / "out.las")
    las = laspy.read(tmp_path / "out.las")
    np.testing.assert_allclose(las.xyz, cloud.points, atol=1e-6)
    np.testing.assert_array_equal(np.c_[las["row"], las["east"]], np.c_[np.arange(len(cloud)), cloud.points[:, 0] > 0])


def test_normals_face_a_station():
    floor = CORNER[: len(GRID)]
    for height in (-5, 5):
        cloud = gaussmap.Cloud(floor, stations=[gaussmap.Station((0, 0, height), range(len(floor)))])
        np.testing.assert_allclose(gaussmap.normals(cloud).directions[:, 2], np.sign(height))


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda: gaussmap.detect(np.ones((9, 2))), ValueError, r"N × 3 array, but this one has shape \(9, 2\)"),
        (lambda: gaussmap.cluster(np.ones((3, 9))), ValueError, "transpose it"),
        (lambda: gaussmap.detect(np.ones((9, 6))), ValueError, "only the columns of x, y and z"),
        (lambda: gaussmap.normals(np.ones((4, 5, 3))), ValueError, "reshape it"),
        (lambda: gaussmap.detect([]), ValueError, r"shape \(0,\)"),
        (lambda: gaussmap.detect(None), TypeError, "not NoneType"),
        (lambda: gaussmap.detect(CORNER * 1j), TypeError, "not an array of complex128"),
        (lambda: gaussmap.detect(np.broadcast_to(0.0, (10**15, 3))), MemoryError, "not enough memory"),
        (lambda: gaussmap.detect("absent.ply"), FileNotFoundError, "No such file or directory: 'absent.ply'"),
        (lambda: gaussmap.read("."), IsADirectoryError, "is a directory"),
        (lambda: gaussmap.read(CORNER), TypeError, "expected a path"),
        (lambda: gaussmap.read(__file__), ValueError, "test_inputs.py: "),
        (lambda: gaussmap.load(__file__), ValueError, "not a model"),
        (lambda: gaussmap.detect(CORNER, shapes="cube"), ValueError, "cube"),
        (lambda: gaussmap.detect(CORNER, method="ransac"), ValueError, "em or mcmc"),
        (lambda: gaussmap.detect(CORNER, tolerance=-1), ValueError, "positive"),
        (lambda: gaussmap.detect(CORNER, tolerence=1), TypeError, "unexpected keyword argument 'tolerence'"),
        (lambda: gaussmap.detect(CORNER, threads=0), ValueError, "threads must be from 1"),
        (lambda: gaussmap.detect(CORNER, crop=[1, 2, 3]), ValueError, "a box is"),
        (lambda: gaussmap.detect(CORNER, classes=[6]), ValueError, "no `classification`"),
        (lambda: gaussmap.detect(CORNER, classes=300), ValueError, "from 0 to 255"),
        (lambda: gaussmap.detect(CORNER, units="yard"), ValueError, "one of m, mm"),
        (lambda: gaussmap.detect(gaussmap.Cloud(CORNER, geographic=True)), ValueError, "project them first"),
        (lambda: gaussmap.detect(gaussmap.Cloud(CORNER, np.zeros(2, [("a", "u1")]))), ValueError, "a row for each"),
        (lambda: gaussmap.fit(CORNER, "plane"), TypeError, "the kind comes first"),
        (lambda: gaussmap.fit("sphere", CORNER[:2]), ValueError, "points"),
        (lambda: gaussmap.generate("castle"), ValueError, "castle"),
        (lambda: gaussmap.detect(CORNER).save("model.docx"), ValueError, "must end in"),
        (lambda: gaussmap.detect(CORNER).save("absent/model.json"), FileNotFoundError, "folder does not exist"),
    ],
)
def test_errors_name_their_cause(call, kind, cause):
    with pytest.raises(kind, match=cause):
        call()


def test_warnings_point_at_the_caller(tmp_path):
    np.save(tmp_path / "utm.npy", (CORNER * 0.37 + [513_700, 5_403_100, 0]).astype("f4"))
    for call in (gaussmap.read, gaussmap.detect):
        with pytest.warns(UserWarning, match="float32") as caught:
            call(tmp_path / "utm.npy")
        assert caught[0].filename == __file__


def test_an_input_is_never_overwritten_or_mistaken(scan, tmp_path, monkeypatch):
    (tmp_path / "in.laz").write_bytes(scan.read_bytes())
    monkeypatch.chdir(tmp_path)
    found = gaussmap.detect(os.fsencode("in.laz"))
    monkeypatch.chdir(scan.parent)
    with pytest.raises(ValueError, match="never overwritten"):
        found.save(tmp_path / "in.laz")
    gaussmap.generate("cube").save(tmp_path / "in.laz")
    with pytest.raises(ValueError, match="the input has changed"):
        found.save(tmp_path / "out.ply")
    found.save(tmp_path / "out.npy")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.laz", "out.npy"]
