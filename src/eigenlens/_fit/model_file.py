"""The model file: JSON that round-trips bit for bit. docs/model-format.md describes it."""

import json
import os
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from types import NoneType
from typing import Any

import numpy as np

from eigenlens._engine.basis import Basis, Residual
from eigenlens._engine.centring import Centring, Scaling
from eigenlens._engine.matrices import Floats
from eigenlens._engine.moments import Moments
from eigenlens._fit.fit import Fit
from eigenlens._prepare.preparation import Preparation
from eigenlens._rows.matching import Naming
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._write.atomic import replacing

_FORMAT = "eigenlens-model"
_LATEST_VERSION = 2
# The keys whose numbers the checksum covers, in its order.
_NUMBERS = (
    "scaled", "n_rows", "weight", "mean", "mean_remainder", "std", "eigenvalues", "eigenvectors", "residual",
)  # fmt: skip
_NUMBERS_OF_VERSION_2 = (
    "log",
    "log1p",
    "scale_power",
    "column_weights",
    "scatter",
    "scatter_error",
    "resolution",
)


class _DamagedError(Exception):
    """The argument is the key whose value is wrong."""


def write_model(path: str | os.PathLike[str], fit: Fit, *, mergeable: bool) -> None:
    """Version 1 wherever that can hold the model, so that earlier releases open it too."""
    fit.require("save", "n_rows", "mean", "std")
    if mergeable:
        fit.method.require_poolable()
    basis, naming = fit.basis, fit.naming
    centring, residual = basis.centring, basis.residual
    extension = _extension(fit, fit.full_moments() if mergeable else None)
    content = {
        "format": _FORMAT,
        "version": 2 if extension else 1,
        "variables": naming.variables,
        "label_column": naming.label_column,
        "unnamed_width": naming.unnamed_width,
        "scaled": centring.scaling.standardises,
        "n_rows": basis.n_rows,
        "weight": basis.weight,
        "mean": centring.mean.tolist(),
        "mean_remainder": centring.remainder.tolist(),
        "std": centring.std.tolist(),
        "eigenvalues": basis.values.tolist(),
        "eigenvectors": basis.vectors.tolist(),
        "residual": [residual.variance, residual.second, residual.third],
        **({"given_names": naming.given_names} if naming.given_names else {}),
        **extension,
    }
    content["checksum"] = _checksum(content)
    lines = (
        f"  {json.dumps(key)}: {json.dumps(value, ensure_ascii=False, allow_nan=False)}"
        for key, value in content.items()
    )
    with replacing(path) as draft:
        draft.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8", "backslashreplace", newline="\n")


def read_model(path: str | os.PathLike[str]) -> Fit:
    name = os.fspath(path)
    try:
        content = json.loads(Path(os.path.expanduser(path)).read_bytes())  # noqa: PTH111
    except OSError as error:
        raise InputError(say("common.cannot_read", path=name, reason=error.strerror or str(error))) from None
    except (ValueError, RecursionError):
        raise InputError(say("model.not_json", path=name)) from None
    if not isinstance(content, dict) or content.get("format") != _FORMAT:
        raise InputError(say("model.not_a_model", path=name))
    version = content.get("version")
    if type(version) is int and version > _LATEST_VERSION:
        raise InputError(say("model.later_version", path=name, version=version, known=_LATEST_VERSION))
    try:
        _expect(type(version) is int and version >= 1, "version")
        return _restored(content)
    except _DamagedError as error:
        raise InputError(say("model.damaged", path=name, key=error.args[0])) from None


def _extension(fit: Fit, moments: Moments | None) -> dict[str, Any]:
    """The keys that version 2 adds; none for a model that needs none of them."""
    preparation, scaling = fit.preparation, fit.basis.centring.scaling
    if not (moments or preparation) and (scaling.standardises or scaling.keeps_units):
        return {}
    return {
        "per": preparation.per,
        "log": preparation.log,
        "log1p": preparation.log1p,
        "scale_power": scaling.power,
        "column_weights": None if scaling.weights is None else scaling.weights.tolist(),
        "weight_column": fit.naming.weight_column,
        "weight_kind": fit.method.weights,
        "scatter": moments and moments.scatter.tolist(),
        "scatter_error": moments and moments.rounding.tolist(),
        "resolution": moments and fit.shape.resolution.tolist(),
    }


@dataclass(frozen=True)
class _Fields:
    """The content of a file, whose values are checked as they are taken."""

    content: dict[str, Any]

    def get(self, key: str, *kinds: type) -> Any:
        _expect(key in self.content and type(self.content[key]) in kinds, key)
        return self.content[key]

    def numbers(self, key: str, *shape: int) -> Floats:
        try:
            values = np.array(self.content[key], dtype=float, order="F")
        except (KeyError, TypeError, ValueError, OverflowError):
            raise _DamagedError(key) from None
        _expect(values.shape == shape and np.isfinite(values).all(), key)
        return values

    def numbers_or_none(self, key: str, *shape: int) -> Floats | None:
        return None if self.get(key, list, NoneType) is None else self.numbers(key, *shape)

    def positions(self, key: str, p: int) -> tuple[int, ...]:
        _expect(all(type(k) is int and 0 <= k < p for k in self.get(key, list)), key)
        return tuple(self.content[key])


def _restored(content: dict[str, Any]) -> Fit:
    fields = _Fields(content)
    variables = tuple(fields.get("variables", list))
    kinds = {type(name) for name in variables}
    _expect(kinds in ({str}, {int}) and len(set(variables)) == len(variables), "variables")
    p, k, n_rows = len(variables), len(fields.get("eigenvalues", list)), fields.get("n_rows", int)
    _expect(0 < k < n_rows < 2**63, "n_rows")
    mean, remainder, std = (fields.numbers(key, p) for key in ("mean", "mean_remainder", "std"))
    centring = Centring(mean, remainder, std, Scaling(float(fields.get("scaled", bool))))
    values, vectors = fields.numbers("eigenvalues", k), fields.numbers("eigenvectors", p, k)
    residual = Residual(*fields.numbers("residual", 3).tolist())
    basis = Basis(centring, values, vectors, residual, n_rows, float(fields.numbers("weight")))
    naming = Naming(
        variables, fields.get("label_column", str, NoneType), fields.get("unnamed_width", int, NoneType)
    )
    if "given_names" in content:
        names = fields.get("given_names", list)
        _expect(
            all(type(name) is str for name in names) and set(map(str, variables)) <= set(names), "given_names"
        )
        naming = replace(naming, given_names=tuple(names))
    fit = Fit.restored(basis, naming) if content["version"] == 1 else _extended(fields, basis, naming)
    _expect(fields.get("checksum", int) == _checksum(content), "checksum")
    return fit


def _extended(fields: _Fields, basis: Basis, naming: Naming) -> Fit:
    p, kind = len(naming.variables), fields.get("weight_kind", str, NoneType)
    _expect(kind in (None, "frequency", "sampling"), "weight_kind")
    scaling = Scaling(float(fields.numbers("scale_power")), fields.numbers_or_none("column_weights", p))
    basis = replace(basis, centring=replace(basis.centring, scaling=scaling))
    naming = replace(naming, weight_column=fields.get("weight_column", str, NoneType))
    fit = Fit.restored(basis, naming, resolution=fields.numbers_or_none("resolution", p))
    scatter, error = fields.numbers_or_none("scatter", p, p), fields.numbers_or_none("scatter_error", p)
    if scatter is not None and error is not None:
        moments = replace(fit.moments, scatter=scatter, rounding=error, varies=scatter.diagonal() > 0)
        fit = replace(fit, solution=replace(fit.solution, moments=moments))
    preparation = Preparation(
        fields.get("per", str, NoneType), *(fields.positions(key, p) for key in ("log", "log1p"))
    )
    return replace(fit, preparation=preparation, method=replace(fit.method, weights=kind))


def _expect(condition: object, key: str) -> None:
    if not condition:
        raise _DamagedError(key)


def _checksum(content: dict[str, Any]) -> int:
    """CRC-32 of the content. A changed digit is still valid JSON, and would give wrong scores silently."""
    names = [*content["variables"], content["label_column"] or "", content["unnamed_width"] or 0]
    numbers = [content[key] for key in _NUMBERS]
    if content["version"] >= 2:
        names += [content[key] or "" for key in ("per", "weight_column", "weight_kind")]
        numbers += [
            len(content["log"]),
            *([] if content[key] is None else content[key] for key in _NUMBERS_OF_VERSION_2),
        ]
    checksum = zlib.crc32("\0".join(map(str, names)).encode("utf-8", "surrogatepass"))
    for each in numbers:
        # Adding 0 turns −0 into 0, as some JSON tools do.
        checksum = zlib.crc32((np.asarray(each, float) + 0.0).astype("<f8").tobytes(order="C"), checksum)
    return checksum
