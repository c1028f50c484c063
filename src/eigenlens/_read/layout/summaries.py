"""The words that mark a row as a total, an average or another summary, and the label that they give it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import polars as pl

LETTER = r"[^\W\d_]"

_TOTAL = re.compile(
    r"(?:[\d_]*(?:全国|全体|全県|全市|総数|計|全国計|[男女県市]+計|総和|総額)|.{0,12}(?:合計|総計|小計)値?"
    r"|(?:grand|sub|national)?-?totals?|totale|sum|summe|gesamt|insgesamt|overall|world)"
)
_ENDS_AS_TOTAL = re.compile(r"(?i)\w[ ,-]+(?:sub)?total$")
_AVERAGE = re.compile(
    r".{0,8}平均[値点]?|(?:national|class|overall)?(?:average|mean)|avg|mittelwert|moyenne|all"
)
_STATISTIC = re.compile(
    r".{0,8}(?:最[高低大小][値点]|最[高低]得点|中央値|最頻値|標準偏差)|最[高低大小]|分散|満点|配点|(?:受験者|回答者?|人|件)数"
    r"|m(?:ax|in)imum|median|standarddeviation|stdd?ev|variance|fullmarks|pointspossible|maxscore"
)
_PERHAPS_STATISTIC = re.compile(r"max|min|sd|std|se|var|n|count|range|highest|lowest|(?:25|50|75)%")
_DECORATION = re.compile(r"(?<=.)\(.*\)$|[\s:.*()\[\]【】<>]")
_HINT = re.compile(
    r"(?i)[計全総平最央偏散点数]|tot|sum|gesamt|all|world|av|mean|mitt|moy|m[ai][xn]|med|dev|var|poss|full|[Ａ-ｚ]"
)


def summary_kind(text: object) -> Literal["total", "statistic"] | None:
    if not (isinstance(text, str) and len(text) < 60 and _HINT.search(text)):
        return None
    word = _bare(text)
    if _TOTAL.fullmatch(word) or _ENDS_AS_TOTAL.search(text):
        return "total"
    return "statistic" if _AVERAGE.fullmatch(word) or _STATISTIC.fullmatch(word) else None


def closing_statistics(texts: Sequence[object]) -> int:
    """How many of the last rows are a block of summaries. Alone, Max is a pupil and SD a state."""
    backwards = map(str, reversed(texts))
    words = list(takewhile(lambda t: summary_kind(t) or _PERHAPS_STATISTIC.fullmatch(_bare(t)), backwards))
    return len(words) if len(set(words)) > 1 else 0


def _bare(text: str) -> str:
    return _DECORATION.sub("", unicodedata.normalize("NFKC", text[:60])).casefold()


def with_summary_labels(labels: "pl.Series", beside: "Iterable[tuple[pl.Series, bool]]") -> "pl.Series":
    """``labels``, in which a blank takes the word that heads its row, as 平均 does in merged cells.

    ``beside`` has the leading columns, each with whether it holds numbers, among which any word stands out.
    """
    if not (labels == "").any():
        return labels
    for cells, is_numeric in beside:
        is_blank = labels == ""
        found = cells.filter(is_blank)
        words = found.filter(found.str.contains(LETTER if is_numeric else _HINT.pattern)).unique()
        if chosen := [word for word in words if is_numeric or summary_kind(word)]:
            labels = cells.zip_with(is_blank & cells.is_in(chosen), labels)
    return labels
