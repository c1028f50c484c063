"""Whatever the rules leave out can be brought back by its remedy, beside any other options."""

import numpy as np
import pandas as pd
import pytest
from refusals import offered
from taken_tables import marks, with_row

from eigenlens import InputError, pca
from eigenlens._options import Options
from eigenlens._run.stages import fit_table

ANSWERS = (marks(40, 5) / 15).round().clip(2, 5)


def spoilt():
    table = ANSWERS.assign(Sum=ANSWERS.sum(axis=1), v1_flag=np.arange(40) % 3, sex=np.arange(40) % 2)
    table = table.assign(latitude=np.linspace(-9, 9, 40) ** 3 / 9, ticket_id=np.arange(40) * 7 % 41)
    table.iloc[[4, 9], 1], table.iloc[5, 8] = -999, np.nan
    return with_row(table, "Full marks", [5] * 5 + [25] + [np.nan] * 4, 0)


def without_gap_codes():
    return spoilt().replace(-999, 3)


@pytest.mark.parametrize(
    ("make", "given"),
    [
        (spoilt, {"prepare": "sqrt"}),
        (spoilt, {"prepare": "snv"}),
        (spoilt, {"log": True, "per": "v0"}),
        (spoilt, {"polychoric": True}),
        (without_gap_codes, {"missing": "error"}),
    ],
)
def test_every_remedy_gives_a_fit(make, given):
    table, options = make(), Options(**given)
    table = table[table[list(ANSWERS)].std(axis=1).gt(0) | (table.index == "Full marks")]
    remedies = [each for note in fit_table(table, options).notes for each in note.remedies]
    assert len(remedies) >= 5
    assert any("unset" in each.changes for each in remedies)
    for each in remedies:
        fit_table(table, options.mended(each))


def test_only_the_options_that_are_in_the_way_are_taken_back():
    for given, unset in ({"log": "v1"}, {"unset": ["log"]}), ({"log": "v2"}, {}), ({"prepare": "top:3"}, {}):
        (note,) = (note for note in pca(spoilt(), **given).notes if note.code == "missing-code")
        assert offered(note) == [{**unset, "include": ["v1"]}]


@pytest.mark.parametrize("given", [{"scale": "pareto"}, {"robust": True}, {"prepare": "sqrt"}])
def test_categories_are_offered_without_what_does_not_go_with_them(given):
    words = pd.DataFrame({"soil": ["clay", "loam", "sand"] * 8, "side": ["north", "south"] * 12})
    with pytest.raises(InputError) as caught:
        pca(words, **given)
    (offer,) = caught.value.remedies
    assert len(fit_table(words, Options(**given).mended(offer)).names) == 5


def test_the_remedies_for_an_iterator_need_no_second_pass():
    table = spoilt()
    for note in pca(iter([table])).notes:
        for changes in offered(note):
            assert pca(iter([table]), **changes).n_rows >= 37
