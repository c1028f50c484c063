"""Each refusal of a question offers changes to the options, and each of them gets past it."""

import numpy as np
import pandas as pd
import pytest
from simulated import grouped, with_gaps

from eigenlens import Analysis, InputError, adequacy, outliers
from eigenlens._options import Options
from eigenlens._run.outcome import run
from eigenlens._stats.groups.grouping import coded_color

WITH_CATEGORIES = pd.DataFrame(grouped(30, 3, [1])).add_prefix("v").assign(kind=list("abc") * 10)
INDEFINITE = with_gaps(grouped(30, 10, [5]), 0.3)
EACH_ROW_HAS_A_GAP = np.where(np.eye(4)[np.arange(40) % 4], np.nan, grouped(40, 4, [1]))

CASES = [
    ("robust.needs_rows", grouped(8, 3, [1]), {"robust": True}, None),
    ("robust.no_majority", np.vstack([np.ones((30, 3)), grouped(20, 3, [1])]), {"robust": True}, None),
    ("robust.categories", WITH_CATEGORIES, {"robust": True, "mixed": True}, None),
    ("stats.rotate_needs_two", grouped(30, 4, [3]), {"variance": 0.5, "rotate": "varimax"}, None),
    ("clusters.no_scores", EACH_ROW_HAS_A_GAP, {"missing": "pairwise", "clusters": 2}, None),
    ("stats.outliers_need_rows", grouped(12, 40, [2]), {"variance": 1}, outliers),
    ("stats.outliers_after_repair", INDEFINITE, {"missing": "pairwise"}, outliers),
    ("stats.singular_indefinite", INDEFINITE, {"missing": "pairwise", "n_components": 1}, adequacy),
    ("stats.singular", grouped(30, 3, [1]) @ np.c_[np.eye(3), [1, 1, 0]], {}, adequacy),
]


@pytest.mark.parametrize(("key", "table", "given", "question"), CASES, ids=[case[0] for case in CASES])
def test_every_remedy_gets_past_its_refusal(key, table, given, question):
    def attempt(options):
        fit = run(table, options).fit
        return question and question(Analysis(fit))

    with pytest.raises(InputError) as caught:
        attempt(Options(**given))
    assert caught.value.args[0].key == key
    assert caught.value.remedies
    for remedy in caught.value.remedies:
        attempt(Options(**given).mended(remedy))


def test_a_colour_of_codes_that_is_also_analysed_is_offered_as_categories():
    table = WITH_CATEGORIES.assign(kind=[1, 2, 3] * 10)
    options = Options(columns=list(table))
    (note,) = coded_color(run(table, options).fit, "kind")
    assert coded_color(run(table, options).fit, "v0") == []
    assert coded_color(run(table, options.mended(note.remedies[0])).fit, "kind") == []
