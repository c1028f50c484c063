"""What the page says in words: its heading, what it holds, and what to bear in mind."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from eigenlens._fit.fit import Fit
from eigenlens._fit.model import headline
from eigenlens._stats.components import Components
from eigenlens._text import say
from eigenlens._text.phrases import joined
from eigenlens._views.explorer.contents import Contents, Excerpt
from eigenlens._views.explorer.held_rows import HeldRows
from eigenlens._views.summary.summary import OUTLIER_LEVEL
from eigenlens._views.summary.taken import as_taken


def page_text(contents: Contents) -> dict[str, object]:
    """What ``explorer.html`` shows above the charts."""
    summary = contents.summary
    fit, kept = summary.fit, summary.rotation.fit if summary.rotation else summary.kept
    files = [Path(path).name for path in (fit.call.paths if fit.call else ()) if path != "-"]
    drawn = contents.sets[0].names[:2]
    beside = say("explorer.drawn_beside", name=drawn[1]) if len(kept.components) < len(drawn) else ""
    return {
        "title": say("explorer.title_of", files=files) if files else say("explorer.title"),
        "subtitle": _sentences(headline(kept, "analysis"), beside),
        "opening": _sentences(*map(str, as_taken(summary))),
        "has_rows": contents.excerpt is not None,
    }


def _sentences(*statements: str) -> str:
    """A heading, or an item of a Japanese list, has no full stop of its own."""
    stop = say("explorer.full_stop")
    return joined(*(each.removesuffix(stop) + stop for each in statements if each))


def by_element(contents: Contents, rows: HeldRows | None, n_held: int) -> dict[str, str]:
    """The text of the elements of ``stage.html`` that say how much of the table is shown.

    The page has these rows, and the values of ``n_held`` variables.
    """
    fit, excerpt, n_listed = contents.summary.fit, contents.excerpt, len(contents.variables)
    holdings = [*_holdings(contents, excerpt, rows)] if excerpt and rows else [say("explorer.holds_no_rows")]
    if n_listed < fit.shape.p:
        holdings.append(say("explorer.some_variables", shown=n_listed, p=fit.shape.p))
    if excerpt and n_held < n_listed:
        holdings.append(say("explorer.some_values", shown=n_held, p=fit.shape.p))
    return {
        "rows-shown": _part(len(rows), excerpt.totals.n_rows) if excerpt and rows else "",
        "variables-shown": _part(n_listed, fit.shape.p),
        "holdings": joined(*holdings),
    }


def absence(excerpt: Excerpt, rows: HeldRows) -> str:
    """Why a search may not find a row that the table has."""
    if len(rows) < excerpt.totals.n_placed:
        return say("explorer.absent_from_sample", shown=len(rows), n=excerpt.totals.n_placed)
    n = excerpt.totals.n_rows - len(rows) + len(excerpt.source.selection.excluded)
    return say("explorer.absent_from_fit", n=n) if n else ""


def set_caption(contents: Contents, components: Components) -> str:
    """What stands under the scree chart."""
    summary = contents.summary
    k = len(components.names if components.rotation else summary.fit.components)
    cut = (
        say("explorer.first_components", shown=contents.n_components, k=k)
        if k > contents.n_components
        else ""
    )
    if not components.rotation:
        return joined(contents.reword(summary.count.sentence), cut)
    turned = say("explorer.rotated_caption", method=say(f"stats.method.{components.rotation}"))
    largest = abs(np.triu(components.correlations, 1)).max()
    return joined(turned, say("explorer.oblique_caption", r=largest) if components.oblique else "", cut)


def as_analysed(fit: Fit, variables: Sequence[int]) -> list[str]:
    """A heading for each variable's values, which says what was done to them, as in ln(sales / staff)."""
    recipe, names = fit.recipe, fit.names
    return [recipe.formula(names[k], names[k]) for k in variables]


def cloud_remark(contents: Contents) -> str:
    """Why the dots' own correlation may not be quite the loading."""
    estimate, excerpt = contents.summary.fit.estimate, contents.excerpt
    weighted = excerpt is not None and not np.isin(excerpt.rows.weights, (0, 1)).all()
    return joined(
        say("explorer.cloud_weighted") if weighted else "",
        "" if estimate.exact else say(f"explorer.cloud_{estimate.name}"),
    )


def _holdings(contents: Contents, excerpt: Excerpt, rows: HeldRows) -> Iterator[str]:
    totals, names = excerpt.totals, excerpt.source.reader.schema.names
    if contents.is_file:
        yield say("explorer.holds_data", n=len(rows))
        if others := [names[k] for k in sorted(excerpt.texts)]:
            yield say("explorer.holds_other_columns", columns=others)
    if excerpt.n_left_out:
        yield say("explorer.some_columns", n=excerpt.n_left_out)
    if len(rows) < totals.n_placed:
        random = len(rows.random(len(rows)))
        key = "explorer.sample" if random == len(rows) else "explorer.sample_with_outliers"
        yield say(key, shown=len(rows), n=totals.n_placed, random=random, added=len(rows) - random)
        yield say("explorer.exact")
    if totals.n_placed < totals.n_rows:
        yield say("explorer.without_scores", n=totals.n_rows - totals.n_placed)


def outlying_remark(excerpt: Excerpt, rows: HeldRows) -> str:
    totals, held = excerpt.totals, int(np.count_nonzero(rows.excess))
    if not totals.n_outlying:
        return ""
    shares = {"level": OUTLIER_LEVEL, "chance": 2 * (1 - OUTLIER_LEVEL)}
    found = say("explorer.outlying", n=totals.n_outlying, judged=totals.n_placed, **shares)
    return joined(found, say("explorer.outlying_held", n=held) if held < totals.n_outlying else "")


def _part(shown: int, n: int) -> str:
    return f"{n:,}" if shown == n else say("explorer.some", shown=shown, n=n)


def unfitted_rows(fit: Fit) -> dict[str, str]:
    """What the key calls the rows that took no part in the fit, and what the details say of one."""
    has_supplementary = fit.roles and any(row.role == "supplementary" for row in fit.roles.rows)
    if fit.method.robust and not has_supplementary:
        return {"name": say("plot.rows_set_aside"), "remark": say("explorer.is_set_aside")}
    names = [say("plot.rows_set_aside")] * fit.method.robust + [say("explorer.rows_outside")]
    return {"name": " / ".join(names), "remark": say("explorer.is_outside")}
