"""What the site adds to the Markdown: the changelog, the commands' help, the docstrings and the formulas."""

import html
import os
import re
import subprocess
import sys
from pathlib import Path

from latex2mathml.converter import convert
from mkdocs.structure.files import File

import eigenlens

ROOT = Path(__file__).parent.parent
COMMANDS = "analyze", "transform", "merge", "explain", "open"
FORMULA = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.DOTALL)
BREAK_IN_JAPANESE = re.compile(
    r"(?<=[\u3000-\u9fff\uff01-\uff60])\n *(?=(?:<strong>)?[\u3000-\u9fff\uff01-\uff60])"
)


def on_files(files, config):
    changelog = (ROOT / "CHANGELOG.md").read_text("utf-8").replace("](docs/", "](")
    files.append(File.generated(config, "changelog.md", content=changelog))
    return files


def on_page_markdown(markdown, **_):
    markdown = markdown.replace("](../CHANGELOG.md", "](changelog.md").replace("```console", "```sh")
    markdown = re.sub(
        "<!-- the help of each command -->", lambda _: "\n".join(map(_help, COMMANDS)), markdown
    )
    return re.sub(r"(?m)^::: (\S+) (.+)$", _docstrings, markdown)


def on_page_content(content, page, **_):
    if page.file.src_uri.endswith(".ja.md"):  # where a browser would show a line's end as a space
        content = re.sub(r"(?s)<(p|li)>.*?</\1>", lambda block: BREAK_IN_JAPANESE.sub("", block[0]), content)
    return FORMULA.sub(_mathml, content)


def on_post_page(output, page, **_):
    is_japanese = page.file.src_uri.endswith(".ja.md")
    return output.replace('<html lang="en"', '<html lang="ja"', 1) if is_japanese else output


def on_config(config):
    config.copyright = f"eigenlens {eigenlens.__version__}, MIT licence"


def _mathml(formula):
    return convert(html.unescape(formula[2]), display="block" if formula[1] == "div" else "inline")


def _help(command):
    call = [sys.executable, "-m", "eigenlens", command, "--help", "--lang", "en"]
    text = subprocess.check_output(call, encoding="utf-8", env=os.environ | {"COLUMNS": "96"})
    lines = ["```text", *text.splitlines(), "```"]
    return f'??? note "`eigenlens {command} --help`"\n\n' + "".join(f"    {line}\n" for line in lines)


def _docstrings(line):
    """``::: MODULE NAME NAME…`` stands for each name, and for the class of its result if that is private."""
    module, names = line[1], line[2].split()
    blocks = []
    for name in names:
        blocks.append(f"::: {module}.{name}\n")
        if module == "eigenlens" and name.islower():
            blocks += [f"::: {path}\n    options: {{heading_level: 4}}\n" for path in _result_class(name)]
    return "\n".join(blocks)


def _result_class(name):
    function = getattr(eigenlens, name)
    returned = function.__annotations__["return"]
    kind = function.__globals__.get(returned) if isinstance(returned, str) else returned
    if (
        isinstance(kind, type)
        and kind.__module__.startswith("eigenlens.")
        and kind.__name__ not in eigenlens.__all__
    ):
        yield f"{kind.__module__}.{kind.__name__}"
