"""The one way in which numbers are written."""

import math

import numpy as np
import pytest

from eigenlens._text import say, speaking
from eigenlens._text.numbers import brief, column, count, number, percent


def read(text):
    return float(text.replace("−", "-").replace(",", ""))


def test_a_column_has_one_format_in_which_every_number_keeps_its_digits():
    rng = np.random.default_rng(0)
    for _ in range(300):
        values = rng.choice([-1, 1], 4) * 10 ** (rng.uniform(-15, 15) + rng.uniform(0, rng.uniform(0, 12), 4))
        texts = column(values, 3)
        assert list(map(read, texts)) == pytest.approx(values, rel=5e-3, abs=0)
        assert len({("e" in text, len(text.partition("e")[0].partition(".")[2])) for text in texts}) == 1
        assert max(map(len, texts)) <= 16


@pytest.mark.parametrize(
    ("value", "spread"), [(1e9 + 0.123, 0.5), (3e-12, 2e-15), (1.23456e20, 1e17), (0, 4)]
)
def test_a_measurement_shows_differences_of_the_size_of_its_spread(value, spread):
    assert read(number(value, 3, spread=spread)) == pytest.approx(value, abs=spread / 100, rel=0)


def test_the_edges():
    assert column([9.9996, math.nan, 0, -1e-17], spread=9.9996) == ["10.00", "", "0.00", "0.00"]
    assert [brief(1200.0), brief(0.5), count(12345.0), count(120.04)] == ["1200", "0.5", "12,345", "120.0"]
    assert [percent(-1e-9), percent(math.nan)] == ["0.0%", ""]


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize(("share", "text"), [(0, "0.0%"), (8e-7, "<0.1%"), (4.9e-4, "<0.1%"), (6e-4, "0.1%")])
def test_a_share_above_zero_is_not_written_as_zero_in_a_table_or_a_sentence(lang, share, text):
    assert (percent(share), percent(8e-7, 3), percent(0.004, 0)) == (text, "<0.001%", "<1%")
    with speaking(lang):
        assert text in say("findings.meaning.lead", name="PC2", share=share)
