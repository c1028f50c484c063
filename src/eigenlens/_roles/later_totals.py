"""The totals among an iterator's later rows, which can only be judged as they go by."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._options import as_list
from eigenlens._read.containers.label_texts import label_texts
from eigenlens._read.containers.wrappers import WrappingReader
from eigenlens._read.tabular import Batch, Reader
from eigenlens._roles.draft import Draft
from eigenlens._roles.sample import Sums
from eigenlens._roles.taken import RowRole
from eigenlens._roles.total_rows import judged_columns, total_rows
from eigenlens._roles.vocabulary import summary_words

_EARLIER_ROWS, _FIRST_ROWS, _LAST_ROWS = 100, 1100, 5


class WithoutLaterTotals(WrappingReader):
    """``inner``, whose first rows ``table`` has judged. After the pass, ``tell`` is given those left out."""

    def __init__(self, inner: Reader, table: Draft, tell: Callable[[list[RowRole]], None]) -> None:
        super().__init__(inner, inner.schema)
        self._table, self._tell, self._totals = table, tell, list[RowRole]()

    def batches(self, numbers: Sequence[int], texts: Sequence[int] = (), *_: int) -> Iterator[Batch]:
        """Each is judged as a table is, by its ends, beside the rows just before it and the sums so far."""
        table, n_judged, start = self._table, self._table.sample.n_first, 0
        places = [numbers.index(k) for k in judged_columns([k for k in table.unexplained if k in numbers])]
        included = set(map(str, as_list(table.options.include_rows)))
        earlier, sums = np.empty((0, len(places))), np.zeros((2, len(places)))
        for batch in self._inner.batches(numbers, [*texts, *([] if table.label is None else [table.label])]):
            x = batch.numbers[:, places].astype(float)
            positions = start + np.arange(len(x))
            labels = batch.index if table.has_index else positions
            labels = labels if table.label is None else batch.texts[-1]
            x[[row - start for row in table.totals if start <= row < min(n_judged, start + len(x))]] = np.nan
            sums += _sums(x)
            rows = np.r_[: min(_FIRST_ROWS, len(x)), max(_FIRST_ROWS, len(x) - _LAST_ROWS) : len(x)]
            names = [""] * len(earlier) + label_texts(labels[rows])
            n_first = min(len(names), len(earlier) + _FIRST_ROWS)
            with np.errstate(all="ignore"):
                found = total_rows(np.vstack([earlier, x[rows]]), summary_words(names), n_first, Sums(*sums))
            is_kept = np.ones(len(x), bool)
            for k in sorted(k for k in found if k >= len(earlier)):
                row = rows[k - len(earlier)]
                sums -= _sums(x[[row]])
                x[row] = np.nan
                if positions[row] >= n_judged and names[k] not in included:
                    is_kept[row] = False
                    self._totals.append(RowRole(int(positions[row]), names[k], "total", found[k]))
            earlier, start = np.vstack([earlier, x[-_EARLIER_ROWS:]])[-_EARLIER_ROWS:], start + len(x)
            batch = Batch(batch.numbers, batch.texts[: len(texts)], batch.index)
            yield batch if is_kept.all() else batch.only(is_kept)
        self._tell(self._totals)

    def place(self, row: int) -> str:
        for total in self._totals:
            row += total.position <= row
        return super().place(row)


def _sums(x: Floats) -> Floats:
    return np.array([np.nansum(x, axis=0), np.isfinite(x).sum(axis=0)])
