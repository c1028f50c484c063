"""The help, and the complaints about a command line, in the user's language."""

import difflib
from collections.abc import Iterable, Iterator
from itertools import groupby

import click
from rich.text import Text

from eigenlens._cli import terminal
from eigenlens._text import Message, say
from eigenlens._views.terminal.lines import Screen

_TERM_WIDTH = 30
# The two hyphens count as alike too, so the usual cutoff would find a match for nearly any option.
_NEAR_SPELLING = 0.8


def help_text(context: click.Context) -> str:
    command, screen = context.command, Screen(terminal.width())
    pieces = command.collect_usage_pieces(context)
    lines = [
        Text(say("cli.usage.line", command=" ".join([context.command_path, *pieces]))),
        Text(),
        *screen.paragraph(say(f"cli.about.{command.name}")),
    ]
    for group, entries in groupby(_entries(context), key=lambda entry: entry[0]):
        lines += screen.heading(say(f"cli.groups.{group}"))
        lines += [line for _, term, meaning in entries for line in _definition(screen, term, meaning)]
    lines += screen.heading(say("cli.groups.examples"))
    lines += [Text("  " + example) for example in say(f"cli.examples.{command.name}").splitlines()]
    return "\n".join(line.plain for line in lines)


def _entries(context: click.Context) -> Iterator[tuple[str, str, str]]:
    """Each command, argument and option: its group, how it is written, and what it means."""
    for name in getattr(context.command, "commands", ()):
        yield "commands", name, say(f"cli.about.{name}")
    for parameter in context.command.params:
        if isinstance(parameter, click.Argument):
            yield "arguments", str(parameter.metavar), say(f"cli.help.arguments.{parameter.name}")
        else:
            group = getattr(parameter, "group", "general")
            term = f"{', '.join(parameter.opts)} {parameter.metavar or ''}".rstrip()
            yield group, term, say(f"cli.help.{group}.{parameter.name}")
    yield "general" if context.parent is None else "display", "-h, --help", say("cli.help.general.help")


def _definition(screen: Screen, term: str, meaning: str) -> list[Text]:
    term, indent = f"  {term}  ", " " * (_TERM_WIDTH if screen.width >= 2 * _TERM_WIDTH + 10 else 6)
    if len(term) <= len(indent):
        return screen.paragraph(meaning, first=term.ljust(len(indent)), others=indent)
    return [Text(term.rstrip()), *screen.paragraph(meaning, first=indent, others=indent)]


def complaint(error: click.UsageError) -> str:
    command = error.ctx.command_path if error.ctx else "eigenlens"
    return say("cli.usage.see_help", problem=_problem(error), command=command)


def no_such_option(name: str, known: Iterable[str]) -> str:
    problem = say("cli.usage.no_such_option", name=name)
    if name == "--outliers":
        return say("cli.usage.with_hint", problem=problem, hint=say("cli.outliers_elsewhere"))
    for close in difflib.get_close_matches(name, known, n=1, cutoff=_NEAR_SPELLING):
        return say("cli.usage.with_hint", problem=problem, hint=say("common.did_you_mean", name=close))
    return problem


def _problem(error: click.UsageError) -> str:
    if isinstance(error, click.NoSuchOption):
        known = [flag for each in (error.ctx.command.params if error.ctx else ()) for flag in each.opts]
        # Click reads -scale as the letters -s, -c and so on, and complains of the first.
        typed = error.ctx.obj if error.ctx and not error.option_name.startswith("--") else ()
        name = next((word for word in typed if word.startswith(error.option_name)), error.option_name)
        return no_such_option(name, known)
    if isinstance(error, click.BadOptionUsage):
        return say("cli.usage.wrong_use", option=error.option_name)
    if not isinstance(error, click.BadParameter) or error.param is None:
        # Click's only complaint of its own that is left is of extra arguments, which it lists in brackets.
        extra = error.message.partition("(")[2].removesuffix(")")
        return error.message if isinstance(error.message, Message) else say("cli.usage.extra", words=extra)
    parameter = error.param
    if isinstance(error, click.MissingParameter):
        return say("cli.usage.missing", name=str(parameter.metavar).removesuffix("..."))
    if isinstance(parameter.type, click.Choice):
        return say("cli.usage.one_of", option=parameter.opts[-1], choices=list(parameter.type.choices))
    if isinstance(kind := parameter.type, click.IntRange):
        return say("cli.usage.range", option=parameter.opts[-1], least=kind.min, most=kind.max)
    return say(
        "cli.usage.whole" if parameter.type is click.INT else "cli.usage.number", option=parameter.opts[-1]
    )
