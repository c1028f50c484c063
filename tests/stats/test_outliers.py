import numpy as np
import pandas as pd
import pytest
from scipy import stats
from simulated import grouped, with_gaps

from eigenlens import InputError, load, outliers, pca
from eigenlens._rows.chunks import Chunk
from eigenlens._stats.outlying.outliers import Monitor


def alarm_rates(n, p, strengths, scale, level, rounds):
    """For fitted rows and for new ones: the shares past the T² limit and past the Q limit."""
    rates = []
    for seed in range(rounds):
        x = grouped(n + 100, p, strengths, seed)
        result = pca(x[:n], len(strengths), scale=scale)
        for rows, fitted in (x[:n], True), (x[n:], False):
            monitor = Monitor.of(result._fit, level, fitted=fitted)
            found = monitor.judge(Chunk(rows, None, 0, None, rows[:, :0], []))
            rates.append([np.mean(found["t2"] > monitor.limits.t2), np.mean(found["q"] > monitor.limits.q)])
    return np.mean(rates[::2], axis=0), np.mean(rates[1::2], axis=0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n", "p", "scale", "level"),
    [(50, 25, False, 0.99), (50, 25, True, 0.99), (20, 10, True, 0.95), (30, 120, False, 0.95)],
)
def test_false_alarms_come_at_the_stated_rate_in_small_samples(n, p, scale, level):
    fitted, new = alarm_rates(n, p, [3, 2], scale, level, 150)
    np.testing.assert_allclose([*fitted, *new], 1 - level, rtol=0.35)


@pytest.mark.slow
def test_the_q_limit_allows_for_weak_components():
    fitted, new = alarm_rates(50, 25, [0.6] * 3, True, 0.99, 150)
    np.testing.assert_allclose([fitted[1], new[1]], 0.01, rtol=0.35)


def test_t2_limits_are_the_beta_and_f_quantiles_of_scipy_stats():
    x = grouped(30, 6, [2, 1])
    result = pca(x, 2)
    assert outliers(result, level=0.95).t2_limit == pytest.approx(29**2 / 30 * stats.beta(1, 13.5).ppf(0.95))
    assert outliers(result, x).t2_limit == pytest.approx(2 * 31 * 29 / (30 * 28) * stats.f(2, 28).ppf(0.99))


def test_with_many_rows_and_one_direction_left_q_is_chi_square():
    x = grouped(50, 3, [2, 1])
    last = np.linalg.eigvalsh(np.cov(x.T, ddof=0))[0]
    result = pca(x, 2, weights=np.full(50, 1e7))
    for found in outliers(result), outliers(result, x):
        assert found.q_limit == pytest.approx(last * stats.chi2(1).ppf(0.99), rel=1e-5)


def test_with_every_component_t2_is_the_mahalanobis_distance_and_q_is_zero():
    x = grouped(40, 4, [2, 1])
    centred, found = x - x.mean(axis=0), outliers(pca(x, scale=True))
    np.testing.assert_allclose(
        found.table["t2"], (centred @ np.linalg.inv(np.cov(x.T)) * centred).sum(axis=1)
    )
    assert found.q_limit == found.table["q"].max() == found.q_contributions.max(axis=None) == 0


def test_contributions_sum_to_the_statistics_and_point_to_the_broken_column():
    x = grouped(200, 8, [3, 2])
    x[5, 3] += 12
    found = outliers(pca(x, 2, scale=True))
    np.testing.assert_allclose(found.t2_contributions.sum(axis=1), found.table["t2"])
    np.testing.assert_allclose(found.q_contributions.sum(axis=1), found.table["q"])
    assert (found.t2_contributions >= 0).all(axis=None)
    assert found.q_contributions.loc[5].idxmax() == "x4"
    assert repr(found).splitlines()[3].startswith("5 ")


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_a_total_column_flags_no_rounding_but_does_flag_a_wrong_total(kind):
    x = grouped(100, 4, [2, 1]) + 50
    x = np.column_stack([x, x.sum(axis=1)]).astype(kind)
    result = pca(x)
    found = outliers(result)
    assert (found.table["q"] <= found.q_limit).all()
    assert outliers(result, [x.mean(axis=0) + np.eye(5)[4] * 0.01]).table["flagged"].all()


def test_a_supplementary_row_is_judged_as_a_new_one():
    x = grouped(15, 4, [2, 1])
    plain = pca(x, 2)
    between = (outliers(plain).t2_limit + outliers(plain, x).t2_limit) / 2
    row = plain.inverse_transform([[np.sqrt(between * plain.eigenvalues["PC1"]), 0]])
    found = outliers(pca(np.vstack([x, row]), 2, supplementary_rows=[15]))
    assert found.table.loc[15, "t2"] > found.t2_limit
    assert not found.table.loc[15, "flagged"]
    assert "limits for new rows" in repr(found)


def test_a_row_with_a_gap_is_blank_and_counted():
    x = with_gaps(grouped(60, 4, [2]), 0.05)
    gaps, found = np.isnan(x).any(axis=1), outliers(pca(x, 1))
    assert found.table["q"].isna().tolist() == gaps.tolist()
    assert not found.table["flagged"][gaps].any()
    assert f"{gaps.sum()} rows have gaps" in repr(found)


def test_a_saved_model_judges_as_its_result_does(tmp_path):
    x = grouped(80, 6, [2, 1])
    result = pca(x[:60], 2, scale=True)
    result.save(tmp_path / "model.json")
    loaded, direct = outliers(load(tmp_path / "model.json"), x[60:]), outliers(result, x[60:])
    pd.testing.assert_frame_equal(loaded.table, direct.table)
    assert (loaded.t2_limit, loaded.q_limit) == (direct.t2_limit, direct.q_limit)


def test_contributions_never_describe_a_refilled_buffer():
    x = grouped(80, 6, [2, 1])
    buffer = x[:3].copy()
    found = outliers(pca(x, 2), buffer)
    buffer[:] = x[3:6]
    with pytest.raises(InputError, match="changed"):
        _ = found.q_contributions


def test_where_no_limit_exists_the_cause_is_named():
    with pytest.raises(InputError, match="n_components=2"):
        outliers(pca(grouped(12, 40, [2])))
    with pytest.raises(InputError, match="holds no rows"):
        outliers(pca(grouped(12, 4, [2])).model)
    with pytest.raises(InputError, match="repaired"):
        outliers(pca(with_gaps(grouped(30, 10, [5]), 0.3), missing="pairwise"))
