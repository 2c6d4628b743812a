"""Runs the parts that `cargo xtask bench` names: RELEASE_FOLDER CGAL_PREFIX RUNS SIZES PART..."""

import os
import sys
import tempfile
from pathlib import Path

from .commands import commands, outputs
from .detection import accuracy, growth, shapes
from .interfaces import python, readers
from .normals import normals
from .timing import Bench

PARTS = {part.__name__: part for part in (accuracy, growth, shapes, commands, outputs, normals, readers, python)}

release, cgal, runs, sizes, *names = sys.argv[1:]
bench = Bench(Path(release).resolve(), int(runs), [int(size) for size in sizes.split(",")], Path(cgal).resolve())
print("Times are on the clock and, in brackets, summed over the processors.")
for name in names:
    print(f"\n**{name.capitalize()}**: {PARTS[name].__doc__}.")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        PARTS[name](bench)
