"""Numbers such as −999, read as the gaps that they stand for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from eigenlens._read.containers.wrappers import Positions, Reading, WrappingReader
from eigenlens._read.tabular import Batch, Reader

_SINGLE_PRECISION = 6e-8
"""A code such as −99.9 is the same code when it is stored as float32."""


class GapCodeReader(WrappingReader):
    """``inner``, which is dense, with a gap wherever one of these columns has one of its codes."""

    def __init__(self, inner: Reader, codes: Mapping[int, Sequence[float]]) -> None:
        schema = inner.schema
        named = {schema.names[k]: list(each) for k, each in codes.items()}
        super().__init__(inner, replace(schema, conventions={**schema.conventions, "gap_codes": named}))
        self._codes = codes

    def _reading(self, numbers: Sequence[int], texts: Sequence[int]) -> Reading:
        coded = [(place, code) for place, k in enumerate(numbers) for code in self._codes.get(k, ())]

        def amend(batch: Batch, _: Positions) -> Batch:
            x = batch.numbers.astype(np.float32 if batch.numbers.dtype == np.float32 else float)
            for place, code in coded:
                x[abs(x[:, place] - code) <= _SINGLE_PRECISION * abs(code), place] = np.nan
            return replace(batch, numbers=x)

        return Reading(numbers, texts, amend) if coded else super()._reading(numbers, texts)
