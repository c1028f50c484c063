"""What is left out as constant, or as mere rounding, is never lost without a word."""

import warnings

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from oracles import codes, correlated, subjects

from eigenlens import AnalysisWarning, load, outliers, pca

TABLE = pd.DataFrame(correlated(50, 3), columns=list("abc")).assign(valve=0.1, shut=0.0)


@pytest.mark.parametrize(
    "score",
    [
        lambda model, rows: model.transform(rows),
        lambda model, rows: model.transform(rows.iloc[7]),
        lambda model, rows: model.transform(rows.to_numpy()[7]),
        lambda model, rows: model.transform(sp.csr_array(rows.to_numpy())),
        lambda model, rows: model.transform(iter([rows, rows])),
        lambda model, rows: model.transform(dd.from_pandas(rows, npartitions=2)).compute(scheduler="sync"),
        lambda model, rows: outliers(model, rows),
    ],
)
def test_a_constant_that_moves_in_new_rows(score, tmp_path):
    pca(TABLE, 2).save(tmp_path / "model.json")
    model, moved = load(tmp_path / "model.json"), TABLE.copy()
    moved.loc[7, "valve"] = 0
    with pytest.warns(AnalysisWarning) as caught:
        score(model, moved)
    assert [each.message.note.subjects for each in caught] == [("valve",)]
    with warnings.catch_warnings():
        warnings.simplefilter("error", AnalysisWarning)
        score(model, TABLE.astype("f4").assign(shut=TABLE.shut.shift().astype("f4")))


def test_a_supplementary_column_that_varies_only_by_rounding_has_no_loadings():
    shares = abs(TABLE[list("abc")])
    for kind in "f8", "f4":
        total = shares.div(shares.sum(axis=1), axis=0).astype(kind).sum(axis=1)
        assert total.nunique() > 1
        result = pca(TABLE.assign(total=total, tiny=1e-30 * TABLE.a), supplementary=["total", "tiny"])
        assert result.supplementary_loadings.isna().all(axis=1).tolist() == [True, False]


def test_a_direction_lost_from_the_middle_of_the_spectrum():
    rng = np.random.default_rng(0)
    level, noise = rng.normal(2000, 80, (3000, 1)), rng.standard_normal((3000, 3))
    x = np.column_stack([level + 2 * noise[:, :2], 0.3 * noise[:, 2]]).astype("f2")
    assert subjects(pca(x), "low-precision") == ["PC2"]
    # A total is no loss, since the direction that it leaves out is the smallest.
    assert "low-precision" not in codes(pca(np.column_stack([noise, noise.sum(axis=1)]).astype("f2")))
