"""What ``analyze`` and ``merge`` hand over: first the files, then the summary or JSON, then the notes."""

import re
from collections.abc import Sequence

from eigenlens._cli import terminal
from eigenlens._cli.json_output import print_json
from eigenlens._cli.options import OUTPUTS, OUTPUTS_OF_ROWS, Given, require_with, values_of
from eigenlens._cli.paths import Output, check_paths, inputs_of
from eigenlens._run.outcome import Outcome
from eigenlens._text import say
from eigenlens._views.outputs import Outputs, check_outputs, summary_of, write_outputs
from eigenlens._write.guard import MODEL, PAGE, TABLE, WORKBOOK

_SUFFIXES = {"scores": TABLE, "tables": WORKBOOK, "save": MODEL, "report": PAGE, "explore": PAGE}


def checked_outputs(given: Given) -> Outputs:
    """The files that the options ask for, once all of them are seen to be safe to write."""
    require_with(given, "mergeable", "save")
    require_with(given, "components", "figures")
    require_with(given, "keep", "scores", "tables", "explore")
    wanted = values_of([*OUTPUTS, *OUTPUTS_OF_ROWS], given)
    paths = [Output(f"--{name}", wanted.get(name), suffixes) for name, suffixes in _SUFFIXES.items()]
    if "figures" in wanted:
        from eigenlens.plot._saving import FILE_NAMES

        paths.append(Output("--figures", wanted["figures"], files=FILE_NAMES))
    check_paths(inputs_of(given), paths)
    if "components" in wanted:
        wanted["components"] = re.split("[,、，]", wanted["components"])
    return Outputs(**wanted)


def deliver(outcome: Outcome, outputs: Outputs, command: Sequence[str], *, as_json: bool) -> None:
    """Whatever can be refused is tried before the first file, and a closed pipe cannot cost a file."""
    check_outputs(outcome, outputs)
    is_colored = outcome.options.color is not None
    remarks: list[str] = [say("cli.color_unused")] if is_colored and not outputs.needs_summary else []
    # JSON alone is for a program, which should wait for nothing that it does not read.
    is_read = not as_json or outputs.needs_summary or is_colored
    summary = summary_of(outcome, thorough=outputs.draws) if is_read else None
    color_notes = summary.color_notes if summary else ()
    lines, notes = None, [note for note in outcome.fit.notes if note.level == "warning"]
    if summary and not as_json:
        from eigenlens._views.terminal.printout import printout

        lines, notes = list(printout(summary, terminal.width())), summary.notes
    written = write_outputs(outcome, outputs, summary, command=command, skipped=remarks.append)
    if summary and outputs.report and not as_json:
        remarks += [doubt.text for doubt in summary.doubts]
    try:
        print_json(outcome) if lines is None else terminal.write_styled(lines)
    finally:
        for remark in remarks:
            terminal.show_note(remark)
        terminal.show_notes([*notes, *color_notes])
        for path in written:
            terminal.show_written(path)
