"""Which columns play which part: the user's names, resolved to positions."""

import fnmatch
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from operator import and_
from typing import Any

import numpy as np

from eigenlens._arguments import option_name
from eigenlens._engine.matrices import dense
from eigenlens._errors import InputError
from eigenlens._notes import Note
from eigenlens._tabular import Batch, Reader, Schema, fold, heading_text
from eigenlens._text import say
from eigenlens._text.hints import respellings, suggestion

_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*")
_ROWS_LOOKED_AT, _COLUMNS_LOOKED_AT = 1000, 50
_FIRST_ROWS = 64


@dataclass(frozen=True)
class Columns:
    variables: Sequence[int]
    label: int | None = None
    weight: int | None = None
    supplementary: tuple[int, ...] = ()


def as_list(value: Any) -> list[Any]:
    """One name or many."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]


def own_copy(given: Any) -> Any:
    """A list of our own, since the caller's may be an iterator or be edited later. A mask keeps its index."""
    if given is None or np.isscalar(given):
        return given
    is_mask = hasattr(given, "iloc") and given.ndim == 1 and given.dtype.kind == "b"
    return given.copy() if is_mask else as_list(given)


class Finder:
    """Looks columns up: by name, by a range ``first..last``, by wildcards, or by a mask of booleans."""

    def __init__(self, schema: Schema) -> None:
        self._names, self._n_own = schema.names, schema.n_own

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: k for k, name in enumerate(self._names)}

    def get(self, name: object) -> int | None:
        return self._positions.get(heading_text(name))

    def one(self, name: object, option: str) -> int:
        position, text = self.get(name), str(name)
        if position is None:
            position = self.get(respellings([text], self._names).get(text, text))
        if position is None:
            hint = suggestion(text, self._names)
            raise InputError(say("fit.no_such_column", name=name, option=option_name(option), hint=hint))
        return position

    def many(self, names: Any, option: str) -> dict[int, bool]:
        """Positions in the order given, each with whether it was named itself or only among others."""
        if names is None:
            return {}
        given = as_list(names)
        if self._is_mask(given):
            return dict.fromkeys(self._marked(given, getattr(names, "index", None), option), False)
        found: dict[int, bool] = {}
        for name in given:
            if several := self._several(str(name), option):
                found |= {k: found.get(k, False) for k in several}
            else:
                found[self.one(name, option)] = True
        return found

    def _is_mask(self, given: Sequence[object]) -> bool:
        if not given or not all(isinstance(each, bool | np.bool_) for each in given):
            return False
        # A frame may have columns that are named True and False.
        return len(set(given)) < len(given) or None in map(self.get, given)

    def _marked(self, mask: Sequence[object], index: Any, option: str) -> list[int]:
        """A Series that is indexed by names, such as ``frame.std() > 0``, goes by those."""
        if hasattr(index, "dtype") and (index.dtype.kind not in "iu" or None not in map(self.get, index)):
            return [self.one(name, option) for name, marked in zip(index, mask, strict=True) if marked]
        if len(mask) != self._n_own:
            raise InputError(
                say("sources.mask_length", option=option_name(option), n=len(mask), p=self._n_own)
            )
        return [k for k, marked in enumerate(mask) if marked]

    def _several(self, text: str, option: str) -> Sequence[int]:
        """The columns that ``text`` stands for, unless it is one column's name."""
        if self.get(text) is not None:
            return ()
        if ".." in text:
            return self._range(text, option)
        if self.get(f"{text}[0]") is not None:  # a column of vectors
            text += "[*]"
        elif not {"*", "?"} & set(text) or respellings([text], self._names):
            return ()
        pattern = re.compile(fnmatch.translate(text.replace("[", "[[]")))  # a bracket stands for itself
        if matches := [k for k, name in enumerate(self._names) if pattern.match(name)]:
            return matches
        hint = suggestion(text, self._names)
        raise InputError(say("sources.no_match", pattern=text, option=option_name(option), hint=hint))

    def _range(self, text: str, option: str) -> range:
        # The names themselves may hold dots, so try each place where the range could be split.
        splits = [(text[:i], text[i + 2 :]) for i in range(len(text)) if text.startswith("..", i)]
        ends = next((pair for pair in splits if None not in map(self.get, pair)), splits[0])
        first, last = (self.one(end, option) for end in ends)
        if first > last:
            raise InputError(say("fit.backward_range", text=text, right=f"{ends[1]}..{ends[0]}"))
        return range(first, last + 1)


def choose_columns(
    reader: Reader,
    *,
    columns: Any,
    exclude: Any,
    labels: Any,
    supplementary: Any,
    weight: Any,
    categorical: Any = None,
) -> tuple[Columns, list[Note]]:
    schema = reader.schema
    find, names = Finder(schema), schema.names
    asked, excluded = find.many(columns, "columns"), find.many(exclude, "exclude")
    aside = tuple(find.many(supplementary, "supplementary") | find.many(categorical, "categorical"))
    label = None if labels is None else find.one(labels, "labels")
    weights = None if weight is None else find.one(weight, "weights")
    for k in [*(k for k, itself in asked.items() if itself and k not in aside), weights]:
        if k is not None and schema.types[k] is None:
            raise InputError(say("fit.text_column", column=names[k]))
    if described := [names[k] for k, itself in asked.items() if itself and k >= schema.n_own]:
        raise InputError(say("sources.metadata_not_fitted", columns=described))

    taken = {*excluded, *aside, label, weights}
    notes = []
    if label is None and schema.label is not None and schema.label != weights:
        analysed = schema.label in asked and schema.types[schema.label] is not None
        if not analysed and schema.label not in excluded:
            label = schema.label
            taken.add(label)
            notes.append(
                Note("label-column", "info", say("notes.label", column=names[label]), (names[label],))
            )
    if columns is None and (flags := tuple(names[k] for k in schema.flags if k not in taken)):
        taken.update(schema.flags)
        notes.append(Note("flag-column", "info", say("files.flags", columns=flags), flags))
    codes = [k for k in (*schema.set_aside, schema.label) if k is not None and schema.types[k] is not None]
    if columns is None and (codes := [k for k in dict.fromkeys(codes) if k not in taken]):
        taken.update(codes)
        subjects = tuple(names[k] for k in codes)
        notes.append(Note("label-column", "info", say("notes.codes", columns=subjects), subjects))

    n_own = schema.n_own
    offered = [k for k in (range(n_own) if columns is None else asked) if k not in taken and k < n_own]
    variables: Sequence[int] = [k for k in offered if schema.types[k] is not None]
    texts = [k for k in offered if schema.types[k] is None] if len(variables) < len(offered) else []
    if not variables:
        if explained := list(_explained(schema, texts)):
            raise InputError(say("sources.no_numbers", why=explained[0].message))
        raise InputError(
            say("fit.only_text", columns=[names[k] for k in texts]) if texts else say("fit.no_columns")
        )
    if texts:
        notes += _explained(schema, texts)
        notes += _text_notes(reader, [k for k in texts if k not in schema.non_numeric])
    variables = compact(list(variables))
    if empty := {k for k in _empty_columns(reader, variables) if not asked.get(k)}:
        subjects = tuple(names[k] for k in variables if k in empty)
        notes.append(Note("non-numeric-column", "info", say("sources.empty", columns=subjects), subjects))
        variables = compact([k for k in variables if k not in empty])
    return Columns(variables, label, weights, aside), notes


def compact(positions: list[int]) -> Sequence[int]:
    """A ``range`` where possible, by which a reader sees at once that it need not copy."""
    whole = range(len(positions))
    return whole if positions == list(whole) else positions


def _empty_columns(reader: Reader, columns: Sequence[int]) -> list[int]:
    """Those of a frame or a field that have no value, unless none has. A file's reader finds its own."""
    schema = reader.schema
    if not schema.named or schema.origin or schema.entries is not None or schema.access == "once":
        return []

    def blank(batch: Batch) -> Any:
        return np.isnan(dense(batch.numbers)).all(axis=0)

    suspects = list(compress(columns, blank(reader.ends(columns, (), _FIRST_ROWS)).tolist()))
    empty = list(compress(suspects, fold(reader, blank, and_, suspects))) if suspects else []
    return empty if len(empty) < len(columns) else []


def _explained(schema: Schema, columns: Sequence[int]) -> Iterator[Note]:
    """How to analyse the columns that hold numbers, but as categories, in lists or with letters."""
    for what in "categories", "lists":
        if names := tuple(schema.names[k] for k in columns if schema.non_numeric.get(k) == what):
            yield Note("non-numeric-column", "info", say(f"sources.{what}", columns=names), names)
    if names := tuple(schema.names[k] for k in columns if schema.non_numeric.get(k) == "lettered"):
        yield Note("non-numeric-column", "warning", say("files.lettered", columns=names), names)


def _text_notes(reader: Reader, columns: Sequence[int]) -> Iterator[Note]:
    """A file's reader refuses a word among numbers. In a frame, it has already made its column text."""
    names, mixed = reader.schema.names, set()
    if reader.schema.origin is None and columns:
        looked_at = columns[:_COLUMNS_LOOKED_AT]
        for k, column in zip(looked_at, reader.ends((), looked_at, _ROWS_LOOKED_AT).texts, strict=True):
            cells = [str(cell) for cell in column if cell is not None]
            words = [cell for cell in cells if not _NUMBER.fullmatch(cell)]
            if 0 < 4 * len(words) <= len(cells):
                mixed.add(k)
                message = say("notes.stray_words", column=names[k], words=list(dict.fromkeys(words))[:3])
                yield Note("non-numeric-column", "warning", message, (names[k],))
    if texts := tuple(names[k] for k in columns if k not in mixed):
        yield Note("non-numeric-column", "info", say("notes.non_numeric", columns=texts), texts)
