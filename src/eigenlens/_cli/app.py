"""One run of the command: its language, and each way in which it can end."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

import click

from eigenlens._cli import terminal
from eigenlens._cli.interrupts import unwinding_when_terminated
from eigenlens._cli.parser import NAME, application
from eigenlens._text import LANGUAGES, printable, say, speaking
from eigenlens._text.errors import AnalysisWarning, InputError
from eigenlens._text.remedies import as_data


def run(typed: Sequence[str]) -> int:
    """Returns the exit status."""
    terminal.tolerate_any_text()
    with (
        speaking(_language_of(typed), command_line=True),
        unwinding_when_terminated(),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore", AnalysisWarning)  # they are shown from the result's notes
        warnings.showwarning = _show_plainly
        try:
            application().main(
                typed, NAME, standalone_mode=False, windows_expand_args=False, obj=[NAME, *typed]
            )
        except terminal.ReaderGoneError:
            pass
        except click.Abort:
            return 130
        except click.UsageError as error:
            from eigenlens._cli.usage import complaint

            terminal.show_error(complaint(error))
            return 2
        except (InputError, MemoryError) as error:
            refusal = error if isinstance(error, InputError) else InputError(say("cli.out_of_memory"))
            _show_refusal(refusal, as_json="--json" in typed)
            return 1
    return 0


def _show_refusal(error: InputError, *, as_json: bool) -> None:
    terminal.show_error(error.args[0])
    if as_json:
        with suppress(InputError, terminal.ReaderGoneError):
            terminal.write_json({"error": {"message": str(error), "remedies": as_data(error.remedies)}})


def _show_plainly(message: Warning | str, *_: object, **__: object) -> None:
    """A library's warning, without the line of code that Python would add."""
    terminal.show_warning(printable(message))


def _language_of(arguments: Sequence[str]) -> str | None:
    """Read ahead of the parser, whose help and complaints have to be in that language already."""
    words = [part for word in arguments for part in word.split("=", 1)]
    chosen = [value for flag, value in pairwise(words) if flag == "--lang" and value in LANGUAGES]
    return chosen[-1] if chosen else None
