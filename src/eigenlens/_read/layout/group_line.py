"""A line under the names that sorts the columns into groups, as one sorts cases and not variables."""

import re
from collections.abc import Sequence

from eigenlens._read.layout.headings import ABOUT_COLUMNS, YEAR, Headings, is_flag_row, mostly
from eigenlens._read.layout.sample import Sample
from eigenlens._read.text.units import UNIT

_GROUPING = re.compile(
    r"(?i)(?:group|class|label|condition|treatment|batch|phenotype|genotype|sex)s?|群|グループ|性別"
)
_DESCRIBING = re.compile(r"(?i)d?types?|data ?types?|format|stat(?:istic)?s?|scale|型|データ型|尺度")
_QUESTION = re.compile(r"(?i)(?:q|item|var|設?問|質問|項目)[ _.-]?\d.*")
_NUMBERED = re.compile(r"(?![XxVv]\d)\D.*\d[A-Za-z]?")


def find_group_line(sample: Sample, headings: Headings) -> tuple[str, int] | None:
    """That line's label and its number."""
    # Under many lines of categories, one of them may have been taken for the names.
    above = () if headings.names is None else range(headings.names, -1, -1)
    top = next((row for row in above if len(set(sample.texts(row))) == sample.numeric.sum()), None)
    if top is None or mostly(sample, top, _QUESTION):
        return None
    for row in range(top + 1, headings.first_row + 1):
        cells, label = sample.texts(row), " ".join(sample.texts(row, ~sample.numeric))
        if _GROUPING.fullmatch(label):
            is_grouping = _are_groups(cells) or (sample.n_words[row] and len(set(cells)) < len(cells))
        else:
            # Under names such as mass and span, words with no label of their own describe variables.
            is_grouping = (
                row < headings.first_row
                and (label or all(map(_NUMBERED.fullmatch, sample.texts(top))))
                and not _describes_variables(sample, row, label)
                and _are_groups(cells)
            )
        if is_grouping:
            return label, int(sample.rows.lines[row])
    return None


def _are_groups(cells: Sequence[str]) -> bool:
    return 2 <= len(set(cells)) <= len(cells) / 2


def _describes_variables(sample: Sample, row: int, label: str) -> bool:
    is_units = mostly(sample, row, UNIT) or mostly(sample, row, YEAR)
    is_about = ABOUT_COLUMNS.fullmatch(label) or _DESCRIBING.fullmatch(label)
    return bool(is_units or is_about or is_flag_row(sample, row))
