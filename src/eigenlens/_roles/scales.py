"""Columns of answers in words, and the order of their scale."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eigenlens._read.reshaping.answers import gap_words, plain
from eigenlens._roles.draft import Draft

_MOST_ANSWERS, _ROWS_JUDGED, _COLUMNS_COMPARED = 11, 2000, 30
_NO_OPINION = re.compile(
    r"(?:i )?(?:don.t|do not) know|not applicable|no (?:answer|opinion|response)|prefer not.*|refused|dk"
    r"|[わ分]からない|無回答|不明|該当なし|非該当"
)
_AGREEMENT = re.compile(
    r"agree|satisf|likely|important|true|思[うわ]|あてはま|当てはま|満足|不満|賛成|反対|同意|重要|好き|嫌い"
)
_MIDDLE = re.compile(r"neither|neutral|undecided|unsure|not sure|どちら(?:とも|でも)|ふつう|普通")
_AGAINST = re.compile(r"\b(?:dis|un|not\b)|ない$|不満|反対|嫌い")
_STRONGLY = re.compile(
    r"strong|(?<!not )very|extremely|completely|totally|at all|とても|非常に|まったく|全く|大変|たいへん"
    r"|かなり|強く|大いに|よく"
)
_SLIGHTLY = re.compile(
    r"somewhat|slightly|mildly|tend to|not very|a little|やや|少し|あまり|どちらかと|まあ|ある程度|多少"
)
_LADDERS = [
    re.compile("|".join(f"({step})" for step in ladder.split(", ")))
    for ladder in (
        "never, almost never, rarely|seldom, occasionally, sometimes, often|frequently, "
        "usually|very often|most of the time, "
        "almost always, always",
        "very (?:poor|bad), poor|bad, below average, fair|average|neutral|ok, above average, good, "
        "very good, excellent",
        "not at all, slightly|a little, somewhat, moderately, quite a bit, very|very much|a lot, extremely",
        "none, very low, low|mild, medium|moderate, high|severe, very (?:high|severe)",
        "no, maybe, yes",
        "(?:まったく|全く)ない, ない, ほとんどない, めったにない, あまりない, たまに(?:ある)?, "
        "(?:ときどき|時々)(?:ある)?, ある, "
        "(?:よく|しばしば)(?:ある)?, (?:いつも|常に)(?:ある)?",
        "(?:とても|非常に)悪い, 悪い, やや悪い, ふつう|普通|どちらともいえない, やや[良よ]い, [良よ]い, "
        "(?:とても|非常に)[良よ]い",
        "いいえ, どちらともいえない|どちらでもない, はい",
    )
]


class Scale(NamedTuple):
    columns: list[int]
    answers: list[str]
    """Lowest first."""
    no_answers: list[str]
    """Such as "Don't know"."""
    is_usual: bool
    """If not, the order is a guess from which answers go together."""


def shared_scale(table: Draft, columns: Sequence[int]) -> Scale | None:
    """The few words that the most of these text columns, and at least two, have in common."""
    if len(columns) < 2:
        return None
    gaps, typed, cells = gap_words(table.schema), dict[str, str](), {}
    for k in columns:
        texts = table.sample.texts(k)[:_ROWS_JUDGED]
        if len(set(texts)) <= 3 * _MOST_ANSWERS:
            plainly = {text: plain(text) for text in dict.fromkeys(texts)}
            typed = {word: text.strip() for text, word in plainly.items()} | typed
            cells[k] = [plainly[text] for text in texts]
    used = {k: words for k in cells if 1 < len(words := set(cells[k]) - gaps) <= _MOST_ANSWERS + 2}
    alike = [
        [k for k in used if 2 * len(used[k] & words) > min(len(used[k]), len(words))]
        for words in used.values()
    ]
    if len(group := max(alike, key=len, default=[])) < 2:
        return None
    counts = Counter(word for k in group for word in cells[k] if word not in gaps)
    answers = [word for word in counts if not _NO_OPINION.fullmatch(word)]
    if not 1 < len(answers) <= min(_MOST_ANSWERS, counts.total() / 2) or all(map(str.isdigit, answers)):
        return None
    levels = _usual_levels(answers)
    order = np.argsort(levels or _guessed_levels(answers, [cells[k] for k in group]), kind="stable")
    others = [typed[word] for word in counts if word not in answers]
    return Scale(group, [typed[answers[k]] for k in order], others, levels is not None)


def _usual_levels(answers: Sequence[str]) -> list[int] | None:
    numbers = [re.match(r"\d+", word) for word in answers]
    readings = [
        [number and int(number[0]) for number in numbers],
        *([step and step.lastindex for step in map(ladder.fullmatch, answers)] for ladder in _LADDERS),
        list(map(_agreement, answers)),
    ]
    return next((levels for levels in readings if len(set(levels) - {None}) == len(answers)), None)  # type: ignore[return-value]


def _agreement(word: str) -> int | None:
    """From −3 for "strongly disagree" to 3 for "very satisfied"."""
    if _MIDDLE.search(word):
        return 0
    if not _AGREEMENT.search(word):
        return None
    strength = 1 if _SLIGHTLY.search(word) else 3 if _STRONGLY.search(word) else 2
    return -strength if _AGAINST.search(word) else strength


def _guessed_levels(answers: Sequence[str], columns: Sequence[Sequence[str]]) -> list[float]:
    """The values of the answers that make the columns correlate most, whichever way each one is keyed."""
    chosen = (np.array(columns[:_COLUMNS_COMPARED]).T[..., None] == np.array(answers)).astype(float)
    (n, p, m), roots = chosen.shape, np.sqrt(chosen.sum(axis=(0, 1)).clip(1))
    centred = ((chosen - chosen.mean(axis=0)) / roots).reshape(n, p * m)
    pairs = (centred.T @ centred * np.kron(1 - np.eye(p), np.ones((m, m)))).reshape(p, m, p * m)
    return list(np.linalg.eigh(np.einsum("aik,ajk->ij", pairs, pairs))[1][:, -1] / roots)
