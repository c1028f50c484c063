"""Each rule of the summary, where it should speak and where it should keep quiet."""

import numpy as np
import pandas as pd
import pytest
from said import said

import eigenlens
from eigenlens import pca
from eigenlens._views.summary.findings import findings
from eigenlens._views.summary.salience import telling_variables
from eigenlens._views.summary.summary import Summary

SEEDS = range(30)


def summary_of(result, color=None):
    return Summary.of(result, "", color)


def text_of_topic(summary, key):
    return " ".join(str(each) for topic in findings(summary, [key]) for each in topic.statements)


def dominated(seed, shapes, n=200, prefix="v"):
    """One strong level, each of ``shapes`` more faintly than the last, and fainter noise."""
    rng, p = np.random.default_rng(seed), len(shapes[0])
    faint = sum(0.3 * 0.4**j * np.outer(rng.normal(size=n), shape) for j, shape in enumerate(shapes))
    return pd.DataFrame(4 * rng.normal(size=(n, 1)) + faint + 0.02 * rng.normal(size=(n, p))).add_prefix(
        prefix
    )


def test_a_faint_tilt_and_bend_are_read_from_their_eigenvectors():
    grid = np.linspace(-1, 1, 11)
    for seed in SEEDS:
        _, tilt, bend = summary_of(
            pca(dominated(seed, [grid, grid**2 - 0.4], prefix="year"), 3)
        ).interpreted.meanings
        assert (tilt.shape, tilt.measure, bend.shape) == ("curve", "eigenvector", "curve")
        assert tilt.variables == [0, 10]
        assert bend.variables in ([0, 4, 10], [0, 5, 10], [0, 6, 10])


def test_two_peaks_on_one_side_of_an_eigenvector_are_both_named():
    first, second, third = (np.exp(-(((np.arange(60) - at) / 4) ** 2)) for at in (10, 30, 50))
    table = dominated(0, [first + 0.8 * second - 1.8 * third], prefix="nm")
    assert summary_of(pca(table, 2)).interpreted.meanings[1].variables == [10, 30, 50]


@pytest.mark.parametrize(("tooth", "shape"), [(0, "curve"), (1.5, "weak")])
def test_an_eigenvector_that_zigzags_where_it_is_largest_is_no_curve(tooth, shape):
    wave = np.sin(np.linspace(0, 2 * np.pi, 120))
    wave[-4:] += tooth * np.array([0.4, -0.2, 1, 0.3])
    assert summary_of(pca(dominated(0, [wave], prefix="nm"), 2)).interpreted.meanings[1].shape == shape


def test_the_band_that_makes_most_of_the_axis_is_named_before_those_that_correlate_more():
    rng, grid = np.random.default_rng(0), np.arange(120)
    main, *minor = (np.exp(-(((grid - at) / 4) ** 2)) for at in range(10, 120, 20))
    shape = 1.3 * main + sum(minor[:-1]) - minor[-1]
    table = rng.normal(size=(300, 2)) @ [shape, main] + 0.03 * rng.normal(size=(300, 120))
    result = pca(pd.DataFrame(table, columns=400 + 2 * grid), 1)
    assert result.loadings["PC1"].iloc[:20].max() < result.loadings["PC1"].iloc[30:100:20].min()
    first = summary_of(result).interpreted.meanings[0].high.stretches[0]
    assert first.first.position < 10 < first.last.position


def test_a_faint_contrast_of_unordered_variables_is_read_from_its_eigenvector():
    for seed in SEEDS:
        found = summary_of(pca(dominated(seed, [[0, 1, 0, 0, -1, 0, 0]]), 2)).interpreted.meanings[1]
        assert (found.shape, found.measure, sorted(found.variables)) == ("both", "eigenvector", [1, 4])
        assert "findings.meaning.from_eigenvector" in said(getattr, found, "sentence")


@pytest.mark.slow
@pytest.mark.parametrize(("n", "p"), [(25, 6), (60, 8), (200, 12), (40, 100)])
def test_the_eigenvectors_of_noise_are_given_no_shape(n, p):
    told = [
        meaning.measure == "eigenvector"
        for seed in SEEDS
        for meaning in summary_of(pca(dominated(seed, [np.zeros(p)], n), 4)).interpreted.meanings[1:]
    ]
    assert np.mean(told) <= 0.03


def test_a_spectrum_is_read_in_bands_and_shuffled_variables_by_name():
    rng, grid = np.random.default_rng(0), np.arange(80)
    band = np.exp(-(((grid - 20) / 6) ** 2)) - np.exp(-(((grid - 60) / 6) ** 2))
    table = pd.DataFrame(np.outer(rng.normal(size=500), band) + 0.4 * rng.normal(size=(500, 80)))
    table = table.set_axis(range(400, 560, 2), axis=1)
    result = pca(table, 1)
    found, strong = summary_of(result).interpreted.meanings[0], result.loadings["PC1"].abs().round(2) >= 0.4
    stretches = [*found.high.stretches, *found.low.stretches]
    assert sorted(
        k for each in stretches for k in range(each.first.position, each.last.position + 1)
    ) == list(grid[strong])
    assert not summary_of(pca(table.iloc[:, rng.permutation(80)], 1)).interpreted.meanings[0].high.stretches


def test_an_oblique_component_is_read_from_its_pattern():
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(500, 2)) + 1.2 * rng.normal(size=(500, 1))
    rotation = eigenlens.rotate(pca(factors.repeat(3, axis=1) + rng.normal(size=(500, 6)) / 2, 2), "promax")
    assert (rotation.structure > 0.4).all(axis=None)
    found = summary_of(rotation).interpreted.meanings
    assert sorted(sorted(each.variables) for each in found) == [[0, 1, 2], [3, 4, 5]]


def test_a_table_has_both_ends_the_largest_loadings_and_whatever_is_named():
    loadings = np.random.default_rng(0).uniform(-0.3, 0.9, (300, 2))
    loadings[7] = np.nan
    shown = set(telling_variables(loadings, 40, named=[123]).tolist())
    table = pd.DataFrame(loadings).dropna()
    ends = [k for j in table for k in [*table[j].nlargest(3).index, *table[j].nsmallest(3).index]]
    assert shown >= {123, *ends, *table.abs().max(axis=1).nlargest(25).index}
    assert (len(shown), 7 in shown) == (40, False)


def clean(seed, n=100):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(n, 1)) + 0.7 * rng.normal(size=(n, 5)), columns=list("abcde"))


@pytest.mark.slow
def test_a_clean_table_raises_no_doubt():
    assert sum(bool(summary_of(pca(clean(seed), 1)).checks) for seed in SEEDS) <= 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spoil", "key"),
    [
        (lambda table, rng: table * [30, 30, 30, 1, 1], "summary.checks.spreads"),
        (lambda table, rng: table[:5], "summary.checks.few_rows"),
        (lambda table, rng: table.apply(rng.permutation), "summary.checks.bartlett"),
        (lambda table, rng: table.assign(a=np.exp(2.5 * table.a)), "skewed-column"),
        (lambda table, rng: table.cumsum().set_axis(pd.date_range("2031", periods=100)), "serial-rows"),
        (
            lambda table, rng: pd.concat([table[15:], table[:15] / 5 + [9, -9, 9, 0, 9]]),
            "summary.checks.masked",
        ),
    ],
)
def test_a_fault_is_among_the_things_to_check(spoil, key):
    def is_found(seed):
        summary = summary_of(pca(spoil(clean(seed), np.random.default_rng(seed)), 2))
        told = said(lambda: " ".join(summary.checks))
        return key in told or any(note.code == key and note.message in told.text for note in summary.notes)

    assert sum(map(is_found, range(15))) >= 13


def test_only_checks_that_were_made_are_claimed():
    claims = [f"summary.checked.{check}" for check in ("masking", "cells", "adequacy")]
    results = [pca(clean(0)), pca(clean(0).to_numpy()), eigenlens.pca_from_matrix(clean(0).corr())]
    told = [said(text_of_topic, summary_of(result), "checks") for result in results]
    found = [[claim in each for claim in claims] for each in told]
    assert found == [[True, True, True], [True, False, True], [False, False, False]]


@pytest.mark.parametrize(
    ("cells", "options", "warned", "compared"),
    [
        (np.arange(100) % 3, {}, True, False),
        (np.arange(100) % 3, {"categorical": "g"}, False, True),
        (np.arange(100) % 3, {"exclude": "g"}, False, True),
        (np.arange(100) * 7 % 40, {}, False, False),
        (np.arange(100) % 3 / 4, {"exclude": "g"}, False, False),
        (["x", "y"] * 50, {}, False, True),
        ([f"name {i}" for i in range(100)], {}, False, False),
    ],
)
def test_a_colour_is_compared_if_it_names_groups_that_were_not_analysed(cells, options, warned, compared):
    found = summary_of(pca(clean(0).assign(g=cells), 2, **options), color="g")
    assert (bool(found.color_notes), found.groups is not None) == (warned, compared)


def test_a_quick_summary_of_a_large_table_recommends_nothing():
    fit = summary_of(pca(np.random.default_rng(0).normal(size=(20, 400)))).fit
    quick = Summary(fit, thorough=False)
    assert (quick.count.settled_by, fit.memo) == ("share", {})
    assert quick.count.remedies[0].arguments == ("-k", "auto")


def test_items_in_blocks_are_no_curve():
    """Their eigenvectors are smooth enough, since neighbouring items belong to one scale."""
    for seed in range(5):
        rng = np.random.default_rng(seed)
        traits = (rng.normal(size=(600, 5)) + 0.6 * rng.normal(size=(600, 1))) * [1, 1.1, 1.2, 1.3, 1.4]
        table = pd.DataFrame(traits.repeat(5, axis=1) + 2 * rng.normal(size=(600, 25))).add_prefix("Q")
        assert "curve" not in [meaning.shape for meaning in summary_of(pca(table, 5)).interpreted.meanings]
