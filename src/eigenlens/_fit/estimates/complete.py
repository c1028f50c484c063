"""S from the rows that have no gap."""

from dataclasses import replace

from eigenlens._advice.fit_notes import dropped_rows
from eigenlens._engine.problem import Problem, Wanted
from eigenlens._engine.solve import Attempt, solve
from eigenlens._fit.estimates.estimate import Estimated
from eigenlens._fit.refusals import check_problem
from eigenlens._rows.source import Source


def from_complete_rows(
    source: Source, problem: Problem, sought: Wanted, attempts: list[Attempt]
) -> Estimated:
    """``problem`` holds the first pass and what the user wants; ``sought`` is how many to find now."""
    check_problem(problem, source.names, source.reader.schema.notes)
    solution = solve(
        problem if sought is problem.wanted else replace(problem, wanted=sought), source, attempts
    )
    return Estimated(solution, tuple(dropped_rows(problem.moments, source.names)))
