"""The table that ends the lesson: each identity, and whether it holds."""

import numpy as np

from eigenlens._stats.identities import errors_of
from eigenlens._text import say
from eigenlens._text.numbers import Format
from eigenlens._text.phrases import joined
from eigenlens._views.lesson.derivation import Derivation, times_matrix
from eigenlens._views.lesson.wording import Wording
from eigenlens._views.pages.document import CaptionedTable, Element, Paragraph, symbol

_STATEMENTS = {
    "orthonormal": "U^T U = I",
    "eigen": "S u_j = λ_j u_j",
    "length": "‖x‖^2 = Σ_j ⟨x, u_j⟩^2 + ‖e‖^2",
    "dual": "X_C^T {W}y_j / (n − 1) = λ_j u_j",
    "cross-covariance": "Cov[x̆_k, y_j] = λ_j u_{kj}",
    "score-variance": "V[y_j] = λ_j",
    "loading": "corr(x̆_k, y_j) = r_{kj}",
    "attention": "X_C S u_j = λ_j y_j",
}


def final_check(d: Derivation, words: Wording) -> list[Element]:
    fit, tolerance = d.fit, d.fit.shape.tolerance
    errors = errors_of(fit) if d.rows else _errors_of_matrix(d)
    rows = [
        [
            _breakable(_STATEMENTS[identity].replace("{W}", words.W)),
            say("lesson.check.yes" if size <= tolerance else "lesson.check.no"),
            Format(1, exponent=True)(size) or "∞",
            say(f"lesson.identity.{identity}"),
        ]
        for identity, size in errors.items()
    ]
    failure = "across_gaps" if fit.estimate.across_gaps and not fit.estimate.latent else "some_fail"
    verdict = "all_hold" if max(errors.values()) <= tolerance else failure
    head = [say(f"lesson.check.{column}") for column in ("statement", "holds", "error", "identity")]
    caption = joined(words.either("check.caption", corr=symbol("corr")), words.tell("check.errors"))
    return [
        Paragraph(say(f"lesson.check.{verdict}", n=len(fit.components), tolerance=tolerance)),
        CaptionedTable(caption, head, rows, worded=(1, 3)),
    ]


def _breakable(statement: str) -> str:
    """As two formulas, so that a narrow cell can put the right side on a second line."""
    left, right = statement.split(" = ")
    return f"{symbol(left)} = {symbol(right)}"


def _errors_of_matrix(d: Derivation) -> dict[str, float]:
    """The two identities that need no rows."""
    u, values = d.basis.vectors, d.basis.values
    return {
        "orthonormal": float(abs(u.T @ u - np.eye(len(values))).max()),
        "eigen": float(abs(times_matrix(d.fit, u) - u * values).max() / abs(u * values).max()),
    }
