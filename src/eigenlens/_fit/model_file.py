"""The model file: JSON that round-trips bit for bit. docs/model-format.md describes it."""

import json
import os
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from types import NoneType
from typing import Any

import numpy as np

import eigenlens
from eigenlens._engine.basis import Basis, Residual
from eigenlens._engine.centring import Centring, Scaling
from eigenlens._engine.matrices import Floats
from eigenlens._engine.moments import Moments
from eigenlens._fit.estimates.estimate import SAVED, SAVED_POLYCHORIC
from eigenlens._fit.fit import Fit, Method
from eigenlens._fit.migration import migrated_model
from eigenlens._fit.row_facts import with_row_facts
from eigenlens._fit.stored import REMEMBERED_OPTIONS, StoredReading, Turn
from eigenlens._prepare.recipe import Recipe
from eigenlens._read.paths import expanded
from eigenlens._rows.matching import Naming
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._write.atomic import write_file
from eigenlens._write.guard import MODEL

_FORMAT, _VERSION = "eigenlens-model", 3


def write_model(path: str | os.PathLike[str], fit: Fit, *, mergeable: bool) -> None:
    fit.require("save", "n_rows", "mean", "std")
    if mergeable:
        fit.method.require_poolable()
    write_file(path, lambda: _encoded(_content(fit, mergeable)), MODEL, fit.inputs)


def read_model(path: str | os.PathLike[str]) -> Fit:
    name = os.fspath(path)
    try:
        content = json.loads(expanded(path).read_bytes())
    except OSError as error:
        raise InputError(say("common.cannot_read", path=name, reason=error.strerror or str(error))) from None
    except (ValueError, RecursionError):
        raise InputError(say("model.not_json", path=name)) from None
    if not isinstance(content, dict) or content.get("format") != _FORMAT:
        raise InputError(say("model.not_a_model", path=name))
    version = content.get("version")
    if type(version) is int and version > _VERSION:
        raise InputError(say("model.later_version", path=name, version=version, known=_VERSION))
    try:
        _expect(type(version) is int and version >= 1, "version")
        if version == _VERSION:
            _expect(content.pop("checksum") == _checksum(content), "checksum")
        return _restored(_Fields(content if version == _VERSION else migrated_model(content)))
    except KeyError as error:
        raise InputError(say("model.damaged", path=name, key=error.args[0])) from None
    except (TypeError, ValueError, OverflowError, RecursionError):
        raise InputError(say("model.damaged", path=name, key="checksum")) from None


def _content(fit: Fit, mergeable: bool) -> dict[str, Any]:
    basis, naming, moments = fit.basis, fit.naming, fit.full_moments() if mergeable else None
    centring, residual = basis.centring, basis.residual
    content = {
        "format": _FORMAT,
        "version": _VERSION,
        "written_by": eigenlens.__version__,
        "variables": naming.variables,
        "label_column": naming.label_column,
        "unnamed_width": naming.unnamed_width,
        "given_names": naming.given_names,
        "weight_column": naming.weight_column,
        "weight_kind": fit.method.weights,
        "reading": fit.reading.options,
        "conventions": fit.reading.conventions,
        "gaps_are_zero": fit.reading.gaps_are_zero,
        "recipe": fit.recipe.as_data(),
        "scale_power": centring.scaling.power,
        "column_weights": centring.scaling.weights,
        "n_rows": basis.n_rows,
        "weight": basis.weight,
        "mean": centring.mean,
        "mean_remainder": centring.remainder,
        "std": centring.std,
        "eigenvalues": basis.values,
        "eigenvectors": basis.vectors,
        "residual": (residual.variance, residual.second, residual.third),
        "thresholds": fit.thresholds,
        "row_facts": with_row_facts(fit).row_facts,
        "rotation": fit.rotation and vars(fit.rotation),
        "cluster_centres": fit.cluster_centres,
        "scatter": moments and moments.scatter,
        "scatter_error": moments and moments.rounding,
        "resolution": moments and fit.shape.resolution,
    }
    content = _plain(content)
    return {**content, "checksum": _checksum(content)}


def _plain(value: Any) -> Any:
    """As it will come back from JSON."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if hasattr(value, "items"):
        return {str(key): _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def _encoded(content: dict[str, Any]) -> bytes:
    """One key to a line."""
    lines = (
        f"  {json.dumps(key)}: {json.dumps(value, ensure_ascii=False, allow_nan=False)}"
        for key, value in content.items()
    )
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode("utf-8", "backslashreplace")


def _checksum(content: dict[str, Any]) -> int:
    """CRC-32 of every value. A changed digit is still valid JSON, and would give wrong scores silently."""
    checksum = 0
    for piece in _pieces(content):
        checksum = zlib.crc32(piece, checksum)
    return checksum


def _pieces(value: Any) -> Iterator[bytes]:
    """Bytes that do not depend on how a JSON tool spells numbers or orders keys."""
    if isinstance(value, dict):
        yield from _pieces([[key, value[key]] for key in sorted(value)])
    elif isinstance(value, list):
        yield b"["
        if set(map(type, value)) == {float}:
            yield _as_bytes(value)
        else:
            for item in value:
                yield from _pieces(item)
        yield b"]"
    elif isinstance(value, str):
        yield b'"' + value.encode("utf-8", "surrogatepass") + b"\0"
    else:
        yield json.dumps(value).encode() if isinstance(value, bool | NoneType) else _as_bytes(value)


def _as_bytes(numbers: Any) -> bytes:
    # Adding 0 turns −0 into 0, as some JSON tools do.
    return np.asarray(np.asarray(numbers, float) + 0.0, "<f8").tobytes()


@dataclass(frozen=True)
class _Fields:
    """The content of a file, whose values are checked as they are taken. A bad one is a ``KeyError``."""

    content: dict[str, Any]

    def get(self, key: str, *kinds: type) -> Any:
        _expect(type(self.content[key]) in kinds, key)
        return self.content[key]

    def numbers(self, key: str, *shape: int) -> Floats:
        """A length of −1 stands for any."""
        try:
            values = np.array(self.content[key], dtype=float, order="F")
        except (TypeError, ValueError, OverflowError):
            raise KeyError(key) from None
        _expect(values.ndim == len(shape) and np.isfinite(values).all(), key)
        _expect(all(wanted in (-1, found) for wanted, found in zip(shape, values.shape, strict=True)), key)
        return values

    def numbers_or_none(self, key: str, *shape: int) -> Floats | None:
        return None if self.content[key] is None else self.numbers(key, *shape)


def _restored(fields: _Fields) -> Fit:
    naming = _naming(fields)
    basis = _basis(fields, p := len(naming.variables))
    moments, k = None, len(basis.values)
    if (scatter := fields.numbers_or_none("scatter", p, p)) is not None:
        sums = basis.n_rows, basis.weight, basis.centring.mean, basis.centring.remainder, scatter
        moments = Moments.given(*sums, rounding=fields.numbers("scatter_error", p))
    fit = Fit.restored(basis, naming, moments, fields.numbers_or_none("resolution", p))
    try:
        recipe = Recipe.from_data(fields.get("recipe", dict))
    except ValueError:
        raise KeyError("recipe") from None
    _expect(not recipe or len(recipe.outputs) == p, "recipe")
    options, kind = fields.get("reading", dict), fields.get("weight_kind", str, NoneType)
    _expect(options.keys() <= set(REMEMBERED_OPTIONS), "reading")
    _expect(kind in (None, "frequency", "sampling"), "weight_kind")
    thresholds = tuple(np.array(each, float) for each in fields.get("thresholds", list))
    _expect(len(thresholds) in (0, p), "thresholds")
    turn, facts = _Fields(fields.get("rotation", dict, NoneType)), _Fields(fields.get("row_facts", dict))
    return replace(
        fit,
        method=Method(SAVED_POLYCHORIC if thresholds else SAVED, weights=kind),
        recipe=recipe,
        reading=StoredReading(options, fields.get("conventions", dict), fields.get("gaps_are_zero", bool)),
        thresholds=thresholds,
        row_facts={name: facts.numbers(name, -1) for name in facts.content},
        rotation=(
            Turn(turn.get("method", str), turn.get("normalized", bool), turn.numbers("weights", k, k))
            if turn.content
            else None
        ),
        cluster_centres=fields.numbers_or_none("cluster_centres", -1, k),
    )


def _naming(fields: _Fields) -> Naming:
    variables, given = tuple(fields.get("variables", list)), tuple(fields.get("given_names", list))
    kinds = {type(name) for name in variables}
    _expect(kinds in ({str}, {int}) and len(set(variables)) == len(variables), "variables")
    _expect(all(type(name) is str for name in given), "given_names")
    return Naming(
        variables,
        fields.get("label_column", str, NoneType),
        fields.get("unnamed_width", int, NoneType),
        fields.get("weight_column", str, NoneType),
        given,
    )


def _basis(fields: _Fields, p: int) -> Basis:
    values, n_rows = fields.numbers("eigenvalues", -1), fields.get("n_rows", int)
    # An estimated matrix may have more components than its table has rows.
    _expect(len(values) and 1 < n_rows < 2**63, "n_rows")
    scaling = Scaling(float(fields.numbers("scale_power")), fields.numbers_or_none("column_weights", p))
    mean, remainder, std = (fields.numbers(key, p) for key in ("mean", "mean_remainder", "std"))
    vectors, residual = fields.numbers("eigenvectors", p, len(values)), fields.numbers("residual", 3).tolist()
    centring, weight = Centring(mean, remainder, std, scaling), float(fields.numbers("weight"))
    return Basis(centring, values, vectors, Residual(*residual), n_rows, weight)


def _expect(condition: object, key: str) -> None:
    if not condition:
        raise KeyError(key)
