"""One step of a page, and all that follows from it. Each part is worked out when it is first asked for."""

import json
from dataclasses import dataclass, replace
from functools import lru_cache

from eigenlens._advice.suited_steps import recommended
from eigenlens._engine.records import cached_property
from eigenlens._fit.fit import Fit
from eigenlens._options import READING, Options
from eigenlens._read.containers.readers import reader_for
from eigenlens._read.paths import Renamed
from eigenlens._read.table import Table, read_metadata, read_table, sheet_names
from eigenlens._roles.decide import table_as_taken
from eigenlens._roles.taken import Roles
from eigenlens._run.outcome import Outcome, followed_up, run
from eigenlens._text import language, say
from eigenlens._text.errors import InputError
from eigenlens._text.notes import Note
from eigenlens._text.progress import task
from eigenlens._views.app.parsed_once import parsed_once
from eigenlens._views.app.table_view import TableView
from eigenlens._views.outputs import Outputs, check_outputs
from eigenlens._views.summary.summary import Summary

FIRST_OPTIONS = Options(n_components="auto")
_TABLES_KEPT = 3


@dataclass(eq=False)
class Step:
    files: tuple[Renamed, ...]
    options: Options = FIRST_OPTIONS
    scale_is_open: bool = True
    """Until the user or the first fit settles it, standardising follows the recommendation."""

    @property
    def names(self) -> list[str]:
        return [file.name for file in self.files]


class Cache:
    """The files that were opened last, so that a change does not read them again."""

    def __init__(self) -> None:
        self._tables = lru_cache(_TABLES_KEPT)(_opened)
        self.last_fit: dict[tuple[object, ...], Fit] = {}
        """By what it was made from. A rotation or clusters start from it."""
        self.metadata = lru_cache(_TABLES_KEPT)(lambda file: Table(read_metadata(file)))
        self.sheets = lru_cache(_TABLES_KEPT)(sheet_names)

    def table(self, files: tuple[Renamed, ...], options: Options) -> Table:
        return self._tables(files, json.dumps(options.given(READING)))


def _opened(files: tuple[Renamed, ...], reading: str) -> Table:
    with task(say("fit.reading")):
        return Table(parsed_once(reader_for(read_table(files, **json.loads(reading)))))


class Study:
    """A part that cannot be had raises the refusal that says why."""

    def __init__(self, step: Step, cache: Cache) -> None:
        self.step, self._cache = step, cache

    def with_options(self, options: Options) -> "Study":
        return Study(Step(self.step.files, options), self._cache)

    @property
    def table(self) -> Table:
        return self._cache.table(self.step.files, self.step.options)

    @property
    def sheets(self) -> list[str]:
        return self._cache.sheets(self.step.files[0])

    @cached_property
    def roles(self) -> Roles:
        if self._is_fitted and (roles := self.outcome.fit.roles):
            return roles
        return table_as_taken(reader_for(self.table), self._with_metadata(self.step.options))

    @cached_property
    def outcome(self) -> Outcome:
        step = self.step
        try:
            outcome = self._run(step.options)
        except InputError:
            # No count can be recommended for a matrix whose number of rows is not known.
            if not (step.options.matrix or self.roles.is_matrix) or step.options.n_components != "auto":
                raise
            outcome = self._run(step.options.changed(n_components=None))
            step.options = outcome.options
        if step.scale_is_open:
            advice = recommended(outcome.fit).get("scale")
            if advice and advice.value and not outcome.fit.basis.centring.scaling.standardises:
                outcome = self._run(step.options.changed(scale=True))
            step.options, step.scale_is_open = outcome.options, False
        return outcome

    @cached_property
    def summary(self) -> Summary:
        return Summary.of_outcome(self.outcome)

    @property
    def notes(self) -> list[Note]:
        """Those of the fit once there is one, and until then those of the table."""
        return self.summary.notes if self._is_fitted else list(self.roles.notes)

    @property
    def other_columns(self) -> list[str]:
        """Those that are neither variables nor labels. There are none if the table cannot be read."""
        try:
            roles = self.roles
        except InputError:
            return []
        names, label = roles.source.reader.schema.names, roles.source.selection.columns.label
        return [names[k] for k in sorted(roles.columns) if k != label]

    @property
    def view(self) -> TableView:
        return self._fitted_view if self._is_fitted else self._bare_view

    @property
    def _is_fitted(self) -> bool:
        return "outcome" in vars(self)

    @cached_property
    def _bare_view(self) -> TableView:
        return TableView(self.roles, self.roles.notes, None)

    @cached_property
    def _fitted_view(self) -> TableView:
        return TableView(self.roles, self.notes, self.outcome.fit)

    def _with_metadata(self, options: Options) -> Options:
        return options.changed(metadata=options.metadata and self._cache.metadata(options.metadata))

    def _fitted(self, options: Options) -> Outcome:
        data = self.step.files[0] if options.matrix and len(self.step.files) == 1 else self.table
        fitting = options.for_the_fit().changed(rotate=None, clusters=None, flip=None)
        key = self.step.files, options.metadata, repr(fitting.given()), language()
        if not options.matrix:
            fit = self._cache.last_fit.get(key) or run(data, self._with_metadata(fitting)).fit
            if fit.source is not None:  # a rotation has a say in how many components a matrix keeps
                self._cache.last_fit = {key: fit}
                return followed_up(fit, options)
        return run(data, self._with_metadata(options))

    def _run(self, options: Options) -> Outcome:
        with task(say("fit.solving")):
            outcome = self._fitted(options)
        check_outputs(outcome, Outputs())
        # The pages name the files as the user knows them, and not by their places in the private folder.
        if call := outcome.fit.call:
            named = call.options.changed(metadata=options.metadata and options.metadata.name)
            fit = replace(outcome.fit, call=replace(call, paths=tuple(self.step.names), options=named))
            outcome = replace(outcome, fit=fit)
        return replace(outcome, options=options)
