"""The commands as a Click application.

Click is used directly because Typer loads Pydantic, which slows every start.
"""

import os
import platform
from collections.abc import Callable, Sequence
from glob import glob
from pathlib import Path
from typing import Any

import click

from eigenlens import __version__
from eigenlens._cli import commands, options, terminal
from eigenlens._cli.options import PATH
from eigenlens._cli.remedies import for_this_command
from eigenlens._cli.unsetting import in_force
from eigenlens._text import LANGUAGES, say
from eigenlens._text.errors import InputError
from eigenlens._text.progress import showing_progress

NAME = "eigenlens"
_SHELLS = ("bash", "zsh", "fish")
_FILES = click.Argument(["files"], required=True, type=PATH, metavar="FILE...", nargs=-1)
_FILE = click.Argument(["file"], required=False, type=PATH, metavar="[FILE]")
_MODEL = click.Argument(["model"], required=True, type=PATH, metavar="MODEL.json")
_PARTS = click.Argument(["parts"], required=True, type=PATH, metavar="PART...", nargs=-1)
_ANALYSIS = [*options.FITTING, *options.PREPARING, *options.SELECTING]


class _Described(click.Command):
    """Lays out its own help: Click's has no groups, and counts a Japanese character as one cell."""

    def get_help(self, ctx: click.Context) -> str:
        from eigenlens._cli.usage import help_text

        return help_text(ctx)


class _Subcommand(_Described):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args if ctx.resilient_parsing else in_force(args, ctx))


class _Application(_Described, click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Without a command, an option of ``analyze`` may stand before the file too."""
        own = {flag for each in self.get_params(ctx) for flag in each.opts}
        starts_analysis = args and args[0].startswith("-") and args[0].partition("=")[0] not in own
        is_implied = starts_analysis and len(args) > 1 and self.commands.keys().isdisjoint(args)
        return super().parse_args(ctx, ["analyze", *args] if is_implied else args)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        """``eigenlens FILE`` means ``eigenlens analyze FILE``."""
        is_file = args[0] == "-" or os.path.lexists(args[0]) or Path(args[0]).suffix
        return super().resolve_command(
            ctx, ["analyze", *args] if is_file and args[0] not in self.commands else args
        )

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
    general = [
        click.Option(["--version"], is_flag=True, callback=_show_version, **eager),
        click.Option(["--show-completion"], callback=_show_completion, **eager | completion),
        click.Option(["--lang"], type=click.Choice(LANGUAGES), metavar="|".join(LANGUAGES), **eager),
    ]
    return _Application(
        NAME,
        [
            _Described(
                "open",
                callback=lambda **given: commands.open_app(given),
                params=[_FILE, *options.SERVING, options.LANGUAGE],
            ),
            _command(
                commands.analyze,
                _FILES,
                *_ANALYSIS,
                *options.TURNING,
                options.CLUSTERS,
                options.JSON,
                *options.OUTPUTS,
                *options.OUTPUTS_OF_ROWS,
                *options.SHOWN_COLUMNS,
                *options.READING,
            ),
            _command(
                commands.transform, _MODEL, _FILES, *options.SCORING, options.EXCLUDED_ROWS, *options.READING
            ),
            _command(
                commands.merge,
                _MODEL,
                _PARTS,
                options.COUNT,
                options.EXCLUDED_ROWS,
                *options.TURNING,
                options.JSON,
                *options.OUTPUTS,
                *options.READING,
            ),
            _command(commands.explain, _FILES, *options.FOCUS, *_ANALYSIS, *options.READING),
            _command(commands.demo),
        ],
        params=general,
        callback=_help_unless_a_command_follows,
        invoke_without_command=True,
        subcommand_metavar="COMMAND ...",
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def _command(function: Callable[[options.Given], None], *parameters: click.Parameter) -> click.Command:
    def call(**given: Any) -> None:
        paths = {name: _expanded(given[name]) for name in given.keys() & {"files", "parts"}}
        try:
            with showing_progress(False if given["no_progress"] else given["progress"] or None):
                function(given | paths)
        except InputError as error:
            error.remedies = for_this_command(error.remedies)
            raise

    undoing = [options.UNSET] if parameters else []
    return _Subcommand(function.__name__, callback=call, params=[*parameters, *undoing, *options.DISPLAY])


def _expanded(paths: Sequence[str]) -> list[str]:
    """The shells of Windows leave wildcards to the program. Only paths are expanded, never column names."""
    if platform.system() != "Windows":
        return list(paths)
    return [
        found
        for path in paths
        for found in ([] if os.path.lexists(path) else sorted(glob(path))) or [path]  # noqa: PTH207
    ]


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
