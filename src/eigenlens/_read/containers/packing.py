"""The CF conventions, by which an array's attributes say how its numbers are packed and which are gaps."""

from base64 import b64decode
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from eigenlens._read.tabular import Schema
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note

_ATTRIBUTES = ("_FillValue", "missing_value", "scale_factor", "add_offset", "_Unsigned")


@dataclass(frozen=True)
class Packing:
    """A stored number x stands for ``scale`` · x + ``offset``, or for a gap if it is one of ``fills``."""

    attributes: tuple[str, ...] = ()
    """Those that the array has, and that change its numbers."""
    fills: tuple[float, ...] = ()
    scale: float = 1.0
    offset: float = 0.0
    unsigned: bool = False
    """Whether signed integers hold unsigned ones, for which netCDF 3 has no type."""

    @classmethod
    def of(cls, array: Any) -> Self:
        """``array`` is of h5py, zarr or xarray. A field that xarray decoded has no such attributes left."""
        given = {name: array.attrs[name] for name in _ATTRIBUTES if name in array.attrs}
        # In zarr's format 2, xarray keeps the fill value outside the attributes.
        if "_ARRAY_DIMENSIONS" in array.attrs and getattr(array, "fill_value", None) is not None:
            given.setdefault("_FillValue", array.fill_value)
        unsigned = "true" in str(given.pop("_Unsigned", "")).lower() and array.dtype.kind == "i"
        numbers = {name: found for name, value in given.items() if (found := _numbers(name, value))}
        return cls(
            (*numbers, *["_Unsigned"] * unsigned),
            (*numbers.get("_FillValue", ()), *numbers.get("missing_value", ())),
            numbers.get("scale_factor", [1.0])[0],
            numbers.get("add_offset", [0.0])[0],
            unsigned,
        )

    def unpack(self, stored: NDArray[Any]) -> NDArray[Any]:
        if not self.attributes:
            return stored
        # A float32 array holds its fill value rounded, while the attribute may have more digits.
        with np.errstate(over="ignore"):
            fills = np.array(self.fills, stored.dtype if stored.dtype.kind == "f" else None)
        gaps = np.isin(stored, fills)
        if self.unsigned:
            stored = stored.view(stored.dtype.str.replace("i", "u"))
            gaps |= np.isin(stored, fills)
        is_scaled = (self.scale, self.offset) != (1, 0)
        return np.where(
            gaps, np.nan, stored.astype(float) * self.scale + self.offset if is_scaled else stored
        )

    def unpacked_schema(self, schema: Schema) -> Schema:
        if not (self.attributes and schema.types):
            return schema
        stored = schema.types[0]
        # Floats keep their type, which tells how finely they were rounded.
        kind = stored if stored is not None and stored.kind == "f" else np.dtype(float)
        note = Note("layout", "info", say("sources.unpacked", attributes=self.attributes))
        return replace(schema, types=[kind] * len(schema.types), notes=(*schema.notes, note))


def _numbers(name: str, value: Any) -> list[float]:
    """The numbers of an attribute, but for NaN, which is a gap already."""
    try:
        if isinstance(value, str) and value.endswith("="):  # xarray's way to write a float in zarr's format 3
            value = np.frombuffer(b64decode(value), "<f8")
        numbers = np.ravel(value)
        numbers = numbers if numbers.dtype.kind in "iu" else numbers.astype(float)
    except (TypeError, ValueError):
        raise InputError(say("sources.bad_attribute", name=name, value=str(value))) from None
    return list(numbers[~np.isnan(numbers)].tolist())
