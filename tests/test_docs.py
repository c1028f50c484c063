"""The manual's examples run and print what it shows, and its links lead somewhere."""

import re
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from matplotlib.figure import Figure

from eigenlens._cli.parser import application

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
WITH_EXAMPLES = [page for page in PAGES if "```python\n" in page.read_text("utf-8")]


@pytest.mark.slow
@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run_and_print_what_the_page_shows(page, tmp_path, monkeypatch, undrawn):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Figure, "savefig", lambda *args, **options: None)  # tests/plot looks at the pictures
    plt.switch_backend("agg")
    with_outputs = runpy.run_path(str(ROOT / "docs" / "refresh_outputs.py"))["with_outputs"]
    text = page.read_text("utf-8")
    assert with_outputs(text) == text, "If the new output is right, run: make outputs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r'(?:\]\(|src=")(?!https?:|#)([^)#"]+)', text)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_page_on_the_command_has_every_option_and_the_manual_no_other():
    def options_in(*pages):
        return {
            flag for page in pages for flag in re.findall(r"[` ](--[a-z][\w-]*)", page.read_text("utf-8"))
        }

    commands = [application(), *application().commands.values()]
    options = {
        flag for each in commands for option in each.params for flag in option.opts if flag[:2] == "--"
    }
    assert options - options_in(ROOT / "docs" / "command.md") <= {"--version"}
    assert options_in(*ROOT.glob("docs/*.md")) - options <= {"--help", "--from"}  # the last is uv's
