import pytest

import gaussmap


@pytest.fixture(scope="session")
def truth():
    """A small scene with every kind of shape."""
    return gaussmap.generate("demo")


@pytest.fixture(scope="session")
def scan(truth, tmp_path_factory):
    """That scene as a LAZ file with attributes."""
    path = tmp_path_factory.mktemp("scan") / "demo.laz"
    truth.save(path)
    return path


@pytest.fixture(scope="session")
def found(scan):
    return gaussmap.detect(scan)
