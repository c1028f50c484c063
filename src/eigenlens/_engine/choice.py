"""Which solvers to try, in which order. Pure functions of the table's shape."""

from dataclasses import replace

from eigenlens._engine.krylov import basis_size, block_size
from eigenlens._engine.parts import Shape
from eigenlens._engine.problem import Wanted
from eigenlens._engine.products import SPARSE_PRODUCT_COST
from eigenlens._engine.projection import FEW_CELLS

SOLVERS = ("covariance", "gram", "qr", "krylov")

# Rough seconds on two cores. Only their ratios matter.
_FLOP = 1e-11
_SPARSE_PASS = {False: 7e-10, True: 3e-10}
"""Of Xᵀ (X v), for each stored cell and each vector: in SciPy, and compiled."""
_LOADING_NUMBA = 0.6
_CELL_READ = {"memory": 4e-10, "stream": 1e-8, "cluster": 4e-9}
_STEP_OVERHEAD = 3e-3


def choose_solvers(shape: Shape, wanted: Wanted) -> list[str]:
    """The fast solvers that can serve this table, cheapest first. QR is the last resort after them."""
    names = ["covariance"]
    if shape.access != "cluster" and shape.n < shape.p:
        names.append("gram")
    is_tiny = shape.access == "memory" and shape.n * shape.p <= FEW_CELLS
    if wanted.count is not None and not is_tiny and wanted.few_of(min(shape.n, shape.p)):
        names.append("krylov")
    if len(names) > 1:
        names.sort(key=lambda name: seconds(name, shape, wanted))
    # The count that reaches a share may be large, so Krylov comes in only if nothing else fits.
    return [*names, "krylov"] if wanted.variance is not None and wanted.variance < 1 else names


def repays_compiling(shape: Shape, wanted: Wanted, solver: str) -> bool:
    """Whether Numba's loops would take more time off the fit of a sparse table than loading them takes."""

    def least(shape: Shape) -> float:
        return seconds(choose_solvers(shape, wanted)[0] if solver == "auto" else solver, shape, wanted)

    if shape.entries is None or solver == "qr":
        return False
    return least(replace(shape, compiled=False)) - least(replace(shape, compiled=True)) > _LOADING_NUMBA


def repays_a_draft(shape: Shape, wanted: Wanted) -> bool:
    """Whether a Gram matrix in float32 saves twice the time that correcting it takes."""
    if wanted.count is None:
        return False
    n, p = shape.n, shape.p
    correcting = n * p * (6 * _FLOP * wanted.count + _CELL_READ["memory"]) + 3 * _FLOP * n**3
    return _FLOP * n**2 * p / 2 > 2 * correcting


def seconds(solver: str, shape: Shape, wanted: Wanted) -> float:
    n, p = shape.n, shape.p
    count = wanted.count or min(n, p)
    if solver == "krylov":
        return _expected_steps(shape, wanted) * step_seconds(shape, wanted)
    size = n if solver == "gram" else p
    eigenpairs = (5 if wanted.few_of(size) else 11) * _FLOP * size**3
    if solver == "gram":
        return _FLOP * n * p * (n + 2 * count) + eigenpairs
    products = _FLOP * n * p**2 / (2 if shape.single else 1)
    if shape.entries is not None:
        products = min(products, SPARSE_PRODUCT_COST[shape.compiled] * _FLOP * shape.entries**2 / max(n, 1))
    return products + eigenpairs


def step_seconds(shape: Shape, wanted: Wanted) -> float:
    """One Krylov step: a pass for S v, and keeping the basis orthogonal."""
    block = block_size(shape, wanted)
    upkeep = _STEP_OVERHEAD + 16 * _FLOP * shape.p * block * basis_size(wanted.count or 20, block)
    if shape.entries is not None:
        reading = 0 if shape.access == "memory" else _CELL_READ[shape.access]
        return upkeep + shape.entries * (_SPARSE_PASS[shape.compiled] * block + reading)
    per_cell = (6 * _FLOP * block + _CELL_READ[shape.access]) / (2 if shape.single else 1)
    return upkeep + shape.n * shape.p * per_cell


def _expected_steps(shape: Shape, wanted: Wanted) -> float:
    return (5 if shape.single else 10) + (3 * (wanted.count or 20) + 10) / block_size(shape, wanted)


def floats_needed(solver: str, shape: Shape, wanted: Wanted) -> float:
    """The peak memory of a solver, in float64 numbers, besides a table that is in memory already."""
    n, p = float(shape.n), float(shape.p)
    small = min(n, p)
    if solver == "krylov":
        count = int(wanted.count or (20 if wanted.variance else small))
        block = block_size(shape, wanted)
        return p * (2 * min(basis_size(count, block), p) + 2 * count + 10 * block)
    if solver == "covariance":
        return 7 * p**2
    if solver == "qr":
        return 4 * min(n, 5 * p) * p + 6 * small * p
    loaded = 0 if shape.access == "memory" else 2 * n * p
    return loaded + 7 * n**2 + p * (wanted.count or small)
