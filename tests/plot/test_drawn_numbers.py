"""What is drawn is held against NumPy's SVD and corrcoef and SciPy's distributions."""

import numpy as np
import pytest
from drawn import arrows, dot_sets, legend, lines, small_print, words
from oracles import assert_close, correlated
from scipy import stats

from eigenlens import outliers, pca, plot
from eigenlens._text import say


def by_svd(table, scale=True):
    """X_C, λ, U (each column summing to a positive number), Y, and the correlations of X with Y."""
    x = np.asarray(table, float)
    x = (x - x.mean(axis=0)) / (x.std(axis=0, ddof=1) if scale else 1)
    _, spreads, vt = np.linalg.svd(x, full_matrices=False)
    u = vt.T * np.sign(vt.sum(axis=1))
    return x, spreads**2 / (len(x) - 1), u, x @ u, np.corrcoef(x.T, (x @ u).T)[: x.shape[1], x.shape[1] :]


def named_tips(ax, names):
    places = {text.get_text(): text.xy for text in ax.texts}
    tips = np.array([places[name] for name in names])
    assert sorted(map(tuple, tips)) == sorted(map(tuple, arrows(ax)))
    return tips


def test_scree_shows_every_eigenvalue_and_marks_the_kept(measured):
    values = by_svd(measured)[1]
    ax = plot.scree(pca(measured, 3, scale=True))
    assert_close(ax.lines[0].get_ydata(), values)
    assert_close(lines(ax, markerfacecolor="white")[0], [[4, values[3]]])
    assert words(ax)[:4] == [f"{value / 4:.1%}" for value in values]


def test_the_scree_line_is_what_noise_reaches(result):
    noise = np.random.default_rng(1).standard_normal((2000, 4, result.n_rows))
    reached = np.quantile([np.linalg.eigvalsh(np.corrcoef(x))[::-1] for x in noise], 0.95, axis=0)
    assert_close(lines(plot.scree(result), linestyle="--")[0][:, 1], reached, 0.015)


def test_scores_are_on_equal_scales_with_their_shares(result, measured):
    _, values, _, scores, _ = by_svd(measured)
    ax = plot.scores(result, components=("PC3", 1))
    assert_close(dot_sets(ax)[0], scores[:, [2, 0]])
    assert (ax.get_xlabel(), ax.get_ylabel()) == (f"PC3 ({values[2] / 4:.1%})", f"PC1 ({values[0] / 4:.1%})")
    ax.figure.draw_without_rendering()
    origin, corner = ax.transData.transform([(0, 0), (1, 1)])
    assert_close(*(corner - origin))


def test_each_group_has_its_rows_its_shape_and_its_ellipse(result, penguins, measured):
    scores, ax = by_svd(measured)[3][:, :2], plot.scores(result, color="species")
    assert legend(ax) == ["Adelie", "Chinstrap", "Gentoo"]
    assert len({handle.get_marker() for handle in ax.get_legend().legend_handles}) == 3
    for name, dots, outline in zip(legend(ax), dot_sets(ax), ax.patches, strict=True):
        members = scores[penguins["species"] == name]
        assert_close(dots, members)
        offsets = outline.get_xy() - members.mean(axis=0)
        distances = (offsets @ np.linalg.inv(np.cov(members.T)) * offsets).sum(axis=1)
        assert_close(distances, np.full(len(offsets), stats.chi2.ppf(0.95, 2)))


def test_a_weight_counts_in_an_ellipse_as_repeated_rows(penguins):
    counts = np.arange(len(penguins)) % 3
    weighted, repeated = pca(penguins, weights=counts), pca(penguins.loc[penguins.index.repeat(counts)])
    one, other = (plot.scores(each, color="island").patches[0].get_xy() for each in (weighted, repeated))
    assert_close(one, other, 1e-8)


@pytest.mark.parametrize("scale", [False, True])
def test_bars_and_arrows_are_correlations(measured, scale):
    result, correlations = pca(measured, scale=scale), by_svd(measured, scale)[4]
    assert_close(named_tips(plot.circle(result, components=(2, 3)), measured), correlations[:, 1:3], 1e-8)
    bars = [bar.get_width() for bars in plot.loadings(result).containers for bar in bars]
    assert_close(bars, correlations.T.ravel(), 1e-8)


def test_a_biplot_of_two_variables_gives_back_the_standardised_table(measured):
    table = measured.iloc[:, :2]
    ax = plot.biplot(pca(table))
    ax.figure.draw_without_rendering()
    top = ax.child_axes[0]
    read_on_the_top_axis = named_tips(ax, table) * top.get_xlim()[1] / ax.get_xlim()[1]
    assert_close(dot_sets(ax)[0] @ read_on_the_top_axis.T, by_svd(table)[0])


def test_supplementary_things_have_marks_of_their_own(penguins):
    result = pca(penguins, scale=True, supplementary=["body_mass_g", "species"], supplementary_rows=[0])
    fitted = penguins.drop(index=0)
    table = fitted.select_dtypes("number").drop(columns="body_mass_g")
    _, _, u, scores, _ = by_svd(table)
    ax = plot.scores(result)
    assert_close(dot_sets(ax)[0], scores[:, :2])
    row = ((penguins.loc[0, table.columns] - table.mean()) / table.std()).to_numpy(float)
    assert_close(lines(ax, marker="D")[0], [row @ u[:, :2]])
    means = {text.get_text(): text.xy for text in ax.texts}
    assert_close(means["Gentoo"], scores[fitted["species"] == "Gentoo", :2].mean(axis=0))
    assert legend(ax) == [say("plot.supplementary_rows"), say("plot.category_means")]

    ax = plot.circle(result)
    assert_close(ax.texts[3].xy, np.corrcoef(fitted["body_mass_g"], scores.T)[0, 1:3])
    assert len(lines(ax, linestyle="--")) == 1
    assert plot.loadings(result).containers[-1][-1].get_facecolor() == (1, 1, 1, 1)


def test_outliers_are_named_past_the_limits():
    x = correlated(200, 5)
    x[17] = 30 * np.linalg.svd(x)[2][0]
    centred, values, _, scores, _ = by_svd(x, scale=False)
    t2, q = (scores[:, :2] ** 2 / values[:2]).sum(axis=1), (scores[:, 2:] ** 2).sum(axis=1)
    result = pca(centred, 2)
    ax, judged = plot.outliers(result, level=0.95), outliers(result, level=0.95)
    everyone, flagged = dot_sets(ax)
    assert_close(everyone, np.column_stack([t2, q]))
    assert_close(flagged, everyone[judged.table["flagged"]])
    upright, level = lines(ax, linestyle="--")
    assert (upright[0, 0], level[0, 1]) == (judged.t2_limit, judged.q_limit)
    assert words(ax)[0] == "17"


def test_with_no_residual_t2_is_drawn_by_row(result, measured):
    _, values, _, scores, _ = by_svd(measured)
    ax = plot.outliers(result)
    assert_close(dot_sets(ax)[0].T, [measured.index, (scores**2 / values).sum(axis=1)])
    assert say("plot.no_residual") in small_print(ax)


@pytest.mark.slow
@pytest.mark.parametrize(("k", "j"), [(1, 0), (2, 3)])
def test_the_foot_is_the_score_along_the_new_axis(result, measured, k, j):
    x, _, u, scores, _ = by_svd(measured)
    ax = plot.projection(result, row=measured.index[40], variable=measured.columns[k], component=j + 1)
    old, new = (arrow / np.hypot(*arrow) for arrow in arrows(ax))
    assert_close(old @ new, u[k, j])
    assert_close(dot_sets(ax)[0] @ old, x[:, k])
    assert_close(dot_sets(ax)[0] @ new, scores[:, j])
    point, foot = lines(ax, linestyle="--")[0]
    assert_close([point, foot], [dot_sets(ax)[0][40], scores[40, j] * new])
    assert float(legend(ax)[-1].split()[-1].replace("−", "-")) == pytest.approx(scores[40, j], abs=5e-5)


@pytest.mark.slow
@pytest.mark.parametrize(("k", "j"), [(0, 1), (1, 0)])
def test_the_two_spaces_show_the_two_cosines(measured, k, j):
    _, _, u, _, correlations = by_svd(measured, scale=False)
    figure = plot.spaces(pca(measured), variable=measured.columns[k], component=j + 1)
    figure.draw_without_rendering()
    for ax, cosine in zip(figure.axes, (u[k, j], correlations[k, j]), strict=False):
        old, new = ax.transData.transform(arrows(ax)) - ax.transData.transform((0, 0))
        assert_close(old @ new / np.hypot(*old) / np.hypot(*new), cosine, 1e-8)
        assert any(f"{cosine:.4f}".replace("-", "−") in text for text in words(ax))


def test_attention_shows_the_weights_and_the_shares_of_the_output(measured):
    x, _, u, _, _ = by_svd(measured)
    weights, ax = np.corrcoef(x.T), plot.attention(pca(measured, 2, scale=True), steps=2)
    assert_close(ax.images[0].get_array(), weights)
    variances = np.array([(x @ np.linalg.matrix_power(weights, t) @ u).var(axis=0) for t in range(3)])
    bars = [[bar.get_height() for bar in bars] for bars in ax.figure.axes[1].containers]
    assert_close(bars, variances.T / variances.sum(axis=1))
