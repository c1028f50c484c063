"""Names and numbers that identify things rather than measure them."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

UNNAMED = "row"
"""The name given to a leading column that has none."""

_WORDS = r"id|ids|uid|identifier|code|no|nr|index|idx|zip|zipcode|postcode|fips"
_THINGS = (
    r"student|roll|serial|case|record|row|line|sample|subject|subj|patient|customer|employee|order|item|user"
    r"|resp|respondent|participant|person|household|hh|id|seq|account|phone|cust|geo|object"
)
_ID_NAME = re.compile(
    # In capitals, NO is a gas; an index with anything before it is a measurement.
    rf"^(?!NO$)(?i:{_WORDS}|#|n°|nº|obs|key|bib|phone|c[óo]digo|seqn?|serial|rownames?|unnamed: ?\d+"
    rf"|(?:{_THINGS})[ _.-]?(?:{_WORDS}|number|num|#))\.?$"
    r"|(?i:nummer)$|[学序编]号$|(?:학번|번호|코드)$"
    r"|^(?i:date|timestamp|日付|年月日?|組|クラス|学級|番)$"
    r"|(?i:[ _.-](?:id|code)|(?<![a-z])no\.)$|[ _.-][Nn]o$|(?<=[a-z])(?:ID|Id|No|Code)$|^(?i:id|code)[ _.-]"
    r"|(?<=[^\x00-\x7f])(?:ID|Id|id|No|NO|CD)$|(?:番号|コード|連番|通番|項番|識別子|[学生]番)(?:\(.*\))?$"
)


def is_id_name(name: str) -> bool:
    """Whether ``name`` is one such as ID, No., student_id, 出席番号 or 地域コード."""
    return bool(_ID_NAME.search(unicodedata.normalize("NFKC", name[:200]).strip()))


def are_whole(values: NDArray[Any]) -> bool:
    return bool(np.isfinite(values).all() and (values == np.round(values)).all())


def is_axis(values: NDArray[Any], fewest: int = 8) -> bool:
    """Whether ``values`` rise or fall in nearly even steps, as sorted measurements do not."""
    if len(values) < fewest or not np.isfinite(values).all():
        return False
    with np.errstate(all="ignore"):
        steps = np.diff(values)
        ratios = steps / np.median(steps)
    return bool((ratios > 0).mean() > 0.98 and (abs(ratios - 1) < 0.2).mean() >= 0.8)


def distinct(names: Sequence[str]) -> list[str]:
    """``names`` with ``_2``, ``_3``, … after the repeats, and ``x`` with its position for a blank."""
    taken, next_number, result = set(names), dict[str, int](), []
    for position, given in enumerate(names, 1):
        name = base = given or f"x{position}"
        if base in next_number or (not given and base in taken):
            while name in taken:
                next_number[base] = next_number.get(base, 1) + 1
                name = f"{base}_{next_number[base]}"
        next_number.setdefault(base, 1)
        taken.add(name)
        result.append(name)
    return result
