"""The kinds of table and their advice, on simulated tables where each rule should speak or keep quiet."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from command_line import as_json
from field_tables import answers, exam_marks, labelled, oxides, reads, species, spectra
from oracles import codes, correlated

from eigenlens import load, pca
from eigenlens._advice.kind import table_kind
from eigenlens._advice.suited_steps import recommended

SEEDS = range(12)


def kind_of(table, **options):
    return table_kind(pca(table, 2, as_is=True, **options)._fit)


def note_of(result, code):
    (note,) = (note for note in result.notes if note.code == code)
    return note


def sorted_by_size(table):
    return table[table.mean().sort_values().index].set_axis(table.columns, axis=1)


def shuffled(table, seed):
    return table.sample(frac=1, axis=1, random_state=seed).set_axis(table.columns, axis=1)


def with_dummies(seed):
    rng = np.random.default_rng(seed)
    return labelled(np.c_[rng.lognormal(8, 1, (80, 3)).round(), rng.random((80, 17)) < 0.15], "firm", "v")


def one_band(seed):
    rng = np.random.default_rng(seed)
    band = np.exp(-(np.linspace(-3, 3, 80) ** 2))
    return labelled(rng.uniform(1, 2, (20, 1)) * band + 0.005 * rng.standard_normal((20, 80)), "s", "V")


TABLES = {
    "one band": (one_band, "spectra"),
    "reads": (reads, "counts"),
    "reads of equal depth": (lambda seed: reads(seed, depths=1), "counts"),
    "reads sorted by size": (lambda seed: sorted_by_size(reads(seed)), "counts"),
    "species": (species, "counts"),
    "spectra": (spectra, "spectra"),
    "spectra with gaps": (lambda seed: spectra(seed).mask(np.eye(20, 60, seed) > 0), "spectra"),
    "shuffled spectra": (lambda seed: shuffled(spectra(seed), seed), "other"),
    "oxides": (oxides, "composition"),
    "some of the oxides": (lambda seed: oxides(seed).iloc[:, 1:], "other"),
    "answers": (answers, "ratings"),
    "answers that are mostly 0": (lambda seed: answers(seed, lowest=0, centre=0.8).clip(0, 3), "ratings"),
    "scale scores side by side": (lambda seed: answers(seed) * 1.37, "other"),
    "marks": (exam_marks, "other"),
    "dummies beside sums of money": (with_dummies, "other"),
    "measurements": (lambda seed: labelled(correlated(30, 12, seed) + 100 / 12, "r", "V"), "other"),
}


@pytest.mark.parametrize("name", TABLES)
def test_the_kind_of_table(name):
    make, kind = TABLES[name]
    assert [kind_of(make(seed), missing="pairwise") for seed in SEEDS] == [kind] * len(SEEDS)


@pytest.mark.parametrize(
    ("names", "ordered"),
    [
        (np.arange(850, 900, 2.5), True),
        (range(4000, 3900, -4), True),
        ([f"{length}nm" for length in range(1100, 1120, 2)], True),
        ([f"X{length}" for length in range(850, 860)], True),
        ([f"{hour}時" for hour in range(24)], True),
        ([0.25, 0.5, 1, 2, 5, 10, 30], True),
        (pd.date_range("2031-03-01", periods=9), True),
        (range(20), False),
        (range(101, 121), False),
        ([f"y{k}" for k in range(1, 21)], False),
        ([f"x{k}" for k in range(200, 260, 2)], False),
        ([f"問{k}" for k in range(1, 21)], False),
        ([f"{part}.{k}" for part in (1, 2, 3) for k in range(1, 5)], False),
        ([850, 870, 860, 880, 890], False),
    ],
)
def test_unrelated_columns_are_ordered_only_by_names_that_measure(names, ordered):
    noise = pd.DataFrame(np.random.default_rng(0).standard_normal((40, len(names))), columns=names)
    assert (kind_of(noise) == "spectra") == ordered


def test_a_short_curve_needs_names_that_bear_it_out():
    walk = pd.DataFrame(np.random.default_rng(0).standard_normal((60, 8)).cumsum(axis=1), columns=range(1, 9))
    assert [kind_of(walk.add_prefix(prefix)) for prefix in ("y", "Q")] == ["spectra", "other"]


def test_a_saved_model_and_a_prepared_table_are_of_the_same_kind(tmp_path):
    for table, kind in (spectra(), "spectra"), (shuffled(spectra(), 0), "other"):
        pca(table, 4).save(tmp_path / "m.json")
        assert table_kind(load(tmp_path / "m.json")._fit) == kind
    assert kind_of(spectra(), prepare="derivative2") == "spectra"
    assert kind_of(reads(), prepare="total,top:5") == "counts"


@pytest.mark.parametrize("options", [{}, {"log1p": True}, {"scale": True}])
def test_depth_is_told_from_a_general_factor(options):
    for make, speaks in (reads, True), (lambda seed: reads(seed, depths=1), False), (exam_marks, False):
        assert {"row-size" in codes(pca(make(seed).to_numpy(), 2, **options)) for seed in SEEDS} == {speaks}


def test_depth_is_found_in_a_long_sparse_table_that_is_sorted_by_it():
    x = reads(n=3000, p=200).to_numpy() // 30
    assert "row-size" in codes(pca(sp.csr_array(x[x.sum(axis=1).argsort()]), 2))


@pytest.mark.parametrize("options", [(), ("--log1p", "*"), ("--prepare", "sqrt,top:60", "--scale")])
def test_the_steps_for_depth_work_beside_any_options_and_an_empty_row(options, tmp_path):
    table = reads()
    table.mul(table.index != "s5", axis=0).to_csv(tmp_path / "t.csv")
    (note,) = (note for note in as_json(tmp_path / "t.csv", *options)["notes"] if note["code"] == "row-size")
    assert note["remedies"]
    for remedy in note["remedies"]:
        found = as_json(tmp_path / "t.csv", *options, *remedy["arguments"], "--scores", tmp_path / "s.csv")
        assert "row-size" not in {note["code"] for note in found["notes"]}
        groups = np.delete(np.arange(24), 5) % 2
        assert abs(np.corrcoef(pd.read_csv(tmp_path / "s.csv")["PC1"], groups)[0, 1]) > 0.9


@pytest.mark.parametrize(("make", "first"), [(species, "hellinger"), (oxides, "clr"), (spectra, "snv")])
def test_each_kind_is_offered_its_steps_and_nothing_else(make, first):
    for seed in SEEDS:
        result = pca(make(seed), 2)
        offered = [remedy.changes for note in result.notes for remedy in note.remedies]
        assert offered[0]["prepare"] == [first] == recommended(result._fit)["prepare"].value
        assert all("prepare" in changes for changes in offered)
        assert not recommended(result._fit)["scale"].value
    assert not any(note.remedies for note in pca(make(), 2, prepare=first).notes)


def test_the_missing_direction_of_a_composition_is_no_total():
    table = oxides()
    closed = pca(table.div(table.sum(axis=1), axis=0))
    assert note_of(closed, "rank-deficient").message.key == "advice.closed"
    assert "rank-deficient" not in codes(pca(table, prepare="clr"))


@pytest.mark.parametrize("options", [(), ("--pareto",)])
def test_a_dominant_column_of_measurements_is_offered_standardising(options, tmp_path):
    labelled(correlated(30, 4) * [1, 1, 900, 1], "r", "v").to_csv(tmp_path / "t.csv")
    (note,) = (n for n in as_json(tmp_path / "t.csv", *options)["notes"] if n["code"] == "dominant-column")
    mended = as_json(tmp_path / "t.csv", *options, *note["remedies"][0]["arguments"])
    assert mended["total_variance"] == pytest.approx(4)


def test_the_logarithm_that_is_offered_takes_every_cell():
    sizes = labelled(np.exp(correlated(100, 4)) * 50, "r", "v")
    for table, option in (sizes, "log"), (sizes.mask(np.eye(100, 4) > 0, 0), "log1p"):
        (remedy,) = note_of(pca(table, scale=True), "skewed-column").remedies
        assert list(remedy.changes) == [option]
        assert "skewed-column" not in codes(pca(table, scale=True, **remedy.changes))
