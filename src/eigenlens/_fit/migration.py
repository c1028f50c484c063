"""What earlier releases stored, brought to the present form. No other module knows the old forms."""

import sys
import zlib
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from eigenlens._prepare.recipe import Recipe

# Formats 1 and 2 of the model file: the keys whose numbers the checksum covers, in its order.
_NUMBERS = (
    "scaled", "n_rows", "weight", "mean", "mean_remainder", "std", "eigenvalues", "eigenvectors", "residual",
)  # fmt: skip
_NUMBERS_OF_FORMAT_2 = (
    "log", "log1p", "scale_power", "column_weights", "scatter", "scatter_error", "resolution",
)  # fmt: skip
_NAMES_OF_FORMAT_2 = ("per", "weight_column", "weight_kind")
# The inner classes that pickled estimators of 0.1.0 and 0.2.0 name, by the module that they were in.
PICKLED_CLASSES = {
    "eigenlens._engine.basis": ("Residual",),
    "eigenlens._engine.centring": ("Centring", "Scaling"),
    "eigenlens._engine.moments": ("Moments",),
    "eigenlens.sklearn._tally": ("Tally",),
}


def migrated_model(content: dict[str, Any]) -> dict[str, Any]:
    """The content of a file of format 1 or 2 in format 3. A ``KeyError`` names what is missing or damaged."""
    if content["checksum"] != _checksum(content):
        raise KeyError("checksum")
    if content["version"] == 1:
        absent = dict.fromkeys((*_NAMES_OF_FORMAT_2, *_NUMBERS_OF_FORMAT_2))
        content = {**content, **absent, "log": [], "log1p": [], "scale_power": float(content["scaled"])}
    # The old checksum leaves these names out.
    variables, given_names = content["variables"], content.get("given_names", [])
    if given_names and not set(map(str, variables)) <= set(given_names):
        raise KeyError("given_names")
    return {
        **content,
        "given_names": given_names,
        "reading": {},
        "conventions": {"units": None},  # not known, so that new rows may have any
        "gaps_are_zero": False,
        "recipe": Recipe.of_logarithms(variables, content["per"], content["log"], content["log1p"]).as_data(),
        "thresholds": [],
        "row_facts": {},
        "rotation": None,
        "cluster_centres": None,
    }


def _checksum(content: dict[str, Any]) -> int:
    names = [*content["variables"], content["label_column"] or "", content["unnamed_width"] or 0]
    numbers = [content[key] for key in _NUMBERS]
    if content["version"] == 2:
        names += [content[key] or "" for key in _NAMES_OF_FORMAT_2]
        numbers += [
            len(content["log"]),
            *(content[key] for key in _NUMBERS_OF_FORMAT_2 if content[key] is not None),
        ]
    checksum = zlib.crc32("\0".join(map(str, names)).encode("utf-8", "surrogatepass"))
    for each in numbers:
        checksum = zlib.crc32((np.asarray(each, float) + 0.0).astype("<f8").tobytes(order="C"), checksum)
    return checksum


class _Attributes:
    """Takes the attributes of an object whose class has gone."""


def stand_in_for_pickled_classes() -> None:
    """Let ``pickle`` find a class under each old name, wherever today's classes are and whatever their names.

    A pickle names the estimator before its contents, so it is enough to call this on importing the estimator.
    """
    for path, names in PICKLED_CLASSES.items():
        try:
            module = import_module(path)
        except ModuleNotFoundError:
            module = sys.modules[path] = ModuleType(path)
        for name in names:
            vars(module).setdefault(name, _Attributes)


def migrated_estimator(state: dict[str, Any]) -> dict[str, Any]:
    """The state of an estimator that was pickled with inner objects, as the plain data of today's pickles.

    Only the attributes that the pickle put into those objects are read, so their classes do not matter.
    """
    state, inner = dict(state), {}
    if (exact := state.pop("_exact", None)) is not None:
        old = vars(exact)
        power = vars(old["scaling"])["power"] if "scaling" in old else float(old["scaled"])
        inner["centring"] = {**{name: old[name] for name in ("mean", "remainder", "std")}, "power": power}
    if (residual := state.pop("_residual", None)) is not None:
        inner["residual"] = vars(residual)
    if (tally := state.pop("_tally", None)) is not None:
        old = vars(tally)
        inner["moments"] = vars(old["moments"])
        inner["tally"] = {
            **{name: old.get(name) for name in ("resolution", "dtype", "root", "rank")},
            "rounding": 0.0 if old.get("rounding") is None else old["rounding"],
            "joins": old.get("updates", 0),
        }
    return {**state, "_inner": inner}
