"""The model file: JSON that round-trips bit for bit. docs/model-format.md describes it."""

import json
import os
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens._engine.basis import Basis, Residual
from eigenlens._engine.centring import Centring
from eigenlens._engine.matrices import Floats
from eigenlens._errors import InputError
from eigenlens._files.atomic import replacing
from eigenlens._sources.matching import Naming
from eigenlens._text import say

_FORMAT = "eigenlens-model"
_VERSION = 1


class _DamagedError(Exception):
    """The argument is the key whose value is wrong."""


def write_model(path: str | os.PathLike[str], basis: Basis, naming: Naming) -> None:
    centring, residual = basis.centring, basis.residual
    content = {
        "format": _FORMAT,
        "version": _VERSION,
        "variables": naming.variables,
        "label_column": naming.label_column,
        "unnamed_width": naming.unnamed_width,
        "scaled": centring.scaled,
        "n_rows": basis.n_rows,
        "weight": basis.weight,
        "mean": centring.mean.tolist(),
        "mean_remainder": centring.remainder.tolist(),
        "std": centring.std.tolist(),
        "eigenvalues": basis.values.tolist(),
        "eigenvectors": basis.vectors.tolist(),
        "residual": [residual.variance, residual.second, residual.third],
        "checksum": _checksum(basis, naming),
    }
    lines = (
        f"  {json.dumps(key)}: {json.dumps(value, ensure_ascii=False, allow_nan=False)}"
        for key, value in content.items()
    )
    with replacing(path) as draft:
        draft.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8", "backslashreplace", newline="\n")


def read_model(path: str | os.PathLike[str]) -> tuple[Basis, Naming]:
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
    if type(version) is int and version > _VERSION:
        raise InputError(say("model.later_version", path=name, version=version, known=_VERSION))
    try:
        _expect(type(version) is int and version == _VERSION, "version")
        return _from_version_1(content)
    except _DamagedError as error:
        raise InputError(say("model.damaged", path=name, key=error.args[0])) from None


def _from_version_1(content: dict[str, Any]) -> tuple[Basis, Naming]:
    def field(key: str, *kinds: type) -> Any:
        _expect(key in content and type(content[key]) in kinds, key)
        return content[key]

    def numbers(key: str, *shape: int) -> Floats:
        try:
            values = np.array(content[key], dtype=float, order="F")
        except (KeyError, TypeError, ValueError, OverflowError):
            raise _DamagedError(key) from None
        _expect(values.shape == shape and np.isfinite(values).all(), key)
        return values

    variables = tuple(field("variables", list))
    _expect(
        {type(name) for name in variables} in ({str}, {int}) and len(set(variables)) == len(variables),
        "variables",
    )
    p, k, n_rows = len(variables), len(field("eigenvalues", list)), field("n_rows", int)
    _expect(0 < k < n_rows < 2**63, "n_rows")
    centring = Centring(
        numbers("mean", p), numbers("mean_remainder", p), numbers("std", p), field("scaled", bool)
    )
    values, vectors, residual = (
        numbers("eigenvalues", k),
        numbers("eigenvectors", p, k),
        numbers("residual", 3),
    )
    basis = Basis(centring, values, vectors, Residual(*residual.tolist()), n_rows, float(numbers("weight")))
    naming = Naming(
        variables, field("label_column", str, type(None)), field("unnamed_width", int, type(None))
    )
    _expect(field("checksum", int) == _checksum(basis, naming), "checksum")
    return basis, naming


def _expect(condition: object, key: str) -> None:
    if not condition:
        raise _DamagedError(key)


def _checksum(basis: Basis, naming: Naming) -> int:
    """CRC-32 of the content. A changed digit is still valid JSON, and would give wrong scores silently."""
    centring, residual = basis.centring, basis.residual
    names = "\0".join(map(str, [*naming.variables, naming.label_column or "", naming.unnamed_width or 0]))
    checksum = zlib.crc32(names.encode("utf-8", "surrogatepass"))
    for numbers in (
        [centring.scaled, basis.n_rows, basis.weight],
        centring.mean,
        centring.remainder,
        centring.std,
        basis.values,
        basis.vectors,
        [residual.variance, residual.second, residual.third],
    ):
        # Adding 0 turns −0 into 0, as some JSON tools do.
        checksum = zlib.crc32((np.asarray(numbers, float) + 0.0).astype("<f8").tobytes(order="C"), checksum)
    return checksum
