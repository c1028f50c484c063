"""A payload as text for the page: an outline in JSON, and its arrays deflated. ``payload.js`` reverses it."""

import base64
import json
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

_STREAMS = {"texts": object, "singles": np.float32, "doubles": np.float64}


@dataclass(frozen=True)
class Packed:
    outline: Markup
    arrays: Markup

    @property
    def size(self) -> int:
        return len(self.outline.encode()) + len(self.arrays)


def pack(payload: object) -> Packed:
    """The NumPy arrays in ``payload`` are put end to end, and each is replaced by where it lies."""
    streams = {name: [np.empty(0, kind)] for name, kind in _STREAMS.items()}
    lengths: Counter[str] = Counter()

    def set_aside(array: NDArray[Any]) -> object:
        name = next((name for name, kind in _STREAMS.items() if array.dtype == kind), "doubles")
        streams[name].append(array)
        lengths[name] += len(array)
        return {"packed": [name, lengths[name] - len(array), lengths[name]]}

    outline = script_safe(payload, set_aside)
    written = (f'"{name}":{_as_json(np.concatenate(arrays))}' for name, arrays in streams.items())
    deflated = zlib.compress(f"{{{','.join(written)}}}".encode(), level=4)
    return Packed(Markup(outline), Markup(base64.b64encode(deflated).decode()))


def script_safe(value: object, replace_array: Callable[[Any], object] | None = None) -> str:
    """As JSON without "<", so that no name can end the script element that holds it."""
    text = json.dumps(
        value, default=replace_array, ensure_ascii=False, allow_nan=False, separators=(",", ":")
    )
    # Half a surrogate pair cannot be encoded, and becomes its JSON escape.
    return text.replace("<", "\\u003c").encode(errors="backslashreplace").decode()


def _as_json(cells: NDArray[Any]) -> str:
    """A number gets the shortest digits that give it back in its own type, and a gap is null."""
    if cells.dtype == object:
        return script_safe(cells.tolist())
    import polars as pl

    numerals = pl.Series(np.where(np.isfinite(cells), cells, np.nan), nan_to_null=True).cast(pl.String)
    return f"[{numerals.str.strip_suffix('.0').fill_null('null').str.join(',').item()}]"
