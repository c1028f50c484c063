"""The words that mark a row as a total or an average, and the label that they give it."""

import re
import unicodedata
from collections.abc import Iterable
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
_DECORATION = re.compile(r"(?<=.)\(.*\)$|[\s:.*()\[\]【】<>]")
_HINT = re.compile(r"(?i)[計全総平]|tot|sum|gesamt|all|world|av|mean|mitt|moy|[Ａ-ｚ]")


def summary_kind(text: object) -> Literal["total", "average"] | None:
    if not (isinstance(text, str) and len(text) < 60 and _HINT.search(text)):
        return None
    word = _DECORATION.sub("", unicodedata.normalize("NFKC", text)).casefold()
    if _TOTAL.fullmatch(word) or _ENDS_AS_TOTAL.search(text):
        return "total"
    return "average" if _AVERAGE.fullmatch(word) else None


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
