"""``explore``: the rows and the variables of a result on one page that answers the pointer."""

import html
import os
from base64 import b64encode
from dataclasses import dataclass
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from eigenlens._fit.fit import Fit
from eigenlens._text import language, say, speaking, templates
from eigenlens._text.progress import task
from eigenlens._views.explorer.captions import page_text
from eigenlens._views.explorer.contents import contents_of
from eigenlens._views.explorer.payload import packed_payload
from eigenlens._views.pages.environment import environment
from eigenlens._views.summary.summary import Summary
from eigenlens._write.atomic import write_file
from eigenlens._write.guard import PAGE

if TYPE_CHECKING:
    from eigenlens._fit.model import Model
    from eigenlens._stats.rotation.rotate import Rotation


@dataclass(frozen=True, eq=False, repr=False)
class Explorer:
    """An interactive page. A notebook displays it, and ``save`` writes it to a file."""

    _fit: Fit
    _html: str
    _description: str

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML file that needs no network. It holds the rows that it shows."""
        write_file(path, self._html.encode, PAGE, self._fit.inputs)

    def __repr__(self) -> str:
        return self._description

    def _repr_html_(self) -> str:
        # A frame keeps the page's scripts and styles apart from the notebook's.
        return (
            f'<iframe title="{say("explorer.title")}" sandbox="allow-scripts allow-downloads" '
            'allow="clipboard-write" style="width: 100%; height: 860px; border: 0" '
            f'srcdoc="{html.escape(self._html)}"></iframe>'
        )


def explore(
    result: "Model | Rotation", *, color: Any = None, keep: Any = None, lang: str | None = None
) -> Explorer:
    """A page on which to find rows, colour them, lasso them and see what sets them apart.

    ``result`` may be a rotation. ``color`` is a column's name, or one value per row; it is the colouring
    that the page opens with. The page holds the labels, the analysed and the supplementary columns,
    ``color``, and the columns that ``keep`` names, and no other. A large table is shown as a sample that
    includes the most outlying rows. A result without rows gives a page of its variables alone.

    >>> import eigenlens
    >>> explore(eigenlens.pca(eigenlens.example("exams")))
    An interactive page of 30 rows and 4 variables. Write it with save(path), and open that in a browser.
    """
    with speaking(lang):
        return explorer_of(Summary.of(result, "explore", color, keep))


def explorer_of(summary: Summary) -> Explorer:
    from plotly.offline import get_plotlyjs

    with task(say("explorer.making")):
        contents = contents_of(summary, summary.keep)
        packed, n_rows = packed_payload(contents)
        # By an import map the modules find each other inside the page, with no build step.
        modules = {
            name: f"data:text/javascript;base64,{b64encode(script).decode()}"
            for name, script in scripts_of("explorer").items()
        }
        parts = {"packed": packed, "plotly": get_plotlyjs(), "modules": modules}
        words = {"text": page_text(contents), "words": page_words(), "lang": language()}
        page = environment("explorer").get_template("explorer.html").render(parts | words)
    described = say("explorer.description", n=n_rows, p=len(contents.variables))
    return Explorer(summary.fit, page, str(described))


def page_words() -> dict[str, str]:
    """The sentences that the scripts fill in. A row's line is given as in the findings."""
    return templates("explorer.page") | {"on_line": templates("findings")["line"]}


def scripts_of(view: str) -> dict[str, bytes]:
    """The JavaScript modules of the explorer or the app, by the names under which they are imported."""
    scripts = sorted(files(f"eigenlens._views.{view}").joinpath("scripts").iterdir(), key=str)
    return {f"{view}/{script.name}": script.read_bytes() for script in scripts if script.name.endswith(".js")}
