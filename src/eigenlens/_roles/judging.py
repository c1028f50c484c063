"""Showing a table to the rules: first a sample of it, and every row only where that raises a doubt."""

import sys
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from eigenlens._options import STEP_OPTIONS, Options
from eigenlens._read.tabular import Reader, Schema
from eigenlens._roles.draft import Draft
from eigenlens._roles.named import Named
from eigenlens._roles.rules import RULES, RULES_FOR_ANY_FILE, Rule
from eigenlens._roles.sample import Sample, all_rows, first_rows, spread
from eigenlens._roles.vocabulary import name_kind
from eigenlens._rows.columns import compact
from eigenlens._text.errors import InputError

_FIRST_NAMES, _LAST_NAMES, _MOST_TEXTS, _LEADING_AS_TYPED = 500, 50, 200, 3
_FAR_LARGER, _NEAR_THE_MEAN = 10, 0.1


def judged(
    reader: Reader,
    options: Options,
    named: Named,
    rules: Sequence[Rule] = RULES,
    *,
    thoroughly: bool = False,
    width: int = sys.maxsize,
) -> Draft:
    """What the rules make of the table's first ``width`` columns."""
    schema, kinds = reader.schema, _kinds(reader.schema)
    if options.as_is:
        rules = RULES_FOR_ANY_FILE if schema.origin or schema.index else ()

    def drafted(sample: Sample) -> Draft:
        numeric, roles = [k for k in range(schema.n_own) if schema.types[k] is not None], dict(named.roles)
        table = Draft(schema, options, named, sample, kinds, numeric, roles, named.label, named.weight)
        with np.errstate(all="ignore"):
            for rule in rules:
                rule(table)
                if table.refusal or table.matrix:
                    break
        return table

    table = drafted(sample := _first_sample(reader, named, kinds, width))
    if sample.is_whole or options.as_is or schema.access == "once" or not sample.numeric or table.refusal:
        return table
    # The spread of prepared columns cannot show a late code afterwards.
    if thoroughly or options.given(STEP_OPTIONS) or _raises_doubt(table):
        with suppress(InputError):  # A late cell cannot be read. The fit refuses it, if its column is needed.
            return drafted(all_rows(reader, sample, whatever_its_size=table.matrix is not None))
    return table


def _kinds(schema: Schema) -> dict[int, str]:
    """In a wide table, what describes the rows stands near an end."""
    columns = range(schema.n_own)
    judged = [*columns[:_FIRST_NAMES], *columns[_FIRST_NAMES:][-_LAST_NAMES:]] if schema.named else []
    return {k: kind for k in judged if (kind := name_kind(schema.names[k])) and k not in schema.unnamed}


def _first_sample(reader: Reader, named: Named, kinds: dict[int, str], width: int) -> Sample:
    """Of the first ``width`` columns. A cell that cannot be read is left for the fit to refuse."""
    schema, columns = reader.schema, range(min(width, reader.schema.n_own))
    types = schema.types
    numbers = [k for k in columns if types[k] is not None]
    texts = [k for k in columns if types[k] is None and schema.non_numeric.get(k) != "lists"][:_MOST_TEXTS]
    # In a file, zeros before a number mark a code.
    codes = [k for k in numbers[:_LEADING_AS_TYPED] if schema.origin and types[k].kind != "f"]  # type: ignore[union-attr]
    codes += [k for k in (*schema.index, named.label) if k is not None]
    if named.is_listed:
        needed = {*named.wanted, *named.supplementary, *range(_LEADING_AS_TYPED)}
        numbers = [k for k in numbers if k in needed]
    with suppress(InputError):
        return first_rows(reader, compact(numbers), sorted({*texts, *codes}))
    # A column that will not be fitted may hold a word, as that of the roll numbers holds "Mean".
    offered = set(named.offered)
    may_be_codes = [k for k in numbers if kinds.get(k) not in (None, "total", "derived", "measure")]
    codes += [k for k in (*numbers[:1], *may_be_codes) if k not in named.wanted]
    texts = sorted({k for k in (*texts, *codes) if k in offered or k == named.label})
    with suppress(InputError):
        return first_rows(reader, [k for k in numbers if k in offered and k not in codes], texts)
    return first_rows(reader, (), texts)


def _raises_doubt(table: Draft) -> bool:
    """Whether rows that the sample lacks may bear on a rule."""
    sample = table.sample
    has_word = any(row >= sample.n_first or word.is_sure for row, word in table.words.items())
    may_be_long = (
        len(table.variables()) == 1 and table.schema.n_own > 2
    )  # and list one variable after another
    if table.totals or table.codes or table.matrix or has_word or may_be_long:
        return True
    # A summary stands first or last. A total of many rows dwarfs them, and a mean lies right in their middle.
    x = sample.x[:, :_FIRST_NAMES]
    if len(x) <= 20:
        return False
    ends, within = np.r_[x[:3], x[-5:]], x[3:-5]
    with np.errstate(all="ignore"):
        is_huge = abs(ends) > _FAR_LARGER * np.fmax.reduce(abs(within))
        counts = np.isfinite(within).sum(axis=0)
        is_central = abs(ends - np.nansum(within, axis=0) / counts) < _NEAR_THE_MEAN * spread(within)
    return bool(
        (is_huge.mean(axis=1) >= 1 / 3).any() or (is_central.sum(axis=1) >= max(3, 0.8 * x.shape[1])).any()
    )
