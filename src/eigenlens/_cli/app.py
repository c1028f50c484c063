"""The commands as a Typer application, with its help in the user's language."""

import copy
import inspect
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass
from itertools import pairwise
from typing import Annotated, Any, get_args

import typer

from eigenlens import __version__
from eigenlens._cli import commands, terminal
from eigenlens._cli.interrupts import unwinding_when_terminated
from eigenlens._cli.options import Display
from eigenlens._errors import AnalysisWarning, InputError
from eigenlens._progress import showing_progress
from eigenlens._text import LANGUAGES, say, speaking

_COMMANDS: tuple[Callable[..., None], ...] = (
    commands.analyze,
    commands.transform,
    commands.explain,
    commands.demo,
)


def run(arguments: list[str]) -> None:
    terminal.tolerate_any_text()
    with speaking(_language_of(arguments), command_line=True), unwinding_when_terminated():
        # Given no list, Typer reads the process's own, and on Windows it then expands wildcards.
        application()(None if arguments == sys.argv[1:] else arguments, "eigenlens", obj=arguments)


def application() -> Any:
    app = typer.Typer(
        help=say("cli.about.eigenlens"),
        epilog=say("cli.examples.eigenlens"),
        no_args_is_help=True,
        rich_markup_mode="rich",
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    version = typer.Option("--version", callback=_show_version, is_eager=True, help=say("cli.help.version"))

    @app.callback()
    def _(version: Annotated[bool, version] = False) -> None:
        pass

    for each in _COMMANDS:
        name = each.__name__
        app.command(name, help=say(f"cli.about.{name}"), epilog=say(f"cli.examples.{name}"))(_flat(each))
    group: Any = typer.main.get_command(app)
    for parameter in (parameter for each in (group, *group.commands.values()) for parameter in each.params):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""  # else the help shows "<bool>", as if the flag took a value
    return group


def _language_of(arguments: Sequence[str]) -> str | None:
    """Read ahead of the parser, whose help has to be in that language already."""
    words = [part for word in arguments for part in word.split("=", 1)]
    chosen = [value for flag, value in pairwise(words) if flag == "--lang" and value in LANGUAGES]
    return chosen[-1] if chosen else None


def _show_version(asked: bool) -> None:
    if asked:
        terminal.write(f"eigenlens {__version__}")
        raise typer.Exit


def _flat(command: Callable[..., None]) -> Callable[..., None]:
    """``command`` with each dataclass of options spread into single parameters, as Typer needs them."""
    kinds = {name: each.annotation for name, each in inspect.signature(command).parameters.items()}

    def call(context: typer.Context, **given: Any) -> None:
        def value(name: str, kind: Any) -> Any:
            if is_dataclass(kind) and isinstance(kind, type):
                return kind(**{field.name: given[field.name] for field in fields(kind)})
            return context if kind is typer.Context else given[name]

        with showing_progress(given["progress"]):
            _reporting(lambda: command(*(value(name, kind) for name, kind in kinds.items())))

    parameters = [inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)]
    for name, kind in (kinds | {"display": Display}).items():
        if is_dataclass(kind):
            parameters += [_described(name, field.name, field.type, field.default) for field in fields(kind)]
        elif kind is not typer.Context:
            parameters.append(_described("arguments", name, kind, inspect.Parameter.empty))
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return call


def _described(group: str, name: str, annotation: Any, default: object) -> inspect.Parameter:
    kind, declared = get_args(annotation)
    declared = copy.copy(declared)
    declared.help, declared.rich_help_panel = say(f"cli.help.{group}.{name}"), say(f"cli.groups.{group}")
    declared.show_default = False
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, declared]
    )


def _reporting(work: Callable[[], None]) -> None:
    """Turn each way of failing into one message and a status."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", AnalysisWarning)  # they are shown from the result's notes
            work()
    except terminal.ReaderGoneError:
        pass
    except (InputError, MemoryError) as error:
        terminal.show_error(str(error) if isinstance(error, InputError) else say("cli.out_of_memory"))
        raise typer.Exit(1) from None
    except KeyboardInterrupt:
        raise typer.Exit(130) from None
