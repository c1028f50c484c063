"""Titles and footnotes, told from rows of the table."""

import re

import numpy as np

from eigenlens._read.layout.sample import Sample
from eigenlens._read.text.number_parsing import BLANK, NUMBER, WORD

_OPENING = re.compile(
    r"(?i)[(（\[【]?(?:[※＊*†‡©]|# |#$|//|(?:注\d*|注記|注釈|備考|出典|出所|資料|単位)(?:$|[\W\d])"
    r"|(?:notes?|sources?|quelle|footnotes?|copyright)\b)|[^:：\d]{1,40}(?:：|:$|: )"
)
_SENTENCE = re.compile(r"。|\S+ \S+ \S+ \S|[^\x00-\u2fff]{12}|://")


def opens_remark(cell: str) -> bool:
    """Whether ``cell`` starts as a note does: ``注)``, ``Source:``, ``※``, ``# ``…"""
    return bool(_OPENING.match(cell))


def table_end(sample: Sample) -> int:
    """How many of the sample's rows come before the footnotes. A row of the table is never one of those."""
    end = len(sample.rows)
    # Where most columns hold text, a full row belongs to the table even without a number.
    n_filled = (sample.kinds != BLANK).sum(axis=1)
    is_full = (2 * n_filled > n_filled.max(initial=0)) & (sample.rows.counts == sample.width)
    solid = np.flatnonzero(sample.solid | (is_full & (n_filled > 2 * sample.numeric.sum())))
    after_table = int(solid[-1]) + 1 if len(solid) else 0
    first_gap = next((row for row in range(after_table, end) if sample.after_gap(row)), end)
    while end > after_table and _is_footnote(sample, end - 1, apart=end > first_gap):
        end -= 1
    return end


def _is_footnote(sample: Sample, row: int, *, apart: bool) -> bool:
    cells = sample.rows.row(row)
    filled = [column for column, cell in enumerate(cells) if cell]
    kinds = sample.kinds[row, [column for column in filled if column < sample.width]]
    if WORD not in kinds:
        return False
    is_ragged = len(cells) != sample.width
    is_sentence = any(_SENTENCE.search(cells[column][:500]) for column in filled)
    opens = opens_remark(cells[filled[0]])
    if sample.n_numbers[row]:
        # A legend may explain the number 0, and a source may end with a year.
        is_legend = kinds[0] == NUMBER and NUMBER not in kinds[1:] and is_sentence
        return bool((apart and is_legend) or (opens and (apart or is_ragged)))
    if sample.n_marks[row] and kinds[0] == WORD and not (apart or opens):
        return False
    return bool(apart or opens or is_sentence or (is_ragged and len(filled) == 1))
