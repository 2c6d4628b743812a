"""STEP, DXF, OBJ and CSV files of generated scenes, as OpenCascade, ezdxf, trimesh and Python read them."""

import csv
import json
import math
from pathlib import Path

import ezdxf
import jsonschema
import numpy as np
import pytest
import trimesh
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Surface
from OCP.BRepCheck import BRepCheck_Analyzer
from OCP.BRepGProp import BRepGProp
from OCP.GProp import GProp_GProps
from OCP.IFSelect import IFSelect_RetDone
from OCP.STEPControl import STEPControl_Reader
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE
from OCP.TopExp import TopExp_Explorer
from OCP.TopoDS import TopoDS

MILLIMETRES = {"m": 1000, "mm": 1, "cm": 10, "km": 1e6, "in": 25.4, "ft": 304.8, "us-ft": 1200e3 / 3937}

# Seams, poles and apexes, and a branch that cuts a hole in a pipe, tilted and in survey coordinates.
WHOLE = """
units = "m"
points = 60_000
noise = 0.002
turn_deg = [20, 30, 40]
offset = [652_000, 5_411_000, 310]
part = [
  { kind = "sphere", center = [0, 0, 0], radius = 1 },
  { kind = "torus", center = [4, 0, 0], axis = [0, 0, 1], major_radius = 1.2, minor_radius = 0.4 },
  { kind = "cone", from = [8, 0, 0], to = [8, 0, 2], radius = 1 },
  { kind = "cylinder", from = [0, 4, 0], to = [4, 4, 0], radius = 0.7 },
  { kind = "cylinder", from = [2, 4, 0], to = [2.5, 4, 2], radius = 0.4 },
  { kind = "pipe", path = [[6, 4, 0], [8, 4, 0], [8, 4, 2]], radius = 0.3, bend_radius = 0.8 },
]
"""


@pytest.fixture(scope="module", params=["whole", "demo", "pipe-rack", "machined-part", "detected"])
def saved(request, command, tmp_path_factory):
    """A model, and the stem of its files."""
    stem = tmp_path_factory.mktemp(request.param) / "model"
    outputs = [word for suffix in (".json", ".step", ".dxf", ".obj") for word in ("-o", stem.with_suffix(suffix))]
    if request.param == "whole":
        stem.with_suffix(".toml").write_text(WHOLE)
        command("generate", stem.with_suffix(".toml"), *outputs)
    elif request.param == "detected":
        command("generate", "pipe-rack", "--points", 200_000, "-o", stem.with_suffix(".ply"))
        command("detect", stem.with_suffix(".ply"), "--units", "m", *outputs)
    else:
        command("generate", request.param, "--points", 100_000, *outputs)
    return json.loads(stem.with_suffix(".json").read_text()), stem


def parts(shape, kind):
    explorer = TopExp_Explorer(shape, kind)
    while explorer.More():
        yield explorer.Current()
        explorer.Next()


def read_faces(path):
    """In millimetres, whatever the file's unit."""
    reader = STEPControl_Reader()
    assert reader.ReadFile(str(path)) == IFSelect_RetDone
    reader.TransferRoots()
    return [TopoDS.Face(face) for face in parts(reader.OneShape(), TopAbs_FACE)]


def measure(face):
    properties = GProp_GProps()
    BRepGProp.SurfaceProperties_s(face, properties)
    return properties


def distance(shape, points):
    offsets = np.asarray(points) - (shape.get("point") or shape.get("center") or shape["apex"])
    along = offsets @ shape.get("axis", shape.get("normal", [0, 0, 1]))
    across = np.sqrt(np.maximum((offsets**2).sum(axis=-1) - along**2, 0))
    angle = math.radians(shape.get("half_angle_deg", 0))
    return {
        "plane": lambda: along,
        "sphere": lambda: np.hypot(across, along) - shape["radius"],
        "cylinder": lambda: across - shape["radius"],
        "cone": lambda: across * math.cos(angle) - along * math.sin(angle),
        "torus": lambda: np.hypot(across - shape["major_radius"], along) - shape["minor_radius"],
    }[shape["kind"]]()


def sizes(surface, scale):
    """The kind and the sizes of an OpenCascade surface, named as in the model."""
    kind = surface.GetType().name.removeprefix("GeomAbs_")
    exact = getattr(surface, kind)()
    getters = {
        "Plane": {},
        "Cone": {"half_angle_deg": lambda: math.degrees(exact.SemiAngle())},
        "Torus": {
            "major_radius": lambda: exact.MajorRadius() / scale,
            "minor_radius": lambda: exact.MinorRadius() / scale,
        },
    }.get(kind, {"radius": lambda: exact.Radius() / scale})
    return kind.lower(), {name: get() for name, get in getters.items()}


def test_json_follows_the_published_schema(saved):
    schema = json.loads((Path(__file__).parents[4] / "docs/model.schema.json").read_text())
    jsonschema.validate(saved[0], schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({**saved[0], "shapes": [{**saved[0]["shapes"][0], "kind": "cube"}]}, schema)


def test_export_gives_the_same_files_from_a_saved_model(saved, command, tmp_path):
    _, stem = saved
    command("export", stem.with_suffix(".json"), "-o", tmp_path / "model.gmap")
    for suffix in (".json", ".step", ".dxf", ".obj"):
        command("export", tmp_path / "model.gmap", "--threads", 1, "-o", tmp_path / f"again{suffix}")
        assert (tmp_path / f"again{suffix}").read_bytes() == stem.with_suffix(suffix).read_bytes()


def test_export_samples_a_cloud(saved, command, tmp_path):
    model, stem = saved
    command("export", stem.with_suffix(".json"), "--points", 5000, "-o", tmp_path / "sample.xyz")
    rows = np.loadtxt(tmp_path / "sample.xyz")
    assert len(rows) == 5000
    assert max(abs(distance(model["shapes"][int(row[3])], row[:3])) for row in rows) < 1e-6


def test_step_holds_a_valid_analytic_face_for_each_patch(saved):
    model, stem = saved
    scale, faces = MILLIMETRES[model["units"]], iter(read_faces(stem.with_suffix(".step")))
    for shape in model["shapes"]:
        own = [next(faces) for _ in shape["boundary"]["patches"]]
        assert sum(measure(face).Mass() for face in own) / scale**2 == pytest.approx(shape["area"], rel=2e-3)
        for face in own:
            surface = BRepAdaptor_Surface(face)
            kind, found = sizes(surface, scale)
            assert BRepCheck_Analyzer(face).IsValid(), shape["id"]
            assert (kind, found) == (shape["kind"], pytest.approx({name: shape[name] for name in found}))
            corner = np.array(surface.Value(surface.FirstUParameter(), surface.LastVParameter()).Coord()) / scale
            assert abs(distance(shape, corner)) < 1e-6
    assert next(faces, None) is None


def test_step_has_bores_as_true_circles(command, tmp_path):
    command("generate", "machined-part", "--points", 100_000, "-o", tmp_path / "part.step")
    underside = read_faces(tmp_path / "part.step")[0]
    curves = [BRepAdaptor_Curve(TopoDS.Edge(edge)) for edge in parts(underside, TopAbs_EDGE)]
    assert [curve.GetType().name for curve in curves] == 4 * ["GeomAbs_Line"] + 2 * ["GeomAbs_Circle"]
    assert [curve.Circle().Radius() for curve in curves[4:]] == pytest.approx([6, 6], rel=1e-4)


@pytest.mark.parametrize("unit", MILLIMETRES)
def test_step_states_its_unit(command, tmp_path, unit):
    command("generate", "cube", "-o", tmp_path / "cube.gmap")
    command("export", tmp_path / "cube.gmap", "--units", unit, "--origin", "2.5,2.5,2.5", "-o", tmp_path / "cube.stp")
    faces = [measure(face) for face in read_faces(tmp_path / "cube.stp")]
    side = 5 * MILLIMETRES[unit]
    assert [face.Mass() for face in faces] == pytest.approx(6 * [side**2], rel=1e-4)
    assert [math.hypot(*face.CentreOfMass().Coord()) for face in faces] == pytest.approx(6 * [side / 2], rel=1e-4)


def test_dxf_has_a_layer_for_each_kind(saved):
    model, stem = saved
    drawing = ezdxf.readfile(stem.with_suffix(".dxf"))
    audit = drawing.audit()
    assert not audit.errors
    assert not audit.fixes
    assert drawing.header["$INSUNITS"] == {"m": ezdxf.units.M, "mm": ezdxf.units.MM}[model["units"]]
    by_shape = drawing.modelspace().groupby(key=lambda entity: entity.get_xdata("GAUSSMAP")[0].value)
    for shape in model["shapes"]:
        entities = by_shape[shape["id"]]
        assert {entity.dxf.layer for entity in entities} == {shape["kind"].upper()}
        assert shape["kind"].upper() in drawing.layers
        corners = np.array([[corner.dxf.location.xyz for corner in face[:3]] for face in entities[0].faces()])
        assert trimesh.triangles.area(corners).sum() == pytest.approx(shape["area"], rel=0.01)
        assert np.abs(distance(shape, corners)).max() < 1e-4
        outlines = [entity for entity in entities if entity.dxftype() == "POLYLINE" and entity.is_closed]
        assert len(outlines) == sum(1 + len(patch["holes"]) for patch in shape["boundary"]["patches"])
        if "ends" in shape:
            line = entities[-1]
            path = [line.dxf.start, line.dxf.end] if line.dxftype() == "LINE" else list(line.points())
            assert np.allclose([path[0].xyz, path[-1].xyz], [end["point"] for end in shape["ends"]], 0, 1e-4)


def test_obj_has_a_group_for_each_shape(saved):
    model, stem = saved
    scene = trimesh.load_scene(stem.with_suffix(".obj"), split_groups=True, group_material=False, process=False)
    assert len(scene.geometry) == len(model["shapes"])
    for shape in model["shapes"]:
        mesh = scene.geometry[f"{shape['kind']}_{shape['id']}"]
        assert mesh.area == pytest.approx(shape["area"], rel=0.01)
        assert np.abs(distance(shape, mesh.vertices)).max() < 1e-4
        lifted = distance(shape, mesh.vertices + 1e-3 * mesh.vertex_normals)
        assert np.median(lifted) == pytest.approx(1e-3, rel=0.1)
        assert np.sum(mesh.triangles_cross * mesh.vertex_normals[mesh.faces[:, 0]]) > 1.9 * mesh.area


def test_csv_has_the_figures_that_people_work_from(command, tmp_path):
    (tmp_path / "scene.toml").write_text("""
        units = "ft"
        points = 40_000
        noise = 0.001
        part = [
          { kind = "plane", corners = [[0, 0, 3], [4, 0, 0], [4, 8, 0], [0, 8, 3]] },
          { kind = "cylinder", from = [10, 0, 0], to = [10, 0.2, 6], radius = 0.5 },
        ]""")
    command("generate", tmp_path / "scene.toml", "-o", tmp_path / "shapes.csv")
    roof, post = csv.DictReader((tmp_path / "shapes.csv").read_text().splitlines())
    slope, lean = math.degrees(math.atan(3 / 4)), math.degrees(math.atan(0.2 / 6))
    expectations = [
        (roof, {"length": 8, "width": 5, "area": 40, "dip_deg": slope, "dip_direction_deg": 90, "lean_deg": slope}),
        (post, {"diameter": 1, "length": 6.003, "dip_direction_deg": 180, "lean_deg": lean, "arc_deg": 360}),
        (post, {"start_x": 10, "end_z": 6, "end_diameter": 1}),
    ]
    for row, expected in expectations:
        assert {name: float(row[name]) for name in expected} == pytest.approx(expected, rel=0.005)
    assert [roof[name] for name in ("kind", "units", "lean_from", "diameter")] == ["plane", "ft", "level", ""]
    assert (post["lean_from"], float(post["rms"])) == ("plumb", pytest.approx(0.001, rel=0.05))
