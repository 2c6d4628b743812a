"""Turns a raw 3D scan into the bounded planes, cylinders, cones, spheres and tori that it is made of.

>>> import gaussmap
>>> cloud = gaussmap.generate("two-cylinders").points
>>> [shape.kind for shape in gaussmap.detect(cloud).shapes]
['cylinder', 'cylinder']
"""

from gaussmap._classifier import Classifier, SceneObject, Verdict
from gaussmap._cloud import Cloud, Station, read
from gaussmap._clusters import Cluster, Clustering, cluster
from gaussmap._detection import Detection, Model, detect, fit, generate, load
from gaussmap._native import VERSION
from gaussmap._normals import Normals, normals
from gaussmap._shapes import Boundary, Cone, Cylinder, End, Family, Patch, Plane, Shape, Sigma, Sphere, Torus

__version__ = VERSION

__all__ = [
    "Boundary",
    "Classifier",
    "Cloud",
    "Cluster",
    "Clustering",
    "Cone",
    "Cylinder",
    "Detection",
    "End",
    "Family",
    "Model",
    "Normals",
    "Patch",
    "Plane",
    "SceneObject",
    "Shape",
    "Sigma",
    "Sphere",
    "Station",
    "Torus",
    "Verdict",
    "cluster",
    "detect",
    "fit",
    "generate",
    "load",
    "normals",
    "read",
]
