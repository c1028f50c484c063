"""The columns of a selection, and the user's names for them resolved to positions."""

import fnmatch
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from eigenlens._options import as_list
from eigenlens._read.tabular import Schema, heading_text
from eigenlens._text import say
from eigenlens._text.arguments import option_name
from eigenlens._text.errors import InputError
from eigenlens._text.hints import respellings, suggestion


@dataclass(frozen=True)
class Columns:
    variables: Sequence[int]
    label: int | None = None
    weight: int | None = None
    supplementary: tuple[int, ...] = ()
    categories: tuple[int, ...] = ()
    """The columns whose categories are fitted beside the variables, under ``mixed``."""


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


def compact(positions: list[int]) -> Sequence[int]:
    """A ``range`` where possible, by which a reader sees at once that it need not copy."""
    whole = range(len(positions))
    return whole if positions == list(whole) else positions
