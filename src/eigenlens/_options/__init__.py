"""``Options``: all that says what to read and fit, as one frozen value that every stage is handed."""

from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass, fields, replace
from typing import Any, Self

from eigenlens._text.remedies import Remedy

READING = (
    "sheet", "encoding", "separator", "decimal", "header", "na_values", "transpose", "below_limit",
    "layer", "long", "answers",
)  # fmt: skip
"""The arguments of ``read_table``."""
FOR_ANY_TABLE = ("layer", "long", "answers")
"""Those of them that ``pca`` takes too, since they also apply to a table in memory."""
STEP_OPTIONS = ("prepare", "per", "log", "log1p")
"""The options that give the recipe its steps."""
AFTER_THE_FIT = ("flip", "rotate", "normalize", "clusters", "color", "keep")
"""What is asked of the finished fit. In Python each is a call of its own."""
_LISTS = (
    "columns", "exclude", "include", "supplementary", "categorical", "names", "exclude_rows", "include_rows",
    "supplementary_rows", "log", "log1p", "prepare", "na_values", "long", "answers", "flip", "keep",
)  # fmt: skip


@dataclass(frozen=True, eq=False, init=False)
class Options:
    """Each field is named like an argument of the library and like an option of the command.

    The values are as the user gave them. The stage that uses one checks it.
    """

    # Reading.
    sheet: str | int | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None
    na_values: Any = None
    transpose: bool = False
    below_limit: float | None = None
    layer: str | None = None
    long: Any = None
    answers: Any = None
    # A matrix that is given in place of rows.
    matrix: bool = False
    n_rows: int | None = None
    mean: Any = None
    std: Any = None
    # Roles.
    as_is: bool = False
    columns: Any = None
    exclude: Any = None
    include: Any = None
    supplementary: Any = None
    labels: Any = None
    names: Any = None
    metadata: Any = None
    categorical: Any = None
    exclude_rows: Any = None
    include_rows: Any = None
    supplementary_rows: Any = None
    weights: Any = None
    weight_kind: str | None = None
    # The recipe.
    mixed: bool = False
    prepare: Any = None
    per: Any = None
    log: Any = None
    log1p: Any = None
    scale: bool | str = False
    column_weights: Any = None
    # The estimate and its solution.
    n_components: Any = None
    variance: float | None = None
    missing: str = "auto"
    polychoric: bool = False
    robust: bool = False
    solver: str = "auto"
    # After the fit.
    flip: Any = None
    rotate: str | None = None
    normalize: bool = True
    clusters: int | str | None = None
    color: Any = None
    keep: Any = None

    def __init__(self, **given: Any) -> None:
        """Only what differs from its default is stored. The class holds the rest, which saves much time."""
        stored = vars(self)
        for name, value in given.items():
            if value is (default := _DEFAULTS.get(name, MISSING)):
                continue
            if default is MISSING:
                raise TypeError(f"unknown option {name!r}")
            if not (isinstance(value, str) and value == default):
                stored[name] = _own_copy(value) if name in _LISTS else value

    def given(self, among: Iterable[str] | None = None) -> dict[str, Any]:
        """The options that differ from their defaults.

        >>> Options(scale=True, missing="auto", sheet=2).given()
        {'sheet': 2, 'scale': True}
        """
        stored = vars(self)
        return {name: stored[name] for name in (_DEFAULTS if among is None else among) if name in stored}

    def changed(self, **changes: Any) -> Self:
        return replace(self, **changes) if changes else self

    def for_the_fit(self) -> Self:
        """With no count given, a rotation or clusters take the recommended components, not all."""
        is_open = self.n_components is None and self.variance is None
        return replace(self, n_components="auto") if is_open and (self.rotate or self.clusters) else self

    def flips(self) -> tuple[list[Any], list[Any]]:
        """The components to flip before the rotation, and the rotated ones to flip after it."""
        names = as_list(self.flip)
        rotated = [name for name in names if self.rotate and str(name).upper().startswith("RC")]
        return [name for name in names if name not in rotated], rotated

    def mended(self, remedy: Remedy | Mapping[str, Any]) -> Self:
        """As if the remedy's arguments were added to the command: lists grow, and other values are replaced.

        >>> Options(exclude="id").mended({"exclude": ["total"], "scale": True}).given()
        {'exclude': ['id', 'total'], 'scale': True}
        """
        changes = dict(remedy.changes if isinstance(remedy, Remedy) else remedy)
        kept = replace(self, **defaults_of(changes.pop("unset", ())))
        for name in changes.keys() & _LISTS:
            if not isinstance(changes[name], bool) and not isinstance(getattr(kept, name), bool):
                changes[name] = [*as_list(getattr(kept, name)), *as_list(changes[name])]
        return replace(kept, **changes)


_DEFAULTS = {field.name: field.default for field in fields(Options)}


def defaults_of(names: Iterable[str]) -> dict[str, Any]:
    return {name: _DEFAULTS[name] for name in names}


def as_list(value: Any) -> list[Any]:
    """One name or many."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]


def _own_copy(given: Any) -> Any:
    """A list of our own, since the caller's may be an iterator or be edited later. A mask keeps its index."""
    if not isinstance(given, Iterable) or isinstance(given, str | bytes):
        return given
    is_mask = hasattr(given, "iloc") and given.ndim == 1 and given.dtype.kind == "b"  # type: ignore[attr-defined]
    return given.copy() if is_mask else list(given)  # type: ignore[attr-defined]
