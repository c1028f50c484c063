"""Row labels as text, which is how a user names a row and how two tables' rows are matched."""

import re
from typing import Any

_UNTYPED = re.compile(r"(?<=^\d{4}-\d\d-\d\d)[ T]00:00:00$")


def label_texts(labels: Any) -> list[str]:
    """Row labels as a user would type them."""
    if type(labels).__name__ == "RangeIndex":
        return list(map(str, labels))
    if not hasattr(labels, "inferred_type") or labels.nlevels > 1:
        return ["" if label is None else str(label) for label in labels]
    shown = labels.astype(str) if labels.inferred_type in ("datetime64", "period") else labels
    return ["" if blank else str(label) for label, blank in zip(shown, labels.isna(), strict=True)]


def join_keys(labels: Any) -> list[str]:
    """The same, without what depends on the table that held them: kinds of spaces, midnight, .0."""
    return [
        text.removesuffix(".0") if isinstance(label, float) else _UNTYPED.sub("", " ".join(text.split()))
        for label, text in zip(labels, label_texts(labels), strict=True)
    ]


def are_labels(labels: Any) -> bool:
    """Whether these are more than the numbers from 0 that rows have by default."""
    if labels is None or isinstance(labels, range):
        return False
    is_default = type(labels).__name__ == "RangeIndex" and (labels.start, labels.step) == (0, 1)
    return not is_default or labels.name is not None
