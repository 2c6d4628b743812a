"""Results as Python objects."""

import dataclasses
import html
import pickle

import numpy as np
import pytest

import gaussmap


def test_distances_match_closed_forms(truth):
    points = np.random.default_rng(1).normal(size=(50, 3))
    assert {shape.kind for shape in truth} == {"plane", "cylinder", "cone", "sphere", "torus"}
    for shape in truth:
        offset = points - next(getattr(shape, name) for name in ("point", "center", "apex") if hasattr(shape, name))
        axis = getattr(shape, "normal", getattr(shape, "axis", np.array([0, 0, 1])))
        along, across = offset @ axis, np.linalg.norm(np.cross(offset, axis), axis=1)
        match shape:
            case gaussmap.Plane():
                expected = along
            case gaussmap.Sphere(radius=radius):
                expected = np.hypot(along, across) - radius
            case gaussmap.Cylinder(radius=radius):
                expected = across - radius
            case gaussmap.Cone(half_angle_deg=angle):
                expected = across * np.cos(np.radians(angle)) - along * np.sin(np.radians(angle))
            case gaussmap.Torus():
                expected = np.hypot(across - shape.major_radius, along) - shape.minor_radius
        np.testing.assert_allclose(shape.distance(points), expected, atol=1e-12)
        assert shape.distance(list(points[0])) == pytest.approx(expected[0])


def test_labels_distances_and_shapes_agree(found):
    for shape in found:
        own = found.labels == shape.id
        np.testing.assert_array_equal(found.distances[own], shape.distance(found.points[own]))
        assert (own.sum(), np.sqrt(np.mean(found.distances[own] ** 2))) == (
            shape.points,
            pytest.approx(shape.rms, 0.01),
        )
    assert np.isnan(found.distances[found.labels < 0]).all()


def test_reprs_are_readable():
    truth = gaussmap.generate("two-cylinders", points=1000)
    assert repr(truth) == "<Detection: 2 cylinders in 1000 points>"
    vectors = {"point": np.array([513700.1234, 1e-12, 0.5]), "axis": np.array([0.0, 0.6, 0.8])}
    pipe = dataclasses.replace(truth[0], points=500, rms=0.00123456, radius=0.11, length=6.2, **vectors)
    assert repr(pipe) == (
        "Cylinder(id=0, points=500, rms=0.001235, point=[513700.123, 0, 0.5], "
        "axis=[0, 0.6, 0.8], radius=0.11, length=6.2)"
    )


def test_a_notebook_gets_the_report_in_a_frame(found, tmp_path):
    found.save(tmp_path / "report.html")
    before, page, after = found._repr_html_().rsplit('"', 2)
    assert (before.startswith("<iframe"), after) == (True, "></iframe>")
    assert html.unescape(page) == (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("job", [gaussmap.detect, gaussmap.cluster, gaussmap.normals])
@pytest.mark.parametrize("take", [str, gaussmap.read])
def test_a_pickled_result_saves_the_same_files(scan, tmp_path, job, take):
    result = job(pickle.loads(pickle.dumps(take(scan))), crop=[-9, -9, 9, 1])
    copy = pickle.loads(pickle.dumps(result))
    assert repr(copy) == repr(result)
    for name, saved in (("a", result), ("b", copy)):
        saved.save(tmp_path / f"{name}.laz", tmp_path / f"{name}.npy")
    for extension in ("laz", "npy"):
        assert (tmp_path / f"a.{extension}").read_bytes() == (tmp_path / f"b.{extension}").read_bytes()


def test_models_and_shapes_are_pickled(found, tmp_path):
    found.save(tmp_path / "model.json")
    model, shapes = pickle.loads(pickle.dumps((gaussmap.load(tmp_path / "model.json"), found.shapes)))
    assert model.shapes == shapes == found.shapes
    assert len(set(shapes + found.shapes)) == len(shapes)


def test_the_data_frame_has_a_flat_row_for_each_shape(found):
    table = found.to_pandas()
    assert list(table.index) == [shape.id for shape in found]
    pipes = [shape for shape in found if shape.kind == "cylinder"]
    assert list(table[table.kind == "cylinder"].diameter) == pytest.approx([2 * pipe.radius for pipe in pipes], 1e-4)
