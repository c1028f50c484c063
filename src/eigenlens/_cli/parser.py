"""The commands as a Click application.

Click is used directly because Typer loads Pydantic, which slows every start.
"""

import inspect
import os
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, get_args

import click

from eigenlens import __version__
from eigenlens._cli import commands, terminal
from eigenlens._cli.options import PATH, Display, GroupedOption
from eigenlens._progress import showing_progress
from eigenlens._text import LANGUAGES, say

NAME = "eigenlens"
_SHELLS = ("bash", "zsh", "fish")
_ARGUMENTS: dict[str, dict[str, Any]] = {
    "model": {"metavar": "MODEL.json"},
    "files": {"metavar": "FILE...", "nargs": -1},
}


class _Described(click.Command):
    """Lays out its own help: Click's has no groups, and counts a Japanese character as one cell."""

    def get_help(self, ctx: click.Context) -> str:
        from eigenlens._cli.usage import help_text

        return help_text(ctx)


class _Application(_Described, click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands and not ctx.resilient_parsing:
            from eigenlens._text.hints import suggestion

            hint = suggestion(cmd_name, list(self.commands))
            raise click.UsageError(say("cli.usage.no_such_command", name=cmd_name, hint=hint), ctx)
        return self.commands.get(cmd_name)


def application() -> click.Group:
    eager: dict[str, Any] = {"is_eager": True, "expose_value": False}
    completion: dict[str, Any] = {
        "metavar": f"[{'|'.join(_SHELLS)}]",
        "is_flag": False,
        "flag_value": "$SHELL",
    }
    options = [
        click.Option(["--version"], is_flag=True, callback=_show_version, **eager),
        click.Option(["--show-completion"], callback=_show_completion, **eager | completion),
        click.Option(["--lang"], type=click.Choice(LANGUAGES), metavar="|".join(LANGUAGES), **eager),
    ]
    return _Application(
        NAME,
        [_command(each) for each in (commands.analyze, commands.transform, commands.explain, commands.demo)],
        params=options,
        callback=_help_unless_a_command_follows,
        invoke_without_command=True,
        subcommand_metavar="COMMAND ...",
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def _command(function: Callable[..., None]) -> click.Command:
    """Each parameter of ``function`` is an argument, or a dataclass whose fields are options."""
    kinds = {name: each.annotation for name, each in inspect.signature(function).parameters.items()}

    def call(progress: bool, no_progress: bool, **given: Any) -> None:
        with showing_progress(False if no_progress else progress or None):
            function(*(_value(name, kind, given) for name, kind in kinds.items()))

    parameters = [
        each for name, kind in (kinds | {"display": Display}).items() for each in _parameters(name, kind)
    ]
    return _Described(function.__name__, callback=call, params=parameters)


def _parameters(name: str, kind: Any) -> Iterator[click.Parameter]:
    if not is_dataclass(kind):
        yield click.Argument([name], required=True, type=PATH, **_ARGUMENTS[name])
        return
    for field in fields(kind):
        declared = get_args(field.type)[1]
        flags = [*filter(None, [declared.short]), "--" + field.name.replace("_", "-")]
        yield GroupedOption(name, flags, **declared.settings)


def _value(name: str, kind: Any, given: dict[str, Any]) -> Any:
    return kind(*(given[field.name] for field in fields(kind))) if name not in _ARGUMENTS else given[name]


def _help_unless_a_command_follows() -> None:
    context = click.get_current_context()
    if context.invoked_subcommand is None:
        terminal.write(context.get_help())


def _show_version(context: click.Context, _: click.Parameter, asked: bool) -> None:
    if asked and not context.resilient_parsing:
        terminal.write(f"{NAME} {__version__}")
        context.exit()


def _show_completion(context: click.Context, _: click.Parameter, shell: str | None) -> None:
    if shell is None or context.resilient_parsing:
        return
    from click.shell_completion import get_completion_class

    shell = Path(os.path.expandvars(shell)).stem
    if (completion := get_completion_class(shell)) is None:
        raise click.UsageError(say("common.one_of", option="--show-completion", value=shell, choices=_SHELLS))
    terminal.write(completion(context.command, {}, NAME, "_EIGENLENS_COMPLETE").source())
    context.exit()
