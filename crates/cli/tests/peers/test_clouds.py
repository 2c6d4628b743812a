"""Clouds that other libraries write are read alike, and the clouds that gaussmap writes open in them."""

import json

import laspy
import numpy as np
import plyfile
import pye57
import pytest

COUNT = 3000


@pytest.fixture(scope="module")
def roof():
    """Two faces of a roof, in survey coordinates."""
    random = np.random.default_rng(1)
    x, y = random.uniform(-5, 5, (2, COUNT))
    return np.c_[x, y, random.normal(0, 0.01, COUNT) - 0.7 * abs(x)] + [513_700, 5_403_100, 290]


@pytest.fixture
def points_in(command, tmp_path):
    """The records that gaussmap reads from a file."""

    def read(path):
        command("normals", path, "-o", tmp_path / "read.xyz")
        return np.loadtxt(tmp_path / "read.xyz")[:, :3]

    return read


def survey(points, version, point_format):
    """A LAS file in which every field has random values."""
    header = laspy.LasHeader(version=version, point_format=point_format)
    header.scales, header.offsets = [0.001, 0.001, 0.002], [513_000, 5_403_000, 0]
    header.add_extra_dim(laspy.ExtraBytesParams("gain", "i2", scales=[0.1], offsets=[3.0]))
    keys = [1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 25832]
    header.vlrs.append(laspy.VLR("LASF_Projection", 34735, record_data=np.array(keys, "<u2").tobytes()))
    las = laspy.LasData(header)
    las.xyz = points
    random = np.random.default_rng(2)
    for name in las.points.array.dtype.names[3:]:
        las.points.array[name] = random.integers(0, 127, len(points))
    return las


@pytest.mark.parametrize(
    "arrange",
    [
        lambda p: p.astype(">f8"),
        lambda p: np.asfortranarray(p),
        lambda p: np.ascontiguousarray(p.T),
        lambda p: p.reshape(30, -1, 3),
        lambda p: np.c_[p, p],
        lambda p: np.rec.fromarrays([p[:, 2], np.ones(COUNT, "u1"), p[:, 0], p[:, 1]], names="z,label,x,y"),
    ],
)
def test_numpy_arrays(roof, points_in, tmp_path, arrange):
    np.save(tmp_path / "roof.npy", arrange(roof))
    np.testing.assert_array_equal(points_in(tmp_path / "roof.npy"), roof)


@pytest.mark.parametrize("options", [{"text": True}, {"byte_order": "<"}, {"byte_order": ">"}])
def test_ply_meshes_keep_their_attributes(command, roof, tmp_path, options):
    kinds = ["i1", "u1", "i2", "u2", "i4", "u4", "f4"]
    extras = [(np.arange(COUNT) % 100).astype(kind) for kind in kinds]
    vertices = np.rec.fromarrays([*extras, *roof.T], names=[*kinds, "x", "y", "z"])
    faces = np.array([([0, 1, 2],), ([2, 1, 3],)], [("vertex_indices", "i4", 3)])
    elements = [plyfile.PlyElement.describe(vertices, "vertex"), plyfile.PlyElement.describe(faces, "face")]
    plyfile.PlyData(elements, **options).write(tmp_path / "in.ply")

    command("detect", tmp_path / "in.ply", "-o", tmp_path / "out.ply", "-o", tmp_path / "labels.npy")
    written = plyfile.PlyData.read(tmp_path / "out.ply")["vertex"]
    for name in vertices.dtype.names:
        np.testing.assert_array_equal(written[name], vertices[name], strict=True)
    np.testing.assert_array_equal(written["scalar_shape_id"], np.load(tmp_path / "labels.npy"))
    assert 0.005 < np.nanstd(written["scalar_shape_distance"]) < 0.015


@pytest.mark.parametrize(
    ("version", "point_format"), [("1.1", 1), ("1.2", 0), ("1.2", 3), ("1.3", 5), ("1.4", 6), ("1.4", 8), ("1.4", 10)]
)
@pytest.mark.parametrize(("source", "target"), [("in.las", "out.laz"), ("in.laz", "out.las")])
def test_las_keeps_its_integers_fields_and_crs(command, roof, tmp_path, version, point_format, source, target):
    survey(roof, version, point_format).write(tmp_path / source)
    outputs = [word for name in (target, "labels.npy", "model.json") for word in ("-o", tmp_path / name)]
    command("detect", tmp_path / source, *outputs)

    before, after = laspy.read(tmp_path / source), laspy.read(tmp_path / target)
    assert (after.header.version, after.point_format.id) == (before.header.version, point_format)
    for name in ("scales", "offsets", "mins", "maxs"):
        np.testing.assert_allclose(getattr(after.header, name), getattr(before.header, name), rtol=1e-15)
    for name in before.points.array.dtype.names:
        np.testing.assert_array_equal(after.points.array[name], before.points.array[name], err_msg=name)
    np.testing.assert_array_equal(after["shape_id"], np.load(tmp_path / "labels.npy"))
    assert set(after["shape_id"]) >= {0, 1}
    assert after.vlrs.get("GeoKeyDirectoryVlr")[0].geo_keys[1].value_offset == 25832
    assert json.loads((tmp_path / "model.json").read_text())["crs"] == "EPSG:25832"


def test_e57_poses(roof, points_in, tmp_path):
    with pye57.E57(str(tmp_path / "site.e57"), mode="w") as file:
        for shift in (0.0, 20.0):
            local = dict(zip(["cartesianX", "cartesianY", "cartesianZ"], (roof - roof[0]).T.copy(), strict=True))
            file.write_scan_raw(local, rotation=np.array([0.5, 0.5, -0.5, 0.5]), translation=roof[0] + shift)
    with pye57.E57(str(tmp_path / "site.e57")) as file:
        scans = [file.read_scan(index, ignore_missing_fields=True) for index in range(2)]
    expected = np.vstack([np.c_[scan["cartesianX"], scan["cartesianY"], scan["cartesianZ"]] for scan in scans])
    np.testing.assert_allclose(points_in(tmp_path / "site.e57"), expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("in.pcd", {}),
        ("in.pcd", {"compressed": True}),
        ("in.pcd", {"write_ascii": True}),
        ("in.ply", {}),
        ("in.pts", {}),
    ],
)
def test_open3d_writes_and_reads(command, roof, tmp_path, name, options):
    open3d = pytest.importorskip("open3d")
    points, colours = roof - roof[0], np.random.default_rng(3).integers(0, 256, (COUNT, 3))
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
    cloud.colors = open3d.utility.Vector3dVector(colours / 255)
    open3d.io.write_point_cloud(str(tmp_path / name), cloud, **options)

    command("detect", tmp_path / name, "-o", tmp_path / "out.ply", "-o", tmp_path / "labels.npy")
    written = open3d.t.io.read_point_cloud(str(tmp_path / "out.ply")).point
    np.testing.assert_allclose(written["positions"].numpy(), points, atol=1e-6)
    np.testing.assert_array_equal(written["colors"].numpy(), colours)
    np.testing.assert_array_equal(written["scalar_shape_id"].numpy().ravel(), np.load(tmp_path / "labels.npy"))


@pytest.mark.parametrize(("version", "point_format"), [("1.2", 1), ("1.4", 1), ("1.4", 6)])
def test_las_without_a_reference_system_gains_the_unit(command, roof, tmp_path, version, point_format):
    las = survey(roof, version, point_format)
    las.header.vlrs.extract("VLR")
    las.write(tmp_path / "bare.las")
    command("detect", tmp_path / "bare.las", "--units", "mm", "-o", tmp_path / "labelled.laz")
    header = laspy.read(tmp_path / "labelled.laz").header
    assert (str(header.version), header.global_encoding.wkt) == (version, version == "1.4")
    if version == "1.4":
        assert 'UNIT["millimetre",0.001]' in header.vlrs.get("WktCoordinateSystemVlr")[0].string
    else:
        keys = header.vlrs.get("GeoKeyDirectoryVlr")[0].geo_keys
        assert {key.id: key.value_offset for key in keys} == {1024: 32767, 3076: 1025}
    command("detect", tmp_path / "labelled.laz", "-o", tmp_path / "model.step")
    assert "SI_UNIT(.MILLI.,.METRE.)" in (tmp_path / "model.step").read_text()
