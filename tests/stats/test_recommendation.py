"""The recommended count, held to tables whose number of factors is known."""

import numpy as np
import pytest
from refusals import offered
from said import said
from simulated import grouped

from eigenlens import choose_components, pca, pca_from_matrix
from eigenlens._fit.model import fit_of
from eigenlens._stats.counting.count import count_components
from eigenlens._stats.counting.recommendation import Recommendation, evidence_in_words
from eigenlens._stats.counting.sequential import sequential_test
from eigenlens._text import say


def abilities(n, p, groups, own, seed):
    """A strong general factor, and behind it one for each group of variables."""
    general = np.random.default_rng([seed, 1]).normal(size=(n, 1))
    return 1.5 * general + grouped(n, p, [own] * groups, seed)


def ratings(n, traits, seed):
    """Skewed five-point items, five to a trait, with the many faint factors of a real questionnaire."""
    rng, p = np.random.default_rng(seed), 5 * traits
    faint = rng.normal(size=(n, 20)) @ rng.normal(0, 0.09, (20, p))
    return np.clip(
        np.round(3 + rng.uniform(-1, 1, p) + 0.8 * (grouped(n, p, [1] * traits, seed) + faint)), 1, 5
    )


def counted(table, scale=True):
    return count_components(fit_of(pca(table, scale=scale)))


def told(found, part="reason"):
    return said(getattr, found, part)


@pytest.mark.slow
@pytest.mark.parametrize(("n", "p", "groups"), [(100, 4, 2), (200, 6, 3)])
def test_contrasts_behind_a_general_factor_are_found(n, p, groups):
    found = [counted(abilities(n, p, groups, 1, seed)) for seed in range(20)]
    assert sum(each.recommended == groups for each in found) >= 18
    assert sum(each.counts["parallel"] == groups for each in found) <= 2
    assert sum(each.runner_up is not None for each in found) <= 4


@pytest.mark.slow
@pytest.mark.parametrize(("strength", "count", "scale"), [(0, 0, False), (1.2, 1, True)])
def test_nothing_is_added_to_noise_or_to_one_factor(strength, count, scale):
    found = [counted(grouped(80, 7, [strength], seed), scale) for seed in range(20)]
    assert sum(each.recommended == count for each in found) >= 18


@pytest.mark.slow
def test_the_misfit_of_a_large_questionnaire_is_significant_but_not_recommended():
    found = [counted(ratings(3000, 3, seed)) for seed in range(6)]
    assert all(each.counts["nest"] > 3 for each in found)
    assert [each.recommended for each in found] == [3] * 6


@pytest.mark.slow
def test_a_component_at_the_edge_of_detection_is_often_called_close():
    found = [counted(abilities(50, 4, 2, 0.65, seed)) for seed in range(30)]
    close = [each for each in found if each.runner_up is not None]
    assert len(close) >= 6
    assert all({each.recommended, each.runner_up} == {1, 2} for each in close)
    assert all(any("close_call" in message.key for message in told(each).messages) for each in close)


@pytest.mark.slow
@pytest.mark.parametrize(("n", "p"), [(15, 30), (15, 300), (300, 70)])
def test_the_sequential_test_keeps_its_level_however_few_the_rows(n, p):
    def count(seed):
        loadings = pca(grouped(n, p, [2, 2], seed), scale=True).loadings.to_numpy()
        return sum(step.passed for step in sequential_test(loadings, np.ones(p), n, 10, 0))

    assert [count(seed) for seed in range(20)].count(2) >= 18


def test_components_of_negligible_share_are_left_out():
    rng, waves = np.random.default_rng(0), np.cos(np.outer(np.arange(30), np.linspace(0, np.pi, 60)))
    spectra = rng.normal(size=(150, 30)) * 0.25 ** np.arange(30) @ waves + 1e-8 * rng.normal(size=(150, 60))
    found, shares = counted(spectra, scale=False), pca(spectra).variance_table["share"]
    assert found.counts["cross-validation"] > 8
    assert (found.recommended, found.decided_by) == ((shares >= 0.0005).sum(), ("share",))
    assert told(found)["stats.negligible"]["pc"] == found.recommended + 1
    assert "stats.decided.share" in told(found, "method")


def test_the_slope_of_a_yield_curve_is_kept():
    rng = np.random.default_rng(0)
    rates = rng.normal(size=(250, 2)) @ [np.ones(9), np.linspace(-0.05, 0.05, 9)] + rng.normal(
        0, 0.005, (250, 9)
    )
    assert pca(rates).variance_table["share"]["PC2"] < 0.002
    assert counted(rates, scale=False).recommended == 2


def test_the_methods_name_only_the_rules_that_decided():
    plain, hidden = counted(grouped(200, 8, [2, 2])), counted(abilities(200, 12, 3, 1, 0))
    assert (plain.decided_by, hidden.decided_by) == (("parallel",), ("nest", "map", "cross-validation"))
    assert plain.method == say("stats.decided.parallel")
    assert not told(hidden, "method").lacks("stats.decided.nest", "stats.map_and_cv")


def test_a_given_matrix_is_counted_without_cross_validation():
    choice = choose_components(pca_from_matrix(np.corrcoef(abilities(150, 4, 2, 1, 0).T), n_rows=150))
    assert choice.recommended == choice.counts["nest"] == 2
    assert choice.counts.isna()["cross-validation"]


def test_correlations_that_the_units_hide_are_pointed_out():
    rng = np.random.default_rng(1)
    x = np.column_stack([grouped(200, 4, [2]), rng.normal(0, 100, (200, 1)), rng.normal(0, 70, (200, 1))])
    found = counted(x, scale=False)
    assert (found.recommended, offered(found)) == (0, [{"scale": True}])
    assert len(told(found).lacks("stats.units_decide", "stats.units_hide")) == 1
    assert "stats.little_in_common" not in told(found)
    assert "stats.units_hide" not in told(counted(rng.normal(size=(200, 6)), scale=False))


@pytest.mark.parametrize(
    ("nest", "units", "keys"),
    [
        (0, False, ["little_in_common", "others_find_none"]),
        (2, False, ["more_generous"]),
        (2, True, ["units_decide", "more_generous"]),
    ],
)
def test_a_count_of_none_is_followed_by_its_true_reason_and_by_no_next_component(nest, units, keys):
    counts = {"parallel": 0, "nest": nest, "map": 0, "cross-validation": 0}
    about_units = say("stats.units_decide") if units else ""
    sentences = evidence_in_words(Recommendation(0, ("parallel",), None), counts, about_units)
    assert [each.key.removeprefix("stats.") for each in sentences] == ["beyond_chance.none", *keys]


@pytest.mark.parametrize("scale", [False, True])
def test_the_recommended_components_lie_above_the_line_that_decided(scale):
    x = abilities(200, 6, 3, 1, 0)
    found, values = counted(x, scale), pca(x, scale=scale).eigenvalues.to_numpy()
    assert (values[:4] > found.nest_line).tolist() == [True, True, True, False]
    assert (found.recommended, values[1] > found.line[1]) == (3, False)
    assert not len(counted(grouped(200, 8, [2, 2]), scale).nest_line)


def test_the_reason_cites_the_counts_of_the_table_and_why_it_stops_short_of_one():
    counts = {"parallel": 3, "nest": 13, "map": 25, "cross-validation": 8}
    found = Recommendation(8, ("nest", "map", "cross-validation"), None)
    sentences = {each.key: each.values for each in evidence_in_words(found, counts)}
    assert sentences["stats.found_by_nest"] == {"parallel": 3, "nest": 13}
    assert [view.values["k"] for view in sentences["stats.borne_out"]["views"]] == [25, 8]
    assert sentences["stats.not_borne_out"] == {"pc": 9, "rules": say("stats.rule.cross-validation"), "n": 1}
    assert "stats.keep" not in sentences


@pytest.mark.parametrize(("runner_up", "last"), [(None, "stats.see_the_next"), (6, "stats.close_call_weak")])
def test_the_next_component_is_pointed_to_once(runner_up, last):
    counts = {"parallel": 5, "nest": 8, "map": 5, "cross-validation": 5}
    sentences = evidence_in_words(Recommendation(5, ("parallel",), runner_up), counts)
    assert [each.key for each in sentences][1:] == ["stats.more_generous", last]
