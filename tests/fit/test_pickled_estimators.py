"""An estimator that a release pickled opens in every later one, however the inner classes have moved."""

import io
import pickle
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest
from oracles import assert_close, by_svd

from eigenlens._fit import migration
from eigenlens.sklearn import PCA

X = np.array([[12, 21, 3], [8, 19, 1], [11, 22, 7], [9, 18, 2], [10, 25, 4], [14, 20, 9.0]])


def pickled_by(release):
    """It holds PCA(2, scale=True), PCA() and, in two batches, PCA(2, whiten=True), all fitted on ``X``."""
    return (Path(__file__).parent.parent / f"fixtures/estimators-{release}.pickle").read_bytes()


def assert_scores_and_learns(estimator):
    k, scale = estimator.n_components_, estimator.scale
    values, more = by_svd(X, scale)[0], X[:3] ** 1.1
    assert_close(estimator.transform(X).var(axis=0, ddof=1), np.ones(k) if estimator.whiten else values[:k])
    assert_close(estimator.model_.variance_table["share"], values[:k] / values.sum())
    assert_close(estimator.partial_fit(more).explained_variance_, by_svd(np.vstack([X, more]), scale)[0][:k])


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0", "0.3.0"])
def test_it_opens_and_is_pickled_again_as_plain_data(release):
    plain = pickle.dumps(pickle.loads(pickled_by(release)))
    assert plain.count(b"eigenlens") == 1  # the estimator's own, public address
    for estimator in pickle.loads(plain).values():
        assert_scores_and_learns(estimator)


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
@pytest.mark.parametrize("load", [pickle.load, joblib.load], ids=["pickle", "joblib"])
@pytest.mark.parametrize("gone", ["class", "module"])
def test_it_opens_without_any_of_the_inner_classes_that_it_names(gone, load, release, monkeypatch):
    for path, names in migration.PICKLED_CLASSES.items():
        if gone == "module":
            monkeypatch.setitem(sys.modules, path, None)
        for name in names if gone == "class" else ():
            monkeypatch.delattr(sys.modules[path], name)
    migration.stand_in_for_pickled_classes()
    estimators = load(io.BytesIO(pickled_by(release)))
    monkeypatch.undo()
    for estimator in estimators.values():
        assert_scores_and_learns(estimator)


def test_todays_pickle_has_the_keys_of_the_last_release():
    """Any other key needs a migration, and a fixture for the release that brings it."""

    class Stored:
        def keys(self):
            return {part: set(fields) for part, fields in self._inner.items()}

    class AsStored(pickle.Unpickler):
        def find_class(self, module, name):
            return Stored if module.startswith("eigenlens") else super().find_class(module, name)

    now, then = (
        AsStored(io.BytesIO(each)).load()["fit"]
        for each in (pickle.dumps({"fit": PCA(2, scale=True).fit(X)}), pickled_by("0.3.0"))
    )
    assert now.keys() == then.keys()
