import numpy as np
import pandas as pd
import pytest
from refusals import refused
from scipy import stats
from simulated import grouped, with_gaps
from spoken import said

from eigenlens import load, outliers, pca
from eigenlens._fit.model import Model, new_rows
from eigenlens._rows.chunks import Chunk
from eigenlens._stats.outlying.limits import matched_limits
from eigenlens._stats.outlying.outliers import Monitor
from eigenlens._views.alarms import Alarms


def alarm_rates(n, p, strengths, scale, level, rounds):
    """For fitted rows and for new ones: the shares past the formulas' limits for T² and for Q."""
    rates = []
    for seed in range(rounds):
        x = grouped(n + 100, p, strengths, seed)
        result = pca(x[:n], len(strengths), scale=scale)
        for rows, fitted in (x[:n], True), (x[n:], False):
            monitor = Monitor.of(result._fit.without_rows(), level, fitted=fitted)
            t2, q = monitor.distances(rows)
            rates.append([np.mean(t2 > monitor.limits.t2), np.mean(q > monitor.limits.q)])
    return np.mean(rates[::2], axis=0), np.mean(rates[1::2], axis=0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n", "p", "scale", "level"),
    [(50, 25, False, 0.99), (20, 10, True, 0.95), (30, 120, False, 0.95)],
)
def test_false_alarms_come_at_the_stated_rate_in_small_samples(n, p, scale, level):
    fitted, new = alarm_rates(n, p, [3, 2], scale, level, 150)
    np.testing.assert_allclose([*fitted, *new], 1 - level, rtol=0.35)


@pytest.mark.slow
def test_the_q_limit_allows_for_weak_components():
    fitted, new = alarm_rates(50, 25, [0.6] * 3, True, 0.99, 150)
    np.testing.assert_allclose([fitted[1], new[1]], 0.01, rtol=0.35)


def spectra(n, seed):
    """Smooth curves whose components fade without a gap, with longer tails than normal rows have."""
    rng, waves = np.random.default_rng(seed), np.cos(np.outer(np.arange(60), np.linspace(0, np.pi, 200)))
    return rng.standard_t(5, (n, 60)) / np.arange(1, 61) ** 1.5 @ waves


@pytest.mark.slow
def test_few_rows_of_many_columns_widen_the_limits_for_new_rows():
    rates = []
    for seed in range(15):
        x = spectra(230, seed)
        result = pca(x[:30], 8)
        by_formula = Model(result._fit.without_rows())
        rates.append([outliers(each, x[30:]).table["flagged"].mean() for each in (result.model, by_formula)])
        assert outliers(result.model, x[30:] + np.eye(200)[77] * 20).table["flagged"].all()
    learnt, by_formula = np.mean(rates, axis=0)
    assert 0.01 < learnt < 0.04 < by_formula


@pytest.mark.parametrize("scale", [False, True])
def test_the_limits_come_from_refits_without_each_row_and_outlive_saving_and_shortening(scale, tmp_path):
    x = spectra(18, 0)
    left_out = [
        outliers(Model(pca(np.delete(x, i, 0), 3, scale=scale)._fit.without_rows()), x[i]) for i in range(18)
    ]
    t2 = pd.concat([each.table["t2"] for each in left_out])
    matched = t2.var() / (2 * t2.mean()) * stats.chi2(2 * t2.mean() ** 2 / t2.var()).ppf(0.999)
    pca(x, 5, scale=scale).save(tmp_path / "m.json")
    fit = load(tmp_path / "m.json").first(3)._fit
    assert matched_limits(fit.basis, fit.row_facts["distances"], 0.999).t2 == pytest.approx(matched, rel=0.02)


def test_an_alarm_has_its_limits_and_its_cause():
    x = grouped(200, 8, [3, 2])
    alarms = Alarms(pca(x, 2)._fit, 0.999)
    rows = np.array([np.zeros(8), np.eye(8)[3] * 15, np.full(8, np.nan), [40, 0] * 4])
    found = alarms.judge(Chunk(rows, None, 0, range(4), rows[:, :0], []))
    assert list(found) == ["t2", "q", "flagged", "t2_limit", "q_limit", "cause"]
    assert found["flagged"].tolist() == [False, True, None, True]
    assert found["cause"][:3].tolist() == [None, "x4", None]
    assert found["cause"][3] in ("x1", "x3", "x5", "x7")
    assert set(found["q_limit"]) == {outliers(pca(x, 2), x, level=0.999).q_limit}
    alarms.judge(Chunk(2 * rows[:2], None, 4, range(4, 6), rows[:2, :0], []))
    total, *named = alarms.notes(None)
    assert (total.message.values["flagged"], total.message.values["n"]) == (3, 5)
    assert {note.subjects[0]: note.message.key[-2:] for note in named} == {"1": ".q", "3": "t2", "5": ".q"}
    assert named[-1].message.values["times"] == pytest.approx(
        min(found["q"][1] / found["q_limit"][1], found["t2"][3] / found["t2_limit"][3])
    )


def test_an_alarm_without_a_label_is_given_by_its_line(tmp_path):
    (tmp_path / "new.csv").write_text("name,x1,x2,x3\np,0,0,0\n,40,-40,0\nq,1,1,1\n")
    fit = pca(grouped(50, 3, [2]), 1)._fit
    alarms, source = Alarms(fit, 0.99), new_rows(fit, tmp_path / "new.csv", "name")
    list(source.stream(alarms.judge))
    _, alarm = alarms.notes(source)
    assert alarm.message.values["row"].values["line"] == 3


def test_t2_limits_are_the_beta_and_f_quantiles_of_scipy_stats():
    x = grouped(30, 6, [2, 1])
    result = pca(x, 2)
    assert outliers(result, level=0.95).t2_limit == pytest.approx(29**2 / 30 * stats.beta(1, 13.5).ppf(0.95))
    assert outliers(result, x).t2_limit == pytest.approx(2 * 31 * 29 / (30 * 28) * stats.f(2, 28).ppf(0.99))


def test_with_many_rows_and_one_direction_left_q_is_chi_square():
    x = grouped(50, 3, [2, 1])
    last = np.linalg.eigvalsh(np.cov(x.T, ddof=0))[0]
    result = pca(x, 2, weights=np.full(50, 1e7), weight_kind="frequency")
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
    assert "stats.supplementary_limits" in said(found)


def test_a_row_with_a_gap_is_blank_and_counted():
    x = with_gaps(grouped(60, 4, [2]), 0.05)
    gaps, found = np.isnan(x).any(axis=1), outliers(pca(x, 1))
    assert found.table["q"].isna().tolist() == gaps.tolist()
    assert found.table["flagged"].isna().tolist() == gaps.tolist()
    assert said(found)["stats.not_judged"]["n"] == gaps.sum()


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
    with refused("stats.rows_changed"):
        _ = found.q_contributions


def test_where_no_limit_exists_the_cause_is_named():
    with refused("stats.outliers_need_rows"):
        outliers(pca(grouped(12, 40, [2])))
    with refused("stats.outliers_need_data"):
        outliers(pca(grouped(12, 4, [2])).model)
    with refused("stats.outliers_after_repair"):
        outliers(pca(with_gaps(grouped(30, 10, [5]), 0.3), missing="pairwise"))
