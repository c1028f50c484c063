"""The table as taken: what labels the rows, which columns were fitted, and what was not."""

from collections import defaultdict
from collections.abc import Iterator

from eigenlens._fit.fit import Fit
from eigenlens._prepare.steps.categories import categories_of
from eigenlens._roles.taken import Roles, RowRole
from eigenlens._text import say
from eigenlens._text.numbers import exact
from eigenlens._views.summary.row_names import RowNames
from eigenlens._views.summary.statements import Statement
from eigenlens._views.summary.summary import Summary
from eigenlens._views.summary.treatment import about_gaps, treatment

_MOST_LISTED = 8


def as_taken(summary: Summary) -> Iterator[Statement]:
    """A clean table that was fitted as it stands takes one line."""
    fit, sentences = summary.fit, [_what_was_fitted(summary), *_layout(summary.fit)]
    if roles := fit.roles:
        sentences += [*_other_columns(roles), *_other_rows(roles, summary.row_names), *_gap_codes(roles)]
    sentences += about_gaps(fit, "findings.taken")
    if fit.estimate.latent:
        sentences.append(fit.estimate.description)
    for sentence in [*sentences, *treatment(fit)]:
        yield Statement(sentence, "item")


def _what_was_fitted(summary: Summary) -> str:
    fit, source = summary.fit, summary.fit.source
    values = {"p": fit.shape.p, "names": _variables(fit)}
    if not fit.estimate.observed:
        return say("findings.taken.matrix", matrix=fit.matrix_name, **values)
    rows = say("findings.taken.rows", n=fit.n_rows)
    if source and source.label_name:
        is_unnamed = source.selection.columns.label in source.reader.schema.unnamed
        key = "findings.taken.labelled_by_unnamed" if is_unnamed else "findings.taken.labelled"
        rows = say(key, rows=rows, column=source.label_name)
    elif summary.row_names.numbered:
        rows = say("findings.taken.unlabelled", rows=rows)
    if categories := categories_of(fit.recipe):
        numbers, columns = fit.names[: -len(categories)], fit.recipe.beside.texts
        kind = "mixed" if numbers else "categorical"
        return say(f"findings.taken.{kind}", rows=rows, numbers=numbers, columns=columns, n=len(categories))
    return say("findings.taken.fitted", rows=rows, **values)


def _variables(fit: Fit) -> str:
    """Many that stand side by side in the table are given by the first and the last."""
    names, positions = fit.names, fit.source.selection.columns.variables if fit.source else ()
    if len(positions) == len(names) > _MOST_LISTED and positions[-1] - positions[0] + 1 == len(names):
        return say("summary.from_to", first=names[0], last=names[-1])
    return say("summary.names", names=names)


def _layout(fit: Fit) -> Iterator[str]:
    read = fit.reading.options
    if read.get("transpose"):
        yield say("findings.taken.transposed")
    if long := read.get("long"):
        yield say("findings.taken.long", rows=[*long[:-2]], variables=long[-2], values=long[-1])


def _other_columns(roles: Roles) -> Iterator[str]:
    """Columns of the metadata are mentioned only if they are used."""
    schema, shown = roles.source.reader.schema, set(roles.source.selection.columns.supplementary)
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for k, column in sorted(roles.columns.items()):
        if column.role == "weight":
            yield say("findings.taken.weight", name=schema.names[k])
        elif k in shown:
            groups["beside", column.why].append(schema.names[k])
        elif column.role not in ("label", "variable", "category") and k < schema.n_own:
            groups["left_out", column.why].append(schema.names[k])
    for (kind, why), names in groups.items():
        yield say(f"findings.taken.{kind}_columns", names=names, why=why)


def _other_rows(roles: Roles, names: RowNames) -> Iterator[str]:
    groups: dict[tuple[str, str], list[RowRole]] = defaultdict(list)
    for row in roles.rows:
        groups["beside" if row.role == "supplementary" else "left_out", row.reason].append(row)
    for (kind, _), rows in groups.items():
        listed = names.listed([row.label for row in rows], [row.position for row in rows])
        yield say(f"findings.taken.{kind}_rows", rows=listed, n=len(rows), why=rows[0].why)


def _gap_codes(roles: Roles) -> Iterator[str]:
    columns: dict[tuple[float, ...], list[str]] = defaultdict(list)
    for name, codes in roles.gap_codes.items():
        columns[codes].append(name)
    items = [
        say("findings.taken.gap_code", codes=[exact(code) for code in codes], columns=names)
        for codes, names in columns.items()
    ]
    if items:
        yield say("findings.taken.gap_codes", groups=say("findings.taken.separator").join(items))
