"""The defaults: one rule for each thing that a table may hold besides its measurements, in their order."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from eigenlens._roles.draft import Draft, Level, as_rows, doing_without, including
from eigenlens._roles.flags import find_flags
from eigenlens._roles.given_matrix import matrix_lines
from eigenlens._roles.identifiers import descriptive, identifiers, label_columns, leading_codes
from eigenlens._roles.missing_codes import missing_codes
from eigenlens._roles.sample import Sums
from eigenlens._roles.shapes import one_measurement_per_line, variables_down_the_side
from eigenlens._roles.taken import ColumnRole, Role
from eigenlens._roles.total_columns import total_columns
from eigenlens._roles.total_rows import judged_columns, total_rows
from eigenlens._text import say
from eigenlens._text.remedies import remedy

Rule: TypeAlias = Callable[[Draft], None]
_CELLS_FOR_TOTAL_COLUMNS, _FEWEST_ROWS, _MOST_ROWS = 200_000, 20, 250


@dataclass(frozen=True)
class _TakeOut:
    """A rule that takes the columns which it finds out of the fit, if ``fewest`` variables are then left."""

    find: Callable[[Draft], Iterable[int] | dict[int, str]]
    """It may give each column its own reason."""
    role: Role
    reason: str
    code: str
    level: Level = "warning"
    fewest: int = 1

    def __call__(self, table: Draft) -> None:
        found = self.find(table)
        reasons = found if isinstance(found, dict) else dict.fromkeys(found, self.reason)
        if not reasons:
            return
        table.unexplained = [k for k in table.unexplained if k not in reasons]
        columns = sorted(filter(table.is_open, reasons))
        if not columns or (len(table.variables()) - len(columns) < self.fewest and not table.options.mixed):
            return
        table.columns |= {k: ColumnRole(self.role, reasons[k]) for k in columns}
        names = table.names(columns)
        shown = [
            say("roles.unnamed_column", n=k + 1) if k in table.schema.unnamed else name
            for k, name in zip(columns, names, strict=True)
        ]
        message, remedies = say(f"roles.took.{self.reason}", columns=shown), [including(names, shown)]
        classes = table.names(k for k in columns if self.role == "descriptive" and table.kinds[k] == "class")
        if classes and table.schema.access != "once":
            message = say("roles.or_categories", said=message, columns=classes)
            remedies.append(remedy(say("roles.do.categorical", columns=classes), categorical=list(classes)))
        table.tell(self.code, self.level, message, names, *remedies)


def _label(table: Draft) -> None:
    schema, named = table.schema, table.named
    if named.label is not None or table.options.labels is not None or table.has_index:
        return

    def is_free(k: int) -> bool:
        is_fitted = k in named.wanted and (
            schema.types[k] is not None or table.options.mixed or k in schema.orders
        )
        return not is_fitted and k != table.weight and named.roles.get(k) != ColumnRole("excluded")

    if not (columns := list(filter(is_free, label_columns(table)))):
        return
    table.label, *others = columns
    table.columns[table.label] = ColumnRole("label", "names")
    name = schema.names[table.label]
    remedies = [
        remedy(say("roles.do.labels", column=each), labels=each)
        for each in table.names(k for k in others if k not in schema.unnamed)
    ]
    if table.label in schema.unnamed:
        table.tell("label-column", "info", say("roles.unnamed_label"), (), *remedies)
    else:
        remedies += [] if schema.types[table.label] is None else [including([name])]
        table.tell("label-column", "info", say("roles.label", column=name), (name,), *remedies)


def _weights_of_the_file(table: Draft) -> None:
    k = table.schema.weight
    if k is None or k in table.columns or k in table.named.wanted or table.options.weights is not None:
        return
    table.weight, table.columns[k], name = k, ColumnRole("weight", "weight"), table.schema.names[k]
    table.unexplained = [each for each in table.unexplained if each != k]
    undo = remedy(say("roles.do.unweighted"), exclude=[name])
    undo = doing_without([*table.options.given(["weight_kind"])], undo)
    table.tell("weight-column", "warning", say("roles.weight", column=name), (name,), undo)


def _flags(table: Draft) -> Iterable[int]:
    return find_flags(table.schema.names, table.unexplained, table.values)


def _unassigned_reads(table: Draft) -> Iterable[int]:
    return [k for k, kind in table.kinds.items() if kind == "unassigned" and k in table.unexplained]


def _matrix(table: Draft) -> None:
    sample, p = table.sample, len(table.sample.numeric)
    n = len(sample.x) if sample.is_whole else max(table.schema.n_rows, len(sample.x))
    if n > 2 * p + 5 or p < 2 or (p > 4 * n and p > 20):
        return
    columns = [k for k in table.measured() if k != table.label]
    x, names = table.cells(columns), table.names(columns)
    # A printed matrix may have a few more rows or columns, and the length of a long file is an estimate.
    spare = p / 5 if not sample.has_seen_all else 3 if min(n, len(columns)) > 3 else 0
    is_square = abs(n - len(columns)) <= spare
    lines = matrix_lines(names, table.labels(), x, is_square=is_square)
    places = {columns[place]: place for place in lines}
    if chosen := [places[k] for k in table.variables() if k in places]:
        rows = [lines[place] for place in chosen]
        table.matrix = [names[place] for place in chosen], x[np.ix_(rows, chosen)]
        beside = [k for k in table.variables() if k not in places]
        table.columns |= dict.fromkeys(beside, ColumnRole("excluded", "beside_matrix"))
        table.tell(
            "looks-like-matrix", "warning", say("roles.matrix"), (), as_rows(table.options, table.matrix[1])
        )


def _transposed(table: Draft) -> None:
    table.refusal = variables_down_the_side(table)


def _gap_codes(table: Draft) -> None:
    """The codes are taken out of the sample too, so that the later rules see gaps."""
    columns, sample = [k for k in table.measured() if k not in table.codes], table.sample
    if not columns or len(sample.x) < 5:
        return
    for place, codes in missing_codes(table.cells(columns)[table.ordinary()]).items():
        table.codes[columns[place]] = codes
        cells = sample.values(columns[place])
        cells[np.isclose(cells[:, None], codes, rtol=1e-7, atol=0).any(axis=1)] = np.nan


def _total_rows(table: Draft) -> None:
    sample, columns = table.sample, judged_columns(table.measured())
    if len(sample.x) < 3 or not columns:
        return
    sums = sample.sums and Sums(*(each[[sample.places[k] for k in columns]] for each in sample.sums))
    table.totals = total_rows(table.cells(columns), table.words, sample.n_first, sums)
    if table.totals:  # which may have hidden how far out a code is
        _gap_codes(table)


def _total_columns(table: Draft) -> dict[int, str]:
    columns = table.measured()
    n_rows = min(max(_CELLS_FOR_TOTAL_COLUMNS // max(len(columns), 1), _FEWEST_ROWS), _MOST_ROWS)
    x = table.cells(columns)[table.ordinary()]
    totals, ranks, derived = (
        [columns.index(k) for k, kind in table.kinds.items() if kind == wanted and k in columns]
        for wanted in ("total", "rank", "derived")
    )
    found = total_columns(x[:: -(-len(x) // n_rows) or 1], totals, ranks, derived)
    return {columns[place]: reason for place, reason in found.items()}


def _long(table: Draft) -> None:
    table.refusal = one_measurement_per_line(table)


_LEADING_CODES = _TakeOut(leading_codes, "identifier", "identifier", "label-column", "info")
_FLAGS = _TakeOut(_flags, "flag", "flag", "flag-column", "info")
RULES: tuple[Rule, ...] = (
    _weights_of_the_file,
    _label,
    _matrix,
    _transposed,
    _LEADING_CODES,
    _FLAGS,
    _TakeOut(_unassigned_reads, "flag", "unassigned", "total-column"),
    _gap_codes,
    _total_rows,
    _TakeOut(identifiers, "identifier", "identifier", "id-like-column"),
    _TakeOut(descriptive, "descriptive", "descriptive", "descriptive-column", fewest=2),
    _TakeOut(_total_columns, "total", "total", "total-column", fewest=2),
    _long,
)
RULES_FOR_ANY_FILE: tuple[Rule, ...] = (_weights_of_the_file, _label, _LEADING_CODES, _FLAGS)
"""Those that hold even if it is taken as it is."""
RULES_FOR_ADDED_ROWS: tuple[Rule, ...] = (_gap_codes, _total_rows)
"""The columns of rows that are added to a fit have their roles already."""
