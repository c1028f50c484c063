"""Neighbouring components that the sample cannot tell apart."""

from collections.abc import Iterator

from eigenlens._engine.solve import Solution
from eigenlens._text import say
from eigenlens._text.notes import Note


def tied_components(solution: Solution) -> Iterator[Note]:
    """Neighbours whose gap is within its own sampling error. There are none while n is unknown."""
    basis = solution.basis
    values, error = basis.values.tolist() + solution.left_out[:1].tolist(), (2 / basis.weight) ** 0.5
    runs: list[list[int]] = []
    for j in (j for j in range(1, len(values)) if values[j - 1] - values[j] < values[j - 1] * error):
        if runs and runs[-1][-1] == j:
            runs[-1].append(j + 1)
        else:
            runs.append([j, j + 1])
    if runs:
        groups = [say("notes.tie_run", first=f"PC{run[0]}", last=f"PC{run[-1]}") for run in runs]
        subjects = tuple(f"PC{j}" for run in runs for j in run)
        yield Note("tied-components", "info", say("notes.tied", groups=groups), subjects)
