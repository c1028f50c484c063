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

_EARLIER_ROWS, _FIRST_ROWS, _LAST_ROWS = 100, 300, 5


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
            n = len(batch.numbers)
            # A total counts as a blank row from when it is found. So do those of the first rows.
            x = np.asarray(batch.numbers[:, places], float)
            x[[row - start for row in table.totals if start <= row < min(n_judged, start + n)]] = np.nan
            sums += _sums(x)
            rows = np.r_[: min(_FIRST_ROWS, n), max(_FIRST_ROWS, n - _LAST_ROWS) : n]
            labels = batch.texts[-1] if table.label is not None else batch.index if table.has_index else None
            names = [""] * len(earlier) + ([] if labels is None else label_texts(labels[rows]))
            window, n_first = np.vstack([earlier, x[rows]]), len(earlier) + min(n, _FIRST_ROWS)
            with np.errstate(all="ignore"):
                found = total_rows(window, summary_words(names), n_first, Sums(*sums))
            gone = []
            for k in sorted(k for k in found if k >= len(earlier)):
                row = int(rows[k - len(earlier)])
                name = str(start + row) if labels is None else names[k]
                sums -= _sums(x[[row]])
                x[row] = np.nan
                if start + row >= n_judged and name not in included:
                    gone.append(row)
                    self._totals.append(RowRole(start + row, name, "total", found[k]))
            earlier, start = np.vstack([earlier, x[-_EARLIER_ROWS:]])[-_EARLIER_ROWS:], start + n
            batch = Batch(batch.numbers, batch.texts[: len(texts)], batch.index)
            yield batch.only(np.delete(np.arange(n), gone)) if gone else batch
        self._tell(self._totals)

    def place(self, row: int) -> str:
        for total in self._totals:
            row += total.position <= row
        return super().place(row)


def _sums(x: Floats) -> Floats:
    """Of each column's values, and their number."""
    if np.isfinite(totals := x.sum(axis=0)).all():
        return np.array([totals, np.full(len(totals), len(x))])
    return np.array([np.nansum(x, axis=0), np.isfinite(x).sum(axis=0)])
