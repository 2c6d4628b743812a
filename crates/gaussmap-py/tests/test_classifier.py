"""The classifier agrees with the command, and is at home in scikit-learn."""

import json
import pickle

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_score

import gaussmap

CLASSES = ["coupling", "house", "pyramid"]


def sample(name, seed):
    return gaussmap.generate(name, points=600, seed=seed)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("objects")
    for name in CLASSES:
        (folder / name).mkdir()
        for seed in range(4):
            sample(name, seed).save(folder / name / f"{seed}.ply")
    return folder


@pytest.fixture(scope="module")
def clouds():
    return [sample(name, seed).points for name in CLASSES for seed in range(4)]


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ({}, []),
        ({"scale_free": True}, ["--scale-free"]),
        ({"method": "paper", "bins": 4}, ["--method=paper", "--bins=4"]),
    ],
)
def test_it_learns_and_answers_as_the_command_does(command, folder, tmp_path, options, line):
    command("train", folder, "-o", tmp_path / "theirs", *line)
    files = sorted(folder.glob("*/*"))
    for lesson in ([folder], [files, [file.parent.name for file in files]]):
        gaussmap.Classifier(**options).fit(*lesson).save(tmp_path / "ours")
        assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()

    tests = [tmp_path / "house.ply", tmp_path / "roof.ply"]
    for path in tests:
        sample(path.stem, 9).save(path)
    expected = json.loads(command("classify", tmp_path / "theirs", *tests, "--json"))
    loaded = pickle.loads(pickle.dumps(gaussmap.Classifier.load(tmp_path / "theirs")))
    assert loaded.get_params() == gaussmap.Classifier(**options).get_params()
    assert [(v.label, v.score) for v in map(loaded.classify, tests)] == [(e["class"], e["score"]) for e in expected]
    assert list(loaded.predict(tests)) == [answer["class"] or "unknown" for answer in expected]


def test_labels_keep_their_type_and_order(clouds):
    classifier = gaussmap.Classifier().fit(np.array(clouds, object), np.repeat([10, 2, 7], 4))
    tests = [sample(name, 9).points for name in (*CLASSES, "roof")]
    assert classifier.predict(tests).tolist() == [10, 2, 7, -1]
    assert classifier.classes_[classifier.decision_function(tests[:3]).argmax(1)].tolist() == [10, 2, 7]
    assert classifier.set_params(unknown="other").predict(tests).tolist() == [10, 2, 7, "other"]
    assert classifier.set_params(threshold=0).predict(tests)[3] in classifier.classes_


def test_scikit_learn_takes_it(clouds):
    classifier, labels = gaussmap.Classifier(threshold=0), np.repeat(CLASSES, 4)
    assert is_classifier(classifier)
    assert repr(clone(classifier)) == "Classifier(threshold=0)"
    assert cross_val_score(classifier, clouds, labels, cv=2).tolist() == [1, 1]
    assert cross_val_score(classifier, clouds[:8], labels[:8], cv=2, scoring="roc_auc").tolist() == [1, 1]
    assert GridSearchCV(classifier, {"threshold": [1, 0]}, cv=2).fit(clouds, labels).best_params_ == {"threshold": 0}


def test_a_scene_gives_the_objects_of_the_command(command, folder, tmp_path):
    house = gaussmap.generate("house", points=4000).points
    floor = np.random.default_rng(1).uniform(-1, 1, (20_000, 3)) * np.ptp(house, axis=0) * [2, 2, 0]
    np.save(tmp_path / "scene.npy", np.vstack([house - [0, 0, house[:, 2].min()], floor]))
    classifier = gaussmap.Classifier(threshold=0).fit(folder)
    classifier.save(tmp_path / "classifier")
    expected = json.loads(command("classify", tmp_path / "classifier", tmp_path / "scene.npy", "--scene", "--json"))
    found = [
        (o.label, o.score, list(o.position), len(o.rows)) for o in classifier.classify_scene(tmp_path / "scene.npy")
    ]
    assert found == [(e["class"], e["score"], e["position"], e["points"]) for e in expected] != []


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda new, X: new.predict(X), ValueError, "learnt nothing yet"),
        (lambda new, X: new.fit(X), ValueError, "a class for each object"),
        (lambda new, X: new.fit(X, ["a", "b"]), ValueError, "12 clouds but 2 class names"),
        (lambda new, X: new.fit(X[:2], ["a", "a"]), ValueError, "two or more classes"),
        (lambda new, X: new.fit([X[0], "absent.ply"], [0, 1]), FileNotFoundError, "absent.ply"),
        (lambda new, X: new.fit(X[:2], [0, 1]).predict(X[0]), TypeError, "a sequence of clouds"),
        (lambda new, X: new.fit(X[:2], [0, 1]).predict([X[0], X[0][:2]]), ValueError, "sample 1: an object needs"),
        (lambda new, X: new.set_params(method="paper", bins=99).fit(X[:2], [0, 1]), ValueError, "bins"),
        (lambda new, X: new.set_params(colour=1), ValueError, "no parameter 'colour'"),
    ],
)
def test_errors_name_their_cause(clouds, call, kind, cause):
    with pytest.raises(kind, match=cause):
        call(gaussmap.Classifier(), clouds)
