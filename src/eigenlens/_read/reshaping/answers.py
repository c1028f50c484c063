"""Answers in words, and ordered categories, counted 1, 2, … along their scale."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens._engine.matrices import Floats, dense
from eigenlens._options import as_list
from eigenlens._read.containers.wrappers import Positions, Reading, WrappingReader
from eigenlens._read.tabular import Batch, Reader, Schema
from eigenlens._text import say
from eigenlens._text.arguments import excluding, without
from eigenlens._text.errors import InputError
from eigenlens._text.hints import folded
from eigenlens._text.remedies import remedy

_ROWS_JUDGED = 2000
_NO_ANSWER = ("", "na", "n/a", "#n/a", "nan", "null", "-", ".")


def plain(cell: object) -> str:
    """An answer without what may differ between two typings of it: letter case, width and spaces."""
    text = "" if cell is None else str(cell).removesuffix(".0" if isinstance(cell, float) else "")
    return " ".join(folded(text).split())


def gap_words(schema: Schema) -> set[str]:
    return {*_NO_ANSWER, *map(plain, as_list(schema.options.get("na_values")))}


def answer_columns(reader: Reader, answers: Any) -> dict[int, list[str]]:
    """The columns that hold mostly these words, each with the scale."""
    schema, scale = reader.schema, [str(word) for word in as_list(answers)]
    words = set(map(plain, scale))
    if len(scale) < 2 or len(words) < len(scale) or "" in words:
        raise InputError(say("roles.bad_answers", answers=scale), [without("answers")])
    # A scale that has words only at its ends leaves a column mostly numbers.
    has_numbers, gaps = any(map(str.isdigit, words)), gap_words(schema) - words
    columns = [k for k in range(schema.n_own) if schema.types[k] is None or has_numbers]
    found = {}
    for k, cells in zip(columns, reader.ends((), columns, _ROWS_JUDGED).texts, strict=True):
        counts = Counter(word for word in map(plain, cells) if word not in gaps)
        known = words.intersection(counts)
        in_most_cells = 2 * sum(counts[word] for word in known) > counts.total()
        most_words = len(known) > 1 and 2 * len(known) > len(counts)
        if (in_most_cells or most_words) and not all(map(str.isdigit, known)):
            found[k] = scale
    if not found:
        raise InputError(say("roles.no_answers", answers=scale))
    return found


class AnswerReader(WrappingReader):
    """``inner`` with these columns as numbers. As text they keep their words."""

    def __init__(self, inner: Reader, scales: Mapping[int, Sequence[object]]) -> None:
        schema = inner.schema
        named = {schema.names[k]: [str(word) for word in scale] for k, scale in scales.items()}
        self._scales = {k: _Scale(schema, k, named[schema.names[k]]) for k in scales}
        changed = replace(
            schema,
            types=[np.dtype(np.int64) if k in scales else kind for k, kind in enumerate(schema.types)],
            non_numeric={k: what for k, what in schema.non_numeric.items() if k not in scales},
            conventions={**schema.conventions, "answers": {**schema.conventions.get("answers", {}), **named}},
        )
        super().__init__(inner, changed)

    def _reading(self, numbers: Sequence[int], texts: Sequence[int]) -> Reading:
        scales = {k: self._scales[k] for k in numbers if k in self._scales}
        if not scales:
            return super()._reading(numbers, texts)
        worded = list(dict.fromkeys([*scales, *texts]))
        is_plain = np.array([k not in scales for k in numbers])

        def amend(batch: Batch, _: Positions) -> Batch:
            cells = dict(zip(worded, batch.texts, strict=True))
            x = np.empty((batch.numbers.shape[0], len(numbers)))
            x[:, is_plain] = dense(batch.numbers)
            for place in np.flatnonzero(~is_plain).tolist():
                x[:, place] = scales[numbers[place]].counted(cells[numbers[place]])
            return replace(batch, numbers=x, texts=[cells[k] for k in texts])

        return Reading([k for k in numbers if k not in scales], worded, amend)


class _Scale:
    def __init__(self, schema: Schema, column: int, words: Sequence[str]) -> None:
        self._column, self._words, self._in_file = schema.names[column], words, schema.origin is not None
        self._counts = dict.fromkeys(gap_words(schema), np.nan)
        self._counts |= {plain(word): count for count, word in enumerate(words, 1)}
        # An ordered categorical may have categories that differ only in their letter case.
        self._as_typed = {word: count for count, word in enumerate(words, 1)}

    def counted(self, cells: NDArray[Any]) -> Floats:
        listed = cells.tolist()
        counts = {
            cell: self._as_typed.get(cell) or self._counts.get(plain(cell)) for cell in dict.fromkeys(listed)
        }
        if others := [str(cell) for cell, count in counts.items() if count is None]:
            ways = [remedy(say("roles.do.as_gaps", words=others), na_values=others)] if self._in_file else []
            raise InputError(
                say("roles.other_answer", column=self._column, words=others, answers=self._words),
                [*ways, excluding([self._column])],
            )
        return np.fromiter(map(counts.__getitem__, listed), float, len(listed))
